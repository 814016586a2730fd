#include "core/number.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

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
