/* Levenberg-Marquardt. With the Jacobian J, the residuals r and the gradient g = J'r, a step s
 * solves (J'J + damping I) s = -g. The damping follows algorithm 3.16 of Madsen, Nielsen and
 * Tingleff, "Methods for non-linear least squares problems".
 *
 * A wide problem has fewer residuals than weights. There the same step comes from a smaller system:
 * s = -J'u, where (JJ' + damping I) u = r. */
#include "core/jacobian.h"
#include "core/loss.h"
#include "core/measure.h"
#include "core/objective.h"
#include "core/symmetric.h"

#include <string.h>

enum { MAX_EQUATIONS = 5000, MAX_WIDE_JACOBIAN = 100000000, WIDE_BLOCK = 8 };

/* As multiples of the greatest number on the system's diagonal. */
static constexpr double FIRST_DAMPING = 1e-3;
static constexpr double MIN_DAMPING = 1e-30;
static constexpr double MAX_DAMPING = 1e16;

enum { MAX_GROWTH = 32 }; /* of the damping, after a step that failed */

/* The trainer's memory. */
enum {
    LAST_LOSS, /* after the last update; any other shows that the weights have been changed */
    DAMPING,
    MEMORY_SIZE,
};

typedef struct {
    lectern_objective objective;
    lectern_jacobian jacobian;
    lectern_symmetric system;
    size_t residual_count;
    double *rows, *residuals; /* a block of each; or if the problem is wide, all the residuals */
    double *columns;          /* if it is wide, J' */
    double *right, *solution; /* of the system */
    double loss, *weights, *gradient, *step, *trial;
} workspace;

static void check_problem(lectern_host *host, const lectern_trainer *trainer, size_t residuals) {
    const size_t size = trainer->network->size;
    if (trainer->loss != LECTERN_SQUARED)
        lectern_fail(host, "lm is for the squared loss; for the %s loss, use %s",
                     LECTERN_LOSSES[trainer->loss].name,
                     trainer->loss == LECTERN_CROSS_ENTROPY ? "lbfgs or adam" : "adam or rprop");
    if (size > MAX_EQUATIONS && (residuals > MAX_EQUATIONS || residuals * size > MAX_WIDE_JACOBIAN))
        lectern_fail(host,
                     "lm takes at most %d weights, or else at most %d target values and %d for the "
                     "product of the two, and here they are %zu and %zu; lbfgs takes more",
                     MAX_EQUATIONS, MAX_EQUATIONS, MAX_WIDE_JACOBIAN, size, residuals);
}

void lectern_lm_start(lectern_host *host, lectern_trainer *trainer) {
    lectern_network *net = trainer->network;
    const lectern_dataset *data = trainer->source.data;
    const size_t size = net->size, residuals = lectern_array_count(&data->targets);
    const size_t equations = lectern_min(size, residuals);
    check_problem(host, trainer, residuals);
    workspace *w = trainer->scratch = lectern_allocate(host, 1, sizeof *w);
    w->objective = lectern_objective_new(host, trainer);
    w->jacobian = lectern_jacobian_new(host, net, &data->inputs);
    w->system = lectern_symmetric_new(host, net->kernel, equations);
    w->residual_count = residuals;
    if (residuals < size) {
        w->columns = lectern_allocate(host, size * w->system.stride, sizeof(double));
        w->rows = lectern_allocate(host, lectern_min(residuals, WIDE_BLOCK) * size, sizeof(double));
    } else {
        w->rows =
            lectern_allocate(host, LECTERN_SYMMETRIC_BLOCK * w->system.stride, sizeof(double));
    }
    double **small[] = {&w->residuals, &w->right, &w->solution};
    for (size_t v = 0; v < sizeof small / sizeof *small; v++)
        *small[v] = lectern_allocate(host, equations + LECTERN_SYMMETRIC_BLOCK, sizeof(double));
    double **vectors[] = {&w->weights, &w->gradient, &w->step, &w->trial};
    for (size_t v = 0; v < sizeof vectors / sizeof *vectors; v++)
        *vectors[v] = lectern_objective_vector(host, &w->objective);
    trainer->memory = lectern_vector_new(host, w->objective.doubles, MEMORY_SIZE);
    trainer->extra_work = (uint64_t)size * residuals * equations / 4;
}

