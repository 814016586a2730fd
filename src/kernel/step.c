/* The optimisers that change each weight by its own derivative alone. The padding stays zero, as
 * its derivatives are. */
#include "kernel/batch.h"
#include "kernel/variant.h"

#include <string.h>

/* A stretch of weights or of biases, with what stands beside it in the other blocks. */
typedef struct {
    real *restrict weights, *restrict first, *restrict second;
    const real *restrict gradient;
    size_t count;
    double scale, weight_decay;
    const lectern_layer_step *layer;
} stretch;

/* The mean derivative, with that of the decay. */
INLINE vector decayed_gradient(const stretch *s, size_t i) {
    return load(s->gradient + i) * (real)s->scale + load(s->weights + i) * (real)s->weight_decay;
}

/* The memory, if there is any, is the velocity. */
static void step_sgd(stretch s, const double *settings) {
    const real momentum = (real)settings[0];
    for (size_t i = 0; i < s.count; i += LANES) {
        vector change = decayed_gradient(&s, i) * (real)-s.layer->rate;
        if (s.first) {
            change += load(s.first + i) * momentum;
            store(s.first + i, change);
        }
        store(s.weights + i, load(s.weights + i) + change);
    }
}

/* Kingma and Ba, "Adam: a method for stochastic optimization", with the decay of Loshchilov and
 * Hutter, "Decoupled weight decay regularization". The memory is the gradient's two moments. */
static void step_adam(stretch s, const double *settings) {
    const vector beta1 = broadcast((real)settings[0]), beta2 = broadcast((real)settings[1]);
    const real gain1 = (real)((1 - settings[0]) * s.scale);
    const real gain2 = (real)((1 - settings[1]) * s.scale * s.scale);
    const double root = sqrt(s.layer->corrections[1]);
    const real epsilon = (real)(settings[2] * root);
    const vector rate = broadcast((real)(-s.layer->rate * root / s.layer->corrections[0]));
    const real shrink = (real)(-s.layer->rate * s.weight_decay);
    for (size_t i = 0; i < s.count; i += LANES) {
        const vector g = load(s.gradient + i), w = load(s.weights + i);
        const vector mean = multiply_add(load(s.first + i), beta1, g * gain1);
        const vector square = multiply_add(g * gain2, g, load(s.second + i) * beta2);
        store(s.first + i, mean);
        store(s.second + i, square);
        const vector direction = mean / (square_root(square) + epsilon);
        store(s.weights + i, w + multiply_add(direction, rate, w * shrink));
    }
}

/* Riedmiller and Braun, "A direct adaptive method for faster backpropagation learning", without
 * taking a step back. The memory is the last derivative's sign, and the step, or 0 at the start. */
static void step_rprop(stretch s, const double *settings) {
    const real shrink = (real)settings[0], grow = (real)settings[1];
    const real min_step = (real)settings[2], max_step = (real)settings[3];
    for (size_t i = 0; i < s.count; i += LANES) {
        vector sign = sign_of(decayed_gradient(&s, i)), step = load(s.second + i);
        const vector agreement = sign * load(s.first + i);
        step = choose(step == 0, broadcast((real)s.layer->rate), step);
        step = choose(agreement > 0, step * grow, choose(agreement < 0, step * shrink, step));
        step = at_most(at_least(step, min_step), max_step);
        sign = choose(agreement < 0, broadcast(0), sign);
        store(s.first + i, sign);
        store(s.second + i, step);
        store(s.weights + i, load(s.weights + i) - sign * step);
    }
}

/* Steps the numbers from `first` to before `end`. */
static void step_stretch(const lectern_batch_plan *plan, const lectern_step *step,
                         const lectern_layer_step *layer, double weight_decay, size_t first,
                         size_t end) {
    const stretch s = {.weights = (real *)plan->layers[0].weights + first,
                       .first = step->blocks[0] ? (real *)step->blocks[0] + first : nullptr,
                       .second = step->blocks[1] ? (real *)step->blocks[1] + first : nullptr,
                       .gradient = (const real *)plan->gradient + first,
                       .count = end - first,
                       .scale = step->scale,
                       .weight_decay = weight_decay,
                       .layer = layer};
    if (step->rule == LECTERN_SGD_STEP) step_sgd(s, step->settings);
    if (step->rule == LECTERN_ADAM_STEP && s.first && s.second) step_adam(s, step->settings);
    if (step->rule == LECTERN_RPROP_STEP && s.first && s.second) step_rprop(s, step->settings);
}

INLINE void step_rows(const lectern_batch_plan *plan, const lectern_step *step, size_t l,
                      size_t first, size_t end) {
    const lectern_layer *layer = &plan->layers[l];
    const lectern_layer_step *how = &step->layers[l];
    if (how->frozen) return;
    const size_t offset = layer_offset(plan->layers, l);
    const size_t after_weights = offset + min(end, layer->rows) * layer->stride;
    const size_t biases = end > layer->rows ? vectors_for(layer->units) * LANES : 0;
    const bool alike = how->weight_decay == 0 || biases == 0; /* as the biases do not decay */
    step_stretch(plan, step, how, how->weight_decay, offset + first * layer->stride,
                 after_weights + (alike ? biases : 0));
    if (!alike) step_stretch(plan, step, how, 0, after_weights, after_weights + biases);
}

void KERNEL(step_rows)(const lectern_batch_plan *plan, const lectern_step *step, size_t l,
                       size_t first, size_t end) {
    step_rows(plan, step, l, first, end);
}

void KERNEL(step)(const lectern_batch_plan *plan, const lectern_step *step) {
    for (size_t l = 0; l < plan->depth; l++)
        step_rows(plan, step, l, 0, rows_with_biases(&plan->layers[l]));
}

void KERNEL(weigh_inputs)(const lectern_layer *layer, const void *gradient, void *products) {
    const real *weights = layer->weights, *slopes = gradient;
    const size_t stride = layer->stride;
    if (layer->row_per_unit) memset(products, 0, stride * sizeof(real));
    for (size_t row = 0; row < layer->rows; row++, weights += stride, slopes += stride) {
        if (!layer->row_per_unit) {
            ((real *)products)[row] = (real)KERNEL(dot)(weights, slopes, layer->units);
            continue;
        }
        for (real *sum = products; sum < (real *)products + stride; sum += LANES) {
            const size_t i = (size_t)(sum - (real *)products);
            store(sum, load(sum) + load(weights + i) * load(slopes + i));
        }
    }
}

void KERNEL(scale_inputs)(const lectern_layer *layer, const void *factors) {
    const real *factor = factors;
    real *weights = layer->weights;
    const size_t stride = layer->stride;
    const bool is_tall = layer->row_per_unit;
    for (size_t row = 0; row < layer->rows; row++, weights += stride)
        for (size_t i = 0; i < stride; i += LANES)
            store(weights + i,
                  load(weights + i) * (is_tall ? load(factor + i) : broadcast(factor[row])));
}
