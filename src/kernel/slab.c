#include "kernel/slab.h"

#include "kernel/elementary.h"
#include "kernel/product.h"
#include "kernel/sum.h"

/* Rows that come in turn are asked of memory a slab before they are needed. */
enum { ROWS_AHEAD = 4 * WIDEST };

/* A vector of rows. Whole squares are quicker to turn than blocks, unless most is padding. */
INLINE void gather_rows(lane_rows rows, size_t columns, real *slab, size_t pitch) {
    size_t column = 0;
    for (; column + LANES / 2 < columns; column += LANES) {
        vector square[LANES];
        const real *row = rows.first + column;
        if (rows.is_listed) ADVANCE(rows.list, 0); /* it is too long for the registers */
        UNROLLED for (size_t r = 0; r < LANES; r++) {
            if (rows.is_listed) {
                square[r] = load(rows.list[r] + column);
            } else {
                square[r] = load(row);
                __builtin_prefetch(row + ROWS_AHEAD * columns);
                ADVANCE(row, columns);
            }
        }
        transpose(square);
        store_square(slab, pitch, square);
        slab += LANES * pitch;
    }
    gather_columns(rows, column, columns, slab, pitch);
}

void KERNEL(rows_to_slab)(const slab_shape *shape, const real *matrix, const uint32_t *order,
                          size_t columns, real *slab) {
    const size_t count = shape->count, pitch = shape->pitch;
    size_t first = 0;
    for (; !order && first + LANES <= count; first += LANES)
        gather_rows((lane_rows){.first = matrix + first * columns, columns}, columns, slab + first,
                    pitch);
    for (; first < count; first += LANES) {
        const real *rows[LANES];
        if (first + LANES <= count) {
            UNROLLED for (size_t r = 0; r < LANES; r++) {
                size_t example = order[first + r];
                ADVANCE(example, 0); /* vector instructions would be slower here */
                rows[r] = matrix + example * columns;
            }
        } else {
            for (size_t r = 0; r < LANES; r++) {
                const size_t example = min(first + r, count - 1);
                rows[r] = matrix + (order ? order[example] : example) * columns;
            }
        }
        gather_rows((lane_rows){true, rows, .first = matrix}, columns, slab + first, pitch);
    }
}

/* Unless the rows are padded, a row's last vector spills into the rows after it. So that one is
 * written first. */
void KERNEL(slab_to_rows)(const slab_shape *shape, const real *slab, size_t columns, real *rows,
                          size_t stride) {
    const size_t count = shape->count, pitch = shape->pitch;
    for (size_t first = 0; first < count; first += LANES) {
        const size_t live = min(count - first, LANES);
        if (stride == 1) {
            store(rows + first, load(slab + first));
            continue;
        }
        for (size_t v = vectors_for(columns); v-- > 0;) {
            const real *line = slab + v * LANES * pitch + first;
            real *row = rows + first * stride + v * LANES;
            vector square[LANES];
            UNROLLED for (size_t c = 0; c < LANES; c++) {
                square[c] = load(line);
                ADVANCE(line, pitch);
            }
            transpose(square);
            UNROLLED for (size_t r = 0; r < LANES; r++) {
                if (live == LANES || r < live) store(row, square[r]);
                ADVANCE(row, stride);
            }
        }
    }
}

void KERNEL(sum_slab)(const slab_shape *shape, const lectern_layer *layer, const real *inputs,
                      real *sums, size_t first, size_t count) {
    const product p = {.kind = BIASED,
                       .terms = layer->inputs,
                       .factors = layer->weights,
                       .factor_row_stride = lectern_unit_stride(layer),
                       .factor_term_stride = lectern_input_stride(layer),
                       .rows = inputs,
                       .row_stride = shape->pitch,
                       .biases = layer->biases,
                       .result = sums,
                       .result_stride = shape->pitch};
    if (layer->units == 1)
        KERNEL(multiply_row)(&p, shape->width);
    else
        KERNEL(multiply)(&p, first, count, shape->width);
}

void KERNEL(softmax_slab)(const slab_shape *shape, size_t units, real *sums, real *probabilities) {
    const size_t pitch = shape->pitch, end = units * pitch;
    for (size_t first = 0; first < shape->count; first += LANES) {
        vector largest = load(sums + first), total = broadcast(0);
        for (size_t at = first; at < end; at += pitch)
            largest = choose(load(sums + at) > largest, load(sums + at), largest);
        for (size_t at = first; at < end; at += pitch) {
            const vector share = falling_exp(load(sums + at) - largest);
            store(probabilities + at, share);
            total += share;
        }
        const vector logarithm = vector_log(total);
        for (size_t at = first; at < end; at += pitch) {
            if (sums != probabilities) store(sums + at, load(sums + at) - largest - logarithm);
            store(probabilities + at, load(probabilities + at) / total);
        }
    }
}
