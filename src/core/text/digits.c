/* The number is multiplied by a power of ten that leaves 17 digits before the point. The product is
 * kept in fixed point, with 64 bits on each side. Decimals read back as the same double if they are
 * nearer to it than half the way to its neighbour. */
#include "core/text/digits.h"

#include <string.h>

__extension__ typedef unsigned __int128 wide;

/* 10^k is about mantissa * 2^exponent, with the mantissa's top bit set. */
typedef struct {
    wide mantissa;
    int exponent;
} power;

enum { MIN_POWER = -293, MAX_POWER = 325, MAX_EXACT_POWER = 27 }; /* 5^27 has 63 bits */

static const uint64_t TEN_TO_17 = 100000000000000000;

static power normalized(wide mantissa, int exponent) {
    const int shift = __builtin_clzll((uint64_t)(mantissa >> 64));
    return (power){mantissa << shift, exponent - shift};
}

/* Each step loses a few of the 128 bits' last places, which leaves over 110 of them right. */
static const power *power_of_ten(int k) {
    static power table[MAX_POWER - MIN_POWER + 1];
    power *one = table - MIN_POWER;
    if (!one->mantissa) {
        *one = (power){(wide)1 << 127, -127};
        for (int i = 1; i <= MAX_POWER; i++)
            one[i] = normalized((one[i - 1].mantissa >> 3) * 5, one[i - 1].exponent + 4);
        for (int i = -1; i >= MIN_POWER; i--)
            one[i] = normalized(one[i + 1].mantissa / 5, one[i + 1].exponent - 1);
    }
    return one + k;
}

typedef struct {
    wide value;
    wide half_gap; /* to the next double up */
    wide doubt;    /* a bound on the error of either */
} scaled;

/* significand * 2^exponent * 10^k */
static inline scaled scale(uint64_t significand, int exponent, int k) {
    const power *p = power_of_ten(k);
    const int shift = -(exponent + p->exponent + 64); /* from 56 to 63 */
    const wide high = significand * (p->mantissa >> 64),
               low = (wide)significand * (uint64_t)p->mantissa;
    return (scaled){(high << (64 - shift)) + (low >> shift), p->mantissa >> shift >> 1,
                    k >= 0 && k <= MAX_EXACT_POWER ? 0 : 1 << 20};
}

static inline bool too_close(wide a, wide b, wide doubt) {
    return a - b + doubt <= 2 * doubt;
}

typedef enum { READS_BACK, DIFFERS, UNSURE } verdict;

/* Rounds to a multiple of `unit`; a tie goes to the even one. */
static inline verdict round_to(const scaled *s, uint64_t unit, bool is_power_of_two,
                               uint64_t *digits) {
    const uint64_t below = (uint64_t)(s->value >> 64) / unit;
    const wide excess = s->value - ((wide)(below * unit) << 64), half = (wide)unit << 63;
    const bool up = excess + (below & 1) > half;
    *digits = (below + up) * unit;
    const wide distance = up ? 2 * half - excess : excess;
    /* The double below a power of two is half as far away as the one above. */
    const wide allowed = is_power_of_two && !up ? s->half_gap / 2 : s->half_gap;
    if ((s->doubt && too_close(excess, half, s->doubt)) ||
        too_close(distance, allowed, s->doubt + 1))
        return UNSURE;
    return distance < allowed ? READS_BACK : DIFFERS;
}

bool lectern_digits_of(double value, lectern_digits *result) {
    const uint64_t leading_bit = (uint64_t)1 << 52;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    if (bits < 2 * leading_bit) return false;
    const uint64_t significand = bits % leading_bit + leading_bit;
    const int exponent = (int)(bits >> 52) - 1075;

    /* 78913 / 2^18 is log10(2). The estimate is right, or one too small. */
    result->exponent = (exponent + 52) * 78913 >> 18;
    scaled s = scale(significand, exponent, 16 - result->exponent);
    if ((uint64_t)(s.value >> 64) >= TEN_TO_17)
        s = scale(significand, exponent, 16 - ++result->exponent);

    const bool is_power_of_two = significand == leading_bit;
    result->precision = 15;
    verdict found = round_to(&s, 100, is_power_of_two, &result->digits);
    if (found == DIFFERS) {
        result->precision = 16;
        found = round_to(&s, 10, is_power_of_two, &result->digits);
    }
    if (found == DIFFERS) {
        result->precision = 17;
        found = round_to(&s, 1, is_power_of_two, &result->digits);
    }
    if (result->digits == TEN_TO_17) {
        result->digits /= 10;
        result->exponent++;
    }
    return found == READS_BACK && result->digits >= TEN_TO_17 / 10;
}
