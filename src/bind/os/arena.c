#include "bind/os/arena.h"

#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { ARENA_BYTES = 64 * 1024, MAX_OBJECT = 1024, ALIGNMENT = alignof(max_align_t) };

typedef struct {
    lua_Alloc other; /* the allocator for all that is not here */
    void *others_data;
    size_t used;
    alignas(ALIGNMENT) char bytes[ARENA_BYTES];
} arena;

/* What is freed here is not used again. */
static void *allocate(void *data, void *block, size_t old_size, size_t size) {
    arena *a = data;
    const bool is_ours = (uintptr_t)block - (uintptr_t)a->bytes < ARENA_BYTES;
    const bool fits = size > 0 && size <= MAX_OBJECT && a->used + size <= ARENA_BYTES;
    if (!is_ours && (block || !fits)) return a->other(a->others_data, block, old_size, size);
    if (size == 0) return NULL;
    void *fresh = a->bytes + a->used;
    if (fits)
        a->used += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    else
        fresh = a->other(a->others_data, NULL, 0, size);
    if (fresh && block) memcpy(fresh, block, old_size < size ? old_size : size);
    return fresh;
}

void bind_use_arena(lua_State *L) {
    arena *a = mmap(NULL, sizeof *a, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (a == MAP_FAILED) return;
    a->other = lua_getallocf(L, &a->others_data);
    lua_setallocf(L, allocate, a);
}
