/* From a table of options to a network. */
#include "bind/network.h"

#include "bind/array.h"

const char *const BIND_PRECISIONS[] = {"double", "single", NULL};

static const char *name_of(lua_State *L, const char *who, const char *option) {
    return lua_pushfstring(L, "%s: %s", who, option);
}

static lectern_activation activation_option(lua_State *L, int options, const char *who,
                                            const char *option, lectern_activation otherwise) {
    const char *what = name_of(L, who, option);
    if (!bind_option(L, options, option)) return otherwise;
    return (lectern_activation)bind_descriptor(L, -1, what, LECTERN_ACTIVATIONS);
}

static void read_layers(lua_State *L, int options, const char *who,
                        lectern_architecture *architecture) {
    const char *what = name_of(L, who, "layers");
    bind_option(L, options, "layers");
    const int layers = lua_gettop(L);
    const size_t count = bind_list(L, layers, what, "a list of sizes, such as {2, 5, 1}");
    if (count < 2 || count > LECTERN_MAX_LAYERS + 1)
        bind_fail(L, "%s must list from 2 to %d sizes, the inputs first and the outputs last", what,
                  LECTERN_MAX_LAYERS + 1);
    architecture->depth = count - 1;
    for (size_t l = 0; l < count; l++) {
        const char *size = lua_pushfstring(L, "%s[%d]", what, (int)l + 1);
        lua_rawgeti(L, layers, (lua_Integer)l + 1);
        architecture->sizes[l] = (size_t)bind_count(L, -1, size, 1, LECTERN_MAX_UNITS);
        lua_settop(L, layers);
    }
}

const char *bind_for_layer(lua_State *L, int index, const char *what, size_t l, size_t depth) {
    bind_array_to_table(L, index);
    const size_t count = lua_istable(L, index) ? lua_rawlen(L, index) : 0;
    if (count == 0) {
        lua_pushvalue(L, index);
        return lua_pushstring(L, what);
    }
    if (bind_list(L, index, what, "one value, or a list with one for each layer") != depth)
        bind_fail(L, "%s lists %d, but the network has %d layer%s of weights", what, (int)count,
                  (int)depth, depth == 1 ? "" : "s");
    lua_rawgeti(L, index, (lua_Integer)l + 1);
    return lua_pushfstring(L, "%s[%d]", what, (int)l + 1);
}

static lectern_init read_init(lua_State *L, int index, const char *what) {
    static const char *const KINDS[] = {"uniform", "normal", NULL};
    if (!lua_istable(L, index)) bind_expected(L, index, what, "{uniform = a} or {normal = sd}");
    bind_options(L, index, what, KINDS);
    const bool uniform = bind_option(L, index, "uniform");
    const bool normal = bind_option(L, index, "normal");
    if (uniform == normal) bind_fail(L, "%s must be either {uniform = a} or {normal = sd}", what);
    const char *kind = uniform ? "uniform" : "normal";
    const char *name = lua_pushfstring(L, "%s.%s", what, kind);
    bind_option(L, index, kind);
    const double scale = bind_number(L, lua_gettop(L), name, BIND_NOT_NEGATIVE);
    return (lectern_init){uniform ? LECTERN_UNIFORM_INIT : LECTERN_NORMAL_INIT, scale};
}

lectern_network *bind_make_network(lua_State *L, int options, const char *who, lectern_key key) {
    const int top = lua_gettop(L);
    lectern_architecture architecture = {.kernel = bind_kernel(LECTERN_DOUBLE)};
    const char *what = name_of(L, who, "precision");
    if (bind_option(L, options, "precision"))
        architecture.kernel = bind_kernel(bind_choice(L, -1, what, BIND_PRECISIONS));
    architecture.hidden = activation_option(L, options, who, "activation", LECTERN_TANH);
    architecture.output = activation_option(L, options, who, "output", LECTERN_LINEAR);
    read_layers(L, options, who, &architecture);
    what = name_of(L, who, "bias");
    architecture.biased = !bind_option(L, options, "bias") || bind_boolean(L, -1, what);

    lectern_init inits[LECTERN_MAX_LAYERS];
    what = name_of(L, who, "init");
    const bool has_init = bind_option(L, options, "init");
    const int init = lua_gettop(L);
    for (size_t l = 0; l < architecture.depth; l++) {
        inits[l] = (lectern_init){LECTERN_GLOROT, 0};
        if (has_init)
            inits[l] = read_init(L, init + 1, bind_for_layer(L, init, what, l, architecture.depth));
        lua_settop(L, init);
    }
    lua_settop(L, top);

    lectern_network *net = bind_push_network(L, who, &architecture);
    bind_host host = bind_host_for(L, who);
    for (size_t l = 0; l < architecture.depth; l++)
        lectern_network_randomize(&host.core, net, l, inits[l], key);
    return net;
}
