/* Networks as Lua objects. */
#ifndef LECTERN_BIND_NETWORK_H
#define LECTERN_BIND_NETWORK_H

#include "bind/object.h"
#include "core/measure.h"

/* The options that describe a network, apart from its seed. */
#define BIND_NETWORK_OPTIONS "layers", "activation", "output", "bias", "init", "precision"

/* The object is a pointer to a lectern_network. */
extern const bind_class BIND_NETWORK;

/* By lectern_precision, and then nullptr. */
extern const char *const BIND_PRECISIONS[];

/* The measure that the value at `index` names, or the default for nil. */
const lectern_measure *bind_measure(lua_State *L, int index, const char *what);

lectern_network *bind_network(lua_State *L, int index, const char *what);

/* Each pushes a new object: with zero weights, as a copy, or as the options at `options` say. */
lectern_network *bind_push_network(lua_State *L, const char *who,
                                   const lectern_architecture *architecture);
lectern_network *bind_push_clone(lua_State *L, const lectern_network *net,
                                 const lectern_kernel *kernel);
lectern_network *bind_make_network(lua_State *L, int options, const char *who, lectern_key key);

/* A method's first argument, a dataset or rows, as inputs for the network. */
lectern_array bind_inputs(bind_host *host, const lectern_network *net, const char *what);

/* net:gradient(data, loss), which is in inspection.c. */
int bind_mean_gradient(lua_State *L);

/* Room for a layer's parameters as doubles. */
lectern_layer_arrays bind_layer_arrays(bind_host *host, const lectern_network *net, size_t layer);

/* Reads one value for every layer, or a list with one for each: pushes the one for layer `l` and
 * then, to be returned, its name. */
const char *bind_for_layer(lua_State *L, int index, const char *what, size_t l, size_t depth);

#endif
