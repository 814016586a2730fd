/* The overfitting parameter of Li and Peng, "New improvement of uncertainty relation suited to
 * overfitting of BP neural network". doc/li-peng.md has the definitions. */
#ifndef LECTERN_CORE_RHO_H
#define LECTERN_CORE_RHO_H

#include "core/probe.h"

/* 2 |dW| error log2(1 + M / N) / (R h). With N as the error this is rho, the paper's equation 6;
 * with the held-out error it is p, its equation 2. N must be positive unless the error is zero. */
double lectern_rho(double dW, double error, double M, double N, double R, double h);

/* What the paper reads in a rho from `from` up to the zone before. They fall, and end with an entry
 * without a name. */
extern const struct lectern_zone {
    const char *name;
    double from;
} LECTERN_ZONES[];

/* nullptr for a NaN. */
const char *lectern_rho_zone(double rho);

/* Its subject is a network with its training data, and perhaps held-out data. It takes S at the
 * start, and each reading measures the change since the one before. */
extern const lectern_probe_kind LECTERN_RHO_PROBE;

#endif
