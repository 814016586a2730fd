/* Which runs can train side by side, and which of those gain by it. This only decides speed. */
#ifndef LECTERN_CORE_COMPANY_H
#define LECTERN_CORE_COMPANY_H

#include "core/scout.h"
#include "kernel/lanes.h"

/* The runs for the lanes of one set of vectors. */
typedef struct {
    size_t count;
    size_t members[LECTERN_MAX_LANES];    /* places in the list that it was chosen from */
    size_t sizes[LECTERN_MAX_LAYERS + 1]; /* the greatest of each layer */
} lectern_team;

/* Small teams take turns, so that one works while another waits for its results. */
typedef struct {
    size_t team_count;
    lectern_team teams[LECTERN_MAX_TEAMS];
    bool is_snug; /* there is room for no more, and little goes to padding */
} lectern_company;

/* The estimated seconds for one of a trainer's updates alone, and those saved if all the lanes have
 * its like. */
double lectern_seconds_alone(const lectern_trainer *trainer);
double lectern_seconds_saved(const lectern_trainer *trainer);

/* The company for the scout at `leader`, which is its first member, and its only one if that is
 * quickest. Unless it is nullptr, a scout in the list must not be done. */
lectern_company lectern_choose_company(lectern_scout *const *scouts, size_t count, size_t leader);

#endif
