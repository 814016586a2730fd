/* The Gaussian means that drive online learning in a committee. The error is the teacher's output
 * minus the student's, u is a unit's summed input, and g' its slope. */
#ifndef LECTERN_CORE_AVERAGES_H
#define LECTERN_CORE_AVERAGES_H

#include "core/committee.h"

enum { LECTERN_MAX_ODE_UNITS = 64 }; /* in all; the diffusions cost their fourth power */

typedef struct {
    /* <g'(u_i) u_b error> */
    double (*drift)(const lectern_committee *c, size_t i, size_t b);
    /* <g'(u_i) g'(u_k) (error + noise)^2> */
    double (*diffusion)(const lectern_committee *c, size_t i, size_t k, double noise_sd);
    double accuracy; /* what an integration can ask of them */
} lectern_averages;

/* For erf, relu or linear units. */
const lectern_averages *lectern_averages_for(lectern_activation activation);

#endif
