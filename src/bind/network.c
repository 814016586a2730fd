#include "bind/network.h"

#include "bind/dataset.h"
#include "bind/rng.h"
#include "bind/state.h"

#include <string.h>

const lectern_measure *bind_measure(lua_State *L, int index, const char *what) {
    if (lua_isnoneornil(L, index)) return &LECTERN_MEASURES[LECTERN_DEFAULT_MEASURE];
    return &LECTERN_MEASURES[bind_descriptor(L, index, what, LECTERN_MEASURES)];
}

static lectern_network *self(lua_State *L) {
    return *(lectern_network **)bind_self(L, &BIND_NETWORK);
}

lectern_network *bind_network(lua_State *L, int index, const char *what) {
    return *(lectern_network **)bind_object(L, index, &BIND_NETWORK, what);
}

lectern_network *bind_push_network(lua_State *L, const char *who,
                                   const lectern_architecture *architecture) {
    bind_host host = bind_host_for(L, who);
    lectern_network **object = bind_new(&host, &BIND_NETWORK, sizeof(lectern_network *));
    return *object = lectern_network_new(&host.core, architecture);
}

lectern_network *bind_push_clone(lua_State *L, const lectern_network *net,
                                 const lectern_kernel *kernel) {
    lectern_architecture architecture = net->architecture;
    architecture.kernel = kernel;
    lectern_network *copy = bind_push_network(L, "net:clone", &architecture);
    const int top = lua_gettop(L);
    bind_host host = bind_host_for(L, "net:clone");
    lectern_network_convert(&host.core, copy, net);
    lua_settop(L, top);
    return copy;
}

static int network_new(lua_State *L) {
    bind_options(L, 1, "network", (const char *const[]){BIND_NETWORK_OPTIONS, "seed", nullptr});
    bind_option(L, 1, "seed");
    bind_make_network(L, 1, "network", bind_seed(L, -1, "network: seed", "network"));
    return 1;
}

static int network_forward(lua_State *L) {
    lectern_network *net = self(L);
    bind_reals(L, 2, "net:forward: x", net->kernel, net->input, net->input_count);
    bind_push_reals(L, net->kernel, lectern_network_forward(net), net->output_count);
    return 1;
}

lectern_array bind_inputs(bind_host *host, const lectern_network *net, const char *what) {
    lua_State *L = host->L;
    if (bind_test(L, 2, &BIND_DATASET)) {
        const lectern_array inputs = bind_dataset(L, 2, what, net->kernel)->inputs;
        lectern_network_check_shape(&host->core, net, inputs.columns, net->output_count,
                                    "the data");
        return inputs;
    }
    const lectern_array *ready =
        bind_test(L, 2, &BIND_ARRAY); /* only a fit makes these in single precision */
    if (ready && ready->kernel == net->kernel && ready->kernel->precision == LECTERN_SINGLE &&
        ready->columns == net->input_count)
        return *ready;
    const size_t rows = bind_row_count(L, 2, what, "a dataset or a list of rows");
    const lectern_array inputs =
        lectern_array_new(&host->core, net->kernel, rows, net->input_count);
    bind_rows(L, 2, what, &inputs);
    return inputs;
}

/* Takes a network, and a dataset or rows of inputs. */
static lectern_array predictions(lua_State *L) {
    lectern_network *net = self(L);
    lua_settop(L, 2);
    bind_host host = bind_host_for(L, "net:predict");
    const lectern_array inputs = bind_inputs(&host, net, "net:predict: data");
    const lectern_array outputs =
        lectern_array_new(&host.core, net->kernel, inputs.rows, net->output_count);
    lectern_network_predict(&host.core, net, inputs.values, inputs.rows, outputs.values);
    return outputs;
}

static int predict_array(lua_State *L) {
    const lectern_array outputs = predictions(L);
    bind_push_array(L, &outputs);
    return 1;
}

static int network_predict(lua_State *L) {
    const lectern_array outputs = predictions(L);
    bind_push_table(L, &outputs);
    return 1;
}

