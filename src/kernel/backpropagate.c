/* The first phase of a batch's gradient: a slab of examples, forward and back. */
#include "kernel/weave.h" /* first */

#include "kernel/dropout.h"
#include "kernel/loss.h"
#include "kernel/product.h"
#include "kernel/slab.h"

/* So many units are activated together, while their sums are still in the nearest cache. */
enum { UNITS_AT_ONCE = 48 };

/* Turns the sums of one vector of examples at `count` units into values, and fills their slopes. */
INLINE void activate_units(lectern_activation activation, int count, const lectern_layer *layer,
                           real *values, real *slopes, size_t pitch, vector *worst) {
    response responses[WOVEN];
    UNROLLED for (int i = 0; i < count; i++) {
        const vector sums = load(values + (size_t)i * pitch);
        responses[i] = activate(activation, layer, sums);
        *worst = worst_of(*worst, sums);
    }
    UNROLLED for (int i = 0; i < count; i++) {
        store(values + (size_t)i * pitch, responses[i].value);
        store(slopes + (size_t)i * pitch, responses[i].slope);
    }
}

/* The same for all the examples. Returns the overflow marks. */
INLINE lane_bits activate_lines(lectern_activation activation, const slab_shape *shape,
                                const lectern_layer *layer, real *values, real *slopes,
                                size_t count) {
    const size_t pitch = shape->pitch, length = shape->width * LANES;
    vector worst = {};
    size_t unit = 0;
    for (; unit + WOVEN <= count; unit += WOVEN)
        for (size_t at = unit * pitch; at < unit * pitch + length; at += LANES)
            activate_units(activation, WOVEN, layer, values + at, slopes + at, pitch, &worst);
    for (; unit < count; unit++)
        for (size_t at = unit * pitch; at < unit * pitch + length; at += LANES)
            activate_units(activation, 1, layer, values + at, slopes + at, pitch, &worst);
    return overflow_marks(worst);
}

#define ACTIVATE_WITH(id, ...)                                                                     \
    NOINLINE lane_bits activate_##id(const slab_shape *shape, const lectern_layer *layer,          \
                                     real *values, real *slopes, size_t count) {                   \
        return activate_lines(id, shape, layer, values, slopes, count);                            \
    }
LECTERN_EACH_ACTIVATION(ACTIVATE_WITH)
static lane_bits (*const ACTIVATE[])(const slab_shape *, const lectern_layer *, real *, real *,
                                     size_t) = {LECTERN_EACH_ACTIVATION(ACTIVATE_ENTRY)};

static lane_bits forward_hidden(const slab_shape *shape, const lectern_layer *layer,
                                const lectern_slab_layer *part) {
    lane_bits marks = {};
    for (size_t unit = 0; unit < layer->units; unit += UNITS_AT_ONCE) {
        const size_t count = min(layer->units - unit, UNITS_AT_ONCE);
        real *values = (real *)part[1].inputs + unit * shape->pitch;
        real *slopes = (real *)part->deltas + unit * shape->pitch;
        KERNEL(sum_slab)(shape, layer, part->inputs, part[1].inputs, unit, count);
        marks |= ACTIVATE[layer->activation](shape, layer, values, slopes, count);
    }
    return marks;
}

static void drop_units(const lectern_batch_plan *plan, const lectern_slab *slab, size_t l) {
    const size_t units = plan->layers[l].units;
    real *values = slab->layers[l + 1].inputs, *slopes = slab->layers[l].deltas;
    for (size_t unit = 0; unit < units; unit += UNITS_IN_DRAW)
        for (size_t first = 0; first < slab->examples.count; first += LECTERN_SLAB_GRAIN) {
            real kept[KEPT_IN_DRAW];
            draw_kept(plan, l, unit, slab->position + first, kept);
            for (size_t i = 0; i < min(units - unit, UNITS_IN_DRAW) * LECTERN_SLAB_GRAIN;
                 i += LANES) {
                const size_t line = unit + i / LECTERN_SLAB_GRAIN;
                const size_t at = line * plan->pitch + first + i % LECTERN_SLAB_GRAIN;
                store(values + at, load(values + at) * load(kept + i));
                store(slopes + at, load(slopes + at) * load(kept + i));
            }
        }
}

