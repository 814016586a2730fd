/* Monitors: probes as Lua objects, which a run records or a script reads by hand. */
#ifndef LECTERN_BIND_MONITOR_H
#define LECTERN_BIND_MONITOR_H

#include "bind/object.h"
#include "core/run.h"

#include <math.h>

/* The object keeps its "network", and its "names": one for each of the probe's values. */
typedef struct {
    lectern_probe *probe;
    double *values;
    /* One value may be the position of a word among these. */
    const char *const *words;
    size_t worded;
} bind_monitor;

extern const bind_class BIND_MONITOR;

/* Pushes an object for the network at index 1. The caller makes the probe with `host`, and then
 * calls `finish` with the list of names on top of the stack. */
bind_monitor *bind_push_monitor(bind_host *host);
int bind_finish_monitor(bind_host *host, bind_monitor *monitor, lectern_probe *probe);

/* Pushes value number `i` of a reading. */
static inline void bind_push_reading(lua_State *L, const bind_monitor *monitor, size_t i,
                                     double value) {
    if (monitor->words && i == monitor->worded)
        lua_pushstring(L, isnan(value) ? NULL : monitor->words[(int)value]);
    else
        lua_pushnumber(L, value);
}

#endif
