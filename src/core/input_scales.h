/* Adam with a learned scale for each input, after D. Holzmueller, L. Grinsztajn and I. Steinwart,
 * "Better by default: strong pre-tuned MLPs and boosted trees on tabular data".
 *
 * Each first weight is the product of its input's scale and a weight of its own, and Adam moves
 * both. The network holds the products, and so needs no layer for the scales. */
#ifndef LECTERN_CORE_INPUT_SCALES_H
#define LECTERN_CORE_INPUT_SCALES_H

#include "core/trainer.h"

/* Adam's memory has so many numbers more for each input: its scale less 1, and that one's moments.
 */
enum { LECTERN_KEPT_FOR_SCALE = 3 };

/* Makes the trainer's scratch. */
void lectern_input_scales_start(lectern_host *host, lectern_trainer *trainer);

/* Makes Adam's step by the batch's gradient, and moves the scales at this rate. */
void lectern_input_scales_step(const lectern_trainer *trainer, const lectern_step *step,
                               double rate, double *kept);

#endif
