#include "bind/dataset.h"

#include "bind/rng.h"
#include "core/network.h"

const lectern_dataset **bind_push_dataset(bind_host *host) {
    return bind_new(host, &BIND_DATASET, sizeof(lectern_dataset *));
}

static const lectern_dataset *self(lua_State *L) {
    return *(const lectern_dataset **)bind_self(L, &BIND_DATASET);
}

const lectern_dataset *bind_dataset(lua_State *L, int index, const char *what,
                                    const lectern_kernel *kernel) {
    const lectern_dataset *data = *(lectern_dataset **)bind_object(L, index, &BIND_DATASET, what);
    if (!kernel || data->kernel == kernel) return data;
    index = lua_absindex(L, index);
    if (bind_kept(L, index, "converted") == LUA_TNIL) {
        lua_pop(L, 1);
        bind_host host = bind_host_for(L, what);
        const lectern_dataset **object = bind_push_dataset(&host);
        lectern_dataset *copy = lectern_dataset_new(&host.core, kernel, data->rows,
                                                    data->input_count, data->target_count);
        lectern_dataset_copy(&host.core, copy, data);
        *object = copy;
        lua_pushvalue(L, -1);
        bind_keep(L, index, "converted");
    }
    data = *(lectern_dataset **)lua_touserdata(L, -1);
    lua_pop(L, 1);
    return data;
}

void bind_rows(lua_State *L, int index, const char *what, const lectern_kernel *kernel, void *reals,
               size_t rows, size_t columns) {
    index = lua_absindex(L, index);
    for (size_t row = 0; row < rows; row++) {
        bind_poll(L);
        void *into = lectern_real_at(kernel, reals, row * columns);
        if (lua_rawgeti(L, index, (lua_Integer)row + 1) == LUA_TNUMBER && columns == 1) {
            lua_createtable(L, 1, 0); /* a row of one number needs no braces */
            lua_insert(L, -2);
            lua_rawseti(L, -2, 1);
        }
        bind_reals(L, -1, what, row + 1, kernel, into, columns);
        lua_pop(L, 1);
    }
}

static size_t first_row_width(lua_State *L, int index, const char *what) {
    if (lua_rawgeti(L, index, 1) == LUA_TNUMBER) return 1;
    const int row = lua_gettop(L);
    const size_t width = bind_list(L, row, lua_pushfstring(L, "%s[1]", what), "a list of numbers");
    if (width > LECTERN_MOST_UNITS)
        bind_fail(L, "%s has more than %d columns", what, LECTERN_MOST_UNITS);
    return width;
}

/* Takes the rows of inputs and the rows of targets. */
static int dataset_new(lua_State *L) {
    static const char INPUTS[] = "dataset: inputs", TARGETS[] = "dataset: targets";
    const size_t rows = bind_list(L, 1, INPUTS, "a list of rows");
    if (bind_list(L, 2, TARGETS, "a list of rows") != rows)
        bind_fail(L, "dataset: inputs has %I rows, but targets has %I", (lua_Integer)rows,
                  (lua_Integer)lua_rawlen(L, 2));
    const size_t inputs = first_row_width(L, 1, INPUTS), targets = first_row_width(L, 2, TARGETS);
    bind_host host = bind_host_for(L, "dataset");
    const lectern_dataset **object = bind_push_dataset(&host);
    lectern_dataset *data =
        lectern_dataset_new(&host.core, bind_kernel(LECTERN_DOUBLE), rows, inputs, targets);
    bind_rows(L, 1, INPUTS, data->kernel, data->inputs, rows, inputs);
    bind_rows(L, 2, TARGETS, data->kernel, data->targets, rows, targets);
    *object = data;
    return 1;
}

static int dataset_row(lua_State *L) {
    const lectern_dataset *data = self(L);
    const size_t row =
        (size_t)bind_count(L, 2, "data:row: the row", 1, (lua_Integer)data->rows) - 1;
    bind_push_reals(L, data->kernel, lectern_dataset_cell(data, row, 0), data->input_count);
    bind_push_reals(L, data->kernel, lectern_dataset_cell(data, row, data->input_count),
                    data->target_count);
    return 2;
}

static int dataset_column(lua_State *L) {
    const lectern_dataset *data = self(L);
    const lua_Integer column =
        bind_count(L, 2, "data:column: the column", 1, (lua_Integer)lectern_dataset_columns(data));
    bind_host host = bind_host_for(L, "data:column");
    lua_createtable(L, (int)data->rows, 0);
    for (size_t row = 0; row < data->rows; row++) {
        lectern_poll_at(&host.core, row);
        lua_pushnumber(L, lectern_dataset_get(data, row, (size_t)column - 1));
        lua_rawseti(L, -2, (lua_Integer)row + 1);
    }
    return 1;
}

