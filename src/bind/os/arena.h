/* Lua's memory in a forked process, where each old page that is written to must be copied. */
#ifndef LECTERN_BIND_OS_ARENA_H
#define LECTERN_BIND_OS_ARENA_H

#include <lua.h>

/* malloc would put each object into a gap in the parent's heap, and the system would copy a page
 * for each. From now on they lie side by side, until they fill so many bytes, which must be a
 * multiple of 32 kB. The state must never close. */
void bind_use_arena(lua_State *L, size_t bytes);

/* For Lua: collects all garbage, and puts the next cycle off until the memory is so many per cent
 * of what is left. */
int bind_collect(lua_State *L);

#endif
