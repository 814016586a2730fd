#include "core/columns.h"

#include "core/rng.h"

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
        size_t slot = lectern_digest((lectern_key){{0}}, own, bytes).word[0] % slots;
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

/* Returns the end of what it wrote. */
static double *encode_value(const lectern_column_encoding *c, double clip, double one, double value,
                            double *into) {
    double t = isnan(value) ? c->fill : value;
    if (c->softness > 0) t = asinh(t / c->softness);
    *into++ = clipped((t - c->mean) / c->scale, clip);
    const size_t ramps = ramps_of(c);
    size_t passed = 0;
    for (size_t k = 0; k < ramps; k++) passed += t >= c->knots[k + 1];
    for (size_t k = 0; k < ramps; k++) into[k] = (double)(k < passed) * one;
    if (passed < ramps && t > c->knots[passed])
        into[passed] =
            clipped((t - c->knots[passed]) / (c->knots[passed + 1] - c->knots[passed]), clip);
    into += ramps;
    if (c->flags) *into++ = isnan(value) ? one : 0;
    return into;
}

lectern_array lectern_encode(lectern_host *host, const lectern_kernel *kernel,
                             const lectern_array *table, const lectern_encoding *encoding) {
    const size_t width = lectern_encoding_width(encoding);
    double *inputs = lectern_allocate(host, width, sizeof *inputs);
    const lectern_array result = lectern_array_new(host, kernel, table->rows, width);
    const double one = clipped(1, encoding->clip);
    for (size_t row = 0; row < table->rows; row++) {
        lectern_poll_at_row(host, &result, row);
        const double *values = lectern_array_row(table, row);
        double *next = inputs;
        for (const lectern_column_encoding *c = encoding->columns;
             c < encoding->columns + encoding->count; c++)
            next = encode_value(c, encoding->clip, one, values[c->column], next);
        for (size_t i = 0; encoding->centres && i < width; i++) inputs[i] -= encoding->centres[i];
        if (kernel->precision == LECTERN_DOUBLE) {
            memcpy(lectern_array_row(&result, row), inputs, width * sizeof *inputs);
            continue;
        }
        float *into = lectern_array_row(&result, row);
        for (size_t i = 0; i < width; i++) into[i] = (float)inputs[i];
    }
    return result;
}
