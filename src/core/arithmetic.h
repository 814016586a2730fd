/* Arithmetic on arrays of doubles. Each function fails, naming the shapes, if those do not go
 * together. */
#ifndef LECTERN_CORE_ARITHMETIC_H
#define LECTERN_CORE_ARITHMETIC_H

#include "core/array.h"

typedef enum {
    LECTERN_ADD,
    LECTERN_SUBTRACT,
    LECTERN_MULTIPLY,
    LECTERN_DIVIDE,
    LECTERN_POWER
} lectern_operation;

/* An array, or a number if `array` is nullptr. */
typedef struct {
    const lectern_array *array;
    double number;
} lectern_operand;

/* Element by element. A number goes with every element, and a row with every row of a matrix. At
 * least one operand is an array. */
lectern_array lectern_array_combine(lectern_host *host, lectern_operation operation,
                                    lectern_operand left, lectern_operand right);

typedef enum {
    LECTERN_SUM,
    LECTERN_MEAN,
    LECTERN_NORM,
    LECTERN_MIN,
    LECTERN_MAX
} lectern_reduction;

/* Reduces `count` numbers to one. The order of the additions depends only on the count. */
double lectern_reduce(lectern_host *host, lectern_reduction reduction, const double *values,
                      size_t count);

/* A vector with one result for each row. */
lectern_array lectern_array_reduce_rows(lectern_host *host, lectern_reduction reduction,
                                        const lectern_array *a);

/* Adds the products from first to last, as a plain loop does. */
double lectern_dot(const double *a, const double *b, size_t count);

/* The matrix product. A vector is a row on the left and a column on the right, and makes the result
 * a vector; that of two vectors has one element. */
lectern_array lectern_array_product(lectern_host *host, const lectern_array *a,
                                    const lectern_array *b);

#endif
