/* Random numbers. Each is a function of a stream's key and its own position, by Philox4x32-10
 * (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3"). */
#include "kernel/elementary.h"
#include "kernel/variant.h"

#include <Random123/philox.h>

enum { BLOCKS = LECTERN_GROUP / 4 };

/* A stream has separate words for each use: plain words, then the leading and trailing bits of
 * each distribution. The use goes in the top byte of the position. */
INLINE void fill_group(lectern_key key, uint32_t use, uint64_t group, uint32_t *restrict words) {
    const uint64_t first = group * BLOCKS;
    const philox4x32_key_t lock = {{key.word[0], key.word[1]}};
    /* The compiler turns this loop into vector instructions. */
    for (uint32_t i = 0; i < BLOCKS; i++) {
        philox4x32_ctr_t counter = {
            {(uint32_t)first + i, (uint32_t)(first >> 32) | use << 24, key.word[2], key.word[3]}};
        philox4x32_ctr_t block = philox4x32(counter, lock);
        UNROLLED for (uint32_t k = 0; k < 4; k++) words[k * BLOCKS + i] = block.v[k];
    }
}

void KERNEL(words)(lectern_key key, uint64_t first, size_t groups, uint32_t *words) {
    for (size_t g = 0; g < groups; g++) fill_group(key, 0, first + g, words + g * LECTERN_GROUP);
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
