/* A vector or a matrix. Whoever makes an array fills it; after that it never changes, so arrays may
 * share their numbers. The struct itself is passed by value. */
#ifndef LECTERN_CORE_ARRAY_H
#define LECTERN_CORE_ARRAY_H

#include "core/host.h"
#include "core/real.h"

enum { LECTERN_MAX_VALUES = 1000000000 };

typedef struct {
    const lectern_kernel *kernel; /* which gives the precision */
    size_t rows, columns;
    bool is_vector; /* then it has one column */
    void *values;   /* row after row, unpadded */
} lectern_array;

/* All zeros. Both fail past the limit above. */
lectern_array lectern_array_new(lectern_host *host, const lectern_kernel *kernel, size_t rows,
                                size_t columns);
lectern_array lectern_vector_new(lectern_host *host, const lectern_kernel *kernel, size_t count);

static inline size_t lectern_array_count(const lectern_array *a) {
    return a->rows * a->columns;
}

static inline void *lectern_array_row(const lectern_array *a, size_t row) {
    return lectern_real_at(a->kernel, a->values, row * a->columns);
}

static inline double lectern_array_get(const lectern_array *a, size_t row, size_t column) {
    return lectern_real_get(a->kernel, a->values, row * a->columns + column);
}

static inline void lectern_array_set(const lectern_array *a, size_t row, size_t column,
                                     double value) {
    lectern_real_set(a->kernel, a->values, row * a->columns + column, value);
}

/* Polls often enough in a loop over the rows, however wide they are. */
static inline void lectern_poll_at_row(lectern_host *host, const lectern_array *a, size_t row) {
    if (a->columns > 64 || row % 4096 == 4095) host->poll(host);
}

/* Copies between arrays of one shape and any precisions. Fails if a finite number does not stay so;
 * the message counts `columns_before` other columns before the array's own. */
void lectern_array_copy(lectern_host *host, const lectern_array *to, const lectern_array *from,
                        size_t columns_before);

/* The array in the precision of `kernel`: itself, or else a copy. */
lectern_array lectern_array_as(lectern_host *host, const lectern_array *a,
                               const lectern_kernel *kernel);

/* The given rows, in the given order. */
lectern_array lectern_array_select(lectern_host *host, const lectern_array *a, const uint32_t *rows,
                                   size_t count);

/* A vector is its own transpose. */
lectern_array lectern_array_transpose(lectern_host *host, const lectern_array *a);

typedef struct {
    double min, max, mean, sd; /* sd divides by the number of rows */
} lectern_column_summary;

/* Fills one summary for each column. Fails if a range overflows, with a message as in `copy`. */
void lectern_array_summarize(lectern_host *host, const lectern_array *a, size_t columns_before,
                             lectern_column_summary *summaries);

/* (value - offset) / scale for each column, or the inverse of that. The offsets and scales of this
 * array's columns come after `columns_before` others. Fails unless every result is finite. */
typedef struct {
    const double *offsets, *scales;
    bool inverse;
} lectern_scaling;

lectern_array lectern_array_scale(lectern_host *host, const lectern_array *a,
                                  const lectern_scaling *scaling, size_t columns_before);

#endif
