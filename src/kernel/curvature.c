/* Second derivatives of the loss. Each step of backpropagation is differentiated along a direction
 * (Pearlmutter, "Fast exact multiplication by the Hessian"). */
#include "kernel/curvature.h"

#include "kernel/loss.h"
#include "kernel/product.h"
#include "kernel/slab.h"
#include "kernel/variant.h"

enum { PITCH = PREDICTED_AT_ONCE, VECTORS = PITCH / LANES };

/* A layer's weights, or their part of the direction. */
typedef struct {
    const real *values;
    size_t units, inputs, unit_stride, input_stride;
} layer_matrix;

static layer_matrix weights_of(const lectern_layer *layer) {
    return (layer_matrix){layer->weights, layer->units, layer->inputs, lectern_unit_stride(layer),
                          lectern_input_stride(layer)};
}

static layer_matrix direction_of(const lectern_curvature *c, size_t l) {
    return (layer_matrix){(const real *)c->direction + c->parts[l].offset, c->layers[l].units,
                          c->layers[l].inputs, c->parts[l].stride, 1};
}

/* Multiplies lines by a matrix: from the inputs to the units, or else `back`. */
static void carry(product_kind kind, bool back, layer_matrix m, const void *lines, void *result) {
    const product p = {.kind = kind,
                       .terms = back ? m.units : m.inputs,
                       .factors = m.values,
                       .factor_row_stride = back ? m.input_stride : m.unit_stride,
                       .factor_term_stride = back ? m.unit_stride : m.input_stride,
                       .rows = lines,
                       .row_stride = PITCH,
                       .result = result,
                       .result_stride = PITCH};
    KERNEL(multiply)(&p, 0, back ? m.inputs : m.units, VECTORS);
}

/* Leaves a layer's summed inputs and their changes where the next layer's inputs will be. */
static void sum_layer(const lectern_curvature *c, const slab_shape *shape, size_t l) {
    const lectern_layer *layer = &c->layers[l];
    const lectern_curved_layer *part = &c->parts[l];
    for (size_t v = 0; v < VECTORS; v++)
        ((vector *)part->inputs)[layer->inputs * VECTORS + v] =
            broadcast(layer->biased || c->by_inputs ? 1 : 0);
    KERNEL(sum_slab)(shape, layer, part->inputs, part[1].inputs, 0, layer->units);
    layer_matrix with_biases = direction_of(c, l);
    with_biases.inputs++;
    carry(SET, false, with_biases, part->inputs, part[1].input_changes);
    if (l > 0) carry(ADD, false, weights_of(layer), part->input_changes, part[1].input_changes);
}

static void activate_hidden(const lectern_layer *layer, const lectern_curved_layer *part) {
    vector *values = part[1].inputs, *changes = part[1].input_changes;
    vector *slopes = part->slopes, *slope_changes = part->slope_changes;
    for (size_t i = 0; i < layer->units * VECTORS; i++) {
        const response r = KERNEL(respond)(layer, values[i]);
        slopes[i] = r.slope;
        slope_changes[i] = second_derivative(layer, values[i], r) * changes[i];
        values[i] = r.value;
        changes[i] *= r.slope;
    }
}

static void start_deltas(const lectern_layer *layer, const lectern_curved_layer *part,
                         lectern_loss loss, const vector *y) {
    const vector *u = part[1].inputs, *changes = part[1].input_changes;
    vector *deltas = part->deltas, *delta_changes = part->delta_changes;
    for (size_t i = 0; i < layer->units * VECTORS; i++) {
        const response r = KERNEL(respond)(layer, u[i]);
        const vector bend = second_derivative(layer, u[i], r);
        deltas[i] = penalize(loss, layer->activation, u[i], r, y[i]).delta;
        delta_changes[i] = second_derivative_of_loss(loss, r, bend, y[i]) * changes[i];
    }
}

/* The same under softmax, in the terms of loss.h. */
static void start_softmax_deltas(size_t units, const lectern_curved_layer *part, lectern_loss loss,
                                 const vector *y) {
    vector *z = part[1].inputs, *changes = part[1].input_changes;
    vector *deltas = part->deltas, *delta_changes = part->delta_changes;
    KERNEL(softmax_slab)(&(slab_shape){PITCH, VECTORS, PITCH}, units, (real *)z, (real *)z);
    const size_t end = units * VECTORS;
    for (size_t v = 0; v < VECTORS; v++) {
        vector mean_change = broadcast(0), sum = broadcast(0), sum_change = broadcast(0);
        for (size_t i = v; i < end; i += VECTORS) mean_change += z[i] * changes[i];
        for (size_t i = v; i < end; i += VECTORS) {
            const response r = {z[i], z[i]};
            changes[i] -= mean_change; /* which makes it the change of log z */
            deltas[i] = penalize(loss, LECTERN_SOFTMAX, z[i], r, y[i]).delta;
            delta_changes[i] = second_derivative_of_loss(loss, r, z[i], y[i]) * changes[i];
            sum += deltas[i];
            sum_change += delta_changes[i];
        }
        for (size_t i = v; i < end; i += VECTORS) {
            deltas[i] -= z[i] * sum;
            delta_changes[i] -= z[i] * (changes[i] * sum + sum_change);
        }
    }
}

