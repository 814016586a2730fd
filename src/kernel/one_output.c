/* Training of a small network with one hidden layer and one output.
 *
 * A step here is one chain of dependent instructions, and the general loop spends a third of it
 * passing vectors through memory. This loop keeps them in registers, and gives the same bits. */
#include "kernel/stage.h"

enum { MAX_WIDTH = 4 }; /* vectors of hidden units */

bool KERNEL(is_one_output)(const stage *stages, size_t depth) {
    return depth == 2 && stages[0].kind != UNCHANGED && !stages[0].layer->row_per_unit &&
           vectors_for(stages[0].layer->units) <= MAX_WIDTH && stages[1].layer->row_per_unit &&
           stages[1].layer->units == 1;
}

/* Changes the hidden layer by `steps` and the last input, if any, and sums the next input. */
INLINE void sum_hidden(int width, const stage *hidden, const real *last_input, const vector *steps,
                       const real *input, vector *sums) {
    const change_kind kind = last_input ? hidden->kind : UNCHANGED;
    matrix m = hidden->weights;
    m.row_factors = last_input;
    WITH_CONSTANT(KIND, kind, MOMENTUM,
                  combine_rows((change_kind)KIND, width, &m, 0, steps, input, sums));
    UNROLLED for (int v = 0; v < width; v++) {
        sums[v] +=
            changed_biases(kind, &hidden->biases, (size_t)v * LANES, hidden->biased, steps[v]);
    }
}

INLINE response respond(bool plain, const stage *s, vector u) {
    return plain ? activate_fused(s->activation, u) : KERNEL(respond)(s->layer, u);
}

INLINE size_t train(bool plain, int width, stage *stages, const lectern_descent *descent,
                    const lectern_examples *examples) {
    const stage *hidden = &stages[0], *output = &stages[1];
    const lectern_loss loss = plain ? LECTERN_SQUARED : examples->loss;
    const size_t inputs = hidden->layer->inputs, units = hidden->layer->units;
    const real *last_input = nullptr;
    vector steps[MAX_WIDTH] = {}, sums[MAX_WIDTH];
    for (size_t step = 0;; step++) {
        prefetch_example(examples, step, inputs, 1);
        const size_t row = examples->order[min(step, examples->count - 1)];
        const real *input = (const real *)examples->inputs + row * inputs;
        sum_hidden(width, hidden, last_input, steps, input, sums);
        if (step == examples->count) return step;
        if (!plain && examples->rate_factors) { /* only now is the last example's decay done */
            for (int l = 0; l < 2; l++) {
                scale_steps(&stages[l], &descent[l], examples->rate_factors[step]);
                scale_decay(&stages[l], &descent[l], examples->rate_factors[step]);
            }
        }

        vector values[MAX_WIDTH], weights[MAX_WIDTH], gains[MAX_WIDTH];
        partial_sums products = {};
        lane_bits marks = {};
        UNROLLED for (int v = 0; v < width; v++) {
            response r = respond(plain, hidden, sums[v]);
            weights[v] = load(output->weights.weights + (size_t)v * LANES);
            vector *sum = &products.parts[v % PARTS];
            *sum = v < PARTS ? weights[v] * r.value : *sum + weights[v] * r.value;
            marks |= overflow_marks(sums[v]);
            values[v] = first_lanes(r.value, units - (size_t)v * LANES);
            gains[v] = r.slope * hidden->minus_rate;
        }
        const vector sum = sum_first_lanes(width == 1 ? products.parts[0] : fold(products), units) +
                           broadcast(output->biases.weights[0]);
        if (in_any_lane(has_overflowed(marks | overflow_marks(first_lanes(sum, 1))))) return step;

        response r = respond(plain, output, sum);
        vector target = broadcast(((const real *)examples->targets)[row]);
        vector delta = penalize(loss, output->layer->activation, sum, r, target).delta;
        vector output_step = delta * output->minus_rate;
        UNROLLED for (int v = 0; v < width; v++) {
            steps[v] = delta * weights[v] * gains[v];
            changed_weights(output->kind, &output->weights, (size_t)v * LANES, output_step,
                            values[v]);
        }
        changed_biases(output->kind, &output->biases, 0, output->biased,
                       first_lanes(output_step, 1));
        last_input = input;
    }
}

size_t KERNEL(train_one_output)(stage *stages, const lectern_descent *descent,
                                const lectern_examples *examples) {
    const size_t width = vectors_for(stages[0].layer->units);
    if (is_plain(stages, 2, examples))
        WITH_CONSTANT(WIDTH, width, MAX_WIDTH,
                      return train(true, WIDTH, stages, descent, examples));
    WITH_CONSTANT(WIDTH, width, MAX_WIDTH, return train(false, WIDTH, stages, descent, examples));
}
