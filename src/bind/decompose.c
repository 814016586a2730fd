/* Linear algebra on arrays, for lua/lectern/base/algebra.lua. */
#include "core/decompose.h"

#include "bind/array.h"
#include "core/lapack.h"

/* Takes a, b, the ridge, the cutoff or nil, and a name for messages. */
static int solve(lua_State *L) {
    const double ridge = luaL_checknumber(L, 3), cutoff = luaL_optnumber(L, 4, -1);
    bind_host host = bind_host_for(L, luaL_checkstring(L, 5));
    const lectern_array a = bind_doubles(&host, 1, "the matrix");
    const lectern_array b = bind_doubles(&host, 2, lua_pushfstring(L, "%s: b", host.who));
    const lectern_array x = lectern_solve(&host.core, &a, &b, ridge, cutoff);
    bind_push_array(L, &x);
    return 1;
}

/* These two take an array, and whether the vectors are wanted. */
static int svd(lua_State *L) {
    const bool with_vectors = lua_toboolean(L, 2);
    bind_host host = bind_host_for(L, "array:svd");
    const lectern_array a = bind_doubles(&host, 1, "the matrix");
    const lectern_decomposition d = lectern_svd(&host.core, &a, with_vectors);
    if (with_vectors) bind_push_array(L, &d.left);
    bind_push_array(L, &d.values);
    if (with_vectors) bind_push_array(L, &d.right);
    return with_vectors ? 3 : 1;
}

static int eigen(lua_State *L) {
    const bool with_vectors = lua_toboolean(L, 2);
    bind_host host = bind_host_for(L, "array:eigen");
    const lectern_array a = bind_doubles(&host, 1, "the matrix");
    const lectern_decomposition d = lectern_eigen(&host.core, &a, with_vectors);
    bind_push_array(L, &d.values);
    if (with_vectors) bind_push_array(L, &d.right);
    return with_vectors ? 2 : 1;
}

/* Returns whether LAPACK is loaded. With a true argument it first loads it. */
static int lapack(lua_State *L) {
    bind_host host = bind_host_for(L, "LAPACK");
    if (lua_toboolean(L, 1)) lectern_lapack_load(&host.core);
    lua_pushboolean(L, lectern_lapack_is_loaded());
    return 1;
}

void bind_open_decompose(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"solve", solve}, {"svd", svd}, {"eigen", eigen}, {"lapack", lapack}, {nullptr, nullptr}};
    luaL_setfuncs(L, FUNCTIONS, 0);
}
