/* The methods that look inside a network: its hidden units' values, and its derivatives. */
#include "bind/array.h"
#include "bind/dataset.h"
#include "bind/network.h"
#include "core/batch.h"
#include "core/curvature.h"
#include "core/jacobian.h"
#include "core/loss.h"

static lectern_network *self(lua_State *L) {
    return *(lectern_network **)bind_self(L, &BIND_NETWORK);
}

static int return_array(lua_State *L, lectern_array a) {
    bind_push_array(L, &a);
    return 1;
}

static int return_derivatives(const bind_host *host, lectern_array a) {
    if (!lectern_real_all_finite(a.kernel, a.values, lectern_array_count(&a)))
        bind_fail(host->L, "%s: the network has diverged", host->who);
    return return_array(host->L, a);
}

static int network_activations(lua_State *L) {
    lectern_network front = *self(L);
    lua_settop(L, 3);
    front.depth = lua_isnil(L, 3) ? lectern_max(front.depth - 1, 1)
                                  : (size_t)bind_count(L, 3, "net:activations: the layer", 1,
                                                       (lua_Integer)front.depth);
    bind_host host = bind_host_for(L, "net:activations");
    const lectern_array inputs = bind_inputs(&host, self(L), "net:activations: data");
    front.output_count = front.layers[front.depth - 1].units;
    const lectern_array values =
        lectern_array_new(&host.core, front.kernel, inputs.rows, front.output_count);
    lectern_network_predict(&host.core, &front, inputs.values, inputs.rows, values.values);
    return return_array(L, lectern_array_as(&host.core, &values, bind_kernel(LECTERN_DOUBLE)));
}

static int network_norm(lua_State *L) {
    const lectern_network *net = self(L);
    size_t first = 0, end = net->depth;
    if (!lua_isnoneornil(L, 2)) {
        end = (size_t)bind_count(L, 2, "net:norm: the layer", 1, (lua_Integer)net->depth);
        first = end - 1;
    }
    bind_host host = bind_host_for(L, "net:norm");
    lua_pushnumber(L, lectern_network_norm(&host.core, net, first, end));
    return 1;
}

static int network_jacobian(lua_State *L) {
    lectern_network *net = self(L);
    lua_settop(L, 2);
    bind_host host = bind_host_for(L, "net:jacobian");
    lectern_network_check_differentiable(&host.core, net);
    const lectern_array inputs = bind_inputs(&host, net, "net:jacobian: data");
    const lectern_array rows = lectern_array_new(&host.core, bind_kernel(LECTERN_DOUBLE),
                                                 inputs.rows * net->output_count, net->size);
    const lectern_jacobian jacobian = lectern_jacobian_new(&host.core, net, &inputs);
    double *outputs = lectern_allocate(&host.core, rows.rows, sizeof *outputs);
    lectern_jacobian_rows(&host.core, &jacobian, 0, rows.rows, rows.values, net->size, outputs);
    return return_derivatives(&host, rows);
}

/* A network, a dataset and a loss that go together. */
typedef struct {
    const lectern_network *network;
    const lectern_dataset *data;
    lectern_loss loss;
} problem;

/* Reads them from a method's arguments, in the precision of `kernel`. */
static problem read_problem(bind_host *host, const lectern_kernel *kernel) {
    lua_State *L = host->L;
    problem p = {self(L), .loss = LECTERN_SQUARED};
    lua_settop(L, 3);
    p.data = bind_dataset(L, 2, lua_pushfstring(L, "%s: data", host->who), kernel);
    if (!lua_isnil(L, 3))
        p.loss =
            bind_descriptor(L, 3, lua_pushfstring(L, "%s: the loss", host->who), LECTERN_LOSSES);
    lectern_network_check_data(&host->core, p.network, p.data, "the data");
    if (p.network->kernel != kernel) p.network = bind_push_clone(L, p.network, kernel);
    lectern_loss_check(&host->core, p.loss, p.network, p.data, nullptr);
    return p;
}

int bind_mean_gradient(lua_State *L) {
    bind_host host = bind_host_for(L, "net:gradient");
    const problem p = read_problem(&host, self(L)->kernel);
    const size_t rows = p.data->inputs.rows, size = p.network->size;
    lectern_source source = {.kind = &LECTERN_ORDERS[LECTERN_FIXED], .data = p.data};
    source.kind->prepare(&host.core, &source, p.network);
    lectern_batch *batch = lectern_batch_new(&host.core, p.network, p.loss, &source, rows);
    if (!lectern_batch_gradient(&host.core, batch, &source, (lectern_span){0, rows}, nullptr,
                                nullptr))
        bind_fail(L, "net:gradient: the network has diverged");
    const lectern_array flat = lectern_vector_new(&host.core, bind_kernel(LECTERN_DOUBLE), size);
    lectern_network_flatten(&host.core, p.network, batch->plan.gradient, &flat);
    for (size_t i = 0; i < size; i++) ((double *)flat.values)[i] /= (double)rows;
    return return_array(L, flat);
}

static int network_hessian(lua_State *L) {
    bind_host host = bind_host_for(L, "net:hessian");
    const problem p = read_problem(&host, bind_kernel(LECTERN_DOUBLE));
    return return_derivatives(&host, lectern_hessian(&host.core, p.network, p.data, p.loss));
}

static int network_sharpness(lua_State *L) {
    bind_host host = bind_host_for(L, "net:sharpness");
    const problem p = read_problem(&host, bind_kernel(LECTERN_DOUBLE));
    lua_pushnumber(L, lectern_sharpness(&host.core, p.network, p.data, p.loss));
    return 1;
}

/* A count that rises whenever the weights may have changed. */
static int revision(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)self(L)->revision);
    return 1;
}

void bind_open_inspection(lua_State *L) {
    static const luaL_Reg METHODS[] = {
        {"activations", network_activations}, {"norm", network_norm},
        {"jacobian", network_jacobian},       {"hessian", network_hessian},
        {"sharpness", network_sharpness},     {nullptr, nullptr}};
    luaL_setfuncs(L, (const luaL_Reg[]){{"revision", revision}, {nullptr, nullptr}}, 0);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &BIND_NETWORK);
    lua_getfield(L, -1, "methods");
    luaL_setfuncs(L, METHODS, 0);
    lua_pop(L, 2);
}
