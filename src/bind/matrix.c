/* What the Lua half of the library needs from arrays, beyond what users have. */
#include "bind/array.h"
#include "bind/network.h"
#include "core/binary.h"

static const lectern_array *array_at(lua_State *L, int index) {
    return bind_object(L, index, &BIND_ARRAY, "the numbers");
}

/* Takes rows of finite numbers, their name for messages, and their width. */
static int rows(lua_State *L) {
    const char *what = luaL_checkstring(L, 2);
    const size_t width = (size_t)bind_count(L, 3, "the width", 1, LECTERN_MAX_VALUES);
    bind_host host = bind_host_for(L, what);
    const size_t count = bind_row_count(L, 1, what, "a dataset or a list of rows");
    const lectern_array matrix =
        lectern_array_new(&host.core, bind_kernel(LECTERN_DOUBLE), count, width);
    bind_rows(L, 1, what, &matrix);
    bind_push_array(L, &matrix);
    return 1;
}

/* Takes a list of columns, the number of rows, the words before a row's number in a message, and
 * whether infinities count as gaps. Returns the matrix, with NaN for each gap and nil. */
static int stack_columns(lua_State *L) {
    const size_t columns = bind_list(L, 1, "the columns", "a list");
    const char *what = luaL_checkstring(L, 3);
    const size_t count = (size_t)bind_count(L, 2, what, 0, LECTERN_MAX_ROWS);
    const bool finite = lua_toboolean(L, 4);
    bind_host host = bind_host_for(L, what);
    const lectern_array matrix =
        lectern_array_new(&host.core, bind_kernel(LECTERN_DOUBLE), count, columns);
    for (size_t c = 0; c < columns; c++) {
        luaL_argexpected(L, lua_rawgeti(L, 1, (lua_Integer)c + 1) == LUA_TTABLE, 1, "lists");
        for (size_t row = 0; row < count; row++) {
            lectern_poll_at(&host.core, row);
            const int type = lua_rawgeti(L, -1, (lua_Integer)row + 1);
            if (type != LUA_TNUMBER && type != LUA_TNIL)
                bind_expected(L, -2, lua_pushfstring(L, "%s %I", what, (lua_Integer)row + 1),
                              "a number");
            double value = lua_tonumber(L, -1);
            if (type == LUA_TNIL || (finite && isinf(value))) value = NAN;
            lectern_array_set(&matrix, row, c, value);
            lua_pop(L, 1);
        }
        lua_pop(L, 1);
    }
    bind_push_array(L, &matrix);
    return 1;
}

/* Takes an array, a column, and whether a NaN is to be left as a gap. Returns a list. */
static int column(lua_State *L) {
    const lectern_array *a = array_at(L, 1);
    const size_t c = (size_t)bind_count(L, 2, "the column", 1, (lua_Integer)a->columns) - 1;
    const bool gaps = lua_toboolean(L, 3);
    bind_host host = bind_host_for(L, "column");
    lua_createtable(L, (int)a->rows, 0);
    for (size_t row = 0; row < a->rows; row++) {
        lectern_poll_at(&host.core, row);
        const double value = lectern_array_get(a, row, c);
        if (gaps && isnan(value)) continue;
        lua_pushnumber(L, value);
        lua_rawseti(L, -2, (lua_Integer)row + 1);
    }
    return 1;
}

/* Takes an array, the number of its elements to pass over, and a shape. Returns a view. */
static int reshape(lua_State *L) {
    lectern_array view = *array_at(L, 1);
    const lua_Integer count = (lua_Integer)lectern_array_count(&view);
    const lua_Integer skipped = bind_count(L, 2, "the offset", 0, count - 1);
    view.values = lectern_real_at(view.kernel, view.values, (size_t)skipped);
    view.is_vector = lua_isnoneornil(L, 4);
    view.columns = view.is_vector ? 1 : (size_t)bind_count(L, 4, "the columns", 1, count);
    view.rows =
        (size_t)bind_count(L, 3, "the rows", 1, (count - skipped) / (lua_Integer)view.columns);
    bind_push_view(L, &view, 1);
    return 1;
}

/* Takes a matrix and a table with `offsets`, `scales`, `inverse`, and `skipped`, the number of
 * columns in those lists before the matrix's own. */
