/* Fresh memory for the first objects of a forked process. */
#ifndef LECTERN_BIND_OS_ARENA_H
#define LECTERN_BIND_OS_ARENA_H

#include <lua.h>

/* malloc would put each object into a gap in the parent's heap, and the system would copy a page
 * for each. From now on they lie side by side, until they fill so many bytes, which must be a
 * multiple of 32 kB. The state must never close. */
void bind_use_arena(lua_State *L, size_t bytes);

#endif
