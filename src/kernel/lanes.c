/* Online backpropagation with one run in each lane. As in train.c, an example's change rides on the
 * next one's forward pass. No number ever passes from one lane to another. */
#include "kernel/weave.h" /* first */

#include "kernel/lanes.h"

#define RUN_IN_EACH_LANE
#include "kernel/loss.h"
#include "kernel/matrix.h"
#include "kernel/slab.h"
#include "kernel/subnormals.h"
#include "kernel/variant.h"

enum { BLOCK = REGISTERS / 4 }; /* units whose sums and steps fit in the registers */

/* One of a layer's two products. Forward it makes summed inputs from inputs, and may first change
 * each weight. Back it makes the inputs' errors from the deltas. */
typedef struct {
    const lectern_lane_layer *part;
    const real *operand, *last_input;
    real *results;
} pass;

INLINE matrix weights_of(const lectern_lane_layer *part) {
    const lectern_layer *layer = &part->layer;
    return (matrix){.weights = layer->weights,
                    .velocity = part->descent.weight_velocity,
                    .rows = layer->rows,
                    .columns = layer->stride,
                    .stride = layer->stride * LANES,
                    .momentum = load(part->momenta),
                    .shrink = load(part->shrinks)};
}

INLINE matrix biases_of(const lectern_lane_layer *part) {
    return (matrix){.weights = part->layer.biases,
                    .velocity = part->descent.bias_velocity,
                    .momentum = load(part->momenta)};
}

/* A result for each of `width` columns, as combine_rows adds them. */
INLINE void sum_columns(bool forward, bool split, change_kind kind, int width, const pass *p,
                        size_t column) {
    matrix m = weights_of(p->part);
    const matrix biases = biases_of(p->part);
    const size_t first = column * LANES;
    m.row_factors = p->last_input;
    vector steps[WIDEST_BLOCK], sums[WIDEST_BLOCK];
    UNROLLED for (int v = 0; v < width; v++) steps[v] =
        kind == UNCHANGED ? broadcast(0)
                          : NUMBER_AT((real *)p->part->layer.steps + first, (size_t)v);
    add_rows(split, kind, width, &m, first, steps, p->operand, sums);
    real *results = p->results;
    const real biased = p->part->layer.biased;
    UNROLLED for (int v = 0; v < width; v++) {
        const size_t at = first + (size_t)v * LANES;
        if (forward) sums[v] += changed_biases(kind, &biases, at, biased, steps[v]);
        store(results + at, sums[v]);
    }
}

INLINE void sum_all_columns(bool forward, change_kind kind, const pass *p) {
    const size_t columns = p->part->layer.stride;
    for (size_t column = 0, width; column < columns; column += width) {
        width = next_block(columns - column, BLOCK);
        if (splits_rows(columns))
            WITH_CONSTANT(WIDTH, width, BLOCK, sum_columns(forward, true, kind, WIDTH, p, column));
        else
            WITH_CONSTANT(WIDTH, width, BLOCK, sum_columns(forward, false, kind, WIDTH, p, column));
    }
}

/* Adds `count` of a row's terms from `column` on to the partial sums, or starts those with them. */
INLINE void add_terms(bool forward, change_kind kind, bool starts, int count, const matrix *m,
                      const pass *p, size_t row, size_t column, vector step, vector *sums) {
    UNROLLED for (int k = 0; k < WIDEST; k++) {
        if (k >= count) break;
        const size_t at = (column + (size_t)k) * LANES;
        const vector last = kind == UNCHANGED ? step : load(p->last_input + at),
                     term = load(p->operand + at);
        const vector weights = changed_weights(kind, m, row * m->stride + at, step, last);
        if (starts)
            sums[k] = weights * term;
        else
            sums[k] = forward ? sums[k] + weights * term : multiply_add(weights, term, sums[k]);
    }
}

/* A result for each row, as dot_rows and sum.h add them. `rest` terms follow the whole rounds of
 * WIDEST. */
