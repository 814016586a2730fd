/* A layer in the course of training, and what the two training loops share. */
#ifndef LECTERN_KERNEL_STAGE_H
#define LECTERN_KERNEL_STAGE_H

#include "kernel/matrix.h"

typedef struct {
    const lectern_layer *layer;
    change_kind kind;
    matrix weights, biases;
    real minus_rate, biased;
} stage;

INLINE change_kind change_for(const lectern_descent *descent) {
    if (descent->rate == 0) return UNCHANGED;
    if (descent->momentum != 0) return MOMENTUM;
    return descent->weight_decay != 0 ? DECAY : GRADIENT;
}

INLINE stage stage_of(const lectern_layer *layer, const lectern_descent *descent) {
    stage s = {.layer = layer,
               .kind = change_for(descent),
               .minus_rate = (real)-descent->rate,
               .biased = layer->biased};
    s.weights = (matrix){.weights = layer->weights,
                         .velocity = descent->weight_velocity,
                         .rows = layer->rows,
                         .columns = layer->row_per_unit ? layer->inputs : layer->units,
                         .stride = layer->stride,
                         .momentum = (real)descent->momentum,
                         .shrink = (real)(-descent->rate * descent->weight_decay)};
    s.biases = (matrix){.weights = layer->biases,
                        .velocity = descent->bias_velocity,
                        .momentum = s.weights.momentum};
    return s;
}

/* The biases from `unit` on, after their change. They do not decay. */
INLINE vector changed_biases(change_kind kind, const stage *s, size_t unit, vector steps) {
    return changed_weights(kind == DECAY ? GRADIENT : kind, &s->biases, unit, broadcast(s->biased),
                           steps);
}

/* Whether the squares of the summed inputs show that training has diverged. */
INLINE bool diverged(vector squares) {
    return !isfinite(sum_lanes(squares));
}

INLINE void prefetch_row(const real *row, size_t count) {
    /* Beyond a few lines the hardware has seen the pattern. */
    for (size_t byte = 0; byte < min(count * sizeof(real) + 63, 512); byte += 64)
        __builtin_prefetch((const char *)row + byte);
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

/* The loop of one_output.c, and whether it serves a network. */
bool KERNEL(is_one_output)(const stage *stages, size_t depth);
size_t KERNEL(train_one_output)(const stage *stages, const lectern_examples *examples);

#endif
