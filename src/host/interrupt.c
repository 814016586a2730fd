/* Signals as Lua errors. A script may catch one, but it can be made to insist: it then keeps coming
 * until it has left the user's code, so that no loop around pcall can hold out. Ctrl-C insists when
 * it is pressed twice. The other signals end the process, and insist by themselves after a while.
 */
#include "bind/check.h"
#include "bind/object.h"
#include "bind/os/system.h"
#include "host/host.h"

#include <signal.h>
#include <unistd.h>

enum { GRACE_SECONDS = 3 }; /* before an ending signal insists, and as long again before it kills */
static const double TWICE_SECONDS = 2;
static const double ECHO_SECONDS = 0.05; /* `timeout`, for one, sends each signal twice */

static const char *const ERRORS[] = {[SIGINT] = "interrupted",
                                     [SIGTERM] = "terminated",
                                     [SIGHUP] = "hung up",
                                     [SIGPIPE] = "broken pipe"};

static lua_State *volatile main_thread, *volatile running;
static volatile sig_atomic_t arrivals; /* since host_take_interrupt */
static volatile sig_atomic_t due, insistent, ending, counting_down;

static void raise_interrupt(lua_State *L, lua_Debug *frame) {
    if (insistent) {
        lua_getinfo(L, "Sl", frame);
        if (frame->currentline <= 0 || bind_is_library(L, frame->source)) return;
    } else {
        lua_sethook(L, nullptr, 0, 0);
        if (!due) return;
        due = false;
        lua_sethook(main_thread, nullptr, 0, 0);
    }
    lua_pushstring(L, bind_interruption);
    lua_error(L);
}

/* lua_sethook is made to be called from a signal handler. */
static void interrupt_lua(void) {
    if (!main_thread) return;
    arrivals++;
    due = true;
    lua_sethook(main_thread, raise_interrupt, LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT, 1);
    lua_sethook(running, raise_interrupt, LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT, 1);
}

static void handle(int number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler};
    sigfillset(&action.sa_mask);
    sigaction(number, &action, nullptr);
}

void host_die_by(int number) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    handle(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, nullptr);
    raise(number);
    _exit(128 + number); /* the first process of a container is immune */
}

static void on_alarm(int) {
    if (insistent) host_die_by(ending); /* it is stuck in C, as in os.execute */
    insistent = true;
    interrupt_lua();
    alarm(GRACE_SECONDS);
}

static void on_signal(int number) {
    static double last = -1;
    const double now = bind_now(), gap = now - last;
    const bool is_first_ending = number != SIGINT && !ending;
    if (gap < ECHO_SECONDS && (arrivals || ending) && !is_first_ending) return;
    last = now;
    if (is_first_ending) {
        ending = number;
        bind_interruption = ERRORS[number];
    }
    if (number == SIGINT) insistent = arrivals && gap < TWICE_SECONDS;
    if (number == SIGINT || is_first_ending) interrupt_lua();
    if (number != SIGINT && !counting_down) {
        counting_down = true;
        handle(SIGALRM, on_alarm);
        alarm(GRACE_SECONDS);
    }
}

bool host_take_interrupt(void) {
    const bool came = arrivals > 0;
    if (counting_down) alarm(0);
    arrivals = 0;
    due = insistent = counting_down = false;
    if (main_thread && lua_gethook(main_thread) == raise_interrupt)
        lua_sethook(main_thread, nullptr, 0, 0);
    return came;
}

int host_ending_signal(void) {
    return ending;
}

void host_end_by(int number) {
    if (!ending) ending = number;
}

static int take_interrupt(lua_State *L) {
    lua_pushboolean(L, host_take_interrupt());
    return 1;
}

static int is_ending(lua_State *L) {
    lua_pushboolean(L, ending);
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
    const int arrivals_before = arrivals;
    if (coroutine) running = coroutine;
    const int status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
    running = outer;
    /* coroutine.resume would keep the error from its caller, while `wrap` passes it on. */
    if (insistent || (arrivals > arrivals_before && status == LUA_OK)) interrupt_lua();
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
    lua_pushcfunction(L, is_ending);
    lua_setfield(L, -2, "is_ending");
    lua_getglobal(L, "coroutine");
    wrap_field(L, "resume", resume_noted);
    wrap_field(L, "wrap", wrap_noted);
    lua_pop(L, 1);
    running = main_thread = L;
    for (int number = 0; number < (int)(sizeof ERRORS / sizeof *ERRORS); number++) {
        struct sigaction inherited;
        if (!ERRORS[number] || sigaction(number, nullptr, &inherited) != 0) continue;
        if (number == SIGINT || inherited.sa_handler != SIG_IGN) /* as nohup leaves SIGHUP */
            handle(number, on_signal);
    }
}

void host_close_interrupt(void) {
    handle(SIGINT, SIG_DFL);
    host_take_interrupt();
    main_thread = nullptr;
}
