/* Numbers to and from text, with every digit and a decimal point in any locale. */
#ifndef LECTERN_CORE_NUMBER_H
#define LECTERN_CORE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>

enum { LECTERN_NUMBER_BYTES = 32 };

/* Writes `value` to `digits` significant digits, or, if that is 0, to the fewest of 15, 16 and 17
 * that read back the same. Non-finite values are NaN, Inf and -Inf. Returns the length. */
size_t lectern_number_format(double value, int digits, char text[LECTERN_NUMBER_BYTES]);

#endif
