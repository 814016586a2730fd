/* Elementary functions on vectors. They are written out here because no packaged vector library
 * can be inlined, or gives the same bits in every lane of a loop. */
#ifndef LECTERN_KERNEL_ELEMENTARY_H
#define LECTERN_KERNEL_ELEMENTARY_H

#include "kernel/vector.h"

enum { FRACTION_BITS = BY_PRECISION(23, 52), EXPONENT_BIAS = BY_PRECISION(127, 1023) };

/* A small integer added to this number lands in the last bits of the fraction. */
static constexpr real ROUNDER = (real)BY_PRECISION(0x1.8p23, 0x1.8p52);
static constexpr real ROOT_OF_2_OVER_PI = (real)0.79788456080286535588;
static constexpr double LN2 = 0.693147180559945309417;
/* The head is so short that its product with an exponent is exact. */
static constexpr double LN2_HEAD = 0x1.62ep-1;
static constexpr double LN2_TAIL = 3.1946184945309417232e-5;

enum { MAX_TERMS = 21 };

/* The sum of coefficients[k] x^k over k < terms, by Estrin's scheme: neighbours combine in pairs,
 * so the wait grows only with the logarithm of the degree. */
INLINE vector polynomial(vector x, const double *coefficients, int terms) {
    vector sums[MAX_TERMS];
    UNROLLED for (int k = 0; k < terms; k++) sums[k] = broadcast((real)coefficients[k]);
    UNROLLED for (int level = 0; level < 5; level++, x *= x) {
        const int span = 1 << level;
        UNROLLED for (int k = 0; k + span < terms; k += 2 * span) {
            sums[k] = multiply_add(sums[k + span], x, sums[k]);
        }
    }
    return sums[0];
}

/* exp(2h) = 2 half_scale (even + odd) / (even - odd). Left as a ratio, it gives exp, tanh and the
 * logistic function with one division each and no cancellation near zero. */
typedef struct {
    vector half_scale, even, odd;
} exp_ratio;

/* For h = scale x, where the scale is plus or minus a power of two, and so costs nothing.
 *
 * It splits 2h into k ln 2 + 2r, and odd / even is then tanh r. In single precision that is a
 * convergent of Lambert's continued fraction. In double precision it is a ratio that meets tanh r /
 * r at five Chebyshev points in r^2, and is within 6e-18 of it. 2^(k-1) must be a normal number.
 * Without `far`, r is off by k roundings of ln 2. */
INLINE exp_ratio exp_of_twice(vector x, double scale, bool far) {
    static const double EVEN[] = {BY_PRECISION(2.0 / 5, 0.444432704135216), 0.015868320315341737};
    static const double ODD[] = {BY_PRECISION(1.0 / 15, 0.11109937080188846), 0.001057418935065961};
    const vector rounder = broadcast(ROUNDER + EXPONENT_BIAS - 1);
    const vector rounded = multiply_add(x, broadcast((real)(2 * scale / LN2)), rounder);
    const vector k = rounded - rounder;
    vector rest = multiply_add(k, broadcast((real)((far ? LN2_HEAD : LN2) / -2 / scale)), x);
    if (far) rest = multiply_add(k, broadcast((real)(LN2_TAIL / -2 / scale)), rest);

    /* The rest is r / scale, and both parts of the ratio are divided by the scale too. */
    const double squared = scale * scale;
    const vector square = rest * rest;
    vector even = broadcast((real)(EVEN[0] * scale)), odd = broadcast((real)(ODD[0] * squared));
    if (!KERNEL_SINGLE) {
        even = multiply_add(square, broadcast((real)(EVEN[1] * scale * squared)), even);
        odd = multiply_add(square, broadcast((real)(ODD[1] * squared * squared)), odd);
    }
    return (exp_ratio){.half_scale = (vector)((unsigned_bits)rounded << FRACTION_BITS),
                       .even = multiply_add(square, even, broadcast((real)(1 / scale))),
                       .odd = KERNEL_SINGLE ? multiply_add(square, rest * odd, rest)
                                            : multiply_add(square * rest, odd, rest)};
}

INLINE vector within(vector v, real bound) {
    return at_most(at_least(v, -bound), bound);
}

