/* Lua objects, and Lua as the core's host.
 *
 * The core's memory is userdata that its object keeps alive. So the collector knows its size, an
 * error leaks nothing, and no object can be used after it is freed. */
#ifndef LECTERN_BIND_OBJECT_H
#define LECTERN_BIND_OBJECT_H

#include "bind/check.h"
#include "bind/module.h"
#include "core/host.h"

struct bind_state;

typedef struct {
    const char *name;        /* for messages, and the key of the methods in the module */
    const luaL_Reg *methods; /* Lua code may add to these */
    /* Any of the rest may be nullptr. */
    const luaL_Reg *properties; /* read-only fields */
    const luaL_Reg *metamethods;
    lua_CFunction element; /* gives object[number] */
    /* Lists the state that the properties do not show, for the object at index 1; see state.h. */
    void (*describe)(lua_State *L, struct bind_state *state);
} bind_class;

/* Adds the class and any `functions` to the module's table, which is on top of the stack. */
void bind_open_class(lua_State *L, const bind_class *class, const luaL_Reg *functions);

/* The object at `index`, or nullptr if it is not of this class. */
void *bind_test(lua_State *L, int index, const bind_class *class);
void *bind_object(lua_State *L, int index, const bind_class *class, const char *what);

/* The class of the value at `index`, or nullptr if it is none of our objects. */
const bind_class *bind_class_of(lua_State *L, int index);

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

/* Pops a value, and has the host's owner keep it alive. Without an owner it stays on the stack. */
void bind_hand_over(const bind_host *host);

/* An object also keeps Lua values alive, by name. `keep` pops one and `kept` pushes it. */
void bind_keep(lua_State *L, int object, const char *name);
int bind_kept(lua_State *L, int object, const char *name);

/* The error for Ctrl-C. The program puts another here when another signal asks it to stop. */
extern const char *volatile bind_interruption;

/* Raises that error if the signal has come. */
void bind_poll(lua_State *L);

#endif
