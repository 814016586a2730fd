/* Probes, which measure a network without changing it. */
#ifndef LECTERN_CORE_PROBE_H
#define LECTERN_CORE_PROBE_H

#include "core/inputs.h"
#include "core/measure.h"

/* What to measure, as plain data. */
typedef struct {
    size_t kind;                 /* its place in LECTERN_PROBES */
    size_t count;                /* of the numbers in a reading */
    lectern_measuring measuring; /* for the kind that takes measures */
} lectern_probe;

/* What to measure it on. The datasets have the network's precision. */
typedef struct {
    lectern_network *network;
    const lectern_network *teacher;
    const lectern_inputs *inputs; /* the teacher's, or nullptr */
    const lectern_dataset *data, *held_out;
    const lectern_dataset *training; /* what the network learns from, if that is not `data` */
    lectern_array memory;            /* what one reading leaves for the next */
    double *scratch;
} lectern_subject;

typedef struct {
    const char *name;
    /* For an RMS error that stopping rules may follow: "train" or "validation". */
    const char *role;
    /* For a number that users see as a word. It gives nullptr for none. */
    const char *(*word)(double value);
} lectern_probe_column;

typedef struct {
    const char *name;
    /* Ends with an entry without a name. It is nullptr if the names depend on the subject. */
    const lectern_probe_column *columns;
    /* Sets the probe's count, and the subject's memory and scratch. Fails if the subject
     * lacks something or does not suit. */
    void (*start)(lectern_host *host, lectern_probe *probe, lectern_subject *subject);
    /* Returns why some of the values are NaN, if it knows. */
    lectern_cause (*read)(lectern_host *host, const lectern_probe *probe,
                          const lectern_subject *subject, double *values);
} lectern_probe_kind;

/* Every kind, and then nullptr. */
extern const lectern_probe_kind *const LECTERN_PROBES[];

#endif
