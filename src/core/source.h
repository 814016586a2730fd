/* Where a trainer's examples come from: a dataset in some order, or a teacher's stream.
 *
 * An example is a function of the key and its own number. A source makes them a
 * window at a time, and the window is only a cache. */
#ifndef LECTERN_CORE_SOURCE_H
#define LECTERN_CORE_SOURCE_H

#include "core/teacher.h"

typedef struct lectern_source lectern_source;

typedef struct {
    const char *name;
    /* Sets the window's length, and makes room for its examples. Fails if the network cannot take
     * them. */
    void (*prepare)(lectern_host *host, lectern_source *source, const lectern_network *net);
    /* Fills the window for the examples from its `first` on. */
    void (*fill)(lectern_host *host, lectern_source *source);
} lectern_source_kind;

/* The orders of a dataset: the default first, and an entry without a name last. */
extern const lectern_source_kind LECTERN_ORDERS[];
enum { LECTERN_SHUFFLED, LECTERN_WITH_REPLACEMENT, LECTERN_FIXED };
extern const lectern_source_kind LECTERN_STREAM;

struct lectern_source {
    const lectern_source_kind *kind;
    const lectern_dataset *data;    /* for an order, in the network's precision */
    const lectern_teacher *teacher; /* for a stream */
    lectern_key key;                /* may be set between calls */
    /* Example first + i is row order[i] of `examples`, for i < length. */
    struct {
        bool ready;
        lectern_key key;
        uint64_t first, teacher_revision;
        size_t length;
        uint32_t *order;
        lectern_dataset examples, drawn; /* `drawn` is in the teacher's precision */
    } window;
};

/* Some of the source's examples, by their numbers. */
typedef struct {
    uint64_t first, count;
} lectern_span;

/* The example `first` and some that follow it, at most `max_count` in all. */
lectern_examples lectern_source_examples(lectern_host *host, lectern_source *source, uint64_t first,
                                         uint64_t max_count);

/* Where examples from several windows come together. */
typedef struct {
    uint32_t *order;
    lectern_dataset examples; /* for a stream */
} lectern_source_room;

lectern_source_room lectern_source_room_new(lectern_host *host, const lectern_source *source,
                                            size_t count);

/* Exactly `count` examples from `first` on, for which there must be room. */
lectern_examples lectern_source_gather(lectern_host *host, lectern_source *source, uint64_t first,
                                       size_t count, const lectern_source_room *room);

#endif
