/* The activations. To add one, give it an entry here and its name in lua/lectern/api/networks.lua.
 */
#ifndef LECTERN_KERNEL_ACTIVATION_LIST_H
#define LECTERN_KERNEL_ACTIVATION_LIST_H

enum {
    /* What can be done to a unit without changing its network's function. */
    LECTERN_MIRRORS = 1,   /* f(-u) = c - f(u), so its weights may change sign */
    LECTERN_FOLDS = 2,     /* f(-u) = f(u) - u, so they may too, but for a linear term */
    LECTERN_SCALES = 4,    /* f(a u) = a f(u) for a > 0, so they may change length */
    LECTERN_AMBIGUOUS = 8, /* they may change in still other ways */
    /* Where it can serve. */
    LECTERN_BIPOLAR = 16, /* its values can come near both -1 and 1 */
    LECTERN_OUTPUT_ONLY = 32,
};

/* An entry has the constant, the name, the traits above, the value z for a vector u of summed
 * inputs, the slope in terms of u and z, and the second derivative in terms of all three. The erf
 * unit is erf(u / sqrt 2). Softmax needs all of a layer's summed inputs, so its entry only passes
 * them on.
 *
 * The online loop has a copy of the fused activations in each of its many products. It applies the
 * others in a pass of their own, which keeps the code small. */
/* clang-format off */
#define LECTERN_EACH_FUSED_ACTIVATION(X)                                                           \
    X(LECTERN_TANH, "tanh", LECTERN_MIRRORS | LECTERN_BIPOLAR,                                     \
      vector_tanh(u), multiply_add(-z, z, broadcast(1)), -2 * z * slope)                           \
    X(LECTERN_LOGISTIC, "logistic", LECTERN_MIRRORS,                                               \
      vector_logistic(u), multiply_add(-z, z, z), slope * (1 - 2 * z))                             \
    X(LECTERN_RELU, "relu", LECTERN_FOLDS | LECTERN_SCALES,                                        \
      at_least(u, 0), choose(u > 0, broadcast(1), broadcast(0)), broadcast(0))                     \
    X(LECTERN_ERF, "erf", LECTERN_MIRRORS | LECTERN_BIPOLAR,                                       \
      vector_erf(u), vector_bell(u) * ROOT_OF_2_OVER_PI, -u * slope)                               \
    X(LECTERN_LINEAR, "linear", LECTERN_MIRRORS | LECTERN_SCALES | LECTERN_BIPOLAR,                \
      u, broadcast(1), broadcast(0))                                                               \
    X(LECTERN_SOFTSIGN, "softsign", LECTERN_MIRRORS | LECTERN_BIPOLAR,                             \
      u / (1 + magnitude(u)), 1 / ((1 + magnitude(u)) * (1 + magnitude(u))),                       \
      -2 * sign_of(u) * slope / (1 + magnitude(u)))

#define LECTERN_EACH_ACTIVATION(X)                                                                 \
    LECTERN_EACH_FUSED_ACTIVATION(X)                                                               \
    X(LECTERN_SQUARE, "square", LECTERN_AMBIGUOUS,                                                 \
      u * u, u + u, broadcast(2))                                                                  \
    X(LECTERN_SOFTPLUS, "softplus", LECTERN_FOLDS,                                                 \
      vector_softplus(u), vector_logistic(u), slope * (1 - slope))                                 \
    X(LECTERN_SILU, "silu", LECTERN_FOLDS,                                                         \
      vector_silu(u), multiply_add(z, 1 - vector_logistic(u), vector_logistic(u)),                 \
      vector_logistic(u) * vector_logistic(-u) * (2 - u * vector_tanh(u / 2)))                     \
    X(LECTERN_GELU, "gelu", LECTERN_FOLDS,                                                         \
      u * vector_normal_cdf(u), multiply_add(u, vector_normal_density(u), vector_normal_cdf(u)),   \
      vector_normal_density(u) * (2 - u * u))                                                      \
    X(LECTERN_SIN, "sin", LECTERN_MIRRORS | LECTERN_AMBIGUOUS | LECTERN_BIPOLAR,                   \
      vector_sine(u, 0), vector_sine(u, 1), -z)                                                    \
    X(LECTERN_POLYNOMIAL, "polynomial", LECTERN_AMBIGUOUS | LECTERN_BIPOLAR,                       \
      polynomial_derivative(layer->polynomial, 0, u),                                              \
      polynomial_derivative(layer->polynomial, 1, u),                                              \
      polynomial_derivative(layer->polynomial, 2, u))                                              \
    X(LECTERN_SOFTMAX, "softmax", LECTERN_AMBIGUOUS | LECTERN_OUTPUT_ONLY,                         \
      u, broadcast(1), broadcast(0))                                                               \
    X(LECTERN_SIGN, "sign", LECTERN_AMBIGUOUS | LECTERN_BIPOLAR | LECTERN_OUTPUT_ONLY,             \
      choose(u >= 0, broadcast(1), choose(u < 0, broadcast(-1), u)), broadcast(0), broadcast(0))
/* clang-format on */

#define LECTERN_ACTIVATION_CONSTANT(id, ...) id,
typedef enum { LECTERN_EACH_ACTIVATION(LECTERN_ACTIVATION_CONSTANT) } lectern_activation;

#endif
