/* LAPACK goes by columns. So it sees one of our matrices as the transpose. */
#include "core/decompose.h"

#include "core/arithmetic.h"
#include "core/lapack.h"

#include <string.h>

void lectern_check_finite(lectern_host *host, const lectern_array *a, const char *what) {
    if (lectern_real_all_finite(a->kernel, a->values, lectern_array_count(a))) return;
    size_t i = 0;
    while (isfinite(lectern_real_get(a->kernel, a->values, i))) i++;
    lectern_fail(host, "%s must be finite, and is not in row %zu, column %zu", what,
                 i / a->columns + 1, i % a->columns + 1);
}

static double norm_of(lectern_host *host, const lectern_array *a) {
    return lectern_reduce(host, LECTERN_NORM, a->values, lectern_array_count(a));
}

void lectern_check_symmetric(lectern_host *host, const lectern_array *a, const char *what) {
    enum { STRIP = 16 }; /* rows that are compared together, so that whole cache lines are read */
    const size_t n = a->rows;
    if (a->is_vector || a->columns != n)
        lectern_fail(host, "%s must be square, and is %zu × %zu", what, n, a->columns);
    const double *values = a->values, tolerance = 1e-6 * norm_of(host, a) / sqrt((double)n);
    for (size_t first = 0; first < n; first += STRIP) {
        host->poll(host);
        for (size_t j = first; j < n; j++)
            for (size_t i = first; i < lectern_min(first + STRIP, n); i++)
                if (fabs(values[i * n + j] - values[j * n + i]) > tolerance)
                    lectern_fail(
                        host, "%s must be symmetric, and has %g at [%zu][%zu] but %g at [%zu][%zu]",
                        what, values[j * n + i], j + 1, i + 1, values[i * n + j], i + 1, j + 1);
    }
}

static void check_matrix(lectern_host *host, const lectern_array *a) {
    if (lectern_min(a->rows, a->columns) > LECTERN_MAX_DECOMPOSED)
        lectern_fail(host, "the matrix's shorter side may be at most %d", LECTERN_MAX_DECOMPOSED);
    lectern_check_finite(host, a, "the matrix");
}

static void check_converged(lectern_host *host, lapack_int status) {
    if (status != 0) lectern_fail(host, "LAPACK did not converge on this matrix");
}

static double *doubles(lectern_host *host, size_t count) {
    return lectern_allocate(host, count, sizeof(double));
}

static lapack_int *integers(lectern_host *host, size_t count) {
    return lectern_allocate(host, count, sizeof(lapack_int));
}

static lectern_array copy_of(lectern_host *host, const lectern_array *a) {
    const lectern_array copy = lectern_array_new(host, a->kernel, a->rows, a->columns);
    memcpy(copy.values, a->values, lectern_array_count(a) * sizeof(double));
    return copy;
}

/* A copy for LAPACK to see as the matrix itself. */
static double *by_columns(lectern_host *host, const lectern_array *a) {
    return a->is_vector ? copy_of(host, a).values : lectern_array_transpose(host, a).values;
}

/* These two give a x and a' x. */
static double *times(lectern_host *host, const lectern_array *a, const double *x) {
    double *y = doubles(host, a->rows);
    for (size_t i = 0; i < a->rows; i++)
        y[i] = a->kernel->dot(lectern_array_row(a, i), x, a->columns);
    return y;
}

static double *transposed_times(lectern_host *host, const lectern_array *a, const double *x) {
    double *y = doubles(host, a->columns);
    for (size_t i = 0; i < a->rows; i++)
        a->kernel->combine(y, y, x[i], lectern_array_row(a, i), a->columns);
    return y;
}

/* Least squares. `sides` has a row for each right side, as long as the matrix's longer side. Each
 * of the three methods turns those rows into the solutions. The first two are quicker, but leave
 * them spoilt and return false unless the matrix is well clear of `min_condition`. */

