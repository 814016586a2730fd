/* The columns of a table of doubles, in which NaN is a gap. */
#ifndef LECTERN_CORE_COLUMNS_H
#define LECTERN_CORE_COLUMNS_H

#include "core/array.h"

typedef struct {
    size_t count;          /* of its numbers */
    double mean, sd, skew; /* sd divides by the count */
    /* The least number and the greatest, how often each stands there, and the nearest to each. */
    double ends[2], next[2];
    size_t at_end[2];
    bool is_whole;
} lectern_column_facts;

/* One for each column. */
lectern_column_facts *lectern_columns_survey(lectern_host *host, const lectern_array *table);

/* A column's numbers in rising order. There must be some. */
lectern_array lectern_column_sorted(lectern_host *host, const lectern_array *table, size_t column);

/* Gives equal rows one number, from 1 up in the order in which they appear. Returns the last. */
uint32_t lectern_rows_number(lectern_host *host, const lectern_array *table, uint32_t *numbers);

/* How a column becomes a network's inputs. A gap becomes `fill`, and x then becomes
 * t = asinh(x / softness), or stays if that is 0. The inputs are (t - mean) / scale; a ramp in t
 * from 0 to 1 between each two knots; and, if it `flags` gaps, 1 for a gap and else 0. */
typedef struct {
    size_t column;
    double fill, softness, mean, scale;
    const double *knots;
    size_t knot_count;
    bool flags;
} lectern_column_encoding;

typedef struct {
    const lectern_column_encoding *columns;
    size_t count;
    double clip; /* unless it is 0, each input z then becomes z / sqrt(1 + (z / clip)^2) */
    const double *centres; /* nullptr, or what to take off each input at last */
} lectern_encoding;

size_t lectern_encoding_width(const lectern_encoding *encoding);

lectern_array lectern_encode(lectern_host *host, const lectern_kernel *kernel,
                             const lectern_array *table, const lectern_encoding *encoding);

#endif
