#include "core/arithmetic.h"

#include <stdio.h>
#include <string.h>

enum { SLICE = 1 << 14 }; /* numbers between polls */

[[noreturn]] static void refuse_shapes(lectern_host *host, const lectern_array *a,
                                       const lectern_array *b, const char *rule) {
    char shapes[2][64];
    for (int i = 0; i < 2; i++) {
        const lectern_array *one = i == 0 ? a : b;
        if (one->is_vector)
            snprintf(shapes[i], sizeof shapes[i], "vector of %zu", one->rows);
        else
            snprintf(shapes[i], sizeof shapes[i], "%zu × %zu matrix", one->rows, one->columns);
    }
    lectern_fail(host, "a %s does not go with a %s: %s", shapes[0], shapes[1], rule);
}

/* Numbers that lie `step` apart; a step of 0 repeats one. */
typedef struct {
    const double *values;
    size_t step;
} sequence;

static void combine(lectern_operation operation, sequence left, sequence right, double *results,
                    size_t count) {
#define FOR_EACH(result)                                                                           \
    for (size_t i = 0; i < count; i++) {                                                           \
        const double x = left.values[i * left.step], y = right.values[i * right.step];             \
        results[i] = (result);                                                                     \
    }
    switch (operation) {
    case LECTERN_ADD: FOR_EACH(x + y) break;
    case LECTERN_SUBTRACT: FOR_EACH(x - y) break;
    case LECTERN_MULTIPLY: FOR_EACH(x * y) break;
    case LECTERN_DIVIDE: FOR_EACH(x / y) break;
    case LECTERN_POWER: FOR_EACH(y == 2 ? x * x : pow(x, y)) break; /* as Lua's own */
    }
}

static bool is_row_of(const lectern_array *row, const lectern_array *matrix) {
    return !matrix->is_vector && (row->is_vector || row->rows == 1) &&
           lectern_array_count(row) == matrix->columns;
}

/* The operand that gives the result its shape. */
static const lectern_array *larger_of(lectern_host *host, const lectern_array *a,
                                      const lectern_array *b) {
    if (!a) return b;
    if (!b || is_row_of(b, a)) return a;
    if (is_row_of(a, b)) return b;
    if (a->is_vector != b->is_vector || a->rows != b->rows || a->columns != b->columns)
        refuse_shapes(host, a, b,
                      "they need the same shape, or one must be as long as a row of the other");
    return a;
}

/* What an operand gives for the result's elements from `first` on. */
static sequence sequence_at(const lectern_operand *operand, size_t first) {
    if (!operand->array) return (sequence){&operand->number, 0};
    return (sequence){
        (const double *)operand->array->values + first % lectern_array_count(operand->array), 1};
}

/* If the operand is a short row of a large matrix, points it to that row many times over, so that
 * the loop over it is long. */
static void lengthen(lectern_host *host, lectern_operand *operand, size_t total,
                     lectern_array *repeated) {
    enum { SHORT = 16, REPEATS = 128 };
    if (!operand->array || total < SLICE) return;
    const size_t count = lectern_array_count(operand->array);
    if (count > SHORT) return;
    *repeated = lectern_array_new(host, operand->array->kernel, REPEATS, count);
    for (size_t row = 0; row < REPEATS; row++)
        memcpy(lectern_array_row(repeated, row), operand->array->values, count * sizeof(double));
    operand->array = repeated;
}

lectern_array lectern_array_combine(lectern_host *host, lectern_operation operation,
                                    lectern_operand left, lectern_operand right) {
    const lectern_array *shape = larger_of(host, left.array, right.array);
    lectern_array result = lectern_array_new(host, shape->kernel, shape->rows, shape->columns);
    result.is_vector = shape->is_vector;
    const size_t total = lectern_array_count(shape);
    lectern_array repeated[2];
    lengthen(host, &left, total, &repeated[0]);
    lengthen(host, &right, total, &repeated[1]);
    size_t period = total; /* after which an operand starts again */
    if (left.array && right.array)
        period = lectern_min(lectern_array_count(left.array), lectern_array_count(right.array));
    for (size_t first = 0, count, next_poll = SLICE; first < total; first += count) {
        count = lectern_min(lectern_min(period - first % period, total - first), SLICE);
        combine(operation, sequence_at(&left, first), sequence_at(&right, first),
                (double *)result.values + first, count);
        if (first < next_poll) continue;
        host->poll(host);
        next_poll = first + SLICE;
    }
    return result;
}

/* The sum of the values, or with a `scale` other than 0 that of the squares of value times scale.
 * Halving the list again and again keeps the rounding errors small. */
