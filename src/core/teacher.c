#include "core/teacher.h"

#include "core/rng.h"

#include <string.h>

void lectern_teacher_check(lectern_host *host, const lectern_teacher *teacher) {
    const lectern_activation output = teacher->network->architecture.output;
    const bool has_classes =
        output == LECTERN_SIGN || output == LECTERN_LOGISTIC || output == LECTERN_SOFTMAX;
    if (teacher->labels && !has_classes)
        lectern_fail_because(host, LECTERN_NO_CLASSES, "%s outputs have no class labels to flip",
                             LECTERN_ACTIVATIONS[output].name);
}

lectern_dataset lectern_teacher_dataset(lectern_host *host, const lectern_teacher *teacher,
                                        const lectern_kernel *kernel, size_t rows) {
    const size_t inputs = teacher->inputs.count, outputs = teacher->network->output_count;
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

/* Each output is a label of its own: 1 if it is nearer to that, and else `low`. */
static void label_each(lectern_host *host, const lectern_array *targets, double low, double flip,
                       lectern_rng *rng) {
    for (size_t i = 0; i < lectern_array_count(targets); i++) {
        lectern_poll_at(host, i);
        const bool is_high = lectern_real_get(targets->kernel, targets->values, i) >= (low + 1) / 2;
        const bool is_wrong = lectern_rng_uniform(rng) < flip;
        lectern_real_set(targets->kernel, targets->values, i, is_high != is_wrong ? 1 : low);
    }
}

/* Each row becomes one-hot: for its likeliest class, or if wrong for any of the others. It always
 * takes two draws, so that a greater `flip` spoils the same labels and more. */
static void label_rows(lectern_host *host, const lectern_array *targets, double flip,
                       lectern_rng *rng) {
    const size_t classes = targets->columns;
    for (size_t row = 0; row < targets->rows; row++) {
        lectern_poll_at_row(host, targets, row);
        size_t label = 0;
        for (size_t c = 1; c < classes; c++)
            if (lectern_array_get(targets, row, c) > lectern_array_get(targets, row, label))
                label = c;
        const bool is_wrong = lectern_rng_uniform(rng) < flip;
        const size_t other = lectern_rng_index(rng, (uint32_t)classes - 1);
        if (is_wrong) label = other < label ? other : other + 1;
        for (size_t c = 0; c < classes; c++) lectern_array_set(targets, row, c, c == label);
    }
}

static void make_labels(lectern_host *host, const lectern_teacher *teacher,
                        const lectern_array *targets, lectern_key key) {
    const lectern_activation output = teacher->network->architecture.output;
    lectern_rng rng;
    lectern_rng_start(&rng, targets->kernel, key);
    if (output == LECTERN_SOFTMAX)
        label_rows(host, targets, teacher->flip, &rng);
    else
        label_each(host, targets, output == LECTERN_SIGN ? -1 : 0, teacher->flip, &rng);
}

static void check_finite(lectern_host *host, const lectern_array *targets) {
    if (!lectern_real_all_finite(targets->kernel, targets->values, lectern_array_count(targets)))
        lectern_fail(host, "the teacher's outputs overflow; give it smaller weights or less noise");
}

void lectern_teacher_fill(lectern_host *host, const lectern_teacher *teacher, lectern_key key,
                          const lectern_dataset *data) {
    const lectern_array *inputs = &data->inputs, *targets = &data->targets;
    /* LECTERN_GROUP rows are whole groups of draws, and are still in the cache when next read. */
    for (size_t row = 0; row < inputs->rows; row += LECTERN_GROUP) {
        const size_t rows = lectern_min(inputs->rows - row, LECTERN_GROUP);
        const void *seen = lectern_inputs_fill(host, &teacher->inputs, key, inputs, row);
        if (teacher->inputs.latent &&
            !lectern_real_all_finite(inputs->kernel, lectern_array_row(inputs, row),
                                     rows * inputs->columns))
            lectern_fail(host, "the manifold's outputs overflow; give it smaller weights");
        lectern_network_predict(host, teacher->network, seen, rows,
                                lectern_array_row(targets, row));
    }
    memset(lectern_array_row(targets, targets->rows), 0, LECTERN_VECTOR_BYTES);
    if (teacher->labels) {
        check_finite(host, targets); /* labels would hide an overflow */
        make_labels(host, teacher, targets, lectern_key_named(key, "flip"));
    }
    if (teacher->noise_sd > 0)
        add_noise(host, targets, teacher->noise_sd, lectern_key_named(key, "noise"));
    check_finite(host, targets);
}
