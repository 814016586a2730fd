#include "bind/os/streams.h"

#include <errno.h>
#include <lauxlib.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

/* In memory that forks share, so that the program hears of what a sweep's cell has lost. */
static struct {
    char message[PATH_MAX];
    volatile sig_atomic_t too_large;
} *loss;

/* The key in the registry of a weak table: the files that were opened to write, and their names. */
static const char WRITTEN;

/* Lua's own functions, which ours call. */
static lua_CFunction stock_open, stock_output, stock_finalizer;

static void flush(FILE *stream, const char *name) {
    const int failure = fflush(stream) != 0 ? errno : 0;
    if (!loss || *loss->message || !(failure || ferror(stream))) return;
    snprintf(loss->message, sizeof loss->message, "cannot write to %s%s%s", name,
             failure ? ": " : "", failure ? strerror(failure) : "");
}

/* Takes the index of a file. Its name is on top of the stack. */
static void flush_file(lua_State *L, int index) {
    const luaL_Stream *file = lua_touserdata(L, index);
    const bool is_open = file->closef != nullptr;
    if (is_open) flush(file->f, lua_tostring(L, -1));
}

void bind_flush_streams(lua_State *L) {
    flush(stdout, "standard output");
    if (L && loss) {
        lua_rawgetp(L, LUA_REGISTRYINDEX, &WRITTEN);
        for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) flush_file(L, -2);
        lua_pop(L, 1);
    }
    fflush(nullptr);
}

const char *bind_lost_output(void) {
    if (!loss) return nullptr;
    if (*loss->message) return loss->message;
    return loss->too_large ? "cannot write a file: it has reached the limit on file size" : nullptr;
}

/* Notes the file on top of the stack. Its name is the first argument. */
static void note_file(lua_State *L) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &WRITTEN);
    lua_pushvalue(L, -2);
    lua_pushvalue(L, 1);
    lua_rawset(L, -3);
    lua_pop(L, 1);
}

static int open_noted(lua_State *L) {
    const int results = stock_open(L);
    const char *mode = lua_tostring(L, 2);
    if (results == 1 && mode && strpbrk(mode, "wa+")) note_file(L);
    return results;
}

static int output_noted(lua_State *L) {
    const int results = stock_output(L);
    if (lua_isstring(L, 1)) note_file(L);
    return results;
}

static int finalize(lua_State *L) {
    luaL_checkudata(L, 1, LUA_FILEHANDLE);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &WRITTEN);
    lua_pushvalue(L, 1);
    if (lua_rawget(L, -2) != LUA_TNIL) flush_file(L, 1);
    lua_settop(L, 1);
    return stock_finalizer(L);
}

/* With a handler the write fails, where the signal would have killed us and left drafts behind. */
static void on_file_too_large(int) {
    loss->too_large = true;
}

/* Replaces a function in the table on top of the stack, and returns the old one. */
static lua_CFunction replace(lua_State *L, const char *name, lua_CFunction ours) {
    lua_getfield(L, -1, name);
    const lua_CFunction stock = lua_tocfunction(L, -1);
    lua_pop(L, 1);
    lua_pushcfunction(L, ours);
    lua_setfield(L, -2, name);
    return stock;
}

void bind_watch_streams(lua_State *L) {
    void *shared =
        mmap(nullptr, sizeof *loss, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) luaL_error(L, "not enough memory");
    lua_newtable(L);
    lua_newtable(L);
    lua_pushliteral(L, "k");
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &WRITTEN);
    loss = shared;

    lua_getglobal(L, "io");
    stock_open = replace(L, "open", open_noted);
    stock_output = replace(L, "output", output_noted);
    luaL_getmetatable(L, LUA_FILEHANDLE);
    stock_finalizer = replace(L, "__gc", finalize);
    replace(L, "__close", finalize);
    lua_pop(L, 2);
    struct sigaction inherited;
    sigaction(SIGXFSZ, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN)
        sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = on_file_too_large}, nullptr);
}
