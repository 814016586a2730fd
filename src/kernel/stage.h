/* A layer in the course of training, and what the two training loops share. */
#ifndef LECTERN_KERNEL_STAGE_H
#define LECTERN_KERNEL_STAGE_H

#include "kernel/loss.h"
#include "kernel/matrix.h"

typedef struct {
    const lectern_layer *layer;
    change_kind kind;
    /* What the product's own pass applies: the layer's activation, or else the linear one. Then the
     * layer is finished `apart`, by the functions of units.c. */
    lectern_activation activation;
    bool apart;
    matrix weights, biases;
    real minus_rate, biased;
} stage;

/* Each sets what depends on the rate, for an example with this factor on it. */
INLINE void scale_steps(stage *s, const lectern_descent *descent, double factor) {
    s->minus_rate = (real)(-descent->rate * factor);
}

INLINE void scale_decay(stage *s, const lectern_descent *descent, double factor) {
    s->weights.shrink = (real)(-descent->rate * factor * descent->weight_decay);
}

/* It fills the stage in place, as copying one would take much of a small network's step. */
INLINE void set_stage(stage *s, const lectern_layer *layer, const lectern_descent *descent,
                      bool apart) {
    s->layer = layer;
    s->kind = change_for(descent);
    s->activation = apart ? LECTERN_LINEAR : layer->activation;
    s->apart = apart;
    s->biased = layer->biased;
    s->weights = (matrix){.weights = layer->weights,
                          .velocity = descent->weight_velocity,
                          .rows = layer->rows,
                          .columns = layer->row_per_unit ? layer->inputs : layer->units,
                          .stride = layer->stride,
                          .momentum = (real)descent->momentum};
    s->biases = (matrix){.weights = layer->biases,
                         .velocity = descent->bias_velocity,
                         .momentum = (real)descent->momentum};
    scale_steps(s, descent, 1);
    scale_decay(s, descent, 1);
}

/* Whether training needs none of units.c, and the rate is constant. Each loop has a copy of its own
 * for this case, which then pays nothing for the others. */
INLINE bool is_plain(const stage *stages, size_t depth, const lectern_examples *examples) {
    for (size_t l = 0; l < depth; l++)
        if (stages[l].apart) return false;
    return !examples->rate_factors;
}

/* Asks memory for an example that comes soon after `step`. */
INLINE void prefetch_example(const lectern_examples *examples, size_t step, size_t inputs,
                             size_t outputs) {
    enum { AHEAD = 3 };
    if (step + AHEAD >= examples->count) return;
    size_t row = examples->order[step + AHEAD];
    prefetch_row((const real *)examples->inputs + row * inputs, inputs);
    prefetch_row((const real *)examples->targets + row * outputs, outputs);
}

/* Both turn a layer's summed inputs, which stand in `values`, into its outputs. The first also
 * fills the slopes. The second is for the last layer: it fills the deltas and steps, and adds the
 * loss to `sum` unless that is nullptr. */
void KERNEL(activate_layer)(const lectern_layer *layer, real *values);
void KERNEL(penalize_layer)(const stage *s, real *values, const real *target, lectern_loss loss,
                            double *sum);

/* The loop of one_output.c, and whether it serves a network. */
bool KERNEL(is_one_output)(const stage *stages, size_t depth);
size_t KERNEL(train_one_output)(stage *stages, const lectern_descent *descent,
                                const lectern_examples *examples);

#endif
