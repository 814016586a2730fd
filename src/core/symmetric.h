/* Symmetric systems of equations in doubles, such as the normal equations of least squares. Large
 * ones use all cores, with the same bits for any number of them. */
#ifndef LECTERN_CORE_SYMMETRIC_H
#define LECTERN_CORE_SYMMETRIC_H

#include "core/host.h"
#include "core/real.h"

/* So many rows at a time suit lectern_symmetric_add. */
enum { LECTERN_SYMMETRIC_BLOCK = 128 };

typedef struct {
    const lectern_kernel *kernel;
    size_t size, stride;
    double *lower; /* the matrix, row after row; what stands above the diagonal means nothing */
    double *factor, *panel, *residual; /* room for solving */
} lectern_symmetric;

/* Fails if LAPACK is missing. */
lectern_symmetric lectern_symmetric_new(lectern_host *host, const lectern_kernel *kernel,
                                        size_t size);

void lectern_symmetric_clear(lectern_host *host, const lectern_symmetric *a);

/* Adds R'R to the matrix, where R has `count` rows that are `stride` apart, as its own are. */
void lectern_symmetric_add(lectern_host *host, const lectern_symmetric *a, const double *rows,
                           size_t count);

static inline double *lectern_symmetric_diagonal(const lectern_symmetric *a, size_t i) {
    return a->lower + i * a->stride + i;
}

/* Solves (A + shift I) x = b. Returns false if, after rounding, that matrix is not positive
 * definite or x is not finite. Fails if LAPACK's answer is wrong. */
bool lectern_symmetric_solve(lectern_host *host, const lectern_symmetric *a, double shift,
                             const double *b, double *x);

#endif
