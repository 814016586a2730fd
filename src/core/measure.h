/* Ways to say in one number how far outputs are from targets. */
#ifndef LECTERN_CORE_MEASURE_H
#define LECTERN_CORE_MEASURE_H

#include "core/array.h"

typedef struct {
    const char *name;
    double (*of)(lectern_residuals means);
    bool is_root; /* of a mean, as an RMS error is */
} lectern_measure;

/* The default comes first, and an entry without a name last. */
extern const lectern_measure LECTERN_MEASURES[];

/* Turns sums over `count` outputs into means. */
lectern_residuals lectern_residual_means(lectern_residuals sums, size_t count);

/* The means over two arrays of one shape and precision. */
lectern_residuals lectern_array_residuals(const lectern_array *outputs,
                                          const lectern_array *targets);

#endif