static int network_error(lua_State *L) {
    lectern_network *net = self(L);
    const lectern_measure *measure = bind_measure(L, 3, "net:error: the measure");
    const lectern_dataset *data = bind_dataset(L, 2, "net:error: data", net->kernel);
    bind_host host = bind_host_for(L, "net:error");
    lectern_measuring measuring = {.count = 1, .measures = {(uint8_t)(measure - LECTERN_MEASURES)}};
    lectern_measuring_start(&host.core, &measuring, net, data, nullptr);
    double value;
    lectern_network_measure(&host.core, net, data, &measuring, &value);
    lua_pushnumber(L, value);
    return 1;
}

/* Reads an example for a step or its gradient. */
static void read_example(lua_State *L, lectern_network *net, const char *who, const char *x,
                         const char *y) {
    bind_host host = bind_host_for(L, who);
    lectern_network_check_differentiable(&host.core, net);
    bind_reals(L, 2, x, net->kernel, net->input, net->input_count);
    bind_reals(L, 3, y, net->kernel, net->target, net->output_count);
}

static int network_backprop(lua_State *L) {
    lectern_network *net = self(L);
    read_example(L, net, "net:backprop", "net:backprop: x", "net:backprop: y");
    if (!lectern_network_backprop(net,
                                  bind_number(L, 4, "net:backprop: the rate", BIND_NOT_NEGATIVE)))
        bind_fail(L, "net:backprop: the network has diverged; start again with a smaller rate");
    return 0;
}

static lectern_array weights_for(bind_host *host, const lectern_kernel *kernel,
                                 const lectern_layer *layer) {
    return lectern_array_new(&host->core, kernel, layer->units, layer->inputs);
}

lectern_layer_arrays bind_layer_arrays(bind_host *host, const lectern_network *net, size_t layer) {
    const lectern_kernel *kernel = bind_kernel(LECTERN_DOUBLE);
    lectern_layer_arrays arrays = {.weights = weights_for(host, kernel, &net->layers[layer])};
    arrays.biases = lectern_vector_new(&host->core, kernel, net->layers[layer].units);
    return arrays;
}

/* Pushes {weights = ..., biases = ...}. */
static void push_layer_gradient(lua_State *L, const lectern_network *net, size_t l) {
    const lectern_layer *layer = &net->layers[l];
    lua_createtable(L, 0, 2);
    lua_createtable(L, (int)layer->units, 0);
    lua_createtable(L, (int)layer->units, 0);
    for (size_t unit = 0; unit < layer->units; unit++) {
        bind_poll(L);
        lua_createtable(L, (int)layer->inputs, 0);
        for (size_t input = 0; input < layer->inputs; input++) {
            lua_pushnumber(L, lectern_network_gradient(net, l, unit, input));
            lua_rawseti(L, -2, (lua_Integer)input + 1);
        }
        lua_rawseti(L, -3, (lua_Integer)unit + 1);
        lua_pushnumber(L, lectern_network_gradient(net, l, unit, layer->inputs));
        lua_rawseti(L, -2, (lua_Integer)unit + 1);
    }
    lua_setfield(L, -3, "biases");
    lua_setfield(L, -2, "weights");
}

static int network_gradient(lua_State *L) {
    lectern_network *net = self(L);
    if (bind_test(L, 2, &BIND_DATASET)) return bind_mean_gradient(L);
    read_example(L, net, "net:gradient", "net:gradient: x", "net:gradient: y");
    if (!lectern_network_backprop(net, 0)) bind_fail(L, "net:gradient: the network has diverged");
    lua_createtable(L, (int)net->depth, 0);
    for (size_t l = 0; l < net->depth; l++) {
        push_layer_gradient(L, net, l);
        lua_rawseti(L, -2, (lua_Integer)l + 1);
    }
    return 1;
}

static size_t layer_argument(lua_State *L, const lectern_network *net, const char *what) {
    return (size_t)bind_count(L, 2, what, 1, (lua_Integer)net->depth) - 1;
}

static int network_weights(lua_State *L) {
    const lectern_network *net = self(L);
    const size_t l = layer_argument(L, net, "net:weights: the layer");
    bind_host host = bind_host_for(L, "net:weights");
    const lectern_layer_arrays arrays = {.weights =
                                             weights_for(&host, net->kernel, &net->layers[l])};
    lectern_network_export(&host.core, net, net->parameters, l, &arrays);
    bind_push_table(L, &arrays.weights);
    return 1;
}

