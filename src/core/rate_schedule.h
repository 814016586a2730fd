/* Schedules, which multiply a trainer's rates by a factor that depends on its updates. */
#ifndef LECTERN_CORE_RATE_SCHEDULE_H
#define LECTERN_CORE_RATE_SCHEDULE_H

#include "core/host.h"

#include <stdint.h>

typedef struct lectern_rate_schedule lectern_rate_schedule;

typedef struct {
    const char *name;
    /* The factor for the update that follows `updates` others. It may call the host. */
    double (*factor)(lectern_host *host, const lectern_rate_schedule *schedule, uint64_t updates);
    bool sees_training; /* so that it cannot be asked ahead of time */
} lectern_rate_schedule_kind;

/* An entry without a name comes last. */
extern const lectern_rate_schedule_kind LECTERN_RATE_SCHEDULES[];

/* The factor rises evenly to 1 over the first `warmup` updates, and falls to 0 at `updates`. */
struct lectern_rate_schedule {
    const lectern_rate_schedule_kind *kind; /* nullptr for a constant rate */
    uint64_t updates, warmup;
};

#endif
