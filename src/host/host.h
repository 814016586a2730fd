/* The program's own part of Lua, `require "lectern.host"`. Each function here adds to that table,
 * which is on top of the stack. */
#ifndef LECTERN_HOST_HOST_H
#define LECTERN_HOST_HOST_H

#include <lua.h>
#include <stdbool.h>

/* From now on Ctrl-C raises the error "interrupted" in the Lua code that is running. */
void host_open_interrupt(lua_State *L);

/* Whether Ctrl-C has been pressed since the last call. Withdraws the error if it is still due. */
bool host_take_interrupt(void);

void host_open_readline(lua_State *L);

#endif
