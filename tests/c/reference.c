#include "reference.h"

enum { DEEPEST = 6, WIDEST = 320 };

typedef struct {
    long double sums[DEEPEST][WIDEST], slopes[DEEPEST][WIDEST], values[DEEPEST + 1][WIDEST];
    size_t starts[DEEPEST];
} trace;

static long double normal_cdf(long double u) {
    return erfcl(-u / sqrtl(2)) / 2;
}

long double reference_value(lectern_activation activation, const lectern_polynomial *p,
                            long double u) {
    long double sum = 0;
    switch (activation) {
    case LECTERN_TANH: return tanhl(u);
    case LECTERN_LOGISTIC: return 1 / (1 + expl(-u));
    case LECTERN_RELU: return u > 0 ? u : 0;
    case LECTERN_ERF: return erfl(u / sqrtl(2));
    case LECTERN_SOFTMAX:
    case LECTERN_LINEAR: return u;
    case LECTERN_SOFTSIGN: return u / (1 + fabsl(u));
    case LECTERN_SQUARE: return u * u;
    case LECTERN_SOFTPLUS: return u > 100 ? u : log1pl(expl(u));
    case LECTERN_SILU: return u / (1 + expl(-u));
    case LECTERN_GELU: return u * normal_cdf(u);
    case LECTERN_SIN: return sinl(u);
    case LECTERN_SIGN: return u < 0 ? -1 : 1;
    case LECTERN_POLYNOMIAL:
        for (size_t k = 0; k < p->terms; k++) sum += p->coefficients[k] * powl(u, k);
        return sum;
    }
    return NAN;
}

long double reference_slope(lectern_activation activation, const lectern_polynomial *p,
                            long double u) {
    long double sum = 0;
    switch (activation) {
    case LECTERN_TANH: return 1 / (coshl(u) * coshl(u));
    case LECTERN_LOGISTIC: return 1 / (2 + 2 * coshl(u));
    case LECTERN_RELU: return u > 0;
    case LECTERN_ERF: return sqrtl(2 / acosl(-1)) * expl(-u * u / 2);
    case LECTERN_SOFTMAX:
    case LECTERN_LINEAR: return 1;
    case LECTERN_SOFTSIGN: return powl(1 + fabsl(u), -2);
    case LECTERN_SQUARE: return 2 * u;
    case LECTERN_SOFTPLUS: return 1 / (1 + expl(-u));
    case LECTERN_SILU: return 1 / (1 + expl(-u)) + u / (2 + 2 * coshl(u));
    case LECTERN_GELU: return normal_cdf(u) + u * expl(-u * u / 2) / sqrtl(2 * acosl(-1));
    case LECTERN_SIN: return cosl(u);
    case LECTERN_SIGN: return 0;
    case LECTERN_POLYNOMIAL:
        for (size_t k = 1; k < p->terms; k++)
            sum += (double)k * p->coefficients[k] * powl(u, k - 1);
        return sum;
    }
    return NAN;
}

static void take_softmax(trace *t, size_t l, size_t units) {
    long double greatest = -INFINITY, total = 0;
    for (size_t j = 0; j < units; j++) greatest = fmaxl(greatest, t->sums[l][j]);
    for (size_t j = 0; j < units; j++) total += expl(t->sums[l][j] - greatest);
    for (size_t j = 0; j < units; j++) t->values[l + 1][j] = expl(t->sums[l][j] - greatest) / total;
}

