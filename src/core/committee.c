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
    return (lectern_committee){students, size, numbers, numbers + size * size, LECTERN_ERF};
}

/* Room for the covariance, the outputs, and the weights of all the hidden units. */
static double *room_to_measure(lectern_host *host, const lectern_network *student,
                               const lectern_network *teacher) {
    if (student->depth < 2 || teacher->depth < 2)
        lectern_fail(host, "both networks need a hidden layer");
    if (student->input_count != teacher->input_count)
        lectern_fail(host, "the student has %zu inputs, and the teacher %zu", student->input_count,
                     teacher->input_count);
    check_size(host, student->layers[0].units, teacher->layers[0].units);
    const size_t size = student->layers[0].units + teacher->layers[0].units;
    return lectern_allocate(host, size * (size + 1 + student->input_count), sizeof(double));
}

static void copy_units(lectern_host *host, const lectern_network *net, double *weights,
                       double *outputs) {
    const size_t units = net->layers[0].units;
    const lectern_layer_arrays arrays = {
        .weights = {lectern_doubles(net->kernel), units, net->input_count, false, weights}};
    lectern_network_export(host, net, net->parameters, 0, &arrays);
    for (size_t unit = 0; unit < units; unit++)
        outputs[unit] = lectern_network_get(net, 1, 0, unit);
}

static lectern_committee measure(lectern_host *host, const lectern_network *student,
                                 const lectern_network *teacher, double *room) {
    const size_t K = student->layers[0].units, size = K + teacher->layers[0].units;
    const size_t inputs = student->input_count;
    const lectern_committee c = {K, size, room, room + size * size, student->layers[0].activation};
    double *weights = c.output + size;
    copy_units(host, student, weights, c.output);
    copy_units(host, teacher, weights + K * inputs, c.output + K);
    for (size_t a = 0; a < size; a++)
        for (size_t b = 0; b <= a; b++) {
            host->poll(host);
            c.covariance[a * size + b] = c.covariance[b * size + a] =
                lectern_dot(weights + a * inputs, weights + b * inputs, inputs);
        }
    return c;
}

lectern_committee lectern_committee_of(lectern_host *host, const lectern_network *student,
                                       const lectern_network *teacher) {
    return measure(host, student, teacher, room_to_measure(host, student, teacher));
}

static void check_one(lectern_host *host, const lectern_network *net, const char *role) {
    const lectern_activation hidden = net->layers[0].activation;
    if (net->depth != 2 || net->output_count != 1 || net->architecture.output != LECTERN_LINEAR)
        lectern_fail_because(
            host, LECTERN_NO_FORMULA,
            "the formula is for one hidden layer and one linear output, which the %s does not have",
            role);
    if (hidden != LECTERN_ERF && hidden != LECTERN_RELU && hidden != LECTERN_LINEAR)
        lectern_fail_because(
            host, LECTERN_NO_FORMULA,
            "the formula is for erf, relu and linear hidden units, and the %s has others", role);
    for (size_t l = 0; l < 2; l++)
        for (size_t unit = 0; unit < net->layers[l].units; unit++)
            if (lectern_network_get(net, l, unit, net->layers[l].inputs) != 0)
                lectern_fail_because(host, LECTERN_HAS_BIASES,
                                     "the formula has no biases, and the %s has some", role);
}

void lectern_committee_check(lectern_host *host, const lectern_network *student,
                             const lectern_network *teacher) {
    check_one(host, student, "student");
    check_one(host, teacher, "teacher");
    if (student->layers[0].activation != teacher->layers[0].activation)
        lectern_fail(host, "the formula needs the same activation in the student and the teacher");
}

static double arcsine(double ratio) {
    if (fabs(ratio) > 1) ratio = copysign(1, ratio); /* by rounding */
    return asin(ratio);
}

/* For erf from Saad and Solla, "On-line learning in soft committee machines"; for ReLU the
 * arc-cosine kernel. */
double lectern_committee_product(const lectern_committee *c, size_t a, size_t b) {
    const double aa = lectern_committee_at(c, a, a), bb = lectern_committee_at(c, b, b);
    const double ab = lectern_committee_at(c, a, b), lengths = sqrt(aa * bb);
    if (c->activation == LECTERN_LINEAR) return ab;
    if (c->activation == LECTERN_ERF) return M_2_PI * arcsine(ab / sqrt((1 + aa) * (1 + bb)));
    if (lengths == 0) return 0;
    const double angle = arcsine(ab / lengths);
    return (lengths * cos(angle) + ab * (M_PI_2 + angle)) / (2 * M_PI);
}

double lectern_committee_error(const lectern_committee *c) {
    double sum = 0;
    for (size_t a = 0; a < c->size; a++)
        for (size_t b = 0; b <= a; b++)
            sum += (a == b ? 0.5 : 1) * lectern_committee_sign(c, a) *
                   lectern_committee_sign(c, b) * lectern_committee_product(c, a, b);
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
    lectern_committee_check(host, subject->network, subject->teacher);
    subject->scratch = room_to_measure(host, subject->network, subject->teacher);
    const lectern_committee c = measure(host, subject->network, subject->teacher, subject->scratch);
    probe->count = lectern_committee_value_count(&c);
}

static lectern_cause read_committee(lectern_host *host, const lectern_probe *probe,
                                    const lectern_subject *subject, double *values) {
    (void)probe;
    lectern_committee_check(host, subject->network, subject->teacher);
    const lectern_committee c = measure(host, subject->network, subject->teacher, subject->scratch);
    lectern_committee_values(&c, values);
    return LECTERN_NO_CAUSE;
}

const lectern_probe_kind LECTERN_COMMITTEE_PROBE = {"committee", NULL, start_committee,
                                                    read_committee};
