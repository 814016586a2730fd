/* What the kernel needs to find the gradient of a batch, and to step along it.
 *
 * A batch goes through the network in slabs of examples. Each slab is first taken forward and back
 * by itself. Then each weight's derivative adds up the slabs' examples in turn. Threads may share
 * the slabs in the first phase and the weights in the second, and the bits stay the same. */
#ifndef LECTERN_KERNEL_BATCH_H
#define LECTERN_KERNEL_BATCH_H

#include "kernel/kernel.h"

enum {
    LECTERN_FEW_EXAMPLES = 8, /* a slab of up to so many may take them one by one */
    LECTERN_SLAB_GRAIN = 16,  /* every slab but a batch's last holds a multiple of this */
};

/* A layer's part of a slab. All start as zeros, and have their counts padded to whole vectors. */
typedef struct {
    void *inputs; /* a line for each, and one more */
    void *deltas; /* a line for each unit; the slopes stand here first */
    /* The gradient is the product of those two. The one that runs along the layer's rows of weights
     * is here again, with a row for each example. */
    void *along;
    size_t along_stride;
    /* The other one, likewise, for examples that are taken one by one. */
    void *across;
    size_t across_stride;
} lectern_slab_layer;

struct lectern_slab {
    lectern_slab_layer *layers;
    void *outputs, *targets; /* a line for each */
    void *kept;              /* with dropout, room for a number for each hidden unit, padded */
    lectern_examples examples;
    size_t position; /* of its first example in the batch */
    /* What the first phase finds. */
    bool one_by_one, overflowed;
    double loss; /* the sum, if the plan wants it */
};

struct lectern_batch_plan {
    const lectern_layer *layers;
    size_t depth;
    size_t first_wanted; /* the layers before it need no gradient */
    size_t pitch;        /* between the lines of a slab */
    bool wants_loss;
    const double *dropout; /* the share of each hidden layer's units to drop, or nullptr */
    lectern_key dropout_key;
    void *gradient; /* sums over the examples, laid out as the layers' weights and biases are */
};

/* One of so many equal shares of some work. */
struct lectern_share {
    size_t number, count;
};

typedef enum { LECTERN_SGD_STEP, LECTERN_ADAM_STEP, LECTERN_RPROP_STEP } lectern_step_rule;

/* How one layer steps. */
typedef struct {
    bool frozen;
    double rate, weight_decay;
    double corrections[2]; /* Adam's, 1 - beta^t for each moment */
} lectern_layer_step;

struct lectern_step {
    lectern_step_rule rule;
    const double *settings; /* the rule's own, in the order of core/optimizer.c */
    double scale;           /* turns the gradient's sums into means */
    void *blocks[2];        /* the rule's memory, laid out as the gradient */
    const lectern_layer_step *layers;
};

#endif
