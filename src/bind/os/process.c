/* Child processes: forks of this one, which exchange messages with it, and other programs.
 * Closing or collecting the object ends the child, and Ctrl-C reaches only the parent.
 *
 * For that a child leads a process group, which the terminal does not signal. Whatever a worker
 * starts stays in the worker's group, so that one signal stops or ends it all. */
#include "bind/object.h"
#include "bind/os/arena.h"
#include "bind/os/platform.h"
#include "bind/os/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS has it in no header */

enum { INPUT, OUTPUT, ERRORS, STREAMS };
enum { PATIENCE_MS = 50 }; /* between looks for Ctrl-C */

/* A fork's view of its parent is such an object too, with no `child`. */
typedef struct process {
    struct process *volatile next_leader;
    pid_t child, owner;
    bool leads_group;
    int ends[STREAMS], childs_ends[STREAMS]; /* -1 when closed */
    int status;
} process;

static const bind_class PROCESS;

static process *volatile leaders; /* the children that lead groups, as a linked list */
static bool in_worker;

static void signal_groups(int number) {
    for (const process *p = leaders; p; p = p->next_leader) kill(-p->child, number);
}

/* Sets a signal's handler, but only in place of the one that is expected. */
static void swap_handler(int number, void (*expected)(int), void (*handler)(int)) {
    struct sigaction old;
    sigaction(number, nullptr, &old);
    if (old.sa_handler != expected) return;
    sigaction(number,
              &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART | SA_NODEFER},
              nullptr);
}

/* Ctrl-Z: stops the groups and then this process, and lets them go on when it does. */
static void on_suspend(int number) {
    const int saved_errno = errno;
    signal_groups(SIGSTOP);
    swap_handler(number, on_suspend, SIG_DFL);
    raise(number);
    swap_handler(number, SIG_DFL, on_suspend);
    signal_groups(SIGCONT);
    errno = saved_errno;
}

static void adopt_child(process *p, pid_t child) {
    p->child = child;
    if (!p->leads_group) return;
    if (!leaders) swap_handler(SIGTSTP, SIG_DFL, on_suspend);
    p->next_leader = leaders;
    leaders = p;
}

static void forget_child(process *p) {
    for (process *volatile *link = &leaders; *link; link = &(*link)->next_leader) {
        if (*link != p) continue;
        *link = p->next_leader;
        if (!leaders) swap_handler(SIGTSTP, on_suspend, SIG_DFL);
        break;
    }
    p->child = 0;
}

static void close_end(int *end) {
    if (*end >= 0) close(*end);
    *end = -1;
}

static void close_ends(int ends[STREAMS]) {
    for (int s = 0; s < STREAMS; s++) close_end(&ends[s]);
}

static void reap(process *p) {
    while (p->child && waitpid(p->child, &p->status, 0) < 0 && errno == EINTR) {}
    forget_child(p);
}

static int process_close(lua_State *L) {
    process *p = bind_self(L, &PROCESS);
    if (p->child && p->owner == getpid()) {
        kill(p->leads_group ? -p->child : p->child, SIGKILL);
        reap(p);
    }
    forget_child(p);
    close_ends(p->ends);
    close_ends(p->childs_ends);
    return 0;
}

/* Lets the child go on by itself. */
static int process_release(lua_State *L) {
    forget_child(bind_self(L, &PROCESS));
    return process_close(L);
}

static process *push_process(lua_State *L, int streams) {
    bind_host host = bind_host_for(L, "process");
    process *p = bind_new(&host, &PROCESS, sizeof *p);
    *p = (process){.owner = getpid(), .ends = {-1, -1, -1}, .childs_ends = {-1, -1, -1}};
    for (int s = 0; s < streams; s++) {
        int pair[2];
        if (pipe(pair) != 0) bind_fail(L, "cannot open a pipe: %s", strerror(errno));
        fcntl(pair[0], F_SETFD, FD_CLOEXEC);
        fcntl(pair[1], F_SETFD, FD_CLOEXEC);
        p->ends[s] = pair[s == INPUT];
        p->childs_ends[s] = pair[s != INPUT];
    }
    return p;
}

