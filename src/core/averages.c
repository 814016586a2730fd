#include "core/averages.h"

#define C(a, b) lectern_committee_at(c, a, b)
#define SIGN(a) lectern_committee_sign(c, a)

/* Linear units. */

static double linear_drift(const lectern_committee *c, size_t, size_t b) {
    double sum = 0;
    for (size_t d = 0; d < c->size; d++) sum += SIGN(d) * C(b, d);
    return sum;
}

static double linear_diffusion(const lectern_committee *c, size_t, size_t, double noise_sd) {
    return 2 * lectern_committee_error(c) + noise_sd * noise_sd;
}

/* Erf units, g(u) = erf(u / sqrt 2), as in Saad and Solla, "On-line learning in soft committee
 * machines". */

static double erf_determinant(const lectern_committee *c, size_t a, size_t b) {
    return (1 + C(a, a)) * (1 + C(b, b)) - C(a, b) * C(a, b);
}

/* The sum over d of s_d I3(i, b, d). */
static double erf_drift(const lectern_committee *c, size_t i, size_t b) {
    double sum = 0;
    for (size_t d = 0; d < c->size; d++)
        sum += SIGN(d) * (C(b, d) * (1 + C(i, i)) - C(i, b) * C(i, d)) /
               sqrt(erf_determinant(c, i, d));
    return M_2_PI * sum / (1 + C(i, i));
}

/* The covariance of u_d and u_e under the weight g'(u_i) g'(u_k). */
static double tilted(const lectern_committee *c, size_t i, size_t k, size_t d, size_t e) {
    return C(d, e) - ((1 + C(k, k)) * C(i, d) * C(i, e) + (1 + C(i, i)) * C(k, d) * C(k, e) -
                      C(i, k) * (C(i, d) * C(k, e) + C(i, e) * C(k, d))) /
                         erf_determinant(c, i, k);
}

/* The sum of s_d s_e I4(i, k, d, e), and sigma^2
 * J2(i, k). */
static double erf_diffusion(const lectern_committee *c, size_t i, size_t k, double noise_sd) {
    double spread[LECTERN_MAX_ODE_UNITS], sum = 0;
    for (size_t d = 0; d < c->size; d++) {
        spread[d] = sqrt(1 + tilted(c, i, k, d, d));
        for (size_t e = 0; e <= d; e++)
            sum += (d == e ? 1 : 2) * SIGN(d) * SIGN(e) *
                   asin(tilted(c, i, k, d, e) / (spread[d] * spread[e]));
    }
    return M_2_PI * (M_2_PI * sum + noise_sd * noise_sd) / sqrt(erf_determinant(c, i, k));
}

/* ReLU units. With s for the sign of u, g = (u + |u|) / 2 and g' = (1 + s) / 2. So each mean is a
 * sum of means of signs, summed inputs and magnitudes, and those that are odd in u vanish. The rest
 * follow from Stein's lemma, <u_a f> = the sum over b of C_ab <df/du_b>. */

/* sqrt(C_aa C_bb - C_ab^2). Rounding must not make it more than zero for twin units, as the least
 * angle between ReLU units grows. */
static double area(const lectern_committee *c, size_t a, size_t b) {
    const double square = C(a, a) * C(b, b) - C(a, b) * C(a, b);
    return square > 1e-13 * fabs(C(a, a) * C(b, b)) ? sqrt(square) : 0;
}

static bool parallel(const lectern_committee *c, size_t a, size_t b) {
    return C(a, b) > 0 && area(c, a, b) == 0;
}

/* For terms that vanish with their denominator, as for a unit without weights. */
static double over(double numerator, double denominator) {
    return denominator > 0 ? numerator / denominator : 0;
}

/* <s_a s_b> */
static double sign_sign(const lectern_committee *c, size_t a, size_t b) {
    return M_2_PI * atan2(C(a, b), area(c, a, b));
}

/* <|u_a| |u_b|> */
static double size_size(const lectern_committee *c, size_t a, size_t b) {
    return M_2_PI * area(c, a, b) + C(a, b) * sign_sign(c, a, b);
}

/* <s_a u_b |u_d|> */
static double sign_value_size(const lectern_committee *c, size_t a, size_t b, size_t d) {
    return C(b, d) * sign_sign(c, a, d) + M_2_PI * over(C(a, b) * area(c, a, d), C(a, a));
}

/* The covariance of u_a and u_b where u_i is zero. */
static double given(const lectern_committee *c, size_t i, size_t a, size_t b) {
    return C(a, b) - over(C(i, a) * C(i, b), C(i, i));
}

/* <s_i s_k u_d u_e> */
static double signs_values(const lectern_committee *c, size_t i, size_t k, size_t d, size_t e) {
    const double edges = C(d, i) * given(c, i, k, e) + C(d, k) * given(c, k, i, e);
    return C(d, e) * sign_sign(c, i, k) + M_2_PI * over(edges, area(c, i, k));
}

