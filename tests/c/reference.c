#include "reference.h"

enum { DEEPEST = 6, WIDEST = 320 };

typedef struct {
    long double sums[DEEPEST][WIDEST], values[DEEPEST + 1][WIDEST + 1];
    size_t starts[DEEPEST];
} trace;

long double reference_value(lectern_activation activation, long double u) {
    switch (activation) {
    case LECTERN_TANH: return tanhl(u);
    case LECTERN_LOGISTIC: return 1 / (1 + expl(-u));
    case LECTERN_RELU: return u > 0 ? u : 0;
    case LECTERN_ERF: return erfl(u / sqrtl(2));
    case LECTERN_LINEAR: return u;
    case LECTERN_SOFTSIGN: return u / (1 + fabsl(u));
    }
    return NAN;
}

long double reference_slope(lectern_activation activation, long double u) {
    switch (activation) {
    case LECTERN_TANH: return 1 / (coshl(u) * coshl(u));
    case LECTERN_LOGISTIC: return 1 / (2 + 2 * coshl(u));
    case LECTERN_RELU: return u > 0;
    case LECTERN_ERF: return sqrtl(2 / acosl(-1)) * expl(-u * u / 2);
    case LECTERN_LINEAR: return 1;
    case LECTERN_SOFTSIGN: return powl(1 + fabsl(u), -2);
    }
    return NAN;
}

static lectern_activation activation_of(const lectern_architecture *shape, size_t l) {
    return l + 1 == shape->depth ? shape->output : shape->hidden;
}

/* The bias is the weight of one more input, which is always 1. */
static const trace *propagate(const lectern_architecture *shape, const double *weights,
                              const double *x) {
    static trace t;
    for (size_t i = 0; i < shape->sizes[0]; i++) t.values[0][i] = x[i];
    for (size_t l = 0, at = 0; l < shape->depth; l++) {
        t.starts[l] = at;
        t.values[l][shape->sizes[l]] = 1;
        for (size_t j = 0; j < shape->sizes[l + 1]; j++) {
            t.sums[l][j] = 0;
            for (size_t i = 0; i < shape->sizes[l] + shape->biased; i++)
                t.sums[l][j] += weights[at++] * t.values[l][i];
            t.values[l + 1][j] = reference_value(activation_of(shape, l), t.sums[l][j]);
        }
    }
    return &t;
}

void reference_forward(const lectern_architecture *shape, const double *weights, const double *x,
                       double *outputs) {
    const trace *t = propagate(shape, weights, x);
    for (size_t j = 0; j < shape->sizes[shape->depth]; j++)
        outputs[j] = (double)t->values[shape->depth][j];
}

void reference_step(const lectern_architecture *shape, const lectern_descent *descent,
                    double *weights, double *velocity, const double *x, const double *y) {
    const trace *t = propagate(shape, weights, x);
    long double errors[DEEPEST + 1][WIDEST + 1] = {{0}};
    for (size_t j = 0; j < shape->sizes[shape->depth]; j++)
        errors[shape->depth][j] = t->values[shape->depth][j] - y[j];
    for (size_t l = shape->depth; l-- > 0;) {
        const lectern_descent *d = &descent[l];
        for (size_t j = 0, at = t->starts[l]; j < shape->sizes[l + 1]; j++) {
            const long double delta =
                errors[l + 1][j] * reference_slope(activation_of(shape, l), t->sums[l][j]);
            for (size_t i = 0; i < shape->sizes[l] + shape->biased; i++, at++) {
                errors[l][i] += delta * weights[at];
                const double decay = i < shape->sizes[l] ? d->weight_decay * weights[at] : 0;
                velocity[at] = (double)(d->momentum * velocity[at] -
                                        d->rate * (delta * t->values[l][i] + decay));
                weights[at] += velocity[at];
            }
        }
    }
}
