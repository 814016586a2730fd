#include "core/trainer.h"

#include <string.h>

#include "core/rng.h"

/* Enough updates to make the cost of one call to the kernel vanish. */
enum { WINDOW = 512 };

static void plan_window(lectern_host *host, lectern_trainer *trainer) {
    const lectern_training *t = &trainer->training;
    size_t length = WINDOW;
    if (t->teacher) {
        const lectern_kernel *own = t->network->kernel, *teachers = t->teacher->network->kernel;
        if (t->network->input_count > 64) length = LECTERN_GROUP; /* to stay in the cache */
        trainer->window.drawn = lectern_teacher_dataset(host, t->teacher, teachers, length);
        trainer->window.converted = own == teachers
                                        ? trainer->window.drawn
                                        : lectern_teacher_dataset(host, t->teacher, own, length);
    } else if (t->order != LECTERN_RANDOM) {
        length = lectern_round_up(WINDOW, t->data->rows);
    }
    trainer->window.length = length;
    trainer->window.order = lectern_allocate(host, length, sizeof(uint32_t));
    for (size_t i = 0; i < length; i++)
        trainer->window.order[i] = (uint32_t)(t->teacher ? i : i % t->data->rows);
}

static void *velocity_of(const lectern_trainer *trainer, const void *parameter) {
    const char *parameters = trainer->training.network->parameters;
    if (!trainer->velocity) return NULL;
    return (char *)trainer->velocity + ((const char *)parameter - parameters);
}

lectern_trainer *lectern_trainer_new(lectern_host *host, const lectern_training *training) {
    const lectern_network *net = training->network;
    if (!training->teacher) {
        lectern_network_check_shape(host, net, training->data->input_count,
                                    training->data->target_count, "the data");
    } else {
        const lectern_network *teacher = training->teacher->network;
        if (teacher == net)
            lectern_fail(host, "the network is the teacher's own; train another, or a clone");
        lectern_network_check_shape(host, net, teacher->input_count, teacher->output_count,
                                    "the teacher");
    }
    lectern_trainer *trainer = lectern_allocate(host, 1, sizeof *trainer);
    trainer->training = *training;
    if (training->momentum != 0)
        trainer->velocity = lectern_allocate(host, net->parameter_count, net->kernel->real_bytes);
    trainer->descent = lectern_allocate(host, net->depth, sizeof *trainer->descent);
    for (size_t l = 0; l < net->depth; l++)
        trainer->descent[l] = (lectern_descent){0, training->momentum, training->weight_decay,
                                                velocity_of(trainer, net->layers[l].weights),
                                                velocity_of(trainer, net->layers[l].biases)};
    plan_window(host, trainer);
    return trainer;
}

void lectern_trainer_set_rate(lectern_trainer *trainer, size_t layer, double rate) {
    const lectern_network *net = trainer->training.network;
    trainer->descent[layer].rate = rate;
    if (rate != 0 || !trainer->velocity) return;
    const char *start = net->layers[layer].weights;
    const char *end = layer + 1 < net->depth ? net->layers[layer + 1].weights
                                             : (char *)net->parameters +
                                                   net->parameter_count * net->kernel->real_bytes;
    memset(velocity_of(trainer, start), 0, (size_t)(end - start));
}

void lectern_trainer_set_key(lectern_trainer *trainer, lectern_key key) {
    trainer->training.key = key;
    trainer->window.ready = false;
}

static void draw_order(lectern_host *host, lectern_trainer *trainer) {
    enum { SLICE = 1 << 16 };
    const uint32_t rows = (uint32_t)trainer->training.data->rows;
    uint32_t *order = trainer->window.order, *end = order + trainer->window.length;
    lectern_rng rng;
    lectern_rng_start(&rng, trainer->training.network->kernel, trainer->training.key);
    rng.position = trainer->window.first;
    if (trainer->training.order == LECTERN_RANDOM)
        while (order < end) *order++ = lectern_rng_index(&rng, rows);
    if (trainer->training.order == LECTERN_SHUFFLE)
        for (; order < end; order += rows)
            for (uint32_t done = 0; done < rows; done += SLICE) {
                if (done) host->poll(host);
                lectern_rng_shuffle(&rng, order, done, (uint32_t)lectern_least(done + SLICE, rows));
            }
}

/* Makes the window cover the next update. */
static void move_window(lectern_host *host, lectern_trainer *trainer) {
    const lectern_teacher *teacher = trainer->training.teacher;
    const uint64_t revision = teacher ? teacher->network->revision : 0;
    if (trainer->window.ready && trainer->window.teacher_revision == revision &&
        trainer->updates - trainer->window.first < trainer->window.length)
        return;
    trainer->window.ready = false;
    trainer->window.first = trainer->updates - trainer->updates % trainer->window.length;
    trainer->window.teacher_revision = revision;
    if (trainer->training.data) {
        draw_order(host, trainer);
    } else {
        lectern_key key = lectern_key_numbered(trainer->training.key, trainer->window.first);
        lectern_teacher_fill(host, teacher, key, trainer->window.drawn);
        if (trainer->window.converted != trainer->window.drawn)
            lectern_dataset_copy(host, trainer->window.converted, trainer->window.drawn);
    }
    trainer->window.ready = true;
}

bool lectern_trainer_advance(lectern_host *host, lectern_trainer *trainer, uint64_t until) {
    lectern_network *net = trainer->training.network;
    const lectern_dataset *data =
        trainer->training.data ? trainer->training.data : trainer->window.converted;
    const size_t between_polls = 1 + 10000000 / (uint32_t)(net->size + 1000);
    while (trainer->updates < until) {
        host->poll(host);
        move_window(host, trainer);
        const size_t offset = trainer->updates - trainer->window.first;
        size_t count = lectern_least(trainer->window.length - offset, between_polls);
        if (until - trainer->updates < count) count = until - trainer->updates;
        const lectern_examples examples = {data->inputs, data->targets,
                                           trainer->window.order + offset, count};
        const size_t done =
            net->kernel->train(net->layers, trainer->descent, net->depth, &examples);
        trainer->updates += done;
        net->revision++;
        if (done < count) return false;
    }
    return true;
}

double lectern_trainer_epoch(const lectern_trainer *trainer) {
    const lectern_dataset *data = trainer->training.data;
    return data ? (double)trainer->updates / (double)data->rows : 0;
}
