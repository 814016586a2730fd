/* Every kernel that this machine can run, against the textbook. */
#include "core/job.h"
#include "core/measure.h"
#include "core/rng.h"
#include "reference.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS = 70, STEPS = 7, WIDEST = 320, FIXED_ORDER = 2 };

static double tolerance_of(const lectern_kernel *kernel) {
    return kernel->precision == LECTERN_SINGLE ? 1e-5 : 2e-14;
}

static double *weights_of(const lectern_network *net) {
    double *list = lectern_allocate(host, net->size, sizeof *list), *next = list;
    for (size_t l = 0; l < net->depth; l++)
        for (size_t unit = 0; unit < net->layers[l].units; unit++)
            for (size_t input = 0; input < net->layers[l].inputs + net->layers[l].biased; input++)
                *next++ = lectern_network_get(net, l, unit, input);
    return list;
}

static void read_row(const lectern_dataset *data, size_t row, double *values) {
    for (size_t c = 0; c < data->inputs.columns; c++)
        *values++ = lectern_array_get(&data->inputs, row, c);
    for (size_t c = 0; c < data->targets.columns; c++)
        *values++ = lectern_array_get(&data->targets, row, c);
}

static size_t activation_count(void) {
    size_t count = 0;
    while (LECTERN_ACTIVATIONS[count].name) count++;
    return count;
}

/* One input, one unit, and no bias. */
static lectern_network *lone_unit(const lectern_kernel *kernel, lectern_activation activation,
                                  double weight) {
    lectern_network *net = lectern_network_new(
        host, &(lectern_architecture){kernel, 1, {1, 1}, activation, activation, false});
    lectern_real_set(kernel, net->layers[0].weights, 0, weight);
    return net;
}

static void check_evaluation(lectern_network *net, const lectern_dataset *data) {
    const lectern_kernel *kernel = net->kernel;
    const double *weights = weights_of(net),
                 count = (double)(data->inputs.rows * net->output_count);
    void *outputs =
        lectern_allocate(host, data->inputs.rows * net->output_count, kernel->real_bytes);
    lectern_network_predict(host, net, data->inputs.values, data->inputs.rows, outputs);
    double row[2 * WIDEST], expected[WIDEST], absolute = 0, squared = 0;
    for (size_t r = 0; r < data->inputs.rows; r++) {
        read_row(data, r, row);
        reference_forward(&net->architecture, weights, row, expected);
        memcpy(net->input, lectern_array_row(&data->inputs, r),
               net->input_count * kernel->real_bytes);
        const void *single = lectern_network_forward(net);
        for (size_t j = 0; j < net->output_count; j++) {
            assert_close(lectern_real_get(kernel, single, j), expected[j], tolerance_of(kernel));
            assert_close(lectern_real_get(kernel, outputs, r * net->output_count + j), expected[j],
                         tolerance_of(kernel));
            absolute += fabs(expected[j] - row[net->input_count + j]);
            squared += pow(expected[j] - row[net->input_count + j], 2);
        }
    }
    const lectern_residuals means = lectern_network_residuals(host, net, data);
    assert_close(means.absolute, absolute / count, tolerance_of(kernel));
    assert_close(means.squared, squared / count, tolerance_of(kernel));
}

static lectern_trainer *trainer_for(lectern_network *net, const lectern_dataset *data,
                                    size_t variety) {
    lectern_trainer *trainer = lectern_allocate(host, 1, sizeof *trainer);
    *trainer = (lectern_trainer){.network = net,
                                 .source = {.kind = &LECTERN_ORDERS[FIXED_ORDER], .data = data},
                                 .momentum = variety % 4 >= 2 ? 0.5 : 0,
                                 .weight_decay = variety % 2 ? 0.1 : 0};
    assert_string_equal(trainer->source.kind->name, "fixed");
    lectern_trainer_start(host, trainer);
    for (size_t l = 0; l < net->depth; l++) /* now and then a layer is frozen */
        trainer->descent[l].rate = (variety + l) % 11 == 10 ? 0 : 0.02 / (double)(l + 1);
    return trainer;
}

