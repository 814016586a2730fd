#include "core/loss.h"

#define FACTS(id, name, ...) {name},
const struct lectern_loss_facts LECTERN_LOSSES[] = {LECTERN_EACH_LOSS(FACTS){}};

/* Probabilities in a table are often rounded. */
static constexpr double SUM_TOLERANCE = 1e-3;

static const char *output_name(const lectern_network *net) {
    return LECTERN_ACTIVATIONS[net->architecture.output].name;
}

static bool gives_probabilities(const lectern_network *net) {
    const lectern_activation output = net->architecture.output;
    return output == LECTERN_SOFTMAX || output == LECTERN_LOGISTIC;
}

static bool has_only(lectern_host *host, const lectern_array *targets, double low, double high) {
    for (size_t i = 0; i < lectern_array_count(targets); i++) {
        lectern_poll_at(host, i);
        const double y = lectern_real_get(targets->kernel, targets->values, i);
        if (y != low && y != high) return false;
    }
    return true;
}

static void check_probabilities(lectern_host *host, const lectern_array *targets, bool sum_to_one) {
    for (size_t row = 0; row < targets->rows; row++) {
        lectern_poll_at_row(host, targets, row);
        double sum = 0;
        for (size_t c = 0; c < targets->columns; c++) {
            const double y = lectern_array_get(targets, row, c);
            sum += y;
            if (y >= 0 && y <= 1) continue;
            const bool is_class_number = targets->columns == 1 && y > 1 && y == floor(y);
            lectern_fail_because(
                host, is_class_number ? LECTERN_NOT_ONE_HOT : LECTERN_NOT_PROBABILITIES,
                "the cross-entropy needs targets from 0 to 1, and row %zu has %.9g", row + 1, y);
        }
        if (sum_to_one && fabs(sum - 1) > SUM_TOLERANCE)
            lectern_fail_because(
                host, LECTERN_NO_PROBABILITY_OUTPUT,
                "the cross-entropy of softmax outputs needs targets that sum to 1, "
                "and those of row %zu sum to %g",
                row + 1, sum);
    }
}

static void check_signs(lectern_host *host, const lectern_array *targets) {
    if (has_only(host, targets, -1, 1)) return;
    if (has_only(host, targets, 0, 1))
        lectern_fail_because(host, LECTERN_ZEROS_AND_ONES,
                             "the hinge loss needs targets of -1 and 1, and these are 0 and 1");
    lectern_fail_because(host, LECTERN_NOT_SIGNS,
                         "the hinge loss needs targets of -1 and 1, and the data has others");
}

/* `suits` says whether the teacher's outputs are what the loss `needs`. */
static void check_teacher(lectern_host *host, const lectern_teacher *teacher, bool suits,
                          const char *needs) {
    if (!suits) lectern_fail(host, "%s, not %s ones", needs, output_name(teacher->network));
    if (teacher->noise_sd > 0)
        lectern_fail_because(host, LECTERN_NOISY_TEACHER, "%s and no Gaussian noise", needs);
}

static void check_cross_entropy(lectern_host *host, const lectern_network *net,
                                const lectern_dataset *data, const lectern_teacher *teacher) {
    const bool is_softmax = net->architecture.output == LECTERN_SOFTMAX;
    if (!gives_probabilities(net))
        lectern_fail_because(host, LECTERN_NO_PROBABILITY_OUTPUT,
                             "the cross-entropy needs outputs that are probabilities, not %s ones",
                             output_name(net));
    if (data)
        check_probabilities(host, &data->targets, is_softmax);
    else if (is_softmax)
        check_teacher(host, teacher, teacher->network->architecture.output == LECTERN_SOFTMAX,
                      "a softmax student's cross-entropy needs a teacher with softmax outputs");
    else
        check_teacher(host, teacher, gives_probabilities(teacher->network),
                      "the cross-entropy needs a teacher with logistic or softmax outputs");
}

static void check_hinge(lectern_host *host, const lectern_network *net, const lectern_dataset *data,
                        const lectern_teacher *teacher) {
    if (!(LECTERN_ACTIVATIONS[net->architecture.output].traits & LECTERN_BIPOLAR))
        lectern_fail_because(host, LECTERN_NO_BIPOLAR_OUTPUT,
                             "the hinge loss needs outputs that range from -1 to 1, not %s ones",
                             output_name(net));
    if (data)
        check_signs(host, &data->targets);
    else
        check_teacher(host, teacher, teacher->network->architecture.output == LECTERN_SIGN,
                      "the hinge loss needs a teacher with sign outputs");
}

void lectern_loss_check(lectern_host *host, lectern_loss loss, const lectern_network *net,
                        const lectern_dataset *data, const lectern_teacher *teacher) {
    lectern_network_check_differentiable(host, net);
    switch (loss) {
    case LECTERN_SQUARED:
    case LECTERN_ABSOLUTE: break;
    case LECTERN_CROSS_ENTROPY: check_cross_entropy(host, net, data, teacher); break;
    case LECTERN_HINGE: check_hinge(host, net, data, teacher); break;
    }
}
