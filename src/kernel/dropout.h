/* Which hidden units an example loses. That depends on the key, the example's place in its batch
 * and the unit alone. The units that stay are scaled up, so evaluation needs no correction. */
#ifndef LECTERN_KERNEL_DROPOUT_H
#define LECTERN_KERNEL_DROPOUT_H

#include "kernel/batch.h"
#include "kernel/variant.h"

/* A group of random words serves so many units, with a word for each of LECTERN_SLAB_GRAIN
 * examples in turn. */
enum { UNITS_IN_GROUP = LECTERN_GROUP / LECTERN_SLAB_GRAIN };

/* The factors for a few units from `unit` on, and for the grain of examples that has `example`. */
INLINE void draw_kept(const lectern_batch_plan *plan, size_t layer, size_t unit, size_t example,
                      real kept[LECTERN_GROUP]) {
    const double share = plan->dropout[layer];
    const uint32_t threshold = (uint32_t)(share * 0x1p32);
    const real gain = (real)(1 / (1 - share));
    /* There are under 2^15 groups in a layer, and at most 2^7 layers. */
    const uint64_t grain = example / LECTERN_SLAB_GRAIN;
    uint32_t words[LECTERN_GROUP];
    KERNEL(words)(plan->dropout_key, grain << 22 | layer << 15 | unit / UNITS_IN_GROUP, 1, words);
    for (size_t i = 0; i < LECTERN_GROUP; i++) kept[i] = words[i] >= threshold ? gain : 0;
}

#endif