/* Fills the last layer's deltas, which are zero in the spare lanes. Returns the overflow marks. */
INLINE lane_bits penalize_lines(lectern_activation activation, lectern_loss loss,
                                const lectern_batch_plan *plan, const slab_shape *shape,
                                lectern_slab *slab) {
    const lectern_layer *layer = &plan->layers[plan->depth - 1];
    const lectern_slab_layer *part = &slab->layers[plan->depth - 1];
    const bool is_softmax = activation == LECTERN_SOFTMAX;
    const size_t pitch = shape->pitch, end = layer->units * pitch;
    real *sums = slab->outputs, *deltas = part->deltas, *targets = slab->targets;
    KERNEL(sum_slab)(shape, layer, part->inputs, sums, 0, layer->units);
    if (is_softmax) KERNEL(softmax_slab)(shape, layer->units, sums, deltas);
    lane_bits marks = {};
    partial_sums losses = {};
    for (size_t first = 0; first < shape->count; first += LANES) {
        const size_t live = shape->count - first;
        vector all_deltas = broadcast(0);
        for (size_t at = first; at < end; at += pitch) {
            const vector u = load(sums + at), y = load(targets + at);
            const response r = is_softmax ? (response){load(deltas + at), load(deltas + at)}
                                          : activate(activation, layer, u);
            const vector delta = first_lanes(penalize(loss, activation, u, r, y).delta, live);
            if (plan->wants_loss)
                *part_for(&losses, first) +=
                    first_lanes(penalize(loss, activation, u, r, y).value, live);
            store(deltas + at, delta);
            if (is_softmax) store(sums + at, r.value);
            all_deltas += delta;
            marks |= overflow_marks(u);
        }
        for (size_t at = first; is_softmax && at < end; at += pitch)
            store(deltas + at, load(deltas + at) - load(sums + at) * all_deltas);
    }
    slab->loss = plan->wants_loss ? total(losses) : 0;
    return marks;
}

/* The usual case has a copy of its own, without choices in its loop. */
static lane_bits forward_output(const lectern_batch_plan *plan, const slab_shape *shape,
                                lectern_slab *slab) {
    const lectern_activation activation = plan->layers[plan->depth - 1].activation;
    const lectern_loss loss = slab->examples.loss;
    if (activation == LECTERN_LINEAR && loss == LECTERN_SQUARED)
        return penalize_lines(LECTERN_LINEAR, LECTERN_SQUARED, plan, shape, slab);
    return penalize_lines(activation, loss, plan, shape, slab);
}

/* Carries a layer's deltas to the layer before it. */
static void backward(const slab_shape *shape, const lectern_layer *layer,
                     const lectern_slab_layer *part) {
    const product p = {.kind = MULTIPLY,
                       .terms = layer->units,
                       .factors = layer->weights,
                       .factor_row_stride = lectern_input_stride(layer),
                       .factor_term_stride = lectern_unit_stride(layer),
                       .rows = part->deltas,
                       .row_stride = shape->pitch,
                       .result = part[-1].deltas,
                       .result_stride = shape->pitch};
    KERNEL(multiply)(&p, 0, layer->inputs, shape->width);
}

/* The second phase may need the deltas of the layer before in rows. Where those are short sums, to
 * store them twice would take as long as to find them. */
INLINE bool goes_back_into_rows(const lectern_layer *layer) {
    return layer->row_per_unit && layer->units <= WIDEST && !layer[-1].row_per_unit;
}

/* As `backward`, for a vector of examples at a square of the layer's inputs. */
INLINE void backward_square(const lectern_layer *layer, const real *weights, const real *deltas,
                            const real *slopes, size_t pitch, vector square[LANES]) {
    UNROLLED for (size_t c = 0; c < LANES; c++) square[c] = load(deltas) * weights[c];
    ROLLED for (size_t unit = 1; unit < layer->units; unit++) {
        weights += layer->stride;
        deltas += pitch;
        UNROLLED for (size_t c = 0; c < LANES; c++) {
            square[c] = multiply_add(broadcast(weights[c]), load(deltas), square[c]);
        }
    }
    UNROLLED for (size_t c = 0; c < LANES; c++) {
        square[c] *= load(slopes);
        ADVANCE(slopes, pitch);
    }
}

/* Fills the rows of the layer before, and its lines only if the deltas are to go further back. */
NOINLINE void backward_into_rows(const slab_shape *shape, const lectern_layer *layer,
                                 const lectern_slab_layer *part, bool goes_further) {
    const size_t pitch = shape->pitch, stride = part[-1].along_stride;
    for (size_t input = 0; input < layer->inputs; input += LANES)
        for (size_t first = 0; first < shape->count; first += LANES) {
            real *lines = (real *)part[-1].deltas + input * pitch + first;
            vector square[LANES];
            backward_square(layer, (real *)layer->weights + input, (real *)part->deltas + first,
                            lines, pitch, square);
            if (goes_further) store_square(lines, pitch, square);
            transpose(square);
            store_square((real *)part[-1].along + first * stride + input, stride, square);
        }
}

/* Copies a row, and pads it with zeros. */
INLINE void copy_row(real *to, const real *from, size_t count) {
    for (size_t i = 0; i < count; i += LANES) store(to + i, first_lanes(load(from + i), count - i));
}

INLINE const real *row_of(const void *matrix, const lectern_slab *slab, size_t example,
                          size_t columns) {
    return (const real *)matrix + slab->examples.order[example] * columns;
}

