#include "core/scout.h"

#include <string.h>

enum { MAX_TRAIL_BYTES = 512 << 10, MIN_CHECKPOINTS = 32, MAX_PREFETCHED = 2048 };

bool lectern_can_scout(const lectern_trainer *trainer) {
    const lectern_rate_schedule_kind *schedule = trainer->schedule.kind;
    return !trainer->batch && !(schedule && schedule->sees_training);
}

static size_t block_bytes(const lectern_network *net) {
    return net->parameter_count * net->kernel->real_bytes;
}

static size_t checkpoint_bytes(const lectern_trainer *trainer) {
    return block_bytes(trainer->network) * (trainer->blocks[0] ? 2 : 1);
}

static size_t array_bytes(const lectern_array *a) {
    return a->values ? lectern_array_count(a) * a->kernel->real_bytes : 0;
}

size_t lectern_scout_baggage(const lectern_trainer *trainer) {
    const lectern_dataset *data = trainer->source.data;
    if (data) return array_bytes(&data->inputs) + array_bytes(&data->targets);
    const lectern_teacher *teacher = trainer->source.teacher;
    const lectern_inputs *inputs = &teacher->inputs;
    return block_bytes(teacher->network) + array_bytes(&inputs->centres) +
           (inputs->map ? block_bytes(inputs->map) : 0);
}

static void *copy_of(lectern_host *host, const void *bytes, size_t length) {
    return length ? memcpy(lectern_allocate(host, 1, length), bytes, length) : nullptr;
}

static void copy_values(lectern_host *host, lectern_array *a) {
    a->values = copy_of(host, a->values, array_bytes(a));
}

static lectern_network *copy_network(lectern_host *host, const lectern_network *net) {
    lectern_network *copy = lectern_network_new(host, &net->architecture);
    lectern_network_copy(copy, net);
    return copy;
}

static void copy_source(lectern_host *host, lectern_source *source) {
    if (source->data) {
        lectern_dataset *data = copy_of(host, source->data, sizeof *data);
        copy_values(host, &data->inputs);
        copy_values(host, &data->targets);
        source->data = data;
        return;
    }
    lectern_teacher *teacher = copy_of(host, source->teacher, sizeof *teacher);
    lectern_inputs *inputs = &teacher->inputs;
    teacher->network = copy_network(host, teacher->network);
    if (inputs->map) inputs->map = copy_network(host, inputs->map);
    if (inputs->draws) inputs->draws = lectern_inputs_room(host, teacher->network);
    copy_values(host, &inputs->scales);
    copy_values(host, &inputs->centres);
    source->teacher = teacher;
}

static uint64_t revision_of(const lectern_trainer *trainer) {
    const lectern_teacher *teacher = trainer->source.teacher;
    return trainer->network->revision + (teacher ? lectern_teacher_revision(teacher) : 0);
}

lectern_scout *lectern_scout_new(lectern_host *host, const lectern_trainer *trainer,
                                 uint64_t checkpoints, bool independent) {
    lectern_scout *scout = lectern_allocate(host, 1, sizeof *scout);
    lectern_trainer *copy = &scout->trainer;
    const lectern_source *source = &trainer->source;
    *copy = (lectern_trainer){
        .network = copy_network(host, trainer->network),
        .source = {source->kind, source->data, source->teacher, .key = source->key},
        .loss = trainer->loss,
        .optimizer = trainer->optimizer,
        .batch_size = 1,
        .momentum = trainer->momentum,
        .weight_decay = trainer->weight_decay,
        .updates = trainer->updates};
    if (independent) copy_source(host, &copy->source);
    lectern_trainer_start(host, copy);
    lectern_trainer_set_schedule(host, copy, trainer->schedule);
    copy->error_scale = trainer->error_scale;
    for (size_t l = 0; l < trainer->network->depth; l++)
        copy->descent[l].rate = trainer->descent[l].rate;
    if (copy->blocks[0]) memcpy(copy->blocks[0], trainer->blocks[0], block_bytes(copy->network));
    const size_t bytes = checkpoint_bytes(trainer);
    scout->capacity =
        lectern_min(checkpoints, lectern_max(MAX_TRAIL_BYTES / bytes, MIN_CHECKPOINTS));
    scout->times = lectern_allocate(host, scout->capacity, sizeof *scout->times);
    scout->checkpoints =
        host->allocate(host, scout->capacity * bytes); /* which need not be zeroed */
    scout->updates = trainer->updates;
    scout->revision = revision_of(trainer);
    return scout;
}

bool lectern_scout_is_true(const lectern_scout *scout, const lectern_trainer *trainer) {
    return scout->updates == trainer->updates && scout->revision == revision_of(trainer);
}

/* The trails are too long for the caches, so each next checkpoint is asked for in good time. */
static void prefetch_checkpoint(const char *checkpoint, size_t bytes) {
    for (size_t at = 0; at < lectern_min(bytes, MAX_PREFETCHED); at += LECTERN_VECTOR_BYTES)
        __builtin_prefetch(checkpoint + at);
}

void lectern_scout_arrive(lectern_scout *scout, bool overflowed) {
    const lectern_trainer *own = &scout->trainer;
    const size_t bytes = block_bytes(own->network);
    const uint64_t last = scout->reached ? scout->times[scout->reached - 1] : scout->updates;
    if (overflowed) {
        scout->has_overflowed = true;
        scout->times[scout->reached] = own->updates;
        scout->planned = scout->reached + (own->updates > last);
    }
    if (lectern_scout_is_done(scout) || scout->times[scout->reached] != own->updates) return;
    char *checkpoint = scout->checkpoints + scout->reached++ * checkpoint_bytes(own);
    memcpy(checkpoint, own->network->parameters, bytes);
    if (own->blocks[0]) memcpy(checkpoint + bytes, own->blocks[0], bytes);
    prefetch_checkpoint(checkpoint + checkpoint_bytes(own), checkpoint_bytes(own));
}

void lectern_scout_follow(lectern_scout *scout, lectern_trainer *trainer) {
    const size_t bytes = block_bytes(trainer->network);
    const char *checkpoint = scout->checkpoints + scout->followed * checkpoint_bytes(trainer);
    memcpy(trainer->network->parameters, checkpoint, bytes);
    if (trainer->blocks[0]) memcpy(trainer->blocks[0], checkpoint + bytes, bytes);
    prefetch_checkpoint(checkpoint + checkpoint_bytes(trainer), checkpoint_bytes(trainer));
    trainer->network->revision++;
    scout->updates = trainer->updates = scout->times[scout->followed++];
    scout->revision = revision_of(trainer);
}