static bool solve_by_lu(lectern_host *host, const lectern_array *a, const lectern_array *sides,
                        double min_condition) {
    const lectern_lapack *lapack = lectern_lapack_load(host);
    const lapack_int n = (lapack_int)a->rows;
    double *factors = copy_of(host, a).values, condition;
    lapack_int *pivots = integers(host, a->rows);
    if (lapack->dgetrf(LAPACK_COL_MAJOR, n, n, factors, n, pivots) != 0) return false;
    lapack->dgecon(LAPACK_COL_MAJOR, '1', n, factors, n, norm_of(host, a), &condition,
                   doubles(host, 4 * a->rows), integers(host, a->rows));
    if (!(condition > min_condition)) return false;
    lapack->dgetrs(LAPACK_COL_MAJOR, 'T', n, (lapack_int)sides->rows, factors, n, pivots,
                   sides->values, n);
    return true;
}

static bool solve_by_qr(lectern_host *host, const lectern_array *a, const lectern_array *sides,
                        double min_condition) {
    const lectern_lapack *lapack = lectern_lapack_load(host);
    const bool is_wide = a->rows < a->columns;
    const size_t shorter = lectern_min(a->rows, a->columns);
    const lapack_int m = (lapack_int)sides->columns, n = (lapack_int)shorter,
                     count = (lapack_int)sides->rows;
    const char form = is_wide ? 'T' : 'N';
    double *tall = is_wide ? copy_of(host, a).values : by_columns(host, a), room, condition;
    lapack->dgels(LAPACK_COL_MAJOR, form, m, n, count, tall, m, sides->values, m, &room, -1);
    if (lapack->dgels(LAPACK_COL_MAJOR, form, m, n, count, tall, m, sides->values, m,
                      doubles(host, (size_t)room), (lapack_int)room) != 0)
        return false;
    lapack->dtrcon(LAPACK_COL_MAJOR, '1', 'U', 'N', n, tall, m, &condition,
                   doubles(host, 3 * shorter), integers(host, shorter));
    return condition > min_condition;
}

static void solve_by_svd(lectern_host *host, const lectern_array *a, const lectern_array *sides,
                         double cutoff) {
    const lectern_lapack *lapack = lectern_lapack_load(host);
    const lapack_int m = (lapack_int)a->rows, n = (lapack_int)a->columns;
    const lapack_int count = (lapack_int)sides->rows, stride = (lapack_int)sides->columns;
    double *matrix = by_columns(host, a), *values = doubles(host, lectern_min(a->rows, a->columns)),
           room;
    lapack_int rank, integer_room;
    cutoff = fmax(cutoff, DBL_MIN); /* LAPACK would take 0 for its own default */
    lapack->dgelsd(LAPACK_COL_MAJOR, m, n, count, matrix, m, sides->values, stride, values, cutoff,
                   &rank, &room, -1, &integer_room);
    check_converged(host, lapack->dgelsd(LAPACK_COL_MAJOR, m, n, count, matrix, m, sides->values,
                                         stride, values, cutoff, &rank, doubles(host, (size_t)room),
                                         (lapack_int)room, integers(host, (size_t)integer_room)));
}

/* A ridge is the same as further equations sqrt(ridge) x = 0. For a wide matrix it takes less to
 * give each equation a further unknown, with that factor. */
static lectern_array with_ridge(lectern_host *host, const lectern_array *a, double ridge) {
    const size_t m = a->rows, n = a->columns;
    const bool is_wide = m < n;
    const lectern_array larger =
        lectern_array_new(host, a->kernel, is_wide ? m : m + n, is_wide ? n + m : n);
    for (size_t i = 0; i < m; i++)
        memcpy(lectern_array_row(&larger, i), lectern_array_row(a, i), n * sizeof(double));
    for (size_t i = 0; i < lectern_min(m, n); i++)
        lectern_array_set(&larger, is_wide ? i : m + i, is_wide ? n + i : i, sqrt(ridge));
    return larger;
}

