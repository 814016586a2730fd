/* Random numbers. Each is a function of a stream's key and its own position, by Philox4x32-10
 * (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3"). */
#include "kernel/elementary.h"
#include "kernel/variant.h"

#include <Random123/philox.h>

/* Each round waits for the one before, so several vectors of blocks take turns. */
enum { BLOCKS = LECTERN_GROUP / 4, WIDE = VECTOR_BYTES / 8, TOGETHER = REGISTERS / 8 };
enum { GROUPS_AT_ONCE = (TOGETHER * WIDE + BLOCKS - 1) / BLOCKS };

/* A stream has separate words for each use: plain words, then the leading and trailing bits of
 * each distribution. The use goes in the top byte of the position.
 *
 * Random123 has no vector form, so its rounds are repeated here, with one block in each lane and
 * anything in the lanes' upper halves. A group holds each block's first two words, and then each
 * block's last two. */
INLINE void fill_groups(int count, lectern_key key, uint32_t use, uint64_t group,
                        uint32_t *restrict words) {
    static const uint64_t COUNTING[] = {0, 1, 2, 3, 4, 5, 6, 7};
    const size_t together = min(TOGETHER, (size_t)count * BLOCKS / WIDE);
    const uint64_t first = group * BLOCKS | (uint64_t)use << 56;
    const wide_lanes zero = {};
    ROLLED for (size_t block = 0; block < (size_t)count * BLOCKS; block += together * WIDE) {
        wide_lanes a[TOGETHER], b[TOGETHER], c[TOGETHER], d[TOGETHER];
        UNROLLED for (size_t t = 0; t < together; t++) {
            memcpy(&a[t], COUNTING, sizeof *a);
            a[t] += first + block + t * WIDE;
            b[t] = a[t] >> 32;
            c[t] = zero + key.word[2];
            d[t] = zero + key.word[3];
        }
        UNROLLED for (uint32_t round = 0; round < 10; round++) {
            UNROLLED for (size_t t = 0; t < together; t++) {
                const wide_lanes left = multiply_halves(a[t], PHILOX_M4x32_0),
                                 right = multiply_halves(c[t], PHILOX_M4x32_1);
                a[t] = right >> 32 ^ b[t] ^ (key.word[0] + round * PHILOX_W32_0);
                c[t] = left >> 32 ^ d[t] ^ (key.word[1] + round * PHILOX_W32_1);
                b[t] = right;
                d[t] = left;
            }
        }
        UNROLLED for (size_t t = 0, at = block; t < together; t++, at += WIDE) {
            const wide_lanes pairs[2] = {(a[t] & UINT32_MAX) | b[t] << 32,
                                         (c[t] & UINT32_MAX) | d[t] << 32};
            uint32_t *start = words + at / BLOCKS * LECTERN_GROUP + at % BLOCKS * 2;
            memcpy(start, &pairs[0], sizeof *pairs);
            memcpy(start + LECTERN_GROUP / 2, &pairs[1], sizeof *pairs);
        }
    }
}

void KERNEL(words)(lectern_key key, uint64_t first, size_t groups, uint32_t *words) {
    size_t g = 0;
    for (; g + GROUPS_AT_ONCE <= groups; g += GROUPS_AT_ONCE)
        fill_groups(GROUPS_AT_ONCE, key, 0, first + g, words + g * LECTERN_GROUP);
    for (; g < groups; g++) fill_groups(1, key, 0, first + g, words + g * LECTERN_GROUP);
}

void KERNEL(indices)(lectern_key key, uint64_t first, size_t groups, lectern_bounds bounds,
                     uint32_t *restrict indices) {
    enum { PAIRS = LECTERN_GROUP / 2, MAX_GROUPS = 8 };
    const int32_t most = (int32_t)bounds.most, rise = bounds.rises ? PAIRS % most : 0;
    int32_t bound[PAIRS];
    for (int32_t i = 0, next = (int32_t)bounds.first; i < PAIRS; i++) {
        bound[i] = next;
        if (bounds.rises) next = next == most ? 1 : next + 1;
    }
    for (size_t done = 0; done < groups; done += MAX_GROUPS) {
        const size_t count = min(groups - done, MAX_GROUPS);
        uint32_t words[MAX_GROUPS * LECTERN_GROUP];
        KERNEL(words)(key, first + done, count, words);
        for (size_t g = 0; g < count; g++, indices += PAIRS) {
            uint64_t pairs[PAIRS];
            memcpy(pairs, words + g * LECTERN_GROUP, sizeof pairs);
            for (int i = 0; i < PAIRS; i++) {
                const double uniform = (double)(int64_t)(pairs[i] >> 11) * 0x1p-53;
                indices[i] = (uint32_t)(int32_t)(uniform * bound[i]);
                bound[i] += bound[i] > most - rise ? rise - most : rise;
            }
        }
    }
}

