/* Numbers as text, and the quantiles that confidence intervals need. */
#include "core/number.h"

#include "bind/object.h"

#include <gsl/gsl_cdf.h>

static int format_number(lua_State *L) {
    char text[LECTERN_NUMBER_BYTES];
    const int digits = lua_isnoneornil(L, 2) ? 0 : (int)bind_count(L, 2, "digits", 1, 17);
    if (lua_isinteger(L, 1))
        lua_pushfstring(L, "%I", lua_tointeger(L, 1));
    else
        lua_pushlstring(L, text, lectern_number_format(luaL_checknumber(L, 1), digits, text));
    return 1;
}

/* Takes a probability and the degrees of freedom. */
static int student_quantile(lua_State *L) {
    lua_pushnumber(L, gsl_cdf_tdist_Pinv(luaL_checknumber(L, 1), luaL_checknumber(L, 2)));
    return 1;
}

void bind_open_number(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"format_number", format_number}, {"student_quantile", student_quantile}, {NULL, NULL}};
    luaL_setfuncs(L, FUNCTIONS, 0);
}
