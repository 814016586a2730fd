/* A trainer. Its state is its network, what its optimiser keeps, its source's key and its count of
 * updates, so training can be cut anywhere. The scale of its error only serves to judge it. */
#ifndef LECTERN_CORE_TRAINER_H
#define LECTERN_CORE_TRAINER_H

#include "core/batch.h"
#include "core/optimizer.h"
#include "core/rate_schedule.h"

enum { LECTERN_FULL_BATCH = 0 };

/* The caller sets the fields down to the blank line, and then starts it. */
struct lectern_trainer {
    lectern_network *network;
    lectern_source source;
    lectern_loss loss;
    const lectern_optimizer *optimizer;
    double settings[LECTERN_MAX_SETTINGS]; /* the optimiser's */
    uint64_t batch_size;                   /* or LECTERN_FULL_BATCH */
    double momentum, weight_decay;
    const double *dropout; /* a share for each hidden layer, or nullptr */
    lectern_rate_schedule schedule;
    double divergence_bound; /* as a multiple of `error_scale` */

    lectern_descent *descent; /* one for each layer */
    /* What the optimiser keeps: blocks laid out as the network's parameters, or nullptr, and
     * doubles.
     */
    void *blocks[LECTERN_MAX_BLOCKS];
    lectern_array memory;
    void *scratch;        /* the optimiser's too, but no part of the state */
    uint64_t extra_work;  /* of its update beyond a gradient, in weights times examples */
    lectern_batch *batch; /* nullptr for plain online descent, which has a loop of its own */
    uint64_t examples_in_batch, batches_in_epoch; /* the second is 0 on a stream */
    double *rate_factors;
    uint64_t updates;
    /* The RMS of the targets, or the RMS error before the first update if that is greater. It is
     * NaN until then. */
    double error_scale;
};

/* Every rate starts at zero. Fails, saying what would work, if the settings do not go together. */
void lectern_trainer_start(lectern_host *host, lectern_trainer *trainer);

/* A rate of zero freezes the layer, and stops its momentum. */
void lectern_trainer_set_rate(lectern_trainer *trainer, size_t layer, double rate);

/* Fails if the optimiser takes none. */
void lectern_trainer_set_schedule(lectern_host *host, lectern_trainer *trainer,
                                  lectern_rate_schedule schedule);

/* The updates that take about so many milliseconds on the slowest kernel, and at least one. */
static inline uint64_t lectern_trainer_updates_in(const lectern_trainer *trainer,
                                                  uint64_t milliseconds) {
    const uint64_t work = (trainer->network->size + 1000) * trainer->examples_in_batch;
    return 1 + milliseconds * 2000000 / (work + trainer->extra_work);
}

/* Trains until `updates` reaches `until`, unless the outcome says otherwise. */
lectern_outcome lectern_trainer_advance(lectern_host *host, lectern_trainer *trainer,
                                        uint64_t until);

/* The passes over the dataset that so many updates make. A stream never completes one. */
double lectern_trainer_epochs(const lectern_trainer *trainer, uint64_t updates);

/* The rest is for optimisers. */

lectern_span lectern_trainer_next_batch(const lectern_trainer *trainer);

/* The schedule's factors for the next few updates. */
const double *lectern_trainer_rate_factors(lectern_host *host, lectern_trainer *trainer,
                                           size_t count);

#endif
