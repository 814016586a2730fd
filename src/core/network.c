#include "core/network.h"

#include "core/orthogonal.h"

#include <string.h>

#define FACTS(id, name, traits, ...) {name, traits},
const struct lectern_activation_facts LECTERN_ACTIVATIONS[] = {LECTERN_EACH_ACTIVATION(FACTS){}};

/* Picks the layout with the fewer vector operations. Either way a layer after the first needs one
 * product along its rows, which ends by summing across lanes; a first layer can avoid that. The
 * layouts round differently, so every kernel chooses as the one with the widest vectors does. */
static lectern_layer plan_layer(const lectern_architecture *architecture, size_t l) {
    const size_t lanes = lectern_widest_lanes(architecture->kernel);
    lectern_layer layer = {.inputs = architecture->sizes[l],
                           .units = architecture->sizes[l + 1],
                           .activation = lectern_activation_of(architecture, l),
                           .biased = architecture->biased};
    if (layer.activation == LECTERN_POLYNOMIAL) layer.polynomial = &architecture->polynomials[l];
    const size_t padded_inputs = lectern_round_up(layer.inputs, lanes);
    const size_t padded_units = lectern_round_up(layer.units, lanes);
    const size_t summing = l == 0 ? (layer.units + 8) * lanes : 0;
    layer.row_per_unit = layer.units * padded_inputs + summing < layer.inputs * padded_units;
    layer.rows = layer.row_per_unit ? layer.units : layer.inputs;
    layer.stride = lectern_round_up(layer.row_per_unit ? layer.inputs : layer.units,
                                    architecture->kernel->lanes);
    return layer;
}

static size_t lay_out(lectern_network *net, void *block) {
    lectern_arena room = {net->kernel, block, 0};
    for (lectern_layer *layer = net->layers; layer < net->layers + net->depth; layer++) {
        layer->weights = lectern_arena_take(&room, layer->rows * layer->stride);
        layer->biases = lectern_arena_take(&room, layer->units);
    }
    net->parameters = block;
    net->parameter_count = room.used;
    for (lectern_layer *layer = net->layers; layer < net->layers + net->depth; layer++) {
        void **arrays[] = {&layer->values[0], &layer->values[1], &layer->slopes, &layer->deltas,
                           &layer->steps};
        for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
            *arrays[i] = lectern_arena_take(&room, layer->units);
    }
    net->input = lectern_arena_take(&room, net->input_count);
    net->target = lectern_arena_take(&room, net->output_count);
    return room.used;
}

lectern_network *lectern_network_new(lectern_host *host, const lectern_architecture *architecture) {
    const size_t depth = architecture->depth, *sizes = architecture->sizes;
    uint64_t size = 0;
    for (size_t l = 0; l < depth; l++)
        size += (uint64_t)(sizes[l] + architecture->biased) * sizes[l + 1];
    if (size > LECTERN_MAX_WEIGHTS)
        lectern_fail(host, "these layers have %.0f weights, and a network holds at most %d",
                     (double)size, LECTERN_MAX_WEIGHTS);

    lectern_network *net = lectern_allocate(host, 1, sizeof *net + depth * sizeof *net->layers);
    *net = (lectern_network){.architecture = *architecture,
                             .kernel = architecture->kernel,
                             .depth = depth,
                             .input_count = sizes[0],
                             .output_count = sizes[depth],
                             .size = size,
                             .layers = (lectern_layer *)(net + 1),
                             .batch = architecture->kernel->tile * (size < 1000 ? 8 : 1)};
    if (architecture->polynomials) {
        const size_t bytes = depth * sizeof(lectern_polynomial);
        net->architecture.polynomials =
            memcpy(lectern_allocate(host, 1, bytes), architecture->polynomials, bytes);
    }
    for (size_t l = 0; l <= depth; l++)
        net->widest = lectern_max(net->widest, lectern_round_up(sizes[l], net->kernel->lanes));
    for (size_t l = 0; l < depth; l++) net->layers[l] = plan_layer(&net->architecture, l);
    lay_out(net, lectern_allocate(host, lay_out(net, nullptr), net->kernel->real_bytes));
    return net;
}

void lectern_network_copy(lectern_network *to, const lectern_network *from) {
    memmove(to->parameters, from->parameters, from->parameter_count * from->kernel->real_bytes);
    to->revision++;
}

