#include "core/rng.h"

#include "core/host.h"

#include "core/real.h"

#include <Random123/philox.h>
#include <string.h>

/* One round of a Davies-Meyer hash, with Philox as the cipher. */
static inline lectern_key absorb(lectern_key state, uint64_t chunk) {
    philox4x32_ctr_t plain = {{state.word[0], state.word[1], state.word[2], state.word[3]}};
    philox4x32_key_t lock = {{(uint32_t)chunk, (uint32_t)(chunk >> 32)}};
    philox4x32_ctr_t cipher = philox4x32(plain, lock);
    for (int i = 0; i < 4; i++) state.word[i] ^= cipher.v[i];
    return state;
}

lectern_key lectern_key_child(lectern_key parent, const void *bytes, size_t length) {
    lectern_key key = absorb(parent, length);
    for (size_t done = 0; done < length; done += 8) {
        uint64_t chunk = 0;
        memcpy(&chunk, (const char *)bytes + done, length - done < 8 ? length - done : 8);
        key = absorb(key, chunk);
    }
    return key;
}

/* Each round waits for the one before, so several chains take turns, and are combined at the end.
 */
lectern_key lectern_digest(lectern_key digest, const void *bytes, size_t length) {
    enum { CHAINS = 8 };
    uint64_t chunks[CHAINS];
    if (length < 4 * sizeof chunks) return lectern_key_child(digest, bytes, length);
    lectern_key chains[CHAINS];
    for (size_t c = 0; c < CHAINS; c++) chains[c] = lectern_key_numbered(digest, c);
    const char *next = bytes;
    for (; length >= sizeof chunks; length -= sizeof chunks, next += sizeof chunks) {
        memcpy(chunks, next, sizeof chunks);
        for (size_t c = 0; c < CHAINS; c++) chains[c] = absorb(chains[c], chunks[c]);
    }
    return lectern_key_child(lectern_key_child(digest, chains, sizeof chains), next, length);
}

lectern_key lectern_key_named(lectern_key parent, const char *name) {
    return lectern_key_child(parent, name, strlen(name));
}

lectern_key lectern_key_numbered(lectern_key parent, uint64_t number) {
    return absorb(absorb(parent, UINT64_MAX), number); /* no string is that long */
}

void lectern_rng_start(lectern_rng *rng, const lectern_kernel *kernel, lectern_key key) {
    rng->kernel = kernel;
    rng->key = key;
    rng->position = rng->words_group = rng->normals_group = 0;
}

uint64_t lectern_rng_integer(lectern_rng *rng, uint64_t max) {
    const uint64_t mask = max ? UINT64_MAX >> __builtin_clzll(max) : 0;
    uint64_t draw;
    do draw = lectern_rng_bits(rng) & mask;
    while (draw > max);
    return draw;
}

double lectern_rng_normal(lectern_rng *rng) {
    const uint64_t position = rng->position++, group = position / LECTERN_GROUP;
    if (rng->normals_group != group + 1) {
        lectern_doubles(rng->kernel)->draw(rng->key, LECTERN_NORMAL, group, 1, rng->normals);
        rng->normals_group = group + 1;
    }
    return rng->normals[position % LECTERN_GROUP];
}

enum { DRAWS_IN_GROUP = LECTERN_GROUP / 2, MAX_PLACES = 8 * DRAWS_IN_GROUP };

/* Draws the places for up to `count` newcomers from number `first` on. Returns how many it drew. */
static size_t draw_places(lectern_rng *rng, uint32_t first, size_t count, uint32_t *places) {
    const size_t groups = lectern_min(count, MAX_PLACES) / DRAWS_IN_GROUP;
    const size_t left_in_group = DRAWS_IN_GROUP - rng->position % DRAWS_IN_GROUP;
    if (groups > 0 && left_in_group == DRAWS_IN_GROUP) { /* the same draws, in vectors */
        rng->kernel->places(rng->key, rng->position / DRAWS_IN_GROUP, groups, first + 1.0, places);
        rng->position += groups * DRAWS_IN_GROUP;
        return groups * DRAWS_IN_GROUP;
    }
    count = lectern_min(count, left_in_group);
    for (uint32_t i = 0; i < count; i++) places[i] = lectern_rng_index(rng, first + i + 1);
    return count;
}

void lectern_rng_shuffle(lectern_rng *rng, uint32_t *order, uint32_t from, uint32_t to) {
    for (uint32_t next = from; next < to;) {
        uint32_t places[MAX_PLACES];
        const size_t count = draw_places(rng, next, to - next, places);
        for (size_t i = 0; i < count; i++, next++) {
            order[next] = order[places[i]];
            order[places[i]] = next;
        }
    }
}
