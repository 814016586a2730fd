/* Evaluation of many examples, a slab at a time. */
#include "kernel/weave.h" /* first */

#include "kernel/activation.h"
#include "kernel/slab.h"
#include "kernel/variant.h"

INLINE void activate_with(lectern_activation activation, const lectern_layer *layer, vector *values,
                          size_t count) {
    if (activation == LECTERN_LINEAR || activation == LECTERN_SOFTMAX) return;
    size_t i = 0;
    for (; i + WOVEN <= count; i += WOVEN) {
        vector results[WOVEN];
        UNROLLED for (size_t w = 0; w < WOVEN; w++) results[w] =
            activate(activation, layer, values[i + w]).value;
        UNROLLED for (size_t w = 0; w < WOVEN; w++) values[i + w] = results[w];
    }
    for (; i < count; i++) values[i] = activate(activation, layer, values[i]).value;
}

#define ACTIVATE_WITH(id, ...)                                                                     \
    NOINLINE void activate_##id(const lectern_layer *layer, vector *values, size_t count) {        \
        activate_with(id, layer, values, count);                                                   \
    }
LECTERN_EACH_ACTIVATION(ACTIVATE_WITH)
static void (*const ACTIVATE[])(const lectern_layer *, vector *,
                                size_t) = {LECTERN_EACH_ACTIVATION(ACTIVATE_ENTRY)};

static void predict_layer(const slab_shape *shape, const lectern_layer *layer, const real *inputs,
                          real *values) {
    const size_t count = layer->units * shape->width;
    KERNEL(sum_slab)(shape, layer, inputs, values, 0, layer->units);
    ACTIVATE[layer->activation](layer, (vector *)values, count);
    if (layer->activation == LECTERN_SOFTMAX)
        KERNEL(softmax_slab)(shape, layer->units, values, values);
}

/* The lines that a slab needs for any of the layers. */
static size_t most_lines(const lectern_layer *layers, size_t depth) {
    size_t widest = layers[0].inputs;
    for (size_t l = 0; l < depth; l++)
        if (layers[l].units > widest) widest = layers[l].units;
    return vectors_for(widest) * LANES;
}

void KERNEL(predict)(const lectern_layer *layers, size_t depth, const void *inputs, size_t count,
                     void *outputs, void *const scratch[2]) {
    const size_t columns = layers[0].inputs, results = layers[depth - 1].units;
    /* Each layer waits for the one before. Narrow ones are soon done, and so take longer slabs. */
    enum { OWN_VECTORS = (16 << 10) / VECTOR_BYTES };
    vector own[2][OWN_VECTORS];
    void *slabs[2] = {scratch[0], scratch[1]};
    size_t at_once = PREDICTED_AT_ONCE;
    const size_t lines = most_lines(layers, depth);
    while (at_once < count && 2 * at_once * lines <= (size_t)OWN_VECTORS * LANES) {
        at_once *= 2;
        slabs[0] = own[0];
        slabs[1] = own[1];
    }
    for (size_t first = 0; first < count; first += at_once) {
        slab_shape shape = {.count = min(count - first, at_once)};
        shape.width = vectors_for(shape.count);
        shape.pitch = shape.width * LANES;
        const real *rows = (const real *)inputs + first * columns;
        KERNEL(rows_to_slab)(&shape, rows, nullptr, columns, slabs[0]);
        for (size_t l = 0; l < depth; l++)
            predict_layer(&shape, &layers[l], slabs[l % 2], slabs[(l + 1) % 2]);
        real *output_rows = (real *)outputs + first * results;
        KERNEL(slab_to_rows)(&shape, slabs[depth % 2], results, output_rows, results);
    }
}
