#include "core/committee.h"

#include "core/arithmetic.h"

static void check_size(lectern_host *host, size_t students, size_t teachers) {
    if (students > LECTERN_MAX_COMMITTEE || teachers > LECTERN_MAX_COMMITTEE)
        lectern_fail(host, "the networks may have at most %d hidden units each",
                     LECTERN_MAX_COMMITTEE);
}

lectern_committee lectern_committee_new(lectern_host *host, size_t students, size_t teachers) {
    check_size(host, students, teachers);
    const size_t size = students + teachers;
    double *numbers = lectern_allocate(host, size * size + size, sizeof *numbers);
    return (lectern_committee){students, size, numbers, .output = numbers + size * size};
}

/* Room for the covariance, the outputs, the weights of all the units, and one more unit's. */
static double *room_to_measure(lectern_host *host, const lectern_subject *subject) {
    const lectern_network *student = subject->network, *teacher = subject->teacher;
    if (student->input_count != teacher->input_count)
        lectern_fail(host, "the student has %zu inputs, and the teacher %zu", student->input_count,
                     teacher->input_count);
    check_size(host, student->layers[0].units, teacher->layers[0].units);
    const size_t size = student->layers[0].units + teacher->layers[0].units;
    return lectern_allocate(host, (size + 1) * (size + student->input_count), sizeof(double));
}

static void copy_units(lectern_host *host, const lectern_network *net, double *weights,
                       double *outputs) {
    const size_t units = net->layers[0].units;
    const lectern_layer_arrays arrays = {
        .weights = {lectern_doubles(net->kernel), units, net->input_count, false, weights}};
    lectern_network_export(host, net, net->parameters, 0, &arrays);
    for (size_t unit = 0; unit < units; unit++)
        outputs[unit] = net->depth > 1 ? lectern_network_get(net, 1, 0, unit) : 1;
}

static lectern_committee measure(lectern_host *host, const lectern_subject *subject, double *room) {
    const lectern_network *student = subject->network, *teacher = subject->teacher;
    const size_t K = student->layers[0].units, size = K + teacher->layers[0].units;
    const size_t inputs = student->input_count;
    lectern_committee c = {K,
                           size,
                           room,
                           room + size * size,
                           {student->layers[0].activation, teacher->layers[0].activation},
                           LECTERN_ONE_OUTPUT};
    if (student->output_count > 1) c.comparison = LECTERN_UNIT_BY_UNIT;
    if (c.activations[1] == LECTERN_SIGN) c.comparison = LECTERN_SIGNS;
    double *weights = c.output + size;
    copy_units(host, student, weights, c.output);
    copy_units(host, teacher, weights + K * inputs, c.output + K);
    for (size_t a = 0; a < size; a++) {
        double *own = weights + a * inputs;
        if (subject->inputs)
            lectern_inputs_whiten(host, subject->inputs, own, weights + size * inputs);
        for (size_t b = 0; b <= a; b++) {
            host->poll(host);
            c.covariance[a * size + b] = c.covariance[b * size + a] =
                lectern_dot(own, weights + b * inputs, inputs);
        }
    }
    return c;
}

lectern_committee lectern_committee_of(lectern_host *host, const lectern_subject *subject) {
    return measure(host, subject, room_to_measure(host, subject));
}

static void check_units(lectern_host *host, const lectern_network *net, const char *role) {
    const lectern_activation first = net->layers[0].activation;
    const bool is_committee =
        net->depth == 2 && net->output_count == 1 && net->architecture.output == LECTERN_LINEAR;
    if (net->depth > 1 && !is_committee)
        lectern_fail_because(host, LECTERN_NO_FORMULA,
                             "the formula is for no hidden layer, or one hidden layer and one "
                             "linear output, which the %s does not have",
                             role);
    if (first != LECTERN_ERF && first != LECTERN_RELU && first != LECTERN_LINEAR)
        lectern_fail_because(host, LECTERN_NO_FORMULA,
                             "the formula is for erf, relu and linear units, and the %s has others",
                             role);
}

static void check_perceptrons(lectern_host *host, const lectern_network *student) {
    const lectern_activation output = student->architecture.output;
    const bool keeps_sign = output == LECTERN_SIGN || output == LECTERN_LINEAR ||
                            output == LECTERN_TANH || output == LECTERN_ERF ||
                            output == LECTERN_SOFTSIGN || output == LECTERN_LOGISTIC;
    if (student->depth > 1 || student->output_count > 1 || !keeps_sign)
        lectern_fail_because(host, LECTERN_NO_FORMULA,
                             "for a sign teacher, the formula needs a student with no hidden layer "
                             "and one linear or sigmoid output");
}

static void check_biases(lectern_host *host, const lectern_network *net, const char *role) {
    for (size_t l = 0; l < net->depth; l++)
        for (size_t unit = 0; unit < net->layers[l].units; unit++)
            if (lectern_network_get(net, l, unit, net->layers[l].inputs) != 0)
                lectern_fail_because(host, LECTERN_HAS_BIASES,
                                     "the formula has no biases, and the %s has some", role);
}

