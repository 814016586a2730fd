/* A scout is a copy of a trainer that runs ahead of it, and leaves a checkpoint at each time at
 * which the trainer will want to stop. The trainer then jumps from one checkpoint to the next, and
 * whatever it measures or decides there is just as if it had made the updates itself.
 *
 * So scouts can train side by side, and in another process, while nothing else about a run moves.
 */
#ifndef LECTERN_CORE_SCOUT_H
#define LECTERN_CORE_SCOUT_H

#include "core/trainer.h"

typedef struct {
    lectern_trainer trainer;
    /* The trail: the times of the checkpoints, and for each the weights and any velocity. */
    size_t capacity, planned, reached, followed;
    uint64_t *times;
    char *checkpoints;
    bool has_overflowed;
    /* The original as it was left by the last jump. If it has changed since, the trail is false. */
    uint64_t updates, revision;
} lectern_scout;

/* Whether a trainer can have one. It must be online SGD, with no schedule that needs the host. */
bool lectern_can_scout(const lectern_trainer *trainer);

/* The bytes of the examples, or of the teacher, that an independent scout copies. */
size_t lectern_scout_baggage(const lectern_trainer *trainer);

/* A scout with room for up to so many checkpoints, and an empty trail. If it is `independent`, it
 * uses no memory but what this host gives it. */
lectern_scout *lectern_scout_new(lectern_host *host, const lectern_trainer *trainer,
                                 uint64_t checkpoints, bool independent);

/* Whether the trainer is still as the scout last left it. */
bool lectern_scout_is_true(const lectern_scout *scout, const lectern_trainer *trainer);

static inline bool lectern_scout_is_done(const lectern_scout *scout) {
    return scout->reached == scout->planned;
}

/* Leaves the next checkpoint if it is due. If the scout has overflowed, it ends the trail here. */
void lectern_scout_arrive(lectern_scout *scout, bool overflowed);

/* Takes the trainer to the next checkpoint, which the scout must have reached. */
void lectern_scout_follow(lectern_scout *scout, lectern_trainer *trainer);

#endif
