/* The five activations and their derivatives. */
#ifndef LECTERN_KERNEL_ACTIVATION_H
#define LECTERN_KERNEL_ACTIVATION_H

#include "kernel/elementary.h"

typedef struct {
    vector value, slope;
} response;

/* A caller that ignores the slope does not pay for it. */
INLINE response activate(lectern_activation activation, vector u) {
    vector z;
    switch (activation) {
    case LECTERN_TANH: z = vector_tanh(u); return (response){z, multiply_add(-z, z, broadcast(1))};
    case LECTERN_LOGISTIC: z = vector_logistic(u); return (response){z, multiply_add(-z, z, z)};
    case LECTERN_RELU: return (response){at_least(u, 0), choose(u > 0, broadcast(1), broadcast(0))};
    case LECTERN_ERF: /* the factor is sqrt(2 / pi) */
        return (response){vector_erf(u), vector_bell(u) * (real)0.79788456080286535588};
    default: return (response){u, broadcast(1)};
    }
}

#endif