void lectern_committee_check(lectern_host *host, const lectern_subject *subject) {
    const lectern_network *student = subject->network, *teacher = subject->teacher;
    if (teacher->layers[0].activation == LECTERN_SIGN) {
        check_perceptrons(host, student);
    } else {
        check_units(host, student, "student");
        check_units(host, teacher, "teacher");
    }
    if (student->output_count != teacher->output_count)
        lectern_fail(host, "the student has %zu outputs, and the teacher %zu",
                     student->output_count, teacher->output_count);
    check_biases(host, student, "student");
    check_biases(host, teacher, "teacher");
}

static double arcsine(double ratio) {
    if (fabs(ratio) > 1) ratio = copysign(1, ratio); /* by rounding */
    return asin(ratio);
}

/* The Gaussian mean of a unit's slope. */
static double mean_slope(lectern_activation activation, double variance) {
    if (activation == LECTERN_ERF) return sqrt(M_2_PI / (1 + variance));
    return activation == LECTERN_RELU ? 0.5 : 1;
}

/* For two erf units from Saad and Solla, "On-line learning in soft committee machines", and for two
 * ReLU units the arc-cosine kernel. In any other pair only the units' linear parts meet. */
double lectern_committee_product(const lectern_committee *c, size_t a, size_t b) {
    const double aa = lectern_committee_at(c, a, a), bb = lectern_committee_at(c, b, b);
    const double ab = lectern_committee_at(c, a, b), lengths = sqrt(aa * bb);
    const lectern_activation first = c->activations[a >= c->students],
                             second = c->activations[b >= c->students];
    if (first != second || first == LECTERN_LINEAR)
        return ab * mean_slope(first, aa) * mean_slope(second, bb);
    if (first == LECTERN_ERF) return M_2_PI * arcsine(ab / sqrt((1 + aa) * (1 + bb)));
    if (lengths == 0) return 0;
    const double angle = arcsine(ab / lengths);
    return (lengths * cos(angle) + ab * (M_PI_2 + angle)) / (2 * M_PI);
}

/* The angle between the two perceptrons over pi. One without weights always gives the same class.
 */
static double share_of_signs(const lectern_committee *c) {
    const double Q = lectern_committee_at(c, 0, 0), T = lectern_committee_at(c, 1, 1);
    if (Q == 0 || T == 0) return Q == T ? 0 : 0.5;
    return 0.5 - arcsine(lectern_committee_at(c, 0, 1) / sqrt(Q * T)) / M_PI;
}

double lectern_committee_error(const lectern_committee *c) {
    if (c->comparison == LECTERN_SIGNS) return share_of_signs(c);
    double sum = 0;
    for (size_t a = 0; a < c->size; a++)
        for (size_t b = 0; b <= a; b++) {
            if (c->comparison == LECTERN_UNIT_BY_UNIT && a % c->students != b % c->students)
                continue;
            sum += (a == b ? 0.5 : 1) * lectern_committee_sign(c, a) *
                   lectern_committee_sign(c, b) * lectern_committee_product(c, a, b);
        }
    return sum < 0 ? 0 : sum; /* near zero the terms cancel, and rounding may leave less */
}

size_t lectern_committee_value_count(const lectern_committee *c) {
    return 1 + c->size * (c->size + 1) / 2 + c->students;
}

void lectern_committee_values(const lectern_committee *c, double *values) {
    const size_t K = c->students,
                 blocks[3][4] = {{0, K, 0, K}, {0, K, K, c->size}, {K, c->size, K, c->size}};
    *values++ = lectern_committee_error(c);
    for (int block = 0; block < 3; block++)
        for (size_t a = blocks[block][0]; a < blocks[block][1]; a++)
            for (size_t b = lectern_max(a, blocks[block][2]); b < blocks[block][3]; b++)
                *values++ = lectern_committee_at(c, a, b);
    for (size_t i = 0; i < K; i++) *values++ = c->output[i];
}

static void start_committee(lectern_host *host, lectern_probe *probe, lectern_subject *subject) {
    if (!subject->teacher) lectern_fail(host, "the exact error needs a teacher");
    lectern_committee_check(host, subject);
    subject->scratch = room_to_measure(host, subject);
    const lectern_committee c = measure(host, subject, subject->scratch);
    probe->count = lectern_committee_value_count(&c);
}

static lectern_cause read_committee(lectern_host *host, const lectern_probe *,
                                    const lectern_subject *subject, double *values) {
    lectern_committee_check(host, subject);
    const lectern_committee c = measure(host, subject, subject->scratch);
    lectern_committee_values(&c, values);
    return LECTERN_NO_CAUSE;
}

const lectern_probe_kind LECTERN_COMMITTEE_PROBE = {"committee", nullptr, start_committee,
                                                    read_committee};
