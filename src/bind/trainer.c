#include "bind/trainer.h"

#include "bind/dataset.h"
#include "bind/network.h"
#include "bind/teacher.h"

static const char *const ORDERS[] = {"shuffle", "random", "fixed", NULL};

static lectern_trainer *self(lua_State *L) {
    return ((bind_trainer *)bind_self(L, &BIND_TRAINER))->trainer;
}

lectern_trainer *bind_ready_trainer(lua_State *L) {
    bind_trainer *object = bind_self(L, &BIND_TRAINER);
    lectern_key key = object->trainer->training.key;
    if (bind_claim(L, &object->cell, &key)) lectern_trainer_set_key(object->trainer, key);
    return object->trainer;
}

/* Reads the value on top of the stack, and changes no rate unless all are good. */
static void set_rates(lua_State *L, lectern_trainer *trainer, const char *what) {
    const int index = lua_gettop(L);
    const size_t depth = trainer->training.network->depth;
    double rates[LECTERN_MOST_LAYERS];
    for (size_t l = 0; l < depth; l++) {
        rates[l] =
            bind_number(L, index + 1, bind_for_layer(L, index, what, l, depth), BIND_NOT_NEGATIVE);
        lua_settop(L, index);
    }
    for (size_t l = 0; l < depth; l++) lectern_trainer_set_rate(trainer, l, rates[l]);
}

/* Reads the source of examples on top of the stack. */
static void read_data(lua_State *L, lectern_training *training) {
    const bind_teacher *teacher = bind_test(L, -1, &BIND_TEACHER);
    if (teacher)
        training->teacher = &teacher->teacher;
    else if (bind_test(L, -1, &BIND_DATASET))
        training->data = bind_dataset(L, -1, "trainer: data", training->network->kernel);
    else
        bind_expected(L, -1, "trainer: data", "a dataset or a teacher");
}

static int trainer_new(lua_State *L) {
    bind_options(L, 1, "trainer",
                 (const char *const[]){"network", "data", "rate", "momentum", "weight_decay",
                                       "order", "seed", NULL});
    bind_host host = bind_host_for(L, "trainer");
    bind_trainer *object = bind_new(&host, &BIND_TRAINER, sizeof *object);
    lectern_training training = {0};
    bind_option(L, 1, "network");
    training.network = bind_network(L, -1, "trainer: network");
    bind_keep(L, host.owner, "network");
    bind_option(L, 1, "data");
    read_data(L, &training);
    bind_keep(L, host.owner, "data");
    if (bind_option(L, 1, "momentum"))
        training.momentum = bind_number(L, -1, "trainer: momentum", BIND_FRACTION);
    if (bind_option(L, 1, "weight_decay"))
        training.weight_decay = bind_number(L, -1, "trainer: weight_decay", BIND_NOT_NEGATIVE);
    if (bind_option(L, 1, "order")) training.order = bind_choice(L, -1, "trainer: order", ORDERS);
    bind_option(L, 1, "seed");
    training.key = bind_seed(L, -1, "trainer: seed", "trainer");
    object->cell = bind_current_cell(L);
    object->trainer = lectern_trainer_new(&host.core, &training);
    bind_option(L, 1, "rate");
    set_rates(L, object->trainer, "trainer: rate");
    lua_settop(L, host.owner);
    return 1;
}

static int trainer_step(lua_State *L) {
    lectern_trainer *trainer = bind_ready_trainer(L);
    bind_host host = bind_host_for(L, "trainer:step");
    if (!lectern_trainer_advance(&host.core, trainer, trainer->updates + 1))
        bind_fail(L,
                  "trainer:step: training diverged at update %I; start again with a smaller rate",
                  (lua_Integer)trainer->updates);
    return 0;
}

static int trainer_set_rate(lua_State *L) {
    lectern_trainer *trainer = self(L);
    lua_settop(L, 2);
    set_rates(L, trainer, "trainer:set_rate: the rate");
    return 0;
}

/* One number if all layers share it, or else a list. */
static int trainer_rate(lua_State *L) {
    const lectern_trainer *trainer = self(L);
    bool shared = true;
    lua_newtable(L);
    for (size_t l = 0; l < trainer->training.network->depth; l++) {
        shared &= trainer->descent[l].rate == trainer->descent[0].rate;
        lua_pushnumber(L, trainer->descent[l].rate);
        lua_rawseti(L, -2, (lua_Integer)l + 1);
    }
    if (shared) lua_pushnumber(L, trainer->descent[0].rate);
    return 1;
}

static int trainer_network(lua_State *L) {
    self(L);
    bind_kept(L, 1, "network");
    return 1;
}

static int trainer_data(lua_State *L) {
    self(L);
    bind_kept(L, 1, "data");
    return 1;
}

static int trainer_momentum(lua_State *L) {
    lua_pushnumber(L, self(L)->training.momentum);
    return 1;
}

static int trainer_weight_decay(lua_State *L) {
    lua_pushnumber(L, self(L)->training.weight_decay);
    return 1;
}

static int trainer_order(lua_State *L) {
    lua_pushstring(L, ORDERS[self(L)->training.order]);
    return 1;
}

static int trainer_updates(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)self(L)->updates);
    return 1;
}

void bind_push_epoch(lua_State *L, const lectern_trainer *trainer) {
    const double epoch = lectern_trainer_epoch(trainer);
    if (epoch == floor(epoch))
        lua_pushinteger(L, (lua_Integer)epoch);
    else
        lua_pushnumber(L, epoch);
}

static int trainer_epoch(lua_State *L) {
    bind_push_epoch(L, self(L));
    return 1;
}

/* The position, and the velocities if there are any. */
static int trainer_state(lua_State *L) {
    const lectern_trainer *trainer = bind_ready_trainer(L);
    bind_push_position(L, trainer->training.key, trainer->updates);
    if (trainer->velocity) bind_push_packed(L, trainer->training.network, trainer->velocity);
    return trainer->velocity ? 2 : 1;
}

static int trainer_restore(lua_State *L) {
    lectern_trainer *trainer = self(L);
    lectern_key key;
    bind_position(L, 2, &key, &trainer->updates);
    lectern_trainer_set_key(trainer, key);
    if (trainer->velocity) bind_unpack(L, 3, trainer->training.network, trainer->velocity);
    return 0;
}

const bind_class BIND_TRAINER = {
    "trainer",
    (const luaL_Reg[]){{"step", trainer_step}, {"set_rate", trainer_set_rate}, {NULL, NULL}},
    (const luaL_Reg[]){{"network", trainer_network},
                       {"data", trainer_data},
                       {"rate", trainer_rate},
                       {"momentum", trainer_momentum},
                       {"weight_decay", trainer_weight_decay},
                       {"order", trainer_order},
                       {"updates", trainer_updates},
                       {"epoch", trainer_epoch},
                       {NULL, NULL}},
    (const luaL_Reg[]){{"__state", trainer_state}, {"__restore", trainer_restore}, {NULL, NULL}},
};

void bind_open_trainer(lua_State *L) {
    bind_open_class(L, &BIND_TRAINER, (const luaL_Reg[]){{"trainer", trainer_new}, {NULL, NULL}});
}
