/* Lua's memory in few pages. A new page is slow to get, and so is an old one in a forked process,
 * where each that is written to must be copied. */
#ifndef LECTERN_BIND_OS_ARENA_H
#define LECTERN_BIND_OS_ARENA_H

#include <lua.h>

/* In a fork, malloc would put each object into a gap in the parent's heap. From now on they lie
 * side by side, until they fill some megabytes. Those are the state's until the process ends. */
void bind_use_arena(lua_State *L);

/* For Lua: collects all garbage, and puts the next cycle off until the memory is so many per cent
 * of what is left. */
int bind_collect(lua_State *L);

#endif
