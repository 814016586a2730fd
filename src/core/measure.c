#include "core/measure.h"

#include "core/classes.h"
#include "core/crew.h"
#include "core/loss.h"
#include "core/threads.h"

#include <string.h>

static double mean_loss(const lectern_totals *t) {
    return t->loss / t->examples;
}

static double mean_cross_entropy(const lectern_totals *t) {
    return t->cross_entropy / t->examples;
}

static double mean_square(const lectern_totals *t) {
    return t->residuals.squared / t->outputs;
}

static double root_mean_square(const lectern_totals *t) {
    return sqrt(mean_square(t));
}

static double mean_absolute(const lectern_totals *t) {
    return t->residuals.absolute / t->outputs;
}

static double share_right(const lectern_totals *t) {
    return t->right / t->examples;
}

static double share_wrong(const lectern_totals *t) {
    return (t->examples - t->right) / t->examples;
}

const lectern_measure LECTERN_MEASURES[LECTERN_MEASURE_COUNT + 1] = {
    [LECTERN_LOSS_MEASURE] = {"loss", "loss", mean_loss, .needs = LECTERN_SUM_LOSS},
    {"cross_entropy", "cross-entropy", mean_cross_entropy, .needs = LECTERN_SUM_CROSS_ENTROPY},
    [LECTERN_DEFAULT_MEASURE] = {"rms", "rms error", root_mean_square,
                                 .needs = LECTERN_SUM_RESIDUALS, .is_root = true},
    {"mse", "mse error", mean_square, .needs = LECTERN_SUM_RESIDUALS},
    {"mae", "mae error", mean_absolute, .needs = LECTERN_SUM_RESIDUALS},
    {"accuracy", "accuracy", share_right, .needs = LECTERN_SUM_RIGHT, .is_share = true,
     .higher_is_better = true},
    {"misclassified", "share misclassified", share_wrong, .needs = LECTERN_SUM_RIGHT,
     .is_share = true},
    {},
};

/* Fails if a loss is wanted that is not to be had. `output` is nullptr for outputs of any kind. */
static void check_losses(lectern_host *host, unsigned needs, bool has_loss,
                         const lectern_layer *output) {
    if (needs & LECTERN_SUM_LOSS && !has_loss)
        lectern_fail(host, "\"loss\" is a trainer's, so only a run can measure it; ask for "
                           "\"mse\", \"mae\" or \"cross_entropy\"");
    const bool gives_probabilities =
        output && (output->activation == LECTERN_SOFTMAX || output->activation == LECTERN_LOGISTIC);
    if (needs & LECTERN_SUM_CROSS_ENTROPY && !gives_probabilities)
        lectern_fail(host,
                     "\"cross_entropy\" needs a network with softmax or logistic outputs; for "
                     "other outputs ask for \"rms\" or \"accuracy\"");
}

void lectern_measuring_start(lectern_host *host, lectern_measuring *measuring,
                             const lectern_network *net, const lectern_dataset *data,
                             const lectern_dataset *training) {
    const lectern_layer *output = &net->layers[net->depth - 1];
    lectern_network_check_data(host, net, data, "the data");
    unsigned needs = 0;
    for (size_t i = 0; i < measuring->count; i++)
        needs |= LECTERN_MEASURES[measuring->measures[i]].needs;
    measuring->needs = needs;
    check_losses(host, needs, measuring->has_loss, output);
    if (needs & LECTERN_SUM_LOSS) lectern_loss_check(host, measuring->loss, net, data, nullptr);
    if (needs & LECTERN_SUM_CROSS_ENTROPY)
        lectern_loss_check(host, LECTERN_CROSS_ENTROPY, net, data, nullptr);
    if (needs & LECTERN_SUM_RIGHT)
        measuring->classes = lectern_classes_of(host, &data->targets,
                                                training ? &training->targets : nullptr, output);
}

/* What the network gives if its last layer is taken as linear. */
static void predict_summed_inputs(const lectern_network *net, const void *inputs, size_t count,
                                  const lectern_piece *piece) {
    lectern_layer layers[LECTERN_MAX_LAYERS];
    memcpy(layers, net->layers, net->depth * sizeof *layers);
    layers[net->depth - 1].activation = LECTERN_LINEAR;
    net->kernel->predict(layers, net->depth, inputs, count, piece->outputs, piece->scratch);
}

/* Adds the losses. The answers hold summed inputs, and afterwards outputs if any sum needs them. */
static void add_losses(const lectern_network *net, const lectern_measuring *measuring,
                       const lectern_answers *answers, lectern_totals *totals) {
    const lectern_layer *output = &net->layers[net->depth - 1];
    const unsigned needs = measuring->needs;
    const bool to_outputs = needs & (LECTERN_SUM_RESIDUALS | LECTERN_SUM_RIGHT);
    if (needs & LECTERN_SUM_LOSS)
        totals->loss = net->kernel->add_losses(answers, output, measuring->loss,
                                               to_outputs && !(needs & LECTERN_SUM_CROSS_ENTROPY),
                                               totals->loss);
    if (needs & LECTERN_SUM_CROSS_ENTROPY)
        totals->cross_entropy = net->kernel->add_losses(answers, output, LECTERN_CROSS_ENTROPY,
                                                        to_outputs, totals->cross_entropy);
}