static double loss_at(lectern_host *host, const lectern_trainer *trainer, double *point) {
    const workspace *w = trainer->scratch;
    const lectern_objective *o = &w->objective;
    lectern_objective_try(host, o, point);
    const double mean = lectern_network_residuals(host, o->trial, trainer->source.data).squared;
    return mean * (double)w->residual_count / 2 + lectern_objective_penalty(o, point, nullptr);
}

/* Fills a block of the Jacobian's rows and their residuals, and adds them to the gradient. */
static void take_rows(lectern_host *host, const lectern_trainer *trainer, size_t first,
                      size_t count, size_t stride, double *residuals) {
    const workspace *w = trainer->scratch;
    const lectern_objective *o = &w->objective;
    const lectern_array *targets = &trainer->source.data->targets;
    lectern_jacobian_rows(host, &w->jacobian, first, count, w->rows, stride, residuals);
    for (size_t r = 0; r < count; r++) {
        residuals[r] -= lectern_real_get(targets->kernel, targets->values, first + r);
        o->doubles->combine(w->gradient, w->gradient, residuals[r], w->rows + r * stride, o->size);
    }
}

static void form_tall(lectern_host *host, const lectern_trainer *trainer) {
    const workspace *w = trainer->scratch;
    const size_t size = w->objective.size;
    for (size_t first = 0; first < w->residual_count; first += LECTERN_SYMMETRIC_BLOCK) {
        const size_t count = lectern_min(w->residual_count - first, LECTERN_SYMMETRIC_BLOCK);
        take_rows(host, trainer, first, count, w->system.stride, w->residuals);
        lectern_symmetric_add(host, &w->system, w->rows, count);
    }
    /* The penalty's second derivatives are its gradient at a point of ones. */
    double *ones = w->trial, *curvatures = memset(w->step, 0, size * sizeof *w->step);
    for (size_t i = 0; i < size; i++) ones[i] = 1;
    lectern_objective_penalty(&w->objective, ones, curvatures);
    for (size_t i = 0; i < size; i++) *lectern_symmetric_diagonal(&w->system, i) += curvatures[i];
}

static void form_wide(lectern_host *host, const lectern_trainer *trainer) {
    const workspace *w = trainer->scratch;
    const size_t size = w->objective.size, stride = w->system.stride;
    for (size_t first = 0; first < w->residual_count; first += WIDE_BLOCK) {
        const size_t count = lectern_min(w->residual_count - first, WIDE_BLOCK);
        take_rows(host, trainer, first, count, size, w->residuals + first);
        for (size_t i = 0; i < size; i++) {
            lectern_poll_at(host, i);
            for (size_t r = 0; r < count; r++)
                w->columns[i * stride + first + r] = w->rows[r * size + i];
        }
    }
    lectern_symmetric_add(host, &w->system, w->columns, size);
}

/* Makes the gradient and the system, and returns the greatest number on its diagonal. */
static double linearize(lectern_host *host, const lectern_trainer *trainer) {
    const workspace *w = trainer->scratch;
    memset(w->gradient, 0, w->objective.size * sizeof *w->gradient);
    lectern_objective_penalty(&w->objective, w->weights, w->gradient);
    lectern_symmetric_clear(host, &w->system);
    if (w->columns)
        form_wide(host, trainer);
    else
        form_tall(host, trainer);
    double greatest = w->objective.decay;
    for (size_t i = 0; i < w->system.size; i++)
        greatest = fmax(greatest, *lectern_symmetric_diagonal(&w->system, i));
    return greatest;
}

