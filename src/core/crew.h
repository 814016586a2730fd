/* Threads that share the rows on which a network is evaluated. */
#ifndef LECTERN_CORE_CREW_H
#define LECTERN_CORE_CREW_H

#include "core/network.h"

/* Room for more threads than the caller's to evaluate a network. All zeros is a crew of one. */
typedef struct {
    size_t helpers;
    struct lectern_helper {
        void *scratch[2], *outputs;
    } * rooms;
} lectern_crew;

/* With as many helpers as pay for so many rows. */
lectern_crew lectern_crew_for(lectern_host *host, const lectern_network *net, size_t rows);

/* Rows are evaluated in pieces, whose length depends on the network alone. */
typedef struct {
    const lectern_network *net; /* with scratch and outputs that no other thread is using */
    size_t first, end;          /* rows */
    size_t number;              /* in its round */
} lectern_piece;

typedef void lectern_piece_work(void *context, const lectern_piece *piece);

/* Calls `work` for the next pieces, one on each thread, and moves `done` past their rows. Returns
 * how many pieces that was. */
size_t lectern_crew_round(lectern_host *host, lectern_crew crew, const lectern_network *net,
                          size_t *done, size_t rows, lectern_piece_work *work, void *context);

#endif
