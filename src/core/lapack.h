/* The system's LAPACK. It is loaded when first needed, so that start-up does not pay for it, and is
 * kept to the calling thread, so that a fork stays safe and the bits do not depend on the cores. */
#ifndef LECTERN_CORE_LAPACK_H
#define LECTERN_CORE_LAPACK_H

#include "core/host.h"

#include <lapacke.h>

/* To use another routine, name it here. */
#define LECTERN_EACH_LAPACK_ROUTINE(X)                                                             \
    X(dpotrf)                                                                                      \
    X(dtrtrs) X(dgetrf) X(dgetrs) X(dgecon) X(dgels) X(dtrcon) X(dgelsd) X(dgesdd) X(dsyevd)

/* Each is LAPACKE's function of that name with the suffix _work, which allocates nothing. */
#define LECTERN_LAPACK_FIELD(name) typeof(LAPACKE_##name##_work) *(name);
typedef struct {
    LECTERN_EACH_LAPACK_ROUTINE(LECTERN_LAPACK_FIELD)
} lectern_lapack;

bool lectern_lapack_is_loaded(void);

/* Fails if it is not installed. */
const lectern_lapack *lectern_lapack_load(lectern_host *host);

/* Some builds of OpenBLAS are wrong on some processors, so each answer is tried in its equation.
 * This fails if what is left is more than rounding can explain, for terms of that size. */
void lectern_lapack_verify(lectern_host *host, const double *residuals, size_t count, double size);

#endif
