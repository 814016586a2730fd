#include "kernel/slab.h"

#include "kernel/elementary.h"
#include "kernel/product.h"

/* Up to so many columns, moving single numbers is quicker than a transposition. */
enum { FEW_COLUMNS = LANES / 4 };

/* Long rows are asked of memory so many numbers before they are needed. */
enum { AHEAD = 384 / sizeof(real) };

/* Rows that come in turn are asked for a slab earlier. */
enum { ROWS_AHEAD = 4 * LANES };

/* One vector of examples, which are `live` rows from `rows` on, or those that `order` lists. */
INLINE void gather_vector(const real *rows, const uint32_t *order, size_t live, size_t columns,
                          real *slab, size_t pitch) {
    for (size_t column = 0; column < columns; column += LANES) {
        vector square[LANES];
        const real *row = rows + column;
        const uint32_t *number = order;
        UNROLLED for (size_t r = 0; r < LANES; r++) {
            const real *start = order ? row + *number * columns : row;
            square[r] = load(start);
            if (order && columns > AHEAD) __builtin_prefetch(start + AHEAD);
            if (!order && live == LANES) __builtin_prefetch(start + ROWS_AHEAD * columns);
            if (order) ADVANCE(number, r + 1 < live);
            if (!order) ADVANCE(row, r + 1 < live ? columns : 0);
        }
        transpose(square);
        UNROLLED for (size_t c = 0; c < LANES; c++) {
            store(slab, square[c]);
            ADVANCE(slab, pitch);
        }
    }
}

void KERNEL(rows_to_slab)(const slab_shape *shape, const real *rows, const uint32_t *order,
                          size_t columns, real *slab) {
    const size_t count = shape->count, pitch = shape->pitch;
    for (size_t first = 0; first < count; first += LANES, slab += LANES) {
        const size_t live = min(count - first, LANES);
        /* Each call is compiled for its own case. */
        if (!order && live == LANES) {
            gather_vector(rows + first * columns, NULL, LANES, columns, slab, pitch);
        } else if (!order) {
            gather_vector(rows + first * columns, NULL, live, columns, slab, pitch);
        } else if (columns <= FEW_COLUMNS && live == LANES) {
            for (size_t column = 0; column < columns; column++)
                UNROLLED for (size_t r = 0; r < LANES; r++) {
                    slab[column * pitch + r] = rows[order[first + r] * columns + column];
                }
        } else if (live == LANES) {
            gather_vector(rows, order + first, LANES, columns, slab, pitch);
        } else {
            gather_vector(rows, order + first, live, columns, slab, pitch);
        }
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
