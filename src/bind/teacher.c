#include "bind/teacher.h"

#include "bind/dataset.h"
#include "bind/network.h"
#include "bind/state.h"

#include <string.h>

static const char *const DISTRIBUTIONS[] = {"normal", "binary", "uniform", nullptr};

static bind_teacher *self(lua_State *L) {
    return bind_self(L, &BIND_TEACHER);
}

void bind_set_teacher(lua_State *L, int index, const char *what, lectern_subject *subject) {
    const bind_teacher *object = bind_test(L, index, &BIND_TEACHER);
    subject->teacher = object ? object->teacher.network : bind_network(L, index, what);
    subject->inputs = object ? &object->teacher.inputs : nullptr;
}

/* Pushes the teacher's own network. */
static lectern_network *push_network(lua_State *L, lectern_key key) {
    if (!bind_option(L, 1, "network")) return bind_make_network(L, 1, "teacher", key);
    const lectern_network *given = bind_network(L, -1, "teacher: network");
    for (const char *const *name = (const char *const[]){BIND_NETWORK_OPTIONS, nullptr}; *name;
         name++)
        if (bind_option(L, 1, *name))
            bind_fail(L, "teacher: give either network or %s, not both", *name);
    return bind_push_clone(L, given, given->kernel);
}

static double read_flip(lua_State *L) {
    const double flip = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : NAN;
    if (!(flip >= 0 && flip <= 1)) bind_expected(L, -1, "teacher: flip", "a share from 0 to 1");
    return flip;
}

/* Has the teacher keep an array that is a field of the table at `table`. */
static lectern_array keep_array(const bind_host *host, int table, const char *name) {
    lua_State *L = host->L;
    bind_host loose = bind_host_for(L, host->who);
    const char *what = lua_pushfstring(L, "teacher: inputs.%s", name);
    lua_getfield(L, table, name);
    const lectern_array a = bind_doubles(&loose, lua_gettop(L), what);
    bind_push_array(L, &a);
    bind_keep(L, host->owner, name);
    return a;
}

/* The teacher keeps each field of a structure under its name. */
static const char *const STRUCTURE[] = {"covariance", "mixture", "manifold", "sd", nullptr};

static lectern_inputs read_structure(bind_host *host, const lectern_network *net) {
    lua_State *L = host->L;
    const int table = lua_gettop(L);
    bind_options(L, table, "teacher: inputs", STRUCTURE);
    const bool is_covariance = bind_option(L, table, "covariance"),
               is_mixture = bind_option(L, table, "mixture");
    if (is_covariance + is_mixture + bind_option(L, table, "manifold") != 1)
        bind_fail(L, "teacher: inputs needs just one of covariance, mixture and manifold");
    const bool has_sd = bind_option(L, table, "sd");
    if (has_sd && !is_mixture) bind_fail(L, "teacher: inputs.sd is only for a mixture");
    if (is_covariance) {
        const lectern_array covariance = keep_array(host, table, "covariance");
        return lectern_inputs_with_covariance(&host->core, net, &covariance);
    }
    if (is_mixture) {
        const double sd = has_sd ? bind_number(L, -1, "teacher: inputs.sd", BIND_NOT_NEGATIVE) : 1;
        lua_pushnumber(L, sd);
        bind_keep(L, host->owner, "sd");
        const lectern_array centres = keep_array(host, table, "mixture");
        return lectern_inputs_in_mixture(&host->core, net, &centres, sd);
    }
    lectern_network *map =
        bind_push_clone(L, bind_network(L, -2, "teacher: inputs.manifold"), net->kernel);
    bind_keep(L, host->owner, "manifold");
    return lectern_inputs_on_manifold(&host->core, net, map);
}

static lectern_inputs read_inputs(bind_host *host, const lectern_network *net) {
    lectern_inputs plain = {LECTERN_NORMAL, .count = net->input_count};
    if (!bind_option(host->L, 1, "inputs")) return plain;
    if (lua_istable(host->L, -1)) return read_structure(host, net);
    for (const char *const *name = STRUCTURE; lua_type(host->L, -1) == LUA_TSTRING && *name; name++)
        if (strcmp(lua_tostring(host->L, -1), *name) == 0)
            bind_fail(host->L, "teacher: inputs needs the %s itself, as in {%s = ...}", *name,
                      *name);
    plain.distribution = bind_choice(host->L, -1, "teacher: inputs", DISTRIBUTIONS);
    return plain;
}

static int teacher_new(lua_State *L) {
    bind_options(L, 1, "teacher",
                 (const char *const[]){BIND_NETWORK_OPTIONS, "network", "inputs", "noise_sd",
                                       "flip", "seed", nullptr});
    bind_host host = bind_host_for(L, "teacher");
    bind_teacher *object = bind_new(&host, &BIND_TEACHER, sizeof *object);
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
    object->teacher.inputs = read_inputs(&host, object->teacher.network);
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
    const lectern_inputs *inputs = &self(L)->teacher.inputs;
    if (!inputs->map && !inputs->scales.values) {
        lua_pushstring(L, DISTRIBUTIONS[inputs->distribution]);
        return 1;
    }
    lua_newtable(L);
    for (const char *const *name = STRUCTURE; *name; name++) {
        bind_kept(L, 1, *name);
        lua_setfield(L, -2, *name);
    }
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
    .methods = (const luaL_Reg[]){{"sample", teacher_sample}, {nullptr, nullptr}},
    .properties = (const luaL_Reg[]){{"network", teacher_network},
                                     {"inputs", teacher_inputs},
                                     {"noise_sd", teacher_noise_sd},
                                     {"flip", teacher_flip},
                                     {nullptr, nullptr}},
    .describe = describe,
};

void bind_open_teacher(lua_State *L) {
    bind_open_class(L, &BIND_TEACHER,
                    (const luaL_Reg[]){{"teacher", teacher_new}, {nullptr, nullptr}});
}