INLINE void sum_rows(bool forward, change_kind kind, bool is_long, int rest, const pass *shared) {
    const pass p = *shared;
    const matrix m = weights_of(p.part), biases = biases_of(p.part);
    const real *steps = p.part->layer.steps, biased = p.part->layer.biased;
    ROLLED for (size_t row = 0; row < m.rows; row++) {
        const vector step = kind == UNCHANGED ? broadcast(0) : NUMBER_AT(steps, row);
        vector sums[WIDEST];
        add_terms(forward, kind, true, is_long ? WIDEST : rest, &m, &p, row, 0, step, sums);
        if (is_long) {
            size_t column = WIDEST;
            ROLLED for (; column + WIDEST < m.columns; column += WIDEST)
                add_terms(forward, kind, false, WIDEST, &m, &p, row, column, step, sums);
            add_terms(forward, kind, false, rest, &m, &p, row, column, step, sums);
        }
        UNROLLED for (int half = WIDEST / 2; half > 0; half /= 2) {
            UNROLLED for (int k = 0; k < half; k++) {
                if (is_long || k + half < rest) sums[k] += sums[k + half];
            }
        }
        if (forward) sums[0] += changed_biases(kind, &biases, row * LANES, biased, step);
        store(p.results + row * LANES, sums[0]);
    }
}

INLINE void sum_all_rows(bool forward, change_kind kind, const pass *p) {
    const size_t columns = p->part->layer.stride;
    if (columns > WIDEST)
        sum_rows(forward, kind, true, (int)((columns - 1) % WIDEST + 1), p);
    else
        WITH_CONSTANT(REST, columns, WIDEST, sum_rows(forward, kind, false, REST, p));
}

NOINLINE void forward_wide(change_kind kind, const pass *p) {
    WITH_CONSTANT(KIND, kind, MOMENTUM, sum_all_columns(true, (change_kind)KIND, p));
}

NOINLINE void forward_tall(change_kind kind, const pass *p) {
    WITH_CONSTANT(KIND, kind, MOMENTUM, sum_all_rows(true, (change_kind)KIND, p));
}

NOINLINE void backward_wide(const pass *p) {
    sum_all_rows(false, UNCHANGED, p);
}

NOINLINE void backward_tall(const pass *p) {
    sum_all_columns(false, UNCHANGED, p);
}

INLINE vector masked(vector v, lane_bits mask) {
    return (vector)((lane_bits)v & mask);
}

/* Turns summed inputs into values, and fills the slopes. Both are zero past a run's own units. */
INLINE lane_bits activate_with(lectern_activation activation, const lectern_lane_layer *part,
                               vector *values) {
    const lectern_layer *layer = &part->layer;
    const size_t count = layer->units;
    vector *slopes = layer->slopes, left = load(part->units);
    lane_bits marks = {0};
    ROLLED for (size_t unit = 0; unit < count; unit++, left -= 1) {
        const response r = activate(activation, layer, values[unit]);
        marks |= overflow_marks(values[unit]);
        values[unit] = masked(r.value, left > 0);
        slopes[unit] = masked(r.slope, left > 0);
    }
    return marks;
}

INLINE lane_bits activate_layer(const lectern_lane_layer *part, vector *values) {
    switch (part->layer.activation) {
#define ACTIVATE_WITH(id, ...)                                                                     \
    case id: return activate_with(id, part, values);
        LECTERN_EACH_ACTIVATION(ACTIVATE_WITH)
    }
    __builtin_unreachable();
}

/* Returns the overflow marks. */
INLINE lane_bits forward(const lectern_lanes *lanes, bool has_change) {
    const size_t turn = lanes->turn;
    pass p = {.operand = lanes->inputs[turn], .last_input = lanes->inputs[!turn]};
    lane_bits marks = {0};
    for (p.part = lanes->layers; p.part < lanes->layers + lanes->depth; p.part++) {
        const lectern_layer *layer = &p.part->layer;
        p.results = layer->values[turn];
        (layer->row_per_unit ? forward_tall : forward_wide)(
            has_change ? change_for(&p.part->descent) : UNCHANGED, &p);
        marks |= activate_layer(p.part, (vector *)p.results);
        if (layer->activation == LECTERN_SOFTMAX) KERNEL(softmax_slab)
        (&(slab_shape){LANES, 1, LANES}, layer->units, p.results, p.results);
        p.operand = p.results;
        p.last_input = layer->values[!turn];
    }
    return marks;
}

