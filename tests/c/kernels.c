/* Every kernel that this machine can run, against the textbook. */
#include "core/job.h"
#include "core/measure.h"
#include "core/rng.h"
#include "reference.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

enum { ROWS = 70, STEPS = 7, WIDEST = 320 };

static double tolerance_of(const lectern_kernel *kernel) {
    return kernel->precision == LECTERN_SINGLE ? 1e-5 : 2e-14;
}

static double *weights_of(const lectern_network *net) {
    const lectern_array flat = lectern_vector_new(host, lectern_doubles(net->kernel), net->size);
    lectern_network_flatten(host, net, net->parameters, &flat);
    return flat.values;
}

static void read_row(const lectern_dataset *data, size_t row, double *values) {
    for (size_t c = 0; c < data->inputs.columns; c++)
        *values++ = lectern_array_get(&data->inputs, row, c);
    for (size_t c = 0; c < data->targets.columns; c++)
        *values++ = lectern_array_get(&data->targets, row, c);
}

/* Hidden units can have the first so many. Softmax comes next, and then sign, which cannot learn.
 */
enum { HIDDEN_KINDS = LECTERN_SOFTMAX, OUTPUT_KINDS = LECTERN_SIGN, LOSSES = LECTERN_HINGE + 1 };

static const lectern_polynomial POLYNOMIALS[] = {{4, {0.1, 0.5, -0.2, 0.1}},
                                                 {3, {-0.2, 0.7, 0.1}},
                                                 {2, {0.3, -1}},
                                                 {1, {0.5}},
                                                 {3, {0, 0, 0.5}}};

