#include "core/network.h"

#include "core/rng.h"

#include <string.h>

/* Picks the layout with the fewer vector operations. Either way a layer after the first needs one
 * product along its rows, which ends by summing across lanes; a first layer can avoid that. */
static lectern_layer plan_layer(const lectern_architecture *architecture, size_t l) {
    const size_t lanes = architecture->kernel->lanes;
    lectern_layer layer = {.inputs = architecture->sizes[l],
                           .units = architecture->sizes[l + 1],
                           .activation = l + 1 == architecture->depth ? architecture->output
                                                                      : architecture->hidden,
                           .biased = architecture->biased};
    const size_t padded_inputs = lectern_round_up(layer.inputs, lanes);
    const size_t padded_units = lectern_round_up(layer.units, lanes);
    const size_t summing = l == 0 ? (layer.units + 8) * lanes : 0;
    layer.row_per_unit = layer.units * padded_inputs + summing < layer.inputs * padded_units;
    layer.rows = layer.row_per_unit ? layer.units : layer.inputs;
    layer.stride = layer.row_per_unit ? padded_inputs : padded_units;
    return layer;
}

/* Hands out the arrays of a network from one block, or only counts them while there is none. */
typedef struct {
    const lectern_kernel *kernel;
    void *block;
    size_t used;
} carver;

static void *carve(carver *c, size_t count) {
    void *array = c->block ? lectern_real_at(c->kernel, c->block, c->used) : NULL;
    c->used += lectern_round_up(count, c->kernel->lanes);
    return array;
}

static size_t carve_network(lectern_network *net, void *block) {
    carver c = {net->kernel, block, 0};
    size_t widest = net->input_count;
    for (lectern_layer *layer = net->layers; layer < net->layers + net->depth; layer++) {
        layer->weights = carve(&c, layer->rows * layer->stride);
        layer->biases = carve(&c, layer->units);
        widest = lectern_most(widest, layer->units);
    }
    net->parameters = block;
    net->parameter_count = c.used;
    for (lectern_layer *layer = net->layers; layer < net->layers + net->depth; layer++) {
        void **arrays[] = {&layer->values[0], &layer->values[1], &layer->slopes, &layer->deltas,
                           &layer->steps};
        for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
            *arrays[i] = carve(&c, layer->units);
    }
    net->input = carve(&c, net->input_count);
    net->target = carve(&c, net->output_count);
    for (int i = 0; i < 2; i++)
        net->scratch[i] =
            carve(&c, net->kernel->tile * lectern_round_up(widest, net->kernel->lanes));
    net->outputs = carve(&c, net->batch * net->output_count);
    return c.used;
}

lectern_network *lectern_network_new(lectern_host *host, const lectern_architecture *architecture) {
    const size_t depth = architecture->depth, *sizes = architecture->sizes;
    uint64_t size = 0;
    for (size_t l = 0; l < depth; l++)
        size += (uint64_t)(sizes[l] + architecture->biased) * sizes[l + 1];
    if (size > LECTERN_MOST_WEIGHTS)
        lectern_fail(host, "these layers have %.0f weights, and a network holds at most %d",
                     (double)size, LECTERN_MOST_WEIGHTS);

    lectern_network *net = lectern_allocate(host, 1, sizeof *net + depth * sizeof *net->layers);
    *net = (lectern_network){.architecture = *architecture,
                             .kernel = architecture->kernel,
                             .depth = depth,
                             .input_count = sizes[0],
                             .output_count = sizes[depth],
                             .size = size,
                             .layers = (lectern_layer *)(net + 1),
                             .batch = architecture->kernel->tile * (size < 1000 ? 8 : 1)};
    for (size_t l = 0; l < depth; l++) net->layers[l] = plan_layer(architecture, l);
    carve_network(net, lectern_allocate(host, carve_network(net, NULL), net->kernel->real_bytes));
    return net;
}

void lectern_network_copy(lectern_network *to, const lectern_network *from) {
    memmove(to->parameters, from->parameters, from->parameter_count * from->kernel->real_bytes);
    to->revision++;
}

static void set_weight(lectern_network *net, size_t layer, size_t unit, size_t input,
                       double value) {
    lectern_real_set(net->kernel,
                     lectern_layer_weight(net->kernel, &net->layers[layer], unit, input), 0, value);
    net->revision++;
}

void lectern_network_set_weights(lectern_network *net, size_t layer, const void *rows) {
    const lectern_layer *l = &net->layers[layer];
    memset(l->weights, 0,
           l->rows * l->stride * net->kernel->real_bytes); /* divergence spoils padding */
    for (size_t unit = 0, i = 0; unit < l->units; unit++)
        for (size_t input = 0; input < l->inputs; input++)
            set_weight(net, layer, unit, input, lectern_real_get(net->kernel, rows, i++));
}

void lectern_network_set_biases(lectern_host *host, lectern_network *net, size_t layer,
                                const void *biases) {
    const lectern_layer *l = &net->layers[layer];
    for (size_t unit = 0; unit < l->units && !l->biased; unit++)
        if (lectern_real_get(net->kernel, biases, unit) != 0)
            lectern_fail(host, "this network was made with bias = false");
    memset(l->biases, 0, lectern_round_up(l->units, net->kernel->lanes) * net->kernel->real_bytes);
    for (size_t unit = 0; unit < l->units; unit++)
        set_weight(net, layer, unit, l->inputs, lectern_real_get(net->kernel, biases, unit));
}

