/* A run: training, with measurements on the way. Its plan is plain data. */
#ifndef LECTERN_CORE_RUN_H
#define LECTERN_CORE_RUN_H

#include "core/trainer.h"

/* Something that measures a network without changing it, and gives `count` numbers. */
typedef struct lectern_probe lectern_probe;
struct lectern_probe {
    size_t count;
    void (*read)(lectern_host *host, lectern_probe *probe, double *values);
    const char *problem; /* why the last reading has NaN in it, if the probe knows */
};

/* The error on a dataset of the network's shape and precision. */
lectern_probe *lectern_error_probe(lectern_host *host, lectern_network *net,
                                   const lectern_dataset *data, lectern_measure measure);

typedef struct {
    uint64_t until; /* counts from the trainer's start, as all of these do */
    /* Measure at each multiple of `every` and at the end; or, if it is zero, at these counts,
     * which must rise. */
    uint64_t every;
    const uint64_t *at;
    size_t at_count;
    lectern_probe *const *probes;
    size_t probe_count;
    /* Takes the probes' values, and returns false to stop the run. */
    bool (*record)(lectern_host *host, const double *values);
} lectern_plan;

typedef enum { LECTERN_FINISHED, LECTERN_STOPPED, LECTERN_DIVERGED } lectern_ending;

lectern_ending lectern_run(lectern_host *host, lectern_trainer *trainer, const lectern_plan *plan);

#endif
