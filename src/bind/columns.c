/* What a fit does to whole tables, for lua/lectern/fit. A table is a matrix of doubles in which NaN
 * is a gap. Rows and columns count from 1. */
#include "core/columns.h"

#include "bind/array.h"
#include "bind/dataset.h"

#include <string.h>

static const lectern_array *table_at(lua_State *L, int index) {
    const lectern_array *table = bind_object(L, index, &BIND_ARRAY, "the table");
    luaL_argcheck(L, table->kernel->precision == LECTERN_DOUBLE, index, "not doubles");
    return table;
}

static size_t column_at(lua_State *L, int index, const lectern_array *table) {
    return (size_t)bind_count(L, index, "a column", 1, (lua_Integer)table->columns) - 1;
}

static int return_array(lua_State *L, lectern_array a) {
    bind_push_array(L, &a);
    return 1;
}

static void set_number(lua_State *L, const char *name, double value) {
    lua_pushnumber(L, value);
    lua_setfield(L, -2, name);
}

/* Returns a list with the facts of each column. */
static int survey(lua_State *L) {
    const lectern_array *table = table_at(L, 1);
    bind_host host = bind_host_for(L, "fit");
    const lectern_column_facts *facts = lectern_columns_survey(&host.core, table);
    lua_createtable(L, (int)table->columns, 0);
    for (const lectern_column_facts *f = facts; f < facts + table->columns; f++) {
        lua_createtable(L, 0, 11);
        set_number(L, "count", (double)f->count);
        set_number(L, "mean", f->mean);
        set_number(L, "sd", f->sd);
        set_number(L, "skew", f->skew);
        set_number(L, "min", f->ends[0]);
        set_number(L, "max", f->ends[1]);
        set_number(L, "above_min", f->next[0]);
        set_number(L, "below_max", f->next[1]);
        set_number(L, "at_min", (double)f->at_end[0]);
        set_number(L, "at_max", (double)f->at_end[1]);
        lua_pushboolean(L, f->is_whole);
        lua_setfield(L, -2, "is_whole");
        lua_rawseti(L, -2, f - facts + 1);
    }
    return 1;
}

static int sorted_column(lua_State *L) {
    const lectern_array *table = table_at(L, 1);
    bind_host host = bind_host_for(L, "fit");
    return return_array(L, lectern_column_sorted(&host.core, table, column_at(L, 2, table)));
}

/* Returns a list in which equal rows have equal numbers, and the greatest of those. */
static int number_rows(lua_State *L) {
    const lectern_array *table = table_at(L, 1);
    bind_host host = bind_host_for(L, "fit");
    uint32_t *numbers = lectern_allocate(&host.core, table->rows, sizeof *numbers);
    const uint32_t count = lectern_rows_number(&host.core, table, numbers);
    lua_createtable(L, (int)table->rows, 0);
    for (size_t row = 0; row < table->rows; row++) {
        lua_pushinteger(L, numbers[row]);
        lua_rawseti(L, -2, (lua_Integer)row + 1);
    }
    lua_pushinteger(L, count);
    return 2;
}

/* Takes a table, a list of rows, and perhaps how many of them to take at most. */
static int take_rows(lua_State *L) {
    const lectern_array *table = table_at(L, 1);
    const size_t most = (size_t)luaL_optinteger(L, 3, LUA_MAXINTEGER);
    const size_t count = lectern_min(bind_list(L, 2, "the rows", "a list"), most);
    bind_host host = bind_host_for(L, "fit");
    const uint32_t *rows = bind_row_numbers(&host, 2, count, table->rows, "a row");
    return return_array(L, lectern_array_select(&host.core, table, rows, count));
}

/* Takes a list of tables of one width, and returns them one under the other. */
static int stack_rows(lua_State *L) {
    const size_t count = bind_list(L, 1, "the tables", "a list");
    bind_host host = bind_host_for(L, "fit");
    lectern_array *parts = lectern_allocate(&host.core, count, sizeof *parts);
    size_t rows = 0;
    for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, 1, (lua_Integer)i + 1);
        parts[i] = *table_at(L, -1);
        luaL_argcheck(L, parts[i].columns == parts->columns, 1, "unlike tables");
        rows += parts[i].rows;
    }
    const lectern_array all = lectern_array_new(&host.core, parts->kernel, rows, parts->columns);
    for (size_t i = 0, row = 0; i < count; row += parts[i++].rows)
        memcpy(lectern_array_row(&all, row), parts[i].values,
               lectern_array_count(&parts[i]) * sizeof(double));
    return return_array(L, all);
}

