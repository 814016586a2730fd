#include "bind/trainer.h"

#include "bind/dataset.h"
#include "bind/network.h"
#include "bind/state.h"
#include "bind/teacher.h"
#include "core/explosion.h"
#include "core/loss.h"
#include "core/threads.h"

enum { DEFAULT_DIVERGENCE_BOUND = 1000 };

static bind_trainer *object_of(lua_State *L) {
    return bind_self(L, &BIND_TRAINER);
}

static lectern_trainer *self(lua_State *L) {
    return &object_of(L)->trainer;
}

lectern_trainer *bind_ready_trainer(lua_State *L, bind_trainer *object) {
    bind_claim(L, &object->cell, &object->trainer.source.key);
    return &object->trainer;
}

/* Reads the value on top of the stack, and changes no rate unless all are good. */
static void set_rates(bind_host *host, lectern_trainer *trainer, const char *what) {
    lua_State *L = host->L;
    const int index = lua_gettop(L);
    const size_t depth = trainer->network->depth;
    double rates[LECTERN_MAX_LAYERS];
    if (trainer->optimizer->usual_rate == 0)
        bind_fail(L, "%s is of no use to %s, which chooses its own steps", what,
                  trainer->optimizer->name);
    for (size_t l = 0; l < depth; l++) {
        rates[l] =
            bind_number(L, index + 1, bind_for_layer(L, index, what, l, depth), BIND_NOT_NEGATIVE);
        lua_settop(L, index);
        if (trainer->optimizer->check_rate)
            trainer->optimizer->check_rate(&host->core, trainer, rates[l]);
    }
    for (size_t l = 0; l < depth; l++) lectern_trainer_set_rate(trainer, l, rates[l]);
}

/* Reads the data on top of the stack. */
static lectern_source source_for(lua_State *L, const bind_trainer *object) {
    const bind_teacher *teacher = bind_test(L, -1, &BIND_TEACHER);
    if (teacher) return (lectern_source){.kind = &LECTERN_STREAM, .teacher = &teacher->teacher};
    if (!bind_test(L, -1, &BIND_DATASET))
        bind_expected(L, -1, "trainer: data", "a dataset or a teacher");
    return (lectern_source){
        .kind = object->order,
        .data = bind_dataset(L, -1, "trainer: data", object->trainer.network->kernel)};
}

static int trainer_new(lua_State *L) {
    bind_options(L, 1, "trainer",
                 (const char *const[]){"network", "data", "rate", "momentum", "weight_decay",
                                       "order", "loss", "optimizer", "batch", "dropout", "schedule",
                                       "divergence_bound", "seed", nullptr});
    bind_host host = bind_host_for(L, "trainer");
    bind_trainer *object = bind_new(&host, &BIND_TRAINER, sizeof *object);
    lectern_trainer *trainer = &object->trainer;
    bind_option(L, 1, "network");
    trainer->network = bind_network(L, -1, "trainer: network");
    bind_keep(L, host.owner, "network");
    object->order = &LECTERN_ORDERS[0];
    if (bind_option(L, 1, "order"))
        object->order += bind_descriptor(L, -1, "trainer: order", LECTERN_ORDERS);
    bind_option(L, 1, "data");
    trainer->source = source_for(L, object);
    bind_keep(L, host.owner, "data");
    if (bind_option(L, 1, "loss"))
        trainer->loss = bind_descriptor(L, -1, "trainer: loss", LECTERN_LOSSES);
    bind_read_optimizer(L, 1, trainer);
    trainer->batch_size = bind_read_batch(L, 1, trainer->optimizer);
    trainer->dropout = bind_read_dropout(&host, 1, trainer->network);
    lua_settop(L, host.owner);
    if (bind_option(L, 1, "momentum"))
        trainer->momentum = bind_number(L, -1, "trainer: momentum", BIND_FRACTION);
    if (bind_option(L, 1, "weight_decay"))
        trainer->weight_decay = bind_number(L, -1, "trainer: weight_decay", BIND_NOT_NEGATIVE);
    trainer->divergence_bound = DEFAULT_DIVERGENCE_BOUND;
    if (bind_option(L, 1, "divergence_bound"))
        trainer->divergence_bound = bind_number(L, -1, "trainer: divergence_bound", BIND_ANY);
    if (trainer->divergence_bound < 1)
        bind_expected(L, -1, "trainer: divergence_bound", "1 or more");
    bind_option(L, 1, "seed");
    trainer->source.key = bind_seed(L, -1, "trainer: seed", "trainer");
    object->cell = bind_current_cell(L);
    lectern_trainer_start(&host.core, trainer);
    const lectern_optimizer *optimizer = trainer->optimizer;
    if (bind_option(L, 1, "rate"))
        set_rates(&host, trainer, "trainer: rate");
    else if (optimizer->usual_rate > 0)
        bind_fail(L, "trainer: rate is missing; with %s, try %f", optimizer->name,
                  optimizer->usual_rate);
    if (bind_option(L, 1, "schedule")) bind_set_schedule(&host, trainer, "trainer: schedule");
    lua_settop(L, host.owner);
    return 1;
}

