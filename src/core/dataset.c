#include "core/dataset.h"

#include <string.h>

lectern_dataset *lectern_dataset_new(lectern_host *host, const lectern_kernel *kernel, size_t rows,
                                     size_t input_count, size_t target_count) {
    const size_t columns = input_count + target_count;
    if (rows > LECTERN_MOST_ROWS || (double)rows * (double)columns > LECTERN_MOST_VALUES)
        lectern_fail(host,
                     "%zu rows of %zu columns are too many: a dataset holds at most %d rows and "
                     "%d numbers",
                     rows, columns, LECTERN_MOST_ROWS, LECTERN_MOST_VALUES);
    lectern_dataset *data = lectern_allocate(host, 1, sizeof *data);
    *data = (lectern_dataset){kernel, rows, input_count, target_count, NULL, NULL};
    /* Random inputs come in whole groups. */
    data->inputs = lectern_allocate(host, lectern_round_up(rows * input_count, LECTERN_GROUP),
                                    kernel->real_bytes);
    data->targets = lectern_allocate(host, rows * target_count, kernel->real_bytes);
    return data;
}

void lectern_dataset_set(lectern_host *host, lectern_dataset *data, size_t row, size_t column,
                         double value) {
    if (!lectern_real_fits(data->kernel, value))
        lectern_fail(host, "row %zu, column %zu is %g, which is too large for %s precision",
                     row + 1, column + 1, value,
                     data->kernel->precision == LECTERN_SINGLE ? "single" : "double");
    lectern_real_set(data->kernel, lectern_dataset_cell(data, row, column), 0, value);
}

/* Polls after about as many numbers as lectern_poll_at allows rounds, however wide the rows. */
static void poll_by_rows(lectern_host *host, const lectern_dataset *data, size_t row) {
    if (lectern_dataset_columns(data) > 64)
        host->poll(host);
    else
        lectern_poll_at(host, row);
}

void lectern_dataset_copy(lectern_host *host, lectern_dataset *to, const lectern_dataset *from) {
    for (size_t row = 0; row < from->rows; row++) {
        poll_by_rows(host, from, row);
        for (size_t column = 0; column < lectern_dataset_columns(from); column++)
            lectern_dataset_set(host, to, row, column, lectern_dataset_get(from, row, column));
    }
}

lectern_dataset *lectern_dataset_select(lectern_host *host, const lectern_dataset *data,
                                        const uint32_t *rows, size_t count) {
    const size_t inputs = data->input_count, bytes = data->kernel->real_bytes;
    lectern_dataset *part =
        lectern_dataset_new(host, data->kernel, count, inputs, data->target_count);
    for (size_t i = 0; i < count; i++) {
        poll_by_rows(host, data, i);
        memcpy(lectern_dataset_cell(part, i, 0), lectern_dataset_cell(data, rows[i], 0),
               inputs * bytes);
        memcpy(lectern_dataset_cell(part, i, inputs), lectern_dataset_cell(data, rows[i], inputs),
               data->target_count * bytes);
    }
    return part;
}

lectern_column_summary *lectern_dataset_summarize(lectern_host *host, const lectern_dataset *data) {
    const size_t columns = lectern_dataset_columns(data);
    const double share = 1.0 / (double)data->rows;
    lectern_column_summary *all = lectern_allocate(host, columns, sizeof *all);
    for (size_t c = 0; c < columns; c++)
        all[c].least = all[c].greatest = lectern_dataset_get(data, 0, c);
    /* Summing distances from the first row makes the mean of a constant column exact. */
    for (size_t row = 0; row < data->rows; row++) {
        poll_by_rows(host, data, row);
        for (size_t c = 0; c < columns; c++) {
            double value = lectern_dataset_get(data, row, c);
            if (value < all[c].least) all[c].least = value;
            if (value > all[c].greatest) all[c].greatest = value;
            all[c].mean += (value - lectern_dataset_get(data, 0, c)) * share;
        }
    }
    for (size_t c = 0; c < columns; c++) all[c].mean += lectern_dataset_get(data, 0, c);
    /* In units of the range, the squares neither overflow nor vanish. */
    for (size_t row = 0; row < data->rows; row++) {
        poll_by_rows(host, data, row);
        for (size_t c = 0; c < columns; c++) {
            double range = all[c].greatest - all[c].least;
            double distance =
                range > 0 ? (lectern_dataset_get(data, row, c) - all[c].mean) / range : 0;
            all[c].sd += distance * distance;
        }
    }
    for (size_t c = 0; c < columns; c++) {
        all[c].sd = sqrt(all[c].sd * share) * (all[c].greatest - all[c].least);
        if (!isfinite(all[c].sd))
            lectern_fail(host, "column %zu spans a range too wide for double precision", c + 1);
    }
    return all;
}

lectern_dataset *lectern_dataset_scale(lectern_host *host, const lectern_dataset *data,
                                       const double *offsets, const double *scales, bool inverse) {
    lectern_dataset *scaled =
        lectern_dataset_new(host, data->kernel, data->rows, data->input_count, data->target_count);
    for (size_t row = 0; row < data->rows; row++) {
        poll_by_rows(host, data, row);
        for (size_t c = 0; c < lectern_dataset_columns(data); c++) {
            double value = lectern_dataset_get(data, row, c);
            value = inverse ? value * scales[c] + offsets[c] : (value - offsets[c]) / scales[c];
            lectern_dataset_set(host, scaled, row, c, value);
        }
    }
    return scaled;
}