void lectern_network_export(lectern_host *host, const lectern_network *net, const void *block,
                            size_t layer, const lectern_layer_arrays *arrays) {
    const lectern_layer *l = &net->layers[layer];
    const void *weights = lectern_network_place(net, block, l->weights);
    const void *biases = lectern_network_place(net, block, l->biases);
    const size_t unit_stride = lectern_unit_stride(l), input_stride = lectern_input_stride(l);
    for (size_t unit = 0; unit < l->units && arrays->weights.values; unit++) {
        lectern_poll_at_row(host, &arrays->weights, unit);
        for (size_t input = 0; input < l->inputs; input++)
            lectern_array_set(
                &arrays->weights, unit, input,
                lectern_real_get(net->kernel, weights, unit * unit_stride + input * input_stride));
    }
    for (size_t unit = 0; unit < l->units && arrays->biases.values; unit++)
        lectern_array_set(&arrays->biases, unit, 0,
                          l->biased ? lectern_real_get(net->kernel, biases, unit) : 0);
}

/* The padding is zeroed too, since divergence spoils it. */
void lectern_network_import(lectern_host *host, lectern_network *net, void *block, size_t layer,
                            const lectern_layer_arrays *arrays) {
    const lectern_kernel *kernel = net->kernel;
    const lectern_layer *l = &net->layers[layer];
    net->revision++;
    if (arrays->biases.values) {
        for (size_t unit = 0; unit < l->units && !l->biased; unit++)
            if (lectern_array_get(&arrays->biases, unit, 0) != 0)
                lectern_fail_because(host, LECTERN_LACKS_BIASES, "this network has no biases");
        void *biases = lectern_network_place(net, block, l->biases);
        memset(biases, 0, lectern_round_up(l->units, kernel->lanes) * kernel->real_bytes);
        for (size_t unit = 0; unit < l->units; unit++)
            lectern_real_set(kernel, biases, unit, lectern_array_get(&arrays->biases, unit, 0));
    }
    if (arrays->weights.values) {
        const size_t unit_stride = lectern_unit_stride(l), input_stride = lectern_input_stride(l);
        void *weights = lectern_network_place(net, block, l->weights);
        memset(weights, 0, l->rows * l->stride * kernel->real_bytes);
        for (size_t unit = 0; unit < l->units; unit++)
            for (size_t input = 0; input < l->inputs; input++)
                lectern_real_set(kernel, weights, unit * unit_stride + input * input_stride,
                                 lectern_array_get(&arrays->weights, unit, input));
    }
}

/* The parts of a flat vector that hold a layer, from `*next` on. It moves that past them. */
static lectern_layer_arrays part_of(const lectern_array *flat, const lectern_layer *layer,
                                    size_t *next) {
    lectern_layer_arrays arrays = {.weights = {flat->kernel, layer->units, layer->inputs, false,
                                               lectern_real_at(flat->kernel, flat->values, *next)}};
    *next += layer->units * layer->inputs;
    if (!layer->biased) return arrays;
    arrays.biases = (lectern_array){flat->kernel, layer->units, 1, true,
                                    lectern_real_at(flat->kernel, flat->values, *next)};
    *next += layer->units;
    return arrays;
}

void lectern_network_flatten(lectern_host *host, const lectern_network *net, const void *block,
                             const lectern_array *flat) {
    for (size_t l = 0, next = 0; l < net->depth; l++) {
        const lectern_layer_arrays arrays = part_of(flat, &net->layers[l], &next);
        lectern_network_export(host, net, block, l, &arrays);
    }
}

void lectern_network_unflatten(lectern_host *host, lectern_network *net, void *block,
                               const lectern_array *flat) {
    for (size_t l = 0, next = 0; l < net->depth; l++) {
        const lectern_layer_arrays arrays = part_of(flat, &net->layers[l], &next);
        lectern_network_import(host, net, block, l, &arrays);
    }
}