static const trace *propagate(const lectern_architecture *shape, const double *weights,
                              const double *x, const double *kept) {
    static const lectern_polynomial NONE = {};
    static trace t;
    for (size_t i = 0; i < shape->sizes[0]; i++) t.values[0][i] = x[i];
    for (size_t l = 0, at = 0; l < shape->depth; l++) {
        const size_t inputs = shape->sizes[l], units = shape->sizes[l + 1];
        const lectern_activation activation = lectern_activation_of(shape, l);
        const lectern_polynomial *p = shape->polynomials ? &shape->polynomials[l] : &NONE;
        t.starts[l] = at;
        for (size_t j = 0; j < units; j++) {
            long double u = shape->biased ? weights[at + units * inputs + j] : 0;
            for (size_t i = 0; i < inputs; i++) u += weights[at + j * inputs + i] * t.values[l][i];
            const double factor = kept && l + 1 < shape->depth ? *kept++ : 1;
            t.sums[l][j] = u;
            t.values[l + 1][j] = factor * reference_value(activation, p, u);
            t.slopes[l][j] = factor * reference_slope(activation, p, u);
        }
        if (activation == LECTERN_SOFTMAX) take_softmax(&t, l, units);
        at += units * (inputs + shape->biased);
    }
    return &t;
}

void reference_forward(const lectern_architecture *shape, const double *weights, const double *x,
                       double *outputs) {
    const trace *t = propagate(shape, weights, x, nullptr);
    for (size_t j = 0; j < shape->sizes[shape->depth]; j++)
        outputs[j] = (double)t->values[shape->depth][j];
}

/* One output's share of the loss. It sets `error` to the derivative by that output. */
static long double loss_of(lectern_loss loss, bool softmax, long double z, double y,
                           long double *error) {
    switch (loss) {
    case LECTERN_SQUARED: *error = z - y; return (z - y) * (z - y) / 2;
    case LECTERN_ABSOLUTE: *error = (z > y) - (z < y); return fabsl(z - y);
    case LECTERN_HINGE: *error = y * z < 1 ? -y : 0; return fmaxl(1 - y * z, 0);
    case LECTERN_CROSS_ENTROPY:
        *error = -y / z;
        if (softmax) return -y * logl(z);
        *error += (1 - y) / (1 - z);
        return -y * logl(z) - (1 - y) * log1pl(-z);
    }
    return NAN;
}

double reference_gradient(const lectern_architecture *shape, lectern_loss loss,
                          const double *weights, const double *x, const double *y,
                          const double *kept, double *gradient) {
    const trace *t = propagate(shape, weights, x, kept);
    const size_t depth = shape->depth, outputs = shape->sizes[depth];
    const bool softmax = shape->output == LECTERN_SOFTMAX;
    const long double *z = t->values[depth];
    long double errors[DEEPEST + 1][WIDEST] = {}, total = 0, mean_error = 0;
    for (size_t j = 0; j < outputs; j++) {
        total += loss_of(loss, softmax, z[j], y[j], &errors[depth][j]);
        mean_error += z[j] * errors[depth][j];
    }
    if (softmax) /* dz_k / du_j = z_k ((k == j) - z_j) */
        for (size_t j = 0; j < outputs; j++)
            errors[depth][j] = z[j] * (errors[depth][j] - mean_error);
    for (size_t l = depth; l-- > 0;) {
        const size_t inputs = shape->sizes[l], units = shape->sizes[l + 1], at = t->starts[l];
        for (size_t j = 0; j < units; j++) {
            const long double delta = errors[l + 1][j] * t->slopes[l][j];
            for (size_t i = 0; i < inputs; i++) {
                errors[l][i] += delta * weights[at + j * inputs + i];
                gradient[at + j * inputs + i] += (double)(delta * t->values[l][i]);
            }
            if (shape->biased) gradient[at + units * inputs + j] += (double)delta;
        }
    }
    return (double)total;
}

void reference_step(const lectern_architecture *shape, const lectern_descent *descent,
                    double factor, const double *gradient, double *weights, double *velocity) {
    for (size_t l = 0, at = 0; l < shape->depth; l++) {
        const lectern_descent *d = &descent[l];
        const size_t inputs = shape->sizes[l], units = shape->sizes[l + 1];
        for (size_t i = 0; i < units * (inputs + shape->biased); i++, at++) {
            const double decay = i < units * inputs ? d->weight_decay * weights[at] : 0;
            velocity[at] = d->momentum * velocity[at] - factor * d->rate * (gradient[at] + decay);
            weights[at] += velocity[at];
        }
    }
}
