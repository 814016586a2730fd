/* Optimisers, which make one update from one batch. */
#ifndef LECTERN_CORE_OPTIMIZER_H
#define LECTERN_CORE_OPTIMIZER_H

#include "core/host.h"

enum { LECTERN_MAX_SETTINGS = 4, LECTERN_MAX_BLOCKS = 2 };

typedef struct lectern_trainer lectern_trainer;

typedef enum {
    LECTERN_UPDATED,
    LECTERN_OVERFLOWED,
    LECTERN_AT_MINIMUM, /* no step lowers the loss, so none was made */
} lectern_outcome;

/* The values from `min` to `max`, and how a message puts that. */
typedef struct {
    double min, max;
    bool whole;
    const char *words;
} lectern_range;

typedef struct {
    const char *name;
    double usual;
    const lectern_range *range;
} lectern_setting;

/* What an optimiser can be combined with. */
enum {
    LECTERN_TAKES_MOMENTUM = 1,
    LECTERN_TAKES_SCHEDULE = 2,
    LECTERN_TAKES_NOISE =
        4, /* a loss that differs between updates: dropout, streams, small batches */
};

typedef struct {
    const char *name;
    lectern_setting settings[LECTERN_MAX_SETTINGS + 1]; /* up to one without a name */
    double usual_rate;                                  /* to suggest; 0 if it takes no rate */
    unsigned takes;
    bool rate_starts_it;   /* a new rate makes it forget what it knew of that layer */
    bool wants_full_batch; /* unless the user says otherwise */
    /* The names of the blocks, laid out as the network's parameters, that it keeps. */
    const char *blocks[LECTERN_MAX_BLOCKS];
    /* May be nullptr. Fails if the trainer does not suit, and makes its `memory` and `scratch`. */
    void (*start)(lectern_host *host, lectern_trainer *trainer);
    /* Fails on a rate that it could not use. It may be nullptr. */
    void (*check_rate)(lectern_host *host, const lectern_trainer *trainer, double rate);
    /* Makes the next update, without counting it. If the host interrupts it, nothing has changed.
     */
    lectern_outcome (*update)(lectern_host *host, lectern_trainer *trainer);
} lectern_optimizer;

/* Plain descent comes first, and an entry without a name last. */
extern const lectern_optimizer LECTERN_OPTIMIZERS[];

#endif
