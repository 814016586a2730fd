#include "core/curvature.h"

#include "core/rng.h"
#include "kernel/curvature.h"

#include <string.h>

static double *doubles(lectern_host *host, size_t count) {
    return lectern_allocate(host, count, sizeof(double));
}

/* The length of a direction is the offset of the part after the last layer's. */
static lectern_curvature plan_for(lectern_host *host, const lectern_network *net) {
    const size_t tile = net->kernel->tile;
    lectern_curved_layer *parts = lectern_allocate(host, net->depth + 1, sizeof *parts);
    size_t offset = 0, widest = 0;
    for (size_t l = 0; l <= net->depth; l++) {
        const size_t stride =
            lectern_round_up(net->architecture.sizes[l] + 1, lectern_widest_lanes(net->kernel));
        const size_t units = l < net->depth ? net->layers[l].units : 0;
        double *inputs = doubles(host, (2 * stride + 4 * units) * tile),
               *rest = inputs + 2 * stride * tile;
        parts[l] = (lectern_curved_layer){.offset = offset,
                                          .stride = stride,
                                          .inputs = inputs,
                                          .input_changes = inputs + stride * tile,
                                          .slopes = rest,
                                          .slope_changes = rest + units * tile,
                                          .deltas = rest + 2 * units * tile,
                                          .delta_changes = rest + 3 * units * tile};
        offset += units * stride;
        widest = lectern_max(widest, stride);
    }
    double *room = doubles(host, 3 * widest * tile);
    return (lectern_curvature){net->layers,
                               net->depth,
                               parts,
                               .targets = room,
                               .rows = room + widest * tile,
                               .lines = room + 2 * widest * tile};
}

static void add_examples(lectern_host *host, const lectern_curvature *plan,
                         const lectern_dataset *data, lectern_loss loss) {
    const lectern_kernel *kernel = data->inputs.kernel;
    for (size_t row = 0; row < data->inputs.rows; row += kernel->tile) {
        host->poll(host);
        kernel->curve(
            plan, &(lectern_examples){
                      lectern_array_row(&data->inputs, row), lectern_array_row(&data->targets, row),
                      .count = lectern_min(data->inputs.rows - row, kernel->tile), .loss = loss});
    }
}

/* The place of a weight among all the parameters, for a layer that starts at `first`. */
static size_t place_of(const lectern_layer *layer, size_t first, size_t unit, size_t input) {
    if (input == layer->inputs) return first + layer->units * layer->inputs + unit;
    return first + unit * layer->inputs + input;
}

/* Copies one unit's result to its rows and columns. The unit's layer starts at `start`. */
static void fill_hessian(const lectern_curvature *plan, size_t start, double scale,
                         const lectern_array *hessian) {
    const lectern_layer *own = &plan->layers[plan->layer];
    const double *row = plan->result;
    size_t first = start;
    for (const lectern_layer *layer = own; layer < plan->layers + plan->depth; layer++) {
        for (size_t unit = layer == own ? plan->unit : 0; unit < layer->units; unit++)
            for (size_t input = 0; input <= layer->inputs;
                 input++, row += plan->parts[plan->layer].stride) {
                if (input == layer->inputs && !layer->biased) continue;
                const size_t a = place_of(layer, first, unit, input);
                for (size_t i = 0; i < own->inputs + own->biased; i++) {
                    const size_t b = place_of(own, start, plan->unit, i);
                    lectern_array_set(hessian, a, b, row[i] * scale);
                    lectern_array_set(hessian, b, a, row[i] * scale);
                }
            }
        first += layer->units * (layer->inputs + layer->biased);
    }
}

/* A weight acts on an example only through its unit's summed input. So one pass, in the direction
 * of a unit's bias, gives the second derivatives by all of that unit's weights. */
lectern_array lectern_hessian(lectern_host *host, const lectern_network *net,
                              const lectern_dataset *data, lectern_loss loss) {
    if (net->size > LECTERN_MAX_HESSIAN)
        lectern_fail_because(host, LECTERN_LARGE_HESSIAN,
                             "a Hessian is for at most %d weights, and this network has %zu",
                             LECTERN_MAX_HESSIAN, net->size);
    const lectern_array hessian = lectern_array_new(host, net->kernel, net->size, net->size);
    lectern_curvature plan = plan_for(host, net);
    const size_t length = plan.parts[net->depth].offset;
    double *direction = doubles(host, length);
    plan.direction = direction;
    plan.by_inputs = true;
    for (size_t start = 0; plan.layer < net->depth; plan.layer++) {
        const lectern_layer *layer = &net->layers[plan.layer];
        const lectern_curved_layer *part = &plan.parts[plan.layer];
        const size_t count = (length - part->offset) * part->stride;
        plan.result = doubles(host, count);
        for (plan.unit = 0; plan.unit < layer->units; plan.unit++) {
            double *bias = direction + part->offset + plan.unit * part->stride + layer->inputs;
            *bias = 1;
            add_examples(host, &plan, data, loss);
            *bias = 0;
            fill_hessian(&plan, start, 1 / (double)data->inputs.rows, &hessian);
            memset(plan.result, 0, count * sizeof(double));
        }
        start += layer->units * (layer->inputs + layer->biased);
    }
    return hessian;
}