static void check_training(lectern_network *net, const lectern_dataset *data, size_t variety) {
    lectern_network *twin = lectern_network_new(host, &net->architecture);
    lectern_network_copy(twin, net);
    double *expected = weights_of(net),
           *velocity = lectern_allocate(host, net->size, sizeof *velocity);
    lectern_trainer *whole = trainer_for(net, data, variety),
                    *stepwise = trainer_for(twin, data, variety);
    assert_true(lectern_trainer_advance(host, whole, STEPS));
    for (size_t step = 0, r = 0; step < STEPS; step++, r = r + 1 < data->inputs.rows ? r + 1 : 0) {
        double row[2 * WIDEST];
        read_row(data, r, row);
        reference_step(&net->architecture, whole->descent, expected, velocity, row,
                       row + net->input_count);
        assert_true(lectern_trainer_advance(host, stepwise, step + 1));
    }
    const double *actual = weights_of(net);
    for (size_t i = 0; i < net->size; i++)
        assert_close(actual[i], expected[i], tolerance_of(net->kernel));
    assert_memory_equal(actual, weights_of(twin), net->size * sizeof *actual);
}

static void fill_at_random(const lectern_array *a, lectern_rng *rng) {
    for (size_t i = 0; i < lectern_array_count(a); i++)
        lectern_real_set(a->kernel, a->values, i, 2 * lectern_rng_uniform(rng) - 1);
}

/* `variety` picks the activations, the biases, the kind of update and the number of rows. */
static void check_shape(size_t depth, const size_t *sizes, size_t variety) {
    const size_t kinds = activation_count();
    for (size_t k = 0; kernel_number(k); k++) {
        lectern_architecture shape = {.kernel = kernel_number(k),
                                      .depth = depth,
                                      .hidden = (lectern_activation)(variety % kinds),
                                      .output = (lectern_activation)(variety / kinds % kinds),
                                      .biased = variety % 7 != 0};
        memcpy(shape.sizes, sizes, (depth + 1) * sizeof *sizes);
        const lectern_key key = lectern_key_numbered((lectern_key){{0}}, variety);
        lectern_network *net = lectern_network_new(host, &shape);
        for (size_t l = 0; l < depth; l++)
            lectern_network_randomize(
                host, net, l, (lectern_init){LECTERN_UNIFORM_INIT, 1 / sqrt((double)sizes[l])},
                key);
        const lectern_dataset data = lectern_dataset_new(
            host, shape.kernel, 1 + variety * 13 % ROWS, sizes[0], sizes[depth]);
        lectern_rng rng;
        lectern_rng_start(&rng, shape.kernel, key);
        fill_at_random(&data.inputs, &rng);
        fill_at_random(&data.targets, &rng);
        check_training(net, &data, variety);
        check_evaluation(net, &data); /* after training, which must have left the padding alone */
        free_everything(NULL);
    }
}

static void every_size_from_1_to_70(void **state) {
    (void)state;
    for (size_t n = 1; n <= 70; n++) {
        check_shape(2, (size_t[]){n, n, n}, n);
        check_shape(2, (size_t[]){n, 71 - n, 1 + n % 3}, 3 * n + 1);
        check_shape(2, (size_t[]){1 + n % 9, n, 1}, 7 * n + 2);
        check_shape(2, (size_t[]){3, 1 + n % 4, n}, 9 * n + 3);
    }
}

static void every_activation_with_every_update(void **state) {
    (void)state;
    for (size_t variety = 0; variety < 4 * activation_count() * activation_count(); variety++) {
        check_shape(2, (size_t[]){6, 9, 1}, variety);
        check_shape(2, (size_t[]){40, 3, 18}, variety);
    }
}

static void shallow_deep_and_wide_networks(void **state) {
    (void)state;
    for (size_t variety = 1; variety <= 8; variety++) {
        check_shape(1, (size_t[]){9, variety}, variety);
        check_shape(5, (size_t[]){7, 33, 2, 18, 50, 4}, variety);
        check_shape(3, (size_t[]){300, 20, 120 + 25 * variety, 3}, variety);
    }
}

