#include "core/trainer.h"

#include <string.h>

static void *velocity_of(const lectern_trainer *trainer, const void *parameter) {
    return trainer->velocity ? lectern_network_place(trainer->network, trainer->velocity, parameter)
                             : NULL;
}

void lectern_trainer_start(lectern_host *host, lectern_trainer *trainer) {
    const lectern_network *net = trainer->network;
    trainer->source.kind->prepare(host, &trainer->source, net);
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

bool lectern_trainer_advance(lectern_host *host, lectern_trainer *trainer, uint64_t until) {
    lectern_network *net = trainer->network;
    const uint64_t slice = lectern_trainer_slice(trainer);
    while (trainer->updates < until) {
        host->poll(host);
        const lectern_examples examples = lectern_source_examples(
            host, &trainer->source, trainer->updates, lectern_min(until - trainer->updates, slice));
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
