/* The decimal digits of a double, many times faster than printing it and reading it back. */
#ifndef LECTERN_CORE_TEXT_DIGITS_H
#define LECTERN_CORE_TEXT_DIGITS_H

#include <stdint.h>

typedef struct {
    uint64_t digits; /* seventeen of them, with zeros at the end if `precision` is less */
    int exponent;    /* the power of ten of the first */
    int precision;
} lectern_digits;

/* Rounds a positive finite number to the fewest of 15, 16 and 17 digits that read back the same.
 * Returns false for a subnormal number, and in the rare case that is too close to call. */
bool lectern_digits_of(double value, lectern_digits *result);

#endif
