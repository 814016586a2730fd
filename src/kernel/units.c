/* The activations and losses that the online loop does not fuse with its products. They take a
 * pass of their own over one example's summed inputs in one layer. */
#include "kernel/stage.h"

response KERNEL(respond)(const lectern_layer *layer, vector u) {
    return activate(layer->activation, layer, u);
}

/* A softmax adds its terms in turn, as it does with an example in each lane. */
INLINE vector sum_in_turn(const real *terms, size_t count) {
    real sum = 0;
    for (size_t i = 0; i < count; i++) sum += terms[i];
    return broadcast(sum);
}

/* Turns summed inputs into probabilities, and leaves their logarithms in `logs` unless that is
 * nullptr. With the greatest taken off first, no exponential overflows. */
INLINE void softmax(size_t units, real *values, real *logs) {
    real greatest = values[0];
    for (size_t unit = 1; unit < units; unit++)
        greatest = values[unit] > greatest ? values[unit] : greatest;
    for (size_t unit = 0; unit < units; unit += LANES) {
        vector u = first_lanes(load(values + unit) - greatest, units - unit);
        if (logs) store(logs + unit, u);
        store(values + unit, first_lanes(falling_exp(u), units - unit));
    }
    const vector sum = sum_in_turn(values, units);
    for (size_t unit = 0; unit < units; unit += LANES) {
        store(values + unit, load(values + unit) / sum);
        if (logs) store(logs + unit, load(logs + unit) - vector_log(sum));
    }
}

void KERNEL(activate_layer)(const lectern_layer *layer, real *values) {
    const size_t units = layer->units;
    if (layer->activation == LECTERN_SOFTMAX) {
        softmax(units, values, nullptr);
        return;
    }
    for (size_t unit = 0; unit < units; unit += LANES) {
        response r = KERNEL(respond)(layer, load(values + unit));
        store(values + unit, first_lanes(r.value, units - unit));
        store((real *)layer->slopes + unit, first_lanes(r.slope, units - unit));
    }
}

/* Only a pass that is `summing` works out the loss itself. */
INLINE double penalize_units(bool summing, const stage *s, real *values, const real *target,
                             lectern_loss loss) {
    const lectern_layer *layer = s->layer;
    const size_t units = layer->units;
    const bool is_softmax = layer->activation == LECTERN_SOFTMAX;
    real *deltas = layer->deltas, *logs = layer->slopes;
    if (is_softmax) softmax(units, values, summing ? logs : nullptr);
    partial_sums losses = {};
    for (size_t unit = 0; unit < units; unit += LANES) {
        vector u = load(values + unit);
        response r = is_softmax ? (response){u, u} : KERNEL(respond)(layer, u);
        if (is_softmax && summing) u = load(logs + unit);
        penalty p = penalize(loss, layer->activation, u, r, load(target + unit));
        vector delta = first_lanes(p.delta, units - unit);
        store(values + unit, first_lanes(r.value, units - unit));
        store(deltas + unit, delta);
        *part_for(&losses, unit) += first_lanes(p.value, units - unit);
    }
    const vector all_deltas = is_softmax ? sum_in_turn(deltas, units) : broadcast(0);
    for (size_t unit = 0; unit < units; unit += LANES) {
        vector delta = load(deltas + unit);
        if (is_softmax) delta -= load(values + unit) * all_deltas; /* see loss.h */
        store(deltas + unit, delta);
        store((real *)layer->steps + unit, delta * s->minus_rate);
    }
    return total(losses);
}

void KERNEL(penalize_layer)(const stage *s, real *values, const real *target, lectern_loss loss,
                            double *sum) {
    if (sum)
        *sum += penalize_units(true, s, values, target, loss);
    else
        penalize_units(false, s, values, target, loss);
}