/* Lanczos's method builds a small tridiagonal matrix, whose greatest eigenvalue soon nears the
 * Hessian's (Golub and Van Loan, "Matrix computations", 10.1). beside[i] joins rows i and i + 1. */
enum { MAX_STEPS = 1000 };
typedef struct {
    size_t size;
    double diagonal[MAX_STEPS], beside[MAX_STEPS];
    double bound; /* on the eigenvalues' magnitudes */
} tridiagonal;

/* By bisection: x is above all the eigenvalues just if x - T has positive pivots. */
static double greatest_eigenvalue(const tridiagonal *t) {
    double low = -t->bound, high = t->bound;
    for (int round = 0; round < 60; round++) {
        const double x = (low + high) / 2;
        double pivot = x - t->diagonal[0];
        for (size_t i = 1; i < t->size && pivot > 0; i++)
            pivot = x - t->diagonal[i] - t->beside[i - 1] * (t->beside[i - 1] / pivot);
        if (pivot > 0)
            high = x;
        else
            low = x;
    }
    return low;
}

/* How far that value may be from one of the Hessian's. It is the last of `beside`, times the last
 * element of the unit eigenvector, which is worked out from that end. */
static double residual_of(const tridiagonal *t, double value) {
    double element = 1, next = 0, squares = 1;
    for (size_t i = t->size - 1; i > 0; i--) {
        const double before =
            ((value - t->diagonal[i]) * element - t->beside[i] * next) / t->beside[i - 1];
        next = element;
        element = before;
        squares += element * element;
    }
    return t->beside[t->size - 1] / sqrt(squares);
}

/* The same at every call, so that it draws nothing from the user's streams. */
static double *random_direction(lectern_host *host, const lectern_curvature *plan,
                                const lectern_kernel *kernel) {
    double *direction = doubles(host, plan->parts[plan->depth].offset);
    lectern_rng rng;
    lectern_rng_start(&rng, kernel, (lectern_key){});
    for (size_t l = 0; l < plan->depth; l++)
        for (size_t unit = 0; unit < plan->layers[l].units; unit++) {
            host->poll(host);
            double *row = direction + plan->parts[l].offset + unit * plan->parts[l].stride;
            for (size_t i = 0; i < plan->layers[l].inputs + plan->layers[l].biased; i++)
                row[i] = lectern_rng_normal(&rng);
        }
    return direction;
}

double lectern_sharpness(lectern_host *host, const lectern_network *net,
                         const lectern_dataset *data, lectern_loss loss) {
    const double TOLERANCE = 1e-6; /* the value's own error is usually near the square of this */
    if (net->size > LECTERN_MAX_SHARPNESS)
        lectern_fail(host, "the sharpness is for at most %d weights, and this network has %zu",
                     LECTERN_MAX_SHARPNESS, net->size);
    const lectern_kernel *k = net->kernel;
    lectern_curvature plan = plan_for(host, net);
    const size_t length = plan.parts[net->depth].offset;
    double *now = random_direction(host, &plan, k), *other = doubles(host, length);
    double norm = sqrt(k->dot(now, now, length)), value = 0;
    tridiagonal t = {};
    while (t.size < MAX_STEPS) {
        /* `other` goes from the last vector to the next. The matrix is that of the summed loss. */
        for (size_t i = 0; i < length; i++) {
            now[i] /= norm;
            other[i] *= -norm;
        }
        plan.direction = now;
        plan.result = other;
        add_examples(host, &plan, data, loss);
        const double along = k->dot(now, other, length), last_norm = t.size > 0 ? norm : 0;
        k->combine(other, other, -along, now, length);
        norm = sqrt(k->dot(other, other, length));
        if (!isfinite(along + norm)) return NAN;
        t.diagonal[t.size] = along;
        t.beside[t.size++] = norm;
        t.bound = fmax(t.bound, last_norm + fabs(along) + norm);
        value = greatest_eigenvalue(&t);
        if (!(residual_of(&t, value) > TOLERANCE * t.bound)) break;
        other = now;
        now = plan.result;
    }
    return value / (double)data->inputs.rows;
}
