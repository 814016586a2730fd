#include "bind/monitor.h"

bind_monitor *bind_push_monitor(bind_host *host) {
    bind_monitor *monitor = bind_new(host, &BIND_MONITOR, sizeof *monitor);
    lua_pushvalue(host->L, 1);
    bind_keep(host->L, host->owner, "network");
    return monitor;
}

int bind_finish_monitor(bind_host *host, bind_monitor *monitor, lectern_probe *probe) {
    bind_keep(host->L, host->owner, "names");
    monitor->values = lectern_allocate(&host->core, probe->count, sizeof *monitor->values);
    monitor->probe = probe;
    lua_settop(host->L, host->owner);
    return 1;
}

static int monitor_update(lua_State *L) {
    const bind_monitor *monitor = bind_self(L, &BIND_MONITOR);
    bind_host host = bind_host_for(L, "monitor:update");
    monitor->probe->read(&host.core, monitor->probe, monitor->values);
    if (monitor->probe->problem) lectern_fail(&host.core, "%s", monitor->probe->problem);
    bind_kept(L, 1, "names");
    lua_createtable(L, 0, (int)monitor->probe->count);
    for (size_t i = 0; i < monitor->probe->count; i++) {
        lua_rawgeti(L, -2, (lua_Integer)i + 1);
        bind_push_reading(L, monitor, i, monitor->values[i]);
        lua_rawset(L, -3);
    }
    return 1;
}

static int monitor_names(lua_State *L) {
    const bind_monitor *monitor = bind_self(L, &BIND_MONITOR);
    bind_kept(L, 1, "names");
    lua_newtable(L);
    for (lua_Integer i = 1; i <= (lua_Integer)monitor->probe->count; i++) {
        lua_rawgeti(L, -2, i);
        lua_rawseti(L, -2, i);
    }
    return 1;
}

static int monitor_network(lua_State *L) {
    bind_self(L, &BIND_MONITOR);
    bind_kept(L, 1, "network");
    return 1;
}

static int monitor_state(lua_State *L) {
    const bind_monitor *monitor = bind_self(L, &BIND_MONITOR);
    lua_pushlstring(L, (const char *)monitor->values, monitor->probe->count * sizeof(double));
    return 1;
}

const bind_class BIND_MONITOR = {
    "monitor",
    (const luaL_Reg[]){{"update", monitor_update}, {NULL, NULL}},
    (const luaL_Reg[]){{"names", monitor_names}, {"network", monitor_network}, {NULL, NULL}},
    (const luaL_Reg[]){{"__state", monitor_state}, {NULL, NULL}},
};

void bind_open_monitor(lua_State *L) {
    bind_open_class(L, &BIND_MONITOR, (const luaL_Reg[]){{NULL, NULL}});
}
