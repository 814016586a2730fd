/* Stewart's method (SIAM J. Numer. Anal. 17, 1980). The Householder reflections that would factor a
 * Gaussian matrix are independent, so they are drawn directly, and only their product is formed.
 * The order of each sum is fixed, so the result does not depend on a linear algebra library. */
#include "core/orthogonal.h"

#include "core/arithmetic.h"

#include <string.h>

enum { BLOCK = 8 }; /* rows are formed so many at a time, side by side */

/* Draws the reflection I - v v' that takes the first axis, times the sign that is returned, to a
 * random direction. */
static double draw_reflection(lectern_rng *rng, double *v, size_t length) {
    for (size_t i = 0; i < length; i++) v[i] = lectern_rng_normal(rng);
    const double norm = sqrt(lectern_dot(v, v, length)), sign = copysign(1, v[0]);
    if (norm == 0) return 1;
    v[0] += sign * norm;
    const double scale = 1 / sqrt(norm * fabs(v[0]));
    for (size_t i = 0; i < length; i++) v[i] *= scale;
    return -sign;
}

static void reflect(const double *restrict v, double (*restrict block)[BLOCK], size_t length) {
    double dots[BLOCK] = {};
    for (size_t i = 0; i < length; i++) {
#pragma GCC unroll 8
        for (size_t b = 0; b < BLOCK; b++) dots[b] += v[i] * block[i][b];
    }
    for (size_t i = 0; i < length; i++) {
        const double factor = v[i];
#pragma GCC unroll 8
        for (size_t b = 0; b < BLOCK; b++) block[i][b] -= factor * dots[b];
    }
}

double *lectern_orthonormal_rows(lectern_host *host, lectern_rng *rng, size_t rows, size_t length) {
    /* Row k first holds reflection k, which leaves the axes before the k-th alone. */
    double *matrix = lectern_allocate(host, rows * length, sizeof *matrix);
    double *signs = lectern_allocate(host, rows, sizeof *signs);
    double (*block)[BLOCK] = lectern_allocate(host, length, sizeof *block);
    for (size_t k = 0; k < rows; k++) {
        host->poll(host);
        signs[k] = draw_reflection(rng, matrix + k * length + k, length - k);
    }
    /* A row needs only the reflections up to its own, so the last rows can replace theirs first. */
    for (size_t end = rows, first; end > 0; end = first) {
        first = end - lectern_min(end, BLOCK);
        memset(block, 0, length * sizeof *block);
        for (size_t k = first; k < end; k++) block[k][k - first] = signs[k];
        for (size_t k = end; k-- > 0;) {
            host->poll(host);
            reflect(matrix + k * length + k, block + k, length - k);
        }
        for (size_t k = first; k < end; k++)
            for (size_t i = 0; i < length; i++) matrix[k * length + i] = block[i][k - first];
    }
    return matrix;
}
