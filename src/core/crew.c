#include "core/crew.h"

#include "core/threads.h"

enum { WORK_IN_A_PIECE = 2000000 }; /* multiply-adds */

typedef struct {
    size_t first, rows, rows_in_a_piece, threads;
    char *workspace; /* each piece's scratch and outputs in turn */
    size_t scratch_bytes, piece_bytes;
    lectern_piece_work *work;
    void *context;
} crew_round;

static void work_on_piece(void *context, size_t number) {
    const crew_round *r = context;
    const size_t first = r->first + number * r->rows_in_a_piece;
    char *own = r->workspace + number * r->piece_bytes;
    r->work(r->context, &(lectern_piece){.first = first,
                                         .end = lectern_min(first + r->rows_in_a_piece, r->rows),
                                         .number = number,
                                         .is_alone = r->threads == 1,
                                         .scratch = {own, own + r->scratch_bytes},
                                         .outputs = own + 2 * r->scratch_bytes});
}

size_t lectern_crew_round(lectern_host *host, const lectern_network *net, size_t *done, size_t rows,
                          lectern_piece_work *work, void *context) {
    const lectern_kernel *kernel = net->kernel;
    crew_round r = {*done, rows, .rows_in_a_piece = rows, 1, .work = work, context};
    if (rows * net->size > WORK_IN_A_PIECE) {
        r.rows_in_a_piece = lectern_round_up(WORK_IN_A_PIECE / net->size + 1, net->batch);
        r.threads = lectern_min(lectern_max(rows / r.rows_in_a_piece, 1), lectern_thread_limit());
    }
    const size_t output_bytes = net->batch * net->output_count * kernel->real_bytes;
    r.scratch_bytes = kernel->tile * net->widest * kernel->real_bytes;
    r.piece_bytes = 2 * r.scratch_bytes + output_bytes + LECTERN_VECTOR_BYTES;
    host->poll(host);
    r.workspace = lectern_workspace(host, r.threads * r.piece_bytes);
    size_t pieces = 0;
    for (; pieces < r.threads && *done < rows; pieces++) *done += r.rows_in_a_piece;
    lectern_in_parallel(pieces, pieces, work_on_piece, &r);
    return pieces;
}