/* Gives the new dataset on top of the stack the column names of the first argument. */
static int inherit_names(lua_State *L) {
    bind_kept(L, 1, "names");
    bind_keep(L, lua_absindex(L, -2), "names");
    return 1;
}

static int dataset_select(lua_State *L) {
    const lectern_dataset *data = self(L);
    const size_t count = bind_list(L, 2, "data:select: the argument", "a list of row numbers");
    bind_host host = bind_host_for(L, "data:select");
    uint32_t *rows = lectern_allocate(&host.core, count, sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, 2, (lua_Integer)i + 1);
        rows[i] = (uint32_t)bind_count(L, -1, "data:select: a row", 1, (lua_Integer)data->rows) - 1;
        lua_pop(L, 1);
    }
    const lectern_dataset **object = bind_push_dataset(&host);
    *object = lectern_dataset_select(&host.core, data, rows, count);
    return inherit_names(L);
}

/* Returns a list of {min, max, mean, sd}, one for each column. */
static int dataset_summarize(lua_State *L) {
    const lectern_dataset *data = self(L);
    bind_host host = bind_host_for(L, "dataset");
    const lectern_column_summary *columns = lectern_dataset_summarize(&host.core, data);
    lua_newtable(L);
    for (size_t c = 0; c < lectern_dataset_columns(data); c++) {
        static const char *const NAMES[] = {"min", "max", "mean", "sd"};
        const double values[] = {columns[c].least, columns[c].greatest, columns[c].mean,
                                 columns[c].sd};
        lua_createtable(L, 0, 4);
        for (int i = 0; i < 4; i++) {
            lua_pushnumber(L, values[i]);
            lua_setfield(L, -2, NAMES[i]);
        }
        lua_rawseti(L, -2, (lua_Integer)c + 1);
    }
    return 1;
}

/* Takes the dataset, the offsets, the scales and whether to invert. */
static int dataset_scale(lua_State *L) {
    const lectern_dataset *data = self(L);
    const size_t columns = lectern_dataset_columns(data);
    const bool inverse = lua_toboolean(L, 4);
    bind_host host = bind_host_for(L, "scaler");
    double *offsets = lectern_allocate(&host.core, 2 * columns, sizeof *offsets);
    bind_reals(L, 2, "scaler: offsets", 0, bind_kernel(LECTERN_DOUBLE), offsets, columns);
    bind_reals(L, 3, "scaler: scales", 0, bind_kernel(LECTERN_DOUBLE), offsets + columns, columns);
    const lectern_dataset **object = bind_push_dataset(&host);
    *object = lectern_dataset_scale(&host.core, data, offsets, offsets + columns, inverse);
    return inherit_names(L);
}

static int dataset_set_names(lua_State *L) {
    self(L);
    luaL_checktype(L, 2, LUA_TTABLE);
    lua_settop(L, 2);
    bind_keep(L, 1, "names");
    return 1;
}

/* Pushes a fresh list of the names of `count` columns from `first` on. */
static int push_names(lua_State *L, size_t first, size_t count, const char *stem) {
    const bool named = bind_kept(L, 1, "names") == LUA_TTABLE;
    lua_createtable(L, (int)count, 0);
    for (lua_Integer i = 1; i <= (lua_Integer)count; i++) {
        if (!named || lua_rawgeti(L, -2, (lua_Integer)first + i) != LUA_TSTRING) {
            lua_pop(L, named);
            lua_pushfstring(L, count == 1 ? "%s" : "%s%I", stem, i);
        }
        lua_rawseti(L, -2, i);
    }
    return 1;
}

static int dataset_input_names(lua_State *L) {
    return push_names(L, 0, self(L)->input_count, "x");
}

static int dataset_target_names(lua_State *L) {
    return push_names(L, self(L)->input_count, self(L)->target_count, "y");
}

static int dataset_length(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)self(L)->rows);
    return 1;
}

static int dataset_state(lua_State *L) {
    const lectern_dataset *data = self(L);
    const size_t column = data->rows * data->kernel->real_bytes;
    bind_push_digest(L, data->inputs, column * data->input_count);
    bind_push_digest(L, data->targets, column * data->target_count);
    lua_concat(L, 2);
    return 1;
}

const bind_class BIND_DATASET = {
    "dataset",
    (const luaL_Reg[]){{"row", dataset_row}, {"select", dataset_select}, {NULL, NULL}},
    (const luaL_Reg[]){
        {"input_names", dataset_input_names}, {"target_names", dataset_target_names}, {NULL, NULL}},
    (const luaL_Reg[]){{"__len", dataset_length}, {"__state", dataset_state}, {NULL, NULL}},
};

void bind_open_dataset(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"dataset", dataset_new},
                                         {"column", dataset_column},
                                         {"summarize_columns", dataset_summarize},
                                         {"scale", dataset_scale},
                                         {"set_names", dataset_set_names},
                                         {NULL, NULL}};
    bind_open_class(L, &BIND_DATASET, FUNCTIONS);
}
