#include "core/rho.h"

#include "core/regression.h"

typedef struct {
    lectern_probe probe;
    lectern_network *net;
    const lectern_dataset *data, *held_out;
    double R, S;
    double *paths; /* |W_ij V_j| at the last reading */
} rho_probe;

double lectern_rho(double dW, double error, double M, double N, double R, double h) {
    return error == 0 ? 0 : 2 * fabs(dW) * error * log2(1 + M / N) / (R * h);
}

lectern_zone lectern_rho_zone(double rho) {
    if (rho >= 5e-4) return LECTERN_NO_OVERFITTING;
    if (rho >= 1e-4) return LECTERN_POSSIBLE;
    return rho >= 1e-5 ? LECTERN_PROBABLE : LECTERN_CERTAIN;
}

/* Brings S and the paths up to date, and returns the sum of the paths' absolute changes. */
static double measure_paths(rho_probe *p) {
    const lectern_network *net = p->net;
    const size_t inputs = net->input_count, units = net->layers[0].units;
    double sum = 0, moved = 0, *path = p->paths;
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
    p->S = sum;
    return moved;
}

static void read_rho(lectern_host *host, lectern_probe *probe, double *values) {
    rho_probe *p = (rho_probe *)probe;
    const lectern_residuals fit = lectern_network_residuals(host, p->net, p->data);
    const double dy =
        p->held_out ? lectern_network_error(host, p->net, p->held_out, LECTERN_RMS) : 0;
    const double M = fit.output, N = sqrt(fit.squared), h = (double)p->net->layers[0].units;
    const double before = p->S, moved = measure_paths(p), mean = (p->S + before) / 2;
    const double dW = mean > 0 ? (p->S - before) / mean : 0,
                 dW_unsigned = mean > 0 ? moved / mean : 0;
    probe->problem = NULL;
    if (M <= 0)
        probe->problem = "ρ needs a positive mean output, M; give the network output = "
                         "\"logistic\", or train it a little first";
    if (!isfinite(M + N + mean))
        probe->problem = "ρ is undefined, as the network has diverged; use a smaller rate";
    /* rho is proportional to dW and to the error, so one logarithm serves every form. */
    const double unit = probe->problem ? NAN : N > 0 ? lectern_rho(1, 1, M, N, p->R, h) : 0;
    values[LECTERN_RHO_S] = p->S;
    values[LECTERN_RHO_M] = M;
    values[LECTERN_RHO_N] = N;
    values[LECTERN_RHO_R] = p->R;
    values[LECTERN_RHO_DW] = dW;
    values[LECTERN_RHO_DW_UNSIGNED] = dW_unsigned;
    values[LECTERN_RHO] = unit * fabs(dW) * N;
    values[LECTERN_RHO_UNSIGNED] = unit * dW_unsigned * N;
    values[LECTERN_RHO_ZONE] = probe->problem ? NAN : (double)lectern_rho_zone(values[LECTERN_RHO]);
    if (!p->held_out) return;
    /* Equation 1 has the absolute change per input for dW, and n for R h. */
    const double n = (double)p->net->input_count;
    values[LECTERN_RHO_DY] = dy;
    values[LECTERN_RHO_P] = unit * fabs(dW) * dy;
    values[LECTERN_RHO_P1] = unit * (p->R * h / n) * fabs(p->S - before) / n * dy;
}

static double checked_correlation(lectern_host *host, const lectern_dataset *data) {
    const lectern_column_summary target = lectern_dataset_summarize(host, data)[data->input_count];
    if (target.least < 0 || target.greatest > 1)
        lectern_fail(host,
                     "ρ needs targets scaled to [0, 1], and these run from %g to %g; use "
                     "lectern.scaler(data):apply(data)",
                     target.least, target.greatest);
    const double R = lectern_regression_fit(host, data, 0).correlation;
    if (!(R > 0))
        lectern_fail(
            host,
            "ρ divides by R, which is %s; stop by a validation rule such as lectern.stop.patience",
            R == 0 ? "0: no linear function of the inputs follows the target"
                   : "undefined: the target is constant");
    return R;
}

lectern_probe *lectern_rho_probe(lectern_host *host, lectern_network *net,
                                 const lectern_dataset *data, const lectern_dataset *held_out) {
    if (net->depth != 2 || net->output_count != 1)
        lectern_fail(
            host,
            "ρ is defined for one hidden layer and one output, and this network has %zu and "
            "%zu; use layers = {n, h, 1}, or a validation rule such as lectern.stop.patience",
            net->depth - 1, net->output_count);
    lectern_network_check_shape(host, net, data->input_count, data->target_count, "the data");
    if (held_out)
        lectern_network_check_shape(host, net, held_out->input_count, held_out->target_count,
                                    "the held-out data");
    rho_probe *p = lectern_allocate(host, 1, sizeof *p);
    *p = (rho_probe){
        .probe = {.count = held_out ? LECTERN_RHO_VALUES : LECTERN_RHO_DY, .read = read_rho},
        .net = net,
        .data = data,
        .held_out = held_out,
        .R = checked_correlation(host, data),
        .paths = lectern_allocate(host, net->input_count * net->layers[0].units, sizeof(double))};
    measure_paths(p);
    return &p->probe;
}
