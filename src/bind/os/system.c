#include "bind/os/system.h"

#include "bind/object.h"
#include "bind/os/platform.h"
#include "bind/os/streams.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

double bind_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int now(lua_State *L) {
    lua_pushnumber(L, bind_now());
    return 1;
}

static int cores(lua_State *L) {
    lua_pushinteger(L, bind_cores());
    return 1;
}

static int process_id(lua_State *L) {
    lua_pushinteger(L, getpid());
    return 1;
}

/* The columns and rows of the terminal on a descriptor, or nothing if there is none. */
static int terminal_size(lua_State *L) {
    struct winsize size;
    if (ioctl((int)luaL_checkinteger(L, 1), TIOCGWINSZ, &size) != 0) return 0;
    lua_pushinteger(L, size.ws_col ? size.ws_col : 80);
    lua_pushinteger(L, size.ws_row ? size.ws_row : 24);
    return 2;
}

static int unset_variable(lua_State *L) {
    unsetenv(luaL_checkstring(L, 1));
    return 0;
}

/* Flushes all output. Returns why some of it could not be written, or nil. */
static int lost_output(lua_State *L) {
    bind_flush_streams(L);
    lua_pushstring(L, bind_lost_output());
    return 1;
}

void bind_open_system(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"now", now},      {"unset_variable", unset_variable}, {"lost_output", lost_output},
        {"cores", cores},  {"process_id", process_id},         {"terminal_size", terminal_size},
        {nullptr, nullptr}};
    luaL_setfuncs(L, FUNCTIONS, 0);
}
