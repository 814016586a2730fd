/* Li and Peng's diagnostics. */
#include "core/rho.h"

#include "bind/dataset.h"
#include "bind/network.h"
#include "core/regression.h"

/* Takes a dataset and the number of a target. Returns R, or nil if the target is constant; the
 * rank; the coefficients; and the intercept. */
static int regress(lua_State *L) {
    const lectern_dataset *data = bind_dataset(L, 1, "multiple_correlation: the data", nullptr);
    const lua_Integer target =
        bind_count(L, 2, "multiple_correlation: the target", 1, (lua_Integer)data->targets.columns);
    bind_host host = bind_host_for(L, "multiple_correlation");
    const lectern_regression fit = lectern_regression_fit(&host.core, data, (size_t)target - 1);
    if (isnan(fit.correlation))
        lua_pushnil(L);
    else
        lua_pushnumber(L, fit.correlation);
    lua_pushinteger(L, (lua_Integer)fit.rank);
    bind_push_reals(L, bind_kernel(LECTERN_DOUBLE), fit.coefficients, data->inputs.columns);
    lua_pushnumber(L, fit.intercept);
    return 4;
}

static double number_option(lua_State *L, const char *name, bind_range range) {
    const char *what = lua_pushfstring(L, "rho: %s", name);
    bind_option(L, 1, name);
    return bind_number(L, -1, what, range);
}

static int rho(lua_State *L) {
    bind_options(L, 1, "rho", (const char *const[]){"dW", "M", "N", "R", "h", "dy", nullptr});
    const double dW = number_option(L, "dW", BIND_ANY), M = number_option(L, "M", BIND_ANY);
    const double R = number_option(L, "R", BIND_NOT_NEGATIVE);
    const bool held_out = bind_option(L, 1, "dy");
    const double N = number_option(L, "N", held_out ? BIND_POSITIVE : BIND_NOT_NEGATIVE);
    const double error = held_out ? number_option(L, "dy", BIND_NOT_NEGATIVE) : N;
    bind_option(L, 1, "h");
    const lua_Integer h = bind_count(L, -1, "rho: h", 1, LECTERN_MAX_UNITS);
    if (R < 1e-12)
        bind_fail(L, "rho: ρ is undefined for R = 0; %s", bind_remedy(LECTERN_NO_CORRELATION));
    if (R > 1) bind_fail(L, "rho: R is a correlation, at most 1, and cannot be %f", R);
    if (M <= 0) bind_fail(L, "rho: M must be positive, and is %f; scale the targets to [0, 1]", M);
    const double value = lectern_rho(dW, error, M, N, R, (double)h);
    if (!isfinite(value)) bind_fail(L, "rho: these values overflow; scale the targets to [0, 1]");
    lua_pushnumber(L, value);
    return 1;
}

static int rho_zone(lua_State *L) {
    lua_pushstring(L, lectern_rho_zone(bind_number(L, 1, "zone: ρ", BIND_NOT_NEGATIVE)));
    return 1;
}

void bind_open_rho(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"regress", regress}, {"rho", rho}, {"zone", rho_zone}, {nullptr, nullptr}};
    luaL_setfuncs(L, FUNCTIONS, 0);
    lua_pushinteger(L, LECTERN_MAX_REGRESSORS);
    lua_setfield(L, -2, "max_regressors");
    lua_newtable(L);
    for (const struct lectern_zone *zone = LECTERN_ZONES; zone->name; zone++) {
        lua_pushnumber(L, zone->from);
        lua_setfield(L, -2, zone->name);
    }
    lua_setfield(L, -2, "zone_floors");
}
