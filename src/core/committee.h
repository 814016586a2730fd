/* The exact error on Gaussian inputs, for networks with one hidden layer and one linear output, or
 * with no hidden layer.
 *
 * The K units of the student's first layer and the teacher's M are numbered together, the student's
 * first. `covariance` is that of their summed inputs, [[Q, R], [R', T]]. `output` holds the
 * student's v and then the teacher's A, which are ones without a hidden layer. */
#ifndef LECTERN_CORE_COMMITTEE_H
#define LECTERN_CORE_COMMITTEE_H

#include "core/probe.h"

enum { LECTERN_MAX_COMMITTEE = 1000 }; /* units in either network */

typedef struct {
    size_t students, size; /* K, and K + M */
    double *covariance, *output;
    lectern_activation activations[2]; /* the student's and the teacher's */
    enum {
        LECTERN_ONE_OUTPUT,   /* each network adds up its units */
        LECTERN_UNIT_BY_UNIT, /* each unit is an output */
        LECTERN_SIGNS,        /* the teacher is a perceptron, and only the student's sign counts */
    } comparison;
} lectern_committee;

/* All zeros. Fails past the limit above. */
lectern_committee lectern_committee_new(lectern_host *host, size_t students, size_t teachers);

/* Measures the first layers of a subject's network and teacher, and their first outputs. Fails
 * unless they have the same inputs. */
lectern_committee lectern_committee_of(lectern_host *host, const lectern_subject *subject);

/* Fails, saying why, unless the formula covers the networks. */
void lectern_committee_check(lectern_host *host, const lectern_subject *subject);

static inline double lectern_committee_at(const lectern_committee *c, size_t a, size_t b) {
    return c->covariance[a * c->size + b];
}

/* A unit's share in the teacher's output minus the student's. */
static inline double lectern_committee_sign(const lectern_committee *c, size_t a) {
    return a < c->students ? -c->output[a] : c->output[a];
}

/* The Gaussian mean of the product of two units' outputs. */
double lectern_committee_product(const lectern_committee *c, size_t a, size_t b);

/* Half the mean square difference of the two networks, or for signs the share that differ. */
double lectern_committee_error(const lectern_committee *c);

/* The error, the upper triangle of Q, R and the upper triangle of T, each row after row; then v. */
size_t lectern_committee_value_count(const lectern_committee *c);
void lectern_committee_values(const lectern_committee *c, double *values);

/* Gives those values for a network and a teacher. Fails, at the start or at a reading, as `check`
 * does. */
extern const lectern_probe_kind LECTERN_COMMITTEE_PROBE;

#endif
