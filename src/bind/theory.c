/* Committee machines. Each function takes the student's and the teacher's networks, or their
 * covariance, and lua/lectern/theory.lua names the results. */
#include "bind/dataset.h"
#include "bind/monitor.h"
#include "bind/network.h"
#include "core/saad_solla.h"

/* Reads the two networks, and a name for messages. */
static lectern_committee measured(lua_State *L, bind_host *host, bool exact) {
    const lectern_network *student = bind_network(L, 1, "the student"),
                          *teacher = bind_network(L, 2, "the teacher");
    *host = bind_host_for(L, luaL_checkstring(L, 3));
    if (exact) lectern_committee_check(&host->core, student, teacher);
    lectern_committee committee = lectern_committee_for(&host->core, student, teacher);
    lectern_committee_measure(&host->core, &committee, student, teacher);
    return committee;
}

/* Returns the rows of [[Q, R], [R', T]]. */
static int covariance(lua_State *L) {
    bind_host host;
    const lectern_committee c = measured(L, &host, false);
    lua_newtable(L);
    for (size_t a = 0; a < c.size; a++) {
        bind_push_reals(L, bind_kernel(LECTERN_DOUBLE), c.covariance + a * c.size, c.size);
        lua_rawseti(L, -2, (lua_Integer)a + 1);
    }
    return 1;
}

static int exact_error(lua_State *L) {
    bind_host host;
    const lectern_committee c = measured(L, &host, true);
    lua_pushnumber(L, lectern_committee_error(&c));
    return 1;
}

/* The third argument is the names of the values. */
static int committee_monitor(lua_State *L) {
    const lectern_network *student = bind_network(L, 1, "the student"),
                          *teacher = bind_network(L, 2, "the teacher");
    bind_host host = bind_host_for(L, "theory.monitor");
    bind_monitor *monitor = bind_push_monitor(&host);
    lua_pushvalue(L, 2);
    bind_keep(L, host.owner, "teacher");
    lectern_probe *probe = lectern_committee_probe(&host.core, student, teacher);
    luaL_argcheck(L, lua_istable(L, 3) && lua_rawlen(L, 3) == probe->count, 3,
                  "a name for each value");
    lua_pushvalue(L, 3);
    return bind_finish_monitor(&host, monitor, probe);
}

/* Takes K, the covariance, the outputs, the times, eta, eta_v and the noise. Returns a list for
 * each of the committee's values. */
static int saad_solla(lua_State *L) {
    const lectern_kernel *kernel = bind_kernel(LECTERN_DOUBLE);
    const size_t size = bind_list(L, 3, "outputs", "a list"),
                 count = bind_list(L, 4, "at", "a list");
    const size_t students = (size_t)bind_count(L, 1, "K", 1, (lua_Integer)size);
    const lectern_saad_solla_rates rates = {luaL_checknumber(L, 5), luaL_checknumber(L, 6),
                                            luaL_checknumber(L, 7)};
    bind_list(L, 2, "the covariance", "a list");
    bind_host host = bind_host_for(L, "saad_solla");
    lectern_committee c = lectern_committee_new(&host.core, students, size - students);
    const size_t width = lectern_committee_value_count(&c);
    double *times = lectern_allocate(&host.core, count, (1 + width) * sizeof *times),
           *values = times + count;
    bind_rows(L, 2, "saad_solla: the overlaps", kernel, c.covariance, size, size);
    bind_reals(L, 3, "saad_solla: v and A", 0, kernel, c.output, size);
    bind_reals(L, 4, "saad_solla: at", 0, kernel, times, count);
    lectern_saad_solla(&host.core, &c, rates, times, count, values);
    lua_newtable(L);
    for (size_t column = 0; column < width; column++) {
        lua_createtable(L, (int)count, 0);
        for (size_t row = 0; row < count; row++) {
            lua_pushnumber(L, values[row * width + column]);
            lua_rawseti(L, -2, (lua_Integer)row + 1);
        }
        lua_rawseti(L, -2, (lua_Integer)column + 1);
    }
    return 1;
}

void bind_open_theory(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"covariance", covariance},
                                         {"exact_error", exact_error},
                                         {"committee_monitor", committee_monitor},
                                         {"saad_solla", saad_solla},
                                         {NULL, NULL}};
    luaL_setfuncs(L, FUNCTIONS, 0);
}