/* Readies a layer's two factors for the second phase. */
static void arrange(const lectern_batch_plan *plan, const slab_shape *shape,
                    const lectern_slab *slab, size_t l) {
    const lectern_layer *layer = &plan->layers[l];
    const lectern_slab_layer *part = &slab->layers[l];
    if (takes_dot_products(layer)) return;
    if (!layer->row_per_unit) {
        if (l + 1 == plan->depth || !goes_back_into_rows(layer + 1)) KERNEL(slab_to_rows)
        (shape, part->deltas, layer->units, part->along, part->along_stride);
        real *ones = (real *)part->inputs + layer->inputs * shape->pitch; /* the biases' input */
        for (size_t i = 0; i < shape->count; i += LANES) store(ones + i, broadcast(1));
    } else if (l > 0) {
        KERNEL(slab_to_rows)(shape, part->inputs, layer->inputs, part->along, part->along_stride);
    } else {
        for (size_t e = 0; e < shape->count; e++)
            copy_row((real *)part->along + e * part->along_stride,
                     row_of(slab->examples.inputs, slab, e, layer->inputs), layer->inputs);
    }
}

/* Returns false if the network has overflowed. */
static bool take_together(const lectern_batch_plan *plan, lectern_slab *slab) {
    const lectern_layer *layers = plan->layers;
    const lectern_examples *examples = &slab->examples;
    const size_t last = plan->depth - 1;
    const slab_shape shape = {examples->count, vectors_for(examples->count), plan->pitch};
    const size_t inputs = layers[0].inputs, outputs = layers[last].units;
    KERNEL(rows_to_slab)(&shape, examples->inputs, examples->order, inputs, slab->layers->inputs);
    KERNEL(rows_to_slab)(&shape, examples->targets, examples->order, outputs, slab->targets);
    lane_bits marks = {};
    for (size_t l = 0; l < last; l++) {
        marks |= forward_hidden(&shape, &layers[l], &slab->layers[l]);
        if (plan->dropout && plan->dropout[l] > 0) drop_units(plan, slab, l);
    }
    marks |= forward_output(plan, &shape, slab);
    for (size_t l = plan->depth; l-- > plan->first_wanted;) {
        if (l > plan->first_wanted && goes_back_into_rows(&layers[l]))
            backward_into_rows(&shape, &layers[l], &slab->layers[l], l - 1 > plan->first_wanted);
        else if (l > plan->first_wanted)
            backward(&shape, &layers[l], &slab->layers[l]);
        arrange(plan, &shape, slab, l);
    }
    return !in_any_lane(has_overflowed(marks));
}

static const real *kept_for(const lectern_batch_plan *plan, const lectern_slab *slab,
                            size_t example) {
    if (!plan->dropout) return nullptr;
    real *kept = slab->kept;
    for (size_t l = 0; l + 1 < plan->depth; l++) {
        const size_t units = plan->layers[l].units;
        real group[KEPT_IN_DRAW];
        for (size_t unit = 0; unit < units; unit++) {
            if (unit % UNITS_IN_DRAW == 0) draw_kept(plan, l, unit, slab->position, group);
            kept[unit] = group[unit % UNITS_IN_DRAW * LECTERN_SLAB_GRAIN + example];
        }
        kept += vectors_for(units) * LANES;
    }
    return slab->kept;
}

/* A few examples would leave most lanes empty, so they go through the passes of online training,
 * which have the units in the lanes. */
static bool take_one_by_one(const lectern_batch_plan *plan, lectern_slab *slab) {
    const lectern_layer *layers = plan->layers;
    const lectern_examples *examples = &slab->examples;
    slab->loss = 0;
    for (size_t e = 0; e < examples->count; e++) {
        const real *input = row_of(examples->inputs, slab, e, layers[0].inputs);
        const real *target = row_of(examples->targets, slab, e, layers[plan->depth - 1].units);
        if (!KERNEL(find_deltas)(layers, plan->depth, examples->loss, input, target,
                                 kept_for(plan, slab, e), plan->wants_loss ? &slab->loss : nullptr))
            return false;
        for (size_t l = plan->first_wanted; l < plan->depth; l++) {
            const lectern_layer *layer = &layers[l];
            const lectern_slab_layer *part = &slab->layers[l];
            real *along = (real *)part->along + e * part->along_stride;
            real *across = (real *)part->across + e * part->across_stride;
            copy_row(layer->row_per_unit ? across : along, layer->deltas, layer->units);
            copy_row(layer->row_per_unit ? along : across, l > 0 ? layer[-1].values[0] : input,
                     layer->inputs);
            if (!layer->row_per_unit) across[layer->inputs] = 1;
        }
    }
    return true;
}

/* Estimates both ways' cycles. They round differently, so it is for the widest vectors. */
static bool is_quicker_one_by_one(const lectern_batch_plan *plan, size_t count) {
    if (count > LECTERN_FEW_EXAMPLES) return false;
    size_t each = 0, together = 0;
    for (const lectern_layer *layer = plan->layers; layer < plan->layers + plan->depth; layer++) {
        each += 100 + 3 * layer->rows * ((layer->stride + WIDEST - 1) / WIDEST);
        together += 150 + (layer->inputs + 12) * layer->units;
    }
    return count * each < together;
}

void KERNEL(backpropagate)(const lectern_batch_plan *plan, lectern_slab *slab) {
    slab->one_by_one = is_quicker_one_by_one(plan, slab->examples.count);
    slab->overflowed =
        !(slab->one_by_one ? take_one_by_one(plan, slab) : take_together(plan, slab));
}
