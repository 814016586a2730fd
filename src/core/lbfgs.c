/* Limited-memory BFGS. The algorithms' numbers are those of Nocedal and Wright, "Numerical
 * optimization", second edition. */
#include "core/loss.h"
#include "core/objective.h"

#include <string.h>

/* The strong Wolfe conditions: the shares of the first slope that a step must gain, and may keep.
 */
static constexpr double MIN_DECREASE = 1e-4;
static constexpr double MAX_SLOPE = 0.9;

enum { MAX_TRIALS = 60, MAX_REMEMBERED = 200000000, MIN_SIZE_TO_POLL = 10000 };

/* The trainer's memory has these numbers, and then a ring of `history` pairs. */
enum {
    LAST_LOSS, /* after the last update; any other shows that the weights have been changed */
    PAIRS,     /* how many have been made since the last fresh start */
    SCALE,     /* s.y / y.y of the newest, which stands for the inverse Hessian outside the pairs */
    HEAD,
};

/* A pair is a step s and the change y of the gradient over it. */
typedef struct {
    double *curvature; /* s.y */
    double *step, *change;
} pair;

typedef struct {
    double loss, *weights, *gradient;
} point;

typedef struct {
    lectern_objective objective;
    lectern_batch *batch; /* of the trial network */
    size_t history;
    point here, trial;
    bool knows_here; /* then the trial network has its weights */
    double *direction, *shares;
} workspace;

void lectern_lbfgs_start(lectern_host *host, lectern_trainer *trainer) {
    const size_t size = trainer->network->size, history = (size_t)trainer->settings[0];
    if (trainer->loss == LECTERN_ABSOLUTE || trainer->loss == LECTERN_HINGE)
        lectern_fail(host,
                     "lbfgs needs a smooth loss, and would stop at a corner of the %s loss; "
                     "sgd, adam and rprop take that",
                     LECTERN_LOSSES[trainer->loss].name);
    if (history * size > MAX_REMEMBERED)
        lectern_fail(host, "lbfgs's history times the weights may be at most %d, and is %zu",
                     MAX_REMEMBERED, history * size);
    workspace *w = trainer->scratch = lectern_allocate(host, 1, sizeof *w);
    w->objective = lectern_objective_new(host, trainer);
    w->batch = lectern_batch_new(host, w->objective.trial, trainer->loss, &trainer->source,
                                 trainer->examples_in_batch);
    w->history = history;
    double **vectors[] = {&w->here.weights, &w->here.gradient, &w->trial.weights,
                          &w->trial.gradient, &w->direction};
    for (size_t v = 0; v < sizeof vectors / sizeof *vectors; v++)
        *vectors[v] = lectern_objective_vector(host, &w->objective);
    w->shares = lectern_allocate(host, history, sizeof *w->shares);
    trainer->memory =
        lectern_vector_new(host, w->objective.doubles, HEAD + history * (1 + 2 * size));
}

static pair pair_in(const lectern_trainer *trainer, size_t slot) {
    const size_t size = trainer->network->size;
    double *start = (double *)trainer->memory.values + HEAD + slot * (1 + 2 * size);
    return (pair){start, start + 1, start + 1 + size};
}

/* Finds the loss and the gradient at a point's weights. The loss is not finite after an overflow.
 */
static void assess(lectern_host *host, lectern_trainer *trainer, point *p) {
    workspace *w = trainer->scratch;
    const uint64_t rows = trainer->examples_in_batch;
    double mean;
    w->knows_here = false;
    lectern_objective_try(host, &w->objective, p->weights);
    p->loss = INFINITY;
    if (!lectern_batch_gradient(host, w->batch, &trainer->source, (lectern_span){0, rows}, &mean,
                                nullptr))
        return;
    lectern_objective_read(host, &w->objective, w->batch->plan.gradient, p->gradient);
    p->loss =
        mean * (double)rows + lectern_objective_penalty(&w->objective, p->weights, p->gradient);
}

/* Algorithm 7.4, which multiplies minus the gradient by the estimate of the inverse Hessian.
 * Without pairs, the direction is that of steepest descent and has a length of 1. */
static void choose_direction(lectern_host *host, const lectern_trainer *trainer, uint64_t pairs) {
    const workspace *w = trainer->scratch;
    const lectern_kernel *k = w->objective.doubles;
    const size_t size = w->objective.size, count = lectern_min(pairs, w->history);
    double *d = memset(w->direction, 0, size * sizeof *d);
    k->combine(d, d, -1, w->here.gradient, size);
    size_t slot = pairs % w->history;
    for (size_t i = 0; i < count; i++) {
        if (size > MIN_SIZE_TO_POLL) host->poll(host);
        slot = (slot == 0 ? w->history : slot) - 1;
        const pair p = pair_in(trainer, slot);
        w->shares[slot] = k->dot(p.step, d, size) * (1 / *p.curvature);
        k->combine(d, d, -w->shares[slot], p.change, size);
    }
    const double *memory = trainer->memory.values;
    const double scale = count > 0 ? memory[SCALE] : 1 / sqrt(k->dot(d, d, size));
    for (size_t i = 0; i < size; i++) d[i] *= scale;
    for (size_t i = 0; i < count; i++) {
        if (size > MIN_SIZE_TO_POLL) host->poll(host);
        const pair p = pair_in(trainer, slot);
        const double share = k->dot(p.change, d, size) * (1 / *p.curvature);
        k->combine(d, d, w->shares[slot] - share, p.step, size);
        slot = slot + 1 == w->history ? 0 : slot + 1;
    }
}

