#include "core/binary.h"

#include <string.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "stored numbers are copied as they are");

/* IEEE 754's binary16: a sign, 5 bits of exponent and 10 of fraction. */
static double from_half(uint64_t bits) {
    const int exponent = (int)(bits >> 10 & 31);
    const double fraction = (double)(bits & 1023);
    double size = ldexp(1024 + fraction, exponent - 25);
    if (exponent == 0) size = ldexp(fraction, -24);
    if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
    return bits >> 15 ? -size : size;
}

static double from_float(uint64_t bits, size_t bytes) {
    const union {
        uint64_t bits;
        float single;
        double twice;
    } number = {bits};
    if (bytes == 2) return from_half(bits);
    return bytes == 4 ? number.single : number.twice;
}

static double from_integer(lectern_host *host, uint64_t bits, lectern_binary_type type) {
    const uint64_t sign_bit = (uint64_t)1 << (8 * type.bytes - 1);
    const bool negative = type.kind == LECTERN_SIGNED && (bits & sign_bit);
    const uint64_t size = negative ? 2 * sign_bit - bits : bits;
    if (size && size >> __builtin_ctzll(size) >> DBL_MANT_DIG)
        lectern_fail(host, "the integer %s%llu has more digits than a double holds",
                     negative ? "-" : "", (unsigned long long)size);
    return negative ? -(double)size : (double)size;
}

/* A copy of a constant size is one instruction. */
static uint64_t load(const unsigned char *from, size_t bytes) {
    uint64_t bits = *from;
    if (bytes == 2) memcpy(&bits, from, 2);
    if (bytes == 4) memcpy(&bits, from, 4);
    if (bytes == 8) memcpy(&bits, from, 8);
    return bits;
}

void lectern_binary_read(lectern_host *host, const lectern_array *a, lectern_binary_type type,
                         const unsigned char *bytes) {
    double *values = a->values;
    const size_t count = lectern_array_count(a);
    if (type.kind == LECTERN_FLOAT && type.bytes == sizeof *values && !type.big_endian) {
        memcpy(values, bytes, count * sizeof *values);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        lectern_poll_at(host, i);
        uint64_t bits = load(bytes + i * type.bytes, type.bytes);
        if (type.big_endian) bits = __builtin_bswap64(bits) >> (64 - 8 * type.bytes);
        values[i] = type.kind == LECTERN_FLOAT ? from_float(bits, type.bytes)
                                               : from_integer(host, bits, type);
    }
}