void lectern_network_randomize(lectern_host *host, lectern_network *net, size_t layer,
                               lectern_init init, lectern_key key) {
    const size_t inputs = net->layers[layer].inputs, units = net->layers[layer].units;
    const bool glorot = init.kind == LECTERN_GLOROT;
    const double scale = glorot ? sqrt(6.0 / (double)(inputs + units)) : init.scale;
    const bool orthogonal = init.kind == LECTERN_ORTHOGONAL_INIT;
    const size_t drawn = inputs + (net->layers[layer].biased && !glorot && !orthogonal);
    net->revision++;
    lectern_rng rng;
    lectern_rng_start(&rng, net->kernel, lectern_key_numbered(key, layer));
    const double *basis = nullptr;
    if (orthogonal)
        basis = lectern_orthonormal_rows(host, &rng, lectern_min(units, inputs),
                                         lectern_max(units, inputs));
    for (size_t unit = 0; unit < units; unit++)
        for (size_t input = 0; input < drawn; input++) {
            lectern_poll_at(host, unit * drawn + input);
            double draw;
            if (orthogonal)
                draw = basis[units <= inputs ? unit * inputs + input : input * units + unit];
            else if (init.kind == LECTERN_NORMAL_INIT)
                draw = lectern_rng_normal(&rng);
            else
                draw = 2 * lectern_rng_uniform(&rng) - 1;
            if (!lectern_real_fits(net->kernel, scale * draw))
                lectern_fail(host, "init is %g, which is too large for this precision", scale);
            lectern_real_set(net->kernel,
                             lectern_layer_weight(net->kernel, &net->layers[layer], unit, input), 0,
                             scale * draw);
        }
}

const void *lectern_network_forward(lectern_network *net) {
    net->kernel->forward(net->layers, net->depth, net->input);
    return net->layers[net->depth - 1].values[0];
}

void lectern_network_check_differentiable(lectern_host *host, const lectern_network *net) {
    if (net->architecture.output == LECTERN_SIGN)
        lectern_fail_because(host, LECTERN_SIGN_OUTPUT,
                             "a sign output has no gradient, so it suits only a teacher");
}

bool lectern_network_backprop(lectern_network *net, double rate) {
    lectern_descent descent[LECTERN_MAX_LAYERS];
    for (size_t l = 0; l < net->depth; l++) descent[l] = (lectern_descent){.rate = rate};
    const lectern_examples example = {net->input, net->target, (const uint32_t[]){0}, .count = 1};
    net->revision++;
    return net->kernel->train(net->layers, descent, net->depth, &example) == 1;
}

double lectern_network_gradient(const lectern_network *net, size_t layer, size_t unit,
                                size_t input) {
    const lectern_layer *l = &net->layers[layer];
    const double delta = lectern_real_get(net->kernel, l->deltas, unit);
    if (input == l->inputs) return l->biased ? delta : 0;
    const void *inputs = layer == 0 ? net->input : net->layers[layer - 1].values[0];
    return delta * lectern_real_get(net->kernel, inputs, input);
}

void lectern_network_check_shape(lectern_host *host, const lectern_network *net, size_t input_count,
                                 size_t target_count, const char *what) {
    if (input_count != net->input_count)
        lectern_fail(host, "%s has %zu input%s, but the network takes %zu", what, input_count,
                     input_count == 1 ? "" : "s", net->input_count);
    if (target_count == 1 && net->architecture.output == LECTERN_SOFTMAX)
        lectern_fail_because(host, LECTERN_NOT_ONE_HOT,
                             "%s has 1 target, but the network gives %zu probabilities", what,
                             net->output_count);
    if (target_count != net->output_count)
        lectern_fail(host, "%s has %zu target%s, but the network gives %zu", what, target_count,
                     target_count == 1 ? "" : "s", net->output_count);
}

void lectern_network_convert(lectern_host *host, lectern_network *to, const lectern_network *from) {
    if (to->kernel == from->kernel) {
        lectern_network_copy(to, from);
        return;
    }
    const lectern_array flat = lectern_vector_new(host, from->kernel, from->size);
    lectern_network_flatten(host, from, from->parameters, &flat);
    const lectern_array converted = lectern_array_as(host, &flat, to->kernel);
    lectern_network_unflatten(host, to, to->parameters, &converted);
}

double lectern_network_norm(lectern_host *host, const lectern_network *net, size_t first,
                            size_t end) {
    double sum = 0;
    for (const lectern_layer *layer = net->layers + first; layer < net->layers + end; layer++)
        for (size_t row = 0; row < layer->rows; row++) {
            if (row % 64 == 63) host->poll(host);
            const void *weights = lectern_real_at(net->kernel, layer->weights, row * layer->stride);
            sum += net->kernel->dot(weights, weights,
                                    layer->row_per_unit ? layer->inputs : layer->units);
        }
    return sqrt(sum);
}
