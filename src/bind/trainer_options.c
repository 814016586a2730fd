/* From options to a trainer's optimiser, batch, dropout and schedule, and back. */
#include "bind/network.h"
#include "bind/trainer.h"

#include <string.h>

/* The key in the registry of a table, with weak values, from a schedule's address to its function.
 */
static const char FUNCTIONS;

/* Reads a name, or a table that has the name first and then settings, from the top of the stack.
 * Returns the place of that name among some descriptors. */
#define named_with_settings(L, what, table)                                                        \
    name_at_head(L, what, &(table)[0].name, sizeof(table)[0])
static int name_at_head(lua_State *L, const char *what, const char *const *names, size_t apart) {
    const int given = lua_gettop(L);
    if (lua_istable(L, given)) {
        what = lua_pushfstring(L, "%s[1]", what);
        lua_rawgeti(L, given, 1);
    }
    const int place = bind_choice_apart(L, -1, what, names, apart);
    lua_settop(L, given);
    return place;
}

/* Pushes the settings of such a value as a table of options, which may have only these names. */
static void push_settings(lua_State *L, const char *what, const char *const *names) {
    const int given = lua_gettop(L);
    lua_newtable(L);
    for (lua_pushnil(L); lua_istable(L, given) && lua_next(L, given); lua_pop(L, 1)) {
        if (lua_isinteger(L, -2) && lua_tointeger(L, -2) == 1) continue;
        if (!*names) bind_fail(L, "%s has no settings", what);
        lua_pushvalue(L, -2);
        lua_pushvalue(L, -2);
        lua_rawset(L, given + 1);
    }
    lua_settop(L, given + 1);
    bind_options(L, given + 1, what, names);
}

/* Other libraries give these to the optimiser, which is on top of the stack. */
static void refuse_trainer_options(lua_State *L) {
    static const char *const NAMES[] = {"rate", "momentum", "weight_decay", nullptr};
    for (const char *const *name = NAMES; *name && lua_istable(L, -1); name++, lua_pop(L, 1))
        if (lua_getfield(L, -1, *name) != LUA_TNIL)
            bind_fail(
                L, "trainer: %s is an option of the trainer; give it beside optimizer, not inside",
                *name);
}

void bind_read_optimizer(lua_State *L, int options, lectern_trainer *trainer) {
    const int top = lua_gettop(L);
    trainer->optimizer = &LECTERN_OPTIMIZERS[0];
    if (!bind_option(L, options, "optimizer")) return;
    trainer->optimizer += named_with_settings(L, "trainer: optimizer", LECTERN_OPTIMIZERS);
    refuse_trainer_options(L);
    const lectern_setting *settings = trainer->optimizer->settings;
    const char *names[LECTERN_MAX_SETTINGS + 1];
    for (size_t s = 0; s <= LECTERN_MAX_SETTINGS; s++) names[s] = settings[s].name;
    const char *who = lua_pushfstring(L, "trainer: %s", trainer->optimizer->name);
    lua_insert(L, -2);
    push_settings(L, who, names);
    const int table = lua_gettop(L);
    for (size_t s = 0; names[s]; s++) {
        const lectern_range *range = settings[s].range;
        const char *what = lua_pushfstring(L, "%s's %s", who, names[s]);
        double value = settings[s].usual;
        if (bind_option(L, table, names[s])) value = bind_number(L, -1, what, BIND_ANY);
        if (value < range->min || value > range->max || (range->whole && value != floor(value)))
            bind_expected(L, -1, what, range->words);
        trainer->settings[s] = value;
    }
    lua_settop(L, top);
}

void bind_push_optimizer(lua_State *L, const lectern_trainer *trainer) {
    const lectern_setting *settings = trainer->optimizer->settings;
    lua_newtable(L);
    lua_pushstring(L, trainer->optimizer->name);
    lua_rawseti(L, -2, 1);
    for (size_t s = 0; settings[s].name; s++) {
        lua_pushnumber(L, trainer->settings[s]);
        lua_setfield(L, -2, settings[s].name);
    }
}

uint64_t bind_read_batch(lua_State *L, int options, const lectern_optimizer *optimizer) {
    static const char WHAT[] = "trainer: batch";
    if (!bind_option(L, options, "batch"))
        return optimizer->wants_full_batch ? LECTERN_FULL_BATCH : 1;
    if (lua_type(L, -1) == LUA_TNUMBER)
        return (uint64_t)bind_count(L, -1, WHAT, 1, LECTERN_MAX_ROWS);
    if (lua_type(L, -1) != LUA_TSTRING || strcmp(lua_tostring(L, -1), "full") != 0)
        bind_expected(L, -1, WHAT, "a count or \"full\"");
    return LECTERN_FULL_BATCH;
}

