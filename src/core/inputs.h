/* The random inputs of a teacher. They start as independent draws, and may then be given a
 * structure. */
#ifndef LECTERN_CORE_INPUTS_H
#define LECTERN_CORE_INPUTS_H

#include "core/network.h"

typedef struct {
    lectern_distribution distribution;
    size_t count; /* of an example's inputs */
    /* The draws go through this network, unless it is nullptr. If they are `latent`, the teacher
     * sees the draws themselves. */
    lectern_network *map;
    bool latent;
    /* Or else, unless these have no values, the draws are scaled and added to a random row of
     * centres. Both are vectors, which begin with a margin. */
    lectern_array scales, centres;
    void *draws; /* room for LECTERN_GROUP examples, if there is a map */
} lectern_inputs;

/* Room for the draws that go through a map. */
void *lectern_inputs_room(lectern_host *host, const lectern_network *teacher);

/* Each makes Gaussian inputs for a teacher's network, and fails if what it is given does not suit
 * that. The arrays have doubles. A covariance is a matrix, or a vector for its diagonal. */
lectern_inputs lectern_inputs_with_covariance(lectern_host *host, const lectern_network *teacher,
                                              const lectern_array *covariance);
lectern_inputs lectern_inputs_in_mixture(lectern_host *host, const lectern_network *teacher,
                                         const lectern_array *centres, double sd);
/* The map must have the teacher's precision, and is not copied. */
lectern_inputs lectern_inputs_on_manifold(lectern_host *host, const lectern_network *teacher,
                                          lectern_network *map);

/* Where the inputs have a covariance, turns a unit's weights into those that give the same sum from
 * the independent draws. `room` is as long as they are. */
void lectern_inputs_whiten(lectern_host *host, const lectern_inputs *inputs, double *weights,
                           double *room);

/* Fills up to LECTERN_GROUP rows of a sample, from a multiple of that on. There must be room for a
 * whole number of groups. Returns the rows that the teacher is to see. */
const void *lectern_inputs_fill(lectern_host *host, const lectern_inputs *inputs, lectern_key key,
                                const lectern_array *sample, size_t first);

#endif
