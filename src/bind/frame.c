/* What frames need from C: rows, order, numbers as text, and the quantiles of confidence intervals.
 */
#include "bind/object.h"
#include "core/sort.h"
#include "core/text/number.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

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

static int normal_quantile(lua_State *L) {
    lua_pushnumber(L, gsl_cdf_ugaussian_Pinv(luaL_checknumber(L, 1)));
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

/* Takes a list, and a list of places in it. Returns the elements at those places. */
static int take(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    luaL_checktype(L, 2, LUA_TTABLE);
    const lua_Integer count = (lua_Integer)lua_rawlen(L, 2);
    lua_settop(L, 2);
    lua_createtable(L, (int)count, 0);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(L, 2, i);
        lua_rawget(L, 1);
        lua_rawseti(L, 3, i);
    }
    return 1;
}

static lectern_sort_key key_on_top(lua_State *L, uint32_t position) {
    lectern_sort_key key = {.kind = LECTERN_UNORDERED, .position = position};
    if (lua_isboolean(L, -1)) {
        key.kind = LECTERN_BOOLEAN;
        key.number = lua_toboolean(L, -1);
    } else if (lua_type(L, -1) == LUA_TSTRING) {
        key.kind = LECTERN_STRING;
        key.number = (double)lua_rawlen(L, -1);
        key.bytes = lua_tostring(L, -1);
    } else if (lua_type(L, -1) == LUA_TNUMBER && !isnan(lua_tonumber(L, -1))) {
        key.kind = LECTERN_NUMBER;
        key.number = lua_tonumber(L, -1);
        if (lua_isinteger(L, -1))
            key.remainder = (int64_t)((long double)lua_tointeger(L, -1) - key.number);
    }
    return key;
}

/* Takes a list and its length. Returns its positions in rising order of their values: booleans,
 * numbers, strings by their bytes whatever the locale, and then all else. Ties keep their order. */
static int order(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    const uint32_t count = (uint32_t)bind_count(L, 2, "the number of values to sort", 0, INT32_MAX);
    bind_host host = bind_host_for(L, "sort");
    lectern_sort_key *keys = lua_newuserdatauv(L, 2 * sizeof *keys * count, 0);
    for (uint32_t i = 0; i < count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, 1, i + 1);
        keys[i] = key_on_top(L, i + 1);
    }
    keys = lectern_sort(&host.core, keys, keys + count, count);
    lua_createtable(L, (int)count, 0);
    for (uint32_t i = 0; i < count; i++) {
        lua_pushinteger(L, keys[i].position);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

void bind_open_frame(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"row", row},
                                         {"take", take},
                                         {"order", order},
                                         {"format_number", format_number},
                                         {"student_quantile", student_quantile},
                                         {"normal_quantile", normal_quantile},
                                         {nullptr, nullptr}};
    luaL_setfuncs(L, FUNCTIONS, 0);
}
