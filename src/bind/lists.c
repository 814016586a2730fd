/* Numbers from Lua's lists and arrays, and back to lists. */
#include "bind/array.h"

/* Where a list stands, for messages: `what`, or its row with this number if that is not 0. */
typedef struct {
    const char *what;
    size_t row;
} place;

/* Explains that element `bad` is wrong, or the list as a whole if that is 0. */
[[noreturn]] static void refuse(lua_State *L, int index, place at, size_t count, size_t bad) {
    if (lua_gettop(L) < index) lua_settop(L, index);
    const char *what =
        at.row ? lua_pushfstring(L, "%s[%I]", at.what, (lua_Integer)at.row) : at.what;
    const char *numbers =
        lua_pushfstring(L, "%I number%s", (lua_Integer)count, count == 1 ? "" : "s");
    if (!lua_istable(L, index))
        bind_expected(L, index, what, lua_pushfstring(L, "a list of %s", numbers));
    if (!bad)
        bind_fail(L, "%s must have %s, but has %I", what, numbers,
                  (lua_Integer)lua_rawlen(L, index));
    what = lua_pushfstring(L, "%s[%I]", what, (lua_Integer)bad);
    lua_rawgeti(L, index, (lua_Integer)bad);
    bind_number(L, -1, what, BIND_ANY);
    bind_expected(L, -1, what, "small enough for single precision");
}

static void read_list(lua_State *L, int index, place at, const lectern_kernel *kernel, void *reals,
                      size_t count, bool finite) {
    if (!lua_istable(L, index) || lua_rawlen(L, index) != count) refuse(L, index, at, count, 0);
    enum { POPPED_TOGETHER = 8 }; /* as a pop costs as much as a read */
    luaL_checkstack(L, 2 * POPPED_TOGETHER, nullptr);
    for (size_t i = 0; i < count; i++) {
        const bool is_number = lua_rawgeti(L, index, (lua_Integer)i + 1) == LUA_TNUMBER;
        const double value = lua_tonumber(L, -1);
        const int pushed = (int)(i % POPPED_TOGETHER) + 1;
        if (pushed == POPPED_TOGETHER || i + 1 == count) lua_pop(L, pushed);
        if (!is_number || (finite && !lectern_real_fits(kernel, value)))
            refuse(L, index, at, count, i + 1);
        lectern_real_set(kernel, reals, i, value);
    }
}

/* Returns false at a number that is not finite in the new precision. */
static bool copy_finite(const lectern_kernel *kernel, void *reals, const lectern_array *from,
                        size_t row, size_t count) {
    const void *values = lectern_array_row(from, row);
    for (size_t i = 0; i < count; i++) {
        const double value = lectern_real_get(from->kernel, values, i);
        if (!lectern_real_fits(kernel, value)) return false;
        lectern_real_set(kernel, reals, i, value);
    }
    return true;
}

/* An array that will not do becomes a table, so that both get the same message. */
static void read_vector(lua_State *L, int index, place at, const lectern_kernel *kernel,
                        void *reals, size_t count, bool finite) {
    const lectern_array *a = lua_istable(L, index) ? nullptr : bind_test(L, index, &BIND_ARRAY);
    if (a && a->is_vector && a->rows == count && copy_finite(kernel, reals, a, 0, count)) return;
    if (a) bind_array_to_table(L, index);
    read_list(L, index, at, kernel, reals, count, finite);
}

void bind_reals(lua_State *L, int index, const char *what, const lectern_kernel *kernel,
                void *reals, size_t count) {
    read_vector(L, lua_absindex(L, index), (place){what, 0}, kernel, reals, count, true);
}

size_t bind_row_count(lua_State *L, int index, const char *what, const char *expected) {
    const lectern_array *a = bind_test(L, index, &BIND_ARRAY);
    return a ? a->rows : bind_list(L, index, what, expected);
}

size_t bind_row_width(lua_State *L, int index, const char *what) {
    const lectern_array *a = bind_test(L, index, &BIND_ARRAY);
    if (a) return a->columns;
    if (lua_rawgeti(L, index, 1) == LUA_TNUMBER) return 1;
    const int row = lua_gettop(L);
    return bind_row_count(L, row, lua_pushfstring(L, "%s[1]", what), "a list of numbers");
}

static void read_rows(lua_State *L, int index, const char *what, const lectern_array *matrix,
                      bool finite) {
    const lectern_array *a = bind_test(L, index, &BIND_ARRAY);
    const size_t columns = matrix->columns;
    const int top = lua_gettop(L);
    for (size_t row = 0; row < matrix->rows; row++) {
        if (row % 64 == 0) bind_poll(L);
        void *into = lectern_array_row(matrix, row);
        if (a && a->columns == columns && copy_finite(matrix->kernel, into, a, row, columns))
            continue;
        const int type = a ? lua_geti(L, index, (lua_Integer)row + 1)
                           : lua_rawgeti(L, index, (lua_Integer)row + 1);
        if (type == LUA_TNUMBER && columns == 1) {
            lua_createtable(L, 1, 0);
            lua_insert(L, -2);
            lua_rawseti(L, -2, 1);
        }
        read_vector(L, top + 1, (place){what, row + 1}, matrix->kernel, into, columns, finite);
        lua_settop(L, top);
    }
}

void bind_rows(lua_State *L, int index, const char *what, const lectern_array *matrix) {
    read_rows(L, lua_absindex(L, index), what, matrix, true);
}

lectern_array bind_doubles(bind_host *host, int index, const char *what) {
    lua_State *L = host->L;
    const lectern_kernel *kernel = bind_kernel(LECTERN_DOUBLE);
    const lectern_array *given = bind_test(L, index, &BIND_ARRAY);
    if (given) return lectern_array_as(&host->core, given, kernel);
    index = lua_absindex(L, index);
    const size_t rows = bind_list(L, index, what, "an array, or a list of numbers or of rows");
    const int first = lua_rawgeti(L, index, 1);
    if (first != LUA_TTABLE && first != LUA_TUSERDATA) {
        const lectern_array vector = lectern_vector_new(&host->core, kernel, rows);
        read_list(L, index, (place){what, 0}, kernel, vector.values, rows, false);
        return vector;
    }
    const lectern_array matrix =
        lectern_array_new(&host->core, kernel, rows, bind_row_width(L, index, what));
    read_rows(L, index, what, &matrix, false);
    return matrix;
}

void bind_push_reals(lua_State *L, const lectern_kernel *kernel, const void *reals, size_t count) {
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        if (i % 65536 == 65535) bind_poll(L);
        lua_pushnumber(L, lectern_real_get(kernel, reals, i));
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

void bind_push_table(lua_State *L, const lectern_array *a) {
    if (a->is_vector) {
        bind_push_reals(L, a->kernel, a->values, a->rows);
        return;
    }
    lua_createtable(L, (int)a->rows, 0);
    for (size_t row = 0; row < a->rows; row++) {
        if (row % 16 == 0) bind_poll(L);
        bind_push_reals(L, a->kernel, lectern_array_row(a, row), a->columns);
        lua_rawseti(L, -2, (lua_Integer)row + 1);
    }
}

void bind_array_to_table(lua_State *L, int index) {
    const lectern_array *a = bind_test(L, index, &BIND_ARRAY);
    if (!a) return;
    index = lua_absindex(L, index);
    bind_push_table(L, a);
    lua_replace(L, index);
}
