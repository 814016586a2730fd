/* Moving numbers between lanes. */
#ifndef LECTERN_KERNEL_SHUFFLE_H
#define LECTERN_KERNEL_SHUFFLE_H

#include "kernel/vector.h"

enum { LANE_STAGES = (LANES > 1) + (LANES > 2) + (LANES > 4) + (LANES > 8) };

/* In a shuffle, b's lanes are numbered on from a's. */
#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (lane_bits){__VA_ARGS__})
#endif

/* Replaces *a and *b by two shuffles of both. `first` and `second` are macros that give the source
 * of a lane, for a size of 1, 2, 4 or 8. */
#define SHUFFLE_PAIR(a, b, size, first, second)                                                    \
    do {                                                                                           \
        const vector old_a = *(a), old_b = *(b);                                                   \
        switch (size) {                                                                            \
            PAIR_CASE(a, b, 1, first, second)                                                      \
            PAIR_CASE(a, b, 2, first, second)                                                      \
            PAIR_CASE(a, b, 4, first, second)                                                      \
            PAIR_CASE(a, b, 8, first, second)                                                      \
        default: break;                                                                            \
        }                                                                                          \
    } while (0)
#define PAIR_CASE(a, b, size, first, second)                                                       \
    case size:                                                                                     \
        *(a) = SHUFFLE(old_a, old_b, EACH_LANE(first, (size) % LANES));                            \
        *(b) = SHUFFLE(old_a, old_b, EACH_LANE(second, (size) % LANES));                           \
        break;

/* Swaps the odd blocks of `size` lanes in `a` with the even ones in `b`. */
#define EVEN_BLOCKS(lane, size) ((lane) & (size) ? LANES + (lane) - (size) : (lane))
#define ODD_BLOCKS(lane, size) ((lane) & (size) ? LANES + (lane) : (lane) + (size))
INLINE void exchange(vector *a, vector *b, int size) {
    SHUFFLE_PAIR(a, b, size, EVEN_BLOCKS, ODD_BLOCKS);
}

/* Swaps each block of `size` lanes with its neighbour. */
#define NEIGHBOUR(lane, size) ((lane) ^ (size))
INLINE vector swapped(vector v, int size) {
    vector twin = v;
    SHUFFLE_PAIR(&v, &twin, size, NEIGHBOUR, NEIGHBOUR);
    return v;
}

/* Processors have quick shuffles for single lanes within 16 bytes, and for whole blocks of 16
 * bytes. So a transposition first turns each small square, and then the square of those. Each stage
 * puts the even items of two vectors into one, and the odd items into the other. */
enum { BLOCK_LANES = 16 / sizeof(real) };
#define ITEM(size) ((size) < BLOCK_LANES ? 1 : BLOCK_LANES)
#define SPAN(size) ((size) < BLOCK_LANES ? BLOCK_LANES : LANES)
#define EVEN_ITEMS(lane, size)                                                                     \
    ((lane) / SPAN(size) * SPAN(size) + (lane) % SPAN(size) / (SPAN(size) / 2) * LANES +           \
     (lane) % (SPAN(size) / 2) / ITEM(size) * 2 * ITEM(size) + (lane) % ITEM(size))
#define ODD_ITEMS(lane, size) (EVEN_ITEMS(lane, size) + ITEM(size))

INLINE void turn(vector *square, int stages) {
    UNROLLED for (int stage = 0; stage < stages; stage++) {
        const int size = 1 << stage;
        UNROLLED for (int i = 0; i < 1 << stages; i++) {
            if (!(i & size))
                SHUFFLE_PAIR(&square[i], &square[i + size], size, EVEN_ITEMS, ODD_ITEMS);
        }
    }
}

INLINE void transpose(vector square[LANES]) {
    turn(square, LANE_STAGES);
}

INLINE void store_square(real *to, size_t stride, const vector square[LANES]) {
    UNROLLED for (size_t r = 0; r < LANES; r++) {
        store(to, square[r]);
        ADVANCE(to, stride);
    }
}

/* A row for each lane: those in a list, or else rows that are `stride` apart. */
typedef struct {
    bool is_listed;
    const real *const *list;
    const real *first;
    size_t stride;
} lane_rows;

INLINE const real *row_for(lane_rows rows, size_t lane) {
    return rows.is_listed ? rows.list[lane] : rows.first + lane * rows.stride;
}

/* A block from `column` on of the row for `lane`, and of each BLOCK_LANES-th row after it. */
INLINE vector load_blocks(lane_rows rows, size_t lane, size_t column) {
#define BLOCK(b)                                                                                   \
    _mm_loadu_ps((const float *)(row_for(rows, lane + (size_t)(b) * BLOCK_LANES) + column))
#if defined KERNEL_AVX512
    const __m512 low = _mm512_insertf32x4(_mm512_castps128_ps512(BLOCK(0)), BLOCK(1), 1);
    return (vector)_mm512_insertf32x4(_mm512_insertf32x4(low, BLOCK(2), 2), BLOCK(3), 3);
#elif defined KERNEL_AVX2
    return (vector)_mm256_insertf128_ps(_mm256_castps128_ps256(BLOCK(0)), BLOCK(1), 1);
#else
    return load(row_for(rows, lane) + column);
#endif
}

/* Makes a vector of each of the rows' columns from `column` on, in lines that are `pitch` apart. Up
 * to a multiple of BLOCK_LANES, the further lines may get anything. */
INLINE void gather_columns(lane_rows rows, size_t column, size_t columns, real *lines,
                           size_t pitch) {
    ROLLED for (; column < columns; column += BLOCK_LANES) {
        if (rows.is_listed) ADVANCE(rows.list, 0); /* it is too long for the registers */
        vector blocks[BLOCK_LANES];
        UNROLLED for (size_t r = 0; r < BLOCK_LANES; r++) blocks[r] = load_blocks(rows, r, column);
        turn(blocks, BY_PRECISION(2, 1));
        UNROLLED for (int c = 0; c < BLOCK_LANES; c++) {
            store(lines, blocks[c]);
            ADVANCE(lines, pitch);
        }
    }
}

#endif
