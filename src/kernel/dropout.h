/* Which hidden units an example loses. That depends on the key, the example's place in its batch
 * and the unit alone. The units that stay are scaled up, so evaluation needs no correction. */
#ifndef LECTERN_KERNEL_DROPOUT_H
#define LECTERN_KERNEL_DROPOUT_H

#include "kernel/batch.h"
#include "kernel/variant.h"

/* Two groups of random words are as quick to draw as one. They serve so many units, with half a
 * word for each of LECTERN_SLAB_GRAIN examples in turn. */
enum { UNITS_IN_DRAW = 4 * LECTERN_GROUP / LECTERN_SLAB_GRAIN };
enum { KEPT_IN_DRAW = UNITS_IN_DRAW * LECTERN_SLAB_GRAIN };

/* The factors for a few units from `unit` on, and for the grain of examples that has `example`. */
INLINE void draw_kept(const lectern_batch_plan *plan, size_t layer, size_t unit, size_t example,
                      real kept[KEPT_IN_DRAW]) {
    enum { WORDS = 2 * LECTERN_GROUP };
    const double share = plan->dropout[layer];
    const int32_t threshold = (int32_t)(share * 0x1p16);
    const real gain = (real)(1 / (1 - share));
    /* There are under 2^15 groups in a layer, and at most 2^7 layers. */
    const uint64_t grain = example / LECTERN_SLAB_GRAIN, group = unit / UNITS_IN_DRAW * 2;
    uint32_t words[WORDS];
    KERNEL(words)(plan->dropout_key, grain << 22 | layer << 15 | group, 2, words);
    for (size_t i = 0; i < WORDS; i++) {
        kept[i] = (int32_t)(words[i] >> 16) >= threshold ? gain : 0;
        kept[WORDS + i] = (int32_t)(words[i] & 0xFFFF) >= threshold ? gain : 0;
    }
}

#endif
