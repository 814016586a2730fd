#include "core/trainer.h"

#include "core/explosion.h"
#include "core/loss.h"

#include <string.h>

enum { MAX_RATE_FACTORS = 512, MILLISECONDS_BETWEEN_POLLS = 5 };

static bool takes(const lectern_trainer *trainer, unsigned what) {
    return (trainer->optimizer->takes & what) != 0;
}

static void check_combination(lectern_host *host, const lectern_trainer *trainer) {
    const char *name = trainer->optimizer->name;
    const lectern_dataset *data = trainer->source.data;
    if (trainer->momentum != 0 && !takes(trainer, LECTERN_TAKES_MOMENTUM))
        lectern_fail(host, "momentum is for sgd, and adam has beta1 instead; leave it out for %s",
                     name);
    if (!data && !takes(trainer, LECTERN_TAKES_NOISE))
        lectern_fail(host,
                     "%s needs the same examples at each update; give it a sample of the teacher's",
                     name);
    if (!data && trainer->batch_size == LECTERN_FULL_BATCH)
        lectern_fail(host,
                     "a teacher's stream has no full batch; give batch a count, or take a sample");
    const bool is_random = trainer->source.kind == &LECTERN_ORDERS[LECTERN_WITH_REPLACEMENT];
    if (is_random && trainer->batch_size == LECTERN_FULL_BATCH &&
        takes(trainer, LECTERN_TAKES_NOISE))
        lectern_fail(host, "a full batch has each row once, so it is not drawn in a random order; "
                           "leave order out, or give batch a count");
    if (takes(trainer, LECTERN_TAKES_NOISE)) return;
    const char *noise = nullptr;
    if (trainer->batches_in_epoch > 1) noise = "small batches";
    if (trainer->source.kind != &LECTERN_ORDERS[LECTERN_FIXED] && !noise) noise = "a random order";
    if (trainer->dropout) noise = "dropout";
    if (noise)
        lectern_fail(
            host, "%s needs the same loss at each update, and so cannot take %s; sgd and adam can",
            name, noise);
}

static void size_batches(lectern_trainer *trainer) {
    const lectern_dataset *data = trainer->source.data;
    trainer->examples_in_batch = trainer->batch_size;
    if (!data) return;
    const size_t rows = data->inputs.rows;
    if (trainer->batch_size == LECTERN_FULL_BATCH || trainer->batch_size > rows)
        trainer->examples_in_batch = rows;
    trainer->batches_in_epoch = (rows - 1) / trainer->examples_in_batch + 1;
    /* Shuffling a full batch would change only its rounding. */
    if (trainer->batches_in_epoch == 1 && trainer->source.kind == &LECTERN_ORDERS[LECTERN_SHUFFLED])
        trainer->source.kind = &LECTERN_ORDERS[LECTERN_FIXED];
}

static void *velocity_of(const lectern_trainer *trainer, const void *parameter) {
    if (trainer->momentum == 0) return nullptr;
    return lectern_network_place(trainer->network, trainer->blocks[0], parameter);
}

void lectern_trainer_start(lectern_host *host, lectern_trainer *trainer) {
    const lectern_network *net = trainer->network;
    const lectern_optimizer *optimizer = trainer->optimizer;
    const bool is_sgd = optimizer == &LECTERN_OPTIMIZERS[0];
    size_batches(trainer);
    check_combination(host, trainer);
    trainer->source.kind->prepare(host, &trainer->source, net);
    lectern_loss_check(host, trainer->loss, net, trainer->source.data, trainer->source.teacher);
    trainer->error_scale = NAN;
    for (size_t b = 0; b < LECTERN_MAX_BLOCKS; b++)
        if (optimizer->blocks[b] && !(is_sgd && trainer->momentum == 0))
            trainer->blocks[b] =
                lectern_allocate(host, net->parameter_count, net->kernel->real_bytes);
    trainer->descent = lectern_allocate(host, net->depth, sizeof *trainer->descent);
    for (size_t l = 0; l < net->depth; l++)
        trainer->descent[l] = (lectern_descent){0, trainer->momentum, trainer->weight_decay,
                                                velocity_of(trainer, net->layers[l].weights),
                                                velocity_of(trainer, net->layers[l].biases)};
    if (!is_sgd || trainer->examples_in_batch > 1 || trainer->dropout) {
        trainer->batch = lectern_batch_new(host, net, trainer->loss, &trainer->source,
                                           trainer->examples_in_batch);
        trainer->batch->plan.dropout = trainer->dropout;
    }
    if (optimizer->start) optimizer->start(host, trainer);
}

