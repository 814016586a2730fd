/* The derivatives of a network's outputs by its weights and biases, in doubles. There is a row for
 * each example and, within that, each output. The columns go layer by layer: first the weights as
 * [unit][input], then the biases. */
#ifndef LECTERN_CORE_JACOBIAN_H
#define LECTERN_CORE_JACOBIAN_H

#include "core/network.h"

typedef struct {
    lectern_network *network;
    const lectern_array *inputs; /* of the network's width and precision */
    double *values, *deltas[2];  /* room for one layer */
} lectern_jacobian;

lectern_jacobian lectern_jacobian_new(lectern_host *host, lectern_network *net,
                                      const lectern_array *inputs);

/* Fills `count` rows from number `first` on, `stride` apart, and the output that each belongs to.
 */
void lectern_jacobian_rows(lectern_host *host, const lectern_jacobian *jacobian, size_t first,
                           size_t count, double *rows, size_t stride, double *outputs);

#endif
