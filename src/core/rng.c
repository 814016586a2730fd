#include "core/rng.h"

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
    enum { CHAINS = 8, ROUND = CHAINS * sizeof(uint64_t) /* bytes */ };
    uint64_t chunks[CHAINS];
    if (length < (size_t)4 * ROUND) return lectern_key_child(digest, bytes, length);
    lectern_key chains[CHAINS];
    for (size_t c = 0; c < CHAINS; c++) chains[c] = lectern_key_numbered(digest, c);
    const char *next = bytes;
    for (; length >= ROUND; length -= ROUND, next += ROUND) {
        memcpy(chunks, next, ROUND);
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
        lectern_doubles(rng->kernel)
            ->draw(rng->key, LECTERN_NORMAL, group, 1, nullptr, rng->normals);
        rng->normals_group = group + 1;
    }
    return rng->normals[position % LECTERN_GROUP];
}

/* The bounds that hold `draws` later, or earlier if that is negative. */
static lectern_bounds moved(lectern_bounds bounds, int64_t draws) {
    const int64_t most = bounds.most;
    if (bounds.rises)
        bounds.first = (uint32_t)((bounds.first - 1 + draws % most + most) % most + 1);
    return bounds;
}

void lectern_rng_indices(lectern_rng *rng, lectern_bounds bounds, size_t count, uint32_t *indices) {
    enum { IN_GROUP = LECTERN_GROUP / 2, AT_ONCE = 32 * IN_GROUP };
    for (size_t done = 0; done < count;) { /* the kernel draws whole groups */
        uint32_t drawn[AT_ONCE];
        const size_t skipped = rng->position % IN_GROUP;
        const size_t taken = lectern_min(count - done, AT_ONCE - skipped);
        rng->kernel->indices(rng->key, rng->position / IN_GROUP,
                             (skipped + taken + IN_GROUP - 1) / IN_GROUP,
                             moved(bounds, (int64_t)done - (int64_t)skipped), drawn);
        memcpy(indices + done, drawn + skipped, taken * sizeof *drawn);
        rng->position += taken;
        done += taken;
    }
}

void lectern_rng_shuffle(lectern_host *host, lectern_rng *rng, uint32_t length, size_t count,
                         uint32_t *orders) {
    enum { SLICE = 1 << 16 };
    const size_t total = count * length;
    uint32_t *order = orders, next = 0;
    for (size_t done = 0; done < total;) {
        if (done) host->poll(host);
        const size_t end = lectern_min(done + SLICE, total);
        lectern_rng_indices(rng, (lectern_bounds){next + 1, length, true}, end - done,
                            orders + done);
        while (done < end) {
            const uint32_t last = (uint32_t)lectern_min(length, next + end - done);
            done += last - next;
            for (; next < last;
                 next++) { /* each newcomer takes a random place, whose holder moves up */
                const uint32_t place = order[next];
                order[next] = order[place];
                order[place] = next;
            }
            if (next < length) continue;
            order += length;
            next = 0;
        }
    }
}