/* One input, one unit, and no bias. */
static lectern_network *lone_unit(const lectern_kernel *kernel, lectern_activation activation,
                                  double weight) {
    lectern_network *net = lectern_network_new(
        host, &(lectern_architecture){
                  kernel, 1, {1, 1}, .output = activation, .polynomials = POLYNOMIALS});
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

/* The bits of `variety` pick decay and momentum, and now and then a layer is frozen. */
static lectern_descent *descent_for(const lectern_network *net, size_t variety) {
    lectern_descent *descent = lectern_allocate(host, net->depth, sizeof *descent);
    void *velocity = lectern_allocate(host, net->parameter_count, net->kernel->real_bytes);
    for (size_t l = 0; l < net->depth; l++)
        descent[l] = (lectern_descent){(variety + l) % 11 == 10 ? 0 : 0.02 / (double)(l + 1),
                                       variety % 4 >= 2 ? 0.5 : 0, variety % 2 ? 0.1 : 0,
                                       lectern_network_place(net, velocity, net->layers[l].weights),
                                       lectern_network_place(net, velocity, net->layers[l].biases)};
    return descent;
}

/* One call, against the reference and against a call for each step. */
static void check_training(lectern_network *net, const lectern_dataset *data, lectern_loss loss,
                           size_t variety) {
    static const double FACTORS[STEPS] = {0.3, 0, 1.7, 1, 0, 0, 0.6}, ONE = 1;
    lectern_network *twin = lectern_network_new(host, &net->architecture);
    lectern_network_copy(twin, net);
    double *expected = weights_of(net),
           *velocity = lectern_allocate(host, net->size, sizeof *velocity);
    const lectern_descent *descent = descent_for(net, variety),
                          *twin_descent = descent_for(twin, variety);
    uint32_t order[STEPS];
    for (size_t step = 0; step < STEPS; step++) order[step] = (uint32_t)(step % data->inputs.rows);
    const lectern_examples all = {data->inputs.values,
                                  data->targets.values,
                                  order,
                                  STEPS,
                                  loss,
                                  .rate_factors = variety % 3 == 0 ? FACTORS : nullptr};
    assert_int_equal(net->kernel->train(net->layers, descent, net->depth, &all), STEPS);
    for (size_t step = 0; step < STEPS; step++) {
        /* Where there were no factors, a factor of one must change no bit. */
        const lectern_examples one = {
            all.inputs, all.targets, &order[step],
            1,          loss,        .rate_factors = all.rate_factors ? &FACTORS[step] : &ONE};
        assert_int_equal(net->kernel->train(twin->layers, twin_descent, net->depth, &one), 1);
        double row[2 * WIDEST], *gradient = lectern_allocate(host, net->size, sizeof *gradient);
        read_row(data, order[step], row);
        reference_gradient(&net->architecture, loss, expected, row, row + net->input_count, nullptr,
                           gradient);
        reference_step(&net->architecture, descent, *one.rate_factors, gradient, expected,
                       velocity);
    }
    const double *actual = weights_of(net);
    for (size_t i = 0; i < net->size; i++)
        assert_close(actual[i], expected[i], tolerance_of(net->kernel));
    assert_memory_equal(actual, weights_of(twin), net->size * sizeof *actual);
}

/* Dropout's factors for an example, from the words that src/kernel/dropout.h assigns. */
static double *kept_for(const lectern_network *net, double share, size_t example) {
    double *kept = lectern_allocate(host, net->size, sizeof *kept), *next = kept;
    for (size_t l = 0; l + 1 < net->depth; l++)
        for (size_t unit = 0; unit < net->layers[l].units; unit++) {
            uint32_t words[LECTERN_GROUP];
            const size_t group = unit / 16 * 2 + unit / 4 % 2;
            net->kernel->words((lectern_key){}, example / 16 << 22 | l << 15 | group, 1, words);
            const uint32_t word = words[unit % 4 * 16 + example % 16];
            const uint32_t half = unit % 16 < 8 ? word / 65536 : word % 65536;
            *next++ = half < floor(share * 65536) ? 0 : 1 / (1 - share);
        }
    return kept;
}

/* A batch's sums against the reference's. It goes round the dataset as often as it must. */
static void check_batch(lectern_network *net, const lectern_dataset *data, lectern_loss loss,
                        size_t count, double share) {
    lectern_source source = {.kind = &LECTERN_ORDERS[LECTERN_FIXED], .data = data};
    source.kind->prepare(host, &source, net);
    lectern_batch *batch = lectern_batch_new(host, net, loss, &source, count + 20);
    const double shares[] = {share, share, share, share};
    batch->plan.dropout = share > 0 ? shares : nullptr;
    const size_t first = 500; /* near the end of a window */
    double mean_loss, sum = 0, *weights = weights_of(net);
    assert_true(lectern_batch_gradient(host, batch, &source, (lectern_span){0, count + 20}, nullptr,
                                       nullptr)); /* leaves traces */
    assert_true(lectern_batch_gradient(host, batch, &source, (lectern_span){first, count},
                                       &mean_loss, nullptr));
    double *expected = lectern_allocate(host, net->size, sizeof *expected);
    for (size_t e = 0; e < count; e++) {
        double row[2 * WIDEST];
        read_row(data, (first + e) % data->inputs.rows, row);
        sum += reference_gradient(&net->architecture, loss, weights, row, row + net->input_count,
                                  share > 0 ? kept_for(net, share, e) : nullptr, expected);
    }
    const double tolerance = tolerance_of(net->kernel);
    assert_close(mean_loss, sum / (double)count, tolerance * (1 + mean_loss));
    const lectern_array actual = lectern_vector_new(host, lectern_doubles(net->kernel), net->size);
    lectern_network_flatten(host, net, batch->plan.gradient, &actual);
    double total = 0, padded_total = 0;
    for (size_t i = 0; i < net->size; i++) {
        assert_close(lectern_array_get(&actual, i, 0), expected[i],
                     tolerance * ((double)count + fabs(expected[i])));
        total += lectern_array_get(&actual, i, 0) != 0;
    }
    for (size_t i = 0; i < net->parameter_count; i++)
        padded_total += lectern_real_get(net->kernel, batch->plan.gradient, i) != 0;
    assert_close(padded_total, total, 0); /* so the padding has no gradient */
}

static void fill_at_random(const lectern_array *a, lectern_rng *rng) {
    for (size_t i = 0; i < lectern_array_count(a); i++)
        lectern_real_set(a->kernel, a->values, i, 2 * lectern_rng_uniform(rng) - 1);
}

/* Small random weights and examples. `variety` picks them, and the number of rows. */
static lectern_network *random_case(const lectern_architecture *shape, lectern_loss loss,
                                    size_t variety, lectern_dataset *data) {
    const lectern_key key = lectern_key_numbered((lectern_key){}, variety);
    lectern_network *net = lectern_network_new(host, shape);
    for (size_t l = 0; l < net->depth; l++)
        lectern_network_randomize(
            host, net, l, (lectern_init){LECTERN_UNIFORM_INIT, 1 / sqrt((double)shape->sizes[l])},
            key);
    *data = lectern_dataset_new(host, net->kernel, 1 + variety * 13 % ROWS, net->input_count,
                                net->output_count);
    lectern_rng rng;
    lectern_rng_start(&rng, net->kernel, key);
    fill_at_random(&data->inputs, &rng);
    fill_at_random(&data->targets, &rng);
    for (size_t i = 0; i < lectern_array_count(&data->targets); i++) {
        double y = lectern_real_get(net->kernel, data->targets.values, i);
        if (loss == LECTERN_HINGE) y = copysign(1, y);
        if (loss == LECTERN_CROSS_ENTROPY) y = fabs(y) / (double)net->output_count;
        lectern_real_set(net->kernel, data->targets.values, i, y);
    }
    return net;
}

/* `variety` picks the activations, the biases and the loss. Returns the last. */
static lectern_loss vary(lectern_architecture *shape, size_t variety) {
    for (size_t l = 0; l + 1 < shape->depth; l++)
        shape->hidden[l] = (lectern_activation)((variety + 5 * l) % HIDDEN_KINDS);
    shape->output = (lectern_activation)(variety % OUTPUT_KINDS);
    if (shape->output == LECTERN_SOFTMAX && shape->sizes[shape->depth] == 1)
        shape->output = LECTERN_LOGISTIC;
    shape->biased = variety % 7 != 0;
    shape->polynomials = POLYNOMIALS;
    const lectern_loss loss = (lectern_loss)(variety / HIDDEN_KINDS / OUTPUT_KINDS % LOSSES);
    const bool gives_probabilities =
        shape->output == LECTERN_SOFTMAX || shape->output == LECTERN_LOGISTIC;
    return loss == LECTERN_CROSS_ENTROPY && !gives_probabilities ? LECTERN_SQUARED : loss;
}

/* The counts of kinds share no factor, so this many varieties cover every combination. */
enum { COMBINATIONS = HIDDEN_KINDS * OUTPUT_KINDS * LOSSES };

static void check_shape(size_t depth, const size_t *sizes, size_t variety) {
    for (size_t k = 0; kernel_number(k); k++) {
        lectern_architecture shape = {.kernel = kernel_number(k), .depth = depth};
        memcpy(shape.sizes, sizes, (depth + 1) * sizeof *sizes);
        const lectern_loss loss = vary(&shape, variety);
        lectern_dataset data;
        lectern_network *net = random_case(&shape, loss, variety, &data);
        static const size_t BATCHES[] = {1,  2,  3,  5,  8,  9,  15,  16, 17,
                                         33, 47, 63, 64, 65, 66, 100, 131};
        check_batch(net, &data, loss, BATCHES[variety % 17], variety % 5 == 0 ? 0.25 : 0);
        /* The kind of update must not go with the hidden units' kind. */
        check_training(net, &data, loss, variety + variety / HIDDEN_KINDS);
        check_evaluation(net, &data); /* after training, which must have left the padding alone */
        free_everything(nullptr);
    }
}

static void every_size_from_1_to_70(void **) {
    for (size_t n = 1; n <= 70; n++) {
        check_shape(2, (size_t[]){n, n, n}, n);
        check_shape(2, (size_t[]){n, 71 - n, 1 + n % 3}, 3 * n + 1);
        check_shape(2, (size_t[]){1 + n % 9, n, 1}, 7 * n + 2);
        check_shape(2, (size_t[]){3, 1 + n % 4, n}, 9 * n + 3);
        for (size_t loss = 0; loss < LOSSES; loss++) /* under softmax */
            check_shape(2, (size_t[]){3, 5, n},
                        OUTPUT_KINDS * (loss * HIDDEN_KINDS + n % HIDDEN_KINDS) + LECTERN_SOFTMAX);
    }
}

static void every_activation_with_every_loss(void **) {
    for (size_t variety = 0; variety < COMBINATIONS; variety++) {
        check_shape(2, (size_t[]){6, 9, 1}, variety);
        check_shape(2, (size_t[]){40, 3, 18}, variety);
    }
}

static void shallow_deep_and_wide_networks(void **) {
    for (size_t n = 1; n <= 8; n++) {
        check_shape(1, (size_t[]){9, n}, 77 * n);
        check_shape(5, (size_t[]){7, 33, 2, 18, 50, 4}, 71 * n);
        check_shape(3, (size_t[]){300, 20, 120 + 25 * n, 3}, 73 * n);
    }
}

/* A step at a rate of one moves each weight by minus the slope of the loss. */
static void check_differences(lectern_architecture shape, size_t variety) {
    const lectern_loss loss = vary(&shape, variety);
    lectern_dataset data;
    lectern_network *net = random_case(&shape, loss, variety, &data);
    double *before = weights_of(net), *unused = weights_of(net), row[2 * WIDEST];
    read_row(&data, 0, row);
    const lectern_examples example = {data.inputs.values, data.targets.values, (uint32_t[]){0}, 1,
                                      .loss = loss};
    net->kernel->train(net->layers, (lectern_descent[]){{.rate = 1}, {.rate = 1}}, 2, &example);
    const double *after = weights_of(net), h = 1e-6;
    for (size_t i = 0; i < net->size; i++) {
        const double weight = before[i], *y = row + net->input_count;
        before[i] = weight + h;
        const double above = reference_gradient(&shape, loss, before, row, y, nullptr, unused);
        before[i] = weight - h;
        const double below = reference_gradient(&shape, loss, before, row, y, nullptr, unused);
        before[i] = weight;
        assert_close(weight - after[i], (above - below) / (2 * h), 1e-8);
    }
    free_everything(nullptr);
}

static void the_online_loop_follows_finite_differences(void **) {
    const lectern_kernel *kernel = lectern_kernel_find(nullptr, LECTERN_DOUBLE);
    for (size_t variety = 0; variety < COMBINATIONS; variety++) {
        check_differences((lectern_architecture){kernel, 2, .sizes = {2, 3, 3}}, variety);
        check_differences((lectern_architecture){kernel, 2, .sizes = {2, 5, 1}}, variety);
    }
}

/* The greatest error of an activation over its whole range, in units of the last place. For gelu
 * they are those of the summed input. */
static double worst_ulps(const lectern_kernel *kernel, lectern_activation activation) {
    const int digits = kernel->precision == LECTERN_SINGLE ? FLT_MANT_DIG : DBL_MANT_DIG;
    const double tiny = kernel->precision == LECTERN_SINGLE ? 1e-35 : 1e-300;
    lectern_network *net = lone_unit(kernel, activation, 1);
    double worst = 0;
    for (int i = -120000; i <= 120000;
         i++) { /* evenly up to 20, and by octaves from tiny to huge */
        double u = i % 2 ? i / 6000.0 : copysign(pow(tiny, (abs(i) - 60000) / 60000.0), i);
        if (activation == LECTERN_SIN && i % 4 == 0) /* its zeros are the hardest */
            u = M_PI * round(pow(1e7, abs(i) / 120000.0));
        lectern_real_set(kernel, net->input, 0, u);
        const long double exact =
            reference_value(activation, nullptr, lectern_real_get(kernel, net->input, 0));
        const long double scale = activation == LECTERN_GELU ? u : exact;
        const long double error =
            fabsl(lectern_real_get(kernel, lectern_network_forward(net), 0) - exact);
        assert_false(isnan(error));
        if (fabsl(scale) < tiny)
            assert_true(error < tiny);
        else
            worst = fmax(worst, (double)ldexpl(error, digits - 1 - ilogbl(scale)));
    }
    return worst;
}

static void activations_are_within_their_stated_ulps(void **) {
    for (size_t k = 0; kernel_number(k); k++) {
        assert_close(worst_ulps(kernel_number(k), LECTERN_TANH), 0, 5);
        assert_close(worst_ulps(kernel_number(k), LECTERN_LOGISTIC), 0, 5);
        assert_close(worst_ulps(kernel_number(k), LECTERN_ERF), 0, 8);
        assert_close(worst_ulps(kernel_number(k), LECTERN_RELU), 0, 0);
        assert_close(worst_ulps(kernel_number(k), LECTERN_SOFTSIGN), 0, 2);
        assert_close(worst_ulps(kernel_number(k), LECTERN_SOFTPLUS), 0, 6);
        assert_close(worst_ulps(kernel_number(k), LECTERN_SILU), 0, 6);
        assert_close(worst_ulps(kernel_number(k), LECTERN_GELU), 0, 4);
        assert_close(worst_ulps(kernel_number(k), LECTERN_SIN), 0, 3);
        assert_close(worst_ulps(kernel_number(k), LECTERN_SIGN), 0, 0);
    }
}

static void activations_pass_a_nan_on(void **) {
    for (size_t k = 0; kernel_number(k); k++)
        for (lectern_activation a = 0; LECTERN_ACTIVATIONS[a].name; a++) {
            lectern_network *net = lone_unit(kernel_number(k), a, NAN);
            assert_true(isnan(lectern_real_get(net->kernel, lectern_network_forward(net), 0)));
        }
}

static lectern_trainer *trainer_for(lectern_network *net, const lectern_dataset *data) {
    lectern_trainer *trainer = lectern_allocate(host, 1, sizeof *trainer);
    *trainer = (lectern_trainer){.network = net,
                                 .optimizer = LECTERN_OPTIMIZERS,
                                 .batch_size = 1,
                                 .source = {.kind = &LECTERN_ORDERS[LECTERN_FIXED], .data = data}};
    assert_string_equal(trainer->source.kind->name, "fixed");
    lectern_trainer_start(host, trainer);
    lectern_trainer_set_rate(trainer, 0, 0.02);
    return trainer;
}

/* What the job gives from now to its end, as a sum over its rows. */
static double rest_of(lectern_job *job, lectern_trainer *trainer, const lectern_subject *subject) {
    double sum = 0, error = NAN;
    while (lectern_job_advance(host, job, trainer, nullptr, subject, &error).event ==
           LECTERN_MEASURED)
        sum += error * (double)trainer->updates;
    return sum;
}

static void a_copy_of_a_jobs_bytes_is_the_same_job(void **) {
    const lectern_dataset data = lectern_dataset_new(host, kernel_number(0), 5, 1, 1);
    lectern_rng rng;
    lectern_rng_start(&rng, kernel_number(0), (lectern_key){{1}});
    fill_at_random(&data.inputs, &rng);
    lectern_subject subject = {.network = lone_unit(kernel_number(0), LECTERN_TANH, 1),
                               .data = &data};
    lectern_trainer *trainer = trainer_for(subject.network, &data);
    lectern_probe probe = {.measuring = {.count = 1, .measures = {LECTERN_DEFAULT_MEASURE}}};
    LECTERN_PROBES[0]->start(host, &probe, &subject);
    lectern_job *job =
        lectern_job_new(host, (lectern_schedule){.last = 30}, (uint64_t[]){3, 7, 20, 31}, 4);
    job = lectern_job_with(host, job, probe);
    double error;
    lectern_job_advance(host, job, trainer, nullptr, &subject, &error);

    lectern_job *copy = memcpy(lectern_allocate(host, 1, job->bytes), job, job->bytes);
    const double weight = lectern_network_get(subject.network, 0, 0, 0);
    const lectern_subject twin = {.network = lone_unit(kernel_number(0), LECTERN_TANH, weight),
                                  .data = &data};
    lectern_trainer *other = trainer_for(twin.network, &data);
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
        cmocka_unit_test(every_activation_with_every_loss),
        cmocka_unit_test(the_online_loop_follows_finite_differences),
        cmocka_unit_test(shallow_deep_and_wide_networks),
        cmocka_unit_test(activations_are_within_their_stated_ulps),
        cmocka_unit_test(activations_pass_a_nan_on),
        cmocka_unit_test(a_copy_of_a_jobs_bytes_is_the_same_job),
    };
    return cmocka_run_group_tests(tests, nullptr, free_everything);
}
