/* Ways to say in one number how far outputs are from targets. */
#ifndef LECTERN_CORE_MEASURE_H
#define LECTERN_CORE_MEASURE_H

#include "core/network.h"

/* What one pass over the data adds up. The first is over all outputs, and the rest over examples.
 */
typedef struct {
    lectern_residuals residuals;
    double loss, cross_entropy, right;
    double outputs, examples; /* how many */
} lectern_totals;

/* The flags that ask for each of those sums. */
enum {
    LECTERN_SUM_RESIDUALS = 1,
    LECTERN_SUM_LOSS = 2,
    LECTERN_SUM_CROSS_ENTROPY = 4,
    LECTERN_SUM_RIGHT = 8,
};

typedef struct {
    const char *name, *label; /* the label is for an axis */
    double (*of)(const lectern_totals *totals);
    unsigned needs;
    bool is_root;          /* of a mean, as an RMS error is */
    bool is_share;         /* of the examples, so that it moves in steps */
    bool higher_is_better; /* then it is a share, and one minus it is an error */
} lectern_measure;

/* Of several measures, a stopping rule follows the one that comes first here. An entry without a
 * name comes last. */
extern const lectern_measure LECTERN_MEASURES[];
enum { LECTERN_LOSS_MEASURE = 0, LECTERN_DEFAULT_MEASURE = 2, LECTERN_MEASURE_COUNT = 7 };

/* The measures to take in one pass, as plain data. */
typedef struct {
    /* The caller sets these. */
    size_t count;
    uint8_t measures[LECTERN_MEASURE_COUNT]; /* places in LECTERN_MEASURES */
    bool has_loss;                           /* only a trainer has one */
    lectern_loss loss;

    unsigned needs;
    lectern_classes classes;
} lectern_measuring;

/* Completes `measuring` for a network and a dataset in its precision, or fails if they do not suit
 * it. `training` is the set that the network learns from, or nullptr. */
void lectern_measuring_start(lectern_host *host, lectern_measuring *measuring,
                             const lectern_network *net, const lectern_dataset *data,
                             const lectern_dataset *training);

/* Fills one value for each measure. It has the same bits on any number of cores. */
void lectern_network_measure(lectern_host *host, const lectern_network *net,
                             const lectern_dataset *data, const lectern_measuring *measuring,
                             double *values);

/* Means over the examples and outputs of a dataset of the network's shape and precision. */
lectern_residuals lectern_network_residuals(lectern_host *host, const lectern_network *net,
                                            const lectern_dataset *data);

/* One measure of two arrays of one shape and precision. Fails if that needs more than outputs. */
double lectern_array_measure(lectern_host *host, const lectern_measure *measure,
                             const lectern_array *outputs, const lectern_array *targets);

#endif
