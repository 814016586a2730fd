/* Lets a sweep see what its cells read. The standard functions through which a script reaches
 * files, code, programs and the environment are replaced by ones that first tell an observer, if
 * there is one. That is done when the library loads, as a script may then keep them under names of
 * its own.
 */
#include "bind/object.h"
#include "bind/os/platform.h"

static const char OBSERVER = 0; /* its address is a key in the registry */

/* The original runs in this function's frame, so its errors and results are exactly its own. It
 * finds its upvalue, if it has one, in the first place. */
enum { ITS_UPVALUE = 1, ORIGINAL, NAME };

static bool library_is_calling(lua_State *L) {
    lua_Debug caller;
    return lua_getstack(L, 1, &caller) && lua_getinfo(L, "S", &caller) &&
           bind_is_library(L, caller.source);
}

/* The observer is on top of the stack. A file in the mode "a+" is most often a log, so it becomes
 * an input only when it is read. Any other open file is known already. */
static void report_stream(lua_State *L, const luaL_Stream *stream) {
    if (!stream->closef || !bind_is_appending(stream->f)) return;
    char path[PATH_MAX];
    bind_descriptor_path(fileno(stream->f), path);
    lua_pushliteral(L, "read_appended");
    lua_pushstring(L, path);
    lua_call(L, 2, 0);
}

static int call_observed(lua_State *L) {
    const int arguments = lua_gettop(L);
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &OBSERVER) != LUA_TNIL) {
        const luaL_Stream *stream = luaL_testudata(L, 1, LUA_FILEHANDLE);
        if (stream) {
            report_stream(L, stream);
        } else if (!library_is_calling(L)) {
            lua_pushvalue(L, lua_upvalueindex(NAME));
            for (int i = 1; i <= 2 && i <= arguments; i++) lua_pushvalue(L, i);
            lua_call(L, lua_gettop(L) - arguments - 1, 0);
        }
    }
    lua_settop(L, arguments);
    return lua_tocfunction(L, lua_upvalueindex(ORIGINAL))(L);
}

/* Something written in Lua may stand in a function's place already, and is then simply called. */
static int call_upvalue(lua_State *L) {
    lua_pushvalue(L, lua_upvalueindex(ITS_UPVALUE));
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
    return lua_gettop(L);
}

static int upvalue_count(lua_State *L, int function) {
    lua_Debug facts;
    lua_pushvalue(L, function);
    lua_getinfo(L, ">u", &facts);
    return facts.nups;
}

/* On top of the stack are the table of replacements and the function's table, which is popped. */
static void replace(lua_State *L, const char *name) {
    const int table = lua_gettop(L), replacements = table - 1, original = table + 1;
    if (lua_istable(L, table) && lua_getfield(L, table, name) == LUA_TFUNCTION &&
        lua_tocfunction(L, original) != call_observed) {
        if (lua_iscfunction(L, original) && upvalue_count(L, original) <= 1) {
            if (!lua_getupvalue(L, original, 1)) lua_pushnil(L);
            lua_pushvalue(L, original);
        } else {
            lua_pushvalue(L, original);
            lua_pushcfunction(L, call_upvalue);
        }
        lua_pushstring(L, name);
        lua_pushcclosure(L, call_observed, 3);
        lua_pushvalue(L, original);
        lua_pushvalue(L, -2);
        lua_rawset(L, replacements);
        lua_setfield(L, table, name);
    }
    lua_settop(L, replacements);
}

/* Takes a function, which from now on gets the name and the first two arguments of each call. The
 * methods of files are replaced only now, so that reading costs no more outside a cell. */
static int observe(lua_State *L) {
    static const char *const METHODS[] = {"read", "lines", "seek"};
    lua_settop(L, 1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &OBSERVER);
    luaL_getmetatable(L, LUA_FILEHANDLE);
    lua_newtable(L);
    for (size_t i = 0; i < sizeof METHODS / sizeof *METHODS; i++) {
        lua_getfield(L, 1, "__index");
        replace(L, METHODS[i]);
    }
    return 0;
}

/* Also adds `replacements`, which maps each original to what replaced it. */
void bind_open_observe(lua_State *L) {
    static const char *const FUNCTIONS[][2] = {
        {"io", "open"},     {"io", "lines"},   {"io", "input"},   {"os", "getenv"},
        {"os", "rename"},   {"os", "execute"}, {"io", "popen"},   {"_G", "dofile"},
        {"_G", "loadfile"}, {"_G", "load"},    {"_G", "require"}, {"package", "searchpath"}};
    lua_pushcfunction(L, observe);
    lua_setfield(L, -2, "observe");
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_newtable(L);
    for (size_t i = 0; i < sizeof FUNCTIONS / sizeof *FUNCTIONS; i++) {
        lua_getfield(L, -2, FUNCTIONS[i][0]);
        replace(L, FUNCTIONS[i][1]);
    }
    lua_setfield(L, -3, "replacements");
    lua_pop(L, 1);
}
