/* What the kernel needs to find how the gradient changes as the weights move in some direction.
 *
 * A direction has a matrix for each layer, with a padded row for each unit: its weights, and then
 * its bias. Examples go in slabs, which have a line of `tile` numbers for each variable. */
#ifndef LECTERN_KERNEL_CURVATURE_H
#define LECTERN_KERNEL_CURVATURE_H

#include "kernel/kernel.h"

/* A layer's part. All the arrays start as zeros. A change is a derivative along the direction. */
typedef struct {
    size_t offset, stride; /* of its matrix in a direction */
    /* `stride` lines of each. The one after the inputs is for the bias. */
    void *inputs, *input_changes;
    void *slopes, *slope_changes, *deltas, *delta_changes; /* a line for each unit */
} lectern_curved_layer;

struct lectern_curvature {
    const lectern_layer *layers;
    size_t depth;
    const lectern_curved_layer *parts; /* and one more, whose inputs are the outputs */
    void *targets, *rows, *lines;      /* each has room for the greatest `stride` of lines */
    const void *direction;
    /* The result gains the examples' changes of the gradient, laid out as a direction. But
     * `by_inputs` of a layer, it has a row of that layer's stride for each weight and bias, from
     * those of `unit` on. That gains each example's change times the layer's inputs. */
    void *result;
    bool by_inputs;
    size_t layer, unit;
};

#endif
