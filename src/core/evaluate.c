/* A network's outputs for many rows. core/network.h declares this. */
#include "core/crew.h"

#include <string.h>

typedef struct {
    const lectern_network *net;
    const void *inputs;
    void *outputs;
} prediction;

/* The kernel writes whole vectors, which in the shared outputs would reach another thread's piece.
 */
static void predict_piece(void *context, const lectern_piece *piece) {
    const prediction *p = context;
    const lectern_network *net = p->net;
    const lectern_kernel *kernel = net->kernel;
    for (size_t row = piece->first; row < piece->end; row += net->batch) {
        const size_t rows = lectern_min(piece->end - row, net->batch);
        void *outputs = lectern_real_at(kernel, p->outputs, row * net->output_count);
        kernel->predict(net->layers, net->depth,
                        lectern_real_at(kernel, p->inputs, row * net->input_count), rows,
                        piece->is_alone ? outputs : piece->outputs, piece->scratch);
        if (!piece->is_alone)
            memcpy(outputs, piece->outputs, rows * net->output_count * kernel->real_bytes);
    }
}

void lectern_network_predict(lectern_host *host, const lectern_network *net, const void *inputs,
                             size_t count, void *outputs) {
    prediction p = {net, inputs, outputs};
    for (size_t done = 0; done < count;)
        lectern_crew_round(host, net, &done, count, predict_piece, &p);
}
