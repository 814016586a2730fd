#include "bind/object.h"

#include <string.h>

static const char CLASS = 0; /* its address keys the bind_class in a metatable */

/* Upvalues: the methods, the properties and the class. */
static int index_object(lua_State *L) {
    lua_settop(L, 2);
    lua_pushvalue(L, 2);
    if (lua_rawget(L, lua_upvalueindex(1)) != LUA_TNIL) return 1;
    if (lua_type(L, 2) == LUA_TNUMBER) {
        const bind_class *class = lua_touserdata(L, lua_upvalueindex(3));
        return class->element ? class->element(L) : 1;
    }
    lua_pushvalue(L, 2);
    if (lua_rawget(L, lua_upvalueindex(2)) == LUA_TNIL) return 1;
    lua_pushvalue(L, 1);
    lua_call(L, 1, 1);
    return 1;
}

static int refuse_assignment(lua_State *L) {
    luaL_getmetafield(L, 1, "__name");
    const char *class = lua_tostring(L, -1);
    bind_fail(L, "cannot set \"%s\": only its methods change a %s, and help \"%s\" lists them",
              luaL_tolstring(L, 2, nullptr), class, class);
}

static void push_functions(lua_State *L, const luaL_Reg *functions) {
    lua_newtable(L);
    if (functions) luaL_setfuncs(L, functions, 0);
}

void bind_open_class(lua_State *L, const bind_class *class, const luaL_Reg *functions) {
    const int module = lua_gettop(L), metatable = module + 1;
    if (functions) luaL_setfuncs(L, functions, 0);
    push_functions(L, class->metamethods);
    lua_pushstring(L, class->name);
    lua_setfield(L, metatable, "__name");
    lua_pushlightuserdata(L, (void *)class);
    lua_rawsetp(L, metatable, &CLASS);
    if (lua_getfield(L, metatable, "__newindex") == LUA_TNIL) {
        lua_pushcfunction(L, refuse_assignment);
        lua_setfield(L, metatable, "__newindex");
    }
    lua_pop(L, 1);
    push_functions(L, class->methods);
    lua_pushvalue(L, -1);
    lua_setfield(L, metatable, "methods");
    push_functions(L, class->properties);
    lua_pushvalue(L, -1);
    lua_setfield(L, metatable, "properties");
    lua_pushlightuserdata(L, (void *)class);
    lua_pushcclosure(L, index_object, 3);
    lua_setfield(L, metatable, "__index");

    luaL_getsubtable(L, module, "classes");
    lua_pushvalue(L, metatable);
    lua_setfield(L, -2, class->name);
    lua_pop(L, 1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, class);
}

void *bind_test(lua_State *L, int index, const bind_class *class) {
    void *object = lua_touserdata(L, index);
    if (!object || !lua_getmetatable(L, index)) return nullptr;
    lua_rawgetp(L, LUA_REGISTRYINDEX, class);
    if (!lua_rawequal(L, -1, -2)) object = nullptr;
    lua_pop(L, 2);
    return object;
}

const bind_class *bind_class_of(lua_State *L, int index) {
    if (lua_type(L, index) != LUA_TUSERDATA || !lua_getmetatable(L, index)) return nullptr;
    lua_rawgetp(L, -1, &CLASS);
    const bind_class *class = lua_touserdata(L, -1);
    lua_pop(L, 2);
    return class;
}

void *bind_object(lua_State *L, int index, const bind_class *class, const char *what) {
    void *object = bind_test(L, index, class);
    if (object) return object;
    index = lua_absindex(L, index);
    if (lua_gettop(L) < index) lua_settop(L, index);
    bind_expected(L, index, what, bind_push_with_article(L, class->name));
}

void *bind_self(lua_State *L, const bind_class *class) {
    void *object = bind_test(L, 1, class);
    if (!object)
        bind_fail(L, "this is a method of %s: call it with a colon",
                  bind_push_with_article(L, class->name));
    return object;
}

void bind_keep(lua_State *L, int object, const char *name) {
    lua_getiuservalue(L, object, 1);
    lua_insert(L, -2);
    lua_setfield(L, -2, name);
    lua_pop(L, 1);
}

