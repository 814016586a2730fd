/* A slab is some examples with one in each lane, so that no lane is idle whatever the layer sizes.
 * It has a line for each variable, and its lines are `pitch` numbers apart. */
#ifndef LECTERN_KERNEL_SLAB_H
#define LECTERN_KERNEL_SLAB_H

#include "kernel/vector.h"

typedef struct {
    size_t count; /* of examples */
    size_t width; /* in vectors */
    size_t pitch;
} slab_shape;

/* Takes the rows that `order` lists, or the first ones if it is nullptr. The spare lanes repeat the
 * last example, and the lines up to a multiple of LANES may get anything. */
void KERNEL(rows_to_slab)(const slab_shape *shape, const real *matrix, const uint32_t *order,
                          size_t columns, real *slab);

/* The reverse, into rows that are `stride` apart. It reads lines up to a multiple of LANES. */
void KERNEL(slab_to_rows)(const slab_shape *shape, const real *slab, size_t columns, real *rows,
                          size_t stride);

/* A layer's summed inputs, for `count` of its units from `first` on. */
void KERNEL(sum_slab)(const slab_shape *shape, const lectern_layer *layer, const real *inputs,
                      real *sums, size_t first, size_t count);

/* Fills `probabilities` from summed inputs, which may be in the same place. If they are not, they
 * become the probabilities' logarithms. */
void KERNEL(softmax_slab)(const slab_shape *shape, size_t units, real *sums, real *probabilities);

#endif
