/* What frames need from C: rows, numbers as text, and the quantiles of confidence intervals. */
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

/* Takes a list of names, the columns by name, and a number. Lua cannot make a table of known size
 * with computed keys, and would grow this one several times over. */
static int row(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_checktype(L, 2, LUA_TTABLE);
    const lua_Integer index = luaL_checkinteger(L, 3), count = (lua_Integer)lua_rawlen(L, 1);
    lua_settop(L, 3);
    lua_createtable(L, 0, (int)count);
    for (lua_Integer c = 1; c <= count; c++) {
        lua_rawgeti(L, 1, c);
        lua_pushvalue(L, -1);
        luaL_argexpected(L, lua_rawget(L, 2) == LUA_TTABLE, 2, "columns");
        lua_rawgeti(L, -1, index);
        lua_replace(L, -2);
        lua_rawset(L, 4);
    }
    return 1;
}

void bind_open_number(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"row", row},
                                         {"format_number", format_number},
                                         {"student_quantile", student_quantile},
                                         {NULL, NULL}};
    luaL_setfuncs(L, FUNCTIONS, 0);
}
