/* A network's outputs for many rows, on one core or on all. core/network.h declares these. */
#include "core/crew.h"

#include <string.h>

void lectern_network_predict(lectern_host *host, lectern_network *net, const void *inputs,
                             size_t count, void *outputs) {
    const lectern_kernel *kernel = net->kernel;
    for (size_t row = 0; row < count; row += net->batch) {
        host->poll(host);
        kernel->predict(net->layers, net->depth,
                        lectern_real_at(kernel, inputs, row * net->input_count),
                        lectern_min(count - row, net->batch),
                        lectern_real_at(kernel, outputs, row * net->output_count), net->scratch);
    }
}

typedef struct {
    const void *inputs;
    void *outputs;
} prediction;

/* The kernel writes whole vectors, which in the shared outputs would reach the next piece. */
static void predict_piece(void *context, const lectern_piece *piece) {
    const prediction *p = context;
    const lectern_network *net = piece->net;
    const lectern_kernel *kernel = net->kernel;
    for (size_t row = piece->first; row < piece->end; row += net->batch) {
        const size_t rows = lectern_min(piece->end - row, net->batch);
        kernel->predict(net->layers, net->depth,
                        lectern_real_at(kernel, p->inputs, row * net->input_count), rows,
                        net->outputs, net->scratch);
        memcpy(lectern_real_at(kernel, p->outputs, row * net->output_count), net->outputs,
               rows * net->output_count * kernel->real_bytes);
    }
}

void lectern_network_predict_many(lectern_host *host, lectern_network *net, const void *inputs,
                                  size_t count, void *outputs) {
    const lectern_crew crew = lectern_crew_for(host, net, count);
    if (crew.helpers == 0) {
        lectern_network_predict(host, net, inputs, count, outputs);
        return;
    }
    for (size_t done = 0; done < count;)
        lectern_crew_round(host, crew, net, &done, count, predict_piece,
                           &(prediction){inputs, outputs});
}
