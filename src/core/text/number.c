#include "core/text/number.h"

#include "core/text/date.h"
#include "core/text/digits.h"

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

/* Eight digits, the first in the lowest byte. Each step splits all the parts in two at once. */
static inline uint64_t eight_digits(uint64_t number) {
    const uint64_t fours = number / 10000 | number % 10000 << 32;
    const uint64_t hundreds = (fours * 10486 >> 20) & 0x7F0000007F;
    const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = (twos * 103 >> 10) & 0xF000F000F000F;
    return (tens | (twos - 10 * tens) << 8) + 0x3030303030303030;
}

/* Spells digits as printf's %g does. Returns the end of the text. Copies of one size are the
 * quickest, so it writes past that end. */
static char *spell(const lectern_digits *d, char *text) {
    const uint64_t middle = eight_digits(d->digits / 100000000 % 100000000);
    const uint64_t tail = eight_digits(d->digits % 100000000);
    char digits[40] = {(char)('0' + d->digits / 10000000000000000)};
    memcpy(digits + 1, &middle, 8);
    memcpy(digits + 9, &tail, 8);
    int count = d->precision;
    while (digits[count - 1] == '0') count--;

    if (d->exponent < 0 && d->exponent >= -4) {
        memcpy(text, "0.000000", 9);
        memcpy(text + 1 - d->exponent, digits, 17);
        return text + 1 - d->exponent + count;
    }
    const bool scientific = d->exponent < 0 || d->exponent >= d->precision;
    const int whole = scientific ? 1 : d->exponent + 1;
    memcpy(text, digits, 17);
    text[whole] = '.';
    memcpy(text + whole + 1, digits + whole, 16);
    text += count > whole ? count + 1 : whole;
    if (!scientific) return text;
    const int size = abs(d->exponent);
    *text++ = 'e';
    *text++ = d->exponent < 0 ? '-' : '+';
    if (size >= 100) *text++ = (char)('0' + size / 100);
    *text++ = (char)('0' + size / 10 % 10);
    *text++ = (char)('0' + size % 10);
    return text;
}

static size_t copy_word(char *text, const char *word) {
    return (size_t)(stpcpy(text, word) - text);
}

size_t lectern_number_format(double value, int digits, char text[LECTERN_NUMBER_BYTES]) {
    if (isnan(value)) return copy_word(text, "NaN");
    if (isinf(value)) return copy_word(text, value > 0 ? "Inf" : "-Inf");
    if (value == 0) return copy_word(text, signbit(value) ? "-0" : "0");
    lectern_digits found;
    if (!digits && lectern_digits_of(fabs(value), &found)) {
        *text = '-';
        char *end = spell(&found, text + (value < 0));
        *end = '\0';
        return (size_t)(end - text);
    }
    locale_t users = enter_c_locale();
    int length, tried = digits ? digits : 15;
    do length = snprintf(text, LECTERN_NUMBER_BYTES, "%.*g", tried, value);
    while (!digits && tried++ < 17 && strtod(text, nullptr) != value);
    uselocale(users);
    return (size_t)length;
}

static bool is_digit(const char *at, const char *end) {
    return at < end && *at >= '0' && *at <= '9';
}

static bool starts_with(const char *at, const char *end, const char *prefix) {
    return (size_t)(end - at) >= strlen(prefix) && memcmp(at, prefix, strlen(prefix)) == 0;
}

static bool is_among(const char *text, size_t length, const char *const *words) {
    for (; *words; words++)
        if (strlen(*words) == length && strncasecmp(text, *words, length) == 0) return true;
    return false;
}

bool lectern_is_spreadsheet_error(const char *text, size_t length) {
    if (length < 3 || *text != '#' || is_digit(text + 1, text + length)) return false;
    for (size_t i = 1; i < length; i++)
        if (text[i] == ' ' || text[i] == '#' || (text[i] >= 'a' && text[i] <= 'z')) return false;
    return text[length - 1] == '!' || text[length - 1] == '?' || memchr(text, '/', length);
}

/* The form of a field that is no number. */
static lectern_form form_of_word(const char *text, size_t length, double *value) {
    static const char *const MISSING[] = {"",    "?",    "NA",   "NaN",  "-NaN",
                                          "N/A", "#N/A", "null", nullptr};
    static const char *const BLANKS[] = {"-",    "--",  "\u2013", "\u2014", ".",   "..",   "None",
                                         "<NA>", "NaT", "\\N",    "n.a.",   "#NV", nullptr};
    static const char *const TRUTHS[] = {"false", "true", nullptr};
    if (is_among(text, length, MISSING)) return LECTERN_MISSING;
    if (is_among(text, length, BLANKS) || lectern_is_spreadsheet_error(text, length))
        return LECTERN_BLANK;
    if (!is_among(text, length, TRUTHS)) return LECTERN_WORD;
    *value = length == strlen("true");
    return LECTERN_TRUTH;
}

enum { MAX_DIGITS = 400 };

/* A number as its digits and a power of ten. */
typedef struct {
    char digits[MAX_DIGITS + 16];
    size_t count;
    uint64_t whole; /* the digits' value, while they are few */
    long exponent;
} decimal;

static size_t take_digits(decimal *d, const char **at, const char *end) {
    const size_t before = d->count;
    for (; is_digit(*at, end) && d->count < MAX_DIGITS; ++*at) {
        d->digits[d->count++] = **at;
        d->whole = 10 * d->whole + (uint64_t)(**at - '0');
    }
    return d->count - before;
}

/* Returns the end of the exponent, or where it should have begun. Fortran writes D for E. */
static const char *take_exponent(decimal *d, const char *start, const char *end, bool marked) {
    if (start == end || !*start || !strchr(marked ? "eEdD" : "eE", *start)) return start;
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
    return strtod(d->digits, nullptr);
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
    if (d.count == 0) return form_of_word(text, (size_t)(end - text), value);
    if ((groups ? at : take_exponent(&d, at, end, marked)) != end)
        return lectern_date_parse(text, (size_t)(end - text), value) ? LECTERN_DATE : LECTERN_WORD;
    const double size = value_of(&d);
    if (isinf(size)) return LECTERN_WORD;
    *value = negative ? -size : size;
    if (groups) return marked || groups > 1 ? LECTERN_GROUPED : LECTERN_DOUBTFUL;
    return marked ? LECTERN_MARKED : LECTERN_PLAIN;
}