static int network_biases(lua_State *L) {
    const lectern_network *net = self(L);
    const size_t l = layer_argument(L, net, "net:biases: the layer");
    bind_host host = bind_host_for(L, "net:biases");
    const lectern_layer_arrays arrays = {
        .biases = lectern_vector_new(&host.core, net->kernel, net->layers[l].units)};
    lectern_network_export(&host.core, net, net->parameters, l, &arrays);
    bind_push_table(L, &arrays.biases);
    return 1;
}

static int network_set_weights(lua_State *L) {
    static const char ROWS[] = "net:set_weights: rows";
    lectern_network *net = self(L);
    const size_t l = layer_argument(L, net, "net:set_weights: the layer");
    const size_t rows = bind_row_count(L, 3, ROWS, "a list with a row for each unit");
    if (rows != net->layers[l].units)
        bind_fail(L, "%s must have a row for each of the layer's %d units, but has %I", ROWS,
                  (int)net->layers[l].units, (lua_Integer)rows);
    bind_host host = bind_host_for(L, "net:set_weights");
    const lectern_layer_arrays arrays = {.weights =
                                             weights_for(&host, net->kernel, &net->layers[l])};
    bind_rows(L, 3, ROWS, &arrays.weights);
    lectern_network_import(&host.core, net, net->parameters, l, &arrays);
    return 0;
}

static int network_set_biases(lua_State *L) {
    lectern_network *net = self(L);
    const size_t l = layer_argument(L, net, "net:set_biases: the layer");
    lua_settop(L, 3);
    bind_host host = bind_host_for(L, "net:set_biases");
    const lectern_layer_arrays arrays = {
        .biases = lectern_vector_new(&host.core, net->kernel, net->layers[l].units)};
    bind_reals(L, 3, "net:set_biases: the list", net->kernel, arrays.biases.values,
               arrays.biases.rows);
    lectern_network_import(&host.core, net, net->parameters, l, &arrays);
    return 0;
}

static int network_parameters(lua_State *L) {
    const lectern_network *net = self(L);
    bind_host host = bind_host_for(L, "net:parameters");
    const lectern_array flat =
        lectern_vector_new(&host.core, bind_kernel(LECTERN_DOUBLE), net->size);
    lectern_network_flatten(&host.core, net, net->parameters, &flat);
    bind_push_array(L, &flat);
    return 1;
}

static int network_set_parameters(lua_State *L) {
    lectern_network *net = self(L);
    lua_settop(L, 2);
    bind_host host = bind_host_for(L, "net:set_parameters");
    const lectern_array flat = lectern_vector_new(&host.core, net->kernel, net->size);
    bind_reals(L, 2, "net:set_parameters: the parameters", net->kernel, flat.values, net->size);
    lectern_network_unflatten(&host.core, net, net->parameters, &flat);
    return 0;
}

static int network_size(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)self(L)->size);
    return 1;
}

static int network_clone(lua_State *L) {
    bind_push_clone(L, self(L), self(L)->kernel);
    return 1;
}

static int network_layers(lua_State *L) {
    const lectern_architecture *architecture = &self(L)->architecture;
    lua_newtable(L);
    for (size_t l = 0; l <= architecture->depth; l++) {
        lua_pushinteger(L, (lua_Integer)architecture->sizes[l]);
        lua_rawseti(L, -2, (lua_Integer)l + 1);
    }
    return 1;
}

/* Pushes it as the options give it. */
static void push_activation(lua_State *L, lectern_activation activation,
                            const lectern_polynomial *polynomial) {
    if (activation != LECTERN_POLYNOMIAL) {
        lua_pushstring(L, LECTERN_ACTIVATIONS[activation].name);
        return;
    }
    lua_createtable(L, 0, 1);
    bind_push_reals(L, bind_kernel(LECTERN_DOUBLE), polynomial->coefficients, polynomial->terms);
    lua_setfield(L, -2, "polynomial");
}

static bool same_activation(const lectern_layer *a, const lectern_layer *b) {
    if (a->activation != b->activation) return false;
    const lectern_polynomial *p = a->polynomial, *q = b->polynomial;
    return !p || (p->terms == q->terms &&
                  memcmp(p->coefficients, q->coefficients, p->terms * sizeof(double)) == 0);
}

