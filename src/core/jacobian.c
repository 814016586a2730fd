#include "core/jacobian.h"

#include <string.h>

lectern_jacobian lectern_jacobian_new(lectern_host *host, lectern_network *net,
                                      const lectern_array *inputs) {
    size_t widest = net->input_count;
    for (size_t l = 0; l < net->depth; l++) widest = lectern_max(widest, net->layers[l].units);
    double *room = lectern_allocate(host, 3 * widest, sizeof *room);
    return (lectern_jacobian){net, inputs, room, {room + widest, room + 2 * widest}};
}

/* The derivatives of one output by the last layer's summed inputs. Returns that output. */
static double start_deltas(const lectern_network *net, size_t output, double *deltas) {
    const lectern_kernel *kernel = net->kernel;
    const lectern_layer *last = &net->layers[net->depth - 1];
    const double z = lectern_real_get(kernel, last->values[0], output);
    if (last->activation == LECTERN_SOFTMAX) {
        for (size_t unit = 0; unit < last->units; unit++)
            deltas[unit] = z * ((unit == output) - lectern_real_get(kernel, last->values[0], unit));
    } else {
        memset(deltas, 0, last->units * sizeof *deltas);
        deltas[output] = lectern_real_get(kernel, last->slopes, output);
    }
    return z;
}

/* Carries a layer's deltas to the layer before it. */
static void carry_back(const lectern_kernel *kernel, const lectern_layer *layer,
                       const double *deltas, double *restrict before) {
    const size_t unit_stride = lectern_unit_stride(layer),
                 input_stride = lectern_input_stride(layer);
    memset(before, 0, layer->inputs * sizeof *before);
    for (size_t unit = 0; unit < layer->units; unit++) {
        if (deltas[unit] == 0) continue;
        const void *weights = lectern_real_at(kernel, layer->weights, unit * unit_stride);
        for (size_t i = 0; i < layer->inputs; i++)
            before[i] += deltas[unit] * lectern_real_get(kernel, weights, i * input_stride);
    }
    for (size_t i = 0; i < layer->inputs; i++)
        before[i] *= lectern_real_get(kernel, layer[-1].slopes, i);
}

/* Fills a row from its end, once the network has seen the input and the deltas are started. */
static void fill_row(const lectern_jacobian *jacobian, const void *input, double *row) {
    const lectern_network *net = jacobian->network;
    double *restrict end = row + net->size, *restrict values = jacobian->values;
    for (size_t l = net->depth, turn = 0; l-- > 0; turn = !turn) {
        const lectern_layer *layer = &net->layers[l];
        const size_t units = layer->units, inputs = layer->inputs;
        const double *deltas = jacobian->deltas[turn];
        const void *given = l > 0 ? layer[-1].values[0] : input;
        for (size_t i = 0; i < inputs; i++) values[i] = lectern_real_get(net->kernel, given, i);
        if (layer->biased) {
            end -= units;
            memcpy(end, deltas, units * sizeof *end);
        }
        end -= units * inputs;
        for (size_t unit = 0; unit < units; unit++)
            for (size_t i = 0; i < inputs; i++) end[unit * inputs + i] = deltas[unit] * values[i];
        if (l > 0) carry_back(net->kernel, layer, deltas, jacobian->deltas[!turn]);
    }
}

void lectern_jacobian_rows(lectern_host *host, const lectern_jacobian *jacobian, size_t first,
                           size_t count, double *rows, size_t stride, double *outputs) {
    const lectern_network *net = jacobian->network;
    for (size_t r = 0; r < count; r++) {
        if (net->size > 1000 || r % 1024 == 0) host->poll(host);
        const size_t output = (first + r) % net->output_count;
        const void *input = lectern_array_row(jacobian->inputs, (first + r) / net->output_count);
        if (r == 0 || output == 0) net->kernel->forward(net->layers, net->depth, input);
        outputs[r] = start_deltas(net, output, jacobian->deltas[0]);
        fill_row(jacobian, input, rows + r * stride);
    }
}
