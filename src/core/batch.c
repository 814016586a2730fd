#include "core/batch.h"

#include "core/threads.h"
#include "kernel/subnormals.h"

/* Sizes of work, in multiply-adds of a forward pass. */
enum {
    MIN_WORK_FOR_THREAD = 2000000, /* some forty microseconds, in all three passes */
    WORK_BETWEEN_WAITS = 32000000, /* of one thread, which is short enough for Ctrl-C too */
    MAX_SLAB_WORK = 500000000,
};
enum { USUAL_SLAB = 64 }; /* examples */
enum { MAX_SLABS_FOR_THREAD = 8, SHARES_FOR_THREAD = 2 };
enum { MANY_WEIGHTS = 60000 }; /* with their gradient and moments, too many for a core's cache */
enum { MIN_EXAMPLES_FOR_THREAD = 128, CACHED_BYTES = 2 << 20 };

/* An odd number of cache lines, so that rows this far apart do not compete for a few places in the
 * cache. */
static size_t spread(const lectern_kernel *kernel, size_t count) {
    const size_t line = lectern_widest_lanes(kernel);
    return lectern_round_up(count, line) | line;
}

static void lay_out_slab(lectern_arena *room, const lectern_batch *batch, lectern_slab *slab) {
    const lectern_network *net = batch->network;
    const size_t lanes = net->kernel->lanes, pitch = batch->plan.pitch;
    size_t units = 0;
    for (size_t l = 0; l < net->depth; l++) {
        const lectern_layer *layer = &net->layers[l];
        lectern_slab_layer *part = &slab->layers[l];
        part->along_stride = spread(net->kernel, layer->stride);
        part->across_stride = lectern_round_up(layer->rows + 1, lanes);
        part->inputs = lectern_arena_take(room, lectern_round_up(layer->inputs + 1, lanes) * pitch);
        part->deltas = lectern_arena_take(room, lectern_round_up(layer->units, lanes) * pitch);
        part->along = lectern_arena_take(room, batch->slab_size * part->along_stride);
        part->across = lectern_arena_take(room, LECTERN_FEW_EXAMPLES * part->across_stride);
        units += lectern_round_up(layer->units, lanes);
    }
    slab->outputs = lectern_arena_take(room, net->output_count * pitch);
    slab->targets = lectern_arena_take(room, lectern_round_up(net->output_count, lanes) * pitch);
    slab->kept = lectern_arena_take(room, units);
}

static size_t lay_out(const lectern_batch *batch, void *block) {
    lectern_arena room = {batch->network->kernel, block, 0};
    for (size_t s = 0; s < batch->slab_count; s++) lay_out_slab(&room, batch, &batch->slabs[s]);
    return room.used;
}

/* The last bits of a gradient depend on this, so it must not depend on the threads. */
static size_t slab_size_for(const lectern_network *net, uint64_t size) {
    size_t slab = USUAL_SLAB;
    while (slab > LECTERN_SLAB_GRAIN && slab * net->size > MAX_SLAB_WORK) slab /= 2;
    return lectern_min(slab, lectern_round_up(size, LECTERN_SLAB_GRAIN));
}

/* Decides how many threads work, and how many slabs they take before they wait for each other. Each
 * update sends all the weights from core to core. That pays only with enough examples for each
 * thread, unless the weights outgrow a core's cache anyway. */
static void plan_threads(lectern_batch *batch, uint64_t size) {
    const lectern_network *net = batch->network;
    size_t threads = lectern_max(size, LECTERN_SLAB_GRAIN) * net->size / MIN_WORK_FOR_THREAD;
    if (net->size * net->kernel->real_bytes < CACHED_BYTES)
        threads = lectern_min(threads, size / MIN_EXAMPLES_FOR_THREAD);
    batch->threads = lectern_min(lectern_max(threads, 1), lectern_thread_limit());
    const size_t slab_work = batch->slab_size * net->size;
    const size_t for_each =
        lectern_min(lectern_max(WORK_BETWEEN_WAITS / slab_work, 1), MAX_SLABS_FOR_THREAD);
    const size_t slabs = (size - 1) / batch->slab_size + 1;
    batch->slab_count = batch->threads == 1 ? 1 : lectern_min(slabs, for_each * batch->threads);
}

