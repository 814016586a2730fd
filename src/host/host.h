/* The program's own part of Lua, `require "lectern.host"`. Each function here adds to that table,
 * which is on top of the stack. */
#ifndef LECTERN_HOST_HOST_H
#define LECTERN_HOST_HOST_H

#include <lua.h>

/* From now on a signal that asks us to stop raises an error in the Lua code that is running. */
void host_open_interrupt(lua_State *L);

/* From now on no signal touches Lua, which may be closed. */
void host_close_interrupt(void);

/* Whether such a signal has come since the last call. Withdraws its error if that is still due, and
 * lifts its time limit. */
bool host_take_interrupt(void);

/* The signal by which the process must end once it has unwound, or 0. */
int host_ending_signal(void);

/* Makes that this signal, unless there is one already. */
void host_end_by(int number);

[[noreturn]] void host_die_by(int number);

/* Makes os.exit leave by host_exit. */
void host_open_exit(lua_State *L);

/* Ends the process, after closing Lua if asked to. Success becomes failure if output was lost. */
[[noreturn]] void host_exit(lua_State *L, int status, bool close);

void host_open_readline(lua_State *L);

/* As luaL_loadfile, but from the compiled copy if that was made from the file as it is now. */
int host_load_module(lua_State *L, const char *path, const char *compiled_path);

#endif
