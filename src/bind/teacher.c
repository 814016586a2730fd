#include "bind/teacher.h"

#include "bind/dataset.h"
#include "bind/network.h"
#include "bind/state.h"

static const char *const DISTRIBUTIONS[] = {"normal", "binary", "uniform", NULL};

static bind_teacher *self(lua_State *L) {
    return bind_self(L, &BIND_TEACHER);
}

/* Pushes the teacher's own network. */
static lectern_network *push_network(lua_State *L, lectern_key key) {
    if (!bind_option(L, 1, "network")) return bind_make_network(L, 1, "teacher", key);
    const lectern_network *given = bind_network(L, -1, "teacher: network");
    for (const char *const *name = (const char *const[]){BIND_NETWORK_OPTIONS, NULL}; *name; name++)
        if (bind_option(L, 1, *name))
            bind_fail(L, "teacher: give either network or %s, not both", *name);
    return bind_push_clone(L, given);
}

static double read_flip(lua_State *L) {
    const double flip = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
    if (!(flip >= 0 && flip <= 1)) bind_expected(L, -1, "teacher: flip", "a share from 0 to 1");
    return flip;
}

static int teacher_new(lua_State *L) {
    bind_options(L, 1, "teacher",
                 (const char *const[]){BIND_NETWORK_OPTIONS, "network", "inputs", "noise_sd",
                                       "flip", "seed", NULL});
    bind_host host = bind_host_for(L, "teacher");
    bind_teacher *object = bind_new(&host, &BIND_TEACHER, sizeof *object);
    if (bind_option(L, 1, "inputs"))
        object->teacher.inputs = bind_choice(L, -1, "teacher: inputs", DISTRIBUTIONS);
    if (bind_option(L, 1, "noise_sd"))
        object->teacher.noise_sd = bind_number(L, -1, "teacher: noise_sd", BIND_NOT_NEGATIVE);
    object->teacher.labels = bind_option(L, 1, "flip");
    if (object->teacher.labels) object->teacher.flip = read_flip(L);
    bind_option(L, 1, "seed");
    const lectern_key key = bind_seed(L, -1, "teacher: seed", "teacher");
    object->key = lectern_key_named(key, "examples");
    object->cell = bind_current_cell(L);
    object->teacher.network = push_network(L, key);
    bind_keep(L, host.owner, "network");
    lectern_teacher_check(&host.core, &object->teacher);
    lua_settop(L, host.owner);
    return 1;
}

static int teacher_sample(lua_State *L) {
    bind_teacher *object = self(L);
    const lectern_teacher *teacher = &object->teacher;
    const size_t rows = (size_t)bind_count(L, 2, "teacher:sample: the count", 1, LECTERN_MAX_ROWS);
    bind_claim(L, &object->cell, &object->key);
    bind_host host = bind_host_for(L, "teacher:sample");
    const lectern_dataset data =
        lectern_teacher_dataset(&host.core, teacher, teacher->network->kernel, rows);
    lectern_teacher_fill(&host.core, teacher, lectern_key_numbered(object->key, object->samples),
                         &data);
    bind_push_dataset(L, &data);
    object->samples++;
    return 1;
}

static int teacher_network(lua_State *L) {
    self(L);
    bind_kept(L, 1, "network");
    return 1;
}

static int teacher_inputs(lua_State *L) {
    lua_pushstring(L, DISTRIBUTIONS[self(L)->teacher.inputs]);
    return 1;
}

static int teacher_noise_sd(lua_State *L) {
    lua_pushnumber(L, self(L)->teacher.noise_sd);
    return 1;
}

static int teacher_flip(lua_State *L) {
    const lectern_teacher *teacher = &self(L)->teacher;
    if (teacher->labels)
        lua_pushnumber(L, teacher->flip);
    else
        lua_pushnil(L);
    return 1;
}

static void describe(lua_State *L, bind_state *state) {
    bind_add_field(state, (bind_field){.name = "key", BIND_KEY, &self(L)->key});
    bind_add_field(state, (bind_field){.name = "cell", BIND_CELL, &self(L)->cell});
    bind_add_field(state, (bind_field){.name = "samples", BIND_COUNT, &self(L)->samples});
}

const bind_class BIND_TEACHER = {
    .name = "teacher",
    .methods = (const luaL_Reg[]){{"sample", teacher_sample}, {NULL, NULL}},
    .properties = (const luaL_Reg[]){{"network", teacher_network},
                                     {"inputs", teacher_inputs},
                                     {"noise_sd", teacher_noise_sd},
                                     {"flip", teacher_flip},
                                     {NULL, NULL}},
    .describe = describe,
};

void bind_open_teacher(lua_State *L) {
    bind_open_class(L, &BIND_TEACHER, (const luaL_Reg[]){{"teacher", teacher_new}, {NULL, NULL}});
}
