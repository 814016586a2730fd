/* Numbers to and from text, with every digit and a decimal point in any locale. */
#ifndef LECTERN_CORE_TEXT_NUMBER_H
#define LECTERN_CORE_TEXT_NUMBER_H

#include <stddef.h>

enum { LECTERN_NUMBER_BYTES = 48 };

/* Writes `value` to `digits` significant digits, or, if that is 0, to the fewest of 15, 16 and 17
 * that read back the same. Non-finite values are NaN, Inf and -Inf. Returns the length. */
size_t lectern_number_format(double value, int digits, char text[LECTERN_NUMBER_BYTES]);

typedef enum {
    LECTERN_MISSING, /* empty, NA, NaN, ? and the like */
    LECTERN_BLANK,   /* -, None, #DIV/0! and the like: missing among numbers, and a word among words
                      */
    LECTERN_WORD,
    LECTERN_TRUTH,   /* true or false in any case, which is 1 or 0 */
    LECTERN_DATE,    /* in ISO 8601, perhaps with a time; its value is in days from 1970 */
    LECTERN_PLAIN,   /* a number without the decimal mark */
    LECTERN_MARKED,  /* with it */
    LECTERN_GROUPED, /* with the other mark between thousands, beyond doubt: 1,234.5 or 1,234,567 */
    LECTERN_DOUBTFUL, /* 1,234, which is read as thousands */
    LECTERN_FORMS
} lectern_form;

/* Reads a field whose decimal mark is '.' or ','. `value` is NaN unless it is a finite number. */
lectern_form lectern_number_parse(const char *text, size_t length, char mark, double *value);

static inline bool lectern_form_is_number(lectern_form form) {
    return form >= LECTERN_PLAIN;
}

/* Whether a field is one such as #DIV/0!, #NAME? or #N/A, in any language. */
bool lectern_is_spreadsheet_error(const char *text, size_t length);

#endif
