#include "bind/rng.h"

#include "bind/array.h"
#include "bind/state.h"

#include <string.h>

typedef struct {
    lectern_key name; /* what `split` starts from; the draws' key differs from it in a cell */
    lectern_rng draws;
    bind_cell cell;
    uint64_t split; /* 1 if `split` made it, and else 0 */
} rng_object;

typedef struct {
    rng_object root;
    bind_cell cell; /* how many sweeps deep this process is */
    lectern_key cell_key;
} random_state;

static const bind_class RNG;
static const char STATE = 0; /* its address keys the random_state in the registry */

static random_state *state_of(lua_State *L) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &STATE);
    random_state *state = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return state;
}

bind_cell bind_current_cell(lua_State *L) {
    return state_of(L)->cell;
}

const lectern_key *bind_cell_key(lua_State *L) {
    return &state_of(L)->cell_key;
}

bool bind_claim(lua_State *L, bind_cell *cell, lectern_key *key) {
    const random_state *state = state_of(L);
    if (*cell == state->cell) return false;
    *cell = state->cell;
    *key = lectern_key_child(*key, &state->cell_key, sizeof state->cell_key);
    return true;
}

static void start(lua_State *L, rng_object *rng, lectern_key key) {
    rng->name = key;
    rng->cell = bind_current_cell(L);
    lectern_rng_start(&rng->draws, bind_kernel(LECTERN_DOUBLE), key);
}

static lectern_rng *draws_of(lua_State *L, rng_object *rng) {
    if (bind_claim(L, &rng->cell, &rng->draws.key))
        rng->draws.words_group = rng->draws.normals_group = 0;
    return &rng->draws;
}

static lectern_key integer_key(lua_Integer seed) {
    return lectern_key_numbered((lectern_key){}, (uint64_t)seed);
}

lectern_key bind_seed(lua_State *L, int index, const char *what, const char *purpose) {
    rng_object *parent = lua_isnoneornil(L, index) ? &state_of(L)->root : bind_test(L, index, &RNG);
    if (parent) {
        /* As a seed, a split stream means the same in every cell. */
        lectern_key key = parent->split ? parent->name : draws_of(L, parent)->key;
        return lectern_key_named(lectern_key_numbered(key, parent->draws.position++), purpose);
    }
    int whole = 0;
    const lua_Integer seed = lua_tointegerx(L, index, &whole);
    if (!whole || lua_type(L, index) != LUA_TNUMBER)
        bind_expected(L, index, what, "a whole number or a random stream");
    return lectern_key_named(integer_key(seed), purpose);
}

static rng_object *push_rng(lua_State *L, lectern_key key) {
    bind_host host = bind_host_for(L, "rng");
    rng_object *rng = bind_new(&host, &RNG, sizeof *rng);
    start(L, rng, key);
    return rng;
}

static int rng_new(lua_State *L) {
    push_rng(L, bind_seed(L, 1, "rng: the seed", "rng"));
    return 1;
}

static int rng_uniform(lua_State *L) {
    lectern_rng *rng = draws_of(L, bind_self(L, &RNG));
    double low = 0, high = 1;
    if (lua_gettop(L) > 1) {
        low = bind_number(L, 2, "rng:uniform: low", BIND_ANY);
        high = bind_number(L, 3, "rng:uniform: high", BIND_ANY);
        if (high < low || !isfinite(high - low))
            bind_fail(L, "rng:uniform: cannot draw from %f to %f", low, high);
    }
    lua_pushnumber(L, low + (high - low) * lectern_rng_uniform(rng));
    return 1;
}

static int rng_normal(lua_State *L) {
    lectern_rng *rng = draws_of(L, bind_self(L, &RNG));
    double mean = lua_isnoneornil(L, 2) ? 0 : bind_number(L, 2, "rng:normal: mean", BIND_ANY);
    double sd = lua_isnoneornil(L, 3) ? 1 : bind_number(L, 3, "rng:normal: sd", BIND_NOT_NEGATIVE);
    lua_pushnumber(L, mean + sd * lectern_rng_normal(rng));
    return 1;
}

