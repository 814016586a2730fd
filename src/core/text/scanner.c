#include "core/text/scanner.h"

#include "core/text/number.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

const char LECTERN_UNCLOSED_QUOTE[] = "a quote opens and never closes";

enum { LENIENT = CSV_STRICT_FINI | CSV_APPEND_NULL, STRICT = LENIENT | CSV_STRICT };

typedef struct {
    struct csv_parser parser;
    lectern_scanner *scanner;
    bool in_row;
} csv_state;

static void take_field(lectern_scanner *scanner, const char *text, size_t length, bool quoted) {
    scanner->field(scanner, text, length, quoted);
    scanner->fields++;
    if (length > 0 || (quoted && scanner->one_column)) scanner->filled = scanner->fields;
}

static void end_row(lectern_scanner *scanner) {
    scanner->end_row(scanner);
    scanner->fields = scanner->filled = 0;
}

static void on_field(void *text, size_t length, void *context) {
    const csv_state *state = context;
    take_field(state->scanner, text, length, state->parser.quoted);
}

static void on_row(int, void *context) {
    csv_state *state = context;
    state->in_row = false;
    end_row(state->scanner);
}

static void free_state(void *state) {
    csv_free(&((csv_state *)state)->parser);
    free(state);
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t';
}

static const char *skip_blanks(const char *at, const char *end) {
    while (at < end && is_blank(*at)) at++;
    return at;
}

bool lectern_is_comment(const char *line, size_t length, char delimiter) {
    const char *end = line + length, *at = skip_blanks(line, end);
    if (at == end || *at != '#') return false;
    at++;
    const char *after = at;
    while (after < end && *after == '#') after++;
    if (after - at > 1 && after < end && *after == delimiter && delimiter != ' ')
        return false; /* a spreadsheet's #### for a number that is too wide */
    while (after < end && !is_blank(*after)) after++;
    if (delimiter == ' ' && lectern_is_spreadsheet_error(at - 1, (size_t)(after - at + 1)))
        return false;
    return delimiter == ' ' || at == end || *at == ' ' || *at == '#' ||
           !memchr(line, delimiter, length);
}

/* libcsv cannot take a run of blanks for one delimiter. */
static bool split_at_blanks(lectern_scanner *scanner, const char *at, const char *end) {
    while ((at = skip_blanks(at, end)) < end) {
        if (scanner->comments && *at == '#' && (at + 1 == end || is_blank(at[1]))) break;
        const bool quoted = *at == '"';
        const char *first = at + quoted;
        if (quoted) at = memchr(first, '"', (size_t)(end - first));
        if (!at) return false;
        while (!quoted && at < end && !is_blank(*at)) at++;
        take_field(scanner, first, (size_t)(at - first), quoted);
        at += quoted;
    }
    end_row(scanner);
    return true;
}

static bool may_end_field(const csv_state *state, char c) {
    return c == state->scanner->delimiter || c == '\n' || c == '\r';
}

/* libcsv shows whether a field was quoted only between calls. So a line with quotes goes in pieces:
 * each character that may end a field, and the text between those. A quote within a bare field, as
 * in 2" pipe, is then an ordinary character. */
static bool feed(csv_state *state, const char *at, const char *end) {
    const char quote = state->scanner->quote;
    const bool quotes = state->parser.quoted || memchr(at, quote, (size_t)(end - at));
    while (at < end) {
        const char *stop = quotes ? at + 1 : end;
        while (stop < end && !may_end_field(state, *at) && !may_end_field(state, *stop)) stop++;
        const char *first = skip_blanks(at, stop);
        const bool is_quoted = state->parser.quoted || (first < stop && *first == quote);
        csv_set_opts(&state->parser, is_quoted ? STRICT : LENIENT);
        const size_t size = (size_t)(stop - at);
        /* The buffer grows by this much at a time, so this keeps a long field linear. */
        csv_set_blk_size(&state->parser, size + csv_get_buffer_size(&state->parser) + 16);
        if (csv_parse(&state->parser, at, size, on_field, on_row, state) != size) return false;
        at = stop;
    }
    return true;
}

const char *lectern_scan(lectern_host *host, lectern_scanner *scanner, const char *text,
                         size_t length) {
    lectern_guard *guard = host->guard(host);
    csv_state *state = calloc(1, sizeof *state);
    if (!state) lectern_fail(host, "not enough memory");
    state->scanner = scanner;
    csv_init(&state->parser, STRICT);
    if (!scanner->quote) scanner->quote = '"';
    csv_set_quote(&state->parser, (unsigned char)scanner->quote);
    csv_set_delim(&state->parser, (unsigned char)scanner->delimiter);
    *guard = (lectern_guard){free_state, state};

    const char *problem = nullptr, *end = text + length;
    size_t row_line = scanner->line;
    for (const char *line = text, *next; line < end && !problem;
         line = next, scanner->line += !problem) {
        if (scanner->line % 64 == 0) host->poll(host);
        const char *stop = line;
        while (stop < end && *stop != '\n' && *stop != '\r') stop++;
        next = stop + (stop < end) + (end - stop > 1 && stop[0] == '\r' && stop[1] == '\n');
        const bool is_gap = scanner->keeps_empty && scanner->one_column;
        if (!state->in_row && is_gap && skip_blanks(line, stop) == stop) {
            take_field(scanner, "", 0, true);
            end_row(scanner);
            continue;
        }
        if (!state->in_row && (skip_blanks(line, stop) == stop ||
                               (scanner->comments && lectern_is_comment(line, (size_t)(stop - line),
                                                                        scanner->delimiter))))
            continue;
        if (scanner->delimiter == ' ') {
            problem = split_at_blanks(scanner, line, stop) ? nullptr : LECTERN_UNCLOSED_QUOTE;
            continue;
        }
        if (!state->in_row) row_line = scanner->line;
        state->in_row = true;
        if (!feed(state, line, next))
            problem =
                csv_error(&state->parser) == CSV_EPARSE
                    ? "a quote stands inside a field; put the field in quotes and double that one"
                    : "there is not enough memory";
    }
    if (!problem && state->in_row) {
        scanner->line = row_line;
        if (csv_fini(&state->parser, on_field, on_row, state) != 0)
            problem = LECTERN_UNCLOSED_QUOTE;
    }
    lectern_release(guard);
    return problem;
}
