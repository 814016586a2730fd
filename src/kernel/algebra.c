/* Linear algebra on plain vectors and matrices, for the optimisers that use curvature. */
#include "kernel/dot.h"
#include "kernel/product.h"
#include "kernel/subnormals.h"
#include "kernel/variant.h"

double KERNEL(dot)(const void *left, const void *right, size_t count) {
    return dot(left, right, count);
}

void KERNEL(combine)(void *result, const void *base, double factor, const void *change,
                     size_t count) {
    real *to = result;
    const real *a = base, *b = change;
    size_t i = 0;
    for (; i < count - count % WIDEST; i += LANES)
        store(to + i, multiply_add(broadcast((real)factor), load(b + i), load(a + i)));
    for (; i < count; i++) to[i] = a[i] + (real)factor * b[i];
}

void KERNEL(add_products)(const lectern_products *products, size_t first, size_t end) {
    const product p = {.kind = ADD,
                       .terms = products->terms,
                       .factors = products->factors,
                       .factor_row_stride = products->factor_row_stride,
                       .factor_term_stride = products->factor_term_stride,
                       .rows = products->rows,
                       .row_stride = products->stride,
                       .result = products->result,
                       .result_stride = products->stride};
    const lectern_modes modes = lectern_flush_subnormals();
    KERNEL(multiply)(&p, first, end - first, vectors_for(end));
    lectern_set_modes(modes);
}