/* Carries a layer's deltas and their changes to the layer before it. */
static void carry_deltas(const lectern_curvature *c, size_t l) {
    const lectern_curved_layer *part = &c->parts[l];
    const vector *slopes = part[-1].slopes, *slope_changes = part[-1].slope_changes;
    vector *deltas = part[-1].deltas, *changes = part[-1].delta_changes;
    carry(SET, true, weights_of(&c->layers[l]), part->deltas, deltas);
    carry(SET, true, weights_of(&c->layers[l]), part->delta_changes, changes);
    carry(ADD, true, direction_of(c, l), part->deltas, changes);
    for (size_t i = 0; i < c->layers[l].inputs * VECTORS; i++) {
        changes[i] = changes[i] * slopes[i] + deltas[i] * slope_changes[i];
        deltas[i] *= slopes[i];
    }
}

/* Adds to each row of the result the examples' rows, each times its number in that row's line. */
static void add_rows_times(const lectern_curvature *c, size_t examples, size_t stride,
                           const void *lines, size_t count, real *result) {
    const product p = {.kind = ADD,
                       .terms = examples,
                       .factors = lines,
                       .factor_row_stride = PITCH,
                       .factor_term_stride = 1,
                       .rows = c->rows,
                       .row_stride = stride,
                       .result = result,
                       .result_stride = stride};
    KERNEL(multiply)(&p, 0, count, stride / LANES);
}

static void add_gradient_changes(const lectern_curvature *c, const slab_shape *shape) {
    for (size_t l = 0; l < c->depth; l++) {
        const lectern_curved_layer *part = &c->parts[l];
        const size_t units = c->layers[l].units, stride = part->stride;
        real *result = (real *)c->result + part->offset;
        KERNEL(slab_to_rows)(shape, part->inputs, stride, c->rows, stride);
        add_rows_times(c, shape->count, stride, part->delta_changes, units, result);
        if (l == 0) continue; /* the first inputs do not change */
        KERNEL(slab_to_rows)(shape, part->input_changes, stride, c->rows, stride);
        add_rows_times(c, shape->count, stride, part->deltas, units, result);
    }
}

static void add_changes_by_inputs(const lectern_curvature *c, const slab_shape *shape) {
    const size_t stride = c->parts[c->layer].stride;
    KERNEL(slab_to_rows)(shape, c->parts[c->layer].inputs, stride, c->rows, stride);
    real *result = c->result;
    vector *lines = c->lines;
    for (size_t l = c->layer; l < c->depth; l++) {
        const lectern_curved_layer *part = &c->parts[l];
        const vector *inputs = part->inputs, *changes = part->input_changes;
        const size_t count = c->layers[l].inputs + 1;
        for (size_t unit = l == c->layer ? c->unit : 0; unit < c->layers[l].units; unit++) {
            const vector *delta = (const vector *)part->deltas + unit * VECTORS;
            const vector *delta_change = (const vector *)part->delta_changes + unit * VECTORS;
            for (size_t i = 0; i < count * VECTORS; i++)
                lines[i] = delta_change[i % VECTORS] * inputs[i] + delta[i % VECTORS] * changes[i];
            add_rows_times(c, shape->count, stride, lines, count, result);
            result += count * stride;
        }
    }
}

void KERNEL(curve)(const lectern_curvature *c, const lectern_examples *examples) {
    const slab_shape shape = {examples->count, VECTORS, PITCH};
    const size_t last = c->depth - 1, inputs = c->layers[0].inputs, outputs = c->layers[last].units;
    real *first_lines = c->parts[0].inputs;
    KERNEL(rows_to_slab)(&shape, examples->inputs, nullptr, inputs, first_lines);
    memset(first_lines + inputs * PITCH, 0, (c->parts[0].stride - inputs) * PITCH * sizeof(real));
    KERNEL(rows_to_slab)(&shape, examples->targets, nullptr, outputs, c->targets);
    for (size_t l = 0; l < c->depth; l++) {
        sum_layer(c, &shape, l);
        if (l < last) activate_hidden(&c->layers[l], &c->parts[l]);
    }
    if (c->layers[last].activation == LECTERN_SOFTMAX)
        start_softmax_deltas(outputs, &c->parts[last], examples->loss, c->targets);
    else
        start_deltas(&c->layers[last], &c->parts[last], examples->loss, c->targets);
    for (size_t l = last; l > 0; l--) carry_deltas(c, l);
    if (c->by_inputs)
        add_changes_by_inputs(c, &shape);
    else
        add_gradient_changes(c, &shape);
}
