#include "core/classes.h"

#include "core/network.h"

enum { VALUES_AT_ONCE = 1 << 20 };

static unsigned survey_rows(lectern_host *host, const lectern_kernel *kernel, const void *targets,
                            size_t rows, size_t columns) {
    const size_t lines = lectern_round_up(columns, kernel->lanes);
    return kernel->survey(targets, rows, columns,
                          lectern_workspace(host, lines * LECTERN_VECTOR_BYTES));
}

static unsigned survey(lectern_host *host, const lectern_array *targets) {
    const size_t step = VALUES_AT_ONCE / targets->columns + 1;
    unsigned flags = 0;
    for (size_t row = 0; row < targets->rows; row += step) {
        host->poll(host);
        flags |= survey_rows(host, targets->kernel, lectern_array_row(targets, row),
                             lectern_min(targets->rows - row, step), targets->columns);
    }
    return flags;
}

static bool are_classes(unsigned flags) {
    const bool is_mixed = (flags & LECTERN_HAS_MINUS_ONE) && (flags & LECTERN_HAS_FRACTION);
    return !is_mixed && !(flags & LECTERN_HAS_OTHER);
}

/* Fails at the first target with which they stop being classes. */
[[noreturn]] static void refuse(lectern_host *host, const lectern_array *targets) {
    const lectern_kernel *kernel = targets->kernel;
    unsigned flags = 0;
    size_t i = 0;
    for (;; i++) {
        lectern_poll_at(host, i);
        flags |= survey_rows(host, kernel, lectern_real_at(kernel, targets->values, i), 1, 1);
        if (!are_classes(flags)) break;
    }
    lectern_fail(host,
                 "the targets are no classes, as row %zu has %g; give 0 and 1, -1 and 1, or "
                 "probabilities, with a column for each class if there are more than two, or "
                 "else measure \"rms\"",
                 i / targets->columns + 1, lectern_real_get(kernel, targets->values, i));
}

/* The threshold for targets that are all 1, and so do not show whether a no is 0 or -1. */
static double threshold_for_ones(lectern_host *host, unsigned trained,
                                 const lectern_layer *output) {
    if (trained & LECTERN_HAS_MINUS_ONE) return 0;
    if (trained & LECTERN_HAS_FRACTION) return 0.5;
    if (output && output->activation == LECTERN_LOGISTIC) return 0.5;
    const bool is_bipolar =
        output && LECTERN_ACTIVATIONS[output->activation].traits & LECTERN_BIPOLAR;
    if (is_bipolar && output->activation != LECTERN_LINEAR) return 0;
    lectern_fail(host, "every target is 1, and neither they nor the outputs show whether the other "
                       "class is 0 or -1; add an example of that class");
}

lectern_classes lectern_classes_of(lectern_host *host, const lectern_array *targets,
                                   const lectern_array *training, const lectern_layer *output) {
    const unsigned own = survey(host, targets);
    if (!are_classes(own)) refuse(host, targets);
    const bool may_be_exclusive = targets->columns > 1 && !(own & LECTERN_HAS_LABELS);
    const bool all_ones = !(own & (LECTERN_HAS_MINUS_ONE | LECTERN_HAS_FRACTION));
    unsigned trained = 0;
    if (training && (may_be_exclusive || all_ones)) trained = survey(host, training);
    if (!are_classes(trained)) trained = 0;
    if (may_be_exclusive && !(trained & LECTERN_HAS_LABELS))
        return (lectern_classes){.exclusive = true};
    if (all_ones) return (lectern_classes){.threshold = threshold_for_ones(host, trained, output)};
    return (lectern_classes){.threshold = own & LECTERN_HAS_MINUS_ONE ? 0 : 0.5};
}
