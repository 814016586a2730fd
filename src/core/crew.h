/* Threads that share the rows on which a network is evaluated. */
#ifndef LECTERN_CORE_CREW_H
#define LECTERN_CORE_CREW_H

#include "core/network.h"

/* Rows are evaluated in pieces, whose length depends on the network alone. */
typedef struct {
    size_t first, end; /* rows */
    size_t number;     /* in its round */
    bool is_alone;     /* no other thread is at work, and the pieces come in order */
    /* The kernel's scratch, and room for the outputs of net->batch rows. Their content is any. */
    void *scratch[2], *outputs;
} lectern_piece;

typedef void lectern_piece_work(void *context, const lectern_piece *piece);

/* Calls `work` for the next pieces, one on each of as many threads as pay, and moves `done` past
 * their rows. Returns how many pieces that was. */
size_t lectern_crew_round(lectern_host *host, const lectern_network *net, size_t *done, size_t rows,
                          lectern_piece_work *work, void *context);

#endif
