/* A fully connected network. Layers, units and inputs count from 0 here. */
#ifndef LECTERN_CORE_NETWORK_H
#define LECTERN_CORE_NETWORK_H

#include "core/dataset.h"

enum { LECTERN_MAX_UNITS = 100000, LECTERN_MAX_WEIGHTS = 100000000 };

/* By lectern_activation, and then an entry without a name. */
extern const struct lectern_activation_facts {
    const char *name;
    unsigned traits;
} LECTERN_ACTIVATIONS[];

typedef struct {
    const lectern_kernel *kernel;
    size_t depth;                         /* layers of weights, from 1 to LECTERN_MAX_LAYERS */
    size_t sizes[LECTERN_MAX_LAYERS + 1]; /* each from 1 to LECTERN_MAX_UNITS */
    lectern_activation hidden[LECTERN_MAX_LAYERS], output; /* softmax needs 2 units or more */
    bool biased;
    /* nullptr, or one for each layer of weights, for those that have that activation. A network
     * keeps its own copy. */
    const lectern_polynomial *polynomials;
} lectern_architecture;

static inline lectern_activation lectern_activation_of(const lectern_architecture *architecture,
                                                       size_t layer) {
    return layer + 1 == architecture->depth ? architecture->output : architecture->hidden[layer];
}

typedef struct {
    lectern_architecture architecture;
    const lectern_kernel *kernel;
    size_t depth, input_count, output_count;
    size_t size; /* weights and biases */
    lectern_layer *layers;
    /* Every layer's padded weights and biases, in one block. */
    void *parameters;
    size_t parameter_count;
    uint64_t revision; /* rises whenever they, or the rates at which they learn, may have changed */
    void *input, *target; /* room for one example */
    size_t widest;        /* of its sizes, padded */
    size_t batch;         /* examples that are evaluated at once */
} lectern_network;

/* All weights zero. Fails if there would be more than LECTERN_MAX_WEIGHTS. */
lectern_network *lectern_network_new(lectern_host *host, const lectern_architecture *architecture);

/* Copies the weights between networks of one architecture. */
void lectern_network_copy(lectern_network *to, const lectern_network *from);

/* The same for any two precisions. Fails if a weight is too large for the new one. */
void lectern_network_convert(lectern_host *host, lectern_network *to, const lectern_network *from);

/* A unit's bias is its weight for input number `inputs`, one past the last. */
static inline void *lectern_layer_weight(const lectern_kernel *kernel, const lectern_layer *layer,
                                         size_t unit, size_t input) {
    if (input == layer->inputs) return lectern_real_at(kernel, layer->biases, unit);
    return lectern_real_at(kernel, layer->weights,
                           unit * lectern_unit_stride(layer) + input * lectern_input_stride(layer));
}

static inline double lectern_network_get(const lectern_network *net, size_t layer, size_t unit,
                                         size_t input) {
    return lectern_real_get(net->kernel,
                            lectern_layer_weight(net->kernel, &net->layers[layer], unit, input), 0);
}

/* One layer's parameters, unpadded and the same on every kernel. */
typedef struct {
    lectern_array weights; /* a row for each unit */
    lectern_array biases;  /* a vector */
} lectern_layer_arrays;

/* Copies a layer's part out of a `block` that is laid out as `parameters` is, into arrays of the
 * right shapes and any precision, or back. Either passes over an array whose `values` is nullptr. A
 * network without biases refuses any but zeros. */
void lectern_network_export(lectern_host *host, const lectern_network *net, const void *block,
                            size_t layer, const lectern_layer_arrays *arrays);
void lectern_network_import(lectern_host *host, lectern_network *net, void *block, size_t layer,
                            const lectern_layer_arrays *arrays);

/* The same for all the layers, and one vector of `size` numbers: layer by layer, first the weights
 * unit by unit, and then the biases if the network has them. */
void lectern_network_flatten(lectern_host *host, const lectern_network *net, const void *block,
                             const lectern_array *flat);
void lectern_network_unflatten(lectern_host *host, lectern_network *net, void *block,
                               const lectern_array *flat);

/* The place in `block` that corresponds to one in `parameters`. */
static inline void *lectern_network_place(const lectern_network *net, const void *block,
                                          const void *parameter) {
    return (char *)block + ((const char *)parameter - (const char *)net->parameters);
}

typedef struct {
    enum {
        LECTERN_GLOROT,
        LECTERN_UNIFORM_INIT,
        LECTERN_NORMAL_INIT,
        LECTERN_ORTHOGONAL_INIT
    } kind;
    double scale; /* the bound, the standard deviation or the gain */
} lectern_init;

/* Draws one layer's weights. Glorot's rule is uniform on +-sqrt(6 / (inputs + units)). The
 * orthogonal one makes the rows or the columns, whichever are fewer, orthogonal and as long as the
 * gain. Those two leave the biases at zero; the others draw them too. */
void lectern_network_randomize(lectern_host *host, lectern_network *net, size_t layer,
                               lectern_init init, lectern_key key);

/* The root of the sum of the squared weights, without the biases, of the layers from `first` to
 * before `end`. */
double lectern_network_norm(lectern_host *host, const lectern_network *net, size_t first,
                            size_t end);

/* The outputs for net->input. They last until the network is next used. */
const void *lectern_network_forward(lectern_network *net);

/* Fails if the outputs have no useful derivative. */
void lectern_network_check_differentiable(lectern_host *host, const lectern_network *net);

/* One step on net->input and net->target at the same rate in every layer. At a rate of zero it
 * only fills the layers' values[0] and deltas. Returns false if the network has diverged. */
bool lectern_network_backprop(lectern_network *net, double rate);

/* The derivative of the loss by a weight, after a backprop step at a rate of zero. The bias counts
 * as the weight of one more input. */
double lectern_network_gradient(const lectern_network *net, size_t layer, size_t unit,
                                size_t input);

/* Fills `outputs` for `count` rows of inputs in the network's precision, on all cores where that
 * pays. */
void lectern_network_predict(lectern_host *host, const lectern_network *net, const void *inputs,
                             size_t count, void *outputs);

/* Fails unless the network takes the inputs and gives the targets. `what` names their source. */
void lectern_network_check_shape(lectern_host *host, const lectern_network *net, size_t input_count,
                                 size_t target_count, const char *what);

static inline void lectern_network_check_data(lectern_host *host, const lectern_network *net,
                                              const lectern_dataset *data, const char *what) {
    lectern_network_check_shape(host, net, data->inputs.columns, data->targets.columns, what);
}

#endif
