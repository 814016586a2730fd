/* The one way out of the program, whether the script ends or calls os.exit. */
#include "bind/os/streams.h"
#include "host/host.h"

#include <lauxlib.h>
#include <stdlib.h>

/* Calls the function that the command line has left as `host.on_success`, if there is one. It may
 * give another status. */
static int confirm_success(lua_State *L) {
    lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_getfield(L, -1, "lectern.host");
    if (lua_getfield(L, -1, "on_success") != LUA_TFUNCTION) return EXIT_SUCCESS;
    return lua_pcall(L, 0, 1, 0) == LUA_OK ? (int)lua_tointeger(L, -1) : EXIT_FAILURE;
}

void host_exit(lua_State *L, int status, bool close) {
    host_close_interrupt();
    if (status == EXIT_SUCCESS && !host_ending_signal()) status = confirm_success(L);
    if (close) lua_close(L);
    bind_flush_streams(close ? nullptr : L);
    const int signal = host_ending_signal();
    if (signal) host_die_by(signal);
    if (status == EXIT_SUCCESS && bind_lost_output()) {
        fprintf(stderr, "lectern: %s\n", bind_lost_output());
        status = EXIT_FAILURE;
    }
    exit(status);
}

static int os_exit(lua_State *L) {
    int status = lua_toboolean(L, 1) ? EXIT_SUCCESS : EXIT_FAILURE;
    if (!lua_isboolean(L, 1)) status = (int)luaL_optinteger(L, 1, EXIT_SUCCESS);
    host_exit(L, status, lua_toboolean(L, 2));
}

void host_open_exit(lua_State *L) {
    bind_watch_streams(L);
    lua_getglobal(L, "os");
    lua_pushcfunction(L, os_exit);
    lua_setfield(L, -2, "exit");
    lua_pop(L, 1);
}
