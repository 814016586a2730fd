/* Evaluation of many examples. A tile of them is transposed to put one example in each lane, so
 * that no lane is idle whatever the layer sizes, and each weight is read once for the tile. */
#include "kernel/activation.h"
#include "kernel/tile.h"
#include "kernel/variant.h"

/* The sums of BLOCK units for TILE vectors of examples stay in registers. */
enum { BLOCK = 6 };

INLINE void sum_block(int width, int units, const lectern_layer *layer, size_t first,
                      const vector *in, vector *out) {
    const size_t unit_stride = lectern_unit_stride(layer);
    const size_t input_stride = lectern_input_stride(layer);
    const real *weights = (const real *)layer->weights + first * unit_stride;
    vector sums[BLOCK][TILE];
    UNROLLED for (int u = 0; u < units; u++) {
        vector bias = broadcast(((const real *)layer->biases)[first + (size_t)u]);
        UNROLLED for (int v = 0; v < width; v++) sums[u][v] = bias;
    }
    const vector *end = in + layer->inputs * (size_t)width;
    ASSUME(in < end);
    ROLLED for (; in < end; in += width, weights += input_stride) {
        UNROLLED for (int u = 0; u < units; u++) {
            vector weight = broadcast(weights[(size_t)u * unit_stride]);
            UNROLLED for (int v = 0; v < width; v++) {
                sums[u][v] = multiply_add(weight, in[v], sums[u][v]);
            }
        }
    }
    out += first * (size_t)width;
    UNROLLED for (int u = 0; u < units; u++) {
        UNROLLED for (int v = 0; v < width; v++) *out++ = sums[u][v];
    }
}

INLINE void sum_layer(int width, const lectern_layer *layer, const vector *in, vector *out) {
    for (size_t unit = 0, units; unit < layer->units; unit += units) {
        units = next_block(layer->units - unit, BLOCK);
        WITH_CONSTANT(UNITS, units, BLOCK, sum_block(width, UNITS, layer, unit, in, out));
    }
}

INLINE void activate_with(lectern_activation activation, vector *values, size_t count) {
    if (activation == LECTERN_LINEAR) return;
    for (size_t i = 0; i < count; i++) values[i] = activate(activation, NULL, values[i]).value;
}

static void predict_layer(const lectern_layer *layer, size_t width, const vector *in, vector *out) {
    WITH_CONSTANT(WIDTH, width, TILE, sum_layer(WIDTH, layer, in, out));
    switch (layer->activation) {
#define ACTIVATE_ALL(id, ...)                                                                      \
    case id: activate_with(id, out, layer->units *width); break;
        LECTERN_EACH_ACTIVATION(ACTIVATE_ALL)
    }
}

void KERNEL(predict)(const lectern_layer *layers, size_t depth, const void *inputs, size_t count,
                     void *outputs, void *const scratch[2]) {
    const size_t columns = layers[0].inputs, results = layers[depth - 1].units;
    for (size_t first = 0; first < count; first += (size_t)TILE * LANES) {
        size_t width = min(vectors_for(count - first), TILE);
        for (size_t v = 0, row = first; v < width; v++, row += LANES)
            rows_to_tile((const real *)inputs + row * columns, count - row, columns,
                         (vector *)scratch[0] + v, width);
        for (size_t l = 0; l < depth; l++)
            predict_layer(&layers[l], width, scratch[l % 2], scratch[(l + 1) % 2]);
        for (size_t v = 0, row = first; v < width; v++, row += LANES)
            tile_to_rows((vector *)scratch[depth % 2] + v, width, (real *)outputs + row * results,
                         count - row, results);
    }
}
