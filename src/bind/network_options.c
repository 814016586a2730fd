/* From a table of options to a network. */
#include "bind/network.h"

#include "bind/array.h"

const char *const BIND_PRECISIONS[] = {"double", "single", nullptr};

static const char *name_of(lua_State *L, const char *who, const char *option) {
    return lua_pushfstring(L, "%s: %s", who, option);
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

#define POLYNOMIAL_FORM "{polynomial = {c0, c1, ...}}"

static void read_polynomial(lua_State *L, int index, const char *what, const lectern_kernel *kernel,
                            lectern_polynomial *polynomial) {
    bind_options(L, index, what, (const char *const[]){"polynomial", nullptr});
    const char *name = lua_pushfstring(L, "%s.polynomial", what);
    if (!bind_option(L, index, "polynomial"))
        bind_expected(L, index, what, "a name or " POLYNOMIAL_FORM);
    const int list = lua_gettop(L);
    polynomial->terms = bind_list(L, list, name, "a list of coefficients, the constant first");
    if (polynomial->terms > LECTERN_MAX_DEGREE + 1)
        bind_fail(L, "%s may have a degree of at most %d", name, LECTERN_MAX_DEGREE);
    bind_reals(L, list, name, lectern_doubles(kernel), polynomial->coefficients, polynomial->terms);
    for (size_t k = 0; k < polynomial->terms; k++)
        if (!lectern_real_fits(kernel, polynomial->coefficients[k]))
            bind_fail(L, "%s[%d] is too large for single precision", name, (int)k + 1);
}

/* Reads the name or the polynomial on top of the stack. Fills `polynomial` for the latter. */
static lectern_activation read_activation(lua_State *L, const char *what,
                                          const lectern_kernel *kernel,
                                          lectern_polynomial *polynomial) {
    if (lua_istable(L, -1)) {
        read_polynomial(L, lua_gettop(L), what, kernel, polynomial);
        return LECTERN_POLYNOMIAL;
    }
    const lectern_activation activation = bind_descriptor(L, -1, what, LECTERN_ACTIVATIONS);
    if (activation == LECTERN_POLYNOMIAL)
        bind_fail(L, "%s needs the coefficients, as in " POLYNOMIAL_FORM, what);
    return activation;
}

/* A network without hidden layers takes a name too, and keeps it only to show it. */
static void read_hidden(lua_State *L, int options, const char *who,
                        lectern_architecture *architecture, lectern_polynomial *polynomials) {
    const char *what = name_of(L, who, "activation");
    if (!bind_option(L, options, "activation")) return;
    const int given = lua_gettop(L);
    const size_t count = architecture->depth - 1;
    if (count == 0 && lua_istable(L, given))
        bind_fail(L, "%s is for hidden layers, and the network has none; use output", what);
    const bool is_list = lua_istable(L, given) && lua_rawlen(L, given) > 0;
    if (is_list && bind_list(L, given, what, "one, or a list with one for each layer") != count)
        bind_fail(L, "%s lists %d, but the network has %d hidden layer%s", what,
                  (int)lua_rawlen(L, given), (int)count, count == 1 ? "" : "s");
    for (size_t l = 0; l < lectern_max(count, 1); l++) {
        const char *name = what;
        if (is_list) {
            name = lua_pushfstring(L, "%s[%d]", what, (int)l + 1);
            lua_rawgeti(L, given, (lua_Integer)l + 1);
        }
        architecture->hidden[l] = read_activation(L, name, architecture->kernel, &polynomials[l]);
        const struct lectern_activation_facts *facts =
            &LECTERN_ACTIVATIONS[architecture->hidden[l]];
        if (facts->traits & LECTERN_OUTPUT_ONLY)
            bind_fail(L, "%s cannot be \"%s\", which is only for the output", name, facts->name);
        lua_settop(L, given);
    }
}

/* `polynomials` has room for each layer. The architecture points to it if there are any. */
static void read_activations(lua_State *L, int options, const char *who,
                             lectern_architecture *architecture, lectern_polynomial *polynomials) {
    const size_t depth = architecture->depth;
    for (size_t l = 0; l < depth; l++) architecture->hidden[l] = LECTERN_TANH;
    read_hidden(L, options, who, architecture, polynomials);
    architecture->output = LECTERN_LINEAR;
    const char *what = name_of(L, who, "output");
    if (bind_option(L, options, "output"))
        architecture->output =
            read_activation(L, what, architecture->kernel, &polynomials[depth - 1]);
    if (architecture->output == LECTERN_SOFTMAX && architecture->sizes[depth] < 2)
        bind_fail(
            L,
            "%s \"softmax\" needs a unit for each class, so 2 or more; one unit takes \"logistic\"",
            what);
    for (size_t l = 0; l < depth; l++)
        if (lectern_activation_of(architecture, l) == LECTERN_POLYNOMIAL)
            architecture->polynomials = polynomials;
}

#define INIT_FORMS "{uniform = a}, {normal = sd} or {orthogonal = gain}"

static lectern_init read_init(lua_State *L, int index, const char *what) {
    /* By the kind of lectern_init. Glorot's is only the default. */
    static const char *const KINDS[] = {"", "uniform", "normal", "orthogonal", nullptr};
    if (!lua_istable(L, index)) bind_expected(L, index, what, INIT_FORMS);
    bind_options(L, index, what, &KINDS[LECTERN_UNIFORM_INIT]);
    lectern_init init = {};
    int given = 0;
    for (int kind = LECTERN_UNIFORM_INIT; KINDS[kind]; kind++) {
        if (!bind_option(L, index, KINDS[kind])) continue;
        const char *name = lua_pushfstring(L, "%s.%s", what, KINDS[kind]);
        init = (lectern_init){kind, bind_number(L, lua_gettop(L) - 1, name, BIND_NOT_NEGATIVE)};
        given++;
    }
    if (given != 1) bind_fail(L, "%s must be either " INIT_FORMS, what);
    return init;
}

lectern_network *bind_make_network(lua_State *L, int options, const char *who, lectern_key key) {
    const int top = lua_gettop(L);
    lectern_architecture architecture = {.kernel = bind_kernel(LECTERN_DOUBLE)};
    const char *what = name_of(L, who, "precision");
    if (bind_option(L, options, "precision"))
        architecture.kernel = bind_kernel(bind_choice(L, -1, what, BIND_PRECISIONS));
    read_layers(L, options, who, &architecture);
    lectern_polynomial polynomials[LECTERN_MAX_LAYERS];
    read_activations(L, options, who, &architecture, polynomials);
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
    for (size_t l = 0; l < architecture.depth; l++) {
        if (inits[l].kind == LECTERN_GLOROT || inits[l].scale > 0) /* else they are zero already */
            lectern_network_randomize(&host.core, net, l, inits[l], key);
        lua_settop(L, top + 1); /* lets go of its working memory */
    }
    return net;
}
