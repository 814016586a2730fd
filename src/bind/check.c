#include "bind/check.h"

#include "bind/array.h"
#include "core/text/number.h"

#include <ctype.h>
#include <string.h>

static const char LIBRARY = 0; /* its address keys the path of our Lua files in the registry */

bool bind_is_library(lua_State *L, const char *source) {
    size_t length = 0;
    lua_rawgetp(L, LUA_REGISTRYINDEX, &LIBRARY);
    const char *stem = lua_tolstring(L, -1, &length);
    bool ours = stem && strncmp(source, stem, length) == 0 &&
                (source[length] == '/' || strcmp(source + length, ".lua") == 0);
    lua_pop(L, 1);
    return ours;
}

/* Pushes "file:line: " for the innermost call that is the user's own. */
static void push_users_line(lua_State *L) {
    lua_Debug frame;
    for (int level = 0; lua_getstack(L, level, &frame); level++) {
        lua_getinfo(L, "Sl", &frame);
        if (frame.currentline > 0 && !bind_is_library(L, frame.source)) {
            lua_pushfstring(L, "%s:%d: ", frame.short_src, frame.currentline);
            return;
        }
    }
    lua_pushliteral(L, "");
}

void bind_fail(lua_State *L, const char *format, ...) {
    luaL_checkstack(L, 4, nullptr);
    push_users_line(L);
    va_list arguments;
    va_start(arguments, format);
    lua_pushvfstring(L, format, arguments);
    va_end(arguments);
    lua_concat(L, 2);
    lua_error(L);
    unreachable();
}

const char *bind_push_with_article(lua_State *L, const char *noun) {
    return lua_pushfstring(L, "%s %s", strchr("aeiou", *noun) ? "an" : "a", noun);
}

/* Pushes and returns a few words for a value. */
static const char *describe(lua_State *L, int index) {
    char number[LECTERN_NUMBER_BYTES];
    switch (lua_type(L, index)) {
    case LUA_TNONE:
    case LUA_TNIL: return lua_pushliteral(L, "nil");
    case LUA_TBOOLEAN: return lua_pushstring(L, lua_toboolean(L, index) ? "true" : "false");
    case LUA_TNUMBER:
        if (lua_isinteger(L, index)) return lua_pushfstring(L, "%I", lua_tointeger(L, index));
        lectern_number_format(lua_tonumber(L, index), 0, number);
        return lua_pushstring(L, number);
    case LUA_TSTRING:
        if (lua_rawlen(L, index) > 80) return lua_pushliteral(L, "a long string");
        return lua_pushfstring(L, "\"%s\"", lua_tostring(L, index));
    default:
        if (luaL_getmetafield(L, index, "__name") == LUA_TSTRING)
            return bind_push_with_article(L, lua_tostring(L, -1));
        lua_pushnil(L);
        if (lua_istable(L, index) && !lua_next(L, index))
            return lua_pushliteral(L, "an empty table");
        return lua_pushfstring(L, "a %s", luaL_typename(L, index));
    }
}

void bind_expected(lua_State *L, int index, const char *what, const char *expected) {
    index = lua_absindex(L, index);
    luaL_checkstack(L, 8, nullptr);
    if (lua_isnoneornil(L, index)) bind_fail(L, "%s is missing; it must be %s", what, expected);
    bind_fail(L, "%s must be %s, not %s", what, expected, describe(L, index));
}

enum { LONGEST_NAME = 64 };

