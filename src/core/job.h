/* A run as a job: when to measure, what to measure, and how far it has come.
 *
 * A job is one block of memory without callbacks or addresses, so a copy of its bytes is the same
 * job. The trainer and the subjects that it works on are given at each call. */
#ifndef LECTERN_CORE_JOB_H
#define LECTERN_CORE_JOB_H

#include "core/probe.h"
#include "core/scout.h"

/* All times are updates since the trainer's start. */
typedef struct {
    uint64_t first, last;
    /* Measure at each multiple of this after `first`, and at `last`. If it is 0, measure at the
     * listed times instead. */
    uint64_t every;
} lectern_schedule;

typedef struct {
    size_t bytes; /* of the whole job */
    lectern_schedule schedule;
    uint64_t time_count, next_time; /* the schedule's measurements, and the number of the next */
    uint64_t measured_until;        /* one more than the time of the last row, or 0 */
    size_t probe_count, width;      /* `width` is the number of values in a row */
    lectern_probe probes[];         /* and after them any listed times */
} lectern_job;

/* A job without probes. `times` must rise, and those outside the schedule are passed over. */
lectern_job *lectern_job_new(lectern_host *host, lectern_schedule schedule, const uint64_t *times,
                             size_t count);

/* A copy of the job with one more probe. */
lectern_job *lectern_job_with(lectern_host *host, const lectern_job *job, lectern_probe probe);

/* The time of the measurement with this number, from 0. */
uint64_t lectern_job_time(const lectern_job *job, uint64_t number);

/* Gives a scout, whose trail has been followed to its end, a new one that goes at most to `until`.
 */
void lectern_job_plan(const lectern_job *job, lectern_scout *scout, uint64_t until);

typedef struct {
    enum {
        LECTERN_TRAINING,
        LECTERN_MEASURED,
        LECTERN_FINISHED,
        LECTERN_CONVERGED,
        LECTERN_DIVERGED
    } event;
    lectern_cause cause; /* why a measured row has NaN in it, if a probe knows */
} lectern_progress;

/* Trains up to the next measurement and fills `row`, or to the end, or else for some milliseconds.
 * There is a subject for each probe. If it is given a scout, which must have a
 * checkpoint ahead, it jumps there in place of training. */
lectern_progress lectern_job_advance(lectern_host *host, lectern_job *job, lectern_trainer *trainer,
                                     lectern_scout *scout, const lectern_subject *subjects,
                                     double *row);

#endif
