/* The inner loop of least squares on many rows. */
#include "kernel/dot.h"
#include "kernel/variant.h"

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
