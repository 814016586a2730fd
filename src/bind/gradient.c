/* The derivatives of a network's mean loss on a dataset. */
#include "bind/array.h"
#include "bind/dataset.h"
#include "bind/network.h"
#include "core/batch.h"
#include "core/loss.h"

int bind_mean_gradient(lua_State *L, const lectern_network *net) {
    lectern_loss loss = LECTERN_SQUARED;
    if (!lua_isnoneornil(L, 3))
        loss = bind_descriptor(L, 3, "net:gradient: the loss", LECTERN_LOSSES);
    lectern_source source = {.kind = &LECTERN_ORDERS[LECTERN_FIXED],
                             .data = bind_dataset(L, 2, "net:gradient: data", net->kernel)};
    const size_t rows = source.data->inputs.rows;
    bind_host host = bind_host_for(L, "net:gradient");
    source.kind->prepare(&host.core, &source, net);
    lectern_loss_check(&host.core, loss, net, source.data, NULL);
    lectern_batch *batch = lectern_batch_new(&host.core, net, loss, &source, rows);
    if (!lectern_batch_gradient(&host.core, batch, &source, (lectern_span){0, rows}, NULL, NULL))
        bind_fail(L, "net:gradient: the network has diverged");
    const lectern_array flat =
        lectern_vector_new(&host.core, bind_kernel(LECTERN_DOUBLE), net->size);
    lectern_network_flatten(&host.core, net, batch->plan.gradient, &flat);
    for (size_t i = 0; i < net->size; i++) ((double *)flat.values)[i] /= (double)rows;
    bind_push_array(L, &flat);
    return 1;
}
