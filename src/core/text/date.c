#include "core/text/date.h"

#include <string.h>
#include <time.h>

typedef struct {
    const char *at, *end;
} cursor;

/* Moves past the next character if it is one of these. */
static bool take_sign(cursor *c, const char *signs) {
    if (c->at == c->end || !*c->at || !strchr(signs, *c->at)) return false;
    c->at++;
    return true;
}

/* Takes a number of exactly so many digits, if it is at most `max`. */
static bool take_number(cursor *c, int digits, int max, int *number) {
    for (*number = 0; digits > 0; digits--) {
        if (!take_sign(c, "0123456789")) return false;
        *number = 10 * *number + (c->at[-1] - '0');
    }
    return *number <= max;
}

/* Takes hours and minutes, and any seconds. */
static bool take_time(cursor *c, double *seconds) {
    int hours, minutes, whole = 0, digit;
    if (!take_number(c, 2, 24, &hours) || !take_sign(c, ":") || !take_number(c, 2, 59, &minutes))
        return false;
    if (take_sign(c, ":") && !take_number(c, 2, 60, &whole)) return false;
    *seconds = 3600 * hours + 60 * minutes + whole;
    if (!take_sign(c, ".")) return true;
    double unit = 1;
    while (take_number(c, 1, 9, &digit)) {
        unit /= 10;
        *seconds += digit * unit;
    }
    return true;
}

/* Takes any zone, and moves the time to UTC. */
static bool take_zone(cursor *c, double *seconds) {
    if (take_sign(c, "Z") || !take_sign(c, "+-")) return true;
    const int sign = c->at[-1] == '+' ? 1 : -1;
    int hours, minutes = 0;
    if (!take_number(c, 2, 24, &hours)) return false;
    if ((take_sign(c, ":") || c->at < c->end) && !take_number(c, 2, 59, &minutes)) return false;
    *seconds -= sign * (3600 * hours + 60 * minutes);
    return true;
}

bool lectern_date_parse(const char *text, size_t length, double *days) {
    cursor c = {text, text + length};
    int year, month, day;
    if (!take_number(&c, 4, 9999, &year) || !take_sign(&c, "-") ||
        !take_number(&c, 2, 12, &month) || !take_sign(&c, "-") || !take_number(&c, 2, 31, &day))
        return false;
    double seconds = 0;
    if (take_sign(&c, "T ") && !(take_time(&c, &seconds) && take_zone(&c, &seconds))) return false;
    struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    seconds += (double)timegm(&date);
    /* timegm moves a day that does not exist into another month. */
    if (c.at < c.end || date.tm_mon != month - 1) return false;
    *days = seconds / 86400;
    return true;
}