/* The greatest error of an activation over its whole range, in units of the last place. */
static double worst_ulps(const lectern_kernel *kernel, lectern_activation activation) {
    const int digits = kernel->precision == LECTERN_SINGLE ? FLT_MANT_DIG : DBL_MANT_DIG;
    const double tiny = kernel->precision == LECTERN_SINGLE ? 1e-36 : 1e-300;
    lectern_network *net = lone_unit(kernel, activation, 1);
    double worst = 0;
    for (int i = -120000; i <= 120000;
         i++) { /* evenly up to 20, and by octaves from tiny to huge */
        const double u = i % 2 ? i / 6000.0 : copysign(pow(tiny, (abs(i) - 60000) / 60000.0), i);
        lectern_real_set(kernel, net->input, 0, u);
        const long double exact =
            reference_value(activation, lectern_real_get(kernel, net->input, 0));
        const long double error =
            fabsl(lectern_real_get(kernel, lectern_network_forward(net), 0) - exact);
        assert_false(isnan(error));
        if (fabsl(exact) < tiny)
            assert_true(error < tiny);
        else
            worst = fmax(worst, (double)ldexpl(error, digits - 1 - ilogbl(exact)));
    }
    return worst;
}

static void activations_are_within_their_stated_ulps(void **state) {
    (void)state;
    for (size_t k = 0; kernel_number(k); k++) {
        assert_close(worst_ulps(kernel_number(k), LECTERN_TANH), 0, 5);
        assert_close(worst_ulps(kernel_number(k), LECTERN_LOGISTIC), 0, 5);
        assert_close(worst_ulps(kernel_number(k), LECTERN_ERF), 0, 8);
        assert_close(worst_ulps(kernel_number(k), LECTERN_RELU), 0, 0);
        assert_close(worst_ulps(kernel_number(k), LECTERN_SOFTSIGN), 0, 2);
    }
}

static void activations_pass_a_nan_on(void **state) {
    (void)state;
    for (size_t k = 0; kernel_number(k); k++)
        for (lectern_activation a = 0; LECTERN_ACTIVATIONS[a].name; a++) {
            lectern_network *net = lone_unit(kernel_number(k), a, NAN);
            assert_true(isnan(lectern_real_get(net->kernel, lectern_network_forward(net), 0)));
        }
}

/* What the job gives from now to its end, as a sum over its rows. */
static double rest_of(lectern_job *job, lectern_trainer *trainer, const lectern_subject *subject) {
    double sum = 0, error;
    while (lectern_job_advance(host, job, trainer, subject, &error).event == LECTERN_MEASURED)
        sum += error * (double)trainer->updates;
    return sum;
}

static void a_copy_of_a_jobs_bytes_is_the_same_job(void **state) {
    (void)state;
    const lectern_dataset data = lectern_dataset_new(host, kernel_number(0), 5, 1, 1);
    lectern_rng rng;
    lectern_rng_start(&rng, kernel_number(0), (lectern_key){{1}});
    fill_at_random(&data.inputs, &rng);
    lectern_subject subject = {.network = lone_unit(kernel_number(0), LECTERN_TANH, 1),
                               .data = &data};
    lectern_trainer *trainer = trainer_for(subject.network, &data, 0);
    lectern_probe probe = {0};
    LECTERN_PROBES[0]->start(host, &probe, &subject);
    lectern_job *job =
        lectern_job_new(host, (lectern_schedule){.last = 30}, (uint64_t[]){3, 7, 20, 31}, 4);
    job = lectern_job_with(host, job, probe);
    double error;
    lectern_job_advance(host, job, trainer, &subject, &error);

    lectern_job *copy = memcpy(lectern_allocate(host, 1, job->bytes), job, job->bytes);
    const double weight = lectern_network_get(subject.network, 0, 0, 0);
    const lectern_subject twin = {.network = lone_unit(kernel_number(0), LECTERN_TANH, weight),
                                  .data = &data};
    lectern_trainer *other = trainer_for(twin.network, &data, 0);
    other->updates = trainer->updates;
    const double expected = rest_of(job, trainer, &subject);
    memset(job, 0xFF, job->bytes);
    assert_true(expected > 0);
    assert_close(rest_of(copy, other, &twin), expected, 0);
    assert_int_equal(other->updates, 30);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_size_from_1_to_70),
        cmocka_unit_test(every_activation_with_every_update),
        cmocka_unit_test(shallow_deep_and_wide_networks),
        cmocka_unit_test(activations_are_within_their_stated_ulps),
        cmocka_unit_test(activations_pass_a_nan_on),
        cmocka_unit_test(a_copy_of_a_jobs_bytes_is_the_same_job),
    };
    return cmocka_run_group_tests(tests, NULL, free_everything);
}