INLINE void start_deltas(const lectern_lanes *lanes, lectern_loss loss, size_t turn) {
    const lectern_lane_layer *part = &lanes->layers[lanes->depth - 1];
    const lectern_layer *layer = &part->layer;
    const size_t count = layer->units;
    const bool is_softmax = layer->activation == LECTERN_SOFTMAX;
    const vector *z = layer->values[turn], *slopes = is_softmax ? z : layer->slopes;
    const vector *y = lanes->targets[turn], minus_rate = load(part->minus_rates);
    vector *deltas = layer->deltas, *steps = layer->steps, all_deltas = broadcast(0);
    for (size_t unit = 0; unit < count; unit++) {
        const response r = {z[unit], slopes[unit]};
        const vector delta = penalize(loss, layer->activation, r.value, r, y[unit]).delta;
        deltas[unit] = delta;
        steps[unit] = delta * minus_rate;
        all_deltas += delta;
    }
    for (size_t unit = 0; is_softmax && unit < count; unit++) { /* see loss.h */
        deltas[unit] -= z[unit] * all_deltas;
        steps[unit] = deltas[unit] * minus_rate;
    }
}

INLINE void backward(const lectern_lanes *lanes, size_t turn) {
    if (lanes->loss == LECTERN_SQUARED)
        start_deltas(lanes, LECTERN_SQUARED, turn);
    else
        start_deltas(lanes, lanes->loss, turn);
    for (const lectern_lane_layer *part = &lanes->layers[lanes->depth - 1]; part > lanes->layers;
         part--) {
        const lectern_layer *before = &part[-1].layer;
        const pass p = {part, part->layer.deltas, .results = before->deltas};
        (part->layer.row_per_unit ? backward_tall : backward_wide)(&p);
        const size_t count = before->units;
        const vector *slopes = before->slopes, minus_rate = load(part[-1].minus_rates);
        vector *deltas = before->deltas, *steps = before->steps;
        for (size_t unit = 0; unit < count; unit++) {
            steps[unit] = deltas[unit] * (slopes[unit] * minus_rate);
            if (before != &lanes->layers->layer) deltas[unit] *= slopes[unit];
        }
    }
}

/* Brings each run's next example into its lane. */
INLINE void take_examples(lectern_lanes *lanes) {
    const size_t inputs = lanes->layers->layer.inputs,
                 outputs = lanes->layers[lanes->depth - 1].layer.units;
    const real *input_rows[LANES], *target_rows[LANES];
    UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
        lectern_lane_examples *e = &lanes->examples[lane];
        const size_t row = *e->order++;
        input_rows[lane] = (const real *)e->inputs + row * e->input_count;
        target_rows[lane] = (const real *)e->targets + row * outputs;
    }
    for (const lectern_lane_examples *e = lanes->examples;
         lanes->is_far && e < lanes->examples + LANES; e++) {
        if (e->order + 1 >= e->end) continue;
        prefetch_row((const real *)e->inputs + e->order[1] * e->input_count, inputs);
        prefetch_row((const real *)e->targets + e->order[1] * outputs, outputs);
    }
    lanes->turn = !lanes->turn;
    vector *lines = lanes->inputs[lanes->turn], left = load(lanes->input_counts);
    gather_columns((lane_rows){true, .list = input_rows}, inputs, (real *)lines, LANES);
    gather_columns((lane_rows){true, .list = target_rows}, outputs, lanes->targets[lanes->turn],
                   LANES);
    for (size_t input = 0; input < inputs; input++, left -= 1)
        lines[input] = masked(lines[input], left > 0);
}

size_t KERNEL(train_lanes)(lectern_lanes *lanes, size_t count) {
    const lectern_modes modes = lectern_flush_subnormals();
    lane_bits overflowed;
    size_t steps = 0;
    do {
        take_examples(lanes);
        if (count > 0) {
            backward(lanes, !lanes->turn);
            steps++;
        }
        overflowed = has_overflowed(forward(lanes, count > 0));
    } while (steps < count && !in_any_lane(overflowed));
    lectern_set_modes(modes);
    lanes->overflowed = 0;
    for (size_t lane = 0; in_any_lane(overflowed) && lane < LANES; lane++)
        if (overflowed[lane]) lanes->overflowed |= 1U << lane;
    return steps;
}
