/* The one matrix product, which serves evaluation and all three passes of a batch's gradient. */
#ifndef LECTERN_KERNEL_PRODUCT_H
#define LECTERN_KERNEL_PRODUCT_H

#include "kernel/vector.h"

/* What becomes of a sum of products s and the result c that was there. */
typedef enum {
    SET,      /* c = s */
    BIASED,   /* c = biases[row] + s */
    ADD,      /* c = c + s */
    MULTIPLY, /* c = c s */
} product_kind;

/* Row r of the result takes the sum over k < terms of factors[r][k] times row k of `rows`. The
 * factors are read one at a time, and so may lie in any order. The terms are added in turn, so the
 * bits do not depend on how the result is cut into blocks. */
typedef struct {
    product_kind kind;
    size_t terms;
    const real *factors;
    size_t factor_row_stride, factor_term_stride;
    const real *rows;
    size_t row_stride;
    const real *biases;
    real *result;
    size_t result_stride;
} product;

/* Fills `height` rows of the result from `first` on, each of `width` vectors. */
void KERNEL(multiply)(const product *p, size_t first, size_t height, size_t width);

/* The same for a result of one row, which waits on its few chains of sums. It rounds each product
 * apart, as an addition ends sooner than a multiply-add. */
void KERNEL(multiply_row)(const product *p, size_t width);

#endif
