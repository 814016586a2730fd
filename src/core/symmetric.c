#include "core/symmetric.h"

#include "core/lapack.h"
#include "core/threads.h"

#include <string.h>

enum { BLOCK = LECTERN_SYMMETRIC_BLOCK, LINE = LECTERN_VECTOR_BYTES / sizeof(double) };

/* A task is a band of rows. Narrow bands waste less above the diagonal, and wide ones read less. */
enum { NARROW_BAND = 24, WIDE_BAND = 96, MAX_NARROW_SIZE = 600 };

/* In multiply-adds, of one thread. */
enum { MIN_WORK_FOR_THREAD = 1000000, WORK_BETWEEN_POLLS = 50000000 };

lectern_symmetric lectern_symmetric_new(lectern_host *host, const lectern_kernel *kernel,
                                        size_t size) {
    lectern_lapack_load(host);
    /* Rows that are an odd number of cache lines apart do not compete for places in the cache. */
    const size_t stride = lectern_round_up(size, LINE) | LINE;
    lectern_symmetric a = {.kernel = lectern_doubles(kernel), .size = size, .stride = stride};
    a.lower = lectern_allocate(host, size * stride, sizeof(double));
    a.factor = lectern_allocate(host, size * stride, sizeof(double));
    a.panel = lectern_allocate(host, size > BLOCK ? BLOCK * stride : 0, sizeof(double));
    a.residual = lectern_allocate(host, size, sizeof(double));
    return a;
}

static void poll_at_row(lectern_host *host, size_t row) {
    if (row % BLOCK == BLOCK - 1) host->poll(host);
}

void lectern_symmetric_clear(lectern_host *host, const lectern_symmetric *a) {
    for (size_t i = 0; i < a->size; i++) {
        poll_at_row(host, i);
        memset(a->lower + i * a->stride, 0, a->stride * sizeof(double));
    }
}

typedef struct {
    const lectern_kernel *kernel;
    const lectern_products *products;
    size_t size, height;
    size_t left; /* the bands not yet begun; the last and longest go first */
} bands;

static void add_band(void *context, size_t number) {
    const bands *b = context;
    const size_t first = (b->left - 1 - number) * b->height;
    b->kernel->add_products(b->products, first, lectern_min(first + b->height, b->size));
}

static void add_products(lectern_host *host, const lectern_kernel *kernel,
                         const lectern_products *products, size_t size) {
    const size_t height = size > MAX_NARROW_SIZE ? WIDE_BAND : NARROW_BAND;
    const size_t work = products->terms * size * size / 2;
    const size_t threads = lectern_min(work / MIN_WORK_FOR_THREAD + 1, lectern_thread_limit());
    bands b = {kernel, products, size, height, lectern_round_up(size, height) / height};
    while (b.left > 0) {
        host->poll(host);
        const size_t band_work = products->terms * height * height * b.left;
        const size_t count = lectern_min(threads * (WORK_BETWEEN_POLLS / band_work + 1), b.left);
        lectern_in_parallel(threads, count, add_band, &b);
        b.left -= count;
    }
}

void lectern_symmetric_add(lectern_host *host, const lectern_symmetric *a, const double *rows,
                           size_t count) {
    for (size_t done = 0; done < count; done += BLOCK) {
        const double *block = rows + done * a->stride;
        const lectern_products products = {.terms = lectern_min(count - done, BLOCK),
                                           .factors = block,
                                           .factor_row_stride = 1,
                                           .factor_term_stride = a->stride,
                                           .rows = block,
                                           .result = a->lower,
                                           .stride = a->stride};
        add_products(host, a->kernel, &products, a->size);
    }
}

/* Solves with the factor L, or with its transpose, from `corner` on and for `count` rows of
 * numbers. LAPACK goes by columns, and so sees the upper triangle L'. */
static void divide(lectern_host *host, const lectern_symmetric *a, bool transposed,
                   const double *corner, size_t size, double *rows, size_t count) {
    const lapack_int stride = (lapack_int)a->stride;
    host->poll(host);
    lectern_lapack_load(host)->dtrtrs(LAPACK_COL_MAJOR, 'U', transposed ? 'N' : 'T', 'N',
                                      (lapack_int)size, (lapack_int)count, corner, stride, rows,
                                      stride);
}

/* Cholesky's L L', in place. It goes by blocks of columns, so that it can be interrupted and the
 * bulk of it shared among our own threads (Golub and Van Loan, "Matrix computations", 4.2.9). */
static bool factorize(lectern_host *host, const lectern_symmetric *a) {
    const lectern_lapack *lapack = lectern_lapack_load(host);
    const size_t stride = a->stride;
    double *corner = a->factor;
    for (size_t left = a->size;; corner += BLOCK * (stride + 1)) {
        const size_t size = lectern_min(left, BLOCK);
        if (lapack->dpotrf(LAPACK_COL_MAJOR, 'U', (lapack_int)size, corner, (lapack_int)stride) !=
            0)
            return false;
        left -= size;
        if (left == 0) return true;
        double *below = corner + BLOCK * stride;
        divide(host, a, false, corner, BLOCK, below, left);
        for (size_t row = 0; row < left; row++)
            for (size_t t = 0; t < BLOCK; t++)
                a->panel[t * stride + row] = -below[row * stride + t];
        const lectern_products products = {.terms = BLOCK,
                                           .factors = below,
                                           .factor_row_stride = stride,
                                           .factor_term_stride = 1,
                                           .rows = a->panel,
                                           .result = below + BLOCK,
                                           .stride = stride};
        add_products(host, a->kernel, &products, left);
    }
}

static void check_solution(lectern_host *host, const lectern_symmetric *a, double shift,
                           const double *b, const double *x) {
    const lectern_kernel *kernel = a->kernel;
    double trace = shift, largest = 0;
    for (size_t i = 0; i < a->size; i++) {
        poll_at_row(host, i);
        const double *row = a->lower + i * a->stride;
        a->residual[i] = kernel->dot(row, x, i + 1) + shift * x[i] - b[i];
        kernel->combine(a->residual, a->residual, x[i], row, i);
        trace += row[i];
        largest = fmax(largest, fabs(x[i]));
    }
    lectern_lapack_verify(host, a->residual, a->size, (trace + 1e-100) * (largest + 1e-100));
}

bool lectern_symmetric_solve(lectern_host *host, const lectern_symmetric *a, double shift,
                             const double *b, double *x) {
    for (size_t i = 0; i < a->size; i++) {
        poll_at_row(host, i);
        double *row = a->factor + i * a->stride;
        memcpy(row, a->lower + i * a->stride, (i + 1) * sizeof *row);
        row[i] += shift;
    }
    if (!factorize(host, a)) return false;
    memcpy(x, b, a->size * sizeof *x);
    divide(host, a, false, a->factor, a->size, x, 1);
    divide(host, a, true, a->factor, a->size, x, 1);
    if (!isfinite(a->kernel->dot(x, x, a->size))) return false;
    check_solution(host, a, shift, b, x);
    return true;
}
