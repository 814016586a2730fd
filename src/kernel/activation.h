/* Applies an activation from activation_list.h. */
#ifndef LECTERN_KERNEL_ACTIVATION_H
#define LECTERN_KERNEL_ACTIVATION_H

#include "kernel/elementary.h"

typedef struct {
    vector value, slope;
} response;

/* The derivative of that order, by Horner's rule. Order 0 is the value. */
INLINE vector polynomial_derivative(const lectern_polynomial *p, size_t order, vector u) {
    vector sum = broadcast(0);
    for (size_t k = p->terms; k-- > order;) {
        double coefficient = p->coefficients[k];
        for (size_t i = 0; i < order; i++) coefficient *= (double)(k - i);
        sum = multiply_add(sum, u, broadcast((real)coefficient));
    }
    return sum;
}

#define RESPOND(id, name, traits, value, slope, ...)                                               \
    case id: z = (value); return (response){z, (slope)};

/* `activation` is the layer's own, given apart so that it may be a constant. A caller that ignores
 * the slope does not pay for it. */
INLINE response activate(lectern_activation activation, const lectern_layer *layer, vector u) {
    vector z;
    switch (activation) { LECTERN_EACH_ACTIVATION(RESPOND) }
    unreachable();
}

/* A loop over many values has a function of its own for each activation, and a table of those. In
 * one function, GCC would first set up the constants of them all. This makes an entry of that
 * table. */
#define ACTIVATE_ENTRY(id, ...) activate_##id,

/* The layer's activation, whichever it is, in a function that is compiled once. */
response KERNEL(respond)(const lectern_layer *layer, vector u);

INLINE vector second_derivative(const lectern_layer *layer, vector u, response r) {
    const vector z = r.value, slope = r.slope;
    switch (layer->activation) {
#define BEND(id, name, traits, value, first, second)                                               \
    case id: return (second);
        LECTERN_EACH_ACTIVATION(BEND) /* NOLINT(bugprone-branch-clone): some have no bend */
    }
    unreachable();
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
    default: unreachable();
    }
}

#endif
