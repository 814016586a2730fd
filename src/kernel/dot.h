/* The dot product of two plain vectors. */
#ifndef LECTERN_KERNEL_DOT_H
#define LECTERN_KERNEL_DOT_H

#include "kernel/vector.h"

enum { CHAINS = 4 };

INLINE real dot(const real *a, const real *b, size_t count) {
    vector sums[CHAINS] = {{0}};
    size_t i = 0;
    ROLLED for (; i + (size_t)CHAINS * LANES <= count; i += (size_t)CHAINS * LANES) {
        UNROLLED for (size_t c = 0; c < CHAINS; c++) {
            sums[c] = multiply_add(load(a + i + c * LANES), load(b + i + c * LANES), sums[c]);
        }
    }
    for (; i + LANES <= count; i += LANES)
        sums[0] = multiply_add(load(a + i), load(b + i), sums[0]);
    real rest = 0;
    for (; i < count; i++) rest += a[i] * b[i];
    return sum_lanes((sums[0] + sums[1]) + (sums[2] + sums[3])) + rest;
}

#endif
