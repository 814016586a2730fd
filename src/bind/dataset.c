#include "bind/dataset.h"

#include "core/network.h"

void bind_push_dataset(lua_State *L, const lectern_dataset *data) {
    bind_host host = bind_host_for(L, "dataset");
    *(lectern_dataset *)bind_new(&host, &BIND_DATASET, sizeof *data) = *data;
    bind_push_array(L, &data->inputs);
    bind_keep(L, host.owner, "inputs");
    bind_push_array(L, &data->targets);
    bind_keep(L, host.owner, "targets");
}

static const lectern_dataset *self(lua_State *L) {
    return bind_self(L, &BIND_DATASET);
}

const lectern_dataset *bind_dataset(lua_State *L, int index, const char *what,
                                    const lectern_kernel *kernel) {
    const lectern_dataset *data = bind_object(L, index, &BIND_DATASET, what);
    if (!kernel || data->inputs.kernel == kernel) return data;
    index = lua_absindex(L, index);
    const int top = lua_gettop(L);
    if (bind_kept(L, index, "converted") == LUA_TNIL) {
        bind_host host = bind_host_for(L, what);
        const lectern_dataset copy = lectern_dataset_new(
            &host.core, kernel, data->inputs.rows, data->inputs.columns, data->targets.columns);
        lectern_dataset_copy(&host.core, &copy, data);
        bind_push_dataset(L, &copy);
        lua_pushvalue(L, -1);
        bind_keep(L, index, "converted");
    }
    data = lua_touserdata(L, -1);
    lua_settop(L, top);
    return data;
}

static size_t checked_width(lua_State *L, int index, const char *what) {
    const size_t width = bind_row_width(L, index, what);
    if (width > LECTERN_MAX_UNITS)
        bind_fail(L, "%s has more than %d columns", what, LECTERN_MAX_UNITS);
    return width;
}

/* Takes the rows of inputs and the rows of targets, and copies them. */
static int dataset_new(lua_State *L) {
    static const char INPUTS[] = "dataset: inputs", TARGETS[] = "dataset: targets";
    lua_settop(L, 2);
    const size_t rows = bind_row_count(L, 1, INPUTS, "a list of rows");
    const size_t target_rows = bind_row_count(L, 2, TARGETS, "a list of rows");
    if (target_rows != rows)
        bind_fail(L, "dataset: inputs has %I rows, but targets has %I", (lua_Integer)rows,
                  (lua_Integer)target_rows);
    const size_t inputs = checked_width(L, 1, INPUTS);
    const size_t targets = checked_width(L, 2, TARGETS);
    bind_host host = bind_host_for(L, "dataset");
    const lectern_dataset data =
        lectern_dataset_new(&host.core, bind_kernel(LECTERN_DOUBLE), rows, inputs, targets);
    bind_rows(L, 1, INPUTS, &data.inputs);
    bind_rows(L, 2, TARGETS, &data.targets);
    bind_push_dataset(L, &data);
    return 1;
}

/* Gives the new dataset the schema of the first argument. */
static int return_derived(lua_State *L, const lectern_dataset *data) {
    bind_push_dataset(L, data);
    bind_kept(L, 1, "schema");
    bind_keep(L, lua_absindex(L, -2), "schema");
    return 1;
}

/* Takes a dataset, and two matrices of finite numbers to stand in the place of its own. */
static int with_arrays(lua_State *L) {
    const lectern_dataset *model = self(L);
    const lectern_dataset data = {*(lectern_array *)bind_object(L, 2, &BIND_ARRAY, "the inputs"),
                                  *(lectern_array *)bind_object(L, 3, &BIND_ARRAY, "the targets")};
    luaL_argcheck(L,
                  data.inputs.rows == data.targets.rows &&
                      data.inputs.kernel == data.targets.kernel &&
                      data.inputs.columns == model->inputs.columns &&
                      data.targets.columns == model->targets.columns,
                  2, "another shape");
    return return_derived(L, &data);
}

/* From the list at index 1. Each has a `table`, a `column`, and perhaps `levels` or `missing`. */
static lectern_feature *read_features(bind_host *host, size_t count) {
    lua_State *L = host->L;
    lectern_feature *features = lectern_allocate(&host->core, count, sizeof *features);
    const int top = lua_gettop(L);
    for (size_t i = 0; i < count; i++) {
        lectern_feature *f = &features[i];
        luaL_argexpected(L, lua_rawgeti(L, 1, (lua_Integer)i + 1) == LUA_TTABLE, 1, "features");
        lua_getfield(L, top + 1, "table");
        f->table = bind_object(L, -1, &BIND_ARRAY, "a feature's table");
        luaL_argcheck(L,
                      f->table->rows == features[0].table->rows &&
                          f->table->kernel == bind_kernel(LECTERN_DOUBLE),
                      1, "unlike tables");
        lua_getfield(L, top + 1, "column");
        f->column =
            (size_t)bind_count(L, -1, "a feature's column", 1, (lua_Integer)f->table->columns) - 1;
        if (bind_option(L, top + 1, "levels"))
            f->levels = (size_t)bind_count(L, -1, "a feature's levels", 1, LECTERN_MAX_UNITS);
        f->missing = bind_option(L, top + 1, "missing") ? luaL_checknumber(L, -1) : NAN;
        lua_settop(L, top);
    }
    return features;
}

