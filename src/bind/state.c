#include "bind/state.h"

#include "bind/array.h"
#include "bind/network.h"
#include "bind/rng.h"

#include <string.h>

static bind_state state_of(lua_State *L) {
    const bind_class *class = bind_class_of(L, 1);
    luaL_argexpected(L, class, 1, "object");
    bind_state state;
    state.count = 0;
    if (class->describe) class->describe(L, &state);
    return state;
}

static void push_key(lua_State *L, const lectern_key *key) {
    lua_createtable(L, 4, 0);
    for (int i = 0; i < 4; i++) {
        lua_pushinteger(L, key->word[i]);
        lua_rawseti(L, -2, i + 1);
    }
}

static void read_key(lua_State *L, const char *name, lectern_key *key) {
    const int list = lua_gettop(L);
    if (bind_list(L, list, name, "a list of 4") != 4) bind_expected(L, list, name, "a list of 4");
    const char *each = lua_pushfstring(L, "each of %s", name);
    for (int i = 0; i < 4; i++) {
        lua_rawgeti(L, list, i + 1);
        key->word[i] = (uint32_t)bind_count(L, -1, each, 0, UINT32_MAX);
    }
}

static void push_size(lua_State *L, const double *size) {
    if (isnan(*size))
        lua_pushnil(L);
    else
        lua_pushnumber(L, *size);
}

static void read_size(lua_State *L, const char *name, double *size) {
    *size = lua_isnil(L, -1) ? NAN : bind_number(L, -1, name, BIND_NOT_NEGATIVE);
}

static void push_cell(lua_State *L, const bind_cell *cell) {
    if (*cell != BIND_NO_CELL && *cell == bind_current_cell(L))
        push_key(L, bind_cell_key(L));
    else
        lua_pushnil(L);
}

/* A stream goes on as it was only in the cell that it came from. To any other cell it is like one
 * that was made above the sweep. */
static void read_cell(lua_State *L, const char *name, bind_cell *cell) {
    *cell = BIND_NO_CELL;
    if (lua_isnil(L, -1)) return;
    lectern_key key;
    read_key(L, name, &key);
    if (memcmp(&key, bind_cell_key(L), sizeof key) == 0) *cell = bind_current_cell(L);
}

static void push_parameters(lua_State *L, const lectern_network *net, const void *block) {
    bind_host host = bind_host_for(L, "network");
    lua_createtable(L, (int)net->depth, 0);
    const int list = lua_gettop(L);
    for (size_t l = 0; l < net->depth; l++) {
        const lectern_layer_arrays arrays = bind_layer_arrays(&host, net, l);
        lectern_network_export(&host.core, net, block, l, &arrays);
        lua_createtable(L, 0, 2);
        bind_push_array(L, &arrays.weights);
        lua_setfield(L, -2, "weights");
        if (net->architecture.biased) {
            bind_push_array(L, &arrays.biases);
            lua_setfield(L, -2, "biases");
        }
        lua_rawseti(L, list, (lua_Integer)l + 1);
        lua_settop(L, list);
    }
}

/* Pushes and returns a field of the table at `table`, which must be an array of this shape. */
static lectern_array array_field(lua_State *L, int table, const char *name, size_t rows,
                                 size_t columns) {
    lua_getfield(L, table, name);
    const lectern_array *a = bind_object(L, -1, &BIND_ARRAY, name);
    if (a->rows != rows || a->columns != columns) bind_fail(L, "the shape of %s is wrong", name);
    return *a;
}

static void read_parameters(lua_State *L, const bind_field *field) {
    lectern_network *net = field->network;
    const int list = lua_gettop(L);
    bind_host host = bind_host_for(L, field->name);
    bind_list(L, list, field->name, "a list of layers");
    for (size_t l = 0; l < net->depth; l++) {
        const lectern_layer *layer = &net->layers[l];
        if (lua_rawgeti(L, list, (lua_Integer)l + 1) != LUA_TTABLE)
            bind_expected(L, -1, "a layer", "a table");
        lectern_layer_arrays arrays = {
            .weights = array_field(L, list + 1, "weights", layer->units, layer->inputs)};
        if (layer->biased) arrays.biases = array_field(L, list + 1, "biases", layer->units, 1);
        lectern_network_import(&host.core, net, field->address, l, &arrays);
        lua_settop(L, list);
    }
}

static void push_numbers(lua_State *L, const lectern_array *numbers) {
    const int top = lua_gettop(L);
    const size_t count = lectern_array_count(numbers);
    if (count == 0) {
        lua_pushnil(L);
        return;
    }
    bind_host host = bind_host_for(L, "state");
    const lectern_array copy = lectern_vector_new(&host.core, bind_kernel(LECTERN_DOUBLE), count);
    memcpy(copy.values, numbers->values, count * sizeof(double));
    bind_push_array(L, &copy);
    lua_insert(L, top + 1);
    lua_settop(L, top + 1);
}