/* One for all the hidden layers if they agree, and else a list. */
static int network_activation(lua_State *L) {
    const lectern_network *net = self(L);
    bool agree = true;
    for (size_t l = 1; l + 1 < net->depth; l++)
        agree = agree && same_activation(&net->layers[0], &net->layers[l]);
    if (agree) {
        push_activation(L, net->architecture.hidden[0], net->layers[0].polynomial);
        return 1;
    }
    lua_createtable(L, (int)net->depth - 1, 0);
    for (size_t l = 0; l + 1 < net->depth; l++) {
        push_activation(L, net->layers[l].activation, net->layers[l].polynomial);
        lua_rawseti(L, -2, (lua_Integer)l + 1);
    }
    return 1;
}

static int network_output(lua_State *L) {
    const lectern_network *net = self(L);
    push_activation(L, net->architecture.output, net->layers[net->depth - 1].polynomial);
    return 1;
}

static int network_bias(lua_State *L) {
    lua_pushboolean(L, self(L)->architecture.biased);
    return 1;
}

static int network_precision(lua_State *L) {
    lua_pushstring(L, BIND_PRECISIONS[self(L)->kernel->precision]);
    return 1;
}

static void describe(lua_State *L, bind_state *state) {
    lectern_network *net = self(L);
    bind_add_field(state, (bind_field){"parameters", BIND_PARAMETERS, net->parameters, net});
}

const bind_class BIND_NETWORK = {
    .name = "network",
    .methods = (const luaL_Reg[]){{"forward", network_forward},
                                  {"predict", network_predict},
                                  {"error", network_error},
                                  {"backprop", network_backprop},
                                  {"gradient", network_gradient},
                                  {"weights", network_weights},
                                  {"biases", network_biases},
                                  {"set_weights", network_set_weights},
                                  {"set_biases", network_set_biases},
                                  {"parameters", network_parameters},
                                  {"set_parameters", network_set_parameters},
                                  {"size", network_size},
                                  {"clone", network_clone},
                                  {nullptr, nullptr}},
    .properties = (const luaL_Reg[]){{"layers", network_layers},
                                     {"activation", network_activation},
                                     {"output", network_output},
                                     {"bias", network_bias},
                                     {"precision", network_precision},
                                     {nullptr, nullptr}},
    .describe = describe,
};

static void set_trait(lua_State *L, const char *name, bool holds) {
    lua_pushboolean(L, holds);
    lua_setfield(L, -2, name);
}

/* Adds `activations` and `measures`: the facts about each, by its name. */
static void add_descriptors(lua_State *L) {
    lua_newtable(L);
    for (const struct lectern_activation_facts *a = LECTERN_ACTIVATIONS; a->name; a++) {
        lua_createtable(L, 0, 4);
        set_trait(L, "mirrors", a->traits & LECTERN_MIRRORS);
        set_trait(L, "folds", a->traits & LECTERN_FOLDS);
        set_trait(L, "scales", a->traits & LECTERN_SCALES);
        set_trait(L, "ambiguous", a->traits & LECTERN_AMBIGUOUS);
        lua_setfield(L, -2, a->name);
    }
    lua_setfield(L, -2, "activations");
    lua_newtable(L);
    for (const lectern_measure *m = LECTERN_MEASURES; m->name; m++) {
        lua_createtable(L, 0, 5);
        lua_pushstring(L, m->label);
        lua_setfield(L, -2, "label");
        lua_pushinteger(L, m - LECTERN_MEASURES + 1);
        lua_setfield(L, -2, "rank");
        lua_pushboolean(L, m->is_root);
        lua_setfield(L, -2, "is_root");
        lua_pushboolean(L, m->is_share);
        lua_setfield(L, -2, "is_share");
        lua_pushboolean(L, m->higher_is_better);
        lua_setfield(L, -2, "higher_is_better");
        lua_setfield(L, -2, m->name);
    }
    lua_setfield(L, -2, "measures");
}

void bind_open_network(lua_State *L) {
    bind_open_class(L, &BIND_NETWORK,
                    (const luaL_Reg[]){
                        {"network", network_new}, {"predict", predict_array}, {nullptr, nullptr}});
    add_descriptors(L);
}
