#include "core/inputs.h"

#include "core/arithmetic.h"
#include "core/decompose.h"
#include "core/rng.h"

#include <string.h>

enum { MAX_COVARIANCE = 10000 };           /* its factor is a network's weights */
static constexpr double MAX_NUMBER = 1e30; /* so that no input overflows */

void *lectern_inputs_room(lectern_host *host, const lectern_network *teacher) {
    return lectern_allocate(host, LECTERN_GROUP * teacher->input_count,
                            teacher->kernel->real_bytes);
}

static lectern_inputs mapped(lectern_host *host, const lectern_network *teacher,
                             lectern_network *map) {
    return (lectern_inputs){LECTERN_NORMAL, map->output_count, map,
                            .draws = lectern_inputs_room(host, teacher)};
}

/* The numbers before the scales and the centres, where the kernel may read. */
enum { MARGIN = LECTERN_VECTOR_BYTES / sizeof(float) };

/* With zeros for the scales, and for so many centres. */
static lectern_inputs scaled(lectern_host *host, const lectern_network *teacher, size_t centres) {
    const size_t count = teacher->input_count;
    return (lectern_inputs){
        LECTERN_NORMAL, count, .scales = lectern_vector_new(host, teacher->kernel, MARGIN + count),
        .centres = lectern_vector_new(host, teacher->kernel, MARGIN + centres * count)};
}

static void check_width(lectern_host *host, const lectern_network *teacher, size_t width,
                        const char *what) {
    if (width != teacher->input_count)
        lectern_fail(host, "%s is for %zu inputs, but the network takes %zu", what, width,
                     teacher->input_count);
}

static void check_size(lectern_host *host, const lectern_array *a, const char *what) {
    lectern_check_finite(host, a, what);
    if (lectern_reduce(host, LECTERN_NORM, a->values, lectern_array_count(a)) > MAX_NUMBER)
        lectern_fail(host, "the norm of %s may be at most %g", what, MAX_NUMBER);
}

[[noreturn]] static void refuse_covariance(lectern_host *host) {
    lectern_fail(host,
                 "no inputs have this covariance, as it gives some direction a negative variance");
}

/* The input with the greatest share of its variance left to explain, or `size` if only rounding is
 * left. */
static size_t next_pivot(const lectern_array *covariance, const double *left) {
    const size_t size = covariance->rows;
    size_t pivot = size;
    double best = 4 * DBL_EPSILON * (double)size;
    for (size_t i = 0; i < size; i++) {
        const double variance = lectern_array_get(covariance, i, i);
        if (left[i] > best * variance) {
            best = left[i] / variance;
            pivot = i;
        }
    }
    return pivot;
}

/* A linear network whose weights F have F F' = covariance, and which takes as many draws as that
 * has rank. This is Cholesky's method with pivoting (Higham, "Analysis of the Cholesky
 * decomposition of a semi-definite matrix"). LAPACK's would make the draws depend on the machine.
 */
static lectern_network *factorize(lectern_host *host, const lectern_array *covariance,
                                  const lectern_kernel *kernel) {
    const lectern_kernel *k = covariance->kernel;
    const size_t size = covariance->rows;
    const lectern_array factor = lectern_array_new(host, k, size, size);
    double *left = lectern_allocate(host, size, sizeof *left);
    bool *is_done = lectern_allocate(host, size, sizeof *is_done);
    for (size_t i = 0; i < size; i++) left[i] = lectern_array_get(covariance, i, i);
    size_t rank = 0;
    for (size_t pivot; (pivot = next_pivot(covariance, left)) < size; rank++) {
        host->poll(host);
        const double root = sqrt(left[pivot]), *own = lectern_array_row(&factor, pivot);
        for (size_t i = 0; i < size; i++) {
            if (is_done[i]) continue;
            double *row = lectern_array_row(&factor, i);
            row[rank] =
                i == pivot
                    ? root
                    : (lectern_array_get(covariance, pivot, i) - k->dot(row, own, rank)) / root;
            left[i] -= row[rank] * row[rank];
        }
        left[pivot] = 0;
        is_done[pivot] = true;
    }
    for (size_t i = 0; i < size; i++) { /* the inputs that are left must follow from the others */
        host->poll(host);
        for (size_t j = 0; j <= i && !is_done[i]; j++) {
            const double made =
                k->dot(lectern_array_row(&factor, i), lectern_array_row(&factor, j), rank);
            const double scale = sqrt(lectern_array_get(covariance, i, i)) *
                                 sqrt(lectern_array_get(covariance, j, j));
            if (!(fabs(made - lectern_array_get(covariance, i, j)) <= 1e-5 * scale))
                refuse_covariance(host);
        }
    }
    const lectern_architecture linear = {
        kernel, 1, {lectern_max(rank, 1), size}, .output = LECTERN_LINEAR};
    lectern_network *map = lectern_network_new(host, &linear);
    lectern_network_import(host, map, map->parameters, 0,
                           &(lectern_layer_arrays){.weights = factor});
    return map;
}