static int scale(lua_State *L) {
    const lectern_array *a = array_at(L, 1);
    luaL_checktype(L, 2, LUA_TTABLE);
    bind_host host = bind_host_for(L, "scaler");
    lua_getfield(L, 2, "offsets");
    const lectern_array offsets = bind_doubles(&host, -1, "scaler: offsets");
    lua_getfield(L, 2, "scales");
    const lectern_array scales = bind_doubles(&host, -1, "scaler: scales");
    lua_getfield(L, 2, "skipped");
    const lua_Integer room =
        (lua_Integer)lectern_min(offsets.rows, scales.rows) - (lua_Integer)a->columns;
    const size_t skipped = (size_t)bind_count(L, -1, "scaler: the number of inputs", 0, room);
    lua_getfield(L, 2, "inverse");
    const lectern_scaling scaling = {offsets.values, scales.values, lua_toboolean(L, -1)};
    const lectern_array scaled = lectern_array_scale(&host.core, a, &scaling, skipped);
    bind_push_array(L, &scaled);
    return 1;
}

/* Takes outputs, targets of the same shape, a measure, and the name of the caller for messages. */
static int error(lua_State *L) {
    bind_host host = bind_host_for(L, luaL_checkstring(L, 4));
    const lectern_measure *measure =
        bind_measure(L, 3, lua_pushfstring(L, "%s: the measure", host.who));
    const lectern_array outputs = bind_doubles(&host, 1, "the outputs");
    const lectern_array targets = bind_doubles(&host, 2, "the targets");
    luaL_argcheck(L, lectern_array_count(&outputs) == lectern_array_count(&targets), 2,
                  "another shape");
    lua_pushnumber(L, lectern_array_measure(&host.core, measure, &outputs, &targets));
    return 1;
}

/* The numbers as little-endian doubles. */
static int array_bytes(lua_State *L) {
    bind_host host = bind_host_for(L, "array");
    const lectern_array a = bind_doubles(&host, 1, "the numbers");
    lua_pushlstring(L, a.values, lectern_array_count(&a) * sizeof(double));
    return 1;
}

/* Takes bytes or an open file, a position in that, a count, a type as NumPy writes it, such as
 * "<f8", and a name for messages. Returns a vector. A file is read a slice at a time. */
static int array_from_bytes(lua_State *L) {
    enum { SLICE = 1 << 15 };
    const luaL_Stream *file = luaL_testudata(L, 1, LUA_FILEHANDLE);
    luaL_argcheck(L, !file || file->closef, 1, "closed");
    size_t length = LUA_MAXINTEGER, type_length;
    const char *bytes = file ? nullptr : luaL_checklstring(L, 1, &length);
    const size_t skipped = (size_t)bind_count(L, 2, "the position", 1, (lua_Integer)length) - 1;
    const char *code = luaL_checklstring(L, 4, &type_length);
    luaL_argcheck(L, type_length == 3 && code[2] >= '1' && code[2] <= '8', 4, "no such type");
    lectern_binary_type type = {LECTERN_FLOAT, (size_t)(code[2] - '0'), code[0] == '>'};
    if (code[1] == 'i') type.kind = LECTERN_SIGNED;
    if (code[1] == 'u') type.kind = LECTERN_UNSIGNED;
    const size_t count =
        (size_t)bind_count(L, 3, "the count", 1, (lua_Integer)((length - skipped) / type.bytes));
    bind_host host = bind_host_for(L, luaL_checkstring(L, 5));
    const lectern_array vector = lectern_vector_new(&host.core, bind_kernel(LECTERN_DOUBLE), count);
    char *block = file ? lectern_allocate(&host.core, SLICE, type.bytes) : nullptr;
    if (file) fseeko(file->f, (off_t)skipped, SEEK_SET);
    for (size_t done = 0; done < count; done += SLICE) {
        if (done) bind_poll(L);
        const lectern_array slice = {vector.kernel, lectern_min(count - done, SLICE), 1, true,
                                     lectern_array_row(&vector, done)};
        if (file && fread(block, type.bytes, slice.rows, file->f) != slice.rows)
            lectern_fail(&host.core, "the file could not be read to its end");
        const char *from = file ? block : bytes + skipped + done * type.bytes;
        lectern_binary_read(&host.core, &slice, type, (const unsigned char *)from);
    }
    bind_push_array(L, &vector);
    return 1;
}

void bind_open_matrix(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"rows", rows},
                                         {"stack_columns", stack_columns},
                                         {"column", column},
                                         {"reshape", reshape},
                                         {"scale", scale},
                                         {"error", error},
                                         {"array_bytes", array_bytes},
                                         {"array_from_bytes", array_from_bytes},
                                         {nullptr, nullptr}};
    luaL_setfuncs(L, FUNCTIONS, 0);
}
