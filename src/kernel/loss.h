/* Applies a loss from loss_list.h.
 *
 * Under softmax, u stands for the logarithm of z, and the slope and the bend are z. The caller must
 * then take z times the sum of an example's deltas off each delta, as every output depends on every
 * unit. */
#ifndef LECTERN_KERNEL_LOSS_H
#define LECTERN_KERNEL_LOSS_H

#include "kernel/activation.h"

typedef struct {
    vector value, delta;
} penalty;

/* It comes from the summed inputs, and so is finite for a confident mistake. */
INLINE vector cross_entropy(lectern_activation output, vector u, vector y) {
    if (output == LECTERN_SOFTMAX) return -y * u;
    return (at_least(u, 0) - y * u) + vector_softplus(-magnitude(u));
}

/* A caller that ignores the value does not pay for it. */
INLINE penalty penalize(lectern_loss loss, lectern_activation output, vector u, response r,
                        vector y) {
    const vector z = r.value, slope = r.slope;
    switch (loss) {
#define PENALIZE(id, name, value, delta, ...)                                                      \
    case id: return (penalty){(value), (delta)};
        LECTERN_EACH_LOSS(PENALIZE)
    }
    unreachable();
}

INLINE vector second_derivative_of_loss(lectern_loss loss, response r, vector bend, vector y) {
    const vector z = r.value, slope = r.slope;
    switch (loss) {
#define BEND_LOSS(id, name, value, delta, second)                                                  \
    case id: return (second);
        LECTERN_EACH_LOSS(BEND_LOSS)
    }
    unreachable();
}

#endif
