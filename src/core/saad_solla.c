/* The averages are from Saad and Solla, "On-line learning in soft committee machines", with
 * g(u) = erf(u / sqrt 2). doc/theory.md has the equations. */
#include "core/saad_solla.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_odeiv2.h>
#include <string.h>

#define ABSOLUTE_TOLERANCE 1e-13
#define RELATIVE_TOLERANCE 1e-11
#define TOO_LARGE 1e5 /* the units are steps by then, and the determinants lose their digits */

#define TOO_SHORT 1e-6 /* a step */

#define C(a, b) lectern_committee_at(c, a, b)
#define SIGN(a) lectern_committee_sign(c, a)

/* The state is the committee's own block: its covariance, and then its outputs. */
typedef struct {
    lectern_host *host;
    lectern_committee committee;
    lectern_saad_solla_rates rates;
} system_state;

static double determinant(const lectern_committee *c, size_t a, size_t b) {
    return (1 + C(a, a)) * (1 + C(b, b)) - C(a, b) * C(a, b);
}

/* <g'(u_i) u_b (teacher - student)>: the sum over d of s_d I3(i, b, d). */
static double drift(const lectern_committee *c, size_t i, size_t b) {
    double sum = 0;
    for (size_t d = 0; d < c->size; d++)
        sum += SIGN(d) * (C(b, d) * (1 + C(i, i)) - C(i, b) * C(i, d)) / sqrt(determinant(c, i, d));
    return M_2_PI * sum / (1 + C(i, i));
}

/* The covariance of u_d and u_e under the weight g'(u_i) g'(u_k). */
static double tilted(const lectern_committee *c, size_t i, size_t k, size_t d, size_t e) {
    return C(d, e) - ((1 + C(k, k)) * C(i, d) * C(i, e) + (1 + C(i, i)) * C(k, d) * C(k, e) -
                      C(i, k) * (C(i, d) * C(k, e) + C(i, e) * C(k, d))) /
                         determinant(c, i, k);
}

/* <g'(u_i) g'(u_k) (teacher + noise - student)^2>: the sum of s_d s_e I4(i, k, d, e), and sigma^2
 * J2(i, k). */
static double diffusion(const lectern_committee *c, size_t i, size_t k, double noise_sd) {
    double spread[LECTERN_MAX_ODE_UNITS], sum = 0;
    for (size_t d = 0; d < c->size; d++) {
        spread[d] = sqrt(1 + tilted(c, i, k, d, d));
        for (size_t e = 0; e <= d; e++)
            sum += (d == e ? 1 : 2) * SIGN(d) * SIGN(e) *
                   asin(tilted(c, i, k, d, e) / (spread[d] * spread[e]));
    }
    return M_2_PI * (M_2_PI * sum + noise_sd * noise_sd) / sqrt(determinant(c, i, k));
}

static int derivatives(double t, const double *state, double *rates_of_change, void *context) {
    (void)t;
    const system_state *system = context;
    const size_t K = system->committee.students, size = system->committee.size;
    const lectern_committee view = {K, size, (double *)state, (double *)state + size * size,
                                    LECTERN_ERF},
                            *c = &view;
    const double eta = system->rates.eta, *v = c->output;
    double *change = memset(rates_of_change, 0, (size * size + size) * sizeof *change);
    for (size_t i = 0; i < K; i++) {
        system->host->poll(system->host);
        for (size_t b = i; b < size; b++) {
            double rate = eta * v[i] * drift(c, i, b);
            if (b < K)
                rate += eta * v[b] *
                        (drift(c, b, i) + eta * v[i] * diffusion(c, i, b, system->rates.noise_sd));
            change[i * size + b] = change[b * size + i] = rate;
            if (!isfinite(rate)) return GSL_FAILURE; /* GSL tries a shorter step */
        }
        for (size_t b = 0; b < size; b++)
            change[size * size + i] +=
                system->rates.eta_v * SIGN(b) * lectern_committee_product(c, i, b);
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
    system_state state = {host, *committee, rates};
    const gsl_odeiv2_system system = {derivatives, NULL, committee->size * (committee->size + 1),
                                      &state};
    lectern_guard *guard = host->guard(host);
    *guard = (lectern_guard){free_driver,
                             gsl_odeiv2_driver_alloc_y_new(&system, gsl_odeiv2_step_rk8pd, 1e-3,
                                                           ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE)};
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