static void read_numbers(lua_State *L, const char *name, const lectern_array *numbers) {
    const lectern_array given = array_field(L, 2, name, lectern_array_count(numbers), 1);
    memcpy(numbers->values, given.values, given.rows * sizeof(double));
}

/* Returns a copy of the fields, and their names in order. */
static int get_state(lua_State *L) {
    const bind_state state = state_of(L);
    lua_settop(L, 1);
    lua_newtable(L);
    lua_newtable(L);
    for (size_t i = 0; i < state.count; i++) {
        const bind_field *field = &state.fields[i];
        switch (field->type) {
        case BIND_COUNT: lua_pushinteger(L, (lua_Integer) * (uint64_t *)field->address); break;
        case BIND_SIZE: push_size(L, field->address); break;
        case BIND_KEY: push_key(L, field->address); break;
        case BIND_CELL: push_cell(L, field->address); break;
        case BIND_PARAMETERS: push_parameters(L, field->network, field->address); break;
        case BIND_NUMBERS: push_numbers(L, field->address); break;
        case BIND_KEPT: bind_kept(L, 1, field->name); break;
        }
        lua_setfield(L, 2, field->name);
        lua_pushstring(L, field->name);
        lua_rawseti(L, 3, (lua_Integer)i + 1);
    }
    return 2;
}

/* Also takes a table of the fields. Returns the object. */
static int set_state(lua_State *L) {
    const bind_state state = state_of(L);
    luaL_checktype(L, 2, LUA_TTABLE);
    for (const bind_field *field = state.fields; field < state.fields + state.count; field++) {
        lua_getfield(L, 2, field->name);
        if (field->type == BIND_COUNT)
            *(uint64_t *)field->address =
                (uint64_t)bind_count(L, -1, field->name, 0, BIND_MAX_COUNT);
        if (field->type == BIND_SIZE) read_size(L, field->name, field->address);
        if (field->type == BIND_KEY) read_key(L, field->name, field->address);
        if (field->type == BIND_CELL) read_cell(L, field->name, field->address);
        if (field->type == BIND_PARAMETERS) read_parameters(L, field);
        if (field->type == BIND_NUMBERS) read_numbers(L, field->name, field->address);
        lua_settop(L, 2);
    }
    lua_settop(L, 1);
    return 1;
}

/* A snapshot holds what an object has learned, which is all its blocks of parameters and its
 * numbers. It leaves out counts and keys, so going back to one does not turn back the clock. */
static size_t learned_bytes(const bind_field *field) {
    if (field->type == BIND_NUMBERS) return lectern_array_count(field->address) * sizeof(double);
    if (field->type != BIND_PARAMETERS) return 0;
    return field->network->parameter_count * field->network->kernel->real_bytes;
}

static void *learned_values(const bind_field *field) {
    return field->type == BIND_NUMBERS ? ((lectern_array *)field->address)->values : field->address;
}

/* The snapshot that is the second argument, or a new one in its place if that is nil. */
static char *snapshot_argument(lua_State *L, const bind_state *state) {
    size_t bytes = 0;
    for (size_t i = 0; i < state->count; i++) bytes += learned_bytes(&state->fields[i]);
    if (lua_isnoneornil(L, 2)) {
        lua_settop(L, 1);
        return memset(lua_newuserdatauv(L, bytes, 0), 0, bytes);
    }
    luaL_argexpected(
        L, lua_type(L, 2) == LUA_TUSERDATA && !lua_getmetatable(L, 2) && lua_rawlen(L, 2) == bytes,
        2, "snapshot");
    lua_settop(L, 2);
    return lua_touserdata(L, 2);
}

/* Returns a snapshot. An earlier one of the same object may be given to be overwritten. */
static int take_snapshot(lua_State *L) {
    const bind_state state = state_of(L);
    char *snapshot = snapshot_argument(L, &state);
    for (const bind_field *field = state.fields; field < state.fields + state.count; field++) {
        if (!learned_bytes(field)) continue;
        memcpy(snapshot, learned_values(field), learned_bytes(field));
        snapshot += learned_bytes(field);
    }
    return 1;
}

static int restore_snapshot(lua_State *L) {
    const bind_state state = state_of(L);
    const char *snapshot = snapshot_argument(L, &state);
    for (const bind_field *field = state.fields; field < state.fields + state.count; field++) {
        if (!learned_bytes(field)) continue;
        memcpy(learned_values(field), snapshot, learned_bytes(field));
        snapshot += learned_bytes(field);
        if (field->network) field->network->revision++;
    }
    return 0;
}

void bind_open_state(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"get_state", get_state},
                                         {"set_state", set_state},
                                         {"take_snapshot", take_snapshot},
                                         {"restore_snapshot", restore_snapshot},
                                         {nullptr, nullptr}};
    luaL_setfuncs(L, FUNCTIONS, 0);
}
