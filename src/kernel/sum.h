/* Sums across the lanes, in an order that is the same for every width of vector.
 *
 * Term k goes to partial sum k mod WIDEST, where WIDEST is the lanes of the widest vector. The
 * upper half of the partial sums is then added to the lower half, again and again, until one is
 * left. */
#ifndef LECTERN_KERNEL_SUM_H
#define LECTERN_KERNEL_SUM_H

#include "kernel/shuffle.h"

enum { WIDEST = LECTERN_VECTOR_BYTES / sizeof(real), PARTS = WIDEST / LANES };

typedef struct {
    vector parts[PARTS];
} partial_sums;

/* The partial sums for the vector of terms from number `first` on. */
INLINE vector *part_for(partial_sums *sums, size_t first) {
    return &sums->parts[first / LANES % PARTS];
}

/* Halves the partial sums until they fit one vector. */
INLINE vector fold(partial_sums sums) {
    UNROLLED for (int half = PARTS / 2; half > 0; half /= 2) {
        UNROLLED for (int p = 0; p < half; p++) sums.parts[p] += sums.parts[p + half];
    }
    return sums.parts[0];
}

/* Lane i of the result is the sum of the lanes of v[i], for i < count. Overwrites `v`. */
INLINE vector sum_each(vector *v, int count) {
    UNROLLED for (int stage = LANE_STAGES - 1; stage >= 0; stage--) {
        const int half = 1 << stage;
        UNROLLED for (int i = 0; i < half; i++) {
            if (i >= count) break;
            vector partner = v[i + half < count ? i + half : i];
            exchange(&v[i], &partner, half);
            v[i] += partner;
        }
    }
    return v[0];
}

/* Each of the first `count` lanes gets their sum, provided that the others are zero. */
INLINE vector sum_first_lanes(vector v, size_t count) {
    UNROLLED for (int stage = LANE_STAGES - 1; stage >= 0; stage--) {
        if (count <= (size_t)1 << stage) continue;
        v += swapped(v, 1 << stage);
    }
    return v;
}

INLINE real total(partial_sums sums) {
    return sum_first_lanes(fold(sums), LANES)[0];
}

#endif
