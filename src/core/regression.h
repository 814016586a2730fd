/* Linear least squares with an intercept. */
#ifndef LECTERN_CORE_REGRESSION_H
#define LECTERN_CORE_REGRESSION_H

#include "core/dataset.h"

enum { LECTERN_MAX_REGRESSORS = 1000 };

typedef struct {
    size_t rank;          /* of the centred inputs */
    double correlation;   /* R = sqrt(1 - SSE / SST); NaN if the target is constant */
    double *coefficients; /* one for each input, 0 for those that others make redundant */
    double intercept;
} lectern_regression;

/* Fits target number `target`. Collinear and constant inputs are fine, and so are fewer rows than
 * inputs. Fails past the limit above. */
lectern_regression lectern_regression_fit(lectern_host *host, const lectern_dataset *data,
                                          size_t target);

#endif
