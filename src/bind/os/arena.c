#include "bind/os/arena.h"

#include "core/host.h"

#include <lauxlib.h>
#include <math.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = alignof(max_align_t), PAGES_AT_ONCE = 32 << 10 /* bytes */ };

/* It lies at the start of its own memory, from where all of these count. */
typedef struct {
    lua_Alloc other; /* the allocator for all that is not here */
    void *others_data;
    size_t bytes, used, present;
} arena;

static void *take(arena *a, size_t size) {
    void *fresh = (char *)a + a->used;
    a->used += lectern_round_up(size, ALIGNMENT);
    if (a->used > a->present) {
        const size_t end = lectern_round_up(a->used, PAGES_AT_ONCE);
        lectern_fault_in((char *)a + a->present, end - a->present);
        a->present = end;
    }
    return fresh;
}

/* What is freed here is not used again, and neither is a block that moves here. */
static void *allocate(void *data, void *block, size_t old_size, size_t size) {
    arena *a = data;
    const size_t largest = a->bytes / 32;
    const bool is_ours = (uintptr_t)block - (uintptr_t)a < a->bytes;
    const bool fits = size > 0 && size <= largest && a->used + size <= a->bytes;
    if (!is_ours && (!fits || (block && old_size > largest)))
        return a->other(a->others_data, block, old_size, size);
    if (size == 0) return NULL;
    void *fresh = fits ? take(a, size) : a->other(a->others_data, NULL, 0, size);
    if (fresh && block) memcpy(fresh, block, lectern_min(old_size, size));
    return fresh;
}

void bind_use_arena(lua_State *L, size_t bytes) {
    arena *a = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (a == MAP_FAILED) return;
    *a = (arena){.bytes = bytes};
    take(a, sizeof *a);
    a->other = lua_getallocf(L, &a->others_data);
    lua_setallocf(L, allocate, a);
}

int bind_collect(lua_State *L) {
    const int usual = lua_gc(L, LUA_GCSETPAUSE, (int)fmin(luaL_checknumber(L, 1), 1000));
    lua_gc(L, LUA_GCCOLLECT);
    lua_gc(L, LUA_GCSETPAUSE, usual);
    return 0;
}
