/* Least squares, singular values and eigenvalues of arrays of doubles, by LAPACK. Each fails if a
 * number is not finite, or if both sides of the matrix pass the limit. LAPACK cannot be polled. */
#ifndef LECTERN_CORE_DECOMPOSE_H
#define LECTERN_CORE_DECOMPOSE_H

#include "core/array.h"

enum { LECTERN_MAX_DECOMPOSED = 20000 };

/* The shortest x that minimises |a x - b|^2 + ridge |x|^2, for each column of b. Singular values
 * under `cutoff` times the greatest count as zero; if that is negative, those that rounding could
 * have made. */
lectern_array lectern_solve(lectern_host *host, const lectern_array *a, const lectern_array *b,
                            double ridge, double cutoff);

/* a = left diag(values) right', with the values falling. Each column of `right` has the sign that
 * makes its largest element positive. The two matrices are left out unless `with_vectors`. */
typedef struct {
    lectern_array left, values, right;
} lectern_decomposition;

lectern_decomposition lectern_svd(lectern_host *host, const lectern_array *a, bool with_vectors);

/* `left` is the same as `right`. Fails unless the matrix is symmetric. */
lectern_decomposition lectern_eigen(lectern_host *host, const lectern_array *a, bool with_vectors);

/* Fails unless a matrix is square, and symmetric but for rounding. `what` names it. */
void lectern_check_symmetric(lectern_host *host, const lectern_array *a, const char *what);

/* Fails, naming the place, unless every number of an array is finite. */
void lectern_check_finite(lectern_host *host, const lectern_array *a, const char *what);

#endif
