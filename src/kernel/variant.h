/* The functions of one compiled variant of the kernel; kernel.h says what they do. */
#ifndef LECTERN_KERNEL_VARIANT_H
#define LECTERN_KERNEL_VARIANT_H

#include "kernel/sum.h"

enum {
    TILE = REGISTERS == 32 ? 4 : 2, /* the widest block of a product, in vectors */
    PREDICTED_AT_ONCE = 4 * WIDEST, /* examples */
};

/* Where a layer's weights start in a block that is laid out as the network's. Its biases follow. */
INLINE size_t layer_offset(const lectern_layer *layers, size_t l) {
    return (size_t)((const real *)layers[l].weights - (const real *)layers[0].weights);
}

/* A layer's rows of weights, and one more if it has biases. */
INLINE size_t rows_with_biases(const lectern_layer *layer) {
    return layer->rows + layer->biased;
}

/* A layer of very few units finds its gradient as dot products along a slab's lines, which spares
 * turning its inputs into rows. */
INLINE bool takes_dot_products(const lectern_layer *layer) {
    return layer->row_per_unit && layer->units <= WIDEST / 4;
}

size_t KERNEL(train)(const lectern_layer *layers, const lectern_descent *descent, size_t depth,
                     const lectern_examples *examples);
/* Fills each layer's values[0] and deltas for one example, and adds its loss to `sum` if that is
 * not nullptr. `kept` is nullptr, or has dropout's factors for the hidden units' values, layer by
 * layer and each layer padded to whole vectors. Returns false if the network has overflowed. */
bool KERNEL(find_deltas)(const lectern_layer *layers, size_t depth, lectern_loss loss,
                         const real *input, const real *target, const real *kept, double *sum);
size_t KERNEL(train_lanes)(lectern_lanes *teams, size_t team_count, size_t count);
void KERNEL(backpropagate)(const lectern_batch_plan *plan, lectern_slab *slab);
void KERNEL(accumulate)(const lectern_batch_plan *plan, const lectern_slab *slabs, size_t count,
                        const lectern_share *share, const lectern_step *step);
void KERNEL(step)(const lectern_batch_plan *plan, const lectern_step *step);
/* The same for one layer's rows from `first` to before `end`, as rows_with_biases counts them. */
void KERNEL(step_rows)(const lectern_batch_plan *plan, const lectern_step *step, size_t l,
                       size_t first, size_t end);
void KERNEL(curve)(const lectern_curvature *curvature, const lectern_examples *examples);
void KERNEL(forward)(const lectern_layer *layers, size_t depth, const void *input);
void KERNEL(predict)(const lectern_layer *layers, size_t depth, const void *inputs, size_t count,
                     void *outputs, void *const scratch[2]);
void KERNEL(compare)(const void *outputs, const void *targets, size_t count,
                     lectern_residuals *sums);
double KERNEL(add_losses)(const lectern_answers *answers, const lectern_layer *layer,
                          lectern_loss loss, bool to_outputs, double sum);
double KERNEL(count_right)(const lectern_answers *answers, lectern_classes classes);
unsigned KERNEL(survey)(const void *targets, size_t rows, size_t columns, void *scratch);
void KERNEL(reflect)(void *top_row, void *block, size_t rows, size_t columns);
double KERNEL(dot)(const void *left, const void *right, size_t count);
void KERNEL(combine)(void *result, const void *base, double factor, const void *change,
                     size_t count);
void KERNEL(weigh_inputs)(const lectern_layer *layer, const void *gradient, void *products);
void KERNEL(scale_inputs)(const lectern_layer *layer, const void *factors);
void KERNEL(add_products)(const lectern_products *products, size_t first, size_t end);
void KERNEL(words)(lectern_key key, uint64_t first, size_t groups, uint32_t *words);
void KERNEL(indices)(lectern_key key, uint64_t first, size_t groups, lectern_bounds bounds,
                     uint32_t *indices);
void KERNEL(draw)(lectern_key key, lectern_distribution distribution, uint64_t first, size_t groups,
                  const lectern_spread *spread, void *draws);

#endif
