/* Line editing for the prompt. */
#include "bind/object.h"
#include "host/host.h"

#include <lauxlib.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <unistd.h>

#include <readline/history.h>
#include <readline/readline.h>

/* The arguments of read_line, and the list of candidates during a completion. */
enum { PROMPT = 1, COMPLETE, CANDIDATES };

/* readline's callbacks take no context. */
static lua_State *reader;
static char *entered;
static bool finished;

static void on_line(char *line) {
    entered = line;
    finished = true;
    rl_callback_handler_remove();
}

static char *next_candidate(const char *, int state) {
    static lua_Integer index;
    index = state ? index + 1 : 1;
    const bool more = lua_rawgeti(reader, CANDIDATES, index) == LUA_TSTRING;
    char *candidate = more ? strdup(lua_tostring(reader, -1)) : nullptr;
    lua_pop(reader, 1);
    return candidate;
}

/* Asks the Lua function for a list. If it gives none, readline offers file names. */
static char **complete(const char *word, int start, int end) {
    lua_pushvalue(reader, COMPLETE);
    lua_pushlstring(reader, rl_line_buffer, (size_t)start);
    lua_pushlstring(reader, rl_line_buffer + start, (size_t)(end - start));
    const bool failed = lua_pcall(reader, 2, 1, 0) != LUA_OK,
               listed = lua_istable(reader, CANDIDATES);
    rl_attempted_completion_over = failed || listed;
    rl_completion_append_character = '\0';
    char **matches = listed ? rl_completion_matches(word, next_candidate) : nullptr;
    lua_settop(reader, COMPLETE);
    return matches;
}

/* With only blanks to its left, Tab indents. */
static int on_tab(int count, int key) {
    int start = rl_point;
    while (start > 0 && rl_line_buffer[start - 1] == ' ') start--;
    if (start > 0 && rl_line_buffer[start - 1] != '\n') return rl_complete(count, key);
    rl_insert_text("  ");
    return 0;
}

/* Waits briefly for a key. Ctrl-Z is held back meanwhile, so that the terminal can be handed to the
 * shell as it was, and be made ready for editing again after `fg`. */
static bool await_key(void) {
    sigset_t suspend, before, pending;
    sigemptyset(&suspend);
    sigaddset(&suspend, SIGTSTP);
    sigprocmask(SIG_BLOCK, &suspend, &before);
    fd_set input; /* macOS cannot poll a terminal */
    FD_ZERO(&input);
    FD_SET(STDIN_FILENO, &input);
    const int ready =
        select(STDIN_FILENO + 1, &input, nullptr, nullptr, &(struct timeval){.tv_usec = 100000});
    sigpending(&pending);
    const bool suspending = sigismember(&pending, SIGTSTP);
    if (suspending) rl_cleanup_after_signal();
    sigprocmask(SIG_SETMASK, &before, nullptr);
    if (!suspending) return ready > 0;
    rl_reset_after_signal();
    rl_forced_update_display();
    return false;
}

/* Takes the prompt and the completer. Returns the line; false after Ctrl-C; nil after Ctrl-D.
 * A signal that ends the process raises its error, once the terminal is as it was. */
static int read_line(lua_State *L) {
    const char *prompt = luaL_checkstring(L, PROMPT);
    lua_settop(L, COMPLETE);
    reader = L;
    entered = nullptr;
    finished = false;
    host_take_interrupt();
    rl_callback_handler_install(prompt, on_line);
    while (!finished) {
        const bool ready = await_key();
        if (host_take_interrupt() || host_ending_signal()) {
            rl_free_line_state();
            rl_callback_sigcleanup();
            rl_point = rl_end;
            rl_redisplay();
            rl_callback_handler_remove();
            if (host_ending_signal()) return luaL_error(L, "%s", bind_interruption);
            lua_pushboolean(L, false);
            return 1;
        }
        if (ready) rl_callback_read_char();
    }
    lua_pushstring(L, entered);
    free(entered);
    return 1;
}

static int remember(lua_State *L) {
    add_history(luaL_checkstring(L, 1));
    return 0;
}

static int start_editing(lua_State *) {
    setlocale(LC_CTYPE, ""); /* no more than this, or Lua would write 1.5 as 1,5 */
    rl_readline_name = "lectern";
    rl_catch_signals = 0;
    rl_attempted_completion_function = complete;
    rl_completer_word_break_characters = " \t\n\"'`!#$%&()*+,-.:;<=>?@[\\]^{|}~";
    rl_bind_key('\t', on_tab);
    rl_variable_bind("show-all-if-ambiguous", "on");
    return 0;
}

void host_open_readline(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"start_editing", start_editing},
                                         {"read_line", read_line},
                                         {"remember", remember},
                                         {nullptr, nullptr}};
    luaL_setfuncs(L, FUNCTIONS, 0);
}
