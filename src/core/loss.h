/* What a loss asks of a network and of its targets. */
#ifndef LECTERN_CORE_LOSS_H
#define LECTERN_CORE_LOSS_H

#include "core/teacher.h"

/* By lectern_loss, and then an entry without a name. */
extern const struct lectern_loss_facts {
    const char *name;
} LECTERN_LOSSES[];

/* Fails, saying what would work, unless the network can learn by this loss from the dataset or else
 * from the teacher. */
void lectern_loss_check(lectern_host *host, lectern_loss loss, const lectern_network *net,
                        const lectern_dataset *data, const lectern_teacher *teacher);

#endif
