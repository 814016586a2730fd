#include "bind/network.h"

#include "bind/dataset.h"
#include "bind/rng.h"

#include <string.h>

const char *const BIND_MEASURES[] = {"rms", "mse", "mae", NULL};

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

lectern_network *bind_push_clone(lua_State *L, const lectern_network *net) {
    lectern_network *copy = bind_push_network(L, "net:clone", &net->architecture);
    lectern_network_copy(copy, net);
    return copy;
}

static int network_new(lua_State *L) {
    bind_options(L, 1, "network", (const char *const[]){BIND_NETWORK_OPTIONS, "seed", NULL});
    bind_option(L, 1, "seed");
    bind_make_network(L, 1, "network", bind_seed(L, -1, "network: seed", "network"));
    return 1;
}

static int network_forward(lua_State *L) {
    lectern_network *net = self(L);
    bind_reals(L, 2, "net:forward: x", 0, net->kernel, net->input, net->input_count);
    bind_push_reals(L, net->kernel, lectern_network_forward(net), net->output_count);
    return 1;
}

static int network_predict(lua_State *L) {
    static const char DATA[] = "net:predict: data";
    lectern_network *net = self(L);
    bind_host host = bind_host_for(L, "net:predict");
    const lectern_dataset *data;
    if (bind_test(L, 2, &BIND_DATASET)) {
        data = bind_dataset(L, 2, DATA, net->kernel);
        lectern_network_check_shape(&host.core, net, data->input_count, net->output_count,
                                    "the data");
    } else {
        const size_t rows = bind_list(L, 2, DATA, "a dataset or a list of rows");
        data = lectern_dataset_new(&host.core, net->kernel, rows, net->input_count, 0);
        bind_rows(L, 2, DATA, net->kernel, data->inputs, rows, net->input_count);
    }
    const lectern_dataset *outputs =
        lectern_dataset_new(&host.core, net->kernel, data->rows, 0, net->output_count);
    lectern_network_predict(&host.core, net, data->inputs, data->rows, outputs->targets);
    lua_createtable(L, (int)data->rows, 0);
    for (size_t row = 0; row < data->rows; row++) {
        bind_poll(L);
        bind_push_reals(L, net->kernel, lectern_dataset_cell(outputs, row, 0), net->output_count);
        lua_rawseti(L, -2, (lua_Integer)row + 1);
    }
    return 1;
}

static int network_error(lua_State *L) {
    lectern_network *net = self(L);
    const lectern_measure measure =
        lua_isnoneornil(L, 3) ? LECTERN_RMS
                              : bind_choice(L, 3, "net:error: the measure", BIND_MEASURES);
    const lectern_dataset *data = bind_dataset(L, 2, "net:error: data", net->kernel);
    bind_host host = bind_host_for(L, "net:error");
    lectern_network_check_shape(&host.core, net, data->input_count, data->target_count, "the data");
    lua_pushnumber(L, lectern_network_error(&host.core, net, data, measure));
    return 1;
}

static void read_example(lua_State *L, lectern_network *net, const char *x, const char *y) {
    bind_reals(L, 2, x, 0, net->kernel, net->input, net->input_count);
    bind_reals(L, 3, y, 0, net->kernel, net->target, net->output_count);
}

static int network_backprop(lua_State *L) {
    lectern_network *net = self(L);
    read_example(L, net, "net:backprop: x", "net:backprop: y");
    if (!lectern_network_backprop(net,
                                  bind_number(L, 4, "net:backprop: the rate", BIND_NOT_NEGATIVE)))
        bind_fail(L, "net:backprop: the network has diverged; start again with a smaller rate");
    return 0;
}

typedef double weight_reader(const lectern_network *net, size_t layer, size_t unit, size_t input);

static void push_weights(lua_State *L, const lectern_network *net, size_t l, weight_reader *read) {
    const lectern_layer *layer = &net->layers[l];
    lua_createtable(L, (int)layer->units, 0);
    for (size_t unit = 0; unit < layer->units; unit++) {
        bind_poll(L);
        lua_createtable(L, (int)layer->inputs, 0);
        for (size_t input = 0; input < layer->inputs; input++) {
            lua_pushnumber(L, read(net, l, unit, input));
            lua_rawseti(L, -2, (lua_Integer)input + 1);
        }
        lua_rawseti(L, -2, (lua_Integer)unit + 1);
    }
}

static void push_biases(lua_State *L, const lectern_network *net, size_t l, weight_reader *read) {
    const lectern_layer *layer = &net->layers[l];
    lua_createtable(L, (int)layer->units, 0);
    for (size_t unit = 0; unit < layer->units; unit++) {
        lua_pushnumber(L, layer->biased ? read(net, l, unit, layer->inputs) : 0);
        lua_rawseti(L, -2, (lua_Integer)unit + 1);
    }
}

static int network_gradient(lua_State *L) {
    lectern_network *net = self(L);
    read_example(L, net, "net:gradient: x", "net:gradient: y");
    if (!lectern_network_backprop(net, 0)) bind_fail(L, "net:gradient: the network has diverged");
    lua_createtable(L, (int)net->depth, 0);
    for (size_t l = 0; l < net->depth; l++) {
        lua_createtable(L, 0, 2);
        push_weights(L, net, l, lectern_network_gradient);
        lua_setfield(L, -2, "weights");
        push_biases(L, net, l, lectern_network_gradient);
        lua_setfield(L, -2, "biases");
        lua_rawseti(L, -2, (lua_Integer)l + 1);
    }
    return 1;
}