/* The loss and its slope, so far along the direction. */
typedef struct {
    double length, loss, slope;
} sample;

static sample sample_at(lectern_host *host, lectern_trainer *trainer, double length) {
    workspace *w = trainer->scratch;
    const lectern_objective *o = &w->objective;
    o->doubles->combine(w->trial.weights, w->here.weights, length, w->direction, o->size);
    assess(host, trainer, &w->trial);
    const double slope = o->doubles->dot(w->trial.gradient, w->direction, o->size);
    return (sample){length, isfinite(slope) ? w->trial.loss : INFINITY, slope};
}

/* The minimum of the cubic through two samples (equation 3.59), kept away from both. */
static double interpolate(sample a, sample b) {
    const double width = b.length - a.length;
    const double d1 = a.slope + b.slope - 3 * (b.loss - a.loss) / width;
    const double d2 = copysign(sqrt(d1 * d1 - a.slope * b.slope), width);
    const double share = 1 - (b.slope + d2 - d1) / (b.slope - a.slope + 2 * d2);
    return a.length + width * fmin(fmax(share, 0.1), 0.9); /* 0.1 in place of a NaN */
}

/* Algorithms 3.5 and 3.6. Returns whether the trial point is lower than the present one. Where
 * rounding keeps every step from meeting the conditions, the lowest one will do. */
static bool search_line(lectern_host *host, lectern_trainer *trainer) {
    const workspace *w = trainer->scratch;
    const lectern_objective *o = &w->objective;
    const sample start = {0, w->here.loss,
                          o->doubles->dot(w->here.gradient, w->direction, o->size)};
    if (!(start.slope < 0)) return false;
    sample low = start, high = {.length = INFINITY}; /* a minimum lies between them */
    double length = 1;
    for (int trials = 0; trials < MAX_TRIALS; trials++) {
        const sample next = sample_at(host, trainer, length);
        const bool gains = next.loss <= start.loss + MIN_DECREASE * length * start.slope;
        const bool is_flat = fabs(next.slope) <= MAX_SLOPE * -start.slope;
        if (gains && is_flat && next.loss < low.loss) return true;
        const bool is_too_short_to_tell = next.loss == low.loss && next.slope == low.slope;
        if ((gains && next.loss < low.loss) || is_too_short_to_tell) {
            if (next.slope * (high.length - low.length) >= 0) high = low;
            low = next;
        } else {
            high = next;
        }
        const double width = fabs(high.length - low.length);
        if (width * -start.slope <= o->rounding * start.loss || width < 0.01 * low.length) break;
        length = isinf(width) ? 4 * length : interpolate(low, high);
    }
    return low.loss < start.loss && sample_at(host, trainer, low.length).loss < start.loss;
}

/* Moves to the trial point, and remembers the step if the loss curves upward along it. */
static void accept(lectern_trainer *trainer, uint64_t pairs) {
    workspace *w = trainer->scratch;
    const lectern_kernel *k = w->objective.doubles;
    const size_t size = w->objective.size;
    const point old = w->here;
    w->here = w->trial;
    w->trial = old;
    double *step = old.weights, *change = old.gradient, *memory = trainer->memory.values;
    k->combine(step, w->here.weights, -1, old.weights, size);
    k->combine(change, w->here.gradient, -1, old.gradient, size);
    const double curvature = k->dot(step, change, size);
    const double scale = curvature / k->dot(change, change, size);
    if (scale > 0 && isfinite(scale)) {
        const pair p = pair_in(trainer, pairs++ % w->history);
        *p.curvature = curvature;
        memcpy(p.step, step, size * sizeof *step);
        memcpy(p.change, change, size * sizeof *change);
        memory[SCALE] = scale;
    }
    memory[PAIRS] = (double)pairs;
    memory[LAST_LOSS] = w->here.loss;
    lectern_network_copy(trainer->network, w->objective.trial);
    w->knows_here = true;
}

lectern_outcome lectern_lbfgs_update(lectern_host *host, lectern_trainer *trainer) {
    workspace *w = trainer->scratch;
    const lectern_network *net = trainer->network;
    const size_t bytes = net->parameter_count * net->kernel->real_bytes;
    if (!w->knows_here || memcmp(net->parameters, w->objective.trial->parameters, bytes) != 0) {
        w->knows_here = false;
        lectern_objective_read(host, &w->objective, net->parameters, w->here.weights);
        assess(host, trainer, &w->here);
    }
    if (!isfinite(w->here.loss)) return LECTERN_OVERFLOWED;
    const double *memory = trainer->memory.values;
    const bool remembers =
        memory[LAST_LOSS] == w->here.loss && memory[PAIRS] > 0 && memory[PAIRS] < 0x1p53;
    for (uint64_t pairs = remembers ? (uint64_t)memory[PAIRS] : 0;; pairs = 0) {
        choose_direction(host, trainer, pairs);
        if (search_line(host, trainer)) {
            accept(trainer, pairs);
            return LECTERN_UPDATED;
        }
        if (pairs == 0) return LECTERN_AT_MINIMUM;
    }
}
