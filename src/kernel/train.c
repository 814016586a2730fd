/* Online backpropagation.
 *
 * A step finds the deltas and leaves the weights alone. The next step's forward pass applies the
 * change to each weight as it reads it, and one last pass applies the last change. The arithmetic
 * is that of separate passes, so the bits do not depend on where a run is cut. */
#include "kernel/stage.h"
#include "kernel/subnormals.h"
#include "kernel/variant.h"

/* What differs from one example to the next. */
typedef struct {
    const real *input, *last_input;
    const real *target; /* nullptr unless the layer's deltas are wanted at once */
    real *values;
} pass;

/* Turns the derivatives of the loss by a vector of hidden units' values into deltas and steps. */
INLINE void set_deltas(const stage *s, size_t unit, vector errors, vector slopes) {
    store((real *)s->layer->deltas + unit, errors * slopes);
    store((real *)s->layer->steps + unit, errors * (slopes * s->minus_rate));
}

/* Takes a vector of units from summed inputs to outputs. */
INLINE void activate_with(lectern_activation activation, const stage *s, const pass *p, size_t unit,
                          vector sums) {
    const lectern_layer *layer = s->layer;
    response r = activate(activation, layer, sums);
    store(p->values + unit, r.value);
    size_t live = layer->units - unit;
    if (p->target) {
        const vector deltas = first_lanes(r.value - load(p->target + unit), live) * r.slope;
        store((real *)layer->deltas + unit, deltas);
        store((real *)layer->steps + unit, deltas * s->minus_rate);
    } else {
        store((real *)layer->slopes + unit, first_lanes(r.slope, live));
    }
}

#define ACTIVATE_WITH(id, ...)                                                                     \
    NOINLINE void activate_##id(const stage *s, const pass *p, size_t unit, vector sums) {         \
        activate_with(id, s, p, unit, sums);                                                       \
    }
LECTERN_EACH_FUSED_ACTIVATION(ACTIVATE_WITH)
static void (*const ACTIVATE[])(const stage *, const pass *, size_t,
                                vector) = {LECTERN_EACH_FUSED_ACTIVATION(ACTIVATE_ENTRY)};

/* The same for `count` vectors, from their weighted sums. Returns their overflow marks. */
INLINE lane_bits finish_units(change_kind kind, int count, const stage *s, const pass *p,
                              size_t unit, vector *sums) {
    lane_bits marks = {};
    UNROLLED for (int v = 0; v < count; v++) {
        const size_t at = unit + (size_t)v * LANES;
        sums[v] +=
            changed_biases(kind, &s->biases, at, s->biased, load((real *)s->layer->steps + at));
        marks |= overflow_marks(sums[v]);
    }
    UNROLLED for (int v = 0; v < count; v++) {
        ACTIVATE[s->activation](s, p, unit + (size_t)v * LANES, sums[v]);
    }
    return marks;
}

/* A block of a layer that has a row for each unit. */
NOINLINE lane_bits forward_tall(change_kind kind, size_t height, const stage *s, const pass *p,
                                size_t unit) {
    matrix m = s->weights;
    m.row_factors = s->layer->steps;
    vector sums;
    WITH_CONSTANT(KIND, kind, MOMENTUM,
                  WITH_CONSTANT(HEIGHT, height, LANES,
                                sums = dot_rows(false, (change_kind)KIND, HEIGHT, &m, unit,
                                                p->last_input, p->input)));
    /* The lanes past the last unit hold parts of sums, which must not pass for an overflow. */
    return (lane_bits)first_lanes((vector)finish_units(kind, 1, s, p, unit, &sums), height);
}

INLINE lane_bits forward_columns(change_kind kind, int width, const stage *s, const pass *p,
                                 size_t unit) {
    matrix m = s->weights;
    m.row_factors = p->last_input;
    vector steps[WIDEST_BLOCK], sums[WIDEST_BLOCK];
    UNROLLED for (int v = 0; v < width; v++) {
        steps[v] = load((real *)s->layer->steps + unit + (size_t)v * LANES);
    }
    combine_rows(kind, width, &m, unit, steps, p->input, sums);
    return finish_units(kind, width, s, p, unit, sums);
}

