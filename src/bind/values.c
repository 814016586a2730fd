/* Nil, booleans, numbers and strings as bytes, for lua/lectern/sweep/values.lua, which does the
 * other kinds. Each is a letter and then its value, with the lowest byte of a word first. */
#include "bind/object.h"

#include <stdint.h>
#include <string.h>

enum { WORD = 8 }; /* bytes */

static void add_word(luaL_Buffer *bytes, char letter, uint64_t word) {
    char *place = luaL_prepbuffsize(bytes, 1 + WORD);
    place[0] = letter;
    for (int i = 0; i < WORD; i++) place[1 + i] = (char)(word >> 8 * i);
    luaL_addsize(bytes, 1 + WORD);
}

/* Returns false if the value at `index` is of another kind. */
static bool add_plain(lua_State *L, int index, luaL_Buffer *bytes) {
    const int type = lua_type(L, index);
    if (type == LUA_TNUMBER && lua_isinteger(L, index)) {
        add_word(bytes, 'j', (uint64_t)lua_tointeger(L, index));
    } else if (type == LUA_TNUMBER) {
        const double number = lua_tonumber(L, index);
        uint64_t word;
        memcpy(&word, &number, WORD);
        add_word(bytes, 'd', word);
    } else if (type == LUA_TSTRING) {
        add_word(bytes, 's', lua_rawlen(L, index));
        luaL_addlstring(bytes, lua_tostring(L, index), lua_rawlen(L, index));
    } else if (type == LUA_TBOOLEAN) {
        luaL_addstring(bytes, lua_toboolean(L, index) ? "t" : "f");
    } else if (type == LUA_TNIL) {
        luaL_addstring(bytes, "-");
    } else {
        return false;
    }
    return true;
}

/* Takes a list, and a first and a last place in it. Returns the bytes of its elements up to one of
 * another kind, and the place after the last that it took. */
static int pack_plain(lua_State *L) {
    enum { LIST = 1, FIRST, LAST, ELEMENT };
    lua_Integer place = luaL_checkinteger(L, FIRST);
    const lua_Integer last = luaL_checkinteger(L, LAST);
    lua_settop(L, ELEMENT);
    luaL_Buffer bytes;
    luaL_buffinit(L, &bytes);
    for (; place <= last; place++) {
        lua_geti(L, LIST, place);
        lua_replace(L, ELEMENT); /* as the buffer must be on top */
        if (!add_plain(L, ELEMENT, &bytes)) break;
    }
    luaL_pushresult(&bytes);
    lua_pushinteger(L, place);
    return 2;
}

typedef struct {
    const char *bytes;
    size_t length, done;
} reader;

static const char *take_bytes(lua_State *L, reader *r, uint64_t count) {
    if (count > r->length - r->done) bind_fail(L, "the packed values are cut short");
    r->done += count;
    return r->bytes + r->done - count;
}

static uint64_t take_word(lua_State *L, reader *r) {
    const unsigned char *place = (const unsigned char *)take_bytes(L, r, WORD);
    uint64_t word = 0;
    for (int i = 0; i < WORD; i++) word |= (uint64_t)place[i] << 8 * i;
    return word;
}

/* Pushes the next value, or returns false if it is of another kind. */
static bool push_plain(lua_State *L, reader *r) {
    const char letter = *take_bytes(L, r, 1);
    if (letter == 'd') {
        const uint64_t word = take_word(L, r);
        double number;
        memcpy(&number, &word, WORD);
        lua_pushnumber(L, number);
    } else if (letter == 'j') {
        lua_pushinteger(L, (lua_Integer)take_word(L, r));
    } else if (letter == 's') {
        const uint64_t length = take_word(L, r);
        lua_pushlstring(L, take_bytes(L, r, length), length);
    } else if (letter == 't' || letter == 'f') {
        lua_pushboolean(L, letter == 't');
    } else if (letter == '-') {
        lua_pushnil(L);
    } else {
        r->done--;
        return false;
    }
    return true;
}

/* The reverse. Takes the same three, bytes, and a position in those. Returns the position and the
 * place at which it stopped. */
static int unpack_plain(lua_State *L) {
    enum { LIST = 1, FIRST, LAST, BYTES, POSITION };
    luaL_checktype(L, LIST, LUA_TTABLE);
    lua_Integer place = luaL_checkinteger(L, FIRST);
    const lua_Integer last = luaL_checkinteger(L, LAST);
    reader r = {};
    r.bytes = luaL_checklstring(L, BYTES, &r.length);
    take_bytes(L, &r, (uint64_t)luaL_checkinteger(L, POSITION) - 1);
    for (; place <= last && push_plain(L, &r); place++) lua_rawseti(L, LIST, place);
    lua_pushinteger(L, (lua_Integer)r.done + 1);
    lua_pushinteger(L, place);
    return 2;
}

void bind_open_values(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"pack_plain", pack_plain}, {"unpack_plain", unpack_plain}, {nullptr, nullptr}};
    luaL_setfuncs(L, FUNCTIONS, 0);
}