void lectern_trainer_set_rate(lectern_trainer *trainer, size_t layer, double rate) {
    const lectern_network *net = trainer->network;
    const lectern_layer *l = &net->layers[layer];
    const bool restarts =
        trainer->optimizer->rate_starts_it && rate != trainer->descent[layer].rate;
    if (rate != trainer->descent[layer].rate) trainer->network->revision++;
    trainer->descent[layer].rate = rate;
    if (trainer->batch) {
        size_t *first = &trainer->batch->plan.first_wanted;
        for (*first = 0; *first < net->depth && trainer->descent[*first].rate == 0;) ++*first;
    }
    if (!restarts && !(rate == 0 && trainer->momentum != 0)) return;
    const size_t count = l->rows * l->stride + lectern_round_up(l->units, net->kernel->lanes);
    for (size_t b = 0; b < LECTERN_MAX_BLOCKS && trainer->blocks[b]; b++)
        memset(lectern_network_place(net, trainer->blocks[b], l->weights), 0,
               count * net->kernel->real_bytes);
}

void lectern_trainer_set_schedule(lectern_host *host, lectern_trainer *trainer,
                                  lectern_rate_schedule schedule) {
    if (schedule.kind && !takes(trainer, LECTERN_TAKES_SCHEDULE))
        lectern_fail(host, "%s chooses its own steps, and takes no schedule; sgd and adam do",
                     trainer->optimizer->name);
    if (schedule.kind && !trainer->rate_factors)
        trainer->rate_factors = lectern_allocate(host, MAX_RATE_FACTORS, sizeof(double));
    trainer->network->revision++;
    trainer->schedule = schedule;
}

const double *lectern_trainer_rate_factors(lectern_host *host, lectern_trainer *trainer,
                                           size_t count) {
    static const double ONE = 1;
    const lectern_rate_schedule *schedule = &trainer->schedule;
    if (!schedule->kind) return &ONE;
    for (size_t i = 0; i < count; i++)
        trainer->rate_factors[i] = schedule->kind->factor(host, schedule, trainer->updates + i);
    return trainer->rate_factors;
}

lectern_span lectern_trainer_next_batch(const lectern_trainer *trainer) {
    const uint64_t size = trainer->examples_in_batch, in_epoch = trainer->batches_in_epoch;
    if (in_epoch == 0) return (lectern_span){trainer->updates * size, size};
    const uint64_t rows = trainer->source.data->inputs.rows;
    const uint64_t done = trainer->updates % in_epoch * size;
    return (lectern_span){trainer->updates / in_epoch * rows + done,
                          lectern_min(rows - done, size)};
}

/* Some steps in the kernel's own loop for them. */
static lectern_outcome train_online(lectern_host *host, lectern_trainer *trainer, uint64_t until) {
    const lectern_network *net = trainer->network;
    uint64_t count = until - trainer->updates;
    if (count > 1)
        count = lectern_min(count, lectern_trainer_updates_in(trainer, MILLISECONDS_BETWEEN_POLLS));
    const double *factors = nullptr;
    if (trainer->schedule.kind) { /* which is asked once for each update that is then made */
        count = lectern_min(count, trainer->schedule.kind->sees_training ? 1 : MAX_RATE_FACTORS);
        count = lectern_source_examples(host, &trainer->source, trainer->updates, count).count;
        factors = lectern_trainer_rate_factors(host, trainer, count);
    }
    host->poll(host);
    lectern_examples examples =
        lectern_source_examples(host, &trainer->source, trainer->updates, count);
    examples.loss = trainer->loss;
    examples.rate_factors = factors;
    const size_t done = net->kernel->train(net->layers, trainer->descent, net->depth, &examples);
    trainer->updates += done;
    return done < examples.count ? LECTERN_OVERFLOWED : LECTERN_UPDATED;
}

lectern_outcome lectern_trainer_advance(lectern_host *host, lectern_trainer *trainer,
                                        uint64_t until) {
    lectern_outcome outcome = LECTERN_UPDATED;
    while (trainer->updates < until && outcome == LECTERN_UPDATED) {
        if (isnan(trainer->error_scale)) lectern_take_error_scale(host, trainer);
        if (trainer->batch) {
            outcome = trainer->optimizer->update(host, trainer);
            trainer->updates += outcome == LECTERN_UPDATED;
        } else {
            outcome = train_online(host, trainer, until);
        }
        trainer->network->revision++;
    }
    return outcome;
}

double lectern_trainer_epochs(const lectern_trainer *trainer, uint64_t updates) {
    return trainer->batches_in_epoch ? (double)updates / (double)trainer->batches_in_epoch : 0;
}
