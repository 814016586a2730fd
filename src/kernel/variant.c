/* The table of one compiled variant, and the measure of its arithmetic limit. */
#include "kernel/variant.h"

#define QUOTE_TOKEN(name) #name
#define QUOTE(name) QUOTE_TOKEN(name)

static double peak(size_t rounds) {
    enum { CHAINS = 12 };
    volatile real opaque = (real)0.5;
    vector sums[CHAINS], half = broadcast(opaque);
    UNROLLED for (int c = 0; c < CHAINS; c++) sums[c] = broadcast(opaque);
    for (size_t round = 0; round < rounds; round++) {
        UNROLLED for (int c = 0; c < CHAINS; c++) sums[c] = multiply_add(sums[c], half, half);
    }
    UNROLLED for (int c = 0; c < CHAINS; c++) opaque = sum_first_lanes(sums[c], LANES)[0];
    return (double)rounds * (CHAINS * LANES);
}

const lectern_kernel KERNEL(kernel) = {
    .name = QUOTE(INSTRUCTION_SET),
    .fuses = FUSES,
    .precision = BY_PRECISION(LECTERN_SINGLE, LECTERN_DOUBLE),
    .real_bytes = sizeof(real),
    .lanes = LANES,
    .tile = PREDICTED_AT_ONCE,
    .train = KERNEL(train),
    .train_lanes = KERNEL(train_lanes),
    .backpropagate = KERNEL(backpropagate),
    .accumulate = KERNEL(accumulate),
    .step = KERNEL(step),
    .weigh_inputs = KERNEL(weigh_inputs),
    .scale_inputs = KERNEL(scale_inputs),
    .curve = KERNEL(curve),
    .forward = KERNEL(forward),
    .predict = KERNEL(predict),
    .compare = KERNEL(compare),
    .add_losses = KERNEL(add_losses),
    .count_right = KERNEL(count_right),
    .survey = KERNEL(survey),
    .reflect = KERNEL(reflect),
    .dot = KERNEL(dot),
    .combine = KERNEL(combine),
    .add_products = KERNEL(add_products),
    .words = KERNEL(words),
    .indices = KERNEL(indices),
    .draw = KERNEL(draw),
    .peak = peak,
};
