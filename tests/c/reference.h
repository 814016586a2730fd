/* Backprop from the textbook, in long double and with libm's functions. */
#ifndef LECTERN_TESTS_REFERENCE_H
#define LECTERN_TESTS_REFERENCE_H

#include "core/network.h"

long double reference_value(lectern_activation activation, long double u);
long double reference_slope(lectern_activation activation, long double u);

/* `weights` and `velocity` go layer by layer and unit by unit, with the bias last. */
void reference_forward(const lectern_architecture *shape, const double *weights, const double *x,
                       double *outputs);
void reference_step(const lectern_architecture *shape, const lectern_descent *descent,
                    double *weights, double *velocity, const double *x, const double *y);

#endif
