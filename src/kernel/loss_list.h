/* The losses. To add one, give it an entry here and its name in lua/lectern/api/training.lua. */
#ifndef LECTERN_KERNEL_LOSS_LIST_H
#define LECTERN_KERNEL_LOSS_LIST_H

/* An entry has the constant, the name, one output's share of the loss, and the first and second
 * derivatives of that by its summed input. They are in terms of the summed input u, the output z,
 * its slope, its second derivative `bend` and the target y; loss.h says what those are under
 * softmax. */
/* clang-format off */
#define LECTERN_EACH_LOSS(X)                                                                       \
    X(LECTERN_SQUARED, "squared",                                                                  \
      (z - y) * (z - y) * (real)0.5, (z - y) * slope, slope * slope + (z - y) * bend)              \
    X(LECTERN_ABSOLUTE, "absolute",                                                                \
      magnitude(z - y), sign_of(z - y) * slope, sign_of(z - y) * bend)                             \
    X(LECTERN_CROSS_ENTROPY, "cross_entropy",                                                      \
      cross_entropy(output, u, y), z - y, slope)                                                   \
    X(LECTERN_HINGE, "hinge",                                                                      \
      at_least(1 - y * z, 0), choose(y * z < 1, -y * slope, broadcast(0)),                         \
      choose(y * z < 1, -y * bend, broadcast(0)))
/* clang-format on */

#define LECTERN_LOSS_CONSTANT(id, ...) id,
typedef enum { LECTERN_EACH_LOSS(LECTERN_LOSS_CONSTANT) } lectern_loss;

#endif
