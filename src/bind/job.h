/* Jobs as Lua objects. */
#ifndef LECTERN_BIND_JOB_H
#define LECTERN_BIND_JOB_H

#include "bind/trainer.h"
#include "core/job.h"

enum { BIND_MAX_HELD_ROWS = 64 };

/* The object keeps its "trainer", its monitors and its "columns". */
typedef struct {
    lectern_job *job;
    bind_trainer *trainer;
    lectern_subject *subjects; /* one for each probe */
    double *row;
    lua_Integer rows;
    /* The last rows wait here, as it is much quicker to fill Lua's lists one at a time. */
    struct {
        size_t count, capacity;
        uint64_t times[BIND_MAX_HELD_ROWS];
        double *values; /* `capacity` for each column */
    } held;
    int expected_rows;
    lua_Integer first_undefined; /* the first row with a NaN that a probe could explain, or 0 */
    lectern_cause cause;
    bool may_stop;
    /* From this update on, the job waits whenever it has no checkpoint to go to. */
    uint64_t waits_from;
    lectern_scout *scout; /* or nullptr */
} bind_job;

extern const bind_class BIND_JOB;

/* Makes the job train by itself from now on. */
static inline void bind_go_alone(bind_job *object) {
    object->scout = nullptr;
    object->waits_from = UINT64_MAX;
}

#endif