/* The derivative of <s_i s_k |u_d| |u_e|> as u_i's covariances `pull` with the other three grow
 * (Price's theorem). S is the covariance of those three where u_i is zero. All the angles share one
 * volume, so that its rounding cancels when units are nearly alike. */
static double growth(const double pull[3], double S[3][3]) {
    double cofactors[3], angles[3], spreads[3];
    for (int j = 0; j < 3; j++) {
        const int a = (j + 1) % 3, b = (j + 2) % 3;
        cofactors[j] = S[j][j] * S[a][b] - S[j][a] * S[j][b];
        spreads[j] = sqrt(fmax(S[j][j], 0));
    }
    const double determinant = S[0][0] * (S[1][1] * S[2][2] - S[1][2] * S[1][2]) -
                               S[0][1] * cofactors[2] - S[0][2] * cofactors[1];
    const double volume = sqrt(fmax(determinant, DBL_EPSILON * fabs(S[0][0] * S[1][1] * S[2][2])));
    for (int j = 0; j < 3; j++) angles[j] = atan2(cofactors[j], volume * spreads[j]);
    double sum = pull[0] * over(volume + over(cofactors[0] * angles[0], spreads[0]), S[0][0]);
    for (int j = 0; j < 3; j++)
        sum += over((pull[1] * S[2][j] + pull[2] * S[1][j]) * angles[j], spreads[j]);
    return M_2_PI * M_2_PI * sum;
}

/* <s_i s_k |u_d| |u_e|>. For four different units it has no closed form. It is zero if u_i is
 * independent of the others, so this integrates its growth as u_i's covariances go from 0 to their
 * values as cos(angle). The rule is Takahasi and Mori's, whose points crowd towards the ends. */
static double signs_sizes(const lectern_committee *c, size_t i, size_t k, size_t d, size_t e) {
    enum { POINTS = 24, PER_UNIT = 8 };
    if (parallel(c, i, k)) return size_size(c, d, e);
    if (parallel(c, d, e)) return signs_values(c, i, k, d, e);
    if (parallel(c, d, i)) return sign_value_size(c, k, d, e);
    if (parallel(c, d, k)) return sign_value_size(c, i, d, e);
    if (parallel(c, e, i)) return sign_value_size(c, k, e, d);
    if (parallel(c, e, k)) return sign_value_size(c, i, e, d);
    const size_t others[3] = {k, d, e};
    double pull[3], sum = 0;
    for (int a = 0; a < 3; a++) pull[a] = over(C(i, others[a]), sqrt(C(i, i)));
    for (int point = -POINTS; point <= POINTS; point++) {
        const double x = (double)point / PER_UNIT, share = 1 / (1 + exp(M_PI * sinh(x)));
        const double sine = sin(M_PI_2 * share),
                     weight = M_PI_2 * M_PI * cosh(x) * share * (1 - share);
        double S[3][3];
        for (int a = 0; a < 3; a++)
            for (int b = 0; b < 3; b++)
                S[a][b] = given(c, i, others[a], others[b]) + sine * sine * (pull[a] * pull[b]);
        sum += growth(pull, S) * sine * weight / PER_UNIT;
    }
    return sum;
}

static double relu_drift(const lectern_committee *c, size_t i, size_t b) {
    double sum = 0;
    for (size_t d = 0; d < c->size; d++) sum += SIGN(d) * (C(b, d) + sign_value_size(c, i, b, d));
    return sum / 4;
}

static double relu_diffusion(const lectern_committee *c, size_t i, size_t k, double noise_sd) {
    double sum = 0;
    for (size_t d = 0; d < c->size; d++)
        for (size_t e = 0; e <= d; e++) {
            const double no_sign = C(d, e) + size_size(c, d, e);
            const double one_sign = sign_value_size(c, i, d, e) + sign_value_size(c, i, e, d) +
                                    sign_value_size(c, k, d, e) + sign_value_size(c, k, e, d);
            const double two_signs = signs_values(c, i, k, d, e) + signs_sizes(c, i, k, d, e);
            sum += (d == e ? 1 : 2) * SIGN(d) * SIGN(e) * (no_sign + one_sign + two_signs);
        }
    return sum / 16 + noise_sd * noise_sd * (1 + sign_sign(c, i, k)) / 4;
}

const lectern_averages *lectern_averages_for(lectern_activation activation) {
    static const lectern_averages LINEAR = {linear_drift, linear_diffusion, 1e-11},
                                  ERF = {erf_drift, erf_diffusion, 1e-11},
                                  RELU = {relu_drift, relu_diffusion, 1e-8};
    if (activation == LECTERN_ERF) return &ERF;
    return activation == LECTERN_RELU ? &RELU : &LINEAR;
}
