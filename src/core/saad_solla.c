/* doc/theory.md has the equations. */
#include "core/saad_solla.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_odeiv2.h>
#include <string.h>

static constexpr double TOO_LARGE =
    1e5; /* the units are steps by then, and the determinants lose their digits */

static constexpr double TOO_SHORT = 1e-6; /* a step */

#define C(a, b) lectern_committee_at(c, a, b)
#define SIGN(a) lectern_committee_sign(c, a)

/* The state is the committee's own block: its covariance, and then its outputs. */
typedef struct {
    lectern_host *host;
    lectern_committee committee;
    lectern_saad_solla_rates rates;
    const lectern_averages *averages;
} system_state;

static int derivatives(double, const double *state, double *rates_of_change, void *context) {
    const system_state *system = context;
    const size_t K = system->committee.students, size = system->committee.size;
    lectern_committee view = system->committee;
    view.covariance = (double *)state;
    view.output = view.covariance + size * size;
    const lectern_committee *c = &view;
    const lectern_averages *mean = system->averages;
    const double eta = system->rates.eta, decay = system->rates.weight_decay, *v = c->output;
    double *change = memset(rates_of_change, 0, (size * size + size) * sizeof *change);
    for (size_t i = 0; i < K; i++) {
        for (size_t b = i; b < size; b++) {
            double rate = eta * (v[i] * mean->drift(c, i, b) - decay * C(i, b));
            if (b < K) {
                system->host->poll(system->host);
                rate += eta * (v[b] * mean->drift(c, b, i) - decay * C(i, b));
                rate += eta * eta * v[i] * v[b] * mean->diffusion(c, i, b, system->rates.noise_sd);
            }
            change[i * size + b] = change[b * size + i] = rate;
            if (!isfinite(rate)) return GSL_FAILURE; /* GSL tries a shorter step */
        }
        double pull = -decay * v[i];
        for (size_t b = 0; b < size; b++) pull += SIGN(b) * lectern_committee_product(c, i, b);
        change[size * size + i] = system->rates.eta_v * pull;
    }
    return GSL_SUCCESS;
}

static void check_covariance(lectern_host *host, const lectern_committee *c) {
    gsl_matrix_view copy = gsl_matrix_view_array(
        lectern_allocate(host, c->size * c->size, sizeof(double)), c->size, c->size);
    for (size_t a = 0; a < c->size; a++)
        for (size_t b = 0; b < c->size; b++) {
            if (fabs(C(a, b) - C(b, a)) > 1e-9 * (1 + fabs(C(a, b))))
                lectern_fail(host, "%s must be symmetric", a < c->students ? "Q" : "T");
            /* The slack admits identical units, and published values of six digits. */
            gsl_matrix_set(&copy.matrix, a, b, C(a, b) + (a == b ? 1e-5 * (1 + fabs(C(a, a))) : 0));
        }
    if (gsl_linalg_cholesky_decomp1(&copy.matrix) != GSL_SUCCESS)
        lectern_fail(host, "no weights have these overlaps: [[Q, R], [R', T]] must be positive "
                           "semidefinite, so R is too large for Q and T");
}

static void free_driver(void *driver) {
    gsl_odeiv2_driver_free(driver);
}

void lectern_saad_solla(lectern_host *host, lectern_committee *committee,
                        lectern_saad_solla_rates rates, const double *times, size_t count,
                        double *values) {
    if (committee->size > LECTERN_MAX_ODE_UNITS)
        lectern_fail(host, "the student and the teacher may have at most %d units together",
                     LECTERN_MAX_ODE_UNITS);
    check_covariance(host, committee);
    for (size_t i = 0; i < committee->students && committee->activations[0] == LECTERN_RELU; i++)
        if (!(lectern_committee_at(committee, i, i) > 0))
            lectern_fail(
                host, "Q[%zu][%zu] must be positive, as a ReLU unit without weights never learns",
                i + 1, i + 1);
    system_state state = {host, *committee, rates, lectern_averages_for(committee->activations[0])};
    const double tolerance = state.averages->accuracy;
    const gsl_odeiv2_system system = {derivatives, nullptr, committee->size * (committee->size + 1),
                                      &state};
    lectern_guard *guard = host->guard(host);
    *guard = (lectern_guard){free_driver,
                             gsl_odeiv2_driver_alloc_y_new(&system, gsl_odeiv2_step_rk8pd, 1e-3,
                                                           tolerance / 100, tolerance)};
    gsl_odeiv2_driver *driver = guard->resource;
    if (!driver) lectern_fail(host, "not enough memory");
    double t = 0;
    for (size_t i = 0; i < count; i++, values += lectern_committee_value_count(committee)) {
        while (t < times[i]) {
            bool stable =
                gsl_odeiv2_evolve_apply(driver->e, driver->c, driver->s, &system, &t, times[i],
                                        &driver->h, committee->covariance) == GSL_SUCCESS;
            for (size_t k = 0; k < system.dimension; k++)
                stable &= fabs(committee->covariance[k]) < TOO_LARGE;
            if (!stable || driver->h < TOO_SHORT)
                lectern_fail(host, "the solution diverges at t = %g; use a smaller eta or eta_v",
                             t);
        }
        lectern_committee_values(committee, values);
    }
    lectern_release(guard);
}