/* The edits, swaps of neighbours among them, that turn one word into the other, ignoring case. */
static size_t edit_distance(const char *a, const char *b) {
    size_t d[LONGEST_NAME + 1][LONGEST_NAME + 1];
    const size_t m = strnlen(a, LONGEST_NAME), n = strnlen(b, LONGEST_NAME);
    for (size_t i = 0; i <= m; i++)
        for (size_t j = 0; j <= n; j++) {
            if (i == 0 || j == 0) {
                d[i][j] = i + j;
                continue;
            }
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            d[i][j] =
                lectern_min(lectern_min(d[i - 1][j], d[i][j - 1]) + 1, d[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                d[i][j] = lectern_min(d[i][j], d[i - 2][j - 2] + 1);
        }
    return d[m][n];
}

/* Pushes and returns what to say after a wrong name: the likeliest right one, and all of them. */
static const char *push_hint(lua_State *L, const char *word, const char *const *names) {
    enum { MAX_LISTED = 50 };
    const char *nearest = nullptr;
    size_t closest = 2 + strlen(word) / 4;
    for (const char *const *name = names; *name; name++) {
        size_t distance = edit_distance(word, *name);
        bool part =
            strlen(word) > 2 && strlen(*name) > 2 && (strstr(word, *name) || strstr(*name, word));
        if (part && distance >= closest && !nearest) nearest = *name;
        if (distance < closest && distance < lectern_max(strlen(*name), strlen(word))) {
            closest = distance;
            nearest = *name;
        }
    }
    luaL_Buffer hint;
    luaL_buffinit(L, &hint);
    if (nearest) {
        lua_pushfstring(L, "; did you mean \"%s\"?", nearest);
        luaL_addvalue(&hint);
    }
    for (size_t i = 0; names[i] && i <= MAX_LISTED; i++) {
        luaL_addstring(&hint, i ? ", " : " (choose from ");
        luaL_addstring(&hint, i < MAX_LISTED ? names[i] : "...");
    }
    if (*names) luaL_addchar(&hint, ')');
    luaL_pushresult(&hint);
    return lua_tostring(L, -1);
}

static int position_of(lua_State *L, int index, const char *const *names) {
    if (lua_type(L, index) != LUA_TSTRING) return -1;
    const char *name = lua_tostring(L, index);
    for (int i = 0; names[i]; i++)
        if (*names[i] == *name && strcmp(names[i], name) == 0)
            return strlen(names[i]) == lua_rawlen(L, index) ? i : -1;
    return -1;
}

/* Allows keys that are not strings if `positional`. */
static void check_keys(lua_State *L, int index, const char *who, const char *const *names,
                       bool positional) {
    if (!lua_istable(L, index) || luaL_getmetafield(L, index, "__name") != LUA_TNIL)
        bind_expected(L, index, lua_pushfstring(L, "%s: the argument", who), "a table of options");
    const char *unknown = nullptr; /* the first in order, so that the message is always the same */
    bool unnamed = false;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING)
            unnamed = !positional;
        else if (position_of(L, -2, names) < 0 &&
                 (!unknown || strcmp(lua_tostring(L, -2), unknown) < 0))
            unknown = lua_tostring(L, -2);
    }
    if (unknown) {
        unknown = lua_pushstring(L, unknown);
        bind_fail(L, "%s: unknown option \"%s\"%s", who, unknown, push_hint(L, unknown, names));
    }
    if (unnamed) bind_fail(L, "%s: each option needs its name%s", who, push_hint(L, "", names));
}

void bind_options(lua_State *L, int index, const char *who, const char *const *names) {
    if (lua_gettop(L) < index) lua_settop(L, index);
    check_keys(L, lua_absindex(L, index), who, names, false);
}

bool bind_option(lua_State *L, int options, const char *name) {
    luaL_checkstack(L, LUA_MINSTACK, nullptr);
    return lua_getfield(L, options, name) != LUA_TNIL;
}

static const char *const RANGES[] = {"any", "not negative", "positive", "fraction", nullptr};

double bind_number(lua_State *L, int index, const char *what, bind_range range) {
    static const char *const EXPECTED[] = {"a finite number", "a finite number, 0 or more",
                                           "a finite number above 0",
                                           "a number from 0 up to but not including 1"};
    const double x = lua_type(L, index) == LUA_TNUMBER ? lua_tonumber(L, index) : NAN;
    const bool within[] = {true, x >= 0, x > 0, x >= 0 && x < 1};
    if (!isfinite(x) || !within[range]) bind_expected(L, index, what, EXPECTED[range]);
    return x;
}

lua_Integer bind_count(lua_State *L, int index, const char *what, lua_Integer min,
                       lua_Integer max) {
    int whole = 0;
    const lua_Integer count =
        lua_type(L, index) == LUA_TNUMBER ? lua_tointegerx(L, index, &whole) : 0;
    if (whole && count >= min && count <= max) return count;
    index = lua_absindex(L, index);
    if (lua_gettop(L) < index) lua_settop(L, index);
    if (min == LUA_MININTEGER) bind_expected(L, index, what, "a whole number");
    if (max == BIND_MAX_COUNT)
        bind_expected(L, index, what, lua_pushfstring(L, "a whole number from %I to 2^53", min));
    bind_expected(L, index, what, lua_pushfstring(L, "a whole number from %I to %I", min, max));
}

bool bind_boolean(lua_State *L, int index, const char *what) {
    if (!lua_isboolean(L, index)) bind_expected(L, index, what, "true or false");
    return lua_toboolean(L, index);
}

const char *bind_string(lua_State *L, int index, const char *what) {
    if (lua_type(L, index) != LUA_TSTRING) bind_expected(L, index, what, "a string");
    if (strlen(lua_tostring(L, index)) != lua_rawlen(L, index))
        bind_fail(L, "%s holds a zero byte", what);
    return lua_tostring(L, index);
}

int bind_choice(lua_State *L, int index, const char *what, const char *const *names) {
    const int position = position_of(L, index, names);
    if (position >= 0) return position;
    index = lua_absindex(L, index);
    const char *word = lua_type(L, index) == LUA_TSTRING ? lua_tostring(L, index) : "";
    const char *value = describe(L, index);
    bind_fail(L, "%s cannot be %s%s", what, value, push_hint(L, word, names));
}

int bind_choice_apart(lua_State *L, int index, const char *what, const char *const *first_name,
                      size_t bytes_apart) {
    enum { MAX_CHOICES = 64 };
    const char *names[MAX_CHOICES + 1] = {};
    for (size_t i = 0; i < MAX_CHOICES; i++) {
        names[i] = *(const char *const *)((const char *)first_name + i * bytes_apart);
        if (!names[i]) break;
    }
    return bind_choice(L, index, what, names);
}

