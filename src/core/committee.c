#include "core/committee.h"

lectern_committee lectern_committee_new(lectern_host *host, size_t students, size_t teachers) {
    if (students > LECTERN_MOST_COMMITTEE || teachers > LECTERN_MOST_COMMITTEE)
        lectern_fail(host, "the networks may have at most %d hidden units each",
                     LECTERN_MOST_COMMITTEE);
    const size_t size = students + teachers;
    double *numbers = lectern_allocate(host, size * size + size, sizeof *numbers);
    return (lectern_committee){students, size, numbers, numbers + size * size, LECTERN_ERF};
}

lectern_committee lectern_committee_for(lectern_host *host, const lectern_network *student,
                                        const lectern_network *teacher) {
    if (student->depth < 2 || teacher->depth < 2)
        lectern_fail(host, "both networks need a hidden layer");
    if (student->input_count != teacher->input_count)
        lectern_fail(host, "the student has %zu inputs, and the teacher %zu", student->input_count,
                     teacher->input_count);
    lectern_committee c =
        lectern_committee_new(host, student->layers[0].units, teacher->layers[0].units);
    c.activation = student->architecture.hidden;
    return c;
}

void lectern_committee_measure(lectern_host *host, lectern_committee *committee,
                               const lectern_network *student, const lectern_network *teacher) {
    const size_t K = committee->students, size = committee->size;
    for (size_t a = 0; a < size; a++) {
        const lectern_network *first = a < K ? student : teacher;
        const size_t i = a < K ? a : a - K;
        committee->output[a] = lectern_network_get(first, 1, 0, i);
        for (size_t b = 0; b <= a; b++) {
            host->poll(host);
            const lectern_network *second = b < K ? student : teacher;
            const size_t j = b < K ? b : b - K;
            double sum = 0;
            for (size_t input = 0; input < student->input_count; input++)
                sum += lectern_network_get(first, 0, i, input) *
                       lectern_network_get(second, 0, j, input);
            committee->covariance[a * size + b] = committee->covariance[b * size + a] = sum;
        }
    }
}

static void check_one(lectern_host *host, const lectern_network *net, const char *role) {
    const lectern_activation hidden = net->architecture.hidden;
    if (net->depth != 2 || net->output_count != 1 || net->architecture.output != LECTERN_LINEAR)
        lectern_fail(host,
                     "the formula is for one hidden layer and one linear output, which the %s "
                     "does not have; measure it with net:error",
                     role);
    if (hidden != LECTERN_ERF && hidden != LECTERN_RELU && hidden != LECTERN_LINEAR)
        lectern_fail(host,
                     "the formula is for erf, relu and linear hidden units, and the %s has "
                     "others; measure it with net:error",
                     role);
    for (size_t l = 0; l < 2; l++)
        for (size_t unit = 0; unit < net->layers[l].units; unit++)
            if (lectern_network_get(net, l, unit, net->layers[l].inputs) != 0)
                lectern_fail(
                    host,
                    "the formula has no biases, and the %s has some; make it with bias = false",
                    role);
}

void lectern_committee_check(lectern_host *host, const lectern_network *student,
                             const lectern_network *teacher) {
    check_one(host, student, "student");
    check_one(host, teacher, "teacher");
    if (student->architecture.hidden != teacher->architecture.hidden)
        lectern_fail(host, "the formula needs the same activation in the student and the teacher");
}

static double arcsine(double ratio) {
    return asin(ratio > 1 ? 1 : ratio < -1 ? -1 : ratio);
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
            for (size_t b = lectern_most(a, blocks[block][2]); b < blocks[block][3]; b++)
                *values++ = lectern_committee_at(c, a, b);
    for (size_t i = 0; i < K; i++) *values++ = c->output[i];
}

typedef struct {
    lectern_probe probe;
    lectern_committee committee;
    const lectern_network *student, *teacher;
} committee_probe;

static void read_committee(lectern_host *host, lectern_probe *probe, double *values) {
    committee_probe *p = (committee_probe *)probe;
    lectern_committee_check(host, p->student, p->teacher);
    lectern_committee_measure(host, &p->committee, p->student, p->teacher);
    lectern_committee_values(&p->committee, values);
}

lectern_probe *lectern_committee_probe(lectern_host *host, const lectern_network *student,
                                       const lectern_network *teacher) {
    lectern_committee_check(host, student, teacher);
    committee_probe *p = lectern_allocate(host, 1, sizeof *p);
    p->committee = lectern_committee_for(host, student, teacher);
    p->probe = (lectern_probe){.count = lectern_committee_value_count(&p->committee),
                               .read = read_committee};
    p->student = student;
    p->teacher = teacher;
    return &p->probe;
}
