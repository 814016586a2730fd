/* What users can do with an array. */
#include "bind/array.h"

#include "core/arithmetic.h"

/* Takes the numbers' owner from the top of the stack. */
static void wrap(lua_State *L, const lectern_array *a) {
    *(lectern_array *)lua_newuserdatauv(L, sizeof *a, 1) = *a;
    lua_insert(L, -2);
    lua_setiuservalue(L, -2, 1);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &BIND_ARRAY);
    lua_setmetatable(L, -2);
}

void bind_push_view(lua_State *L, const lectern_array *a, int owner) {
    lua_pushvalue(L, owner);
    wrap(L, a);
}

/* The array keeps only the block that holds its numbers, so any scratch memory is collected. */
void bind_push_array(lua_State *L, const lectern_array *a) {
    luaL_checkstack(L, LUA_MINSTACK, nullptr);
    for (int index = lua_gettop(L); index > 0; index--) {
        if (lua_type(L, index) != LUA_TUSERDATA) continue;
        const lectern_array *other = bind_test(L, index, &BIND_ARRAY);
        const uintptr_t offset = (uintptr_t)a->values - (uintptr_t)lua_touserdata(L, index);
        if (other ? other->values == a->values : offset < lua_rawlen(L, index)) {
            bind_push_view(L, a, index);
            return;
        }
    }
    luaL_error(L, "an array has lost its memory");
}

static const lectern_array *self(lua_State *L) {
    return bind_self(L, &BIND_ARRAY);
}

static lectern_array self_as_doubles(bind_host *host) {
    return lectern_array_as(&host->core, self(host->L), bind_kernel(LECTERN_DOUBLE));
}

static int return_array(lua_State *L, lectern_array a) {
    bind_push_array(L, &a);
    return 1;
}

static int array_new(lua_State *L) {
    lua_settop(L, 1);
    bind_host host = bind_host_for(L, "array");
    return return_array(L, bind_doubles(&host, 1, "array: values"));
}

static int array_element(lua_State *L) {
    const lectern_array *a = self(L);
    int whole = 0;
    const lua_Integer i = lua_tointegerx(L, 2, &whole);
    if (!whole || i < 1 || i > (lua_Integer)a->rows)
        lua_pushnil(L);
    else if (a->is_vector)
        lua_pushnumber(L, lectern_array_get(a, (size_t)i - 1, 0));
    else
        bind_push_view(
            L,
            &(lectern_array){a->kernel, a->columns, 1, true, lectern_array_row(a, (size_t)i - 1)},
            1);
    return 1;
}

static int array_length(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)self(L)->rows);
    return 1;
}

static int array_shape(lua_State *L) {
    const lectern_array *a = self(L);
    lua_pushinteger(L, (lua_Integer)a->rows);
    if (a->is_vector) return 1;
    lua_pushinteger(L, (lua_Integer)a->columns);
    return 2;
}

static int array_totable(lua_State *L) {
    bind_push_table(L, self(L));
    return 1;
}

static int array_transpose(lua_State *L) {
    bind_host host = bind_host_for(L, "array:transpose");
    return return_array(L, lectern_array_transpose(&host.core, self(L)));
}

static int array_dot(lua_State *L) {
    lua_settop(L, 2);
    bind_host host = bind_host_for(L, "array:dot");
    const lectern_array a = self_as_doubles(&host);
    const lectern_array b = bind_doubles(&host, 2, "array:dot: other");
    const lectern_array product = lectern_array_product(&host.core, &a, &b);
    if (!a.is_vector || !b.is_vector) return return_array(L, product);
    lua_pushnumber(L, lectern_array_get(&product, 0, 0));
    return 1;
}

static int array_map(lua_State *L) {
    const lectern_array *a = self(L);
    if (!lua_isfunction(L, 2))
        bind_expected(L, 2, "array:map: the argument", "a function of a number");
    bind_host host = bind_host_for(L, "array:map");
    lectern_array mapped =
        lectern_array_new(&host.core, bind_kernel(LECTERN_DOUBLE), a->rows, a->columns);
    mapped.is_vector = a->is_vector;
    for (size_t i = 0; i < lectern_array_count(a); i++) {
        lua_pushvalue(L, 2);
        lua_pushnumber(L, lectern_real_get(a->kernel, a->values, i));
        lua_call(L, 1, 1);
        if (lua_type(L, -1) != LUA_TNUMBER)
            bind_expected(L, -1, "array:map: what the function returns", "a number");
        ((double *)mapped.values)[i] = lua_tonumber(L, -1);
        lua_pop(L, 1);
    }
    return return_array(L, mapped);
}