static lectern_array sides_for(lectern_host *host, const lectern_array *a, const lectern_array *b) {
    const lectern_array sides =
        lectern_array_new(host, a->kernel, b->columns, lectern_max(a->rows, a->columns));
    for (size_t i = 0; i < b->rows; i++)
        for (size_t c = 0; c < b->columns; c++)
            lectern_array_set(&sides, c, i, lectern_array_get(b, i, c));
    return sides;
}

/* At a minimum a'(a x - b) is zero. This tries the first right side. */
static void verify_solution(lectern_host *host, const lectern_array *a, const lectern_array *b,
                            const double *x, double cutoff) {
    double *misses = times(host, a, x);
    for (size_t i = 0; i < b->rows; i++) misses[i] -= lectern_array_get(b, i, 0);
    const double size = norm_of(host, a),
                 length = lectern_reduce(host, LECTERN_NORM, x, a->columns);
    lectern_lapack_verify(host, transposed_times(host, a, misses), a->columns,
                          size * (size * length + (1 + 1e10 * cutoff) * norm_of(host, b)));
}

lectern_array lectern_solve(lectern_host *host, const lectern_array *a, const lectern_array *b,
                            double ridge, double cutoff) {
    if (b->rows != a->rows)
        lectern_fail(host, "the matrix has %zu rows, and b has %zu", a->rows, b->rows);
    check_matrix(host, a);
    lectern_check_finite(host, b, "b");
    if (cutoff < 0) cutoff = DBL_EPSILON * (double)lectern_max(a->rows, a->columns);
    /* The quick methods' estimates are in other norms, which may differ by this factor. */
    const double min_condition = cutoff * 10 * (double)lectern_min(a->rows, a->columns);
    const lectern_array system = ridge > 0 ? with_ridge(host, a, ridge) : *a;
    lectern_array sides = sides_for(host, &system, b);
    if (!(system.rows == system.columns ? solve_by_lu : solve_by_qr)(host, &system, &sides,
                                                                     min_condition)) {
        sides = sides_for(host, &system, b);
        solve_by_svd(host, &system, &sides, cutoff);
    }
    verify_solution(host, &system, b, sides.values, cutoff);
    lectern_array x = lectern_array_new(host, a->kernel, a->columns, b->columns);
    x.is_vector = b->is_vector;
    for (size_t i = 0; i < x.rows; i++)
        for (size_t c = 0; c < x.columns; c++)
            lectern_array_set(&x, i, c, lectern_array_get(&sides, c, i));
    return x;
}

/* Decompositions. */

/* Gives each row of `vectors` its sign, and the same change to that column of any `partners`. */
static void choose_signs(const lectern_array *vectors, const lectern_array *partners) {
    double signs[LECTERN_MAX_DECOMPOSED];
    for (size_t k = 0; k < vectors->rows; k++) {
        double *vector = lectern_array_row(vectors, k), largest = 0;
        for (size_t i = 0; i < vectors->columns; i++) /* rounding must not decide a tie */
            if (fabs(vector[i]) > fabs(largest) * (1 + 1e-9)) largest = vector[i];
        signs[k] = largest < 0 ? -1 : 1;
        for (size_t i = 0; i < vectors->columns; i++) vector[i] = signs[k] * vector[i] + 0.0;
    }
    for (size_t i = 0; partners && i < partners->rows; i++) {
        double *row = lectern_array_row(partners, i);
        for (size_t k = 0; k < vectors->rows; k++) row[k] = signs[k] * row[k] + 0.0;
    }
}

/* The values have the matrix's norm. With vectors, the product does to one vector what the matrix
 * does; `slack` is the share by which the two may differ beyond rounding. */
