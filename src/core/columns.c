#include "core/columns.h"

#include "core/rng.h"
#include "core/threads.h"

#include <gsl/gsl_sort_double.h>
#include <string.h>

/* Side 0 is the low end. */
static void note_end(lectern_column_facts *f, int side, double value) {
    const double sign = side ? -1 : 1;
    if (value == f->ends[side]) {
        f->at_end[side]++;
    } else if (sign * value < sign * f->ends[side]) {
        f->next[side] = f->ends[side];
        f->ends[side] = value;
        f->at_end[side] = 1;
    } else if (sign * value < sign * f->next[side]) {
        f->next[side] = value;
    }
}

/* The moments are summed in units of each column's range, so that they cannot overflow. */
static void add_moments(lectern_host *host, const lectern_array *table,
                        lectern_column_facts *facts) {
    for (size_t row = 0; row < table->rows; row++) {
        lectern_poll_at_row(host, table, row);
        const double *values = lectern_array_row(table, row);
        for (size_t c = 0; c < table->columns; c++) {
            lectern_column_facts *f = &facts[c];
            if (isnan(values[c]) || f->ends[0] == f->ends[1]) continue;
            const double z = (values[c] - f->mean) / (f->ends[1] - f->ends[0]);
            f->sd += z * z;
            f->skew += z * z * z;
        }
    }
    for (lectern_column_facts *f = facts; f < facts + table->columns; f++) {
        if (f->sd == 0) continue;
        const double sd = sqrt(f->sd / (double)f->count);
        f->skew /= (double)f->count * sd * sd * sd;
        f->sd = sd * (f->ends[1] - f->ends[0]);
    }
}

lectern_column_facts *lectern_columns_survey(lectern_host *host, const lectern_array *table) {
    lectern_column_facts *facts = lectern_allocate(host, table->columns, sizeof *facts);
    for (size_t c = 0; c < table->columns; c++)
        facts[c] = (lectern_column_facts){
            .ends = {INFINITY, -INFINITY}, .next = {INFINITY, -INFINITY}, .is_whole = true};
    for (size_t row = 0; row < table->rows; row++) {
        lectern_poll_at_row(host, table, row);
        const double *values = lectern_array_row(table, row);
        for (size_t c = 0; c < table->columns; c++) {
            lectern_column_facts *f = &facts[c];
            if (isnan(values[c])) continue;
            f->count++;
            f->mean += (values[c] - f->mean) / (double)f->count;
            f->is_whole = f->is_whole && values[c] == floor(values[c]);
            note_end(f, 0, values[c]);
            note_end(f, 1, values[c]);
        }
    }
    add_moments(host, table, facts);
    return facts;
}

lectern_array lectern_column_sorted(lectern_host *host, const lectern_array *table, size_t column) {
    lectern_array sorted = lectern_vector_new(host, table->kernel, table->rows);
    double *values = sorted.values;
    sorted.rows = 0;
    for (size_t row = 0; row < table->rows; row++) {
        values[sorted.rows] = lectern_array_get(table, row, column);
        sorted.rows += !isnan(values[sorted.rows]);
    }
    gsl_sort(values, 1, sorted.rows);
    return sorted;
}

/* Equal numbers get the same bits, and so do all gaps. */
static void plain_row(const lectern_array *table, size_t row, double *into) {
    const double *values = lectern_array_row(table, row);
    for (size_t c = 0; c < table->columns; c++) into[c] = isnan(values[c]) ? NAN : values[c] + 0.0;
}

uint32_t lectern_rows_number(lectern_host *host, const lectern_array *table, uint32_t *numbers) {
    const size_t slots = 2 * table->rows, bytes = table->columns * sizeof(double);
    uint32_t *firsts = lectern_allocate(host, slots, sizeof *firsts); /* rows from 1, by hash */
    double *own = lectern_allocate(host, 2, bytes), *other = own + table->columns;
    uint32_t count = 0;
    for (size_t row = 0; row < table->rows; row++) {
        lectern_poll_at_row(host, table, row);
        plain_row(table, row, own);
        size_t slot = lectern_digest((lectern_key){}, own, bytes).word[0] % slots;
        for (; firsts[slot]; slot = (slot + 1) % slots) {
            plain_row(table, firsts[slot] - 1, other);
            if (memcmp(own, other, bytes) == 0) break;
        }
        numbers[row] = firsts[slot] ? numbers[firsts[slot] - 1] : ++count;
        if (!firsts[slot]) firsts[slot] = (uint32_t)row + 1;
    }
    return count;
}