/* Takes two tables of one shape, and a first and a last column. Returns the first table, with those
 * columns from the second. */
static int splice(lua_State *L) {
    const lectern_array *table = table_at(L, 1), *donor = table_at(L, 2);
    luaL_argcheck(L, donor->rows == table->rows && donor->columns == table->columns, 2,
                  "another shape");
    const size_t first = column_at(L, 3, table), last = column_at(L, 4, table);
    bind_host host = bind_host_for(L, "fit");
    const lectern_array mixed =
        lectern_array_new(&host.core, table->kernel, table->rows, table->columns);
    lectern_array_copy(&host.core, &mixed, table, 0);
    for (size_t row = 0; row < table->rows; row++)
        for (size_t c = first; c <= last; c++)
            lectern_array_set(&mixed, row, c, lectern_array_get(donor, row, c));
    return return_array(L, mixed);
}

static double number_field(lua_State *L, int index, const char *name, double otherwise) {
    lua_getfield(L, index, name);
    const double value = luaL_optnumber(L, -1, otherwise);
    lua_pop(L, 1);
    return value;
}

/* From the table on top of the stack, which it pops. The knots stay alive in that. */
static lectern_column_encoding column_encoding(lua_State *L, const lectern_array *table) {
    const int top = lua_gettop(L);
    luaL_checktype(L, top, LUA_TTABLE);
    lua_getfield(L, top, "input");
    lectern_column_encoding c = {column_at(L, -1, table),
                                 number_field(L, top, "fill", NAN),
                                 number_field(L, top, "softness", 0),
                                 number_field(L, top, "mean", 0),
                                 number_field(L, top, "scale", 1),
                                 .flags = false};
    if (bind_option(L, top, "knots")) {
        c.knots = table_at(L, -1)->values;
        c.knot_count = table_at(L, -1)->rows;
    }
    lua_getfield(L, top, "flags");
    c.flags = lua_toboolean(L, -1);
    lua_settop(L, top - 1);
    return c;
}

/* Takes a table, and an encoding with `columns` and perhaps `clip`, `centres` and `single`. Returns
 * a network's inputs. */
static int features(lua_State *L) {
    enum { ENCODING = 2, COLUMNS, CENTRES, SINGLE };
    const lectern_array *table = table_at(L, 1);
    luaL_checktype(L, ENCODING, LUA_TTABLE);
    lua_settop(L, ENCODING);
    lua_getfield(L, ENCODING, "columns");
    lua_getfield(L, ENCODING, "centres");
    lua_getfield(L, ENCODING, "single");
    const size_t count = bind_list(L, COLUMNS, "the columns", "a list");
    bind_host host = bind_host_for(L, "fit");
    lectern_column_encoding *columns = lectern_allocate(&host.core, count, sizeof *columns);
    for (size_t c = 0; c < count; c++) {
        lua_rawgeti(L, COLUMNS, (lua_Integer)c + 1);
        columns[c] = column_encoding(L, table);
    }
    lectern_encoding encoding = {columns, count, number_field(L, ENCODING, "clip", 0), nullptr};
    if (!lua_isnil(L, CENTRES)) {
        luaL_argcheck(L, table_at(L, CENTRES)->rows == lectern_encoding_width(&encoding), 2,
                      "other centres");
        encoding.centres = table_at(L, CENTRES)->values;
    }
    const lectern_kernel *kernel =
        bind_kernel(lua_toboolean(L, SINGLE) ? LECTERN_SINGLE : LECTERN_DOUBLE);
    return return_array(L, lectern_encode(&host.core, kernel, table, &encoding));
}

/* Takes matrices of finite inputs and targets. The dataset shares the inputs, and has their
 * precision. */
static int dataset_of(lua_State *L) {
    const lectern_array *inputs = bind_object(L, 1, &BIND_ARRAY, "the inputs"),
                        *targets = table_at(L, 2);
    luaL_argcheck(L, inputs->rows == targets->rows, 2, "another shape");
    bind_host host = bind_host_for(L, "fit");
    bind_push_dataset(
        L, &(lectern_dataset){*inputs, lectern_array_as(&host.core, targets, inputs->kernel)});
    return 1;
}

void bind_open_columns(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"survey", survey},       {"sorted_column", sorted_column}, {"number_rows", number_rows},
        {"take_rows", take_rows}, {"stack_rows", stack_rows},       {"splice", splice},
        {"features", features},   {"dataset_of", dataset_of},       {nullptr, nullptr}};
    luaL_setfuncs(L, FUNCTIONS, 0);
}
