/* Splits a text table into rows and fields. */
#ifndef LECTERN_CORE_TEXT_SCANNER_H
#define LECTERN_CORE_TEXT_SCANNER_H

#include "core/host.h"

typedef struct lectern_scanner lectern_scanner;
struct lectern_scanner {
    char delimiter;  /* ' ' stands for any run of spaces and tabs */
    char quote;      /* or 0 for the usual one */
    bool comments;   /* whether to pass over lines that are comments */
    size_t line;     /* the number of the text's first line, and then of the line being read */
    bool one_column; /* then "" is how a gap is told from a blank line */
    /* The fields of this row before the present one, and those up to its last that is not empty. A
     * row that ends with none filled is no row of a table, unless `keeps_empty`. */
    size_t fields, filled;
    bool keeps_empty;
    /* The callbacks may fail, and the scanner leaks nothing. A blank line is no row. */
    void (*field)(lectern_scanner *scanner, const char *text, size_t length, bool quoted);
    void (*end_row)(lectern_scanner *scanner);
};

static inline bool lectern_scanner_has_row(const lectern_scanner *scanner) {
    return scanner->filled > 0 || scanner->keeps_empty;
}

extern const char LECTERN_UNCLOSED_QUOTE[];

/* Returns nullptr, or what is wrong with the quotes at scanner->line. */
const char *lectern_scan(lectern_host *host, lectern_scanner *scanner, const char *text,
                         size_t length);

/* Whether a line starts with a # that cannot be the start of a field such as #N/A. */
bool lectern_is_comment(const char *line, size_t length, char delimiter);

#endif
