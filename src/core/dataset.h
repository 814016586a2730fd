/* A table of examples. Whoever makes a dataset fills it with finite numbers; after that it never
 * changes. */
#ifndef LECTERN_CORE_DATASET_H
#define LECTERN_CORE_DATASET_H

#include "core/host.h"
#include "core/real.h"

enum { LECTERN_MOST_ROWS = 100000000, LECTERN_MOST_VALUES = 1000000000 };

typedef struct {
    const lectern_kernel *kernel;
    size_t rows, input_count, target_count;
    void *inputs, *targets; /* row after row, unpadded */
} lectern_dataset;

/* All zeros. Fails past the limits above. */
lectern_dataset *lectern_dataset_new(lectern_host *host, const lectern_kernel *kernel, size_t rows,
                                     size_t input_count, size_t target_count);

/* Columns count from 0, the targets after the inputs. */
static inline size_t lectern_dataset_columns(const lectern_dataset *data) {
    return data->input_count + data->target_count;
}

static inline void *lectern_dataset_cell(const lectern_dataset *data, size_t row, size_t column) {
    return column < data->input_count
               ? lectern_real_at(data->kernel, data->inputs, row * data->input_count + column)
               : lectern_real_at(data->kernel, data->targets,
                                 row * data->target_count + column - data->input_count);
}

static inline double lectern_dataset_get(const lectern_dataset *data, size_t row, size_t column) {
    return lectern_real_get(data->kernel, lectern_dataset_cell(data, row, column), 0);
}

/* Fails if the value is not finite in the dataset's precision. */
void lectern_dataset_set(lectern_host *host, lectern_dataset *data, size_t row, size_t column,
                         double value);

/* Copies between datasets of one shape and any precisions. Fails as `set` does. */
void lectern_dataset_copy(lectern_host *host, lectern_dataset *to, const lectern_dataset *from);

/* The given rows, in the given order. */
lectern_dataset *lectern_dataset_select(lectern_host *host, const lectern_dataset *data,
                                        const uint32_t *rows, size_t count);

typedef struct {
    double least, greatest, mean, sd; /* sd divides by the number of rows */
} lectern_column_summary;

/* One summary for each column. */
lectern_column_summary *lectern_dataset_summarize(lectern_host *host, const lectern_dataset *data);

/* (value - offset) / scale for each column, or the inverse of that. */
lectern_dataset *lectern_dataset_scale(lectern_host *host, const lectern_dataset *data,
                                       const double *offsets, const double *scales, bool inverse);

#endif
