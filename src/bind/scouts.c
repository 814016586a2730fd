/* Scouts for jobs, for lua/lectern/train/together.lua and sweep/worker.lua.
 *
 * A berth is memory that a worker shares with the processes that it forks. A cell makes its scout
 * there, and the worker trains it where it lies, as all the addresses are the same in both. */
#include "bind/job.h"
#include "bind/os/platform.h"
#include "core/explosion.h"
#include "core/lanes.h"

#include <sys/mman.h>
#include <unistd.h>

enum { BERTH_BYTES = 32 << 20, MAX_BAGGAGE = 8 << 20 };
static constexpr double SECONDS_TO_COPY_BYTE = 3e-10;
static constexpr double SHORT_TRAIL = 0.002; /* seconds alone */

typedef struct {
    lectern_scout *scout;
    size_t used, most_used;
} berth;

typedef struct {
    berth *place;
    pid_t owner; /* in a fork, something else may have come to lie there */
} berth_object;

static const bind_class BERTH;

/* A host whose memory comes from a berth, which it empties first. */
typedef struct {
    bind_host host;
    berth *place;
} berth_host;

static void *allocate_in_berth(lectern_host *host, size_t bytes) {
    berth *place = ((berth_host *)host)->place;
    if (bytes > BERTH_BYTES - place->used) lectern_fail(host, "the berth is full");
    void *memory = (char *)place + place->used;
    place->used += lectern_round_up(bytes, LECTERN_VECTOR_BYTES);
    place->most_used = lectern_max(place->most_used, place->used);
    return memory;
}

static berth *berth_at(lua_State *L, int index) {
    berth *place = ((berth_object *)bind_object(L, index, &BERTH, "the berth"))->place;
    luaL_argcheck(L, place, index, "closed");
    return place;
}

/* For the berth at `index`, or for Lua's own memory if that is nil. */
static berth_host host_for(lua_State *L, int index) {
    berth_host result = {bind_host_for(L, "trainer:run"), nullptr};
    if (lua_isnil(L, index)) return result;
    result.host.core.allocate = allocate_in_berth;
    result.place = berth_at(L, index);
    result.place->used = LECTERN_VECTOR_BYTES;
    return result;
}

/* Returns a berth, or nothing if the system has no room for one. */
static int berth_new(lua_State *L) {
    bind_host host = bind_host_for(L, "sweep");
    berth_object *object = bind_new(&host, &BERTH, sizeof *object);
    void *memory = mmap(nullptr, BERTH_BYTES, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) return 0;
    *object = (berth_object){memory, getpid()};
    return 1;
}

static int berth_close(lua_State *L) {
    berth_object *object = bind_self(L, &BERTH);
    if (object->place && object->owner == getpid()) munmap(object->place, BERTH_BYTES);
    object->place = nullptr;
    return 0;
}

/* Takes whether the next forks are to have it. */
static int berth_share(lua_State *L) {
    bind_pass_to_forks(berth_at(L, 1), BERTH_BYTES, lua_toboolean(L, 2));
    return 0;
}

/* The most bytes that it has held. */
static int berth_bytes(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)berth_at(L, 1)->most_used);
    return 1;
}

static uint64_t updates_in(const lectern_trainer *trainer, double seconds) {
    return (uint64_t)fmin(seconds / lectern_seconds_alone(trainer) + 1, BIND_MAX_COUNT);
}

/* Takes a job, the least seconds that company must save it, and whether its scout will go to a
 * berth. If it may gain that much, the job will wait for a scout. Returns whether it will. */
static int seek_company(lua_State *L) {
    bind_job *object = bind_object(L, 1, &BIND_JOB, "the job");
    const lectern_trainer *trainer = &object->trainer->trainer;
    const double updates = (double)(object->job->schedule.last - trainer->updates);
    const size_t baggage = lua_toboolean(L, 3) ? lectern_scout_baggage(trainer) : 0;
    const double least = luaL_checknumber(L, 2) + 10 * SECONDS_TO_COPY_BYTE * (double)baggage;
    const bool gains = lectern_can_scout(trainer) && baggage <= MAX_BAGGAGE &&
                       updates * lectern_seconds_saved(trainer) > least;
    /* A run that its rule stops early must not pay for a scout. */
    if (gains)
        object->waits_from = trainer->updates + (object->may_stop ? updates_in(trainer, least) : 0);
    lua_pushboolean(L, gains);
    return 1;
}

/* Returns whether a job goes by a scout, now or from its next update on. */
static int has_scout(lua_State *L) {
    const bind_job *object = bind_object(L, 1, &BIND_JOB, "the job");
    lua_pushboolean(L, object->waits_from != UINT64_MAX);
    return 1;
}

static int go_alone(lua_State *L) {
    bind_go_alone(bind_object(L, 1, &BIND_JOB, "the job"));
    return 0;
}

/* Takes a job that seeks company, a berth or nil, and the most seconds that a trail may take alone.
 * Gives it a scout, and that a trail, unless it has them. Returns whether the scout has yet to
 * train. */
