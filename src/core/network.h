/* A fully connected network. Layers, units and inputs count from 0 here. */
#ifndef LECTERN_CORE_NETWORK_H
#define LECTERN_CORE_NETWORK_H

#include "core/dataset.h"

enum { LECTERN_MOST_UNITS = 100000, LECTERN_MOST_WEIGHTS = 100000000 };

typedef struct {
    const lectern_kernel *kernel;
    size_t depth;                          /* layers of weights, from 1 to LECTERN_MOST_LAYERS */
    size_t sizes[LECTERN_MOST_LAYERS + 1]; /* each from 1 to LECTERN_MOST_UNITS */
    lectern_activation hidden, output;
    bool biased;
} lectern_architecture;

typedef struct {
    lectern_architecture architecture;
    const lectern_kernel *kernel;
    size_t depth, input_count, output_count;
    size_t size; /* weights and biases */
    lectern_layer *layers;
    /* Every layer's padded weights and biases, in one block. */
    void *parameters;
    size_t parameter_count;
    uint64_t revision; /* rises whenever they may have changed */
    /* Room for one example, and for evaluating `batch` of them. */
    void *input, *target, *outputs, *scratch[2];
    size_t batch;
} lectern_network;

/* All weights zero. Fails if there would be more than LECTERN_MOST_WEIGHTS. */
lectern_network *lectern_network_new(lectern_host *host, const lectern_architecture *architecture);

/* Copies the weights between networks of one architecture. */
void lectern_network_copy(lectern_network *to, const lectern_network *from);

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

/* Both take unpadded numbers in the network's precision, the weights unit by unit. A network
 * without biases refuses any but zeros. */
void lectern_network_set_weights(lectern_network *net, size_t layer, const void *rows);
void lectern_network_set_biases(lectern_host *host, lectern_network *net, size_t layer,
                                const void *biases);

/* Moves the `size` numbers in a block laid out as `parameters` to or from a plain list, which is
 * the same on every kernel: layer by layer and unit by unit, the weights and then the bias. */
void lectern_network_export(const lectern_network *net, const void *block, double *list);
void lectern_network_import(lectern_network *net, void *block, const double *list);

typedef struct {
    enum { LECTERN_GLOROT, LECTERN_UNIFORM_INIT, LECTERN_NORMAL_INIT } kind;
    double scale; /* the bound or the standard deviation */
} lectern_init;

/* Draws one layer's weights. Glorot's rule is uniform on +-sqrt(6 / (inputs + units)) and leaves
 * the biases at zero; the others draw them too. */
void lectern_network_randomize(lectern_host *host, lectern_network *net, size_t layer,
                               lectern_init init, lectern_key key);

/* The outputs for net->input. They last until the network is next used. */
const void *lectern_network_forward(lectern_network *net);

/* One step on net->input and net->target at the same rate in every layer. At a rate of zero it
 * only fills the layers' values[0] and deltas. Returns false if the network has diverged. */
bool lectern_network_backprop(lectern_network *net, double rate);

/* The derivative of the loss by one weight, after a backprop step at a rate of zero. */
double lectern_network_gradient(const lectern_network *net, size_t layer, size_t unit,
                                size_t input);

/* Fills `outputs` for `count` rows of inputs in the network's precision. */
void lectern_network_predict(lectern_host *host, lectern_network *net, const void *inputs,
                             size_t count, void *outputs);

/* Fails unless the network takes the inputs and gives the targets. `what` names their source. */
void lectern_network_check_shape(lectern_host *host, const lectern_network *net, size_t input_count,
                                 size_t target_count, const char *what);

typedef enum { LECTERN_RMS, LECTERN_MSE, LECTERN_MAE } lectern_measure;

/* Means over the examples and outputs of a dataset of the network's shape and precision. */
lectern_residuals lectern_network_residuals(lectern_host *host, lectern_network *net,
                                            const lectern_dataset *data);
double lectern_network_error(lectern_host *host, lectern_network *net, const lectern_dataset *data,
                             lectern_measure measure);

#endif
