/* Applies an activation from activation_list.h. */
#ifndef LECTERN_KERNEL_ACTIVATION_H
#define LECTERN_KERNEL_ACTIVATION_H

#include "kernel/elementary.h"

typedef struct {
    vector value, slope;
} response;

/* `activation` is the layer's own, given apart so that it may be a constant. A caller that ignores
 * the slope does not pay for it. */
INLINE response activate(lectern_activation activation, const lectern_layer *layer, vector u) {
    (void)layer;
    vector z;
    switch (activation) {
#define RESPOND(id, name, symmetries, value, slope)                                                \
    case id: z = (value); return (response){z, (slope)};
        LECTERN_EACH_ACTIVATION(RESPOND)
    }
    __builtin_unreachable();
}

#endif
