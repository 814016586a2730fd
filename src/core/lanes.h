/* Trains scouts side by side, one in each lane of the kernel's vectors. */
#ifndef LECTERN_CORE_LANES_H
#define LECTERN_CORE_LANES_H

#include "core/company.h"

/* Takes a company forward until one of its members is done, or for some tens of milliseconds. A
 * member that is alone goes on until it is done. */
void lectern_train_company(lectern_host *host, lectern_scout *const *scouts,
                           const lectern_company *company);

#endif
