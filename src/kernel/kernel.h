/* The hot loops, as a table of functions for each precision and instruction set.
 *
 * A kernel owns no memory and cannot fail. Every `void *` here points to floats or doubles,
 * according to the kernel's precision. Loops move whole vectors, so any array of examples must be
 * followed by LECTERN_VECTOR_BYTES of finite numbers, and any result by as much room. */
#ifndef LECTERN_KERNEL_H
#define LECTERN_KERNEL_H

#include "kernel/activation_list.h"
#include "kernel/loss_list.h"

#include <stddef.h>
#include <stdint.h>

enum {
    LECTERN_MAX_LAYERS = 128,  /* of weights */
    LECTERN_VECTOR_BYTES = 64, /* the widest vector, and the alignment of a layer's arrays */
    LECTERN_GROUP = 64,        /* random numbers come this many at a time */
    LECTERN_MAX_DEGREE = 20,   /* of a polynomial activation */
};

typedef enum { LECTERN_DOUBLE, LECTERN_SINGLE } lectern_precision;

/* The sum of coefficients[k] u^k over k < terms. */
typedef struct {
    size_t terms;
    double coefficients[LECTERN_MAX_DEGREE + 1];
} lectern_polynomial;

/* A layer's weights form a matrix whose rows are padded with zeros to whole vectors. There is a
 * row for each input, or, where that would leave many lanes empty, a row for each unit. */
typedef struct {
    size_t inputs, units;
    lectern_activation activation;
    bool biased, row_per_unit;
    size_t rows, stride;
    void *weights, *biases;
    /* What a training step leaves behind, one number for each unit. */
    void *values[2];                      /* outputs, for this example and the one before in turn */
    void *slopes;                         /* derivatives of the activation */
    void *deltas;                         /* derivatives of the loss by the summed input */
    void *steps;                          /* the deltas times minus the rate */
    const lectern_polynomial *polynomial; /* if that is the activation */
} lectern_layer;

/* The distances in `weights` from one unit to the next, and from one input to the next. */
static inline size_t lectern_unit_stride(const lectern_layer *layer) {
    return layer->row_per_unit ? layer->stride : 1;
}

static inline size_t lectern_input_stride(const lectern_layer *layer) {
    return layer->row_per_unit ? 1 : layer->stride;
}

/* How one layer learns. The velocities are laid out as its weights and biases are, and are needed
 * only with momentum. A rate of zero freezes the layer. */
typedef struct {
    double rate, momentum, weight_decay;
    void *weight_velocity, *bias_velocity;
} lectern_descent;

/* Rows order[0], ..., order[count - 1] of two unpadded matrices. */
typedef struct {
    const void *inputs, *targets;
    const uint32_t *order;
    size_t count;
    lectern_loss loss;
    const double
        *rate_factors; /* for online steps: one for each example, or nullptr for all ones */
} lectern_examples;

/* Sums over outputs z and targets y. */
typedef struct {
    double absolute; /* |z - y| */
    double squared;  /* (z - y)^2 */
    double output;   /* z */
} lectern_residuals;

/* What a network gave for some examples, and what it should have given: two unpadded matrices. */
typedef struct {
    void *outputs;
    const void *targets;
    size_t rows, columns;
    void *scratch[2]; /* aligned, each of `lanes` padded rows; for a loss, twice as many */
} lectern_answers;

/* How numbers stand for classes. */
typedef struct {
    bool exclusive;   /* an example has one class, that of its largest number */
    double threshold; /* or else each number says yes above this, and no below it */
} lectern_classes;

/* What there may be among targets. */
enum {
    LECTERN_HAS_MINUS_ONE = 1,
    LECTERN_HAS_FRACTION = 2, /* at least 0, and below 1 */
    LECTERN_HAS_OTHER = 4,    /* none of those, nor 1 */
    LECTERN_HAS_LABELS = 8,   /* a row that neither has just one yes nor is a distribution */
};

/* The name of a random stream: Philox's key and the upper half of its counter. */
typedef struct {
    uint32_t word[4];
} lectern_key;

/* The bounds for a series of random whole numbers. If they rise, they go up by one from `first` to
 * `most`, and then start again from 1. If not, all are `first`. They must be below 2^31. */
typedef struct {
    uint32_t first, most;
    bool rises;
} lectern_bounds;

typedef enum {
    LECTERN_NORMAL,
    LECTERN_BINARY,  /* -1 or 1 */
    LECTERN_UNIFORM, /* between -1 and 1 */
} lectern_distribution;

/* Takes draws as rows, and makes each its column's scale times itself, plus its row's centre. The
 * kernel reads up to a vector before the scales and each centre. */
typedef struct {
    size_t columns;
    const void *scales;
    const void *centres[LECTERN_GROUP + 1]; /* for each row that the groups reach, and one more */
} lectern_spread;

/* Row r of a square result gains the sum over k < terms of factors[r][k] times row k of `rows`. */
typedef struct {
    size_t terms;
    const void *factors;
    size_t factor_row_stride, factor_term_stride;
    const void *rows;
    void *result;
    size_t stride; /* of both `rows` and `result` */
} lectern_products;

/* These are in batch.h. */
typedef struct lectern_slab lectern_slab;
typedef struct lectern_batch_plan lectern_batch_plan;
typedef struct lectern_share lectern_share;
typedef struct lectern_step lectern_step;

