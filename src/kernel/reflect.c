/* The inner loop of least squares on many rows. */
#include "kernel/variant.h"

enum { CHAINS = 4 };

INLINE real dot(const real *a, const real *b, size_t count) {
    vector sums[CHAINS] = {{0}};
    ROLLED for (size_t i = 0; i < count; i += (size_t)CHAINS * LANES) {
        UNROLLED for (size_t c = 0; c < CHAINS; c++) {
            sums[c] = multiply_add(load(a + i + c * LANES), load(b + i + c * LANES), sums[c]);
        }
    }
    return sum_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

void KERNEL(reflect)(void *top_row, void *block, size_t rows, size_t columns) {
    real *top = top_row, *pivot = block;
    const real below = dot(pivot, pivot, rows);
    if (below < (real)1e-36) return;
    /* The mirror is (head, pivot), with the sign that avoids cancellation. */
    const real length = -copysign(sqrt(top[0] * top[0] + below), top[0]), head = top[0] - length;
    top[0] = length;
    for (size_t c = 1; c < columns; c++) {
        real *column = pivot + c * rows;
        const real multiple = (head * top[c] + dot(pivot, column, rows)) / (length * head);
        top[c] += multiple * head;
        for (size_t i = 0; i < rows; i += LANES)
            store(column + i, load(column + i) + load(pivot + i) * multiple);
    }
}