static int trainer_step(lua_State *L) {
    lectern_trainer *trainer = bind_ready_trainer(L, object_of(L));
    bind_host host = bind_host_for(L, "trainer:step");
    const lectern_outcome outcome =
        lectern_trainer_advance(&host.core, trainer, trainer->updates + 1);
    if (outcome == LECTERN_OVERFLOWED)
        bind_fail(L,
                  "trainer:step: training diverged at update %I; start again with a smaller rate",
                  (lua_Integer)trainer->updates);
    if (outcome == LECTERN_UPDATED) return 0;
    lua_pushliteral(L, "converged");
    return 1;
}

/* Returns the trainer's error if that is past its bound, and else nothing. */
static int exploded_error(lua_State *L) {
    lectern_trainer *trainer = bind_ready_trainer(L, object_of(L));
    bind_host host = bind_host_for(L, "trainer:run");
    double error;
    if (!lectern_trainer_exploded(&host.core, trainer, &error)) return 0;
    lua_pushnumber(L, error);
    return 1;
}

static int trainer_set_rate(lua_State *L) {
    lectern_trainer *trainer = self(L);
    bind_host host = bind_host_for(L, "trainer:set_rate");
    lua_settop(L, 2);
    set_rates(&host, trainer, "trainer:set_rate: the rate");
    return 0;
}

static int trainer_set_schedule(lua_State *L) {
    lectern_trainer *trainer = self(L);
    bind_host host = bind_host_for(L, "trainer:set_schedule");
    host.owner = 1;
    lua_settop(L, 2);
    bind_set_schedule(&host, trainer, "trainer:set_schedule: the schedule");
    return 0;
}

/* Pushes one number if all are the same, and else a list. They are so many bytes apart. */
static void push_for_layers(lua_State *L, const double *first, size_t count, size_t apart) {
    bool shared = true;
    lua_newtable(L);
    for (size_t l = 0; l < count; l++) {
        const double value = *(const double *)((const char *)first + l * apart);
        shared &= value == *first;
        lua_pushnumber(L, value);
        lua_rawseti(L, -2, (lua_Integer)l + 1);
    }
    if (shared) lua_pushnumber(L, *first);
}

static int trainer_rate(lua_State *L) {
    const lectern_trainer *trainer = self(L);
    if (trainer->optimizer->usual_rate == 0) return 0;
    push_for_layers(L, &trainer->descent->rate, trainer->network->depth, sizeof *trainer->descent);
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
    lua_pushnumber(L, self(L)->momentum);
    return 1;
}

static int trainer_weight_decay(lua_State *L) {
    lua_pushnumber(L, self(L)->weight_decay);
    return 1;
}

static int trainer_divergence_bound(lua_State *L) {
    lua_pushnumber(L, self(L)->divergence_bound);
    return 1;
}

static int trainer_loss(lua_State *L) {
    lua_pushstring(L, LECTERN_LOSSES[self(L)->loss].name);
    return 1;
}

static int trainer_optimizer(lua_State *L) {
    bind_push_optimizer(L, self(L));
    return 1;
}

static int trainer_schedule(lua_State *L) {
    bind_push_schedule(L, 1, &self(L)->schedule);
    return 1;
}

