/* Committee machines. Each function takes the student's and the teacher's networks, or their
 * covariance, and lua/lectern/theory/committee.lua names the results. */
#include "bind/array.h"
#include "bind/network.h"
#include "bind/teacher.h"
#include "core/saad_solla.h"

/* Reads the two networks, and a name for messages. */
static lectern_committee measured(lua_State *L, bool exact) {
    lectern_subject subject = {.network = bind_network(L, 1, "the student")};
    bind_set_teacher(L, 2, "the teacher", &subject);
    bind_host host = bind_host_for(L, luaL_checkstring(L, 3));
    if (exact) lectern_committee_check(&host.core, &subject);
    return lectern_committee_of(&host.core, &subject);
}

static lectern_array covariance_of(const lectern_committee *c) {
    return (lectern_array){bind_kernel(LECTERN_DOUBLE), c->size, c->size, false, c->covariance};
}

/* Returns the matrix [[Q, R], [R', T]]. */
static int covariance(lua_State *L) {
    const lectern_committee c = measured(L, false);
    const lectern_array matrix = covariance_of(&c);
    bind_push_array(L, &matrix);
    return 1;
}

static int exact_error(lua_State *L) {
    const lectern_committee c = measured(L, true);
    lua_pushnumber(L, lectern_committee_error(&c));
    return 1;
}

/* Takes K, the covariance, the outputs, the times, and a table with eta, eta_v, noise_sd,
 * weight_decay and activation. Returns a matrix with the committee's values at each time. */
static int saad_solla(lua_State *L) {
    const lectern_kernel *kernel = bind_kernel(LECTERN_DOUBLE);
    const size_t size = bind_row_count(L, 2, "the covariance", "a list");
    const size_t students = (size_t)bind_count(L, 1, "K", 1, (lua_Integer)size);
    luaL_checktype(L, 5, LUA_TTABLE);
    lua_getfield(L, 5, "eta");
    lua_getfield(L, 5, "eta_v");
    lua_getfield(L, 5, "noise_sd");
    lua_getfield(L, 5, "weight_decay");
    const lectern_saad_solla_rates rates = {lua_tonumber(L, -4), lua_tonumber(L, -3),
                                            lua_tonumber(L, -2), lua_tonumber(L, -1)};
    lua_getfield(L, 5, "activation");
    const lectern_activation activation =
        bind_descriptor(L, -1, "saad_solla: activation", LECTERN_ACTIVATIONS);
    bind_host host = bind_host_for(L, "saad_solla");
    lectern_committee c = lectern_committee_new(&host.core, students, size - students);
    c.activations[0] = c.activations[1] = activation;
    const lectern_array start = covariance_of(&c);
    bind_rows(L, 2, "saad_solla: the overlaps", &start);
    bind_reals(L, 3, "saad_solla: v and A", kernel, c.output, size);
    const lectern_array times = bind_doubles(&host, 4, "saad_solla: at");
    const lectern_array values =
        lectern_array_new(&host.core, kernel, times.rows, lectern_committee_value_count(&c));
    lectern_saad_solla(&host.core, &c, rates, times.values, times.rows, values.values);
    bind_push_array(L, &values);
    return 1;
}

void bind_open_theory(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"covariance", covariance},
                                         {"exact_error", exact_error},
                                         {"saad_solla", saad_solla},
                                         {nullptr, nullptr}};
    luaL_setfuncs(L, FUNCTIONS, 0);
}
