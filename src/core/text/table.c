#include "core/text/table.h"

#include "core/dataset.h"

#include <string.h>

typedef struct {
    lectern_scanner scanner;
    lectern_host *host;
    const lectern_table_format *format;
    lectern_column_tallies *tallies;
    lectern_array numbers; /* the rows so far */
    size_t capacity;       /* rows */
} reader;

static void add_row(reader *r) {
    if (++r->numbers.rows == r->capacity)
        lectern_fail(r->host, "a table holds at most %d rows and %d numbers", LECTERN_MAX_ROWS,
                     LECTERN_MAX_VALUES);
}

static double *next_row(const reader *r) {
    return (double *)r->numbers.values + r->numbers.rows * r->numbers.columns;
}

static void read_number(reader *r, size_t column, const char *text, size_t length) {
    double *value = next_row(r) + column;
    lectern_form form = lectern_number_parse(text, length, r->format->mark, value);
    for (size_t i = 0; i < r->format->missing_count; i++) {
        const struct lectern_missing *gap = &r->format->missing[i];
        if (*value != gap->value &&
            (strlen(gap->word) != length || memcmp(gap->word, text, length) != 0))
            continue;
        form = LECTERN_MISSING;
        *value = NAN;
    }
    lectern_tally *tally = &r->tallies[column][form];
    if (tally->count++ > 0) return;
    tally->line = r->scanner.line;
    memcpy(tally->first, text, lectern_min(length, sizeof tally->first - 1));
}

static void take_field(lectern_scanner *scanner, const char *text, size_t length, bool) {
    reader *r = (reader *)scanner;
    if (r->format->width == 0) {
        read_number(r, 0, text, length);
        if (length > 0) add_row(r);
    } else if (scanner->fields < r->format->width) {
        read_number(r, scanner->fields, text, length);
    }
}

static void end_row(lectern_scanner *scanner) {
    reader *r = (reader *)scanner;
    const size_t fields = scanner->fields, width = r->format->width;
    if (width == 0 || !lectern_scanner_has_row(scanner)) return;
    const bool is_short = scanner->filled > 0 && fields < r->format->min_width;
    if (is_short || scanner->filled > width)
        lectern_fail_because(r->host, LECTERN_RAGGED_ROW,
                             "line %zu has %zu field%s, and the rest have %zu, so column %zu is %s",
                             scanner->line, fields, fields == 1 ? "" : "s", width,
                             is_short ? fields + 1 : width + 1,
                             is_short ? "missing" : "one too many");
    for (size_t c = fields; c < width; c++) next_row(r)[c] = NAN;
    add_row(r);
}

/* A bound on the rows: each takes a line, and a byte for each field. */
static size_t max_rows(const lectern_table_format *format, const char *text, size_t length) {
    if (format->width == 0) return length / 2 + 1;
    size_t lines = 1;
    for (size_t i = 0; i < length; i++)
        lines += text[i] == '\n' || (text[i] == '\r' && (i + 1 == length || text[i + 1] != '\n'));
    if (format->scanner.keeps_empty) return lines;
    return lectern_min(lines, length / lectern_max(format->min_width, 1) + 1);
}

lectern_array lectern_table_read(lectern_host *host, const lectern_kernel *kernel,
                                 lectern_table_format *format, const char *text, size_t length,
                                 lectern_column_tallies *tallies) {
    const size_t width = lectern_max(format->width, 1);
    const size_t limit =
        lectern_min(format->width ? LECTERN_MAX_ROWS : SIZE_MAX, LECTERN_MAX_VALUES / width);
    reader r = {.scanner = format->scanner,
                .host = host,
                .format = format,
                .tallies = tallies,
                .capacity = lectern_min(max_rows(format, text, length), limit) + 1};
    r.scanner.field = take_field;
    r.scanner.end_row = end_row;
    r.numbers = (lectern_array){kernel, 0, width, false,
                                lectern_allocate(host, r.capacity * width, sizeof(double))};
    const char *problem = lectern_scan(host, &r.scanner, text, length);
    if (problem == LECTERN_UNCLOSED_QUOTE && format->goes_on) return (lectern_array){};
    if (problem) lectern_fail(host, "line %zu: %s", r.scanner.line, problem);
    format->scanner.line = r.scanner.line;
    return r.numbers;
}
