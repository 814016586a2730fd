#include "core/dataset.h"

void lectern_dataset_check_size(lectern_host *host, size_t rows, size_t columns) {
    if (rows > LECTERN_MAX_ROWS || (double)rows * (double)columns > LECTERN_MAX_VALUES)
        lectern_fail(host,
                     "%zu rows of %zu columns are too many: a dataset holds at most %d rows and "
                     "%d numbers",
                     rows, columns, LECTERN_MAX_ROWS, LECTERN_MAX_VALUES);
}

lectern_dataset lectern_dataset_new(lectern_host *host, const lectern_kernel *kernel, size_t rows,
                                    size_t input_count, size_t target_count) {
    lectern_dataset_check_size(host, rows, input_count + target_count);
    lectern_dataset data;
    data.inputs = lectern_array_new(host, kernel, rows, input_count);
    data.targets = lectern_array_new(host, kernel, rows, target_count);
    return data;
}

void lectern_dataset_copy(lectern_host *host, const lectern_dataset *to,
                          const lectern_dataset *from) {
    lectern_array_copy(host, &to->inputs, &from->inputs, 0);
    lectern_array_copy(host, &to->targets, &from->targets, from->inputs.columns);
}

lectern_column_summary *lectern_dataset_summarize(lectern_host *host, const lectern_dataset *data) {
    const size_t inputs = data->inputs.columns;
    lectern_column_summary *summaries =
        lectern_allocate(host, inputs + data->targets.columns, sizeof *summaries);
    lectern_array_summarize(host, &data->inputs, 0, summaries);
    lectern_array_summarize(host, &data->targets, inputs, summaries + inputs);
    return summaries;
}

static size_t width_of(const lectern_feature *features, size_t count) {
    size_t width = 0;
    for (size_t f = 0; f < count; f++) width += lectern_max(features[f].levels, 1);
    return width;
}

static double value_of(const lectern_feature *f, size_t row) {
    const double value = lectern_array_get(f->table, row, f->column);
    return value == f->missing ? NAN : value;
}

static bool has_gap(const lectern_feature *features, size_t count, size_t row) {
    for (size_t f = 0; f < count; f++)
        if (isnan(value_of(&features[f], row))) return true;
    return false;
}

/* `into` starts as zeros. */
static void encode_row(lectern_host *host, const lectern_feature *features, size_t count,
                       size_t row, double *into) {
    for (const lectern_feature *f = features; f < features + count; f++) {
        const double value = value_of(f, row);
        if (isinf(value))
            lectern_fail(host, "row %zu holds %sInf, and a dataset takes only finite numbers",
                         row + 1, value < 0 ? "-" : "");
        if (f->levels == 0)
            *into = value;
        else if (isnan(value))
            for (size_t level = 0; level < f->levels; level++) into[level] = NAN;
        else if (value >= 1 && value <= (double)f->levels)
            into[(size_t)value - 1] = 1;
        into += lectern_max(f->levels, 1);
    }
}

lectern_array lectern_features_spread(lectern_host *host, const lectern_feature *features,
                                      size_t count) {
    const lectern_array *table = features[0].table;
    const lectern_array matrix =
        lectern_array_new(host, table->kernel, table->rows, width_of(features, count));
    for (size_t row = 0; row < table->rows; row++) {
        lectern_poll_at_row(host, &matrix, row);
        encode_row(host, features, count, row, lectern_array_row(&matrix, row));
    }
    return matrix;
}

lectern_dataset lectern_dataset_encode(lectern_host *host, const lectern_feature *features,
                                       size_t count, size_t input_features, bool *left_out) {
    const lectern_array *table = features[0].table;
    const lectern_feature *targets = features + input_features;
    const size_t target_features = count - input_features;
    lectern_dataset data =
        lectern_dataset_new(host, table->kernel, table->rows, width_of(features, input_features),
                            width_of(targets, target_features));
    size_t kept = 0;
    for (size_t row = 0; row < table->rows; row++) {
        lectern_poll_at_row(host, &data.inputs, row);
        left_out[row] = has_gap(features, count, row);
        if (left_out[row]) continue;
        encode_row(host, features, input_features, row, lectern_array_row(&data.inputs, kept));
        encode_row(host, targets, target_features, row, lectern_array_row(&data.targets, kept));
        kept++;
    }
    data.inputs.rows = data.targets.rows = kept;
    return data;
}