static double pairwise_sum(lectern_host *host, const double *values, size_t count, double scale) {
    enum { CHAINS = 8, LEAF = 256 };
    if (count > LEAF) {
        if (count > SLICE) host->poll(host);
        const size_t half = lectern_round_up(count / 2, CHAINS);
        return pairwise_sum(host, values, half, scale) +
               pairwise_sum(host, values + half, count - half, scale);
    }
    double sums[CHAINS] = {}, total = 0;
    size_t i = 0;
    for (; scale == 0 && i + CHAINS <= count; i += CHAINS)
        for (size_t c = 0; c < CHAINS; c++) sums[c] += values[i + c];
    for (; i + CHAINS <= count; i += CHAINS)
        for (size_t c = 0; c < CHAINS; c++)
            sums[c] += (values[i + c] * scale) * (values[i + c] * scale);
    for (; i < count; i++)
        total += scale == 0 ? values[i] : (values[i] * scale) * (values[i] * scale);
    for (size_t c = 0; c < CHAINS; c++) total += sums[c];
    return total;
}

/* The value whose product with `sign` is greatest, or NaN if there is one. */
static double extreme(lectern_host *host, const double *values, size_t count, double sign) {
    double best = values[0];
    for (size_t i = 1; i < count; i++) {
        lectern_poll_at(host, i);
        if (sign * values[i] > sign * best || isnan(values[i])) best = values[i];
    }
    return best;
}

double lectern_reduce(lectern_host *host, lectern_reduction reduction, const double *values,
                      size_t count) {
    if (reduction == LECTERN_MIN || reduction == LECTERN_MAX)
        return extreme(host, values, count, reduction == LECTERN_MAX ? 1 : -1);
    if (reduction == LECTERN_SUM) return pairwise_sum(host, values, count, 0);
    if (reduction == LECTERN_MEAN) return pairwise_sum(host, values, count, 0) / (double)count;
    const double squares = pairwise_sum(host, values, count, 1);
    if (squares >= 0x1p-900 && !isinf(squares)) return sqrt(squares);
    const double scale = isinf(squares) ? 0x1p-600 : 0x1p600; /* they overflowed or vanished */
    return sqrt(pairwise_sum(host, values, count, scale)) / scale;
}

lectern_array lectern_array_reduce_rows(lectern_host *host, lectern_reduction reduction,
                                        const lectern_array *a) {
    const lectern_array results = lectern_vector_new(host, a->kernel, a->rows);
    for (size_t row = 0; row < a->rows; row++) {
        lectern_poll_at_row(host, a, row);
        lectern_array_set(&results, row, 0,
                          lectern_reduce(host, reduction, lectern_array_row(a, row), a->columns));
    }
    return results;
}

double lectern_dot(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += a[i] * b[i];
    return sum;
}

/* The product is what a linear layer gives for the rows of `a`, if `units` has a row of weights for
 * each unit. So the kernel that evaluates networks computes it. */
static void multiply_as_layer(lectern_host *host, const lectern_array *a,
                              const lectern_array *units, const lectern_array *product) {
    const lectern_kernel *kernel = a->kernel;
    const lectern_layer layer = {.inputs = a->columns,
                                 .units = units->rows,
                                 .activation = LECTERN_LINEAR,
                                 .row_per_unit = true,
                                 .rows = units->rows,
                                 .stride = units->columns,
                                 .weights = units->values,
                                 .biases = lectern_allocate(host, units->rows, sizeof(double))};
    void *const scratch[2] = {
        lectern_allocate(host, kernel->tile * lectern_round_up(layer.inputs, kernel->lanes),
                         sizeof(double)),
        lectern_allocate(host, kernel->tile * lectern_round_up(layer.units, kernel->lanes),
                         sizeof(double))};
    for (size_t row = 0; row < a->rows; row += kernel->tile) {
        host->poll(host);
        kernel->predict(&layer, 1, lectern_array_row(a, row),
                        lectern_min(a->rows - row, kernel->tile), lectern_array_row(product, row),
                        scratch);
    }
}

static lectern_array as_row(const lectern_array *vector) {
    return (lectern_array){vector->kernel, 1, vector->rows, false, vector->values};
}

lectern_array lectern_array_product(lectern_host *host, const lectern_array *a,
                                    const lectern_array *b) {
    enum { FEW_ROWS = 8 }; /* which would leave the kernel's lanes empty */
    const lectern_array left = a->is_vector ? as_row(a) : *a;
    if (left.columns != b->rows)
        refuse_shapes(host, a, b, "a row of the first must be as long as a column of the second");
    const lectern_array product = lectern_array_new(host, a->kernel, left.rows, b->columns);
    const lectern_array columns = b->is_vector ? as_row(b) : lectern_array_transpose(host, b);
    if (left.rows >= FEW_ROWS) {
        multiply_as_layer(host, &left, &columns, &product);
    } else {
        for (size_t row = 0; row < left.rows; row++)
            for (size_t c = 0; c < columns.rows; c++) {
                lectern_poll_at_row(host, &columns, c);
                lectern_array_set(&product, row, c,
                                  lectern_dot(lectern_array_row(&left, row),
                                              lectern_array_row(&columns, c), left.columns));
            }
    }
    if (!a->is_vector && !b->is_vector) return product;
    return (lectern_array){a->kernel, lectern_array_count(&product), 1, true, product.values};
}