int bind_kept(lua_State *L, int object, const char *name) {
    lua_getiuservalue(L, object, 1);
    int type = lua_getfield(L, -1, name);
    lua_remove(L, -2);
    return type;
}

void bind_hand_over(const bind_host *host) {
    if (!host->owner) return;
    lua_getiuservalue(host->L, host->owner, 1);
    lua_insert(host->L, -2);
    lua_rawseti(host->L, -2, (lua_Integer)lua_rawlen(host->L, -2) + 1);
    lua_pop(host->L, 1);
}

static void *allocate(lectern_host *core, size_t bytes) {
    const bind_host *host = (bind_host *)core;
    luaL_checkstack(host->L, LUA_MINSTACK, nullptr);
    void *memory = lua_newuserdatauv(host->L, bytes, 0);
    bind_hand_over(host);
    return memory;
}

static int collect_guard(lua_State *L) {
    lectern_release(luaL_checkudata(L, 1, "lectern.guard"));
    return 0;
}

static lectern_guard *guard(lectern_host *core) {
    const bind_host *host = (bind_host *)core;
    luaL_checkstack(host->L, LUA_MINSTACK, nullptr);
    lectern_guard *empty = lua_newuserdatauv(host->L, sizeof *empty, 0);
    *empty = (lectern_guard){};
    luaL_newmetatable(host->L, "lectern.guard");
    lua_pushcfunction(host->L, collect_guard);
    lua_setfield(host->L, -2, "__gc");
    lua_setmetatable(host->L, -2);
    bind_hand_over(host);
    return empty;
}

/* It is one block in the registry, which only ever grows. */
static void *workspace(lectern_host *core, size_t bytes) {
    static const char KEY = 0;
    lua_State *L = ((bind_host *)core)->L;
    lua_rawgetp(L, LUA_REGISTRYINDEX, &KEY);
    void *memory = lua_touserdata(L, -1);
    const size_t length = lua_rawlen(L, -1);
    lua_pop(L, 1);
    if (length >= bytes) return memory;
    memory = lua_newuserdatauv(L, bytes, 0);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &KEY);
    return memory;
}

static void fail(lectern_host *core, lectern_cause cause, const char *message) {
    const bind_host *host = (bind_host *)core;
    if (cause) bind_fail(host->L, "%s: %s; %s", host->who, message, bind_remedy(cause));
    bind_fail(host->L, "%s: %s", host->who, message);
}

static int do_nothing(lua_State *) {
    return 0;
}

const char *volatile bind_interruption = "interrupted";

/* On Ctrl-C both our program and the stock interpreter hook the main thread's next instruction.
 * Looking for that hook serves both, and leaves signals to whoever owns the process. */
void bind_poll(lua_State *L) {
    const int every_event = LUA_MASKCALL | LUA_MASKRET | LUA_MASKCOUNT;
    lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    lua_State *main_thread = lua_tothread(L, -1);
    lua_pop(L, 1);
    if ((lua_gethookmask(main_thread) & every_event) != every_event ||
        lua_gethookcount(main_thread) != 1)
        return;
    lua_pushcfunction(L, do_nothing);
    lua_call(L, 0, 0); /* lets the hook raise its own error, if this is its thread */
    lua_pushstring(L, bind_interruption);
    lua_error(L);
}

static void poll(lectern_host *core) {
    bind_poll(((bind_host *)core)->L);
}

bind_host bind_host_for(lua_State *L, const char *who) {
    return (bind_host){{allocate, guard, workspace, fail, poll}, L, who, 0};
}

void *bind_new(bind_host *host, const bind_class *class, size_t size) {
    lua_State *L = host->L;
    luaL_checkstack(L, LUA_MINSTACK, nullptr);
    void *object = memset(lua_newuserdatauv(L, size, 1), 0, size);
    lua_createtable(L, 4, 4); /* room for what most objects keep, as a table is slow to grow */
    lua_setiuservalue(L, -2, 1);
    lua_rawgetp(L, LUA_REGISTRYINDEX, class);
    lua_setmetatable(L, -2);
    host->owner = lua_gettop(L);
    return object;
}