/* Both fill `step` with minus the step, unless they return false. */
static bool solve_tall(lectern_host *host, const workspace *w, double damping) {
    return lectern_symmetric_solve(host, &w->system, damping, w->gradient, w->step);
}

/* Decay counts as more damping here, also for the biases. That shortens their steps, but leaves the
 * minimum where it is. With p the penalty's gradient over that damping, -s = p + J'u, and the
 * system's right side is r - Jp. */
static bool solve_wide(lectern_host *host, const workspace *w, double damping) {
    const lectern_objective *o = &w->objective;
    const size_t count = w->residual_count, stride = w->system.stride;
    const double shift = damping + o->decay;
    double *p = memset(w->step, 0, o->size * sizeof *p);
    lectern_objective_penalty(o, w->weights, p);
    memcpy(w->right, w->residuals, count * sizeof *w->right);
    for (size_t i = 0; o->decay > 0 && i < o->size; i++) {
        if (i % 1024 == 0) host->poll(host);
        p[i] /= shift;
        o->doubles->combine(w->right, w->right, -p[i], w->columns + i * stride, count);
    }
    if (!lectern_symmetric_solve(host, &w->system, shift, w->right, w->solution)) return false;
    for (size_t i = 0; i < o->size; i++) {
        if (i % 1024 == 0) host->poll(host);
        p[i] += o->doubles->dot(w->columns + i * stride, w->solution, count);
    }
    return true;
}

/* Raises the damping until a step lowers the loss, and takes that step. Returns false if the steps
 * have become too short to show. */
static bool descend(lectern_host *host, lectern_trainer *trainer, double damping, double scale) {
    const workspace *w = trainer->scratch;
    const lectern_objective *o = &w->objective;
    const lectern_kernel *k = o->doubles;
    damping = fmin(fmax(damping / scale, MIN_DAMPING), 1) * scale;
    double growth = 2;
    while (damping < MAX_DAMPING * scale) {
        if (w->columns ? solve_wide(host, w, damping) : solve_tall(host, w, damping)) {
            k->combine(w->trial, w->weights, -1, w->step, o->size);
            const double loss = loss_at(host, trainer, w->trial);
            const double expected = (damping * k->dot(w->step, w->step, o->size) +
                                     k->dot(w->step, w->gradient, o->size)) /
                                    2;
            if (loss < w->loss) {
                const double fit = 2 * fmax((w->loss - loss) / expected, 0) - 1;
                double *memory = trainer->memory.values;
                memory[LAST_LOSS] = loss;
                memory[DAMPING] = damping * fmax(1 - fit * fit * fit, 1.0 / 3);
                lectern_network_copy(trainer->network, o->trial);
                return true;
            }
            if (fabs(expected) <= o->rounding * w->loss) return false;
        }
        damping *= growth;
        growth = fmin(2 * growth, MAX_GROWTH);
    }
    return false;
}

lectern_outcome lectern_lm_update(lectern_host *host, lectern_trainer *trainer) {
    workspace *w = trainer->scratch;
    lectern_objective_read(host, &w->objective, trainer->network->parameters, w->weights);
    w->loss = loss_at(host, trainer, w->weights);
    const double scale = linearize(host, trainer);
    if (!isfinite(w->loss + MAX_DAMPING * scale)) return LECTERN_OVERFLOWED;
    if (w->loss == 0 || MIN_DAMPING * scale < DBL_MIN) return LECTERN_AT_MINIMUM;
    const double *memory = trainer->memory.values;
    const double damping = memory[LAST_LOSS] == w->loss ? memory[DAMPING] : FIRST_DAMPING * scale;
    /* A long step may show a gain where rounding hides that of every short one. */
    if (descend(host, trainer, damping, scale) || descend(host, trainer, 0, scale))
        return LECTERN_UPDATED;
    return LECTERN_AT_MINIMUM;
}
