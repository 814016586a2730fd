/* The columns are centred and scaled to unit length. Blocks of rows are folded into a triangle,
 * which takes little memory and can be interrupted; a pivoted QR of that then finds the rank. */
#include "core/regression.h"

#include <float.h>
#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>

static constexpr double RANK_TOLERANCE = 1e-12;
static constexpr double CLEARLY_INDEPENDENT = 1e-4;

enum { BLOCK_ROWS = 256 };

/* Adds a block of rows to an upper triangle by Householder reflections. The block is stored column
 * after column, so that the loops run along memory. */
static void fold(lectern_host *host, const lectern_kernel *kernel, gsl_matrix *triangle,
                 double *block) {
    const size_t size = triangle->size1;
    for (size_t j = 0; j < size; j++) {
        if (j % 16 == 0) host->poll(host);
        double *pivot = block + j * BLOCK_ROWS, *row = gsl_matrix_ptr(triangle, j, 0);
        kernel->reflect(row + j, pivot, BLOCK_ROWS, size - j);
    }
}

/* The triangle of the scaled inputs, with the scaled target as its last column. */
static gsl_matrix_view reduce(lectern_host *host, const lectern_dataset *data,
                              const lectern_column_summary *columns, size_t target) {
    const size_t size = data->inputs.columns + 1;
    const lectern_kernel *kernel = lectern_doubles(data->inputs.kernel);
    gsl_matrix_view triangle =
        gsl_matrix_view_array(lectern_allocate(host, size * size, sizeof(double)), size, size);
    double *block = lectern_allocate(host, size * BLOCK_ROWS, sizeof *block);
    const double root = sqrt((double)data->inputs.rows);
    for (size_t first = 0; first < data->inputs.rows; first += BLOCK_ROWS) {
        const size_t rows = lectern_min(data->inputs.rows - first, BLOCK_ROWS);
        for (size_t j = 0; j < size; j++) {
            const bool is_input = j < data->inputs.columns;
            const lectern_array *from = is_input ? &data->inputs : &data->targets;
            const size_t own = is_input ? j : target;
            const size_t c = is_input ? j : data->inputs.columns + target;
            const double scale = columns[c].sd > 0 ? 1 / columns[c].sd / root : 0;
            for (size_t i = 0; i < BLOCK_ROWS; i++)
                block[j * BLOCK_ROWS + i] =
                    i < rows ? (lectern_array_get(from, first + i, own) - columns[c].mean) * scale
                             : 0;
        }
        fold(host, kernel, &triangle.matrix, block);
    }
    return triangle;
}

/* Centring a column that lies far from zero magnifies its rounding errors. */
static double rank_tolerance(const lectern_column_summary *columns, size_t count) {
    double tolerance = RANK_TOLERANCE;
    for (const lectern_column_summary *c = columns; c < columns + count; c++)
        if (c->sd > 0) tolerance = fmax(tolerance, 8 * DBL_EPSILON * fabs(c->mean) / c->sd);
    return fmin(tolerance, CLEARLY_INDEPENDENT);
}

static bool needs_pivoting(const gsl_matrix *triangle) {
    for (size_t j = 0; j < triangle->size1; j++)
        if (fabs(gsl_matrix_get(triangle, j, j)) <= CLEARLY_INDEPENDENT) return true;
    return false;
}

lectern_regression lectern_regression_fit(lectern_host *host, const lectern_dataset *data,
                                          size_t target) {
    const size_t n = data->inputs.columns;
    if (n > LECTERN_MAX_REGRESSORS)
        lectern_fail(host, "%zu inputs are too many for least squares, which takes at most %d", n,
                     LECTERN_MAX_REGRESSORS);
    const lectern_column_summary *columns = lectern_dataset_summarize(host, data);
    const lectern_column_summary *y = &columns[n + target];
    gsl_matrix_view triangle = reduce(host, data, columns, target);

    double *space = lectern_allocate(host, 3 * n, sizeof *space);
    gsl_vector_view tau = gsl_vector_view_array(space, n),
                    norms = gsl_vector_view_array(space + n, n);
    gsl_permutation order = {n, lectern_allocate(host, n, sizeof(size_t))};
    gsl_matrix_view qr = gsl_matrix_submatrix(&triangle.matrix, 0, 0, n, n);
    gsl_vector_view projected = gsl_matrix_subcolumn(&triangle.matrix, n, 0, n);
    gsl_permutation_init(&order);
    if (needs_pivoting(&qr.matrix)) {
        int sign;
        gsl_linalg_QRPT_decomp(&qr.matrix, &tau.vector, &order, &sign, &norms.vector);
        gsl_linalg_QR_QTvec(&qr.matrix, &tau.vector, &projected.vector);
    }

    const double tolerance = rank_tolerance(columns, n);
    lectern_regression fit = {.coefficients = space + 2 * n, .intercept = y->mean};
    while (fit.rank < lectern_min(n, data->inputs.rows - 1) &&
           fabs(gsl_matrix_get(&qr.matrix, fit.rank, fit.rank)) > tolerance)
        fit.rank++;
    if (fit.rank > 0) {
        gsl_vector_view explained = gsl_vector_subvector(&projected.vector, 0, fit.rank);
        gsl_matrix_view leading = gsl_matrix_submatrix(&qr.matrix, 0, 0, fit.rank, fit.rank);
        fit.correlation = gsl_blas_dnrm2(&explained.vector);
        gsl_blas_dtrsv(CblasUpper, CblasNoTrans, CblasNonUnit, &leading.matrix, &explained.vector);
    }
    for (size_t k = 0; k < fit.rank; k++) {
        const size_t input = order.data[k];
        fit.coefficients[input] = gsl_vector_get(&projected.vector, k) * y->sd / columns[input].sd;
        fit.intercept -= fit.coefficients[input] * columns[input].mean;
    }
    if (fit.correlation < RANK_TOLERANCE) fit.correlation = 0;
    if (fit.correlation > 1 || fit.rank == data->inputs.rows - 1) fit.correlation = 1;
    if (y->sd == 0) fit.correlation = NAN;
    return fit;
}