/* (exp(2h) - 1) (even - odd) / 2 if `last` is odd, and the same with exp(2h) + 1 if it is even. */
INLINE vector ratio_with(exp_ratio e, vector last) {
    return multiply_add(e.half_scale - (real)0.5, e.even + e.odd, last);
}

static constexpr real EXP_RANGE = (real)BY_PRECISION(43, 354); /* of h, in exp(2h) */

INLINE vector vector_tanh(vector u) {
    exp_ratio e = exp_of_twice(at_most(magnitude(u), BY_PRECISION(10, 20)), 1, false);
    return with_sign_of(ratio_with(e, e.odd) / ratio_with(e, e.even), u);
}

INLINE vector vector_logistic(vector u) {
    exp_ratio e = exp_of_twice(within(u, 2 * EXP_RANGE), -0.5, true);
    vector denominator = e.even - e.odd;
    return denominator / multiply_add(e.half_scale + e.half_scale, e.even + e.odd, denominator);
}

/* exp(2h) for h <= 0. It stops falling just above the subnormal numbers. */
INLINE vector falling_exp_of_twice(vector h) {
    exp_ratio e = exp_of_twice(at_least(h, -EXP_RANGE), 1, true);
    return (e.half_scale + e.half_scale) * (e.even + e.odd) / (e.even - e.odd);
}

/* exp(u) for u <= 0. */
INLINE vector falling_exp(vector u) {
    return falling_exp_of_twice(u * (real)0.5);
}

/* exp(-u^2 / 2) */
INLINE vector vector_bell(vector u) {
    return falling_exp_of_twice(u * u * (real)-0.25);
}

/* erf(u / sqrt 2) = 1 - exp(-2 u P(u)) for u >= 0. P is a least-squares fit at Chebyshev points,
 * weighted for the relative error of erf, up to where erf rounds to one. */
INLINE vector vector_erf(vector u) {
    static const double P[] = {
#if KERNEL_SINGLE
        0.398942295,   0.159154109,   0.0181753024,   -0.00241549975,
        1.85075226e-5, 7.80568823e-5, -1.67929683e-5, 1.26790614e-6,
#else
        0.39894228040143254,     0.15915494309192856,     0.018167801177426958,
        -0.0023910558553923753,  -1.8490539645340476e-5,  0.00010601372946028456,
        -2.6082865247907792e-5,  8.1513223667936567e-7,   1.4140992518030565e-6,
        -4.5027902064766594e-7,  2.3576504189780922e-8,   3.3097040314948589e-8,
        -1.6370136684594968e-8,  4.6374368361727192e-9,   -9.3466258326565054e-10,
        1.406487018627269e-10,   -1.5830475943277216e-11, 1.2995330961820044e-12,
        -7.3616633214544669e-14, 2.5732952468975091e-15,  -4.1803443540135664e-17,
#endif
    };
    vector size = at_most(magnitude(u), (real)BY_PRECISION(5.6, 8.5));
    exp_ratio e = exp_of_twice(size * polynomial(size, P, sizeof P / sizeof *P), 1, false);
    vector excess = ratio_with(e, e.odd);
    return with_sign_of(excess / multiply_add(e.even - e.odd, broadcast((real)0.5), excess), u);
}

/* ln x for a positive normal x = 2^k m, with m near one: ln m = 2 atanh((m - 1) / (m + 1)). */
INLINE vector vector_log(vector x) {
    static const double ATANH[] = {2,        2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9,
                                   2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19};
    lane_bits k = ((lane_bits)x - (lane_bits)broadcast((real)0.70710678)) >> FRACTION_BITS;
    vector m = (vector)((lane_bits)x - k * ((real_bits)1 << FRACTION_BITS));
    vector s = (m - 1) / (m + 1);
    vector exponent = (vector)((lane_bits)broadcast(ROUNDER) + k) - ROUNDER;
    return multiply_add(exponent, broadcast((real)LN2),
                        s * polynomial(s * s, ATANH, BY_PRECISION(5, 10)));
}

