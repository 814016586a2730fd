/* Between rows of examples and tiles, which have one example in each lane. */
#ifndef LECTERN_KERNEL_TILE_H
#define LECTERN_KERNEL_TILE_H

#include "kernel/vector.h"

/* In a tile, `width` vectors for the first variable are followed by as many for the next. */
static inline void rows_to_tile(const real *rows, size_t count, size_t columns, vector *tile,
                                size_t width) {
    for (size_t column = 0; column < columns; column += LANES) {
        vector square[LANES];
        const real *row = rows + column;
        UNROLLED for (size_t r = 0; r < LANES; r++) {
            square[r] = load(row);
            if (r + 1 < count) row += columns;
        }
        transpose(square);
        UNROLLED for (size_t c = 0; c < LANES; c++) tile[(column + c) * width] = square[c];
    }
}

/* A row's last vector spills into the rows after it, so that one is written first. */
static inline void tile_to_rows(const vector *tile, size_t width, real *rows, size_t count,
                                size_t columns) {
    if (columns == 1) {
        store(rows, *tile);
        return;
    }
    for (size_t v = vectors_for(columns); v-- > 0;) {
        size_t column = v * LANES;
        vector square[LANES];
        UNROLLED for (size_t c = 0; c < LANES; c++) square[c] = tile[(column + c) * width];
        transpose(square);
        UNROLLED for (size_t r = 0; r < LANES; r++) {
            if (r < count) store(rows + r * columns + column, square[r]);
        }
    }
}

#endif
