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

enum { BLOCK = REGISTERS / 4 };     /* units whose sums and steps fit in the registers */
enum { ACTIVATED = REGISTERS / 8 }; /* units that are woven, which here have masks too */

/* One of a layer's two products. Forward it makes summed inputs from inputs, and may first change
 * each weight. Back it makes the deltas and steps of the layer before from the deltas. */
typedef struct {
    const lectern_lane_layer *part;
    const real *operand, *last_input;
    real *results;
    /* Only on the way back: these belong to the layer before. */
    const real *slopes;
    real *steps;
    vector minus_rate;
} pass;

INLINE void store_result(bool forward, const pass *p, size_t at, vector sum) {
    if (forward) {
        store(p->results + at, sum);
        return;
    }
    const vector slope = load(p->slopes + at);
    store(p->steps + at, sum * (slope * p->minus_rate));
    store(p->results + at, sum * slope);
}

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
    const real biased = p->part->layer.biased;
    UNROLLED for (int v = 0; v < width; v++) {
        const size_t at = first + (size_t)v * LANES;
        if (forward) sums[v] += changed_biases(kind, &biases, at, biased, steps[v]);
        store_result(forward, p, at, sums[v]);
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
        store_result(forward, &p, row * LANES, sums[0]);
    }
}

INLINE void sum_all_rows(bool forward, change_kind kind, const pass *p) {
    const size_t columns = p->part->layer.stride;
    if (columns > WIDEST)
        sum_rows(forward, kind, true, (int)((columns - 1) % WIDEST + 1), p);
    else
        WITH_CONSTANT(REST, columns, WIDEST, sum_rows(forward, kind, false, REST, p));
}

INLINE pass forward_pass(const lectern_lane_layer *part, size_t turn) {
    return (pass){part, part->inputs[turn], part->inputs[!turn],
                  .results = part->layer.values[turn]};
}

INLINE pass backward_pass(const lectern_lane_layer *part) {
    const lectern_layer *before = &part[-1].layer;
    return (pass){part,
                  part->layer.deltas,
                  .results = before->deltas,
                  .slopes = before->slopes,
                  .steps = before->steps,
                  .minus_rate = load(part[-1].minus_rates)};
}

NOINLINE void forward_wide(const lectern_lane_layer *part, size_t turn) {
    const pass p = forward_pass(part, turn);
    WITH_CONSTANT(KIND, part->change, MOMENTUM, sum_all_columns(true, (change_kind)KIND, &p));
}

NOINLINE void forward_tall(const lectern_lane_layer *part, size_t turn) {
    const pass p = forward_pass(part, turn);
    WITH_CONSTANT(KIND, part->change, MOMENTUM, sum_all_rows(true, (change_kind)KIND, &p));
}

NOINLINE void backward_wide(const lectern_lane_layer *part) {
    const pass p = backward_pass(part);
    sum_all_rows(false, UNCHANGED, &p);
}

NOINLINE void backward_tall(const lectern_lane_layer *part) {
    const pass p = backward_pass(part);
    sum_all_columns(false, UNCHANGED, &p);
}

INLINE vector masked(vector v, lane_bits mask) {
    return (vector)((lane_bits)v & mask);
}

/* Turns `count` summed inputs into values, and fills their slopes. `left` is how many of these
 * units each run has, and both are zero past those. */
INLINE lane_bits activate_units(lectern_activation activation, int count,
                                const lectern_layer *layer, vector *values, vector *slopes,
                                vector left) {
    lane_bits marks = {};
    response responses[ACTIVATED];
    UNROLLED for (int i = 0; i < count; i++) {
        responses[i] = activate(activation, layer, values[i]);
        marks |= overflow_marks(values[i]);
    }
    UNROLLED for (int i = 0; i < count; i++) {
        values[i] = masked(responses[i].value, left > (real)i);
        slopes[i] = masked(responses[i].slope, left > (real)i);
    }
    return marks;
}

INLINE lane_bits activate_with(lectern_activation activation, const lectern_lane_layer *part,
                               vector *values) {
    const lectern_layer *layer = &part->layer;
    const size_t count = layer->units;
    vector *slopes = layer->slopes, left = load(part->units);
    lane_bits marks = {};
    size_t unit = 0;
    ROLLED for (; unit + ACTIVATED <= count; unit += ACTIVATED, left -= ACTIVATED) marks |=
        activate_units(activation, ACTIVATED, layer, values + unit, slopes + unit, left);
    ROLLED for (; unit < count; unit++, left -= 1) marks |=
        activate_units(activation, 1, layer, values + unit, slopes + unit, left);
    return marks;
}