const double *bind_read_dropout(bind_host *host, int options, const lectern_network *net) {
    static const char WHAT[] = "trainer: dropout";
    lua_State *L = host->L;
    if (!bind_option(L, options, "dropout")) return nullptr;
    const int given = lua_gettop(L);
    const size_t hidden = net->depth - 1;
    const bool is_list = lua_type(L, given) != LUA_TNUMBER;
    if (is_list && bind_list(L, given, WHAT, "a share, or a list of them") != hidden)
        bind_fail(L, "%s must list one share for each hidden layer, and there are %d", WHAT,
                  (int)hidden);
    if (!is_list && bind_number(L, given, WHAT, BIND_FRACTION) == 0) return nullptr;
    if (hidden == 0) bind_fail(L, "%s is for hidden units, and this network has none", WHAT);
    double *shares = lectern_allocate(&host->core, hidden, sizeof *shares);
    bool drops = false;
    for (size_t l = 0; l < hidden; l++, lua_settop(L, given)) {
        if (is_list) lua_rawgeti(L, given, (lua_Integer)l + 1);
        shares[l] = bind_number(L, -1, "trainer: each share of dropout", BIND_FRACTION);
        drops |= shares[l] > 0;
    }
    return drops ? shares : nullptr;
}

static bind_trainer *owner_of(const lectern_rate_schedule *schedule) {
    return (bind_trainer *)((const char *)schedule - offsetof(bind_trainer, trainer.schedule));
}

static void refuse_within_schedule(const bind_host *host, const lectern_rate_schedule *schedule) {
    /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the schedule lies within its owner */
    if (owner_of(schedule)->is_in_schedule)
        bind_fail(host->L, "%s: the schedule must not train or reschedule its own trainer",
                  host->who);
}

/* Calls a schedule that the user wrote. */
static double call_function(lectern_host *core, const lectern_rate_schedule *schedule,
                            uint64_t updates) {
    const bind_host *host = (bind_host *)core;
    lua_State *L = host->L;
    refuse_within_schedule(host, schedule);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &FUNCTIONS);
    lua_rawgetp(L, -1, schedule);
    lua_pushinteger(L, (lua_Integer)updates);
    owner_of(schedule)->is_in_schedule = true;
    const int status = lua_pcall(L, 1, 1, 0);
    owner_of(schedule)->is_in_schedule = false;
    if (status != LUA_OK) lua_error(L);
    const double factor = bind_number(L, -1, "what a schedule returns", BIND_NOT_NEGATIVE);
    lua_pop(L, 2);
    return factor;
}

static const lectern_rate_schedule_kind FUNCTION = {"function", call_function,
                                                    .sees_training = true};

/* Takes the function on top of the stack. */
static void remember_function(lua_State *L, const lectern_rate_schedule *schedule) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &FUNCTIONS) == LUA_TNIL) {
        lua_pop(L, 1);
        lua_newtable(L);
        lua_pushliteral(L, "v");
        lua_setfield(L, -2, "__mode");
        lua_pushvalue(L, -1);
        lua_setmetatable(L, -2);
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &FUNCTIONS);
    }
    lua_pushvalue(L, -2);
    lua_rawsetp(L, -2, schedule);
    lua_pop(L, 1);
}

static lectern_rate_schedule named_schedule(lua_State *L, const char *what) {
    if (!lua_istable(L, -1))
        bind_expected(L, -1, what, "a function, or a table such as {\"cosine\", updates = 1000}");
    lectern_rate_schedule schedule = {.kind = LECTERN_RATE_SCHEDULES};
    schedule.kind += named_with_settings(L, what, LECTERN_RATE_SCHEDULES);
    push_settings(L, what, (const char *const[]){"updates", "warmup", nullptr});
    const int table = lua_gettop(L);
    const char *updates = lua_pushfstring(L, "%s.updates", what);
    const char *warmup = lua_pushfstring(L, "%s.warmup", what);
    bind_option(L, table, "updates");
    schedule.updates = (uint64_t)bind_count(L, -1, updates, 1, BIND_MAX_COUNT);
    if (bind_option(L, table, "warmup"))
        schedule.warmup = (uint64_t)bind_count(L, -1, warmup, 0, (lua_Integer)schedule.updates);
    return schedule;
}

void bind_set_schedule(bind_host *host, lectern_trainer *trainer, const char *what) {
    lua_State *L = host->L;
    const int given = lua_gettop(L);
    refuse_within_schedule(host, &trainer->schedule);
    lectern_rate_schedule schedule = {};
    if (lua_isfunction(L, given))
        schedule.kind = &FUNCTION;
    else if (lua_toboolean(L, given))
        schedule = named_schedule(L, what);
    lua_settop(L, given);
    if (schedule.kind == &FUNCTION) remember_function(L, &trainer->schedule);
    lua_pushvalue(L, given);
    bind_keep(L, host->owner, "schedule");
    lectern_trainer_set_schedule(&host->core, trainer, schedule);
}

void bind_push_schedule(lua_State *L, int object, const lectern_rate_schedule *schedule) {
    if (!schedule->kind) {
        lua_pushnil(L);
    } else if (schedule->kind == &FUNCTION) {
        bind_kept(L, object, "schedule");
    } else {
        lua_newtable(L);
        lua_pushstring(L, schedule->kind->name);
        lua_rawseti(L, -2, 1);
        lua_pushinteger(L, (lua_Integer)schedule->updates);
        lua_setfield(L, -2, "updates");
        lua_pushinteger(L, (lua_Integer)schedule->warmup);
        lua_setfield(L, -2, "warmup");
    }
}
