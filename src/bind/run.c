/* Carries out the plan that lua/lectern/run.lua makes from the options of trainer:run. */
#include "core/run.h"

#include "bind/dataset.h"
#include "bind/monitor.h"
#include "bind/network.h"
#include "bind/os/system.h"
#include "bind/trainer.h"

/* The stack holds the arguments, two callbacks of the plan, and then the history's columns. */
enum { TRAINER = 1, PLAN, ON_ROW, ON_PROGRESS, FIRST_COLUMN };

typedef struct {
    bind_host host;
    const lectern_trainer *trainer;
    bind_monitor *monitors; /* one for each probe */
    size_t monitor_count;
    lua_Integer rows;
    double next_progress;
    unsigned polls;
} run_host;

static void poll_with_progress(lectern_host *core) {
    run_host *run = (run_host *)core;
    bind_poll(run->host.L);
    if (++run->polls % 16 || bind_now() < run->next_progress) return;
    lua_pushvalue(run->host.L, ON_PROGRESS);
    lua_call(run->host.L, 0, 0);
    run->next_progress = bind_now() + 0.1;
}

static bool record(lectern_host *core, const double *values) {
    run_host *run = (run_host *)core;
    lua_State *L = run->host.L;
    const lua_Integer row = ++run->rows;
    int column = FIRST_COLUMN;
    lua_pushinteger(L, (lua_Integer)run->trainer->updates);
    lua_rawseti(L, column++, row);
    bind_push_epoch(L, run->trainer);
    lua_rawseti(L, column++, row);
    for (const bind_monitor *m = run->monitors; m < run->monitors + run->monitor_count; m++)
        for (size_t i = 0; i < m->probe->count; i++) {
            bind_push_reading(L, m, i, *values++);
            lua_rawseti(L, column++, row);
        }
    if (lua_isnil(L, ON_ROW)) return true;
    lua_pushvalue(L, ON_ROW);
    lua_pushinteger(L, row);
    lua_call(L, 1, 1);
    const bool stop = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return !stop;
}

/* Pushes a list from the plan, and returns its length. */
static size_t push_list(lua_State *L, const char *name) {
    bind_option(L, PLAN, name);
    luaL_argexpected(L, lua_istable(L, -1), PLAN, name);
    return lua_rawlen(L, -1);
}

static uint64_t count_field(lua_State *L, const char *name) {
    bind_option(L, PLAN, name);
    return (uint64_t)bind_count(L, -1, name, 0, LUA_MAXINTEGER);
}

/* Fills the plan's list of columns and pushes each, with room for the rows that are sure to come.
 */
static void push_columns(lua_State *L) {
    const int count = (int)count_field(L, "width"), rows = (int)count_field(L, "expected_rows");
    lua_settop(L, ON_PROGRESS);
    luaL_checkstack(L, count + LUA_MINSTACK, "too many columns");
    for (int c = 0; c < count; c++) lua_createtable(L, rows, 0);
    push_list(L, "columns");
    for (int c = 0; c < count; c++) {
        lua_pushvalue(L, FIRST_COLUMN + c);
        lua_rawseti(L, -2, c + 1);
    }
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

/* Takes a monitor, or a pair of a name and a dataset, from the top of the stack. */
static bind_monitor read_monitor(bind_host *host, lectern_network *net, lectern_measure measure) {
    lua_State *L = host->L;
    const int item = lua_gettop(L);
    if (!lua_istable(L, item))
        return *(bind_monitor *)bind_object(L, item, &BIND_MONITOR, "monitor");
    lua_geti(L, item, 1);
    const char *name = lua_pushfstring(L, "watch.%s", luaL_checkstring(L, -1));
    const char *what = lua_pushfstring(L, "trainer:run: %s", name);
    lua_geti(L, item, 2);
    const lectern_dataset *data = bind_dataset(L, -1, what, net->kernel);
    lectern_network_check_shape(&host->core, net, data->input_count, data->target_count, name);
    return (bind_monitor){.probe = lectern_error_probe(&host->core, net, data, measure)};
}

static void read_probes(run_host *run, lectern_plan *plan) {
    lua_State *L = run->host.L;
    bind_option(L, PLAN, "measure");
    const lectern_measure measure = bind_choice(L, -1, "trainer:run: measure", BIND_MEASURES);
    const size_t count = push_list(L, "probes");
    const int list = lua_gettop(L);
    lectern_probe **probes = lectern_allocate(&run->host.core, count, sizeof(void *));
    run->monitors = lectern_allocate(&run->host.core, count, sizeof *run->monitors);
    size_t width = 2;
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, list, (lua_Integer)i + 1);
        run->monitors[i] = read_monitor(&run->host, run->trainer->training.network, measure);
        probes[i] = run->monitors[i].probe;
        width += probes[i]->count;
    }
    luaL_argcheck(L, width == count_field(L, "width"), PLAN, "wrong width");
    plan->probes = probes;
    run->monitor_count = plan->probe_count = count;
}

/* Returns the number of rows recorded, and how the run ended. */
static int execute(lua_State *L) {
    static const char *const ENDINGS[] = {"finished", "stopped", "diverged"};
    lectern_trainer *trainer = bind_ready_trainer(L);
    lua_settop(L, PLAN);
    lua_getfield(L, PLAN, "on_row");
    lua_getfield(L, PLAN, "on_progress");
    push_columns(L);

    run_host run = {.host = bind_host_for(L, "trainer:run"), .trainer = trainer};
    lectern_plan plan = {.record = record};
    read_times(&run.host, &plan);
    read_probes(&run, &plan);
    if (!lua_isnil(L, ON_PROGRESS)) run.host.core.poll = poll_with_progress;
    const lectern_ending ending = lectern_run(&run.host.core, trainer, &plan);
    lua_pushinteger(L, run.rows);
    lua_pushstring(L, ENDINGS[ending]);
    return 2;
}

void bind_open_run(lua_State *L) {
    lua_pushcfunction(L, execute);
    lua_setfield(L, -2, "execute");
}
