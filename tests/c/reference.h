/* Backprop from the textbook, in long double and with libm's functions. */
#ifndef LECTERN_TESTS_REFERENCE_H
#define LECTERN_TESTS_REFERENCE_H

#include "core/network.h"

/* `p` is needed only by a polynomial. Softmax, which needs a whole layer, counts as linear here. */
long double reference_value(lectern_activation activation, const lectern_polynomial *p,
                            long double u);
long double reference_slope(lectern_activation activation, const lectern_polynomial *p,
                            long double u);

/* `weights`, `gradient` and `velocity` are in the order of lectern_network_flatten. */
void reference_forward(const lectern_architecture *shape, const double *weights, const double *x,
                       double *outputs);

/* Returns one example's loss, and adds its gradient to `gradient`. `kept` is nullptr, or has
 * dropout's factor for each hidden unit, layer by layer and unpadded. */
double reference_gradient(const lectern_architecture *shape, lectern_loss loss,
                          const double *weights, const double *x, const double *y,
                          const double *kept, double *gradient);

/* One step down a gradient, with every layer's rate multiplied by `factor`. */
void reference_step(const lectern_architecture *shape, const lectern_descent *descent,
                    double factor, const double *gradient, double *weights, double *velocity);

#endif