/* Fills `exported`, or else reads `imported`. */
static void transfer(const lectern_network *net, void *block, double *exported,
                     const double *imported) {
    for (const lectern_layer *layer = net->layers; layer < net->layers + net->depth; layer++)
        for (size_t unit = 0; unit < layer->units; unit++)
            for (size_t input = 0; input < layer->inputs + layer->biased; input++) {
                const char *weight = lectern_layer_weight(net->kernel, layer, unit, input);
                char *place = (char *)block + (weight - (const char *)net->parameters);
                if (exported)
                    *exported++ = lectern_real_get(net->kernel, place, 0);
                else if (imported)
                    lectern_real_set(net->kernel, place, 0, *imported++);
            }
}

void lectern_network_export(const lectern_network *net, const void *block, double *list) {
    transfer(net, (void *)block, list, NULL);
}

void lectern_network_import(lectern_network *net, void *block, const double *list) {
    transfer(net, block, NULL, list);
    net->revision++;
}

void lectern_network_randomize(lectern_host *host, lectern_network *net, size_t layer,
                               lectern_init init, lectern_key key) {
    const size_t inputs = net->layers[layer].inputs, units = net->layers[layer].units;
    const bool glorot = init.kind == LECTERN_GLOROT;
    const double scale = glorot ? sqrt(6.0 / (double)(inputs + units)) : init.scale;
    const size_t drawn = inputs + (net->layers[layer].biased && !glorot);
    lectern_rng rng;
    lectern_rng_start(&rng, net->kernel, lectern_key_numbered(key, layer));
    for (size_t unit = 0; unit < units; unit++)
        for (size_t input = 0; input < drawn; input++) {
            lectern_poll_at(host, rng.position);
            double draw = init.kind == LECTERN_NORMAL_INIT ? lectern_rng_normal(&rng)
                                                           : 2 * lectern_rng_uniform(&rng) - 1;
            if (!lectern_real_fits(net->kernel, scale * draw))
                lectern_fail(host, "init is %g, which is too large for this precision", scale);
            set_weight(net, layer, unit, input, scale * draw);
        }
}

const void *lectern_network_forward(lectern_network *net) {
    net->kernel->forward(net->layers, net->depth, net->input);
    return net->layers[net->depth - 1].values[0];
}

bool lectern_network_backprop(lectern_network *net, double rate) {
    lectern_descent descent[LECTERN_MOST_LAYERS];
    for (size_t l = 0; l < net->depth; l++) descent[l] = (lectern_descent){.rate = rate};
    const lectern_examples example = {net->input, net->target, (const uint32_t[]){0}, 1};
    net->revision++;
    return net->kernel->train(net->layers, descent, net->depth, &example) == 1;
}

double lectern_network_gradient(const lectern_network *net, size_t layer, size_t unit,
                                size_t input) {
    const double delta = lectern_real_get(net->kernel, net->layers[layer].deltas, unit);
    if (input == net->layers[layer].inputs) return delta;
    const void *inputs = layer == 0 ? net->input : net->layers[layer - 1].values[0];
    return delta * lectern_real_get(net->kernel, inputs, input);
}

void lectern_network_predict(lectern_host *host, lectern_network *net, const void *inputs,
                             size_t count, void *outputs) {
    const lectern_kernel *kernel = net->kernel;
    for (size_t row = 0; row < count; row += net->batch) {
        host->poll(host);
        kernel->predict(net->layers, net->depth,
                        lectern_real_at(kernel, inputs, row * net->input_count),
                        lectern_least(count - row, net->batch),
                        lectern_real_at(kernel, outputs, row * net->output_count), net->scratch);
    }
}

void lectern_network_check_shape(lectern_host *host, const lectern_network *net, size_t input_count,
                                 size_t target_count, const char *what) {
    if (input_count != net->input_count)
        lectern_fail(host, "%s has %zu input%s, but the network takes %zu", what, input_count,
                     input_count == 1 ? "" : "s", net->input_count);
    if (target_count != net->output_count)
        lectern_fail(host, "%s has %zu target%s, but the network gives %zu", what, target_count,
                     target_count == 1 ? "" : "s", net->output_count);
}

lectern_residuals lectern_network_residuals(lectern_host *host, lectern_network *net,
                                            const lectern_dataset *data) {
    lectern_residuals sums = {0};
    for (size_t row = 0; row < data->rows; row += net->batch) {
        const size_t count = lectern_least(data->rows - row, net->batch);
        lectern_network_predict(host, net, lectern_dataset_cell(data, row, 0), count, net->outputs);
        net->kernel->compare(net->outputs, lectern_dataset_cell(data, row, data->input_count),
                             count * net->output_count, &sums);
    }
    const double count = (double)data->rows * (double)net->output_count;
    return (lectern_residuals){sums.absolute / count, sums.squared / count, sums.output / count};
}

double lectern_network_error(lectern_host *host, lectern_network *net, const lectern_dataset *data,
                             lectern_measure measure) {
    const lectern_residuals means = lectern_network_residuals(host, net, data);
    if (measure == LECTERN_MAE) return means.absolute;
    return measure == LECTERN_MSE ? means.squared : sqrt(means.squared);
}
