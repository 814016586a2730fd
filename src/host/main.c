/* The lectern program: starts Lua, finds the library's files and hands over to shell/cli.lua. */
#include "bind/module.h"
#include "bind/os/arena.h"
#include "host/host.h"
#include "host/program.h"

#include <iconv.h>
#include <lauxlib.h>
#include <limits.h>
#include <lualib.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STATUS_INTERRUPTED = 128 + SIGINT };
enum { KILOBYTES_BEFORE_COLLECTING = 1024 }; /* loading the library makes little garbage */

static char program_path[PATH_MAX];

/* A bundle has its own converters for iconv. The C library reads where they are only once, so the
 * variable need not pass to other programs, which have another C library. */
static void use_bundled_converters(void) {
    const char *users = getenv("GCONV_PATH");
    char *before = users ? strdup(users) : nullptr;
    char folder[PATH_MAX + 32];
    snprintf(folder, sizeof folder, "%.*s/../lib/gconv",
             (int)(strrchr(program_path, '/') - program_path), program_path);
    setenv("GCONV_PATH", folder, 1);
    iconv_close(iconv_open("UTF-8", "UTF-8"));
    if (before)
        setenv("GCONV_PATH", before, 1);
    else
        unsetenv("GCONV_PATH");
    free(before);
}

/* In a bundle the launcher stands for the program. */
static bool find_program(const char *name) {
    const char *launcher = getenv(HOST_LAUNCHER_VARIABLE);
    if (!launcher) return host_find_program(name, program_path);
    if (!realpath(launcher, program_path)) return false;
    unsetenv(HOST_LAUNCHER_VARIABLE);
    use_bundled_converters();
    return true;
}

/* Sets the fields `program`, `library`, `examples` and `compiled`. In a build tree those folders
 * stand beside the program; an installed one has them under its own prefix, wherever that has been
 * moved. */
static void find_files(lua_State *L) {
    static const char *const LAYOUTS[][3] = {
        {"lua", "examples", "compiled"},
        {"../share/lua/5.4", "../share/lectern/examples", "../share/lectern/compiled"}};
    char program[PATH_MAX], folder[PATH_MAX];
    memcpy(program, program_path, sizeof program);
    const int host = lua_gettop(L);
    lua_pushstring(L, program);
    lua_setfield(L, host, "program");
    *strrchr(program, '/') = '\0';
    for (size_t i = 0; i < sizeof LAYOUTS / sizeof *LAYOUTS; i++, lua_settop(L, host)) {
        if (!realpath(lua_pushfstring(L, "%s/%s", program, LAYOUTS[i][0]), folder) ||
            access(lua_pushfstring(L, "%s/lectern.lua", folder), R_OK) != 0)
            continue;
        lua_pushstring(L, folder);
        lua_setfield(L, host, "library");
        lua_pushfstring(L, "%s/%s", program, LAYOUTS[i][1]);
        lua_setfield(L, host, "examples");
        lua_pushfstring(L, "%s/%s", program, LAYOUTS[i][2]);
        lua_setfield(L, host, "compiled");
        lua_settop(L, host);
        return;
    }
    luaL_error(L, "cannot find lectern.lua in %s/%s; install again", program, LAYOUTS[1][0]);
}

/* A bundle also has the two modules that ours need. */
static bool may_be_in_library(const char *name) {
    return strcmp(name, "lectern") == 0 || strncmp(name, "lectern.", 8) == 0 ||
           strcmp(name, "argparse") == 0 || strcmp(name, "dkjson") == 0;
}

/* A searcher for those modules alone, which leaves package.path to the user. Its upvalues are the
 * folders of the library and of its compiled copies. */
static int search_library(lua_State *L) {
    const char *name = luaL_checkstring(L, 1);
    if (!may_be_in_library(name)) return 0;
    const char *path = lua_pushfstring(L, "%s/%s.lua", lua_tostring(L, lua_upvalueindex(1)),
                                       luaL_gsub(L, name, ".", "/"));
    const char *copy = lua_pushfstring(L, "%s/%s", lua_tostring(L, lua_upvalueindex(2)), name);
    const int status = host_load_module(L, path, copy);
    if (status != LUA_OK) return status == LUA_ERRFILE ? 1 : lua_error(L);
    lua_pushstring(L, path);
    return 2;
}

static int open_host(lua_State *L) {
    lua_newtable(L);
    find_files(L);
    host_open_readline(L);
    host_open_interrupt(L);
    host_open_exit(L);

    /* table.insert(package.searchers, 2, search_library) */
    lua_getglobal(L, "table");
    lua_getfield(L, -1, "insert");
    lua_getglobal(L, "package");
    lua_getfield(L, -1, "searchers");
    lua_remove(L, -2);
    lua_pushinteger(L, 2);
    lua_getfield(L, -5, "library");
    lua_getfield(L, -6, "compiled");
    lua_pushcclosure(L, search_library, 2);
    lua_call(L, 3, 0);
    lua_pop(L, 1);
    return 1;
}

/* Pushes what require(name) returns. */
static void push_module(lua_State *L, const char *name) {
    lua_getglobal(L, "require");
    lua_pushstring(L, name);
    lua_call(L, 1, 1);
}

/* Takes argv, and returns the exit status. */
static int protected_main(lua_State *L) {
    char **argv = lua_touserdata(L, 1);
    if (!find_program(argv[0])) luaL_error(L, "cannot tell where this program is");
    luaL_openlibs(L);
    luaL_requiref(L, "lectern.host", open_host, false);
    luaL_requiref(L, "lectern.core", luaopen_lectern_core, false);

    /* The library loads first, and becomes the first argument of cli(lectern, words). */
    push_module(L, "lectern");
    push_module(L, "lectern.shell.cli");
    lua_insert(L, -2);
    lua_newtable(L);
    for (int i = 0; argv[i]; i++) {
        lua_pushstring(L, argv[i]);
        lua_rawseti(L, -2, i);
    }
    lua_call(L, 2, 1);
    return 1;
}

int main(int, char **argv) {
    lua_State *L = luaL_newstate();
    if (!L) return EXIT_FAILURE;
#ifndef SANITIZED /* the sanitizers see only what malloc gives */
    bind_use_arena(L);
#endif
    lua_gc(L, LUA_GCSTEP, -KILOBYTES_BEFORE_COLLECTING);
    lua_pushcfunction(L, protected_main);
    lua_pushlightuserdata(L, argv);
    int status = EXIT_FAILURE;
    if (lua_pcall(L, 1, 1, 0) == LUA_OK)
        status = (int)lua_tointeger(L, -1);
    else
        fprintf(stderr, "lectern: %s\n", lua_isstring(L, -1) ? lua_tostring(L, -1) : "failed");
    if (status == STATUS_INTERRUPTED) host_end_by(SIGINT); /* so that a shell's loop stops too */
    host_exit(L, status, true);
}
