/* Lectern in a Lua state of a test's own. */
#ifndef LECTERN_TESTS_EMBEDDED_H
#define LECTERN_TESTS_EMBEDDED_H

#include "bind/module.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>

/* Runs a file under tests/, and leaves what it returns on the stack. LECTERN_SOURCE says where
 * the source tree is. */
static inline void run_embedded(lua_State *L, const char *file) {
    const char *source = getenv("LECTERN_SOURCE") ? getenv("LECTERN_SOURCE") : ".";
    luaL_openlibs(L);
    luaL_requiref(L, "lectern.core", luaopen_lectern_core, false);
    luaL_loadstring(
        L,
        "local source, file = ...\n"
        "package.path = ('%s/lua/?.lua;%s/tests/?.lua;'):format(source, source) .. package.path\n"
        "return dofile(source .. '/tests/' .. file)");
    lua_pushstring(L, source);
    lua_pushstring(L, file);
    if (lua_pcall(L, 2, 1, 0) == LUA_OK) return;
    fprintf(stderr, "%s\n", lua_tostring(L, -1));
    abort();
}

#endif