lectern_batch *lectern_batch_new(lectern_host *host, const lectern_network *net, lectern_loss loss,
                                 const lectern_source *source, uint64_t size) {
    const lectern_kernel *kernel = net->kernel;
    lectern_batch *batch = lectern_allocate(host, 1, sizeof *batch);
    *batch = (lectern_batch){.network = net, .loss = loss, .slab_size = slab_size_for(net, size)};
    batch->plan = (lectern_batch_plan){
        .layers = net->layers,
        .depth = net->depth,
        .pitch = spread(kernel, batch->slab_size),
        .gradient = lectern_allocate(host, net->parameter_count, kernel->real_bytes)};
    plan_threads(batch, size);
    batch->slabs = lectern_allocate(host, batch->slab_count, sizeof *batch->slabs);
    lectern_slab_layer *parts =
        lectern_allocate(host, batch->slab_count * net->depth, sizeof *parts);
    for (size_t s = 0; s < batch->slab_count; s++) batch->slabs[s].layers = parts + s * net->depth;
    lay_out(batch, lectern_allocate(host, lay_out(batch, nullptr), kernel->real_bytes));
    batch->room = lectern_source_room_new(host, source, batch->slab_count * batch->slab_size);
    return batch;
}

/* What the threads share. */
typedef struct {
    const lectern_batch *batch;
    size_t threads, slabs, shares;
    const lectern_step *step; /* to be taken as the gradient is completed, or nullptr */
} work;

static void backpropagate(void *context, size_t number) {
    const lectern_batch *batch = ((const work *)context)->batch;
    batch->network->kernel->backpropagate(&batch->plan, &batch->slabs[number]);
}

static void accumulate(void *context, size_t number) {
    const work *w = context;
    const lectern_share share = {number, w->shares};
    w->batch->network->kernel->accumulate(&w->batch->plan, w->batch->slabs, w->slabs, &share,
                                          w->step);
}

/* A small update must not pay for the pool. */
static inline void do_each(work *w, size_t count, void (*task)(void *context, size_t number)) {
    if (w->threads == 1)
        task(w, 0);
    else
        lectern_in_parallel(w->threads, count, task, w);
}

/* Deals examples out to the slabs, and returns how many of those have any. */
static size_t deal(const lectern_batch *batch, const lectern_examples *examples,
                   uint64_t position) {
    size_t slabs = 0;
    for (size_t done = 0; done < examples->count; done += batch->slab_size) {
        lectern_slab *slab = &batch->slabs[slabs++];
        slab->examples = (lectern_examples){
            examples->inputs, examples->targets, examples->order + done,
            lectern_min(examples->count - done, batch->slab_size), .loss = batch->loss};
        slab->position = position + done;
    }
    return slabs;
}

void lectern_batch_step(const lectern_batch *batch, const lectern_step *step) {
    const lectern_modes modes = lectern_flush_subnormals();
    batch->network->kernel->step(&batch->plan, step);
    lectern_set_modes(modes);
}

bool lectern_batch_gradient(lectern_host *host, lectern_batch *batch, lectern_source *source,
                            lectern_span span, double *loss, const lectern_step *step) {
    const size_t threads = lectern_min(batch->threads, lectern_thread_limit());
    const size_t at_once = batch->slab_size * (threads > 1 ? batch->slab_count : 1);
    work w = {batch, threads, .shares = threads > 1 ? threads * SHARES_FOR_THREAD : 1};
    double sum = 0;
    bool overflowed = false;
    batch->plan.wants_loss = loss != nullptr;
    for (uint64_t done = 0; done < span.count && !overflowed; done += at_once) {
        host->poll(host);
        const size_t size = lectern_min(span.count - done, at_once);
        const lectern_examples examples =
            lectern_source_gather(host, source, span.first + done, size, &batch->room);
        w.slabs = deal(batch, &examples, done);
        const lectern_modes modes = lectern_flush_subnormals();
        do_each(&w, w.slabs, backpropagate);
        for (size_t s = 0; s < w.slabs; s++) {
            overflowed |= batch->slabs[s].overflowed;
            sum += batch->slabs[s].loss;
        }
        const bool steps = step && done + size == span.count;
        if (steps && (threads > 1 || batch->network->size > MANY_WEIGHTS)) w.step = step;
        if (!overflowed) do_each(&w, w.shares, accumulate);
        if (!overflowed && steps && !w.step) batch->network->kernel->step(&batch->plan, step);
        lectern_set_modes(modes);
    }
    if (loss) *loss = sum / (double)span.count;
    return !overflowed;
}
