#include "core/teacher.h"

#include "core/rng.h"

#include <string.h>

lectern_dataset lectern_teacher_dataset(lectern_host *host, const lectern_teacher *teacher,
                                        const lectern_kernel *kernel, size_t rows) {
    const size_t inputs = teacher->network->input_count, outputs = teacher->network->output_count;
    lectern_dataset_check_size(host, rows, inputs + outputs);
    /* Random inputs come in whole groups. */
    void *draws =
        lectern_allocate(host, lectern_round_up(rows * inputs, LECTERN_GROUP), kernel->real_bytes);
    return (lectern_dataset){{kernel, rows, inputs, false, draws},
                             lectern_array_new(host, kernel, rows, outputs)};
}

static void add_noise(lectern_host *host, const lectern_array *targets, double sd,
                      lectern_key key) {
    lectern_rng rng;
    lectern_rng_start(&rng, targets->kernel, key);
    for (size_t i = 0; i < lectern_array_count(targets); i++) {
        lectern_poll_at(host, i);
        const double clean = lectern_real_get(targets->kernel, targets->values, i);
        lectern_real_set(targets->kernel, targets->values, i,
                         clean + sd * lectern_rng_normal(&rng));
    }
}

void lectern_teacher_fill(lectern_host *host, const lectern_teacher *teacher, lectern_key key,
                          const lectern_dataset *data) {
    const lectern_array *inputs = &data->inputs, *targets = &data->targets;
    const lectern_kernel *kernel = inputs->kernel;
    /* LECTERN_GROUP rows are whole groups of draws, and are still in the cache when next read. */
    for (size_t row = 0; row < inputs->rows; row += LECTERN_GROUP) {
        const size_t rows = lectern_min(inputs->rows - row, LECTERN_GROUP);
        const size_t draws = lectern_round_up(rows * inputs->columns, LECTERN_GROUP);
        kernel->draw(key, teacher->inputs, row / LECTERN_GROUP * inputs->columns,
                     draws / LECTERN_GROUP, lectern_array_row(inputs, row));
        lectern_network_predict(host, teacher->network, lectern_array_row(inputs, row), rows,
                                lectern_array_row(targets, row));
    }
    memset(lectern_array_row(targets, targets->rows), 0, LECTERN_VECTOR_BYTES);
    if (teacher->noise_sd > 0)
        add_noise(host, targets, teacher->noise_sd, lectern_key_named(key, "noise"));
    if (!lectern_real_all_finite(kernel, targets->values, lectern_array_count(targets)))
        lectern_fail(host, "the teacher's outputs overflow; give it smaller weights or less noise");
}
