#include "core/objective.h"

/* The end of an update cannot be interrupted, and makes a few passes over the weights. */
enum { MAX_WEIGHTS = 10000000 };

/* A layer's weights may lie transposed. Taking a few units together then uses whole cache lines. */
enum { UNITS_AT_ONCE = 8, MIN_SIZE_TO_POLL = 10000 };

lectern_objective lectern_objective_new(lectern_host *host, const lectern_trainer *trainer) {
    const lectern_network *net = trainer->network;
    if (net->size > MAX_WEIGHTS)
        lectern_fail(host, "%s takes at most %d weights, and this network has %zu; adam takes more",
                     trainer->optimizer->name, MAX_WEIGHTS, net->size);
    lectern_objective o = {
        .doubles = lectern_doubles(net->kernel),
        .size = net->size,
        .decay = trainer->weight_decay * (double)trainer->examples_in_batch,
        .rounding = (net->kernel->precision == LECTERN_SINGLE ? FLT_EPSILON : DBL_EPSILON) / 16};
    o.trial = lectern_network_new(host, &net->architecture);
    return o;
}

/* With constant flags, this and the next compile to plain loops. */
[[gnu::always_inline]] static inline void move(bool is_single, bool to_block, void *block,
                                               size_t place, double *number) {
    if (to_block && is_single) ((float *)block)[place] = (float)*number;
    if (to_block && !is_single) ((double *)block)[place] = *number;
    *number = is_single ? ((float *)block)[place] : ((double *)block)[place];
}

[[gnu::always_inline]] static inline void move_all(bool is_single, bool to_block,
                                                   lectern_host *host, const lectern_network *net,
                                                   void *block, double *vector) {
    for (const lectern_layer *layer = net->layers; layer < net->layers + net->depth; layer++) {
        const size_t units = layer->units, inputs = layer->inputs;
        const size_t unit_stride = lectern_unit_stride(layer);
        const size_t input_stride = lectern_input_stride(layer);
        void *weights = lectern_network_place(net, block, layer->weights);
        void *biases = lectern_network_place(net, block, layer->biases);
        for (size_t first = 0; first < units; first += UNITS_AT_ONCE) {
            if (net->size > MIN_SIZE_TO_POLL) host->poll(host);
            const size_t end = lectern_min(first + UNITS_AT_ONCE, units);
            for (size_t input = 0; input < inputs; input++)
                for (size_t unit = first; unit < end; unit++)
                    move(is_single, to_block, weights, unit * unit_stride + input * input_stride,
                         vector + unit * inputs + input);
        }
        vector += units * inputs;
        for (size_t unit = 0; layer->biased && unit < units; unit++)
            move(is_single, to_block, biases, unit, vector++);
    }
}

void lectern_objective_read(lectern_host *host, const lectern_objective *o, void *block,
                            double *vector) {
    if (o->trial->kernel->precision == LECTERN_SINGLE)
        move_all(true, false, host, o->trial, block, vector);
    else
        move_all(false, false, host, o->trial, block, vector);
}

void lectern_objective_try(lectern_host *host, const lectern_objective *o, double *point) {
    if (o->trial->kernel->precision == LECTERN_SINGLE)
        move_all(true, true, host, o->trial, o->trial->parameters, point);
    else
        move_all(false, true, host, o->trial, o->trial->parameters, point);
}

double lectern_objective_penalty(const lectern_objective *o, const double *point,
                                 double *gradient) {
    double squares = 0;
    for (size_t l = 0, at = 0; o->decay > 0 && l < o->trial->depth; l++) {
        const lectern_layer *layer = &o->trial->layers[l];
        const size_t count = layer->units * layer->inputs;
        squares += o->doubles->dot(point + at, point + at, count);
        if (gradient)
            o->doubles->combine(gradient + at, gradient + at, o->decay, point + at, count);
        at += count + (layer->biased ? layer->units : 0);
    }
    return o->decay * squares / 2;
}
