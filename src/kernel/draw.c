/* Random numbers. Each is a function of a stream's key and its own position, by Philox4x32-10
 * (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3"). */
#include "kernel/elementary.h"
#include "kernel/variant.h"

#include <Random123/philox.h>

enum { BLOCKS = LECTERN_GROUP / 4, WIDE = VECTOR_BYTES / 8, TOGETHER = 2 };

/* A stream has separate words for each use: plain words, then the leading and trailing bits of
 * each distribution. The use goes in the top byte of the position.
 *
 * Random123 has no vector form, so its rounds are repeated here, with one block in each lane and
 * anything in the lanes' upper halves. A group holds each block's first two words, and then each
 * block's last two. */
INLINE void fill_group(lectern_key key, uint32_t use, uint64_t group, uint32_t *restrict words) {
    static const uint64_t COUNTING[BLOCKS] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const uint64_t first = group * BLOCKS | (uint64_t)use << 56;
    const wide_lanes zero = {0};
    ROLLED for (size_t block = 0; block < BLOCKS; block += (size_t)TOGETHER * WIDE) {
        UNROLLED for (size_t at = block, t = 0; t < TOGETHER; t++, at += WIDE) {
            wide_lanes a, b = zero + (first >> 32), c = zero + key.word[2], d = zero + key.word[3];
            memcpy(&a, COUNTING + at, sizeof a);
            a += first;
            UNROLLED for (uint32_t round = 0; round < 10; round++) {
                const wide_lanes left = multiply_halves(a, PHILOX_M4x32_0),
                                 right = multiply_halves(c, PHILOX_M4x32_1);
                a = right >> 32 ^ b ^ (key.word[0] + round * PHILOX_W32_0);
                c = left >> 32 ^ d ^ (key.word[1] + round * PHILOX_W32_1);
                b = right;
                d = left;
            }
            const wide_lanes pairs[2] = {(a & UINT32_MAX) | b << 32, (c & UINT32_MAX) | d << 32};
            memcpy(words + 2 * at, &pairs[0], sizeof *pairs);
            memcpy(words + 2 * (BLOCKS + at), &pairs[1], sizeof *pairs);
        }
    }
}

void KERNEL(words)(lectern_key key, uint64_t first, size_t groups, uint32_t *words) {
    for (size_t g = 0; g < groups; g++) fill_group(key, 0, first + g, words + g * LECTERN_GROUP);
}

void KERNEL(places)(lectern_key key, uint64_t first, size_t groups, double bound,
                    uint32_t *places) {
    enum { PAIRS = LECTERN_GROUP / 2 };
    for (size_t g = 0; g < groups; g++, places += PAIRS) {
        const double first_bound = bound + (double)(g * PAIRS);
        uint32_t words[LECTERN_GROUP];
        uint64_t pairs[PAIRS];
        fill_group(key, 0, first + g, words);
        memcpy(pairs, words, sizeof pairs);
        for (int i = 0; i < PAIRS; i++) {
            const double uniform = (double)(int64_t)(pairs[i] >> 11) * 0x1p-53;
            places[i] = (uint32_t)(int32_t)(uniform * (first_bound + i));
        }
    }
}

/* Uniform between -1 and 1, and never 0. Only a double has room for the trailing bits. */
INLINE void fill_uniform(lectern_key key, lectern_distribution distribution, uint64_t group,
                         real *restrict draws) {
    uint32_t leading[LECTERN_GROUP], trailing[LECTERN_GROUP];
    bool fine = !KERNEL_SINGLE && distribution != LECTERN_BINARY;
    fill_group(key, 2 * distribution + 1, group, leading);
    if (fine) fill_group(key, 2 * distribution + 2, group, trailing);
    for (int i = 0; i < LECTERN_GROUP; i++) {
        real fraction = (real)0.5;
        if (fine) fraction += ((real)(int32_t)trailing[i] + (real)0.5) * (real)0x1p-32;
        draws[i] = ((real)(int32_t)leading[i] + fraction) * (real)0x1p-31;
    }
}

/* Box and Muller: the first half of the group gives the radii and the second the angles. */
INLINE void uniform_to_normal(real *draws) {
    real *angles = draws + LECTERN_GROUP / 2;
    UNROLLED for (size_t i = 0; i < LECTERN_GROUP / 2; i += LANES) {
        vector radius = square_root(vector_log(magnitude(load(draws + i))) * -2), cosine, sine;
        vector_circle(load(angles + i), &cosine, &sine);
        store(draws + i, radius * cosine);
        store(angles + i, radius * sine);
    }
}

void KERNEL(draw)(lectern_key key, lectern_distribution distribution, uint64_t first, size_t groups,
                  void *draws) {
    real *group = draws;
    for (size_t g = 0; g < groups; g++, group += LECTERN_GROUP) {
        fill_uniform(key, distribution, first + g, group);
        if (distribution == LECTERN_NORMAL) uniform_to_normal(group);
        if (distribution == LECTERN_BINARY)
            for (size_t i = 0; i < LECTERN_GROUP; i += LANES)
                store(group + i, with_sign_of(broadcast(1), load(group + i)));
    }
}
