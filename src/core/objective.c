#include "core/objective.h"

/* The end of an update cannot be interrupted, and makes a few passes over the weights. */
enum { MAX_WEIGHTS = 10000000, SLICE = 1 << 16 };

static uint32_t *find_places(lectern_host *host, const lectern_network *net) {
    uint32_t *places = lectern_allocate(host, net->size, sizeof *places), *next = places;
    for (const lectern_layer *layer = net->layers; layer < net->layers + net->depth; layer++) {
        const size_t start = (size_t)((char *)layer->weights - (char *)net->parameters) / net->kernel->real_bytes;
        for (size_t unit = 0; unit < layer->units; unit++)
            for (size_t input = 0; input < layer->inputs; input++)
                *next++ = (uint32_t)(start + unit * lectern_unit_stride(layer) +
                                     input * lectern_input_stride(layer));
        for (size_t unit = 0; layer->biased && unit < layer->units; unit++)
            *next++ = (uint32_t)(start + layer->rows * layer->stride + unit);
    }
    return places;
}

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
    o.places = find_places(host, net);
    return o;
}

void lectern_objective_read(lectern_host *host, const lectern_objective *o, const void *block,
                            double *vector) {
    const lectern_kernel *kernel = o->trial->kernel;
    for (size_t first = 0; first < o->size; first += SLICE) {
        if (first) host->poll(host);
        for (size_t i = first, end = lectern_min(first + SLICE, o->size); i < end; i++)
            vector[i] = lectern_real_get(kernel, block, o->places[i]);
    }
}

void lectern_objective_try(lectern_host *host, const lectern_objective *o, double *point) {
    const lectern_kernel *kernel = o->trial->kernel;
    void *block = o->trial->parameters;
    for (size_t first = 0; first < o->size; first += SLICE) {
        if (first) host->poll(host);
        for (size_t i = first, end = lectern_min(first + SLICE, o->size); i < end; i++) {
            if (kernel->precision == LECTERN_SINGLE) point[i] = (float)point[i];
            lectern_real_set(kernel, block, o->places[i], point[i]);
        }
    }
}

double lectern_objective_penalty(const lectern_objective *o, const double *point,
                                 double *gradient) {
    double squares = 0;
    for (size_t l = 0, at = 0; o->decay > 0 && l < o->trial->depth; l++) {
        const lectern_layer *layer = &o->trial->layers[l];
        const size_t count = layer->units * layer->inputs;
        squares += o->doubles->dot(point + at, point + at, count);
        if (gradient) o->doubles->combine(gradient + at, gradient + at, o->decay, point + at, count);
        at += count + (layer->biased ? layer->units : 0);
    }
    return o->decay * squares / 2;
}
