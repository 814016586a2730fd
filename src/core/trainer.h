/* Online backprop. A trainer's state is its network, its velocities, its source's key and its count
 * of updates, so training can be cut anywhere. The scale of its error only serves to judge it. */
#ifndef LECTERN_CORE_TRAINER_H
#define LECTERN_CORE_TRAINER_H

#include "core/source.h"

typedef struct {
    /* The caller sets these, and then calls `start`. The trainer borrows what they point to. */
    lectern_network *network;
    lectern_source source;
    lectern_loss loss;
    double momentum, weight_decay;
    double divergence_bound; /* as a multiple of `error_scale` */

    lectern_descent *descent; /* one for each layer */
    void *velocity;           /* laid out as the network's parameters; NULL without momentum */
    uint64_t updates;
    /* The RMS of the targets, or the RMS error before the first update if that is greater. It is
     * NaN until then. */
    double error_scale;
} lectern_trainer;

/* Every rate starts at zero. Fails if the network cannot take the source's examples. */
void lectern_trainer_start(lectern_host *host, lectern_trainer *trainer);

/* A rate of zero freezes the layer, and brings it to rest. */
void lectern_trainer_set_rate(lectern_trainer *trainer, size_t layer, double rate);

/* So many updates take a millisecond or less. */
static inline uint64_t lectern_trainer_slice(const lectern_trainer *trainer) {
    return 1 + 10000000 / (uint32_t)(trainer->network->size + 1000);
}

/* Trains until `updates` reaches `until`. Returns false if the network overflows first. */
bool lectern_trainer_advance(lectern_host *host, lectern_trainer *trainer, uint64_t until);

/* Whether the RMS error on the dataset, or on a stream's latest window, is now past the bound. If
 * so, it sets `error`. The answer depends on the trainer's state alone. */
bool lectern_trainer_exploded(lectern_host *host, lectern_trainer *trainer, double *error);

/* The passes over the dataset that so many updates make. A stream never completes one. */
double lectern_trainer_epochs(const lectern_trainer *trainer, uint64_t updates);

#endif