/* Uniform between -1 and 1, and never 0. Only a double has room for the trailing bits. */
INLINE void fill_uniform(lectern_key key, lectern_distribution distribution, uint64_t group,
                         real *restrict draws) {
    uint32_t leading[LECTERN_GROUP], trailing[LECTERN_GROUP];
    bool fine = !KERNEL_SINGLE && distribution != LECTERN_BINARY;
    fill_groups(1, key, 2 * distribution + 1, group, leading);
    if (fine) fill_groups(1, key, 2 * distribution + 2, group, trailing);
    for (int i = 0; i < LECTERN_GROUP; i++) {
        real fraction = (real)0.5;
        if (fine) fraction += ((real)(int32_t)trailing[i] + (real)0.5) * (real)0x1p-32;
        draws[i] = ((real)(int32_t)leading[i] + fraction) * (real)0x1p-31;
    }
}

enum { VECTORS = LECTERN_GROUP / LANES }; /* in a group */

/* Box and Muller: the first half of the group gives the radii and the second the angles. */
INLINE void uniform_to_normal(const real *uniform, vector normal[VECTORS]) {
    const real *angles = uniform + LECTERN_GROUP / 2;
    UNROLLED for (size_t v = 0, i = 0; v < VECTORS / 2; v++, i += LANES) {
        vector radius = square_root(vector_log(magnitude(load(uniform + i))) * -2), cosine, sine;
        vector_circle(load(angles + i), &cosine, &sine);
        normal[v] = radius * cosine;
        normal[VECTORS / 2 + v] = radius * sine;
    }
}

/* Where the next draw falls among the rows. */
typedef struct {
    const void *const *centre;
    ptrdiff_t column;
} place;

INLINE vector scaled(vector draws, const lectern_spread *spread, place at) {
    return multiply_add(draws, load((const real *)spread->scales + at.column),
                        load((const real *)*at.centre + at.column));
}

/* Rows may begin within a vector, whose first lane then has a negative column. */
INLINE place spread_group(const lectern_spread *spread, place at, const vector draws[VECTORS],
                          real *group) {
    const ptrdiff_t columns = (ptrdiff_t)spread->columns;
    if (at.column + LECTERN_GROUP < columns) {
        UNROLLED for (size_t v = 0; v < VECTORS; v++, at.column += LANES)
            store(group + v * LANES, scaled(draws[v], spread, at));
        return at;
    }
    UNROLLED for (size_t v = 0; v < VECTORS; v++, at.column += LANES) {
        vector result = scaled(draws[v], spread, at);
        while (at.column + LANES >= columns) {
            at = (place){at.centre + 1, at.column - columns};
            const lane_bits is_earlier = are_first_lanes((size_t)-at.column);
            result = choose(is_earlier, result, scaled(draws[v], spread, at));
        }
        store(group + v * LANES, result);
    }
    return at;
}

void KERNEL(draw)(lectern_key key, lectern_distribution distribution, uint64_t first, size_t groups,
                  const lectern_spread *spread, void *draws) {
    real *group = draws;
    place at = {spread ? spread->centres : nullptr, 0};
    for (size_t g = 0; g < groups; g++, group += LECTERN_GROUP) {
        fill_uniform(key, distribution, first + g, group);
        if (distribution == LECTERN_BINARY)
            for (size_t i = 0; i < LECTERN_GROUP; i += LANES)
                store(group + i, with_sign_of(broadcast(1), load(group + i)));
        if (distribution != LECTERN_NORMAL) continue;
        vector normal[VECTORS];
        uniform_to_normal(group, normal);
        if (spread)
            at = spread_group(spread, at, normal, group);
        else
            UNROLLED for (size_t v = 0; v < VECTORS; v++) store(group + v * LANES, normal[v]);
    }
}
