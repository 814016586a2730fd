/* What figures need to know about their points. */
#include "core/points.h"

#include "bind/array.h"

static const lectern_array *points_argument(lua_State *L) {
    return bind_object(L, 1, &BIND_ARRAY, "the points");
}

static size_t column_at(lua_State *L, int index, const lectern_array *points) {
    return (size_t)bind_count(L, index, "the column", 1, (lua_Integer)points->columns) - 1;
}

/* Takes the points, a column, and whether its axis is logarithmic. Returns the fields of a
 * lectern_extent. */
static int points_extent(lua_State *L) {
    const lectern_array *points = points_argument(L);
    const lectern_extent extent =
        lectern_points_extent(points, column_at(L, 2, points), lua_toboolean(L, 3));
    lua_pushnumber(L, extent.min);
    lua_pushnumber(L, extent.max);
    lua_pushinteger(L, (lua_Integer)extent.gaps);
    lua_pushinteger(L, (lua_Integer)extent.dropped);
    return 4;
}

static lectern_axis axis_field(lua_State *L, const char *name) {
    luaL_argexpected(L, lua_getfield(L, 2, name) == LUA_TTABLE, 2, "axes");
    const int axis = lua_gettop(L);
    lua_getfield(L, axis, "from");
    lua_getfield(L, axis, "to");
    lua_getfield(L, axis, "log");
    return (lectern_axis){lua_tonumber(L, -3), lua_tonumber(L, -2), lua_toboolean(L, -1)};
}

/* Takes the points, and a table with the columns of their four `edges`, how they `join`, and the
 * axes `x` and `y`. Returns the map as a list. */
static int points_cover(lua_State *L) {
    const lectern_array *points = points_argument(L);
    luaL_checktype(L, 2, LUA_TTABLE);
    lectern_drawing drawing = {.x = axis_field(L, "x")};
    drawing.y = axis_field(L, "y");
    lua_getfield(L, 2, "join");
    drawing.join =
        bind_choice(L, -1, "join", (const char *const[]){"none", "lines", "steps", nullptr});
    luaL_argexpected(L, lua_getfield(L, 2, "edges") == LUA_TTABLE, 2, "edges");
    size_t *edges[] = {&drawing.left, &drawing.right, &drawing.low, &drawing.high};
    for (int i = 0; i < 4; i++) {
        lua_rawgeti(L, -1, i + 1);
        *edges[i] = column_at(L, -1, points);
        lua_pop(L, 1);
    }
    uint64_t map[LECTERN_COVER_CELLS] = {};
    lectern_points_cover(points, &drawing, map);
    lua_createtable(L, LECTERN_COVER_CELLS, 0);
    for (int i = 0; i < LECTERN_COVER_CELLS; i++) {
        lua_pushinteger(L, (lua_Integer)map[i]);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

void bind_open_points(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"points_extent", points_extent}, {"points_cover", points_cover}, {nullptr, nullptr}};
    luaL_setfuncs(L, FUNCTIONS, 0);
    lua_pushinteger(L, LECTERN_COVER_CELLS);
    lua_setfield(L, -2, "cover_cells");
}
