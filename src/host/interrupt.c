/* Ctrl-C as a Lua error. A script may catch it, but a second one soon after the first keeps
 * coming until it has left the user's code, so that no loop around pcall can hold out. */
#include "bind/check.h"
#include "bind/os/system.h"
#include "host/host.h"

#include <signal.h>

static lua_State *main_thread, *volatile running;
static volatile sig_atomic_t pressed, insistent;

static void raise_interrupt(lua_State *L, lua_Debug *frame) {
    if (insistent) {
        lua_getinfo(L, "Sl", frame);
        if (frame->currentline <= 0 || bind_is_library(L, frame->source)) return;
    } else {
        lua_sethook(L, NULL, 0, 0);
        if (!pressed) return;
    }
    lua_pushliteral(L, "interrupted");
    lua_error(L);
}

/* lua_sethook is made to be called from a signal handler. */
static void on_interrupt(int number) {
    (void)number;
    static double last = -1;
    const double now = bind_now();
    insistent = pressed && now - last < 2;
    last = now;
    pressed = true;
    lua_sethook(main_thread, raise_interrupt, LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT, 1);
    lua_sethook(running, raise_interrupt, LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT, 1);
}

bool host_take_interrupt(void) {
    const bool was = pressed;
    pressed = insistent = false;
    if (lua_gethook(main_thread) == raise_interrupt) lua_sethook(main_thread, NULL, 0, 0);
    return was;
}

static int take_interrupt(lua_State *L) {
    lua_pushboolean(L, host_take_interrupt());
    return 1;
}

/* Each coroutine has a hook of its own, so the handler must know which one runs. The upvalues are
 * the function that resumes, and the coroutine unless it is the first argument. */
static int resume_noted(lua_State *L) {
    lua_State *coroutine =
        lua_tothread(L, lua_isthread(L, lua_upvalueindex(2)) ? lua_upvalueindex(2) : 1);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_State *outer = running;
    if (coroutine) running = coroutine;
    const int status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
    running = outer;
    return status == LUA_OK ? lua_gettop(L) : lua_error(L);
}

static int wrap_noted(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushvalue(L, 1);
    lua_call(L, 1, 1);
    lua_getupvalue(L, -1, 1);
    lua_pushcclosure(L, resume_noted, 2);
    return 1;
}

static void wrap_field(lua_State *L, const char *name, lua_CFunction wrapper) {
    lua_getfield(L, -1, name);
    lua_pushcclosure(L, wrapper, 1);
    lua_setfield(L, -2, name);
}

void host_open_interrupt(lua_State *L) {
    lua_pushcfunction(L, take_interrupt);
    lua_setfield(L, -2, "take_interrupt");
    lua_getglobal(L, "coroutine");
    wrap_field(L, "resume", resume_noted);
    wrap_field(L, "wrap", wrap_noted);
    lua_pop(L, 1);
    running = main_thread = L;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, NULL);
}
