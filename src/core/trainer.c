#include "core/trainer.h"

#include "core/loss.h"
#include "core/measure.h"

#include <string.h>

/* The examples for a trainer's first error, and for the quick look that ends each run. A few are
 * enough for an order of magnitude. */
enum { FIRST_ROWS = 16, QUICK_ROWS = 4 };

static void *velocity_of(const lectern_trainer *trainer, const void *parameter) {
    return trainer->velocity ? lectern_network_place(trainer->network, trainer->velocity, parameter)
                             : NULL;
}

void lectern_trainer_start(lectern_host *host, lectern_trainer *trainer) {
    const lectern_network *net = trainer->network;
    trainer->source.kind->prepare(host, &trainer->source, net);
    lectern_loss_check(host, trainer->loss, net, trainer->source.data, trainer->source.teacher);
    trainer->error_scale = NAN;
    if (trainer->momentum != 0)
        trainer->velocity = lectern_allocate(host, net->parameter_count, net->kernel->real_bytes);
    trainer->descent = lectern_allocate(host, net->depth, sizeof *trainer->descent);
    for (size_t l = 0; l < net->depth; l++)
        trainer->descent[l] = (lectern_descent){0, trainer->momentum, trainer->weight_decay,
                                                velocity_of(trainer, net->layers[l].weights),
                                                velocity_of(trainer, net->layers[l].biases)};
}

void lectern_trainer_set_rate(lectern_trainer *trainer, size_t layer, double rate) {
    const lectern_kernel *kernel = trainer->network->kernel;
    const lectern_layer *l = &trainer->network->layers[layer];
    lectern_descent *descent = &trainer->descent[layer];
    descent->rate = rate;
    if (rate != 0 || !trainer->velocity) return;
    memset(descent->weight_velocity, 0, l->rows * l->stride * kernel->real_bytes);
    memset(descent->bias_velocity, 0,
           lectern_round_up(l->units, kernel->lanes) * kernel->real_bytes);
}

/* The RMS error on the first examples of the source's window. */
static double window_error(lectern_host *host, const lectern_trainer *trainer, size_t max_rows) {
    lectern_dataset examples = trainer->source.window.examples;
    examples.inputs.rows = examples.targets.rows = lectern_min(examples.inputs.rows, max_rows);
    return sqrt(lectern_network_residuals(host, trainer->network, &examples).squared);
}

static double window_targets_rms(lectern_host *host, const lectern_trainer *trainer) {
    const lectern_array *targets = &trainer->source.window.examples.targets;
    const size_t count = lectern_array_count(targets);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        lectern_poll_at(host, i);
        const double target = lectern_real_get(targets->kernel, targets->values, i);
        sum += target * target;
    }
    return sqrt(sum / (double)count);
}

static void take_error_scale(lectern_host *host, lectern_trainer *trainer) {
    const double error = window_error(host, trainer, FIRST_ROWS);
    const double targets = window_targets_rms(host, trainer);
    /* What has overflowed sets no scale, but any weights that replace it will. */
    if (isfinite(error + targets)) trainer->error_scale = fmax(error, targets);
}

/* A quick look, which spares a healthy run a pass over all its data. A weight that only rare
 * examples use may explode without showing in a few, so it looks at the mean weight too. */
static bool looks_healthy(lectern_host *host, const lectern_trainer *trainer) {
    const lectern_network *net = trainer->network;
    const double margin = sqrt(trainer->divergence_bound);
    lectern_residuals sums = {0};
    net->kernel->compare(net->parameters, net->parameters, net->parameter_count, &sums);
    const double mean_weight = sums.output / (double)net->size;
    return fabs(mean_weight) <= margin * fmax(trainer->error_scale, 1) &&
           window_error(host, trainer, QUICK_ROWS) <= margin * trainer->error_scale;
}

bool lectern_trainer_exploded(lectern_host *host, lectern_trainer *trainer, double *error) {
    if (trainer->updates == 0 || isnan(trainer->error_scale)) return false;
    /* The window is there already, unless the trainer has just been loaded. */
    lectern_source_examples(host, &trainer->source, trainer->updates - 1, 1);
    if (looks_healthy(host, trainer)) return false;
    /* A teacher's weights, and so the targets, may have been changed since the start. */
    const double scale = fmax(trainer->error_scale, window_targets_rms(host, trainer));
    *error = window_error(host, trainer, SIZE_MAX);
    return !(*error <= trainer->divergence_bound * scale);
}

bool lectern_trainer_advance(lectern_host *host, lectern_trainer *trainer, uint64_t until) {
    lectern_network *net = trainer->network;
    const uint64_t slice = lectern_trainer_slice(trainer);
    while (trainer->updates < until) {
        host->poll(host);
        lectern_examples examples = lectern_source_examples(
            host, &trainer->source, trainer->updates, lectern_min(until - trainer->updates, slice));
        examples.loss = trainer->loss;
        if (isnan(trainer->error_scale)) take_error_scale(host, trainer);
        const size_t done =
            net->kernel->train(net->layers, trainer->descent, net->depth, &examples);
        trainer->updates += done;
        net->revision++;
        if (done < examples.count) return false;
    }
    return true;
}

double lectern_trainer_epochs(const lectern_trainer *trainer, uint64_t updates) {
    const lectern_dataset *data = trainer->source.data;
    return data ? (double)updates / (double)data->inputs.rows : 0;
}