static int rng_integer(lua_State *L) {
    lectern_rng *rng = draws_of(L, bind_self(L, &RNG));
    const int last = lua_isnoneornil(L, 3) ? 2 : 3;
    const lua_Integer low =
        last == 2 ? 1 : bind_count(L, 2, "rng:integer: low", LUA_MININTEGER, LUA_MAXINTEGER);
    const lua_Integer high =
        bind_count(L, last, "rng:integer: high", LUA_MININTEGER, LUA_MAXINTEGER);
    if (high < low) bind_fail(L, "rng:integer: cannot draw from %I to %I", low, high);
    const uint64_t draw = (uint64_t)low + lectern_rng_integer(rng, (uint64_t)high - (uint64_t)low);
    lua_pushinteger(L, (lua_Integer)draw);
    return 1;
}

static int rng_permutation(lua_State *L) {
    lectern_rng *rng = draws_of(L, bind_self(L, &RNG));
    const uint32_t count = (uint32_t)bind_count(L, 2, "rng:permutation: the count", 0, 100000000);
    bind_host host = bind_host_for(L, "rng:permutation");
    uint32_t *order = lectern_allocate(&host.core, count, sizeof *order);
    lectern_rng_shuffle(&host.core, rng, count, 1, order);
    lua_createtable(L, (int)count, 0);
    for (uint32_t i = 0; i < count; i++) {
        lectern_poll_at(&host.core, i);
        lua_pushinteger(L, order[i] + 1);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

/* Values that Lua holds equal, such as 1 and 1.0, name the same child, and no others do. */
static lectern_key child_for(lua_State *L, lectern_key key, int index) {
    key = lectern_key_named(key, luaL_typename(L, index));
    if (lua_isboolean(L, index)) return lectern_key_numbered(key, lua_toboolean(L, index));
    if (lua_type(L, index) == LUA_TSTRING)
        return lectern_key_child(key, lua_tostring(L, index), lua_rawlen(L, index));
    int whole = 0;
    const lua_Integer integer = lua_tointegerx(L, index, &whole);
    if (whole) return lectern_key_numbered(key, (uint64_t)integer);
    const double number = lua_tonumber(L, index);
    if (lua_type(L, index) != LUA_TNUMBER || isnan(number))
        bind_expected(L, index, "rng:split: a key", "a number, a string or a boolean");
    return lectern_key_child(key, &number, sizeof number);
}

static int push_split(lua_State *L, lectern_key key, int first) {
    const int last = lua_gettop(L);
    for (int index = first; index == first || index <= last; index++)
        key = child_for(L, key, index);
    push_rng(L, key)->split = 1;
    return 1;
}

static int rng_split(lua_State *L) {
    return push_split(L, ((rng_object *)bind_self(L, &RNG))->name, 2);
}

static int rng_tostring(lua_State *L) {
    const rng_object *rng = bind_self(L, &RNG);
    lua_pushfstring(L, "random stream, %I drawn", (lua_Integer)rng->draws.position);
    return 1;
}

static int rng_array(lua_State *L) {
    lectern_rng *rng = draws_of(L, bind_self(L, &RNG));
    const bool is_vector = lua_isnoneornil(L, 3);
    const size_t rows = (size_t)bind_count(L, 2, "rng:array: rows", 1, LECTERN_MAX_VALUES);
    const size_t columns =
        is_vector ? 1 : (size_t)bind_count(L, 3, "rng:array: columns", 1, LECTERN_MAX_VALUES);
    bind_host host = bind_host_for(L, "rng:array");
    lectern_array draws = lectern_array_new(&host.core, bind_kernel(LECTERN_DOUBLE), rows, columns);
    draws.is_vector = is_vector;
    for (size_t i = 0; i < rows * columns; i++) {
        lectern_poll_at(&host.core, i);
        ((double *)draws.values)[i] = lectern_rng_normal(rng);
    }
    bind_push_array(L, &draws);
    return 1;
}

static void describe(lua_State *L, bind_state *state) {
    rng_object *rng = bind_self(L, &RNG);
    bind_add_field(state, (bind_field){.name = "name", BIND_KEY, &rng->name});
    bind_add_field(state, (bind_field){.name = "is_split", BIND_COUNT, &rng->split});
    bind_add_field(state, (bind_field){.name = "key", BIND_KEY, &rng->draws.key});
    bind_add_field(state, (bind_field){.name = "position", BIND_COUNT, &rng->draws.position});
}

static int push_digest(lua_State *L, lectern_key key) {
    char digits[33];
    snprintf(digits, sizeof digits, "%08x%08x%08x%08x", key.word[0], key.word[1], key.word[2],
             key.word[3]);
    lua_pushstring(L, digits);
    return 1;
}

/* A file is read from its position to its end. Its bytes never become strings, since garbage makes
 * each later fork slower. */
static int digest_file(lua_State *L, const luaL_Stream *file) {
    luaL_argcheck(L, file->closef, 1, "closed");
    lectern_key key = {};
    char block[32 << 10];
    for (size_t length = sizeof block; length == sizeof block;) {
        bind_poll(L);
        length = fread(block, 1, sizeof block, file->f);
        key = lectern_digest(key, block, length);
    }
    if (ferror(file->f)) return 0;
    return push_digest(L, key);
}

/* Takes a string, an array or an open file. Returns the digest of its bytes, as 32 hexadecimal
 * digits, or nothing if the file cannot be read. */
static int digest(lua_State *L) {
    enum { SLICE = 1 << 20 };
    const luaL_Stream *file = luaL_testudata(L, 1, LUA_FILEHANDLE);
    if (file) return digest_file(L, file);
    const lectern_array *a = bind_test(L, 1, &BIND_ARRAY);
    size_t length = a ? lectern_array_count(a) * a->kernel->real_bytes : 0;
    const char *bytes = a ? a->values : luaL_checklstring(L, 1, &length);
    lectern_key key = {};
    for (size_t done = 0; done < length; done += SLICE) {
        bind_poll(L);
        key = lectern_digest(key, bytes + done, lectern_min(length - done, SLICE));
    }
    return push_digest(L, key);
}

static int split_root(lua_State *L) {
    return push_split(L, state_of(L)->root.name, 1);
}

/* Restarts the root stream. Returns two integers for math.randomseed. */
static int restart_root(lua_State *L, lectern_key key) {
    start(L, &state_of(L)->root, key);
    lua_Integer halves[2];
    memcpy(halves, lectern_key_named(key, "math.random").word, sizeof halves);
    lua_pushinteger(L, halves[0]);
    lua_pushinteger(L, halves[1]);
    return 2;
}

static int set_seed(lua_State *L) {
    const lua_Integer seed = bind_count(L, 1, "the seed", LUA_MININTEGER, LUA_MAXINTEGER);
    return restart_root(L, lectern_key_named(integer_key(seed), "root"));
}

/* Makes this process the cell that an rng names. */
static int enter_cell(lua_State *L) {
    const rng_object *rng = bind_object(L, 1, &RNG, "the cell's stream");
    random_state *state = state_of(L);
    state->cell++;
    state->cell_key = rng->name;
    return restart_root(L, rng->name);
}

void bind_open_rng(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"rng", rng_new},           {"split_root", split_root},
                                         {"set_seed", set_seed},     {"digest", digest},
                                         {"enter_cell", enter_cell}, {nullptr, nullptr}};
    random_state *state = lua_newuserdatauv(L, sizeof *state, 0);
    *state = (random_state){};
    lua_rawsetp(L, LUA_REGISTRYINDEX, &STATE);
    start(L, &state->root, integer_key(0));
    bind_open_class(L, &RNG, FUNCTIONS);
}

static const bind_class RNG = {
    .name = "random stream",
    .methods = (const luaL_Reg[]){{"uniform", rng_uniform},
                                  {"normal", rng_normal},
                                  {"integer", rng_integer},
                                  {"permutation", rng_permutation},
                                  {"array", rng_array},
                                  {"split", rng_split},
                                  {nullptr, nullptr}},
    .metamethods = (const luaL_Reg[]){{"__tostring", rng_tostring}, {nullptr, nullptr}},
    .describe = describe,
};
