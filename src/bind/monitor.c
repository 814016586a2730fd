#include "bind/monitor.h"

#include "bind/dataset.h"
#include "bind/network.h"
#include "bind/state.h"
#include "bind/teacher.h"
#include "bind/trainer.h"

#include <string.h>

static bind_monitor *self(lua_State *L) {
    return bind_self(L, &BIND_MONITOR);
}

static size_t kind_named(lua_State *L, const char *name) {
    size_t kind = 0;
    while (LECTERN_PROBES[kind] && strcmp(LECTERN_PROBES[kind]->name, name) != 0) kind++;
    luaL_argcheck(L, LECTERN_PROBES[kind], 1, "no such probe");
    return kind;
}

/* Pushes a part of the subject, and has the new monitor keep it. Returns whether it was given. */
static bool take_part(const bind_host *host, const char *name) {
    if (!bind_option(host->L, 2, name)) return false;
    lua_pushvalue(host->L, -1);
    bind_keep(host->L, host->owner, name);
    return true;
}

static void push_names(lua_State *L, const lectern_probe *probe) {
    const lectern_probe_column *columns = LECTERN_PROBES[probe->kind]->columns;
    if (!columns) {
        lua_getfield(L, 2, "names");
        luaL_argcheck(L, lua_istable(L, -1) && lua_rawlen(L, -1) == probe->count, 2,
                      "a name for each value");
        return;
    }
    lua_createtable(L, (int)probe->count, 0);
    for (size_t i = 0; i < probe->count; i++) {
        lua_pushstring(L, columns[i].name);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

/* Reads the list of `measures`, and what they need to know of the `trainer`. */
static void read_measures(const bind_host *host, bind_monitor *monitor) {
    lua_State *L = host->L;
    lectern_measuring *measuring = &monitor->probe.measuring;
    if (!bind_option(L, 2, "measures")) return;
    measuring->count = bind_list(L, -1, host->who, "a list of measures");
    luaL_argcheck(L, measuring->count <= LECTERN_MEASURE_COUNT, 2, "too many measures");
    for (size_t i = 0; i < measuring->count; i++) {
        lua_rawgeti(L, -1, (lua_Integer)i + 1);
        measuring->measures[i] = (uint8_t)bind_descriptor(L, -1, host->who, LECTERN_MEASURES);
        lua_pop(L, 1);
    }
    take_part(host, "trainer");
    const bind_trainer *object = bind_object(L, -1, &BIND_TRAINER, host->who);
    measuring->has_loss = true;
    measuring->loss = object->trainer.loss;
    if (object->trainer.source.data != monitor->subject.data)
        monitor->subject.training = object->trainer.source.data;
}

/* Takes the kind of probe, a table, and a name for messages. The table has the `network`, and as
 * the kind needs them `teacher`, `data`, `held_out`, `measures`, `trainer` and `names`. */
static int monitor_new(lua_State *L) {
    const size_t kind = kind_named(L, luaL_checkstring(L, 1));
    luaL_checktype(L, 2, LUA_TTABLE);
    bind_host host = bind_host_for(L, luaL_checkstring(L, 3));
    bind_monitor *monitor = bind_new(&host, &BIND_MONITOR, sizeof *monitor);
    lectern_subject *subject = &monitor->subject;
    take_part(&host, "network");
    subject->network = bind_network(L, -1, host.who);
    if (take_part(&host, "teacher")) bind_set_teacher(L, -1, host.who, subject);
    if (take_part(&host, "data"))
        subject->data = bind_dataset(L, -1, host.who, subject->network->kernel);
    if (take_part(&host, "held_out"))
        subject->held_out = bind_dataset(L, -1, host.who, subject->network->kernel);
    monitor->probe = (lectern_probe){.kind = kind};
    read_measures(&host, monitor);
    LECTERN_PROBES[kind]->start(&host.core, &monitor->probe, subject);
    push_names(L, &monitor->probe);
    bind_keep(L, host.owner, "names");
    lua_settop(L, host.owner);
    return 1;
}

/* Pushes a reading, and returns why some of it is NaN. */
static lectern_cause push_reading(lua_State *L) {
    const bind_monitor *monitor = self(L);
    const lectern_probe *probe = &monitor->probe;
    bind_host host = bind_host_for(L, "monitor:update");
    double *values = lectern_allocate(&host.core, probe->count, sizeof *values);
    const lectern_cause cause =
        LECTERN_PROBES[probe->kind]->read(&host.core, probe, &monitor->subject, values);
    bind_kept(L, 1, "names");
    lua_createtable(L, 0, (int)probe->count);
    for (size_t i = 0; i < probe->count; i++) {
        lua_rawgeti(L, -2, (lua_Integer)i + 1);
        bind_push_reading(L, probe, i, values[i]);
        lua_rawset(L, -3);
    }
    return cause;
}

static int monitor_update(lua_State *L) {
    const lectern_cause cause = push_reading(L);
    if (cause) bind_fail(L, "monitor:update: %s", bind_remedy(cause));
    return 1;
}

/* The same, but it lets a NaN stand, as a run does. */
static int read_monitor(lua_State *L) {
    push_reading(L);
    return 1;
}

static int monitor_names(lua_State *L) {
    const size_t count = self(L)->probe.count;
    bind_kept(L, 1, "names");
    lua_createtable(L, (int)count, 0);
    for (lua_Integer i = 1; i <= (lua_Integer)count; i++) {
        lua_rawgeti(L, -2, i);
        lua_rawseti(L, -2, i);
    }
    return 1;
}

static int monitor_network(lua_State *L) {
    self(L);
    bind_kept(L, 1, "network");
    return 1;
}

static void describe(lua_State *L, bind_state *state) {
    static const char *const PARTS[] = {"names", "network", "teacher", "data", "held_out"};
    for (size_t i = 0; i < sizeof PARTS / sizeof *PARTS; i++)
        bind_add_field(state, (bind_field){.name = PARTS[i], BIND_KEPT});
    bind_add_field(state, (bind_field){.name = "memory", BIND_NUMBERS, &self(L)->subject.memory});
}

const bind_class BIND_MONITOR = {
    .name = "monitor",
    .methods = (const luaL_Reg[]){{"update", monitor_update}, {nullptr, nullptr}},
    .properties = (const luaL_Reg[]){{"names", monitor_names},
                                     {"network", monitor_network},
                                     {nullptr, nullptr}},
    .describe = describe,
};

/* Adds `error_columns`: the probes' columns that hold an RMS error, each with its name and role. */
static void add_error_columns(lua_State *L) {
    lua_newtable(L);
    for (const lectern_probe_kind *const *kind = LECTERN_PROBES; *kind; kind++)
        for (const lectern_probe_column *column = (*kind)->columns; column && column->name;
             column++) {
            if (!column->role) continue;
            lua_createtable(L, 0, 2);
            lua_pushstring(L, column->name);
            lua_setfield(L, -2, "name");
            lua_pushstring(L, column->role);
            lua_setfield(L, -2, "role");
            lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
        }
    lua_setfield(L, -2, "error_columns");
}

void bind_open_monitor(lua_State *L) {
    bind_open_class(L, &BIND_MONITOR,
                    (const luaL_Reg[]){{"monitor", monitor_new},
                                       {"read_monitor", read_monitor},
                                       {nullptr, nullptr}});
    add_error_columns(L);
}
