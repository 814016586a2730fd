/* Applies an activation from activation_list.h. */
#ifndef LECTERN_KERNEL_ACTIVATION_H
#define LECTERN_KERNEL_ACTIVATION_H

#include "kernel/elementary.h"

typedef struct {
    vector value, slope;
} response;

/* Both go by Horner's rule. */
INLINE vector polynomial_value(const lectern_polynomial *p, vector u) {
    vector sum = broadcast(0);
    for (size_t k = p->terms; k-- > 0;)
        sum = multiply_add(sum, u, broadcast((real)p->coefficients[k]));
    return sum;
}

INLINE vector polynomial_slope(const lectern_polynomial *p, vector u) {
    vector sum = broadcast(0);
    for (size_t k = p->terms; k-- > 1;)
        sum = multiply_add(sum, u, broadcast((real)((double)k * p->coefficients[k])));
    return sum;
}

#define RESPOND(id, name, traits, value, slope)                                                    \
    case id: z = (value); return (response){z, (slope)};

/* `activation` is the layer's own, given apart so that it may be a constant. A caller that ignores
 * the slope does not pay for it. */
INLINE response activate(lectern_activation activation, const lectern_layer *layer, vector u) {
    vector z;
    switch (activation) { LECTERN_EACH_ACTIVATION(RESPOND) }
    __builtin_unreachable();
}

INLINE bool is_fused(lectern_activation activation) {
#define IS_THIS(id, ...) activation == (id) ||
    return LECTERN_EACH_FUSED_ACTIVATION(IS_THIS) false;
}

/* The same as `activate` in less code, for an activation that is fused. */
INLINE response activate_fused(lectern_activation activation, vector u) {
    vector z;
    switch (activation) {
        LECTERN_EACH_FUSED_ACTIVATION(RESPOND)
    default: __builtin_unreachable();
    }
}

#endif