lectern_inputs lectern_inputs_with_covariance(lectern_host *host, const lectern_network *teacher,
                                              const lectern_array *covariance) {
    const size_t size = covariance->rows;
    check_width(host, teacher, size, "the covariance");
    check_size(host, covariance, "the covariance");
    if (!covariance->is_vector) {
        if (size > MAX_COVARIANCE)
            lectern_fail(host, "a full covariance is for at most %d inputs", MAX_COVARIANCE);
        lectern_check_symmetric(host, covariance, "the covariance");
        return mapped(host, teacher, factorize(host, covariance, teacher->kernel));
    }
    const lectern_inputs inputs = scaled(host, teacher, 1);
    for (size_t i = 0; i < size; i++) {
        if (lectern_array_get(covariance, i, 0) < 0) refuse_covariance(host);
        lectern_array_set(&inputs.scales, MARGIN + i, 0, sqrt(lectern_array_get(covariance, i, 0)));
    }
    return inputs;
}

lectern_inputs lectern_inputs_in_mixture(lectern_host *host, const lectern_network *teacher,
                                         const lectern_array *centres, double sd) {
    check_width(host, teacher, centres->columns, "each row of the mixture");
    check_size(host, centres, "the mixture");
    if (sd > MAX_NUMBER) lectern_fail(host, "the mixture's sd may be at most %g", MAX_NUMBER);
    const lectern_inputs inputs = scaled(host, teacher, centres->rows);
    for (size_t i = 0; i < inputs.count; i++) lectern_array_set(&inputs.scales, MARGIN + i, 0, sd);
    for (size_t i = 0; i < lectern_array_count(centres); i++)
        lectern_array_set(&inputs.centres, MARGIN + i, 0, ((const double *)centres->values)[i]);
    return inputs;
}

lectern_inputs lectern_inputs_on_manifold(lectern_host *host, const lectern_network *teacher,
                                          lectern_network *map) {
    if (map->input_count != teacher->input_count)
        lectern_fail(host,
                     "the manifold takes %zu latents, but the teacher, which sees the latents too, "
                     "takes %zu",
                     map->input_count, teacher->input_count);
    lectern_inputs inputs = mapped(host, teacher, map);
    inputs.latent = true;
    return inputs;
}

void lectern_inputs_whiten(lectern_host *host, const lectern_inputs *inputs, double *weights,
                           double *room) {
    if (inputs->scales.values)
        for (size_t i = 0; i < inputs->count; i++)
            weights[i] *= lectern_array_get(&inputs->scales, MARGIN + i, 0);
    if (!inputs->map || inputs->latent) return;
    memset(room, 0, inputs->count * sizeof *room);
    for (size_t draw = 0; draw < inputs->map->input_count; draw++) {
        host->poll(host);
        for (size_t i = 0; i < inputs->count; i++)
            room[draw] += weights[i] * lectern_network_get(inputs->map, 0, i, draw);
    }
    memcpy(weights, room, inputs->count * sizeof *room);
}

/* Chooses the centres for a group of rows. */
static void plan_spread(const lectern_inputs *inputs, lectern_key key, size_t first,
                        lectern_spread *spread) {
    const uint32_t choices = (uint32_t)((inputs->centres.rows - MARGIN) / inputs->count);
    uint32_t chosen[LECTERN_GROUP + 1] = {};
    if (choices > 1) {
        lectern_rng rng; /* a stream's plain words are apart from its draws */
        lectern_rng_start(&rng, inputs->centres.kernel, key);
        rng.position = first;
        lectern_rng_indices(&rng, (lectern_bounds){choices, choices, false}, LECTERN_GROUP, chosen);
    }
    spread->columns = inputs->count;
    spread->scales = lectern_array_row(&inputs->scales, MARGIN);
    for (size_t r = 0; r <= LECTERN_GROUP; r++)
        spread->centres[r] =
            lectern_array_row(&inputs->centres, MARGIN + chosen[r] * inputs->count);
}

const void *lectern_inputs_fill(lectern_host *host, const lectern_inputs *inputs, lectern_key key,
                                const lectern_array *sample, size_t first) {
    const size_t rows = lectern_min(sample->rows - first, LECTERN_GROUP);
    const size_t width = inputs->map ? inputs->map->input_count : inputs->count;
    void *own = lectern_array_row(sample, first);
    lectern_spread spread;
    if (inputs->scales.values) plan_spread(inputs, key, first, &spread);
    sample->kernel->draw(key, inputs->distribution, first / LECTERN_GROUP * width,
                         lectern_round_up(rows * width, LECTERN_GROUP) / LECTERN_GROUP,
                         inputs->scales.values ? &spread : nullptr,
                         inputs->map ? inputs->draws : own);
    if (inputs->map) lectern_network_predict(host, inputs->map, inputs->draws, rows, own);
    return inputs->latent ? inputs->draws : own;
}
