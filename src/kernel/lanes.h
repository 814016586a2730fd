/* What the kernel needs for online training with one run in each lane.
 *
 * Where one network has a number, the lanes have a vector. Layers are as large as any run's, and a
 * run's weights are zero past its own sizes. Every sum keeps the order that it has in a run alone.
 */
#ifndef LECTERN_KERNEL_LANES_H
#define LECTERN_KERNEL_LANES_H

#include "kernel/kernel.h"

/* A team is the runs that share one set of vectors. */
enum { LECTERN_MAX_LANES = LECTERN_VECTOR_BYTES / sizeof(float), LECTERN_MAX_TEAMS = 2 };

typedef struct {
    lectern_layer layer; /* its stride counts vectors */
    lectern_descent
        descent;     /* the velocities, and what all the runs have of rate, momentum and decay */
    int change;      /* the kernel keeps its kind of change to the weights here */
    void *inputs[2]; /* for this example and the one before in turn */
    /* Each is a vector with the runs' own values. The shrink is minus the rate times the decay. */
    void *units, *minus_rates, *shrinks, *momenta;
} lectern_lane_layer;

/* A run's examples. The kernel moves `order` on past those that it takes. */
typedef struct {
    const void *inputs, *targets;
    const uint32_t *order, *end;
    size_t input_count;
} lectern_lane_examples;

struct lectern_lanes {
    lectern_lane_layer *layers;
    size_t depth;
    lectern_loss loss;
    lectern_lane_examples examples[LECTERN_MAX_LANES];
    bool is_far;        /* whether the examples are too many for the caches */
    void *input_counts; /* a vector */
    size_t least_inputs;
    void *targets[2]; /* these and the first inputs have room for 3 more vectors */
    size_t turn;
    unsigned overflowed; /* a bit for each lane whose present example has shown that */
};

#endif