/* The first in order of a table's named fields, or nullptr. The `n` of table.pack does not count.
 */
static const char *named_field(lua_State *L, int index) {
    enum { LONG_LIST = 1000 };
    const lua_Integer length = (lua_Integer)lua_rawlen(L, index);
    const char *first = nullptr;
    /* Lua goes through a table's array part first, so the search can skip that of a long list. */
    if (length > LONG_LIST)
        lua_pushinteger(L, length);
    else
        lua_pushnil(L);
    for (; lua_next(L, index); lua_pop(L, 1)) {
        if (lua_type(L, -2) != LUA_TSTRING) continue;
        const char *name = lua_tostring(L, -2);
        if (strcmp(name, "n") == 0 && lua_isinteger(L, -1) && lua_tointeger(L, -1) == length)
            continue;
        if (!first || strcmp(name, first) < 0) first = name;
    }
    return first;
}

size_t bind_list(lua_State *L, int index, const char *what, const char *expected) {
    bind_array_to_table(L, index);
    if (!lua_istable(L, index) || lua_rawlen(L, index) == 0)
        bind_expected(L, index, what, expected);
    const char *name = named_field(L, lua_absindex(L, index));
    if (name) bind_fail(L, "%s must be %s, but has a field \"%s\"", what, expected, name);
    return lua_rawlen(L, index);
}

/* The same checks for the Lua half of the library, which passes the value first. */

static const char *const *names_at(lua_State *L, int index) {
    const size_t count = lua_rawlen(L, index);
    luaL_checktype(L, index, LUA_TTABLE);
    const char **names = lua_newuserdatauv(L, (count + 1) * sizeof *names, 0);
    for (size_t i = 0; i < count; i++) {
        luaL_argexpected(L, lua_rawgeti(L, index, (lua_Integer)i + 1) == LUA_TSTRING, index,
                         "names");
        names[i] = lua_tostring(L, -1);
        lua_pop(L, 1);
    }
    names[count] = nullptr;
    return names;
}

static int check_fail(lua_State *L) {
    bind_fail(L, "%s", luaL_checkstring(L, 1));
}

static int check_expected(lua_State *L) {
    bind_expected(L, 1, luaL_checkstring(L, 2), luaL_checkstring(L, 3));
}

static int check_options(lua_State *L) {
    const bool positional = lua_toboolean(L, 4);
    check_keys(L, 1, luaL_checkstring(L, 2), names_at(L, 3), positional);
    lua_settop(L, 1);
    return 1;
}

static int check_number(lua_State *L) {
    bind_number(L, 1, luaL_checkstring(L, 2), (bind_range)luaL_checkoption(L, 3, "any", RANGES));
    lua_settop(L, 1);
    return 1;
}

static int check_count(lua_State *L) {
    lua_pushinteger(L, bind_count(L, 1, luaL_checkstring(L, 2), luaL_optinteger(L, 3, 1),
                                  luaL_optinteger(L, 4, BIND_MAX_COUNT)));
    return 1;
}

static int check_boolean(lua_State *L) {
    lua_pushboolean(L, bind_boolean(L, 1, luaL_checkstring(L, 2)));
    return 1;
}

static int check_string(lua_State *L) {
    bind_string(L, 1, luaL_checkstring(L, 2));
    lua_settop(L, 1);
    return 1;
}

static int check_choice(lua_State *L) {
    bind_choice(L, 1, luaL_checkstring(L, 2), names_at(L, 3));
    lua_settop(L, 1);
    return 1;
}

static int check_named_field(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_pushstring(L, named_field(L, 1));
    return 1;
}

static int check_list(lua_State *L) {
    bind_list(L, 1, luaL_checkstring(L, 2), luaL_checkstring(L, 3));
    lua_settop(L, 1);
    return 1;
}

static int check_hint(lua_State *L) {
    push_hint(L, luaL_checkstring(L, 1), names_at(L, 2));
    return 1;
}

static int set_library(lua_State *L) {
    luaL_checkstring(L, 1);
    lua_settop(L, 1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &LIBRARY);
    return 0;
}

static int is_library(lua_State *L) {
    lua_pushboolean(L, bind_is_library(L, luaL_checkstring(L, 1)));
    return 1;
}

static int return_all(lua_State *L, int, lua_KContext) {
    return lua_gettop(L);
}

static int call_public(lua_State *L) {
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_callk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, return_all);
    return lua_gettop(L);
}

/* A tail call to a Lua function erases the caller's line, and one to a C function does not. */
static int make_public(lua_State *L) {
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_settop(L, 1);
    lua_pushcclosure(L, call_public, 1);
    return 1;
}

void bind_open_check(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"fail", check_fail},       {"expected", check_expected},
        {"options", check_options}, {"number", check_number},
        {"count", check_count},     {"boolean", check_boolean},
        {"string", check_string},   {"choice", check_choice},
        {"list", check_list},       {"named_field", check_named_field},
        {"hint", check_hint},       {"set_library", set_library},
        {"is_library", is_library}, {"public", make_public},
        {nullptr, nullptr}};
    luaL_newlib(L, FUNCTIONS);
    lua_setfield(L, -2, "check");
}