/* Takes a list of features, and a name for messages. Returns them as a matrix with its gaps. */
static int spread(lua_State *L) {
    const size_t count = bind_list(L, 1, "the features", "a list");
    bind_host host = bind_host_for(L, luaL_checkstring(L, 2));
    const lectern_array matrix =
        lectern_features_spread(&host.core, read_features(&host, count), count);
    bind_push_array(L, &matrix);
    return 1;
}

/* Takes a list of features, and how many of them are inputs. Returns the dataset, or nil if no row
 * is complete, and a list of the rows left out. */
static int encode(lua_State *L) {
    const size_t count = bind_list(L, 1, "the features", "a list");
    const size_t inputs =
        (size_t)bind_count(L, 2, "the number of inputs", 1, (lua_Integer)count - 1);
    bind_host host = bind_host_for(L, luaL_checkstring(L, 3));
    const lectern_feature *features = read_features(&host, count);
    const size_t rows = features[0].table->rows;
    bool *left_out = lectern_allocate(&host.core, rows, sizeof *left_out);
    const lectern_dataset data =
        lectern_dataset_encode(&host.core, features, count, inputs, left_out);
    if (data.inputs.rows > 0)
        bind_push_dataset(L, &data);
    else
        lua_pushnil(L);
    lua_createtable(L, (int)(rows - data.inputs.rows), 0);
    for (size_t row = 0, listed = 0; row < rows; row++) {
        if (!left_out[row]) continue;
        lua_pushinteger(L, (lua_Integer)row + 1);
        lua_rawseti(L, -2, (lua_Integer)++listed);
    }
    return 2;
}

static int dataset_row(lua_State *L) {
    const lectern_dataset *data = self(L);
    const size_t row =
        (size_t)bind_count(L, 2, "data:row: the row", 1, (lua_Integer)data->inputs.rows) - 1;
    bind_push_reals(L, data->inputs.kernel, lectern_array_row(&data->inputs, row),
                    data->inputs.columns);
    bind_push_reals(L, data->targets.kernel, lectern_array_row(&data->targets, row),
                    data->targets.columns);
    return 2;
}

uint32_t *bind_row_numbers(bind_host *host, int index, size_t count, size_t rows,
                           const char *what) {
    uint32_t *numbers = lectern_allocate(&host->core, count, sizeof *numbers);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(host->L, index, (lua_Integer)i + 1);
        numbers[i] = (uint32_t)bind_count(host->L, -1, what, 1, (lua_Integer)rows) - 1;
        lua_pop(host->L, 1);
    }
    return numbers;
}

static int dataset_select(lua_State *L) {
    const lectern_dataset *data = self(L);
    const size_t count = bind_list(L, 2, "data:select: the argument", "a list of row numbers");
    bind_host host = bind_host_for(L, "data:select");
    lectern_dataset_check_size(&host.core, count, data->inputs.columns + data->targets.columns);
    const uint32_t *rows =
        bind_row_numbers(&host, 2, count, data->inputs.rows, "data:select: a row");
    lectern_dataset part;
    part.inputs = lectern_array_select(&host.core, &data->inputs, rows, count);
    part.targets = lectern_array_select(&host.core, &data->targets, rows, count);
    return return_derived(L, &part);
}

/* Returns a list of {min, max, mean, sd}, one for each column. */
static int summarize_columns(lua_State *L) {
    const lectern_dataset *data = self(L);
    bind_host host = bind_host_for(L, "dataset");
    const lectern_column_summary *columns = lectern_dataset_summarize(&host.core, data);
    lua_newtable(L);
    for (size_t c = 0; c < data->inputs.columns + data->targets.columns; c++) {
        static const char *const NAMES[] = {"min", "max", "mean", "sd"};
        const double values[] = {columns[c].min, columns[c].max, columns[c].mean, columns[c].sd};
        lua_createtable(L, 0, 4);
        for (int i = 0; i < 4; i++) {
            lua_pushnumber(L, values[i]);
            lua_setfield(L, -2, NAMES[i]);
        }
        lua_rawseti(L, -2, (lua_Integer)c + 1);
    }
    return 1;
}

static int return_kept(lua_State *L, const char *name) {
    self(L);
    bind_kept(L, 1, name);
    return 1;
}

static int dataset_inputs(lua_State *L) {
    return return_kept(L, "inputs");
}

static int dataset_targets(lua_State *L) {
    return return_kept(L, "targets");
}

static int get_schema(lua_State *L) {
    return return_kept(L, "schema");
}

/* For a dataset that has just been made. Returns it. */
static int set_schema(lua_State *L) {
    self(L);
    luaL_checktype(L, 2, LUA_TTABLE);
    lua_settop(L, 2);
    bind_keep(L, 1, "schema");
    return 1;
}

static int dataset_length(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)self(L)->inputs.rows);
    return 1;
}

const bind_class BIND_DATASET = {
    .name = "dataset",
    .methods = (const luaL_Reg[]){{"row", dataset_row},
                                  {"select", dataset_select},
                                  {"inputs", dataset_inputs},
                                  {"targets", dataset_targets},
                                  {nullptr, nullptr}},
    .metamethods = (const luaL_Reg[]){{"__len", dataset_length}, {nullptr, nullptr}},
};

void bind_open_dataset(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"dataset", dataset_new},
                                         {"with_arrays", with_arrays},
                                         {"encode", encode},
                                         {"spread", spread},
                                         {"summarize_columns", summarize_columns},
                                         {"get_schema", get_schema},
                                         {"set_schema", set_schema},
                                         {nullptr, nullptr}};
    bind_open_class(L, &BIND_DATASET, FUNCTIONS);
}
