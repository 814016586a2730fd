/* The activations. To add one, give it an entry here and its name in lua/lectern/api/networks.lua.
 */
#ifndef LECTERN_KERNEL_ACTIVATION_LIST_H
#define LECTERN_KERNEL_ACTIVATION_LIST_H

/* What can be done to a unit without changing its network's function. */
enum {
    LECTERN_MIRRORS = 1, /* f(-u) = c - f(u), so its weights may change sign */
    LECTERN_SCALES = 2,  /* f(a u) = a f(u) for a > 0, so they may change length */
};

/* An entry has the constant, the name, the symmetries, the value z for a vector u of summed inputs,
 * and the slope in terms of u and z. The erf unit is erf(u / sqrt 2). Softmax needs all of a
 * layer's summed inputs, so its entry only passes them on. */
/* clang-format off */
#define LECTERN_EACH_ACTIVATION(X)                                                                 \
    X(LECTERN_TANH, "tanh", LECTERN_MIRRORS,                                                       \
      vector_tanh(u), multiply_add(-z, z, broadcast(1)))                                           \
    X(LECTERN_LOGISTIC, "logistic", LECTERN_MIRRORS,                                               \
      vector_logistic(u), multiply_add(-z, z, z))                                                  \
    X(LECTERN_RELU, "relu", LECTERN_SCALES,                                                        \
      at_least(u, 0), choose(u > 0, broadcast(1), broadcast(0)))                                   \
    X(LECTERN_ERF, "erf", LECTERN_MIRRORS,                                                         \
      vector_erf(u), vector_bell(u) * ROOT_OF_2_OVER_PI)                                           \
    X(LECTERN_LINEAR, "linear", LECTERN_MIRRORS | LECTERN_SCALES,                                  \
      u, broadcast(1))                                                                             \
    X(LECTERN_SOFTSIGN, "softsign", LECTERN_MIRRORS,                                               \
      u / (1 + magnitude(u)), 1 / ((1 + magnitude(u)) * (1 + magnitude(u))))                       \
    X(LECTERN_SOFTMAX, "softmax", 0,                                                               \
      u, broadcast(1))
/* clang-format on */

#define LECTERN_ACTIVATION_CONSTANT(id, ...) id,
typedef enum { LECTERN_EACH_ACTIVATION(LECTERN_ACTIVATION_CONSTANT) } lectern_activation;

#endif
