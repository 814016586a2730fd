/* Text tables, for lua/lectern/data/read, which decides how one is laid out. Lines and columns
 * count from 1. */
#include "core/text/table.h"

#include "bind/array.h"
#include "core/network.h"
#include "core/text/writer.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

static void close_converter(void *converter) {
    iconv_close(converter);
}

/* Takes bytes and the name of their encoding. Returns UTF-8, or nil and the position of the first
 * bad byte, or nothing if the encoding is unknown. */
static int to_utf8(lua_State *L) {
    size_t left;
    char *from = (char *)luaL_checklstring(L, 1, &left);
    const char *encoding = bind_string(L, 2, "encoding");
    bind_host host = bind_host_for(L, "read");
    lectern_guard *guard = host.core.guard(&host.core);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) return 0;
    *guard = (lectern_guard){close_converter, converter};
    luaL_Buffer text;
    luaL_buffinit(L, &text);
    for (bool going = true; going && left > 0; bind_poll(L)) {
        size_t room = 1 << 16;
        char *start = luaL_prepbuffsize(&text, room), *to = start;
        going = iconv(converter, &from, &left, &to, &room) != (size_t)-1 || errno == E2BIG;
        luaL_addsize(&text, (size_t)(to - start));
    }
    lectern_release(guard);
    luaL_pushresult(&text);
    if (left == 0) return 1;
    lua_pushnil(L);
    lua_pushinteger(L, from - lua_tostring(L, 1) + 1);
    return 2;
}

static char letter_argument(lua_State *L, int index) {
    return *luaL_checkstring(L, index);
}

static const char *const FORMS[LECTERN_FORMS] = {"missing", "word",    "plain",
                                                 "marked",  "grouped", "doubtful"};

/* Takes a field and the decimal mark. Returns its form and its value. */
static int parse_number(lua_State *L) {
    size_t length;
    const char *text = luaL_checklstring(L, 1, &length);
    double value;
    lua_pushstring(L, FORMS[lectern_number_parse(text, length, letter_argument(L, 2), &value)]);
    lua_pushnumber(L, value);
    return 2;
}

static int is_comment(lua_State *L) {
    size_t length;
    const char *line = luaL_checklstring(L, 1, &length);
    lua_pushboolean(L, lectern_is_comment(line, length, letter_argument(L, 2)));
    return 1;
}

static int is_formula(lua_State *L) {
    size_t length;
    const char *text = luaL_checklstring(L, 1, &length);
    lua_pushboolean(L, lectern_is_formula(text, length));
    return 1;
}

/* Text comes with its layout, the table that is the second argument. */
enum { TEXT = 1, LAYOUT, VISITOR, FIELDS, QUOTED };

static size_t count_field(lua_State *L, const char *name, lua_Integer otherwise, lua_Integer max) {
    lua_Integer count = otherwise;
    if (bind_option(L, LAYOUT, name)) count = bind_count(L, -1, name, otherwise, max);
    lua_pop(L, 1);
    return (size_t)count;
}

static char letter_field(lua_State *L, const char *name) {
    lua_getfield(L, LAYOUT, name);
    const char letter = *bind_string(L, -1, name);
    lua_pop(L, 1);
    return letter;
}

/* The text from the layout's `start` on. */
static const char *text_argument(lua_State *L, size_t *length) {
    const char *text = luaL_checklstring(L, TEXT, length);
    luaL_checktype(L, LAYOUT, LUA_TTABLE);
    const size_t skipped = count_field(L, "start", 1, (lua_Integer)*length + 1) - 1;
    *length -= skipped;
    return text + skipped;
}

typedef struct {
    lectern_scanner scanner;
    lua_State *L;
} splitter;

static void add_field(lectern_scanner *scanner, const char *text, size_t length, bool quoted) {
    lua_State *L = ((splitter *)scanner)->L;
    lua_pushlstring(L, text, length);
    lua_rawseti(L, FIELDS, (lua_Integer)scanner->fields + 1);
    lua_pushboolean(L, quoted);
    lua_rawseti(L, QUOTED, (lua_Integer)scanner->fields + 1);
}

