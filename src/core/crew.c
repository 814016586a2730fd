#include "core/crew.h"

#include "core/threads.h"

#include <string.h>

enum { WORK_IN_A_PIECE = 2000000 }; /* multiply-adds */

static size_t rows_in_a_piece(const lectern_network *net) {
    return lectern_round_up(WORK_IN_A_PIECE / net->size + 1, net->batch);
}

lectern_crew lectern_crew_for(lectern_host *host, const lectern_network *net, size_t rows) {
    const size_t threads = lectern_min(rows / rows_in_a_piece(net), lectern_thread_limit());
    if (threads < 2) return (lectern_crew){0};
    lectern_crew crew = {threads - 1, lectern_allocate(host, threads - 1, sizeof *crew.rooms)};
    const size_t scratch_bytes = (size_t)((char *)net->scratch[1] - (char *)net->scratch[0]);
    for (struct lectern_helper *room = crew.rooms; room < crew.rooms + crew.helpers; room++) {
        for (int i = 0; i < 2; i++) room->scratch[i] = lectern_allocate(host, 1, scratch_bytes);
        room->outputs =
            lectern_allocate(host, net->batch * net->output_count, net->kernel->real_bytes);
    }
    return crew;
}

typedef struct {
    lectern_crew crew;
    const lectern_network *net;
    size_t first, rows, rows_in_a_piece;
    lectern_piece_work *work;
    void *context;
} crew_round;

static void work_on_piece(void *context, size_t number) {
    const crew_round *r = context;
    const size_t first = r->first + number * r->rows_in_a_piece;
    lectern_piece piece = {r->net, first, lectern_min(first + r->rows_in_a_piece, r->rows), number};
    lectern_network copy;
    if (number > 0) {
        const struct lectern_helper *room = &r->crew.rooms[number - 1];
        copy = *r->net;
        memcpy(copy.scratch, room->scratch, sizeof copy.scratch);
        copy.outputs = room->outputs;
        piece.net = &copy;
    }
    r->work(r->context, &piece);
}

size_t lectern_crew_round(lectern_host *host, lectern_crew crew, const lectern_network *net,
                          size_t *done, size_t rows, lectern_piece_work *work, void *context) {
    host->poll(host);
    crew_round r = {crew, net, *done, rows, rows_in_a_piece(net), work, context};
    size_t pieces = 0;
    for (; pieces <= crew.helpers && *done < rows; pieces++) *done += r.rows_in_a_piece;
    lectern_in_parallel(pieces, pieces, work_on_piece, &r);
    return pieces;
}