static size_t ramps_of(const lectern_column_encoding *c) {
    return c->knot_count ? c->knot_count - 1 : 0;
}

size_t lectern_encoding_width(const lectern_encoding *encoding) {
    size_t width = 0;
    for (size_t c = 0; c < encoding->count; c++)
        width += 1 + ramps_of(&encoding->columns[c]) + encoding->columns[c].flags;
    return width;
}

static double clipped(double z, double clip) {
    if (clip == 0) return z;
    return fabs(z) > 1e100 ? copysign(clip, z) : z / sqrt(1 + z * z / (clip * clip));
}

/* Most inputs are ramps that stand at 0 or at 1, so those are copied from the two rows of `ends`.
 */
typedef struct {
    const lectern_encoding *encoding;
    const lectern_array *table;
    lectern_array ends, result;
    size_t first_row, rows_in_task;
} encoder;

static void put_input(const encoder *e, const lectern_array *into, size_t row, size_t input,
                      double value) {
    const double *centres = e->encoding->centres;
    lectern_array_set(into, row, input, centres ? value - centres[input] : value);
}

/* How many of a column's ramps end at or below t. */
static size_t ramps_passed(const lectern_column_encoding *c, double t) {
    size_t passed = 0;
    for (size_t left = c->knot_count; left > 1; left -= left / 2)
        passed += (t >= c->knots[passed + left / 2]) * (left / 2);
    return passed;
}

static void copy_end(const encoder *e, size_t end, size_t row, size_t first, size_t count) {
    const lectern_kernel *kernel = e->result.kernel;
    memcpy(lectern_real_at(kernel, lectern_array_row(&e->result, row), first),
           lectern_real_at(kernel, lectern_array_row(&e->ends, end), first),
           count * kernel->real_bytes);
}

static void encode_row(const encoder *e, size_t row) {
    const double *values = lectern_array_row(e->table, row), clip = e->encoding->clip;
    size_t input = 0;
    copy_end(e, 0, row, 0, e->result.columns);
    for (size_t i = 0; i < e->encoding->count; i++) {
        const lectern_column_encoding *c = &e->encoding->columns[i];
        const bool is_gap = isnan(values[c->column]);
        double t = is_gap ? c->fill : values[c->column];
        if (c->softness > 0) t = asinh(t / c->softness);
        put_input(e, &e->result, row, input++, clipped((t - c->mean) / c->scale, clip));
        const size_t ramps = ramps_of(c), passed = ramps_passed(c, t);
        if (passed > 0) copy_end(e, 1, row, input, passed);
        if (passed < ramps && t > c->knots[passed]) {
            const double along = (t - c->knots[passed]) / (c->knots[passed + 1] - c->knots[passed]);
            put_input(e, &e->result, row, input + passed, clipped(along, clip));
        }
        input += ramps;
        if (c->flags && is_gap) copy_end(e, 1, row, input, 1);
        input += c->flags;
    }
}

static void encode_rows(void *context, size_t task) {
    const encoder *e = context;
    const size_t first = e->first_row + task * e->rows_in_task;
    for (size_t row = first; row < lectern_min(first + e->rows_in_task, e->table->rows); row++)
        encode_row(e, row);
}

lectern_array lectern_encode(lectern_host *host, const lectern_kernel *kernel,
                             const lectern_array *table, const lectern_encoding *encoding) {
    enum { VALUES_IN_TASK = 2048, TASKS_BETWEEN_POLLS = 128 };
    const size_t width = lectern_encoding_width(encoding);
    encoder e = {encoding, table, .ends = lectern_array_new(host, kernel, 2, width),
                 .rows_in_task = VALUES_IN_TASK / lectern_max(encoding->count, 1) + 1};
    e.result = lectern_array_new(host, kernel, table->rows, width);
    for (size_t input = 0; input < width; input++) {
        put_input(&e, &e.ends, 0, input, 0);
        put_input(&e, &e.ends, 1, input, clipped(1, encoding->clip));
    }
    for (; e.first_row < table->rows; e.first_row += TASKS_BETWEEN_POLLS * e.rows_in_task) {
        host->poll(host);
        const size_t tasks = (table->rows - e.first_row - 1) / e.rows_in_task + 1;
        lectern_in_parallel(LECTERN_MAX_THREADS, lectern_min(tasks, TASKS_BETWEEN_POLLS),
                            encode_rows, &e);
    }
    return e.result;
}
