#include "core/explosion.h"

#include "core/measure.h"

/* The examples for a trainer's first error, and for the quick look that ends each run. A few are
 * enough for an order of magnitude. */
enum { FIRST_ROWS = 16, QUICK_ROWS = 4 };

/* The error on the first examples of the source's window. Probabilities have a bounded RMS error,
 * and so show an explosion only in their cross-entropy. */
static double window_error(lectern_host *host, const lectern_trainer *trainer, size_t max_rows) {
    lectern_dataset examples = trainer->source.window.examples;
    examples.inputs.rows = examples.targets.rows = lectern_min(examples.inputs.rows, max_rows);
    if (trainer->loss != LECTERN_CROSS_ENTROPY)
        return sqrt(lectern_network_residuals(host, trainer->network, &examples).squared);
    const lectern_measuring loss = {
        1, {LECTERN_LOSS_MEASURE}, true, trainer->loss, .needs = LECTERN_SUM_LOSS};
    double error;
    lectern_network_measure(host, trainer->network, &examples, &loss, &error);
    return error;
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

void lectern_take_error_scale(lectern_host *host, lectern_trainer *trainer) {
    lectern_source_examples(host, &trainer->source, lectern_trainer_next_batch(trainer).first, 1);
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
    lectern_residuals sums = {};
    net->kernel->compare(net->parameters, net->parameters, net->parameter_count, &sums);
    const double mean_weight = sums.output / (double)net->size;
    return fabs(mean_weight) <= margin * fmax(trainer->error_scale, 1) &&
           window_error(host, trainer, QUICK_ROWS) <= margin * trainer->error_scale;
}

bool lectern_trainer_exploded(lectern_host *host, lectern_trainer *trainer, double *error) {
    if (trainer->updates == 0 || isnan(trainer->error_scale)) return false;
    /* The window is there already, unless the trainer has just been loaded. */
    lectern_source_examples(host, &trainer->source, lectern_trainer_next_batch(trainer).first - 1,
                            1);
    if (looks_healthy(host, trainer)) return false;
    /* A teacher's weights, and so the targets, may have been changed since the start. */
    const double scale = fmax(trainer->error_scale, window_targets_rms(host, trainer));
    *error = window_error(host, trainer, SIZE_MAX);
    return !(*error <= trainer->divergence_bound * scale);
}
