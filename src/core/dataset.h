/* Examples: two matrices of finite numbers in one precision, with a row for each example. */
#ifndef LECTERN_CORE_DATASET_H
#define LECTERN_CORE_DATASET_H

#include "core/array.h"

enum { LECTERN_MAX_ROWS = 100000000 };

typedef struct {
    lectern_array inputs, targets;
} lectern_dataset;

/* Fails if a dataset of this size would pass the limit above, or that of an array. */
void lectern_dataset_check_size(lectern_host *host, size_t rows, size_t columns);

/* All zeros. Fails as `check_size` does. */
lectern_dataset lectern_dataset_new(lectern_host *host, const lectern_kernel *kernel, size_t rows,
                                    size_t input_count, size_t target_count);

/* Copies between datasets of one shape and any precisions. Fails if a number does not fit. */
void lectern_dataset_copy(lectern_host *host, const lectern_dataset *to,
                          const lectern_dataset *from);

/* One summary for each column, the targets after the inputs. */
lectern_column_summary *lectern_dataset_summarize(lectern_host *host, const lectern_dataset *data);

/* A column of a table on its way into a dataset. With `levels` above 0 its numbers are codes from 1
 * to that, and it becomes one column for each: 1 where the code is that one, and else 0. */
typedef struct {
    const lectern_array *table; /* NaN is a gap */
    size_t column, levels;
    double missing; /* a number that is a gap too, or NaN */
} lectern_feature;

/* A matrix of all the rows. A gap is NaN in each of its feature's columns. Fails on an infinite
 * number. */
lectern_array lectern_features_spread(lectern_host *host, const lectern_feature *features,
                                      size_t count);

/* A dataset of the rows that have no gap in any feature. The first `input_features` give the
 * inputs, and the others the targets. Sets `left_out` for each other row. Fails on an infinite
 * number. */
lectern_dataset lectern_dataset_encode(lectern_host *host, const lectern_feature *features,
                                       size_t count, size_t input_features, bool *left_out);

#endif
