/* The dot product of two plain vectors. */
#ifndef LECTERN_KERNEL_DOT_H
#define LECTERN_KERNEL_DOT_H

#include "kernel/sum.h"

enum { CHAINS = 4 };

INLINE void add_products(partial_sums *sums, const real *a, const real *b) {
    UNROLLED for (size_t p = 0; p < PARTS; p++) {
        sums->parts[p] = multiply_add(load(a + p * LANES), load(b + p * LANES), sums->parts[p]);
    }
}

INLINE real dot(const real *a, const real *b, size_t count) {
    partial_sums sums[CHAINS] = {};
    size_t i = 0;
    ROLLED for (; i + (size_t)CHAINS * WIDEST <= count; i += (size_t)CHAINS * WIDEST) {
        UNROLLED for (size_t c = 0; c < CHAINS; c++) {
            add_products(&sums[c], a + i + c * WIDEST, b + i + c * WIDEST);
        }
    }
    for (; i + WIDEST <= count; i += WIDEST) add_products(&sums[0], a + i, b + i);
    real rest = 0;
    for (; i < count; i++) rest += a[i] * b[i];
    UNROLLED for (size_t p = 0; p < PARTS; p++) {
        sums[0].parts[p] =
            (sums[0].parts[p] + sums[1].parts[p]) + (sums[2].parts[p] + sums[3].parts[p]);
    }
    return total(sums[0]) + rest;
}

#endif