static void visit_row(lectern_scanner *scanner) {
    lua_State *L = ((splitter *)scanner)->L;
    for (int index = VISITOR; index <= QUOTED; index++) lua_pushvalue(L, index);
    lua_pushinteger(L, (lua_Integer)scanner->fields);
    lua_pushinteger(L, (lua_Integer)scanner->line);
    lua_pushboolean(L, scanner->filled > 0);
    lua_call(L, 5, 0);
}

/* Takes the text, its layout and a visitor. The visitor gets each row's fields, whether each was
 * quoted, their number, the line, and whether the row has anything in it; the two lists are used
 * again for the next row. Returns what is wrong with the quotes and the line, if anything is. */
static int scan(lua_State *L) {
    size_t length;
    const char *text = text_argument(L, &length);
    splitter s = {
        {.delimiter = letter_field(L, "delimiter"), .field = add_field, .end_row = visit_row}, L};
    s.scanner.line = count_field(L, "line", 1, BIND_MAX_COUNT);
    s.scanner.one_column = count_field(L, "width", 0, LECTERN_MAX_UNITS) == 1;
    lua_getfield(L, LAYOUT, "comments");
    s.scanner.comments = lua_toboolean(L, -1);
    lua_settop(L, VISITOR);
    lua_newtable(L);
    lua_newtable(L);
    bind_host host = bind_host_for(L, "read");
    lua_pushstring(L, lectern_scan(&host.core, &s.scanner, text, length));
    lua_pushinteger(L, (lua_Integer)s.scanner.line);
    return 2;
}

static void push_tallies(lua_State *L, const lectern_tally tallies[LECTERN_FORMS]) {
    lua_newtable(L);
    for (int form = 0; form < LECTERN_FORMS; form++) {
        if (!tallies[form].count) continue;
        lua_createtable(L, 0, 3);
        lua_pushinteger(L, (lua_Integer)tallies[form].count);
        lua_setfield(L, -2, "count");
        lua_pushinteger(L, (lua_Integer)tallies[form].line);
        lua_setfield(L, -2, "line");
        lua_pushstring(L, tallies[form].first);
        lua_setfield(L, -2, "first");
        lua_setfield(L, -2, FORMS[form]);
    }
}

/* Takes the text, its layout and the file's name. Returns a matrix, and for each column its tallies
 * by form. */
static int read_numbers(lua_State *L) {
    size_t length;
    const char *text = text_argument(L, &length);
    bind_host host = bind_host_for(L, luaL_checkstring(L, 3));
    lectern_table_format format = {.delimiter = letter_field(L, "delimiter")};
    format.mark = letter_field(L, "mark");
    format.first_line = count_field(L, "line", 1, BIND_MAX_COUNT);
    format.min_width = count_field(L, "min_width", 0, LECTERN_MAX_UNITS);
    format.width = count_field(L, "width", 0, LECTERN_MAX_UNITS);
    lectern_column_tallies *tallies =
        lectern_allocate(&host.core, lectern_max(format.width, 1), sizeof *tallies);
    const lectern_array numbers =
        lectern_table_read(&host.core, bind_kernel(LECTERN_DOUBLE), &format, text, length, tallies);
    bind_push_array(L, &numbers);
    lua_newtable(L);
    for (size_t c = 0; c < numbers.columns; c++) {
        push_tallies(L, tallies[c]);
        lua_rawseti(L, -2, (lua_Integer)c + 1);
    }
    return 2;
}

void bind_open_table(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"to_utf8", to_utf8},
                                         {"parse_number", parse_number},
                                         {"is_comment", is_comment},
                                         {"is_formula", is_formula},
                                         {"scan", scan},
                                         {"read_numbers", read_numbers},
                                         {NULL, NULL}};
    luaL_setfuncs(L, FUNCTIONS, 0);
}