static int trainer_batch(lua_State *L) {
    if (self(L)->batch_size == LECTERN_FULL_BATCH)
        lua_pushliteral(L, "full");
    else
        lua_pushinteger(L, (lua_Integer)self(L)->batch_size);
    return 1;
}

static int trainer_dropout(lua_State *L) {
    const lectern_trainer *trainer = self(L);
    if (trainer->dropout)
        push_for_layers(L, trainer->dropout, trainer->network->depth - 1, sizeof(double));
    else
        lua_pushnumber(L, 0);
    return 1;
}

static int trainer_updates_per_epoch(lua_State *L) {
    if (self(L)->batches_in_epoch == 0) return 0;
    lua_pushinteger(L, (lua_Integer)self(L)->batches_in_epoch);
    return 1;
}

static int trainer_order(lua_State *L) {
    lua_pushstring(L, object_of(L)->order->name);
    return 1;
}

static int trainer_updates(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)self(L)->updates);
    return 1;
}

void bind_push_epoch(lua_State *L, const lectern_trainer *trainer, uint64_t updates) {
    const double epoch = lectern_trainer_epochs(trainer, updates);
    if (epoch == floor(epoch))
        lua_pushinteger(L, (lua_Integer)epoch);
    else
        lua_pushnumber(L, epoch);
}

static int trainer_epoch(lua_State *L) {
    bind_push_epoch(L, self(L), self(L)->updates);
    return 1;
}

/* A trainer keeps a record of its latest run for Lua. */
static int get_latest_run(lua_State *L) {
    self(L);
    bind_kept(L, 1, "latest run");
    return 1;
}

static int set_latest_run(lua_State *L) {
    self(L);
    lua_settop(L, 2);
    bind_keep(L, 1, "latest run");
    return 0;
}

static void describe(lua_State *L, bind_state *state) {
    lectern_trainer *trainer = bind_ready_trainer(L, object_of(L));
    bind_add_field(state, (bind_field){.name = "updates", BIND_COUNT, &trainer->updates});
    bind_add_field(state, (bind_field){.name = "key", BIND_KEY, &trainer->source.key});
    bind_add_field(state, (bind_field){.name = "cell", BIND_CELL, &object_of(L)->cell});
    bind_add_field(state, (bind_field){.name = "error_scale", BIND_SIZE, &trainer->error_scale});
    for (size_t b = 0; b < LECTERN_MAX_BLOCKS && trainer->blocks[b]; b++)
        bind_add_field(state, (bind_field){trainer->optimizer->blocks[b], BIND_PARAMETERS,
                                           trainer->blocks[b], trainer->network});
    if (trainer->memory.values)
        bind_add_field(state, (bind_field){.name = "memory", BIND_NUMBERS, &trainer->memory});
}

/* Takes the most threads that one run may use. */
static int limit_threads(lua_State *L) {
    lectern_limit_threads((size_t)luaL_checkinteger(L, 1));
    return 0;
}

const bind_class BIND_TRAINER = {
    .name = "trainer",
    .methods = (const luaL_Reg[]){{"step", trainer_step},
                                  {"set_rate", trainer_set_rate},
                                  {"set_schedule", trainer_set_schedule},
                                  {nullptr, nullptr}},
    .properties = (const luaL_Reg[]){{"network", trainer_network},
                                     {"data", trainer_data},
                                     {"rate", trainer_rate},
                                     {"momentum", trainer_momentum},
                                     {"weight_decay", trainer_weight_decay},
                                     {"order", trainer_order},
                                     {"optimizer", trainer_optimizer},
                                     {"batch", trainer_batch},
                                     {"schedule", trainer_schedule},
                                     {"dropout", trainer_dropout},
                                     {"updates_per_epoch", trainer_updates_per_epoch},
                                     {"loss", trainer_loss},
                                     {"divergence_bound", trainer_divergence_bound},
                                     {"updates", trainer_updates},
                                     {"epoch", trainer_epoch},
                                     {nullptr, nullptr}},
    .describe = describe,
};

void bind_open_trainer(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"trainer", trainer_new},           {"exploded_error", exploded_error},
        {"limit_threads", limit_threads},   {"get_latest_run", get_latest_run},
        {"set_latest_run", set_latest_run}, {nullptr, nullptr}};
    bind_open_class(L, &BIND_TRAINER, FUNCTIONS);
}