static int plan_trail(lua_State *L) {
    bind_job *object = bind_object(L, 1, &BIND_JOB, "the job");
    lectern_trainer *trainer = bind_ready_trainer(L, object->trainer);
    const lectern_schedule *schedule = &object->job->schedule;
    uint64_t ahead = updates_in(trainer, luaL_checknumber(L, 3));
    if (object->scout && !lectern_scout_is_true(object->scout, trainer)) bind_go_alone(object);
    if (object->waits_from == UINT64_MAX || trainer->updates >= schedule->last) return 0;
    if (!object->scout) {
        bind_host own = bind_host_for(L, "trainer:run");
        bind_go_alone(object); /* unless all goes well */
        if (isnan(trainer->error_scale)) lectern_take_error_scale(&own.core, trainer);
        if (isnan(trainer->error_scale) || !lectern_can_scout(trainer)) return 0;
        berth_host home = host_for(L, 2);
        if (!home.place) { /* the job keeps the memory, through an object that it can let go of */
            bind_new(&home.host, &BERTH, sizeof(berth_object));
            lua_pushvalue(L, -1);
            bind_keep(L, 1, "scout");
        }
        object->scout = lectern_scout_new(&home.host.core, trainer, object->job->time_count + 1,
                                          home.place != nullptr);
        if (home.place) home.place->scout = object->scout;
        object->waits_from = 0;
    }
    lectern_scout *scout = object->scout;
    if (scout->followed == scout->planned && !scout->has_overflowed) {
        /* What a scout does past the point at which a rule stops the run is lost. */
        if (object->may_stop)
            ahead = lectern_min(ahead, lectern_max(updates_in(trainer, SHORT_TRAIL),
                                                   (trainer->updates - schedule->first) / 8));
        lectern_job_plan(object->job, scout, trainer->updates + ahead);
    }
    lua_pushboolean(L, !lectern_scout_is_done(scout));
    return 1;
}

/* The scouts of the list of jobs or berths at index 1, with nullptr for those that are done. */
static lectern_scout **scouts_in_list(lua_State *L, size_t *count) {
    luaL_checktype(L, 1, LUA_TTABLE);
    *count = lua_rawlen(L, 1);
    lectern_scout **scouts = lua_newuserdatauv(L, *count * sizeof(lectern_scout *), 0);
    for (size_t i = 0; i < *count; i++) {
        lua_rawgeti(L, 1, (lua_Integer)i + 1);
        const bind_job *job = bind_test(L, -1, &BIND_JOB);
        lectern_scout *scout = job ? job->scout : berth_at(L, -1)->scout;
        scouts[i] = scout && !lectern_scout_is_done(scout) ? scout : nullptr;
        lua_pop(L, 1);
    }
    return scouts;
}

/* The company for the one whose place in that list is at index 2. It is empty if that one is done.
 */
static lectern_company company_for(lua_State *L, lectern_scout ***scouts) {
    size_t count;
    *scouts = scouts_in_list(L, &count);
    const size_t leader = (size_t)bind_count(L, 2, "the leader", 1, (lua_Integer)count) - 1;
    return (*scouts)[leader] ? lectern_choose_company(*scouts, count, leader) : (lectern_company){};
}

/* Takes a list of jobs or berths, and a place in it. Returns the size of that one's team, and
 * whether its company is snug. */
static int find_company(lua_State *L) {
    lectern_scout **scouts;
    const lectern_company company = company_for(L, &scouts);
    lua_pushinteger(L, (lua_Integer)company.teams->count);
    lua_pushboolean(L, company.is_snug);
    return 2;
}

/* Takes the same, and a berth to work in or nil. Trains that company for a while.
 * Returns a table that says for each member's place whether it is done, or nothing if the leader
 * already was. */
static int train_company(lua_State *L) {
    lua_settop(L, 3);
    lectern_scout **scouts;
    const lectern_company company = company_for(L, &scouts);
    if (company.team_count == 0) return 0;
    berth_host room = host_for(L, 3);
    lectern_train_company(&room.host.core, scouts, &company);
    lua_createtable(L, 0, LECTERN_MAX_LANES);
    for (const lectern_team *team = company.teams; team < company.teams + company.team_count;
         team++) {
        for (size_t i = 0; i < team->count; i++) {
            lua_pushboolean(L, lectern_scout_is_done(scouts[team->members[i]]));
            lua_rawseti(L, -2, (lua_Integer)team->members[i] + 1);
        }
    }
    return 1;
}

static const bind_class BERTH = {
    .name = "berth",
    .methods = (const luaL_Reg[]){{"bytes", berth_bytes},
                                  {"share", berth_share},
                                  {"close", berth_close},
                                  {nullptr, nullptr}},
    .metamethods = (const luaL_Reg[]){{"__gc", berth_close}, {nullptr, nullptr}},
};

void bind_open_scouts(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"berth", berth_new},
                                         {"seek_company", seek_company},
                                         {"has_scout", has_scout},
                                         {"go_alone", go_alone},
                                         {"plan_trail", plan_trail},
                                         {"find_company", find_company},
                                         {"train_company", train_company},
                                         {nullptr, nullptr}};
    bind_open_class(L, &BERTH, FUNCTIONS);
}
