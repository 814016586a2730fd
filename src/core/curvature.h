/* Second derivatives of a network's mean loss on a dataset. Both must be in doubles. */
#ifndef LECTERN_CORE_CURVATURE_H
#define LECTERN_CORE_CURVATURE_H

#include "core/network.h"

enum { LECTERN_MAX_HESSIAN = 10000, LECTERN_MAX_SHARPNESS = 10000000 }; /* weights */

/* In the order of lectern_network_flatten. It is exactly symmetric. */
lectern_array lectern_hessian(lectern_host *host, const lectern_network *net,
                              const lectern_dataset *data, lectern_loss loss);

/* The Hessian's greatest eigenvalue, or NaN if the network overflows. */
double lectern_sharpness(lectern_host *host, const lectern_network *net,
                         const lectern_dataset *data, lectern_loss loss);

#endif