/* A write that reports a closed pipe as an error, not as a signal. */
static ssize_t write_quietly(int end, const void *bytes, size_t length) {
    struct sigaction users;
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &users);
    const ssize_t written = write(end, bytes, length);
    const int failure = errno;
    sigaction(SIGPIPE, &users, nullptr);
    errno = failure;
    return written;
}

/* Lets the signals that the parent turns into errors simply end this process. */
static void reset_signals(void) {
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGTSTP};
    for (size_t i = 0; i < sizeof SIGNALS / sizeof *SIGNALS; i++) {
        struct sigaction parents;
        sigaction(SIGNALS[i], nullptr, &parents);
        if (parents.sa_handler != SIG_IGN) signal(SIGNALS[i], SIG_DFL);
    }
}

/* The child's side of `fork`. It leaves by _exit, so that nothing of the parent's is finalised. */
[[noreturn]] static void be_child(lua_State *L, process *p) {
    bind_die_with(p->owner);
    leaders = nullptr;
    if (p->leads_group) {
        in_worker = true;
        setpgid(0, 0);
        reset_signals();
        if (!freopen("/dev/null", "r", stdin)) _exit(1);
    }
    close_ends(p->ends);
    p->ends[INPUT] = p->childs_ends[OUTPUT];
    p->ends[OUTPUT] = p->childs_ends[INPUT];
    p->childs_ends[INPUT] = p->childs_ends[OUTPUT] = -1;
    bind_use_arena(L);
    const int status = lua_pcall(L, 1, 0, 0);
    bind_flush_streams(L);
    _exit(status != LUA_OK);
}

/* Calls a function in a copy of this process, with the object that stands for this one. With a
 * true second argument the child leads a group, and whatever it starts ends with it. */
static int process_fork(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    const bool leads_group = lua_toboolean(L, 2) && !in_worker;
    lua_settop(L, 1);
    process *p = push_process(L, 2);
    p->leads_group = leads_group;
    fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) be_child(L, p);
    if (child < 0) bind_fail(L, "cannot start a worker: %s", strerror(errno));
    if (leads_group) setpgid(child, child);
    adopt_child(p, child);
    close_ends(p->childs_ends);
    return 1;
}

/* Moves exactly `length` bytes; returns false if the other side has gone. */
static bool transfer(lua_State *L, const process *p, int stream, void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        char *rest = (char *)bytes + done;
        const ssize_t moved = stream == INPUT ? write_quietly(p->ends[INPUT], rest, length - done)
                                              : read(p->ends[OUTPUT], rest, length - done);
        if (moved > 0)
            done += (size_t)moved;
        else if (moved < 0 && errno == EINTR)
            bind_poll(L);
        else
            return false;
    }
    return true;
}

/* Sends a list of strings: their number, their lengths, and then each. Returns false if the other
 * side has gone. Large ones are not copied, as new memory is slow in a fork. */
static int process_send(lua_State *L) {
    const process *p = bind_self(L, &PROCESS);
    luaL_checktype(L, 2, LUA_TTABLE);
    const size_t count = lua_rawlen(L, 2);
    luaL_Buffer pending;
    luaL_buffinit(L, &pending);
    luaL_addlstring(&pending, (const char *)&count, sizeof count);
    for (size_t i = 1; i <= count; i++) {
        lua_rawgeti(L, 2, (lua_Integer)i);
        const size_t length = lua_rawlen(L, -1);
        lua_pop(L, 1);
        luaL_addlstring(&pending, (const char *)&length, sizeof length);
    }
    bool sent = true;
    for (size_t i = 1; sent && i <= count; i++) {
        size_t length;
        lua_rawgeti(L, 2, (lua_Integer)i);
        const char *piece = luaL_checklstring(L, -1, &length);
        lua_pop(L, 1); /* the list keeps it */
        if (luaL_bufflen(&pending) + length <= PIPE_BUF) {
            luaL_addlstring(&pending, piece, length);
            continue;
        }
        sent = transfer(L, p, INPUT, luaL_buffaddr(&pending), luaL_bufflen(&pending)) &&
               transfer(L, p, INPUT, (void *)piece, length);
        luaL_buffsub(&pending, luaL_bufflen(&pending));
    }
    sent = sent && transfer(L, p, INPUT, luaL_buffaddr(&pending), luaL_bufflen(&pending));
    lua_pushboolean(L, sent);
    return 1;
}