static size_t layer_argument(lua_State *L, const lectern_network *net, const char *what) {
    return (size_t)bind_count(L, 2, what, 1, (lua_Integer)net->depth) - 1;
}

static int network_weights(lua_State *L) {
    const lectern_network *net = self(L);
    push_weights(L, net, layer_argument(L, net, "net:weights: the layer"), lectern_network_get);
    return 1;
}

static int network_biases(lua_State *L) {
    const lectern_network *net = self(L);
    push_biases(L, net, layer_argument(L, net, "net:biases: the layer"), lectern_network_get);
    return 1;
}

static int network_set_weights(lua_State *L) {
    static const char ROWS[] = "net:set_weights: rows";
    lectern_network *net = self(L);
    const size_t l = layer_argument(L, net, "net:set_weights: the layer");
    const size_t units = net->layers[l].units, inputs = net->layers[l].inputs;
    if (bind_list(L, 3, ROWS, "a list with a row for each unit") != units)
        bind_fail(L, "%s must have a row for each of the layer's %d units, but has %I", ROWS,
                  (int)units, (lua_Integer)lua_rawlen(L, 3));
    bind_host host = bind_host_for(L, "net:set_weights");
    void *rows = lectern_allocate(&host.core, units * inputs, net->kernel->real_bytes);
    bind_rows(L, 3, ROWS, net->kernel, rows, units, inputs);
    lectern_network_set_weights(net, l, rows);
    return 0;
}

static int network_set_biases(lua_State *L) {
    lectern_network *net = self(L);
    const size_t l = layer_argument(L, net, "net:set_biases: the layer"),
                 units = net->layers[l].units;
    lua_settop(L, 3);
    bind_host host = bind_host_for(L, "net:set_biases");
    void *biases = lectern_allocate(&host.core, units, net->kernel->real_bytes);
    bind_reals(L, 3, "net:set_biases: the list", 0, net->kernel, biases, units);
    lectern_network_set_biases(&host.core, net, l, biases);
    return 0;
}

static int network_size(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)self(L)->size);
    return 1;
}

static int network_clone(lua_State *L) {
    bind_push_clone(L, self(L));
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

static int network_activation(lua_State *L) {
    lua_pushstring(L, BIND_ACTIVATIONS[self(L)->architecture.hidden]);
    return 1;
}

static int network_output(lua_State *L) {
    lua_pushstring(L, BIND_ACTIVATIONS[self(L)->architecture.output]);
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

/* Takes a network and an earlier or later clone of it. */
static int copy_weights(lua_State *L) {
    lectern_network *to = self(L), *from = bind_network(L, 2, "the source");
    luaL_argcheck(L, to->kernel == from->kernel && to->parameter_count == from->parameter_count, 2,
                  "not a clone");
    lectern_network_copy(to, from);
    return 0;
}

void bind_push_packed(lua_State *L, const lectern_network *net, const void *block) {
    bind_host host = bind_host_for(L, "network");
    double *list = lectern_allocate(&host.core, net->size, sizeof *list);
    lectern_network_export(net, block, list);
    lua_pushlstring(L, (const char *)list, net->size * sizeof *list);
    lua_remove(L, -2);
}

void bind_unpack(lua_State *L, int index, lectern_network *net, void *block) {
    size_t length;
    const char *bytes = luaL_checklstring(L, index, &length);
    luaL_argcheck(L, length == net->size * sizeof(double), index, "wrong number of weights");
    bind_host host = bind_host_for(L, "network");
    lectern_network_import(net, block,
                           memcpy(lectern_allocate(&host.core, length, 1), bytes, length));
    lua_pop(L, 1);
}

static int pack_weights(lua_State *L) {
    bind_push_packed(L, self(L), self(L)->parameters);
    return 1;
}

static int unpack_weights(lua_State *L) {
    bind_unpack(L, 2, self(L), self(L)->parameters);
    return 0;
}

const bind_class BIND_NETWORK = {
    "network",
    (const luaL_Reg[]){{"forward", network_forward},
                       {"predict", network_predict},
                       {"error", network_error},
                       {"backprop", network_backprop},
                       {"gradient", network_gradient},
                       {"weights", network_weights},
                       {"biases", network_biases},
                       {"set_weights", network_set_weights},
                       {"set_biases", network_set_biases},
                       {"size", network_size},
                       {"clone", network_clone},
                       {NULL, NULL}},
    (const luaL_Reg[]){{"layers", network_layers},
                       {"activation", network_activation},
                       {"output", network_output},
                       {"bias", network_bias},
                       {"precision", network_precision},
                       {NULL, NULL}},
    (const luaL_Reg[]){{"__state", pack_weights}, {NULL, NULL}},
};

void bind_open_network(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"network", network_new},
                                         {"copy_weights", copy_weights},
                                         {"pack_weights", pack_weights},
                                         {"unpack_weights", unpack_weights},
                                         {NULL, NULL}};
    bind_open_class(L, &BIND_NETWORK, FUNCTIONS);
}
