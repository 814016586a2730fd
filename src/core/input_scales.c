#include "core/input_scales.h"

/* A scale stays above this, since the weights of its own are found by dividing by it. */
static constexpr double LEAST_SCALE = 0.01;

static size_t padded_inputs(const lectern_network *net) {
    return lectern_round_up(net->input_count, lectern_widest_lanes(net->kernel));
}

void lectern_input_scales_start(lectern_host *host, lectern_trainer *trainer) {
    const lectern_network *net = trainer->network;
    trainer->scratch = lectern_allocate(host, 2 * padded_inputs(net), net->kernel->real_bytes);
}

void lectern_input_scales_step(const lectern_trainer *trainer, const lectern_step *step,
                               double rate, double *kept) {
    const lectern_network *net = trainer->network;
    const lectern_kernel *kernel = net->kernel;
    void *before = trainer->scratch, *after = lectern_real_at(kernel, before, padded_inputs(net));
    const double beta1 = step->settings[0], beta2 = step->settings[1],
                 *corrections = step->layers->corrections;
    const double root = sqrt(corrections[1]), pace = rate * root / corrections[0];
    kernel->weigh_inputs(net->layers, trainer->batch->plan.gradient, before);
    for (size_t i = 0; i < net->input_count; i++, kept += LECTERN_KEPT_FOR_SCALE) {
        const double scale = 1 + kept[0], inverse = 1 / scale;
        const double slope = lectern_real_get(kernel, before, i) * step->scale * inverse;
        kept[1] = beta1 * kept[1] + (1 - beta1) * slope;
        kept[2] = beta2 * kept[2] + (1 - beta2) * slope * slope;
        const double next = scale - pace * kept[1] / (sqrt(kept[2]) + step->settings[2] * root);
        kept[0] = (next > LEAST_SCALE ? next : LEAST_SCALE) - 1;
        lectern_real_set(kernel, before, i, inverse);
        lectern_real_set(kernel, after, i, 1 + kept[0]);
    }
    /* Adam does not mind that the derivatives are those of the products, as it divides by their
     * size. */
    kernel->scale_inputs(net->layers, before);
    lectern_batch_step(trainer->batch, step);
    kernel->scale_inputs(net->layers, after);
}
