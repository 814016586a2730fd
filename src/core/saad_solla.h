/* The equations of Saad and Solla for online learning in a committee of erf, ReLU or linear units,
 * which hold as the number of inputs N grows. Time is updates / N. */
#ifndef LECTERN_CORE_SAAD_SOLLA_H
#define LECTERN_CORE_SAAD_SOLLA_H

#include "core/averages.h"

typedef struct {
    double eta, eta_v; /* N times the rates of the two layers */
    double noise_sd, weight_decay;
} lectern_saad_solla_rates;

/* Carries the committee from time 0 through `count` rising times, and writes its values at each.
 * Fails if the start is no covariance matrix, or if the solution diverges. */
void lectern_saad_solla(lectern_host *host, lectern_committee *committee,
                        lectern_saad_solla_rates rates, const double *times, size_t count,
                        double *values);

#endif