/* ln(1 + exp(u)). The last term makes up for the rounding of 1 + small. */
INLINE vector vector_softplus(vector u) {
    vector small = falling_exp(-magnitude(u)), sum = small + 1;
    return at_least(u, 0) + (vector_log(sum) + (small - (sum - 1)) / sum);
}

/* u / (1 + exp(-u)). It is zero where the logistic function has stopped falling. */
INLINE vector vector_silu(vector u) {
    return choose(u < -2 * EXP_RANGE, broadcast(0), u * vector_logistic(u));
}

INLINE vector vector_normal_cdf(vector u) {
    return multiply_add(vector_erf(u), broadcast((real)0.5), broadcast((real)0.5));
}

INLINE vector vector_normal_density(vector u) {
    return vector_bell(u) * (ROOT_OF_2_OVER_PI / 2);
}

/* Taylor's series for sin(x) / x and cos x, in powers of x^2. */
static const double SINE[] = {1,
                              -1 / 6.0,
                              1 / 120.0,
                              -1 / 5040.0,
                              1 / 362880.0,
                              -1 / 39916800.0,
                              1 / 6227020800.0,
                              -1 / 1307674368000.0};
static const double COSINE[] = {1,
                                -1 / 2.0,
                                1 / 24.0,
                                -1 / 720.0,
                                1 / 40320.0,
                                -1 / 3628800.0,
                                1 / 479001600.0,
                                -1 / 87178291200.0,
                                1 / 20922789888000.0};

static constexpr real SINE_RANGE = (real)BY_PRECISION(6000, 1e6);

/* Mends the lanes of `sines` that are out of range, through the C library. */
[[gnu::noinline, gnu::cold, gnu::const, maybe_unused]] static vector
far_sines(vector u, int quarter_turns, vector sines) {
    for (int lane = 0; lane < LANES; lane++) {
        const double angle = u[lane];
        if (fabs(angle) > SINE_RANGE) sines[lane] = (real)(quarter_turns ? cos(angle) : sin(angle));
    }
    return sines;
}

/* sin u, or cos u with one quarter turn more. It splits u into k pi / 2 + r as Cody and Waite do:
 * the first three parts of pi / 2 are so short that their products with k are exact. */
INLINE vector vector_sine(vector u, int quarter_turns) {
    static const double HALF_PI[] = {
#if KERNEL_SINGLE
        0x1.922p+0,
        -0x1.2aep-18,
        -0x1.deap-31,
        0x1.18469898cc517p-44,
#else
        0x1.921fb544p+0,
        0x1.0b4611a6p-34,
        0x1.3198a2ep-69,
        0x1.b839a252049c1p-104,
#endif
    };
    vector rounded = multiply_add(u, broadcast((real)M_2_PI), broadcast(ROUNDER));
    vector k = rounded - ROUNDER, r = u;
    UNROLLED for (int part = 0; part < 4; part++) {
        r = multiply_add(k, broadcast((real)-HALF_PI[part]), r);
    }
    vector sine = r * polynomial(r * r, SINE, BY_PRECISION(5, 8));
    vector cosine = polynomial(r * r, COSINE, BY_PRECISION(6, 9));
    lane_bits quadrant = ((lane_bits)rounded & 3) + quarter_turns;
    vector sines = choose((quadrant & 1) == 0, sine, cosine);
    sines = choose((quadrant & 2) == 0, sines, -sines);
    if (!in_any_lane(magnitude(u) > SINE_RANGE)) return sines;
    return far_sines(u, quarter_turns, sines);
}

/* The point at angle pi t on the unit circle, for |t| <= 1: Taylor series for a quarter of the
 * angle, doubled twice. */
INLINE void vector_circle(vector t, vector *cosine, vector *sine) {
    vector angle = t * (real)(3.14159265358979323846 / 4);
    vector s = angle * polynomial(angle * angle, SINE, BY_PRECISION(5, 8));
    vector c = square_root(multiply_add(-s, s, broadcast(1)));
    UNROLLED for (int doubling = 0; doubling < 2; doubling++) {
        vector twice = s + s;
        vector next = multiply_add(-twice, s, broadcast(1));
        s = twice * c;
        c = next;
    }
    *cosine = c;
    *sine = s;
}

#endif
