/* A job together with what it works on, for the loop in lua/lectern/train/run.lua. Its rows go into
 * Lua lists: one for the updates, one for the epochs, and one for each value of each monitor. */
#include "bind/job.h"

#include "bind/monitor.h"
#include "bind/os/system.h"

enum { MAX_PLANNED_ROWS = 100000 };
static constexpr double SECONDS_AT_ONCE = 0.1;

static bind_job *self(lua_State *L) {
    return bind_self(L, &BIND_JOB);
}

/* Adds empty columns to the job at `index`, and pushes the list of all its columns. */
static void add_columns(lua_State *L, int index, const bind_job *object, size_t count) {
    bind_kept(L, index, "columns");
    for (size_t c = 0; c < count; c++) {
        lua_createtable(L, object->expected_rows, 0);
        lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    }
}

/* Takes a trainer, the last update, the interval between measurements or else a rising list of
 * their times, and whether the job may be stopped early. Returns the job and the list of its
 * columns. */
static int job_new(lua_State *L) {
    bind_trainer *trainer = bind_object(L, 1, &BIND_TRAINER, "the trainer");
    lectern_schedule schedule = {.first = trainer->trainer.updates};
    schedule.last = (uint64_t)bind_count(L, 2, "the last update", 0, LUA_MAXINTEGER);
    if (!lua_istable(L, 3))
        schedule.every = (uint64_t)bind_count(L, 3, "the interval", 1, LUA_MAXINTEGER);
    const size_t count = schedule.every ? 0 : lua_rawlen(L, 3);
    const bool may_stop = lua_toboolean(L, 4);
    bind_host host = bind_host_for(L, "trainer:run");
    uint64_t *times = lua_newuserdatauv(L, count * sizeof *times, 0);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, 3, (lua_Integer)i + 1);
        times[i] = (uint64_t)lua_tointeger(L, -1);
        lua_pop(L, 1);
    }
    bind_job *object = bind_new(&host, &BIND_JOB, sizeof *object);
    object->job = lectern_job_new(&host.core, schedule, times, count);
    object->trainer = trainer;
    object->may_stop = may_stop;
    bind_go_alone(object);
    if (!may_stop)
        object->expected_rows = (int)lectern_min(object->job->time_count, MAX_PLANNED_ROWS);
    object->held.capacity = lectern_min((size_t)object->expected_rows + 1, BIND_MAX_HELD_ROWS);
    lua_pushvalue(L, 1);
    bind_keep(L, host.owner, "trainer");
    lua_createtable(L, 4, 0);
    bind_keep(L, host.owner, "columns");
    add_columns(L, host.owner, object, 2);
    return 2;
}

/* Records a monitor from the next row on. */
static int job_add(lua_State *L) {
    bind_job *object = self(L);
    const bind_monitor *monitor = bind_object(L, 2, &BIND_MONITOR, "the monitor");
    const size_t count = object->job->probe_count;
    bind_host host = bind_host_for(L, "trainer:run");
    host.owner = 1;
    lectern_job *job = lectern_job_with(&host.core, object->job, monitor->probe);
    lectern_subject *subjects = lectern_allocate(&host.core, count + 1, sizeof *subjects);
    for (size_t p = 0; p < count; p++) subjects[p] = object->subjects[p];
    subjects[count] = monitor->subject;
    object->row =
        lectern_allocate(&host.core, job->width * (1 + object->held.capacity), sizeof *object->row);
    object->held.values = object->row + job->width;
    lua_pushvalue(L, 2);
    bind_hand_over(&host);
    add_columns(L, 1, object, monitor->probe.count);
    object->subjects = subjects;
    object->job = job;
    return 0;
}

/* Puts the rows that are held into the columns of the job at index 1. */
static void flush(lua_State *L, bind_job *object) {
    const size_t count = object->held.count;
    if (count == 0) return;
    const lua_Integer first = object->rows + 1 - (lua_Integer)count;
    const double *values = object->held.values;
    bind_kept(L, 1, "columns");
    const int columns = lua_gettop(L), list = columns + 1;
    lua_Integer column = 2;
    for (size_t p = 0; p < object->job->probe_count; p++)
        for (size_t i = 0; i < object->job->probes[p].count; i++, values += object->held.capacity) {
            lua_rawgeti(L, columns, ++column);
            for (size_t row = 0; row < count; row++) {
                bind_push_reading(L, &object->job->probes[p], i, values[row]);
                lua_rawseti(L, list, first + (lua_Integer)row);
            }
            lua_pop(L, 1);
        }
    lua_rawgeti(L, columns, 2);
    lua_rawgeti(L, columns, 1);
    for (size_t row = 0; row < count; row++) {
        bind_push_epoch(L, &object->trainer->trainer, object->held.times[row]);
        lua_rawseti(L, list, first + (lua_Integer)row);
        /* Last, as this column's length counts the whole rows. */
        lua_pushinteger(L, (lua_Integer)object->held.times[row]);
        lua_rawseti(L, list + 1, first + (lua_Integer)row);
    }
    lua_pop(L, 3);
    object->held.count = 0;
}

static void record_row(lua_State *L, bind_job *object, uint64_t time) {
    if (object->held.count == object->held.capacity) flush(L, object);
    const size_t row = object->held.count++;
    for (size_t c = 0; c < object->job->width; c++)
        object->held.values[c * object->held.capacity + row] = object->row[c];
    object->held.times[row] = time;
    object->rows++;
}

