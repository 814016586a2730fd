#include "core/teacher.h"

#include "core/rng.h"

#include <string.h>

lectern_dataset *lectern_teacher_dataset(lectern_host *host, const lectern_teacher *teacher,
                                         const lectern_kernel *kernel, size_t rows) {
    return lectern_dataset_new(host, kernel, rows, teacher->network->input_count,
                               teacher->network->output_count);
}

static void add_noise(lectern_host *host, lectern_dataset *data, double sd, lectern_key key) {
    lectern_rng rng;
    lectern_rng_start(&rng, data->kernel, key);
    for (size_t i = 0; i < data->rows * data->target_count; i++) {
        lectern_poll_at(host, i);
        double clean = lectern_real_get(data->kernel, data->targets, i);
        lectern_real_set(data->kernel, data->targets, i, clean + sd * lectern_rng_normal(&rng));
    }
}

void lectern_teacher_fill(lectern_host *host, const lectern_teacher *teacher, lectern_key key,
                          lectern_dataset *data) {
    const lectern_kernel *kernel = data->kernel;
    /* LECTERN_GROUP rows are whole groups of draws, and are still in the cache when next read. */
    for (size_t row = 0; row < data->rows; row += LECTERN_GROUP) {
        const size_t rows = lectern_least(data->rows - row, LECTERN_GROUP);
        const size_t draws = lectern_round_up(rows * data->input_count, LECTERN_GROUP);
        void *inputs = lectern_dataset_cell(data, row, 0);
        kernel->draw(key, teacher->inputs, row / LECTERN_GROUP * data->input_count,
                     draws / LECTERN_GROUP, inputs);
        lectern_network_predict(host, teacher->network, inputs, rows,
                                lectern_dataset_cell(data, row, data->input_count));
    }
    const size_t count = data->rows * data->target_count;
    memset(lectern_real_at(kernel, data->targets, count), 0, LECTERN_VECTOR_BYTES);
    if (teacher->noise_sd > 0)
        add_noise(host, data, teacher->noise_sd, lectern_key_named(key, "noise"));
    if (!lectern_real_all_finite(kernel, data->targets, count))
        lectern_fail(host, "the teacher's outputs overflow; give it smaller weights or less noise");
}
