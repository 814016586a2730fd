/* The yardstick: backprop as plain loops, for the compiler to make the most of with -O3
 * -march=native -ffast-math. It is built once for each precision, with REAL defined.
 *
 *   plain train ACTIVATION MOMENTUM DECAY SIZE...   nanoseconds for an update
 *   plain stream INPUTS UNITS                       for a step on a committee teacher's stream
 */
#include "timing.h"

#include <gsl/gsl_randist.h>
#include <string.h>
#include <tgmath.h>

typedef enum { TANH, LOGISTIC, RELU, ERF, LINEAR } activation;

enum { MOST_LAYERS = 8, WIDEST = 1024, EXAMPLES = 512 };

typedef struct {
    int inputs, units;
    activation kind;
    REAL *weights, *velocity; /* a row for each unit, with its bias last */
} layer;

typedef struct {
    layer layers[MOST_LAYERS];
    int depth;
    REAL rate, momentum, decay;
} network;

static REAL *random_numbers(int count, double limit) {
    REAL *numbers = checked(calloc((size_t)count, sizeof *numbers));
    for (int i = 0; i < count; i++) numbers[i] = (REAL)(limit * (2 * drand48() - 1));
    return numbers;
}

static layer new_layer(int inputs, int units, activation kind, double scale) {
    const int count = (inputs + 1) * units;
    return (layer){inputs, units, kind, random_numbers(count, scale), random_numbers(count, 0)};
}

static inline void apply(activation kind, int count, REAL *restrict values, REAL *restrict slopes) {
    if (kind == TANH) {
        for (int j = 0; j < count; j++) values[j] = tanh(values[j]);
        for (int j = 0; j < count; j++) slopes[j] = 1 - values[j] * values[j];
    } else if (kind == LOGISTIC) {
        for (int j = 0; j < count; j++) values[j] = 1 / (1 + exp(-values[j]));
        for (int j = 0; j < count; j++) slopes[j] = values[j] * (1 - values[j]);
    } else if (kind == ERF) {
        for (int j = 0; j < count; j++)
            slopes[j] = (REAL)0.7978845608 * exp(values[j] * values[j] / -2);
        for (int j = 0; j < count; j++) values[j] = erf(values[j] * (REAL)M_SQRT1_2);
    } else {
        for (int j = 0; j < count; j++) slopes[j] = (REAL)(kind == LINEAR || values[j] > 0);
        for (int j = 0; j < count; j++) values[j] *= slopes[j];
    }
}

static inline void propagate(const layer *l, const REAL *restrict in, REAL *restrict out,
                             REAL *restrict slopes) {
    const int inputs = l->inputs, units = l->units;
    const REAL *restrict w = l->weights;
    for (int j = 0; j < units; j++, w += inputs + 1) {
        REAL total = w[inputs];
        for (int i = 0; i < inputs; i++) total += w[i] * in[i];
        out[j] = total;
    }
    apply(l->kind, units, out, slopes);
}

/* Changes a layer by its errors, and if `below` is given, carries them there. */
static inline void descend(const network *net, const layer *l, const REAL *restrict in,
                           const REAL *restrict errors, const REAL *restrict slopes,
                           REAL *restrict below) {
    const int inputs = l->inputs, units = l->units;
    const REAL rate = net->rate, momentum = net->momentum, shrink = rate * net->decay;
    REAL *restrict w = l->weights, *restrict v = l->velocity;
    for (int i = 0; below && i < inputs; i++) below[i] = 0;
    for (int j = 0; j < units; j++, w += inputs + 1, v += inputs + 1) {
        const REAL delta = errors[j] * slopes[j], step = rate * delta;
        if (momentum == 0 && shrink == 0 && below) {
            for (int i = 0; i < inputs; i++) below[i] += delta * w[i], w[i] += step * in[i];
        } else if (momentum == 0 && shrink == 0) {
            for (int i = 0; i < inputs; i++) w[i] += step * in[i];
        } else {
            for (int i = 0; below && i < inputs; i++) below[i] += delta * w[i];
            if (momentum == 0)
                for (int i = 0; i < inputs; i++) w[i] += step * in[i] - shrink * w[i];
            else
                for (int i = 0; i < inputs; i++)
                    w[i] += v[i] = momentum * v[i] + step * in[i] - shrink * w[i];
        }
        w[inputs] += momentum == 0 ? step : (v[inputs] = momentum * v[inputs] + step);
    }
}