/* The next list of strings, or nothing if the other side has gone. */
static int process_receive(lua_State *L) {
    const process *p = bind_self(L, &PROCESS);
    size_t count;
    if (!transfer(L, p, OUTPUT, &count, sizeof count)) return 0;
    size_t *lengths = lua_newuserdatauv(L, count * sizeof *lengths, 0);
    if (!transfer(L, p, OUTPUT, lengths, count * sizeof *lengths)) return 0;
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        luaL_Buffer piece;
        if (!transfer(L, p, OUTPUT, luaL_buffinitsize(L, &piece, lengths[i]), lengths[i])) return 0;
        luaL_pushresultsize(&piece, lengths[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static bool output_has_no_reader(void) {
    struct pollfd output = {STDOUT_FILENO, 0, 0};
    return poll(&output, 1, 0) > 0;
}

/* Waits for the child. Returns nothing if it succeeded, or else what became of it. */
static int process_wait(lua_State *L) {
    process *p = bind_self(L, &PROCESS);
    if (p->child && p->leads_group) { /* its id is ours until it is reaped */
        waitid(P_PID, (id_t)p->child, &(siginfo_t){}, WEXITED | WNOWAIT);
        kill(-p->child, SIGKILL);
    }
    reap(p);
    if (WIFSIGNALED(p->status) && WTERMSIG(p->status) == SIGPIPE && output_has_no_reader())
        raise(SIGPIPE); /* a cell has printed into a closed pipe, which ends the whole command */
    if (WIFSIGNALED(p->status))
        lua_pushfstring(L, "was killed by signal %d (%s)", WTERMSIG(p->status),
                        strsignal(WTERMSIG(p->status)));
    else if (WEXITSTATUS(p->status))
        lua_pushfstring(L, "exited with status %d", WEXITSTATUS(p->status));
    else
        return 0;
    return 1;
}

/* Takes a list of processes and a time in seconds. Returns a list of those that have something to
 * say or have gone, as soon as there is one or the time is up. */
static int await(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    const int milliseconds = (int)(1000 * fmin(fmax(luaL_checknumber(L, 2), 0), 0.1));
    const size_t count = lua_rawlen(L, 1);
    struct pollfd *watched = lua_newuserdatauv(L, count * sizeof *watched, 0);
    for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, 1, (lua_Integer)i + 1);
        const process *p = bind_object(L, -1, &PROCESS, "a worker");
        watched[i] = (struct pollfd){p->ends[OUTPUT], POLLIN, 0};
    }
    poll(watched, count, milliseconds);
    bind_poll(L);
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        if (!watched[i].revents) continue;
        lua_rawgeti(L, 1, (lua_Integer)i + 1);
        lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    }
    return 1;
}

/* The strings of a list, with room for `spare` more before the closing nullptr. */
static char **string_array(lua_State *L, int index, size_t spare) {
    luaL_checktype(L, index, LUA_TTABLE);
    const size_t count = lua_rawlen(L, index);
    bind_host host = bind_host_for(L, "process");
    char **strings = lectern_allocate(&host.core, count + spare + 1, sizeof *strings);
    for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, index, (lua_Integer)i + 1);
        strings[i] = (char *)bind_string(L, -1, "an argument of a command");
    }
    return strings;
}

/* Whether NAME=value, or a prefix without an equals sign, covers a variable. */
static bool covers(const char *setting, const char *variable) {
    const size_t name = strcspn(setting, "=");
    return strncmp(setting, variable, name + (setting[name] == '=')) == 0;
}

/* Our own environment with the settings at `index`. A prefix takes out the variables that begin so.
 */
static char **environment(lua_State *L, int index) {
    size_t inherited = 0, count = 0;
    while (environ[inherited]) inherited++;
    char **settings = string_array(L, index, 0), **variables = string_array(L, index, inherited);
    for (char **setting = settings; *setting; setting++)
        if (strchr(*setting, '=')) variables[count++] = *setting;
    for (size_t i = 0; i < inherited; i++) {
        char **setting = settings;
        while (*setting && !covers(*setting, environ[i])) setting++;
        if (!*setting) variables[count++] = environ[i];
    }
    variables[count] = nullptr;
    return variables;
}