static void add_outputs(const lectern_kernel *kernel, const lectern_measuring *measuring,
                        const lectern_answers *answers, lectern_totals *totals) {
    const size_t count = answers->rows * answers->columns;
    if (measuring->needs & LECTERN_SUM_RESIDUALS)
        kernel->compare(answers->outputs, answers->targets, count, &totals->residuals);
    if (measuring->needs & LECTERN_SUM_RIGHT)
        totals->right += kernel->count_right(answers, measuring->classes);
}

static lectern_totals totals_for(const lectern_array *targets) {
    return (lectern_totals){.outputs = (double)lectern_array_count(targets),
                            .examples = (double)targets->rows};
}

typedef struct {
    const lectern_network *net;
    const lectern_dataset *data;
    const lectern_measuring *measuring;
    lectern_totals *totals; /* for each piece of a round */
} pass;

static void measure_piece(void *context, const lectern_piece *piece) {
    const pass *p = context;
    const lectern_network *net = p->net;
    lectern_totals totals = {};
    lectern_answers answers = {.outputs = piece->outputs,
                               .columns = net->output_count,
                               .scratch = {piece->scratch[0], piece->scratch[1]}};
    for (size_t row = piece->first; row < piece->end; row += net->batch) {
        answers.rows = lectern_min(piece->end - row, net->batch);
        answers.targets = lectern_array_row(&p->data->targets, row);
        const void *inputs = lectern_array_row(&p->data->inputs, row);
        if (p->measuring->needs & (LECTERN_SUM_LOSS | LECTERN_SUM_CROSS_ENTROPY)) {
            predict_summed_inputs(net, inputs, answers.rows, piece);
            add_losses(net, p->measuring, &answers, &totals);
        } else {
            net->kernel->predict(net->layers, net->depth, inputs, answers.rows, answers.outputs,
                                 piece->scratch);
        }
        add_outputs(net->kernel, p->measuring, &answers, &totals);
    }
    p->totals[piece->number] = totals;
}

static void add_totals(lectern_totals *sum, const lectern_totals *part) {
    sum->residuals.absolute += part->residuals.absolute;
    sum->residuals.squared += part->residuals.squared;
    sum->residuals.output += part->residuals.output;
    sum->loss += part->loss;
    sum->cross_entropy += part->cross_entropy;
    sum->right += part->right;
}

static lectern_totals one_pass(lectern_host *host, const lectern_network *net,
                               const lectern_dataset *data, const lectern_measuring *measuring) {
    lectern_totals totals = totals_for(&data->targets), of_pieces[LECTERN_MAX_THREADS];
    pass p = {net, data, measuring, of_pieces};
    const size_t rows = data->inputs.rows;
    for (size_t done = 0; done < rows;) {
        const size_t pieces = lectern_crew_round(host, net, &done, rows, measure_piece, &p);
        for (size_t i = 0; i < pieces; i++) add_totals(&totals, &of_pieces[i]);
    }
    return totals;
}

void lectern_network_measure(lectern_host *host, const lectern_network *net,
                             const lectern_dataset *data, const lectern_measuring *measuring,
                             double *values) {
    const lectern_totals totals = one_pass(host, net, data, measuring);
    for (size_t i = 0; i < measuring->count; i++)
        values[i] = LECTERN_MEASURES[measuring->measures[i]].of(&totals);
}

lectern_residuals lectern_network_residuals(lectern_host *host, const lectern_network *net,
                                            const lectern_dataset *data) {
    static const lectern_measuring RESIDUALS = {.needs = LECTERN_SUM_RESIDUALS};
    const lectern_totals t = one_pass(host, net, data, &RESIDUALS);
    return (lectern_residuals){mean_absolute(&t), mean_square(&t), t.residuals.output / t.outputs};
}

double lectern_array_measure(lectern_host *host, const lectern_measure *measure,
                             const lectern_array *outputs, const lectern_array *targets) {
    const lectern_kernel *kernel = targets->kernel;
    check_losses(host, measure->needs, false, nullptr);
    lectern_measuring measuring = {.needs = measure->needs};
    lectern_answers answers = {outputs->values, targets->values, targets->rows,
                               .columns = targets->columns};
    if (measure->needs & LECTERN_SUM_RIGHT) {
        for (int i = 0; i < 2; i++)
            answers.scratch[i] = lectern_allocate(
                host, lectern_round_up(targets->columns, kernel->lanes), LECTERN_VECTOR_BYTES);
        measuring.classes = lectern_classes_of(host, targets, nullptr, nullptr);
    }
    lectern_totals totals = totals_for(targets);
    add_outputs(kernel, &measuring, &answers, &totals);
    return measure->of(&totals);
}