static void verify(lectern_host *host, const lectern_array *a, const lectern_decomposition *d,
                   double slack) {
    const double size = norm_of(host, a), excess = norm_of(host, &d->values) - size;
    lectern_lapack_verify(host, &excess, 1, size * (1 + 1e9 * slack));
    if (!d->right.values) return;
    double *x = doubles(host, a->columns);
    for (size_t i = 0; i < a->columns; i++) x[i] = sin((double)i + 1);
    double *middle = transposed_times(host, &d->right, x), *misses = times(host, a, x);
    for (size_t k = 0; k < d->values.rows; k++) middle[k] *= lectern_array_get(&d->values, k, 0);
    a->kernel->combine(misses, misses, -1, times(host, &d->left, middle), a->rows);
    lectern_lapack_verify(host, misses, a->rows, size * (1 + 1e9 * slack));
}

lectern_decomposition lectern_svd(lectern_host *host, const lectern_array *a, bool with_vectors) {
    check_matrix(host, a);
    const lectern_lapack *lapack = lectern_lapack_load(host);
    const size_t count = lectern_min(a->rows, a->columns);
    const lapack_int m = (lapack_int)a->columns, n = (lapack_int)a->rows, k = (lapack_int)count;
    lectern_decomposition d = {.values = lectern_vector_new(host, a->kernel, count)};
    if (with_vectors) {
        d.left = lectern_array_new(host, a->kernel, a->rows, count);
        d.right = lectern_array_new(host, a->kernel, count, a->columns);
    }
    const char job = with_vectors ? 'S' : 'N';
    double *matrix = copy_of(host, a).values, room;
    lapack_int *integer_room = integers(host, 8 * count);
    lapack->dgesdd(LAPACK_COL_MAJOR, job, m, n, matrix, m, d.values.values, d.right.values, m,
                   d.left.values, k, &room, -1, integer_room);
    check_converged(host,
                    lapack->dgesdd(LAPACK_COL_MAJOR, job, m, n, matrix, m, d.values.values,
                                   d.right.values, m, d.left.values, k, doubles(host, (size_t)room),
                                   (lapack_int)room, integer_room));
    if (with_vectors) {
        choose_signs(&d.right, &d.left);
        d.right = lectern_array_transpose(host, &d.right);
    }
    verify(host, a, &d, 0);
    return d;
}

static void reverse_rows(const lectern_array *a) {
    for (size_t i = 0; i < a->rows / 2; i++) {
        double *upper = lectern_array_row(a, i), *lower = lectern_array_row(a, a->rows - 1 - i);
        for (size_t c = 0; c < a->columns; c++) {
            const double value = upper[c];
            upper[c] = lower[c];
            lower[c] = value;
        }
    }
}

lectern_decomposition lectern_eigen(lectern_host *host, const lectern_array *a, bool with_vectors) {
    check_matrix(host, a);
    lectern_check_symmetric(host, a, "the matrix");
    const lectern_lapack *lapack = lectern_lapack_load(host);
    const lapack_int n = (lapack_int)a->rows;
    const lectern_array vectors = copy_of(host, a);
    lectern_decomposition d = {.values = lectern_vector_new(host, a->kernel, a->rows)};
    const char job = with_vectors ? 'V' : 'N';
    double room;
    lapack_int integer_room;
    lapack->dsyevd(LAPACK_COL_MAJOR, job, 'L', n, vectors.values, n, d.values.values, &room, -1,
                   &integer_room, -1);
    check_converged(host,
                    lapack->dsyevd(LAPACK_COL_MAJOR, job, 'L', n, vectors.values, n,
                                   d.values.values, doubles(host, (size_t)room), (lapack_int)room,
                                   integers(host, (size_t)integer_room), integer_room));
    reverse_rows(&d.values);
    if (with_vectors) {
        reverse_rows(&vectors);
        choose_signs(&vectors, nullptr);
        d.left = d.right = lectern_array_transpose(host, &vectors);
    }
    verify(host, a, &d, 1e-6 * sqrt(n)); /* as it read only one triangle */
    return d;
}
