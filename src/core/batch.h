/* The gradient of a network's loss over a batch of examples, on all cores if it is large. */
#ifndef LECTERN_CORE_BATCH_H
#define LECTERN_CORE_BATCH_H

#include "core/source.h"
#include "kernel/batch.h"

typedef struct {
    const lectern_network *network;
    lectern_loss loss;
    lectern_batch_plan plan; /* its wishes and its dropout may be changed between batches */
    size_t slab_size, slab_count, threads;
    lectern_slab *slabs;
    lectern_source_room room;
} lectern_batch;

/* Room for batches of up to `size` examples from a source. */
lectern_batch *lectern_batch_new(lectern_host *host, const lectern_network *net, lectern_loss loss,
                                 const lectern_source *source, uint64_t size);

/* Fills plan.gradient with the sums over some of the source's examples. If `loss` is not nullptr,
 * it gets the mean loss, and if `step` is not, the network is changed by that. Returns false, with
 * the network as it was, if that has overflowed. */
bool lectern_batch_gradient(lectern_host *host, lectern_batch *batch, lectern_source *source,
                            lectern_span span, double *loss, const lectern_step *step);

/* Steps by the last gradient, for a caller that had more to do in between. */
void lectern_batch_step(const lectern_batch *batch, const lectern_step *step);

#endif
