#include "core/rho.h"

#include "core/regression.h"

/* The places in a reading. Those from DY on need held-out data. */
enum {
    SUM,
    MEAN,
    ERROR,
    CORRELATION,
    DW,
    DW_UNSIGNED,
    RHO,
    RHO_UNSIGNED,
    ZONE,
    DY,
    P,
    P1,
    ALL_VALUES
};

static const lectern_probe_column COLUMNS[ALL_VALUES + 1] = {
    [SUM] = {.name = "S"},
    [MEAN] = {.name = "M"},
    [ERROR] = {.name = "N", .role = "train"},
    [CORRELATION] = {.name = "R"},
    [DW] = {.name = "dW"},
    [DW_UNSIGNED] = {.name = "dW_unsigned"},
    [RHO] = {.name = "rho"},
    [RHO_UNSIGNED] = {.name = "rho_unsigned"},
    [ZONE] = {.name = "zone", .word = lectern_rho_zone},
    [DY] = {.name = "dy", .role = "validation"},
    [P] = {.name = "p"},
    [P1] = {.name = "p1"},
};

/* The subject's memory, which holds only doubles. */
typedef struct {
    double R, S;
    double paths[]; /* |W_ij V_j| at the last reading */
} baseline;

double lectern_rho(double dW, double error, double M, double N, double R, double h) {
    return error == 0 ? 0 : 2 * fabs(dW) * error * log2(1 + M / N) / (R * h);
}

const struct lectern_zone LECTERN_ZONES[] = {
    {"none", 5e-4}, {"possible", 1e-4}, {"probable", 1e-5}, {"certain", 0}, {},
};

const char *lectern_rho_zone(double rho) {
    const struct lectern_zone *zone = LECTERN_ZONES;
    while (zone->name && !(rho >= zone->from)) zone++;
    return zone->name;
}

/* Brings S and the paths up to date, and returns the sum of the paths' absolute changes. */
static double measure_paths(const lectern_network *net, baseline *last) {
    const size_t inputs = net->input_count, units = net->layers[0].units;
    double sum = 0, moved = 0, *path = last->paths;
    for (size_t j = 0; j < units; j++) {
        const double outgoing = lectern_network_get(net, 1, 0, j);
        double unit_sum = 0, unit_moved = 0;
        for (size_t i = 0; i < inputs; i++, path++) {
            const double strength = fabs(lectern_network_get(net, 0, j, i) * outgoing);
            unit_sum += strength;
            unit_moved += fabs(strength - *path);
            *path = strength;
        }
        sum += unit_sum;
        moved += unit_moved;
    }
    last->S = sum;
    return moved;
}

static lectern_cause read_rho(lectern_host *host, const lectern_probe *,
                              const lectern_subject *subject, double *values) {
    lectern_network *net = subject->network;
    baseline *last = subject->memory.values;
    const lectern_residuals fit = lectern_network_residuals(host, net, subject->data);
    double dy = 0;
    if (subject->held_out)
        dy = sqrt(lectern_network_residuals(host, net, subject->held_out).squared);
    const double M = fit.output, N = sqrt(fit.squared), h = (double)net->layers[0].units;
    const double S_before = last->S;
    const double moved = measure_paths(net, last);
    const double S_mean = (last->S + S_before) / 2;
    const double dW = S_mean > 0 ? (last->S - S_before) / S_mean : 0;
    const double dW_unsigned = S_mean > 0 ? moved / S_mean : 0;

    lectern_cause cause = LECTERN_NO_CAUSE;
    if (M <= 0) cause = LECTERN_MEAN_NOT_POSITIVE;
    if (!isfinite(M + N + S_mean)) cause = LECTERN_NOT_FINITE;
    /* rho is proportional to dW and to the error, so one logarithm serves every form. */
    double unit = NAN;
    if (!cause) unit = N > 0 ? lectern_rho(1, 1, M, N, last->R, h) : 0;
    values[SUM] = last->S;
    values[MEAN] = M;
    values[ERROR] = N;
    values[CORRELATION] = last->R;
    values[DW] = dW;
    values[DW_UNSIGNED] = dW_unsigned;
    values[RHO] = values[ZONE] = unit * fabs(dW) * N;
    values[RHO_UNSIGNED] = unit * dW_unsigned * N;
    if (!subject->held_out) return cause;
    /* Equation 1 has the absolute change per input for dW, and n for R h. */
    const double n = (double)net->input_count;
    values[DY] = dy;
    values[P] = unit * fabs(dW) * dy;
    values[P1] = unit * (last->R * h / n) * fabs(last->S - S_before) / n * dy;
    return cause;
}

static double checked_correlation(lectern_host *host, const lectern_dataset *data) {
    lectern_column_summary target;
    lectern_array_summarize(host, &data->targets, data->inputs.columns, &target);
    if (target.min < 0 || target.max > 1)
        lectern_fail_because(host, LECTERN_UNSCALED_TARGETS,
                             "ρ needs targets scaled to [0, 1], and these run from %g to %g",
                             target.min, target.max);
    const double R = lectern_regression_fit(host, data, 0).correlation;
    if (!(R > 0))
        lectern_fail_because(host, LECTERN_NO_CORRELATION, "ρ divides by R, which is %s",
                             R == 0 ? "0: no linear function of the inputs follows the target"
                                    : "undefined: the target is constant");
    return R;
}

static void start_rho(lectern_host *host, lectern_probe *probe, lectern_subject *subject) {
    const lectern_network *net = subject->network;
    if (!subject->data) lectern_fail(host, "ρ needs training data");
    if (net->depth != 2 || net->output_count != 1)
        lectern_fail_because(
            host, LECTERN_WRONG_LAYERS,
            "ρ is defined for one hidden layer and one output, and this network has %zu and %zu",
            net->depth - 1, net->output_count);
    lectern_network_check_data(host, net, subject->data, "the data");
    if (subject->held_out)
        lectern_network_check_data(host, net, subject->held_out, "the held-out data");
    probe->count = subject->held_out ? ALL_VALUES : DY;
    const size_t numbers =
        sizeof(baseline) / sizeof(double) + net->input_count * net->layers[0].units;
    subject->memory = lectern_vector_new(host, lectern_doubles(net->kernel), numbers);
    baseline *last = subject->memory.values;
    last->R = checked_correlation(host, subject->data);
    measure_paths(net, last);
}

const lectern_probe_kind LECTERN_RHO_PROBE = {"rho", COLUMNS, start_rho, read_rho};
