/* Lua objects, and Lua as the core's host.
 *
 * The core's memory is userdata that its object keeps alive. So the collector knows its size, an
 * error leaks nothing, and no object can be used after it is freed. */
#ifndef LECTERN_BIND_OBJECT_H
#define LECTERN_BIND_OBJECT_H

#include "bind/check.h"
#include "bind/module.h"
#include "core/host.h"

typedef struct {
    /* The metamethod __state gives, as bytes, what the properties do not show, and __restore takes
     * that back. */
    const char *name;            /* for messages, and the key of the methods in the module */
    const luaL_Reg *methods;     /* Lua code may add to these */
    const luaL_Reg *properties;  /* read-only fields; may be NULL */
    const luaL_Reg *metamethods; /* may be NULL */
} bind_class;

/* Adds the class and the `functions` to the module's table, which is on top of the stack. */
void bind_open_class(lua_State *L, const bind_class *class, const luaL_Reg *functions);

/* The object at `index`, or NULL if it is not of this class. */
void *bind_test(lua_State *L, int index, const bind_class *class);
void *bind_object(lua_State *L, int index, const bind_class *class, const char *what);

/* The object whose method was called. */
void *bind_self(lua_State *L, const bind_class *class);

typedef struct {
    lectern_host core;
    lua_State *L;
    const char *who; /* begins every message */
    int owner;       /* the object that keeps new memory; or 0, to leave it on the stack */
} bind_host;

bind_host bind_host_for(lua_State *L, const char *who);

/* Pushes a zeroed object, and makes it the owner of what the host allocates from now on. */
void *bind_new(bind_host *host, const bind_class *class, size_t size);

/* An object also keeps Lua values alive, by name. `keep` pops one and `kept` pushes it. */
void bind_keep(lua_State *L, int object, const char *name);
int bind_kept(lua_State *L, int object, const char *name);

/* Raises "interrupted" if Ctrl-C has been pressed. */
void bind_poll(lua_State *L);

#endif