/* Brings the columns up to date. The other methods do that too, unless they fail. */
static int job_flush(lua_State *L) {
    flush(L, self(L));
    return 0;
}

/* The job's scout, if that has a checkpoint ahead. Where a rule has changed the trainer, it may
 * well do so at each row, and so the job goes on alone. */
static lectern_scout *guide_of(bind_job *object, const lectern_trainer *trainer) {
    lectern_scout *scout = object->scout;
    if (!scout) return nullptr;
    const bool has_checkpoint = scout->followed < scout->reached;
    if (lectern_scout_is_true(scout, trainer) && (has_checkpoint || !scout->has_overflowed))
        return has_checkpoint ? scout : nullptr;
    bind_go_alone(object);
    return nullptr;
}

/* Goes on for at most so many rows, and about a tenth of a second. Returns the number of rows so
 * far, and "finished", "converged" or "diverged" if the job is over, or "waiting" if its scout must
 * go first. */
static int job_advance(lua_State *L) {
    bind_job *object = self(L);
    const lua_Integer wanted = luaL_checkinteger(L, 2), before = object->rows;
    lectern_trainer *trainer = bind_ready_trainer(L, object->trainer);
    bind_host host = bind_host_for(L, "trainer:run");
    const char *ending = nullptr;
    for (double deadline = 0; !ending;) {
        lectern_scout *guide = guide_of(object, trainer);
        if (!guide && trainer->updates >= object->waits_from &&
            trainer->updates < object->job->schedule.last) {
            ending = "waiting";
            break;
        }
        const lectern_progress progress = lectern_job_advance(&host.core, object->job, trainer,
                                                              guide, object->subjects, object->row);
        if (progress.event == LECTERN_FINISHED) ending = "finished";
        if (progress.event == LECTERN_CONVERGED) ending = "converged";
        if (progress.event == LECTERN_DIVERGED) ending = "diverged";
        if (progress.event == LECTERN_MEASURED) record_row(L, object, trainer->updates);
        if (progress.cause && !object->cause) {
            object->cause = progress.cause;
            object->first_undefined = object->rows;
        }
        if (ending || object->rows - before >= wanted) break;
        if (guide && guide->followed % 64 != 0)
            continue; /* a jump is quicker than a look at the clock */
        const double now = bind_now();
        if (deadline == 0) deadline = now + SECONDS_AT_ONCE;
        if (now >= deadline) break;
    }
    flush(L, object);
    lua_pushinteger(L, object->rows);
    lua_pushstring(L, ending);
    return 2;
}

/* Ends a job that has diverged with a row of NaN, in place of any that it has for this time. */
static int job_abandon(lua_State *L) {
    bind_job *object = self(L);
    for (size_t i = 0; i < object->job->width; i++) object->row[i] = NAN;
    const uint64_t now = object->trainer->trainer.updates;
    if (object->rows > 0 && object->job->measured_until > now) object->rows--;
    record_row(L, object, now);
    return job_flush(L);
}

/* Whether the trainer stands at one of the job's times. A run that converges may have a row at
 * another. */
static bool is_on_time(const bind_job *object) {
    const lectern_job *job = object->job;
    const uint64_t now = object->trainer->trainer.updates, next = job->next_time;
    if (next > 0 && lectern_job_time(job, next - 1) == now) return true;
    return next < job->time_count && lectern_job_time(job, next) == now;
}

static int job_is_on_time(lua_State *L) {
    lua_pushboolean(L, is_on_time(self(L)));
    return 1;
}

/* Repeats the last row for each time that the job did not reach; of very many, for the first ones
 * and the last. With a true argument, they take the place of a last row that is at none of the
 * job's times. */
static int job_fill(lua_State *L) {
    bind_job *object = self(L);
    const lectern_job *job = object->job;
    const uint64_t now = object->trainer->trainer.updates;
    const bool is_between = job->next_time < job->time_count && !is_on_time(object);
    if (lua_toboolean(L, 2) && is_between && job->measured_until > now) object->rows--;
    for (uint64_t number = job->next_time; number < job->time_count; number++) {
        if (job->schedule.every && number > job->next_time + MAX_PLANNED_ROWS)
            number = job->time_count - 1;
        if (lectern_job_time(job, number) > now)
            record_row(L, object, lectern_job_time(job, number));
    }
    return job_flush(L);
}

/* Lets go of any scout. Returns the first row in which a monitor gave NaN for a reason that it
 * knows, and that reason. */
static int job_finish(lua_State *L) {
    bind_job *object = self(L);
    bind_go_alone(object);
    lua_pushnil(L);
    bind_keep(L, 1, "scout");
    if (!object->cause) return 0;
    lua_pushinteger(L, object->first_undefined);
    lua_pushstring(L, bind_remedy(object->cause));
    return 2;
}

const bind_class BIND_JOB = {
    .name = "job",
    .methods = (const luaL_Reg[]){{"add", job_add},
                                  {"advance", job_advance},
                                  {"abandon", job_abandon},
                                  {"fill", job_fill},
                                  {"flush", job_flush},
                                  {"finish", job_finish},
                                  {"is_on_time", job_is_on_time},
                                  {nullptr, nullptr}},
};

void bind_open_job(lua_State *L) {
    bind_open_class(L, &BIND_JOB, (const luaL_Reg[]){{"job", job_new}, {nullptr, nullptr}});
}