/* A block of a layer that has a row for each input. */
NOINLINE lane_bits forward_wide(change_kind kind, size_t width, const stage *s, const pass *p,
                                size_t unit) {
    WITH_CONSTANT(KIND, kind, MOMENTUM,
                  WITH_CONSTANT(WIDTH, width, WIDEST_BLOCK,
                                return forward_columns((change_kind)KIND, WIDTH, s, p, unit)));
}

INLINE lane_bits forward_layer(const stage *s, const pass *p) {
    const change_kind kind = p->last_input ? s->kind : UNCHANGED;
    const size_t units = s->layer->units;
    lane_bits marks = {};
    if (s->layer->row_per_unit) {
        for (size_t unit = 0; unit < units; unit += LANES)
            marks |= forward_tall(kind, min(units - unit, LANES), s, p, unit);
    } else {
        for (size_t unit = 0, width; unit < units; unit += width * LANES) {
            width = next_block(vectors_for(units - unit), WIDEST_BLOCK);
            marks |= forward_wide(kind, width, s, p, unit);
        }
    }
    return marks;
}

INLINE void backward_columns(int width, const stage *s, size_t unit) {
    vector errors[WIDEST_BLOCK];
    combine_rows(UNCHANGED, width, &s->weights, unit, nullptr, s->layer->deltas, errors);
    UNROLLED for (int v = 0; v < width; v++, unit += LANES) {
        set_deltas(s - 1, unit, errors[v], load((real *)s[-1].layer->slopes + unit));
    }
}

NOINLINE void backward_wide(size_t width, const stage *s, size_t unit) {
    WITH_CONSTANT(WIDTH, width, WIDEST_BLOCK, backward_columns(WIDTH, s, unit));
}

NOINLINE void backward_tall(size_t height, const stage *s, size_t unit) {
    vector errors;
    WITH_CONSTANT(
        HEIGHT, height, LANES,
        errors = dot_rows(true, UNCHANGED, HEIGHT, &s->weights, unit, nullptr, s->layer->deltas));
    set_deltas(s - 1, unit, errors, load((real *)s[-1].layer->slopes + unit));
}

/* Carries a stage's deltas to the stage before it. */
INLINE void backward_layer(const stage *s) {
    const size_t units = s->layer->inputs;
    if (s->layer->row_per_unit) {
        for (size_t unit = 0, width; unit < units; unit += width * LANES) {
            width = next_block(vectors_for(units - unit), WIDEST_BLOCK);
            backward_wide(width, s, unit);
        }
    } else {
        for (size_t unit = 0; unit < units; unit += LANES)
            backward_tall(min(units - unit, LANES), s, unit);
    }
}

/* One example's way through the network. */
typedef struct {
    const real *input;
    const real *last_input; /* whose change is still to be applied, or nullptr */
    size_t turn;            /* which of the layers' `values` it fills */
    const real *target;     /* nullptr if no deltas are wanted */
    lectern_loss loss;
    const real *kept; /* this and the next are as for find_deltas */
    double *sum;
} visit;

INLINE void drop_out(const lectern_layer *layer, real *values, const real *kept) {
    real *slopes = layer->slopes;
    for (size_t unit = 0; unit < layer->units; unit += LANES) {
        store(values + unit, load(values + unit) * load(kept + unit));
        store(slopes + unit, load(slopes + unit) * load(kept + unit));
    }
}

/* Returns false if the network has diverged. If `plain`, no stage may be finished apart. */
INLINE bool forward_pass(bool plain, const stage *stages, size_t depth, visit v) {
    lane_bits marks = {};
    for (size_t l = 0; l < depth; l++) {
        const stage *s = &stages[l];
        const bool apart = !plain && s->apart;
        const real *target = l + 1 == depth ? v.target : nullptr;
        pass p = {v.input, v.last_input, apart ? nullptr : target, s->layer->values[v.turn]};
        marks |= forward_layer(s, &p);
        if (apart && target) KERNEL(penalize_layer)(s, p.values, target, v.loss, v.sum);
        if (apart && !target) KERNEL(activate_layer)(s->layer, p.values);
        if (v.kept && l + 1 < depth) {
            drop_out(s->layer, p.values, v.kept);
            v.kept += vectors_for(s->layer->units) * LANES;
        }
        v.input = p.values;
        if (v.last_input) v.last_input = s->layer->values[!v.turn];
    }
    return !in_any_lane(has_overflowed(marks));
}

