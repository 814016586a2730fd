/* Random orthogonal matrices. */
#ifndef LECTERN_CORE_ORTHOGONAL_H
#define LECTERN_CORE_ORTHOGONAL_H

#include "core/host.h"
#include "core/rng.h"

/* `rows` orthonormal rows of `length` numbers, one after another, from the uniform (Haar)
 * distribution. There must be no more rows than that length. The time grows as rows^2 length. */
double *lectern_orthonormal_rows(lectern_host *host, lectern_rng *rng, size_t rows, size_t length);

#endif
