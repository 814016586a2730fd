#include "core/array.h"

#include <string.h>

lectern_array lectern_array_new(lectern_host *host, const lectern_kernel *kernel, size_t rows,
                                size_t columns) {
    if ((double)rows * (double)columns > LECTERN_MAX_VALUES)
        lectern_fail(host,
                     "%zu rows of %zu columns are too many: an array holds at most %d numbers",
                     rows, columns, LECTERN_MAX_VALUES);
    return (lectern_array){kernel, rows, columns, false,
                           lectern_allocate(host, rows * columns, kernel->real_bytes)};
}

lectern_array lectern_vector_new(lectern_host *host, const lectern_kernel *kernel, size_t count) {
    lectern_array vector = lectern_array_new(host, kernel, count, 1);
    vector.is_vector = true;
    return vector;
}

static lectern_array with_columns_of(lectern_host *host, const lectern_array *model,
                                     const lectern_kernel *kernel, size_t rows) {
    lectern_array a = lectern_array_new(host, kernel, rows, model->columns);
    a.is_vector = model->is_vector;
    return a;
}

[[noreturn]] static void refuse_overflow(lectern_host *host, const lectern_kernel *kernel,
                                         size_t row, size_t column, double value) {
    lectern_fail(host, "row %zu, column %zu is %g, which is too large for %s precision", row + 1,
                 column + 1, value, kernel->precision == LECTERN_SINGLE ? "single" : "double");
}

void lectern_array_copy(lectern_host *host, const lectern_array *to, const lectern_array *from,
                        size_t columns_before) {
    for (size_t row = 0; row < from->rows; row++) {
        lectern_poll_at_row(host, from, row);
        for (size_t c = 0; c < from->columns; c++) {
            const double value = lectern_array_get(from, row, c);
            if (!lectern_real_fits(to->kernel, value) && isfinite(value))
                refuse_overflow(host, to->kernel, row, columns_before + c, value);
            lectern_array_set(to, row, c, value);
        }
    }
}

lectern_array lectern_array_as(lectern_host *host, const lectern_array *a,
                               const lectern_kernel *kernel) {
    if (a->kernel == kernel) return *a;
    const lectern_array copy = with_columns_of(host, a, kernel, a->rows);
    lectern_array_copy(host, &copy, a, 0);
    return copy;
}

lectern_array lectern_array_select(lectern_host *host, const lectern_array *a, const uint32_t *rows,
                                   size_t count) {
    const lectern_array part = with_columns_of(host, a, a->kernel, count);
    for (size_t i = 0; i < count; i++) {
        lectern_poll_at_row(host, a, i);
        memcpy(lectern_array_row(&part, i), lectern_array_row(a, rows[i]),
               a->columns * a->kernel->real_bytes);
    }
    return part;
}

lectern_array lectern_array_transpose(lectern_host *host, const lectern_array *a) {
    enum { STRIP = 16 }; /* rows that are read together, so that whole cache lines are written */
    if (a->is_vector) return *a;
    const lectern_array from = *a;
    const lectern_array to = lectern_array_new(host, a->kernel, a->columns, a->rows);
    for (size_t first = 0, round = 0; first < from.rows; first += STRIP) {
        const size_t end = lectern_min(first + STRIP, from.rows);
        for (size_t c = 0; c < from.columns; c++) {
            lectern_poll_at(host, round++);
            for (size_t row = first; row < end; row++)
                lectern_array_set(&to, c, row, lectern_array_get(&from, row, c));
        }
    }
    return to;
}

void lectern_array_summarize(lectern_host *host, const lectern_array *a, size_t columns_before,
                             lectern_column_summary *summaries) {
    const double share = 1.0 / (double)a->rows;
    for (size_t c = 0; c < a->columns; c++)
        summaries[c] = (lectern_column_summary){.min = lectern_array_get(a, 0, c),
                                                .max = lectern_array_get(a, 0, c)};
    /* Summing distances from the first row makes the mean of a constant column exact. */
    for (size_t row = 0; row < a->rows; row++) {
        lectern_poll_at_row(host, a, row);
        for (size_t c = 0; c < a->columns; c++) {
            const double value = lectern_array_get(a, row, c);
            if (value < summaries[c].min) summaries[c].min = value;
            if (value > summaries[c].max) summaries[c].max = value;
            summaries[c].mean += (value - lectern_array_get(a, 0, c)) * share;
        }
    }
    for (size_t c = 0; c < a->columns; c++) summaries[c].mean += lectern_array_get(a, 0, c);
    /* In units of the range, the squares neither overflow nor vanish. */
    for (size_t row = 0; row < a->rows; row++) {
        lectern_poll_at_row(host, a, row);
        for (size_t c = 0; c < a->columns; c++) {
            const double range = summaries[c].max - summaries[c].min;
            if (range == 0) continue;
            const double distance = (lectern_array_get(a, row, c) - summaries[c].mean) / range;
            summaries[c].sd += distance * distance;
        }
    }
    for (size_t c = 0; c < a->columns; c++) {
        summaries[c].sd = sqrt(summaries[c].sd * share) * (summaries[c].max - summaries[c].min);
        if (!isfinite(summaries[c].sd))
            lectern_fail(host, "column %zu spans a range too wide for double precision",
                         columns_before + c + 1);
    }
}

lectern_array lectern_array_scale(lectern_host *host, const lectern_array *a,
                                  const lectern_scaling *scaling, size_t columns_before) {
    const double *offsets = scaling->offsets + columns_before;
    const double *scales = scaling->scales + columns_before;
    const lectern_array scaled = with_columns_of(host, a, a->kernel, a->rows);
    for (size_t row = 0; row < a->rows; row++) {
        lectern_poll_at_row(host, a, row);
        for (size_t c = 0; c < a->columns; c++) {
            double value = lectern_array_get(a, row, c);
            value = scaling->inverse ? value * scales[c] + offsets[c]
                                     : (value - offsets[c]) / scales[c];
            if (!lectern_real_fits(a->kernel, value))
                refuse_overflow(host, a->kernel, row, columns_before + c, value);
            lectern_array_set(&scaled, row, c, value);
        }
    }
    return scaled;
}