#define ACTIVATE_WITH(id, ...)                                                                     \
    NOINLINE lane_bits activate_##id(const lectern_lane_layer *part, vector *values) {             \
        return activate_with(id, part, values);                                                    \
    }
LECTERN_EACH_ACTIVATION(ACTIVATE_WITH)
static lane_bits (*const ACTIVATE[])(const lectern_lane_layer *,
                                     vector *) = {LECTERN_EACH_ACTIVATION(ACTIVATE_ENTRY)};

/* Returns the overflow marks. */
INLINE lane_bits finish_layer(const lectern_lanes *lanes, size_t l) {
    const lectern_layer *layer = &lanes->layers[l].layer;
    real *values = layer->values[lanes->turn];
    const lane_bits marks = ACTIVATE[layer->activation](&lanes->layers[l], (vector *)values);
    if (layer->activation == LECTERN_SOFTMAX) {
        const slab_shape shape = {LANES, 1, LANES};
        KERNEL(softmax_slab)(&shape, layer->units, values, values);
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
        if (part->layer.row_per_unit)
            backward_tall(part);
        else
            backward_wide(part);
    }
}

/* Brings each run's next example into its lane. */
INLINE void take_examples(lectern_lanes *lanes) {
    const size_t inputs = lanes->layers->layer.inputs,
                 outputs = lanes->layers[lanes->depth - 1].layer.units;
    const real *input_rows[LANES], *target_rows[LANES];
    UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
        lectern_lane_examples *e = &lanes->examples[lane];
        size_t row = *e->order++;
        ADVANCE(row, 0); /* vector instructions would be slower here */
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
    vector *lines = lanes->layers->inputs[lanes->turn], left = load(lanes->input_counts);
    gather_columns((lane_rows){true, .list = input_rows}, 0, inputs, (real *)lines, LANES);
    gather_columns((lane_rows){true, .list = target_rows}, 0, outputs, lanes->targets[lanes->turn],
                   LANES);
    left -= (real)lanes->least_inputs;
    for (size_t input = lanes->least_inputs; input < inputs; input++, left -= 1)
        lines[input] = masked(lines[input], left > 0);
}

static void set_changes(lectern_lanes *teams, size_t team_count, bool learns) {
    for (size_t t = 0; t < team_count; t++)
        for (lectern_lane_layer *part = teams[t].layers; part < teams[t].layers + teams->depth;
             part++)
            part->change = learns ? (int)change_for(&part->descent) : UNCHANGED;
}

/* Each stage waits for the one before, so the teams take turns at it. */
size_t KERNEL(train_lanes)(lectern_lanes *teams, size_t team_count, size_t count) {
    const lectern_modes modes = lectern_flush_subnormals();
    lane_bits marks[LECTERN_MAX_TEAMS] = {}, all_marks = {};
    size_t steps = 0;
    if (count == 0) set_changes(teams, team_count, false);
    do {
        ROLLED for (size_t t = 0; t < team_count; t++) {
            take_examples(&teams[t]);
            if (count > 0) backward(&teams[t], !teams[t].turn);
        }
        steps += count > 0;
        for (size_t l = 0; l < teams->depth; l++) {
            ROLLED for (size_t t = 0; t < team_count; t++) {
                const lectern_lane_layer *part = &teams[t].layers[l];
                if (part->layer.row_per_unit)
                    forward_tall(part, teams[t].turn);
                else
                    forward_wide(part, teams[t].turn);
            }
            ROLLED for (size_t t = 0; t < team_count; t++) {
                marks[t] |= finish_layer(&teams[t], l);
                all_marks |= marks[t];
            }
        }
    } while (steps < count && !in_any_lane(has_overflowed(all_marks)));
    lectern_set_modes(modes);
    if (count == 0) set_changes(teams, team_count, true);
    for (size_t t = 0; t < team_count; t++) {
        const lane_bits overflowed = has_overflowed(marks[t]);
        teams[t].overflowed = 0;
        for (size_t lane = 0; in_any_lane(overflowed) && lane < LANES; lane++)
            if (overflowed[lane]) teams[t].overflowed |= 1U << lane;
    }
    return steps;
}