/* Without a `descent` every layer is frozen. A product's own pass can only take the squared loss's
 * derivative, so anything more needs `loss_apart`. */
INLINE void set_stages(stage *stages, const lectern_layer *layers, const lectern_descent *descent,
                       size_t depth, bool loss_apart) {
    static const lectern_descent FROZEN = {};
    for (size_t l = 0; l < depth; l++) {
        const bool apart = !is_fused(layers[l].activation) || (l + 1 == depth && loss_apart);
        set_stage(&stages[l], &layers[l], descent ? &descent[l] : &FROZEN, apart);
    }
}

bool KERNEL(find_deltas)(const lectern_layer *layers, size_t depth, lectern_loss loss,
                         const real *input, const real *target, const real *kept, double *sum) {
    stage stages[LECTERN_MAX_LAYERS];
    set_stages(stages, layers, nullptr, depth, loss != LECTERN_SQUARED || sum);
    const visit v = {input, .target = target, .loss = loss, .kept = kept, .sum = sum};
    if (!forward_pass(false, stages, depth, v)) return false;
    for (size_t l = depth - 1; l > 0; l--) backward_layer(&stages[l]);
    return true;
}

void KERNEL(forward)(const lectern_layer *layers, size_t depth, const void *input) {
    stage stages[LECTERN_MAX_LAYERS];
    set_stages(stages, layers, nullptr, depth, false);
    forward_pass(false, stages, depth, (visit){.input = input});
}

/* An example's steps are found in its own pass, but its decay is applied in the next one's. */
INLINE size_t train(bool plain, stage *stages, const lectern_descent *descent, size_t depth,
                    const lectern_examples *examples) {
    const size_t inputs = stages[0].layer->inputs, outputs = stages[depth - 1].layer->units;
    const double *factors = plain ? nullptr : examples->rate_factors;
    const real *last_input = nullptr;
    for (size_t step = 0; step < examples->count; step++) {
        prefetch_example(examples, step, inputs, outputs);
        const size_t row = examples->order[step];
        const real *input = (const real *)examples->inputs + row * inputs;
        const real *target = (const real *)examples->targets + row * outputs;
        if (factors)
            for (size_t l = 0; l < depth; l++) scale_steps(&stages[l], &descent[l], factors[step]);
        const visit v = {input, last_input, step % 2, target, .loss = examples->loss};
        if (!forward_pass(plain, stages, depth, v)) return step;
        for (size_t l = depth - 1; l > 0; l--) backward_layer(&stages[l]);
        if (factors)
            for (size_t l = 0; l < depth; l++) scale_decay(&stages[l], &descent[l], factors[step]);
        last_input = input;
    }
    forward_pass(plain, stages, depth,
                 (visit){last_input, last_input, .turn = examples->count % 2});
    return examples->count;
}

static size_t train_by_best_loop(stage *stages, const lectern_descent *descent, size_t depth,
                                 const lectern_examples *examples) {
    if (KERNEL(is_one_output)(stages, depth))
        return KERNEL(train_one_output)(stages, descent, examples);
    if (is_plain(stages, depth, examples)) return train(true, stages, descent, depth, examples);
    return train(false, stages, descent, depth, examples);
}

size_t KERNEL(train)(const lectern_layer *layers, const lectern_descent *descent, size_t depth,
                     const lectern_examples *examples) {
    if (depth == 0 || examples->count == 0) return 0;
    stage stages[LECTERN_MAX_LAYERS];
    set_stages(stages, layers, descent, depth, examples->loss != LECTERN_SQUARED);
    const lectern_modes modes = lectern_flush_subnormals();
    const size_t steps = train_by_best_loop(stages, descent, depth, examples);
    lectern_set_modes(modes);
    return steps;
}
