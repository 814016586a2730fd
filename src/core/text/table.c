#include "core/text/table.h"

#include "core/dataset.h"

#include <string.h>

typedef struct {
    lectern_scanner scanner;
    lectern_host *host;
    const lectern_table_format *format;
    lectern_table table;
    size_t capacity;       /* rows */
    size_t fields, filled; /* in this row: all so far, and up to the last that is not empty */
} reader;

static void tally(reader *r, size_t column, lectern_form form, const char *text, size_t length) {
    lectern_tally *t = &r->table.tallies[column][form];
    if (t->count++ > 0) return;
    t->line = r->scanner.line;
    memcpy(t->first, text, lectern_least(length, sizeof t->first - 1));
}

static void end_row(lectern_scanner *scanner) {
    reader *r = (reader *)scanner;
    const lectern_table_format *format = r->format;
    if (format->width && r->filled && (r->fields < format->least || r->filled > format->width))
        lectern_fail(r->host,
                     "line %zu has %zu field%s, and the rest have %zu, so column %zu is %s; mend "
                     "the line, or say how the table is laid out with delimiter, skip or header",
                     scanner->line, r->fields, r->fields == 1 ? "" : "s", format->width,
                     r->fields < format->least ? r->fields + 1 : format->width + 1,
                     r->fields < format->least ? "missing" : "one too many");
    if (r->filled) {
        for (size_t c = r->fields; c < r->table.width; c++)
            r->table.values[r->table.rows * r->table.width + c] = NAN;
        if (++r->table.rows == r->capacity)
            lectern_fail(r->host, "a table holds at most %d rows and %d numbers", LECTERN_MOST_ROWS,
                         LECTERN_MOST_VALUES);
    }
    r->fields = r->filled = 0;
}

static void take_field(lectern_scanner *scanner, const char *text, size_t length, bool quoted) {

    reader *r = (reader *)scanner;
    const size_t column = r->fields++;
    /* In a lone column, "" is how a gap is told from a blank line. */
    if (length || (quoted && r->format->width == 1)) r->filled = r->fields;
    if (column < r->table.width) {
        double *value = &r->table.values[r->table.rows * r->table.width + column];
        tally(r, column, lectern_number_parse(text, length, r->format->mark, value), text, length);
    }
    if (r->format->width == 0) end_row(scanner);
}

/* A bound on the rows: each takes a line, and a byte for each field. */
static size_t most_rows(const lectern_table_format *format, const char *text, size_t length) {
    if (format->width == 0) return length / 2 + 1;
    size_t lines = 1;
    for (size_t i = 0; i < length; i++)
        lines += text[i] == '\n' || (text[i] == '\r' && (i + 1 == length || text[i + 1] != '\n'));
    return lectern_least(lines, length / lectern_most(format->least, 1) + 1);
}

lectern_table lectern_table_read(lectern_host *host, const lectern_table_format *format,
                                 const char *text, size_t length) {
    const size_t width = lectern_most(format->width, 1);
    const size_t limit =
        lectern_least(format->width ? LECTERN_MOST_ROWS : SIZE_MAX, LECTERN_MOST_VALUES / width);
    reader r = {.scanner = {format->delimiter, true, format->first_line, take_field, end_row},
                .host = host,
                .format = format,
                .table.width = width,
                .capacity = lectern_least(most_rows(format, text, length), limit) + 1};
    r.table.values = lectern_allocate(host, r.capacity * width, sizeof *r.table.values);
    r.table.tallies = lectern_allocate(host, width, sizeof *r.table.tallies);
    const char *problem = lectern_scan(host, &r.scanner, text, length);
    if (problem) lectern_fail(host, "line %zu: %s", r.scanner.line, problem);
    return r.table;
}
