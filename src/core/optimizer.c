#include "core/optimizer.h"

#include "core/input_scales.h"
#include "core/objective.h"
#include "core/rng.h"

#include <string.h>

/* The bounds stay true in single precision. */
static const lectern_range FRACTION = {0, 1 - 1e-7, false, "from 0 up to but not including 1"};
static const lectern_range SHRINKING = {1e-7, 1 - 1e-7, false, "between 0 and 1"};
static const lectern_range GROWING = {1 + 1e-7, 1e30, false, "more than 1"};
static const lectern_range POSITIVE = {1e-30, 1e30, false, "from 1e-30 to 1e30"};
static const lectern_range RATE = {0, 1e30, false, "from 0 to 1e30"};
static const lectern_range HISTORY = {1, 1000, true, "a whole number from 1 to 1000"};

enum { SCALE_RATE = 3 }; /* its place among Adam's settings */

/* An update by one of the kernel's rules. Adam's memory has 1 - beta^t for each layer and moment,
 * after t updates of that layer. */
static lectern_outcome step_by(lectern_step_rule rule, const double *settings, lectern_host *host,
                               lectern_trainer *trainer) {
    const double factor = *lectern_trainer_rate_factors(host, trainer, 1);
    const size_t depth = trainer->network->depth;
    double *kept = trainer->memory.values;
    lectern_layer_step layers[LECTERN_MAX_LAYERS];
    for (size_t l = 0; l < depth; l++) {
        const double rate = trainer->descent[l].rate;
        layers[l] = (lectern_layer_step){rate == 0, rate * factor, trainer->weight_decay, {}};
        for (size_t m = 0; rule == LECTERN_ADAM_STEP && m < 2; m++)
            layers[l].corrections[m] = kept[2 * l + m] * settings[m] + (1 - settings[m]);
    }
    if (trainer->dropout)
        trainer->batch->plan.dropout_key = lectern_key_numbered(
            lectern_key_named(trainer->source.key, "dropout"), trainer->updates);
    const lectern_span span = lectern_trainer_next_batch(trainer);
    const lectern_step step = {.rule = rule,
                               .settings = settings,
                               .scale = 1 / (double)span.count,
                               .blocks = {trainer->blocks[0], trainer->blocks[1]},
                               .layers = layers};
    const bool has_scales =
        rule == LECTERN_ADAM_STEP && settings[SCALE_RATE] > 0 && !layers->frozen;
    if (!lectern_batch_gradient(host, trainer->batch, &trainer->source, span, nullptr,
                                has_scales ? nullptr : &step))
        return LECTERN_OVERFLOWED;
    if (has_scales)
        lectern_input_scales_step(trainer, &step, settings[SCALE_RATE] * factor, kept + 2 * depth);
    for (size_t l = 0; rule == LECTERN_ADAM_STEP && l < depth; l++)
        if (!layers[l].frozen)
            memcpy(kept + 2 * l, layers[l].corrections, sizeof layers[l].corrections);
    return LECTERN_UPDATED;
}

static lectern_outcome update_sgd(lectern_host *host, lectern_trainer *trainer) {
    return step_by(LECTERN_SGD_STEP, &trainer->momentum, host, trainer);
}

static void start_adam(lectern_host *host, lectern_trainer *trainer) {
    const lectern_network *net = trainer->network;
    const size_t scales = trainer->settings[SCALE_RATE] > 0 ? net->input_count : 0;
    trainer->memory = lectern_vector_new(host, lectern_doubles(net->kernel),
                                         2 * net->depth + LECTERN_KEPT_FOR_SCALE * scales);
    if (scales) lectern_input_scales_start(host, trainer);
}

static lectern_outcome update_adam(lectern_host *host, lectern_trainer *trainer) {
    return step_by(LECTERN_ADAM_STEP, trainer->settings, host, trainer);
}

static void start_rprop(lectern_host *host, lectern_trainer *trainer) {
    if (trainer->settings[2] > trainer->settings[3])
        lectern_fail(host, "rprop's min_step must not be greater than its max_step");
}

static void check_rprop_rate(lectern_host *host, const lectern_trainer *trainer, double rate) {
    const double min_step = trainer->settings[2], max_step = trainer->settings[3];
    if (rate != 0 && (rate < min_step || rate > max_step))
        lectern_fail(host,
                     "rprop's rate is its first step, and must be from min_step to max_step, %g to "
                     "%g, not %g",
                     min_step, max_step, rate);
}

static lectern_outcome update_rprop(lectern_host *host, lectern_trainer *trainer) {
    return step_by(LECTERN_RPROP_STEP, trainer->settings, host, trainer);
}

const lectern_optimizer LECTERN_OPTIMIZERS[] = {
    {.name = "sgd",
     .takes = LECTERN_TAKES_MOMENTUM | LECTERN_TAKES_SCHEDULE | LECTERN_TAKES_NOISE,
     .usual_rate = 0.05,
     .blocks = {"velocity"},
     .update = update_sgd},
    {.name = "adam",
     .settings = {{"beta1", 0.9, &FRACTION},
                  {"beta2", 0.999, &FRACTION},
                  {"epsilon", 1e-8, &POSITIVE},
                  {"scale_rate", 0, &RATE}},
     .takes = LECTERN_TAKES_SCHEDULE | LECTERN_TAKES_NOISE,
     .usual_rate = 0.001,
     .blocks = {"first_moment", "second_moment"},
     .start = start_adam,
     .update = update_adam},
    {.name = "rprop",
     .settings = {{"shrink", 0.5, &SHRINKING},
                  {"grow", 1.2, &GROWING},
                  {"min_step", 1e-6, &POSITIVE},
                  {"max_step", 50, &POSITIVE}},
     .takes = LECTERN_TAKES_NOISE,
     .usual_rate = 0.01,
     .rate_starts_it = true,
     .wants_full_batch = true,
     .blocks = {"signs", "steps"},
     .start = start_rprop,
     .check_rate = check_rprop_rate,
     .update = update_rprop},
    {.name = "lbfgs",
     .settings = {{"history", 10, &HISTORY}},
     .wants_full_batch = true,
     .start = lectern_lbfgs_start,
     .update = lectern_lbfgs_update},
    {.name = "lm",
     .wants_full_batch = true,
     .start = lectern_lm_start,
     .update = lectern_lm_update},
    {},
};
