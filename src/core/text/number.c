#include "core/text/number.h"

#include <locale.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Switches this thread to the C locale, and returns the one to go back to. */
static locale_t enter_c_locale(void) {
    static locale_t c_locale;
    if (!c_locale) c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return uselocale(c_locale);
}

size_t lectern_number_format(double value, int digits, char text[LECTERN_NUMBER_BYTES]) {
    if (!isfinite(value))
        return (size_t)snprintf(text, LECTERN_NUMBER_BYTES, "%s",
                                isnan(value) ? "NaN"
                                : value > 0  ? "Inf"
                                             : "-Inf");
    locale_t users = enter_c_locale();
    int length, tried = digits ? digits : 15;
    do length = snprintf(text, LECTERN_NUMBER_BYTES, "%.*g", tried, value);
    while (!digits && tried++ < 17 && strtod(text, NULL) != value);
    uselocale(users);
    return (size_t)length;
}

static bool is_digit(const char *at, const char *end) {
    return at < end && *at >= '0' && *at <= '9';
}

static bool starts_with(const char *at, const char *end, const char *prefix) {
    return (size_t)(end - at) >= strlen(prefix) && memcmp(at, prefix, strlen(prefix)) == 0;
}

static lectern_form missing_or_word(const char *text, size_t length) {
    static const char *const MISSING[] = {"", "?", "NA", "NaN", "-NaN", "N/A", "#N/A", "null"};
    for (size_t i = 0; i < sizeof MISSING / sizeof *MISSING; i++)
        if (strlen(MISSING[i]) == length && strncasecmp(text, MISSING[i], length) == 0)
            return LECTERN_MISSING;
    return LECTERN_WORD;
}

enum { MOST_DIGITS = 400 };

/* A number as its digits and a power of ten. */
typedef struct {
    char digits[MOST_DIGITS + 16];
    size_t count;
    uint64_t whole; /* the digits' value, while they are few */
    long exponent;
} decimal;

static size_t take_digits(decimal *d, const char **at, const char *end) {
    const size_t before = d->count;
    for (; is_digit(*at, end) && d->count < MOST_DIGITS; ++*at) {
        d->digits[d->count++] = **at;
        d->whole = 10 * d->whole + (uint64_t)(**at - '0');
    }
    return d->count - before;
}

/* Returns the end of the exponent, or where it should have begun. */
static const char *take_exponent(decimal *d, const char *start, const char *end) {
    if (start == end || (*start != 'e' && *start != 'E')) return start;
    const char *at = start + 1;
    const bool negative = at < end && *at == '-';
    if (negative || (at < end && *at == '+')) at++;
    if (!is_digit(at, end)) return start;
    long exponent = 0;
    for (; is_digit(at, end); at++)
        if (exponent < 100000) exponent = 10 * exponent + (*at - '0');
    d->exponent += negative ? -exponent : exponent;
    return at;
}

/* With no decimal mark left in it, the text means the same to strtod in every locale. Short numbers
 * do not need it: both factors are exact, so one operation rounds correctly. */
static double value_of(decimal *d) {
    static const double POWERS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (d->count <= 19 && d->whole <= (uint64_t)1 << 53 && labs(d->exponent) <= 22)
        return d->exponent < 0 ? (double)d->whole / POWERS[-d->exponent]
                               : (double)d->whole * POWERS[d->exponent];
    char *at = d->digits + d->count;
    *at++ = 'e';
    *at++ = d->exponent < 0 ? '-' : '+';
    for (long place = 1000000; place; place /= 10)
        if (labs(d->exponent) >= place || place == 1)
            *at++ = (char)('0' + labs(d->exponent) / place % 10);
    *at = '\0';
    return strtod(d->digits, NULL);
}

/* The length of a sign between thousands that cannot be a decimal mark, or zero. */
static size_t gap_at(const char *at, const char *end) {
    static const char *const GAPS[] = {" ", "'", "\u00A0", "\u202F", "\u2009", "\u2019"};
    for (size_t i = 0; i < sizeof GAPS / sizeof *GAPS; i++)
        if (starts_with(at, end, GAPS[i])) return strlen(GAPS[i]);
    return 0;
}

lectern_form lectern_number_parse(const char *text, size_t length, char mark, double *value) {
    static const char NO_BREAK_SPACE[] = "\xC2\xA0", MINUS[] = "\xE2\x88\x92";
    const char *at = text, *end = text + length, other = mark == '.' ? ',' : '.';
    while (at < end && (*at == ' ' || starts_with(at, end, NO_BREAK_SPACE)))
        at += *at == ' ' ? 1 : 2;
    while (at < end &&
           (end[-1] == ' ' || (end - at > 1 && starts_with(end - 2, end, NO_BREAK_SPACE))))
        end -= end[-1] == ' ' ? 1 : 2;
    text = at;
    *value = NAN;

    const bool negative = starts_with(at, end, "-") || starts_with(at, end, MINUS);
    if (negative || starts_with(at, end, "+")) at += *at == *MINUS ? 3 : 1;
    decimal d;
    d.count = d.whole = 0;
    d.exponent = 0;
    take_digits(&d, &at, end);
    int groups = 0;
    if (d.count >= 1 && d.count <= 3 && d.digits[0] != '0')
        for (size_t gap; at < end && *at != mark && (gap = *at == other ? 1 : gap_at(at, end));) {
            groups += *at == other;
            at += gap;
            if (take_digits(&d, &at, end) != 3) return LECTERN_WORD;
        }
    /* "3504." is a number, but "3504," is a field that has kept its delimiter. */
    const bool marked = at < end && *at == mark && (mark == '.' || is_digit(at + 1, end));
    if (marked) {
        at++;
        d.exponent = -(long)take_digits(&d, &at, end);
    }
    if (d.count == 0) return missing_or_word(text, (size_t)(end - text));
    if ((groups ? at : take_exponent(&d, at, end)) != end) return LECTERN_WORD;
    const double size = value_of(&d);
    if (isinf(size)) return LECTERN_WORD;
    *value = negative ? -size : size;
    if (groups) return marked || groups > 1 ? LECTERN_GROUPED : LECTERN_DOUBTFUL;
    return marked ? LECTERN_MARKED : LECTERN_PLAIN;
}
