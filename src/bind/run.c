/* Carries out the plan that lua/lectern/run.lua makes from the options of trainer:run. */
#include "core/run.h"

#include "bind/dataset.h"
#include "bind/network.h"
#include "bind/system.h"
#include "bind/trainer.h"

/* The stack holds the arguments and then these fields of the plan. */
enum { TRAINER = 1, PLAN, COLUMNS, ON_ROW, ON_PROGRESS };

typedef struct {
    bind_host host;
    const lectern_trainer *trainer;
    size_t value_count;
    lua_Integer rows;
    double next_progress;
} run_host;

static void poll_with_progress(lectern_host *core) {
    run_host *run = (run_host *)core;
    bind_poll(run->host.L);
    if (bind_now() < run->next_progress) return;
    lua_pushvalue(run->host.L, ON_PROGRESS);
    lua_call(run->host.L, 0, 0);
    run->next_progress = bind_now() + 0.1;
}

/* Pops a value into the newest row of a column. */
static void append(const run_host *run, size_t column) {
    lua_State *L = run->host.L;
    luaL_argexpected(L, lua_rawgeti(L, COLUMNS, (lua_Integer)column) == LUA_TTABLE, PLAN,
                     "columns");
    lua_insert(L, -2);
    lua_rawseti(L, -2, run->rows);
    lua_pop(L, 1);
}

static bool record(lectern_host *core, const double *values) {
    run_host *run = (run_host *)core;
    lua_State *L = run->host.L;
    run->rows++;
    lua_pushinteger(L, (lua_Integer)run->trainer->updates);
    append(run, 1);
    bind_push_epoch(L, run->trainer);
    append(run, 2);
    for (size_t i = 0; i < run->value_count; i++) {
        lua_pushnumber(L, values[i]);
        append(run, 3 + i);
    }
    if (lua_isnil(L, ON_ROW)) return true;
    lua_pushvalue(L, ON_ROW);
    lua_pushinteger(L, run->rows);
    lua_call(L, 1, 1);
    const bool stop = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return !stop;
}

/* Pushes a list from the plan, and returns its length. */
static size_t push_list(lua_State *L, const char *name) {
    luaL_argexpected(L, lua_getfield(L, PLAN, name) == LUA_TTABLE, PLAN, name);
    return lua_rawlen(L, -1);
}

static uint64_t count_field(lua_State *L, const char *name) {
    bind_option(L, PLAN, name);
    return (uint64_t)bind_count(L, -1, name, 0, LUA_MAXINTEGER);
}

static void read_times(bind_host *host, lectern_plan *plan) {
    lua_State *L = host->L;
    plan->until = count_field(L, "last");
    plan->every = count_field(L, "every");
    plan->at_count = push_list(L, "at");
    const int list = lua_gettop(L);
    uint64_t *at = lectern_allocate(&host->core, plan->at_count, sizeof *at);
    for (size_t i = 0; i < plan->at_count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, list, (lua_Integer)i + 1);
        at[i] = (uint64_t)lua_tointeger(L, -1);
    }
    plan->at = at;
}

/* Takes a pair of a name and a dataset from the top of the stack. */
static lectern_probe *watch_probe(bind_host *host, lectern_network *net, lectern_measure measure) {
    lua_State *L = host->L;
    const int pair = lua_gettop(L);
    lua_geti(L, pair, 1);
    const char *name = lua_pushfstring(L, "watch.%s", luaL_checkstring(L, -1));
    const char *what = lua_pushfstring(L, "trainer:run: %s", name);
    lua_geti(L, pair, 2);
    const lectern_dataset *data = bind_dataset(L, -1, what, net->kernel);
    lectern_network_check_shape(&host->core, net, data->input_count, data->target_count, name);
    return lectern_error_probe(&host->core, net, data, measure);
}

static void read_probes(run_host *run, lectern_plan *plan) {
    lua_State *L = run->host.L;
    lectern_network *net = run->trainer->training.network;
    bind_option(L, PLAN, "measure");
    const lectern_measure measure = bind_choice(L, -1, "trainer:run: measure", BIND_MEASURES);
    plan->probe_count = push_list(L, "watch");
    const int watch = lua_gettop(L);
    lectern_probe **probes = lectern_allocate(&run->host.core, plan->probe_count, sizeof(void *));
    for (size_t i = 0; i < plan->probe_count; i++) {
        lua_rawgeti(L, watch, (lua_Integer)i + 1);
        probes[i] = watch_probe(&run->host, net, measure);
        run->value_count += probes[i]->count;
    }
    plan->probes = probes;
}

/* Returns the number of rows recorded, and how the run ended. */
static int execute(lua_State *L) {
    static const char *const ENDINGS[] = {"finished", "stopped", "diverged"};
    lectern_trainer *trainer = bind_ready_trainer(L);
    lua_settop(L, PLAN);
    push_list(L, "columns");
    lua_getfield(L, PLAN, "on_row");
    lua_getfield(L, PLAN, "on_progress");

    run_host run = {.host = bind_host_for(L, "trainer:run"), .trainer = trainer};
    lectern_plan plan = {.record = record};
    read_times(&run.host, &plan);
    read_probes(&run, &plan);
    if (!lua_isnil(L, ON_PROGRESS)) {
        run.host.core.poll = poll_with_progress;
        run.next_progress = bind_now() + 0.1;
    }
    const lectern_ending ending = lectern_run(&run.host.core, trainer, &plan);
    lua_pushinteger(L, run.rows);
    lua_pushstring(L, ENDINGS[ending]);
    return 2;
}

void bind_open_run(lua_State *L) {
    lua_pushcfunction(L, execute);
    lua_setfield(L, -2, "execute");
}