typedef struct lectern_curvature lectern_curvature; /* in curvature.h */
typedef struct lectern_lanes lectern_lanes;         /* in lanes.h */

typedef struct {
    const char *name;
    bool fuses; /* whether it has fused multiply-adds; all that have them give the same bits */
    lectern_precision precision;
    size_t real_bytes, lanes;
    size_t tile; /* the number of examples that `predict` takes at once */

    /* One backprop step for each example, in order. The weights come out the same however the
     * examples are divided between calls. Returns the number of steps made, which is short only if
     * the network diverged: a unit's summed input grew too large to square. After a single step
     * values[0] and deltas are those of its example, provided that every layer is frozen. */
    size_t (*train)(const lectern_layer *layers, const lectern_descent *descent, size_t depth,
                    const lectern_examples *examples);

    /* The same steps for a run in each lane. With a `count` of 0 it only takes a first example
     * forward. Each step then takes the present example back, and the next one forward. It stops
     * after a step whose next example overflows in some lane, and returns the number of steps. */
    size_t (*train_lanes)(lectern_lanes *teams, size_t team_count, size_t count);

    /* For these three, the caller flushes subnormal numbers.
     *
     * Takes a slab's examples forward and back. Only one slab at a time may have few examples, as
     * it may then use the layers' own arrays. */
    void (*backpropagate)(const lectern_batch_plan *plan, lectern_slab *slab);

    /* Adds some slabs to a share of the gradient. A batch's first slab starts it afresh. If there
     * is a `step`, that share of the weights takes it as soon as each part is known. */
    void (*accumulate)(const lectern_batch_plan *plan, const lectern_slab *slabs, size_t count,
                       const lectern_share *share, const lectern_step *step);

    /* Changes the weights and biases by the gradient. */
    void (*step)(const lectern_batch_plan *plan, const lectern_step *step);

    /* For each of a layer's inputs, the first sums its weights times their derivatives, and the
     * second multiplies its weights by a factor. Both lists are padded to the widest vector. */
    void (*weigh_inputs)(const lectern_layer *layer, const void *gradient, void *products);
    void (*scale_inputs)(const lectern_layer *layer, const void *factors);

    /* Adds up to `tile` examples to a result. They are the first rows, whatever their order. */
    void (*curve)(const lectern_curvature *curvature, const lectern_examples *examples);

    /* Fills each layer's values[0] for one input. */
    void (*forward)(const lectern_layer *layers, size_t depth, const void *input);

    /* The outputs for `count` rows of inputs. A row's result does not depend on the other rows.
     * `scratch` is two aligned arrays, each of `tile` times the widest padded layer. */
    void (*predict)(const lectern_layer *layers, size_t depth, const void *inputs, size_t count,
                    void *outputs, void *const scratch[2]);

    /* Adds `count` outputs and targets to the sums. */
    void (*compare)(const void *outputs, const void *targets, size_t count,
                    lectern_residuals *sums);

    /* Returns `sum` plus each example's loss, added in order. The answers hold the summed inputs of
     * the last layer in place of its outputs; `to_outputs` then replaces them with those. */
    double (*add_losses)(const lectern_answers *answers, const lectern_layer *layer,
                         lectern_loss loss, bool to_outputs, double sum);

    /* The number of examples whose outputs give their class, or all of their labels. A tie is
     * wrong. It is NaN if an output is not finite. */
    double (*count_right)(const lectern_answers *answers, lectern_classes classes);

    /* The flags for `rows` rows of targets. `scratch` is as one of those in lectern_answers. */
    unsigned (*survey)(const void *targets, size_t rows, size_t columns, void *scratch);

    /* One Householder reflection of a row that stands on a block of `rows` numbers to a column, a
     * multiple of 64. It moves the length of the block's first column into the row. */
    void (*reflect)(void *top_row, void *block, size_t rows, size_t columns);

    /* These two touch no number past `count`. The second makes base + factor * change, and its
     * result may be in the place of either. */
    double (*dot)(const void *left, const void *right, size_t count);
    void (*combine)(void *result, const void *base, double factor, const void *change,
                    size_t count);

    /* Does the rows from `first` to before `end`, as far as the vector that holds column end - 1.
     */
    void (*add_products)(const lectern_products *products, size_t first, size_t end);

    /* Groups first, first + 1, ... of a stream's random words, the same on every kernel. */
    void (*words)(lectern_key key, uint64_t first, size_t groups, uint32_t *words);

    /* Each pair of those words gives a whole number below its bound. */
    void (*indices)(lectern_key key, uint64_t first, size_t groups, lectern_bounds bounds,
                    uint32_t *indices);

    /* Groups of a stream's draws. The two precisions give the same draws, but for rounding.
     * `spread` is for normal draws, and may be nullptr. */
    void (*draw)(lectern_key key, lectern_distribution distribution, uint64_t first, size_t groups,
                 const lectern_spread *spread, void *draws);

    /* Does `rounds` rounds of independent multiply-adds and returns how many it did in all. */
    double (*peak)(size_t rounds);
} lectern_kernel;

/* The instruction sets that this processor can run, best first, then nullptr. */
const char *lectern_kernel_available(size_t index);

/* The kernel for an instruction set, or the best one if `name` is nullptr. Returns nullptr if this
 * processor cannot run it. */
const lectern_kernel *lectern_kernel_find(const char *name, lectern_precision precision);

#endif
