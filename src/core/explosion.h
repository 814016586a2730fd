/* Whether a trainer's error has grown past all hope, without overflowing. */
#ifndef LECTERN_CORE_EXPLOSION_H
#define LECTERN_CORE_EXPLOSION_H

#include "core/trainer.h"

/* Sets `error_scale`, before the first update. */
void lectern_take_error_scale(lectern_host *host, lectern_trainer *trainer);

/* Whether the error on the dataset, or on a stream's latest window, is now past the bound. If
 * so, it sets `error`. The answer depends on the trainer's state alone. */
bool lectern_trainer_exploded(lectern_host *host, lectern_trainer *trainer, double *error);

#endif