/* The second argument, if there is one, is the dimension that goes: 1 for the rows. */
static int reduce(lua_State *L, lectern_reduction reduction, const char *who) {
    lua_settop(L, 2);
    bind_host host = bind_host_for(L, who);
    lectern_array a = self_as_doubles(&host);
    lua_Integer dimension = 0;
    if (!lua_isnil(L, 2))
        dimension =
            bind_count(L, 2, lua_pushfstring(L, "%s: the dimension", who), 1, a.is_vector ? 1 : 2);
    if (dimension == 0 || a.is_vector) {
        lua_pushnumber(L, lectern_reduce(&host.core, reduction, a.values, lectern_array_count(&a)));
        return 1;
    }
    if (dimension == 1) a = lectern_array_transpose(&host.core, &a);
    return return_array(L, lectern_array_reduce_rows(&host.core, reduction, &a));
}

static int array_sum(lua_State *L) {
    return reduce(L, LECTERN_SUM, "array:sum");
}

static int array_mean(lua_State *L) {
    return reduce(L, LECTERN_MEAN, "array:mean");
}

static int array_norm(lua_State *L) {
    return reduce(L, LECTERN_NORM, "array:norm");
}

static int array_min(lua_State *L) {
    return reduce(L, LECTERN_MIN, "array:min");
}

static int array_max(lua_State *L) {
    return reduce(L, LECTERN_MAX, "array:max");
}

static lectern_operand operand_at(bind_host *host, int index, lectern_array *room) {
    lua_State *L = host->L;
    if (lua_type(L, index) == LUA_TNUMBER)
        return (lectern_operand){.number = lua_tonumber(L, index)};
    if (!lua_istable(L, index) && !bind_test(L, index, &BIND_ARRAY))
        bind_expected(L, index, "array arithmetic: each operand", "a number, an array or a list");
    *room = bind_doubles(host, index, "array arithmetic: the list");
    return (lectern_operand){.array = room};
}

static int combine(lua_State *L, lectern_operation operation) {
    lua_settop(L, 2);
    if (!bind_test(L, 2, &BIND_ARRAY)) self(L);
    bind_host host = bind_host_for(L, "array arithmetic");
    lectern_array arrays[2];
    const lectern_operand left = operand_at(&host, 1, &arrays[0]);
    const lectern_operand right = operand_at(&host, 2, &arrays[1]);
    return return_array(L, lectern_array_combine(&host.core, operation, left, right));
}

static int array_add(lua_State *L) {
    return combine(L, LECTERN_ADD);
}

static int array_subtract(lua_State *L) {
    return combine(L, LECTERN_SUBTRACT);
}

static int array_multiply(lua_State *L) {
    return combine(L, LECTERN_MULTIPLY);
}

static int array_divide(lua_State *L) {
    return combine(L, LECTERN_DIVIDE);
}

static int array_power(lua_State *L) {
    return combine(L, LECTERN_POWER);
}

static int array_negate(lua_State *L) {
    lua_settop(L, 1);
    lua_pushnumber(L, -1);
    return combine(L, LECTERN_MULTIPLY);
}

static int array_equals(lua_State *L) {
    const lectern_array *a = bind_test(L, 1, &BIND_ARRAY), *b = bind_test(L, 2, &BIND_ARRAY);
    bool equal =
        a && b && a->is_vector == b->is_vector && a->rows == b->rows && a->columns == b->columns;
    for (size_t i = 0; equal && i < lectern_array_count(a); i++)
        equal =
            lectern_real_get(a->kernel, a->values, i) == lectern_real_get(b->kernel, b->values, i);
    lua_pushboolean(L, equal);
    return 1;
}

static int refuse_change(lua_State *L) {
    bind_fail(L, "an array cannot be changed; make another with arithmetic or array:map, or change "
                 "what array:totable gives");
}

const bind_class BIND_ARRAY = {
    .name = "array",
    .methods = (const luaL_Reg[]){{"shape", array_shape},
                                  {"totable", array_totable},
                                  {"transpose", array_transpose},
                                  {"dot", array_dot},
                                  {"map", array_map},
                                  {"sum", array_sum},
                                  {"mean", array_mean},
                                  {"norm", array_norm},
                                  {"min", array_min},
                                  {"max", array_max},
                                  {nullptr, nullptr}},
    .metamethods = (const luaL_Reg[]){{"__len", array_length},
                                      {"__add", array_add},
                                      {"__sub", array_subtract},
                                      {"__mul", array_multiply},
                                      {"__div", array_divide},
                                      {"__pow", array_power},
                                      {"__unm", array_negate},
                                      {"__eq", array_equals},
                                      {"__newindex", refuse_change},
                                      {nullptr, nullptr}},
    .element = array_element,
};

void bind_open_array(lua_State *L) {
    bind_open_class(L, &BIND_ARRAY, (const luaL_Reg[]){{"array", array_new}, {nullptr, nullptr}});
}
