/* The two products of a weight matrix with a vector. Either can first add a rank-one change to
 * each weight that it reads, so that updating a layer costs no pass over memory of its own.
 *
 * Products and sums are separate instructions on purpose. On AMD's Zen 5 a fused multiply-add
 * competes with a vector store, and a pass that stores takes 1.9 cycles a vector fused against 1.1
 * apart. */
#ifndef LECTERN_KERNEL_MATRIX_H
#define LECTERN_KERNEL_MATRIX_H

#include "kernel/sum.h"

/* With a run in each lane, each number of a network becomes a vector, and the code stays the same.
 */
#ifdef RUN_IN_EACH_LANE
typedef vector number;
#define NUMBER_AT(numbers, i) load((numbers) + (i) * LANES)
#else
typedef real number;
#define NUMBER_AT(numbers, i) broadcast((numbers)[i])
#endif

/* Each kind of change includes the ones before it. */
typedef enum { UNCHANGED = 1, GRADIENT, DECAY, MOMENTUM } change_kind;

INLINE change_kind change_for(const lectern_descent *descent) {
    if (descent->rate == 0) return UNCHANGED;
    if (descent->momentum != 0) return MOMENTUM;
    return descent->weight_decay != 0 ? DECAY : GRADIENT;
}

typedef struct {
    real *weights, *velocity;
    size_t rows, columns, stride;
    /* velocity <- momentum velocity + row_factor column_factor + shrink weight */
    const real *row_factors;
    number momentum, shrink;
} matrix;

/* The most vectors of a row, and the most rows, whose sums fit in the registers. */
enum { WIDEST_BLOCK = REGISTERS == 32 ? 8 : 6, TALLEST_BLOCK = LANES };

/* The vector of weights at `offset`, after its change. */
INLINE vector changed_weights(change_kind kind, const matrix *m, size_t offset, vector row_factor,
                              vector column_factor) {
    vector weights = load(m->weights + offset);
    if (kind == UNCHANGED) return weights;
    if (kind == GRADIENT) {
        weights += row_factor * column_factor;
    } else {
        vector step = row_factor * column_factor + weights * m->shrink;
        if (kind == MOMENTUM) {
            step += load(m->velocity + offset) * m->momentum;
            store(m->velocity + offset, step);
        }
        weights += step;
    }
    store(m->weights + offset, weights);
    return weights;
}

/* The same for biases, whose matrix has no shrink. */
INLINE vector changed_biases(change_kind kind, const matrix *m, size_t offset, real biased,
                             vector steps) {
    if (kind == DECAY) kind = GRADIENT;
    return changed_weights(kind, m, offset, broadcast(biased), steps);
}

INLINE void add_row(change_kind kind, int width, const matrix *m, size_t row, size_t offset,
                    const vector *column_factors, const real *operand, vector *sums) {
    vector row_factor = kind == UNCHANGED ? broadcast(0) : NUMBER_AT(m->row_factors, row);
    vector multiple = NUMBER_AT(operand, row);
    UNROLLED for (int v = 0; v < width; v++) {
        vector weights = changed_weights(kind, m, offset + (size_t)v * LANES, row_factor,
                                         kind == UNCHANGED ? row_factor : column_factors[v]);
        sums[v] += weights * multiple;
    }
}

INLINE void add_rows(bool split, change_kind kind, int width, const matrix *m, size_t column,
                     const vector *column_factors, const real *operand, vector *sums) {
    vector even[WIDEST_BLOCK], odd[WIDEST_BLOCK];
    UNROLLED for (int v = 0; v < width; v++) even[v] = odd[v] = broadcast(0);
    size_t row = 0, offset = column;
    ROLLED for (; row + 1 < m->rows; row += 2, offset += 2 * m->stride) {
        add_row(kind, width, m, row, offset, column_factors, operand, even);
        add_row(kind, width, m, row + 1, offset + m->stride, column_factors, operand,
                split ? odd : even);
    }
    if (row < m->rows) add_row(kind, width, m, row, offset, column_factors, operand, even);
    UNROLLED for (int v = 0; v < width; v++) sums[v] = split ? even[v] + odd[v] : even[v];
}

/* Short rows are dealt out to two partial sums, so that an addition need not wait for the one
 * before. */
INLINE bool splits_rows(size_t columns) {
    return columns <= (size_t)2 * WIDEST;
}

/* Sums operand[row] times each row, over `width` vectors from `column` on. Only short rows have
 * blocks of one or two vectors. */
INLINE void combine_rows(change_kind kind, int width, const matrix *m, size_t column,
                         const vector *column_factors, const real *operand, vector *sums) {
    if (width <= 2 || (width <= 2 * PARTS && splits_rows(m->columns)))
        add_rows(true, kind, width, m, column, column_factors, operand, sums);
    else
        add_rows(false, kind, width, m, column, column_factors, operand, sums);
}

/* The folded sums of the products of `operand` with `height` rows from `row` on. */
INLINE void fold_rows(bool fused, change_kind kind, int height, const matrix *m, size_t row,
                      const real *column_factors, const real *operand, vector *folded) {
    partial_sums sums[TALLEST_BLOCK];
    UNROLLED for (int r = 0; r < height; r++) sums[r] = (partial_sums){};
    ASSUME(m->columns > 0);
    ROLLED for (size_t first = 0; first < m->columns; first += WIDEST) {
        UNROLLED for (size_t p = 0, column = first; p < PARTS; p++, column += LANES) {
            if (column >= m->columns) break;
            vector multiple = load(operand + column), column_factor = broadcast(0);
            if (kind != UNCHANGED)
                column_factor = first_lanes(load(column_factors + column), m->columns - column);
            size_t offset = row * m->stride + column;
            UNROLLED for (int r = 0; r < height; r++, offset += m->stride) {
                vector row_factor =
                    broadcast(kind == UNCHANGED ? 0 : m->row_factors[row + (size_t)r]);
                vector weights = changed_weights(kind, m, offset, row_factor, column_factor);
                vector *sum = &sums[r].parts[p];
                *sum = fused ? multiply_add(weights, multiple, *sum) : *sum + weights * multiple;
            }
        }
    }
    UNROLLED for (int r = 0; r < height; r++) folded[r] = fold(sums[r]);
}

/* The dot products of `operand` with `height` rows from `row` on, one in each lane. Only
 * a product that is never combined with a change may be `fused`, since that rounds differently. */
INLINE vector dot_rows(bool fused, change_kind kind, int height, const matrix *m, size_t row,
                       const real *column_factors, const real *operand) {
    enum { AT_ONCE = REGISTERS / 2 / PARTS };
    vector sums[TALLEST_BLOCK];
    UNROLLED for (int r = 0; r < height; r += AT_ONCE) {
        fold_rows(fused, kind, height - r < AT_ONCE ? height - r : AT_ONCE, m, row + (size_t)r,
                  column_factors, operand, sums + r);
    }
    return sum_each(sums, height);
}

#endif
