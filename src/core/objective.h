/* What L-BFGS and Levenberg-Marquardt minimise: the loss summed over a whole dataset, with the
 * penalty of weight decay. A point is a vector of doubles, in the order of the Jacobian's columns.
 *
 * They try points on a copy of the network, so an interruption finds the real one as it was. */
#ifndef LECTERN_CORE_OBJECTIVE_H
#define LECTERN_CORE_OBJECTIVE_H

#include "core/trainer.h"

typedef struct {
    const lectern_kernel *doubles;
    lectern_network *trial;
    size_t size;     /* of a point */
    double decay;    /* the trainer's, times the number of examples */
    double rounding; /* a smaller share of the loss than this cannot be seen */
} lectern_objective;

/* Fails if the network is too large. */
lectern_objective lectern_objective_new(lectern_host *host, const lectern_trainer *trainer);

/* All zeros. */
static inline double *lectern_objective_vector(lectern_host *host, const lectern_objective *o) {
    return lectern_allocate(host, o->size, sizeof(double));
}

/* Fills a vector from a block that is laid out as the network's parameters. */
void lectern_objective_read(lectern_host *host, const lectern_objective *o, void *block,
                            double *vector);

/* Rounds a point to the network's precision, and gives it to the trial network. */
void lectern_objective_try(lectern_host *host, const lectern_objective *o, double *point);

/* The penalty, decay |weights|^2 / 2. Adds its gradient to `gradient` unless that is nullptr. */
double lectern_objective_penalty(const lectern_objective *o, const double *point, double *gradient);

/* The entries of these two in LECTERN_OPTIMIZERS. */
void lectern_lbfgs_start(lectern_host *host, lectern_trainer *trainer);
lectern_outcome lectern_lbfgs_update(lectern_host *host, lectern_trainer *trainer);
void lectern_lm_start(lectern_host *host, lectern_trainer *trainer);
lectern_outcome lectern_lm_update(lectern_host *host, lectern_trainer *trainer);

#endif
