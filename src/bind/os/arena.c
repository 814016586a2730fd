#include "bind/os/arena.h"

#include "core/host.h"

#include <lauxlib.h>
#include <math.h>
#include <stdalign.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = alignof(max_align_t) };
enum { ARENA_BYTES = 4 << 20, LARGEST_BLOCK = 128 << 10 };
enum { PAGES_AT_FIRST = 8 << 10, PAGES_AT_ONCE = 32 << 10 }; /* bytes */

/* Blocks come in classes. Their sizes go up in even steps to 256 bytes, and from there they double.
 */
enum { EVEN_CLASSES = 256 / ALIGNMENT, CLASSES = EVEN_CLASSES + 10 };

static size_t size_of_class(size_t class) {
    if (class <= EVEN_CLASSES) return class * ALIGNMENT;
    return (size_t)EVEN_CLASSES * ALIGNMENT << (class - EVEN_CLASSES);
}

static size_t class_of_size(size_t size) {
    if (size <= size_of_class(EVEN_CLASSES)) return (size + ALIGNMENT - 1) / ALIGNMENT;
    size_t class = EVEN_CLASSES;
    while (size_of_class(class) < size) class++;
    return class;
}

static_assert(256 << (CLASSES - 1 - EVEN_CLASSES) == LARGEST_BLOCK, "each size has a class");

typedef struct spare {
    struct spare *next;
} spare;

/* It lies at the start of its own memory, from where the bytes count. */
typedef struct {
    lua_Alloc other; /* the allocator for all that is not here */
    void *others_data;
    size_t used, present;
    spare *spares[CLASSES]; /* the blocks that have been freed */
} arena;

/* Returns nullptr if there is no room. */
static inline void *take(arena *a, size_t size) {
    const size_t class = class_of_size(size);
    spare *block = a->spares[class];
    if (block) {
        a->spares[class] = block->next;
        return block;
    }
    if (a->used + size_of_class(class) > ARENA_BYTES) return nullptr;
    void *fresh = (char *)a + a->used;
    a->used += size_of_class(class);
    if (a->used > a->present) {
        const size_t end =
            lectern_round_up(a->used, a->used < PAGES_AT_ONCE ? PAGES_AT_FIRST : PAGES_AT_ONCE);
        lectern_fault_in((char *)a + a->present, end - a->present);
        a->present = end;
    }
    return fresh;
}

static void give_back(arena *a, spare *block, size_t size) {
    const size_t class = class_of_size(size);
    block->next = a->spares[class];
    a->spares[class] = block;
}

static void *allocate(void *data, void *block, size_t old_size, size_t size) {
    arena *a = data;
    const bool is_ours = block && (uintptr_t)block - (uintptr_t)a < ARENA_BYTES;
    void *fresh = size > 0 && size <= LARGEST_BLOCK ? take(a, size) : nullptr;
    if (!fresh && !is_ours) return a->other(a->others_data, block, old_size, size);
    if (!fresh && size > 0) {
        fresh = a->other(a->others_data, nullptr, 0, size);
        if (!fresh) return nullptr;
    }
    if (fresh && block) memcpy(fresh, block, lectern_min(old_size, size));
    if (is_ours)
        give_back(a, block, old_size);
    else if (block)
        a->other(a->others_data, block, old_size, 0);
    return fresh;
}

void bind_use_arena(lua_State *L) {
    arena *a =
        mmap(nullptr, ARENA_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (a == MAP_FAILED) return;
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
