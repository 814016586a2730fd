#include "kernel/product.h"

#include "kernel/variant.h"

/* A block of sums stays in registers. It is up to TILE vectors wide, and taller if it is narrow. */
enum { TALLEST = 8, WIDEST_ROW = 4 };
#define HEIGHT_FOR(width) ((width) == TILE ? 6 : TALLEST)

INLINE void multiply_block(bool fused, int height, int width, const product *p, size_t first,
                           size_t column) {
    const size_t factor_stride = p->factor_row_stride, result_stride = p->result_stride;
    real *result = p->result + first * result_stride + column;
    vector sums[TALLEST][WIDEST_ROW];
    if (p->kind == ADD) {
        const real *old = result;
        UNROLLED for (int r = 0; r < height; r++) {
            UNROLLED for (int v = 0; v < width; v++) sums[r][v] = load(old + (size_t)v * LANES);
            ADVANCE(old, result_stride);
        }
    } else {
        static const real ZEROS[TALLEST];
        const real *starts = p->kind == BIASED ? p->biases + first : ZEROS;
        UNROLLED for (int r = 0; r < height; r++) {
            UNROLLED for (int v = 0; v < width; v++) sums[r][v] = broadcast(starts[r]);
        }
    }

    const real *factors = p->factors + first * factor_stride, *row = p->rows + column;
    const size_t term_stride = p->factor_term_stride, row_stride = p->row_stride;
    size_t left = p->terms;
    ASSUME(left > 0);
    ROLLED for (; left > 0; left--, factors += term_stride, row += row_stride) {
        UNROLLED for (int r = 0; r < height; r++) {
            const vector factor = broadcast(factors[(size_t)r * factor_stride]);
            UNROLLED for (int v = 0; v < width; v++) {
                const vector term = load(row + (size_t)v * LANES);
                sums[r][v] =
                    fused ? multiply_add(factor, term, sums[r][v]) : sums[r][v] + factor * term;
            }
        }
    }

    if (p->kind == MULTIPLY) {
        const real *old = result;
        UNROLLED for (int r = 0; r < height; r++) {
            UNROLLED for (int v = 0; v < width; v++) sums[r][v] *= load(old + (size_t)v * LANES);
            ADVANCE(old, result_stride);
        }
    }
    UNROLLED for (int r = 0; r < height; r++) {
        UNROLLED for (int v = 0; v < width; v++) store(result + (size_t)v * LANES, sums[r][v]);
        ADVANCE(result, result_stride);
    }
}

INLINE void multiply_columns(int width, const product *p, size_t first, size_t end, size_t column) {
    for (size_t height; first < end; first += height) {
        height = next_block(end - first, HEIGHT_FOR(width));
        WITH_CONSTANT(HEIGHT, height, HEIGHT_FOR(width),
                      multiply_block(true, HEIGHT, width, p, first, column));
    }
}

void KERNEL(multiply)(const product *p, size_t first, size_t height, size_t width) {
    for (size_t done = 0, vectors; done < width; done += vectors) {
        vectors = next_block(width - done, TILE);
        WITH_CONSTANT(WIDTH, vectors, TILE,
                      multiply_columns(WIDTH, p, first, first + height, done * LANES));
    }
}

void KERNEL(multiply_row)(const product *p, size_t width) {
    for (size_t done = 0, vectors; done < width; done += vectors) {
        vectors = next_block(width - done, WIDEST_ROW);
        WITH_CONSTANT(WIDTH, vectors, WIDEST_ROW,
                      multiply_block(false, 1, WIDTH, p, 0, done * LANES));
    }
}
