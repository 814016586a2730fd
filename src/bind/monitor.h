/* Monitors: probes as Lua objects, which a run records or a script reads by hand. */
#ifndef LECTERN_BIND_MONITOR_H
#define LECTERN_BIND_MONITOR_H

#include "bind/object.h"
#include "core/probe.h"

/* The object keeps what its subject points to, and its "names": one for each value of a reading. */
typedef struct {
    lectern_probe probe;
    lectern_subject subject;
} bind_monitor;

extern const bind_class BIND_MONITOR;

/* Pushes value number `i` of a reading. */
static inline void bind_push_reading(lua_State *L, const lectern_probe *probe, size_t i,
                                     double value) {
    const lectern_probe_column *columns = LECTERN_PROBES[probe->kind]->columns;
    if (columns && columns[i].word)
        lua_pushstring(L, columns[i].word(value));
    else
        lua_pushnumber(L, value);
}

#endif
