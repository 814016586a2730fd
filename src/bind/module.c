#include "bind/module.h"

#include "config.h"
#include "source_digest.h"

#include <gsl/gsl_errno.h>
#include <lauxlib.h>
#include <stdlib.h>

static const lectern_kernel *kernels[2];

const lectern_kernel *bind_kernel(lectern_precision precision) {
    return kernels[precision];
}

static void choose_kernels(lua_State *L) {
    const char *forced = getenv("LECTERN_KERNEL");
    for (int precision = 0; precision < 2; precision++)
        kernels[precision] =
            lectern_kernel_find(forced && *forced ? forced : nullptr, (lectern_precision)precision);
    if (kernels[0]) return;
    luaL_Buffer names;
    luaL_buffinit(L, &names);
    for (size_t i = 0; lectern_kernel_available(i); i++) {
        luaL_addstring(&names, i ? ", " : "");
        luaL_addstring(&names, lectern_kernel_available(i));
    }
    luaL_pushresult(&names);
    lua_pushfstring(L, "LECTERN_KERNEL is \"%s\", but this machine runs only these: %s", forced,
                    lua_tostring(L, -1));
    lua_error(L);
}

/* Runs the multiply-add loop in single precision; returns how many it did. */
static int peak(lua_State *L) {
    lua_pushnumber(L, kernels[LECTERN_SINGLE]->peak((size_t)luaL_checkinteger(L, 1)));
    return 1;
}

int luaopen_lectern_core(lua_State *L) {
    choose_kernels(L);
    gsl_set_error_handler_off(); /* it would abort */
    lua_newtable(L);
    lua_pushliteral(L, PACKAGE_VERSION);
    lua_setfield(L, -2, "version");
    lua_pushliteral(L, SOURCE_DIGEST);
    lua_setfield(L, -2, "source_digest");
    lua_pushstring(L, kernels[0]->name);
    lua_setfield(L, -2, "kernel");
    lua_pushboolean(L, kernels[0]->fuses);
    lua_setfield(L, -2, "kernel_fuses");
    lua_pushcfunction(L, peak);
    lua_setfield(L, -2, "peak");
    bind_open_check(L);
    bind_open_array(L);
    bind_open_matrix(L);
    bind_open_decompose(L);
    bind_open_state(L);
    bind_open_rng(L);
    bind_open_dataset(L);
    bind_open_network(L);
    bind_open_inspection(L);
    bind_open_teacher(L);
    bind_open_trainer(L);
    bind_open_job(L);
    bind_open_scouts(L);
    bind_open_monitor(L);
    bind_open_rho(L);
    bind_open_database(L);
    bind_open_table(L);
    bind_open_filter(L);
    bind_open_columns(L);
    bind_open_theory(L);
    bind_open_process(L);
    bind_open_file(L);
    bind_open_output(L);
    bind_open_observe(L);
    bind_open_frame(L);
    bind_open_values(L);
    bind_open_points(L);
    bind_open_system(L);
    return 1;
}
