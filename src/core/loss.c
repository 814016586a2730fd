#include "core/loss.h"

#define FACTS(id, name, ...) {name},
const struct lectern_loss_facts LECTERN_LOSSES[] = {LECTERN_EACH_LOSS(FACTS){0}};

void lectern_loss_check(lectern_host *host, lectern_loss loss, const lectern_network *net,
                        const lectern_dataset *data, const lectern_teacher *teacher) {
    (void)host, (void)loss, (void)net, (void)data, (void)teacher;
}
