/* Random streams. A key names a stream, and keys derive from one another by hashing, so streams
 * form a tree in which no draw depends on any other. */
#ifndef LECTERN_CORE_RNG_H
#define LECTERN_CORE_RNG_H

#include "core/host.h"
#include "kernel/kernel.h"

/* Carries a 128-bit digest on over more bytes. */
lectern_key lectern_digest(lectern_key digest, const void *bytes, size_t length);

/* The key of the child that these bytes name. */
lectern_key lectern_key_child(lectern_key parent, const void *bytes, size_t length);
lectern_key lectern_key_named(lectern_key parent, const char *name);
lectern_key lectern_key_numbered(lectern_key parent, uint64_t number);

/* Reads a stream one draw at a time. `position` may be set freely; the rest is a cache. */
typedef struct {
    const lectern_kernel *kernel; /* of either precision */
    lectern_key key;
    uint64_t position;
    uint64_t words_group, normals_group; /* what is cached, plus one */
    uint32_t words[LECTERN_GROUP];
    double normals[LECTERN_GROUP];
} lectern_rng;

void lectern_rng_start(lectern_rng *rng, const lectern_kernel *kernel, lectern_key key);

static inline uint64_t lectern_rng_bits(lectern_rng *rng) {
    const uint64_t word = 2 * rng->position++, group = word / LECTERN_GROUP;
    if (rng->words_group != group + 1) {
        rng->kernel->words(rng->key, group, 1, rng->words);
        rng->words_group = group + 1;
    }
    const uint32_t *pair = rng->words + word % LECTERN_GROUP;
    return (uint64_t)pair[1] << 32 | pair[0];
}

/* From 0 up to but not including 1. */
static inline double lectern_rng_uniform(lectern_rng *rng) {
    return (double)(int64_t)(lectern_rng_bits(rng) >> 11) * 0x1p-53;
}

/* From 0 to count - 1 in exactly one draw, with a bias of at most count / 2^53. */
static inline uint32_t lectern_rng_index(lectern_rng *rng, uint32_t count) {
    return (uint32_t)(lectern_rng_uniform(rng) * count);
}

/* From 0 to `max`, without bias. */
uint64_t lectern_rng_integer(lectern_rng *rng, uint64_t max);

double lectern_rng_normal(lectern_rng *rng);

/* The same as that many calls of lectern_rng_index. */
void lectern_rng_indices(lectern_rng *rng, lectern_bounds bounds, size_t count, uint32_t *indices);

/* Fills in `count` random orders of 0, ..., length - 1, with one draw for each place. It polls the
 * host. */
void lectern_rng_shuffle(lectern_host *host, lectern_rng *rng, uint32_t length, size_t count,
                         uint32_t *orders);

#endif
