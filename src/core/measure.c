#include "core/measure.h"

static double root_mean_square(lectern_residuals means) {
    return sqrt(means.squared);
}

static double mean_square(lectern_residuals means) {
    return means.squared;
}

static double mean_absolute(lectern_residuals means) {
    return means.absolute;
}

const lectern_measure LECTERN_MEASURES[] = {
    {"rms", root_mean_square, true},
    {"mse", mean_square, false},
    {"mae", mean_absolute, false},
    {0},
};

lectern_residuals lectern_residual_means(lectern_residuals sums, size_t count) {
    const double n = (double)count;
    return (lectern_residuals){sums.absolute / n, sums.squared / n, sums.output / n};
}

lectern_residuals lectern_array_residuals(const lectern_array *outputs,
                                          const lectern_array *targets) {
    lectern_residuals sums = {0};
    outputs->kernel->compare(outputs->values, targets->values, lectern_array_count(outputs), &sums);
    return lectern_residual_means(sums, lectern_array_count(outputs));
}
