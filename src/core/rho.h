/* The overfitting parameter of Li and Peng, "New improvement of uncertainty relation suited to
 * overfitting of BP neural network". doc/li-peng.md has the definitions. */
#ifndef LECTERN_CORE_RHO_H
#define LECTERN_CORE_RHO_H

#include "core/run.h"

/* 2 |dW| error log2(1 + M / N) / (R h). With N as the error this is rho, the paper's equation 6;
 * with the held-out error it is p, its equation 2. N must be positive unless the error is zero. */
double lectern_rho(double dW, double error, double M, double N, double R, double h);

typedef enum {
    LECTERN_NO_OVERFITTING,
    LECTERN_POSSIBLE,
    LECTERN_PROBABLE,
    LECTERN_CERTAIN
} lectern_zone;

lectern_zone lectern_rho_zone(double rho);

/* What the probe gives. The last three need held-out data. */
enum {
    LECTERN_RHO_S,
    LECTERN_RHO_M,
    LECTERN_RHO_N,
    LECTERN_RHO_R,
    LECTERN_RHO_DW,
    LECTERN_RHO_DW_UNSIGNED,
    LECTERN_RHO,
    LECTERN_RHO_UNSIGNED,
    LECTERN_RHO_ZONE,
    LECTERN_RHO_DY,
    LECTERN_RHO_P,
    LECTERN_RHO_P1,
    LECTERN_RHO_VALUES
};

/* Takes S now; each reading measures the change since the one before. The datasets have the
 * network's precision, and `held_out` may be NULL. Fails if rho is undefined for this network or
 * data. */
lectern_probe *lectern_rho_probe(lectern_host *host, lectern_network *net,
                                 const lectern_dataset *data, const lectern_dataset *held_out);

#endif