/* Takes a program with its arguments, and settings for its environment. No shell is involved.
 * Returns the process, or nil and the reason. */
static int process_spawn(lua_State *L) {
    lua_settop(L, 2);
    char **arguments = string_array(L, 1, 0), **settings = environment(L, 2);
    luaL_argcheck(L, arguments[0], 1, "no program");
    process *p = push_process(L, STREAMS);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    for (int s = 0; s < STREAMS; s++)
        posix_spawn_file_actions_adddup2(&actions, p->childs_ends[s], s);
    p->leads_group = !in_worker;
    if (p->leads_group) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t child;
    const int failure =
        posix_spawnp(&child, arguments[0], &actions, &attributes, arguments, settings);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    close_ends(p->childs_ends);
    if (failure) {
        close_ends(p->ends);
        lua_pushnil(L);
        lua_pushstring(L, strerror(failure));
        return 2;
    }
    adopt_child(p, child);
    fcntl(p->ends[INPUT], F_SETFL, O_NONBLOCK);
    return 1;
}

/* Adds what can be read now to the list at `pieces`. */
static void collect(lua_State *L, int *end, int pieces) {
    char bytes[1 << 16];
    const ssize_t length = read(*end, bytes, sizeof bytes);
    if (length == 0 || (length < 0 && errno != EINTR)) close_end(end);
    if (length <= 0) return;
    lua_pushlstring(L, bytes, (size_t)length);
    lua_rawseti(L, pieces, (lua_Integer)lua_rawlen(L, pieces) + 1);
}

/* Feeds a program its input while collecting its output and errors, so that no pipe stays full.
 * Unless the last argument is true, it then closes the input and reads to the end. Returns the
 * two as lists of pieces, and whether all the input was taken. */
static int process_exchange(lua_State *L) {
    process *p = bind_self(L, &PROCESS);
    size_t length, done = 0;
    const char *input = luaL_checklstring(L, 2, &length);
    const bool more_later = lua_toboolean(L, 3);
    lua_settop(L, 2);
    lua_newtable(L);
    lua_newtable(L);
    for (bool going = true; going;) {
        if (done == length && !more_later) close_end(&p->ends[INPUT]);
        const bool writing = done < length && p->ends[INPUT] >= 0;
        going = writing || (!more_later && (p->ends[OUTPUT] >= 0 || p->ends[ERRORS] >= 0));
        struct pollfd watched[STREAMS] = {{writing ? p->ends[INPUT] : -1, POLLOUT, 0},
                                          {p->ends[OUTPUT], POLLIN, 0},
                                          {p->ends[ERRORS], POLLIN, 0}};
        poll(watched, STREAMS, going ? PATIENCE_MS : 0);
        bind_poll(L);
        if (watched[INPUT].revents) {
            const ssize_t written = write_quietly(p->ends[INPUT], input + done, length - done);
            if (written >= 0)
                done += (size_t)written;
            else if (errno != EAGAIN && errno != EINTR)
                close_end(&p->ends[INPUT]);
        }
        for (int s = OUTPUT; s < STREAMS; s++)
            if (watched[s].revents) collect(L, &p->ends[s], 2 + s);
    }
    lua_pushboolean(L, done == length);
    return 3;
}

static const bind_class PROCESS = {
    .name = "process",
    .methods = (const luaL_Reg[]){{"send", process_send},
                                  {"receive", process_receive},
                                  {"exchange", process_exchange},
                                  {"wait", process_wait},
                                  {"close", process_close},
                                  {"release", process_release},
                                  {nullptr, nullptr}},
    .metamethods =
        (const luaL_Reg[]){{"__gc", process_close}, {"__close", process_close}, {nullptr, nullptr}},
};

void bind_open_process(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"fork", process_fork},
                                         {"collect", bind_collect},
                                         {"spawn", process_spawn},
                                         {"await", await},
                                         {nullptr, nullptr}};
    bind_open_class(L, &PROCESS, FUNCTIONS);
}