static REAL values[MOST_LAYERS][WIDEST], slopes[MOST_LAYERS][WIDEST], errors[MOST_LAYERS][WIDEST];

[[gnu::always_inline]] static inline void learn(const network *net, int depth, const REAL *x,
                                                const REAL *y) {
    const int last = depth - 1;
    for (int l = 0; l < depth; l++)
        propagate(&net->layers[l], l ? values[l - 1] : x, values[l], slopes[l]);
    /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): it loses track of the layers' sizes */
    for (int j = 0; j < net->layers[last].units; j++) errors[last][j] = y[j] - values[last][j];
    for (int l = last; l > 0; l--)
        descend(net, &net->layers[l], values[l - 1], errors[l], slopes[l], errors[l - 1]);
    descend(net, &net->layers[0], x, errors[0], slopes[0], nullptr);
}

static network net;
static const REAL *inputs, *targets;

static void train(long updates) {
    const long width = net.layers[0].inputs, outputs = net.layers[net.depth - 1].units;
    for (long t = 0; t < updates; t++) {
        const REAL *x = inputs + t % EXAMPLES * width, *y = targets + t % EXAMPLES * outputs;
        if (net.depth == 2)
            learn(&net, 2, x, y);
        else
            learn(&net, net.depth, x, y);
    }
}

static layer teacher;
static gsl_rng *generator;

static void stream(long updates) {
    static REAL x[WIDEST], hidden[WIDEST], unused[WIDEST], y[WIDEST];
    for (long t = 0; t < updates; t++) {
        for (int i = 0; i < teacher.inputs; i++)
            x[i] = (REAL)gsl_ran_gaussian_ziggurat(generator, 1);
        propagate(&teacher, x, hidden, unused);
        y[0] = 0;
        for (int j = 0; j < teacher.units; j++) y[0] += hidden[j];
        learn(&net, 2, x, y);
    }
}

int main(int argc, char **argv) {
    static const char *const NAMES[] = {"tanh", "logistic", "relu", "erf", "linear"};
    if (argc == 4 && strcmp(argv[1], "stream") == 0) {
        const int width = size_from(argv[2]), units = size_from(argv[3]);
        generator = gsl_rng_alloc(gsl_rng_taus2); /* GSL's fastest of good quality */
        teacher = new_layer(width, units, ERF, 0.05);
        net.layers[0] = new_layer(width, units, ERF, 0.05);
        net.layers[1] = new_layer(units, 1, LINEAR, 1);
        net.rate = (REAL)0.001;
        return report(stream);
    }
    if (argc < 7 || argc > 6 + MOST_LAYERS || strcmp(argv[1], "train") != 0) return EXIT_FAILURE;
    activation kind = TANH;
    while (kind < LINEAR && strcmp(argv[2], NAMES[kind]) != 0) kind++;
    net = (network){.depth = argc - 6,
                    .rate = (REAL)0.01,
                    .momentum = (REAL)strtod(argv[3], nullptr),
                    .decay = (REAL)strtod(argv[4], nullptr)};
    if (kind == RELU || kind == LINEAR || net.momentum != 0) net.rate = (REAL)0.0005;
    for (int l = 0; l < net.depth; l++)
        net.layers[l] = new_layer(size_from(argv[5 + l]), size_from(argv[6 + l]), kind, 0.01);
    inputs = random_numbers(EXAMPLES * net.layers[0].inputs, 1);
    targets = random_numbers(EXAMPLES * net.layers[net.depth - 1].units, 1);
    return report(train);
}
