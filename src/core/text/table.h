/* The numbers in the body of a text table, with what each column turned out to hold. */
#ifndef LECTERN_CORE_TEXT_TABLE_H
#define LECTERN_CORE_TEXT_TABLE_H

#include "core/array.h"
#include "core/text/number.h"
#include "core/text/scanner.h"

typedef struct {
    lectern_scanner scanner; /* with no callbacks. Afterwards it has the line after the text */
    char mark;
    /* Further words that mean missing, and their values if they are numbers. */
    struct lectern_missing {
        const char *word;
        double value;
    } *missing;
    size_t missing_count;
    bool goes_on; /* whether more text follows, which may close a quote */
    /* A row must have at least `min_width` fields, and only empty ones after `width`. A width of 0
     * takes each field as a row of one. */
    size_t min_width, width;
} lectern_table_format;

typedef struct {
    size_t count, line; /* of the fields of one form, and of the first of them */
    char first[48];     /* or its beginning */
} lectern_tally;

typedef lectern_tally lectern_column_tallies[LECTERN_FORMS];

/* Returns the rows, with NaN for anything but a number, and fills the tallies of each column, which
 * start as zeros. Fails, naming the line, on a ragged row or bad quotes. If the text goes on
 * and ends within quotes, the result has no columns. */
lectern_array lectern_table_read(lectern_host *host, const lectern_kernel *kernel,
                                 lectern_table_format *format, const char *text, size_t length,
                                 lectern_column_tallies *tallies);

#endif
