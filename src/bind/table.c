/* Text tables, for lua/lectern/read, which decides how one is laid out. Lines and columns count
 * from 1, and a table's text begins at a position in a string. */
#include "core/text/table.h"

#include "bind/dataset.h"
#include "core/network.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

static const bind_class TABLE;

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

/* Reads a string and a position in it. */
static const char *text_arguments(lua_State *L, size_t *length) {
    const char *text = luaL_checklstring(L, 1, length);
    const size_t skipped =
        (size_t)bind_count(L, 2, "the position", 1, (lua_Integer)*length + 1) - 1;
    *length -= skipped;
    return text + skipped;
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

/* The visitor and its two lists are at places 4 to 6 of the stack. */
typedef struct {
    lectern_scanner scanner;
    lua_State *L;
    lua_Integer fields;
} splitter;

static void add_field(lectern_scanner *scanner, const char *text, size_t length, bool quoted) {
    splitter *s = (splitter *)scanner;
    lua_pushlstring(s->L, text, length);
    lua_rawseti(s->L, 5, ++s->fields);
    lua_pushboolean(s->L, quoted);
    lua_rawseti(s->L, 6, s->fields);
}

static void visit_row(lectern_scanner *scanner) {
    splitter *s = (splitter *)scanner;
    for (int index = 4; index <= 6; index++) lua_pushvalue(s->L, index);
    lua_pushinteger(s->L, s->fields);
    lua_pushinteger(s->L, (lua_Integer)scanner->line);
    lua_call(s->L, 4, 0);
    s->fields = 0;
}

/* Takes the text, the position, the delimiter, a visitor, and whether to pass over comments. The
 * visitor gets each row's fields, whether each was quoted, their number, and the line; the two
 * lists are used again for the next row. Returns what is wrong with the quotes and the line, if
 * anything is. */
static int scan(lua_State *L) {
    size_t length;
    const char *text = text_arguments(L, &length);
    splitter s = {{letter_argument(L, 3), lua_toboolean(L, 5), 1, add_field, visit_row}, L, 0};
    lua_settop(L, 4);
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

/* Takes the text, the position, the file's name, and then the fields of a lectern_table_format.
 * Returns the numbers, the count of rows, and for each column its tallies by form. */
static int read_numbers(lua_State *L) {
    size_t length;
    const char *text = text_arguments(L, &length);
    bind_host host = bind_host_for(L, luaL_checkstring(L, 3));
    const lectern_table_format format = {
        letter_argument(L, 4), letter_argument(L, 5),
        (size_t)bind_count(L, 6, "the line", 1, BIND_MOST_COUNT),
        (size_t)bind_count(L, 7, "the columns", 0, LECTERN_MOST_UNITS),
        (size_t)bind_count(L, 8, "the columns", 0, LECTERN_MOST_UNITS)};
    lectern_table *table = bind_new(&host, &TABLE, sizeof *table);
    *table = lectern_table_read(&host.core, &format, text, length);
    lua_pushinteger(L, (lua_Integer)table->rows);
    lua_newtable(L);
    for (size_t c = 0; c < table->width; c++) {
        push_tallies(L, table->tallies[c]);
        lua_rawseti(L, -2, (lua_Integer)c + 1);
    }
    return 3;
}

/* The numbers as rows of the width in the second argument, which may differ from that of the text.
 */
static lectern_table reshaped(lua_State *L) {
    lectern_table table = *(lectern_table *)bind_self(L, &TABLE);
    const size_t width = (size_t)bind_count(L, 2, "the width", 1, BIND_MOST_COUNT);
    table.rows = table.rows * table.width / width;
    table.width = width;
    return table;
}

/* Also takes a column. Returns its numbers, with nil for anything else. */
static int table_column(lua_State *L) {
    const lectern_table table = reshaped(L);
    const size_t column = (size_t)bind_count(L, 3, "the column", 1, (lua_Integer)table.width) - 1;
    lua_createtable(L, (int)table.rows, 0);
    for (size_t row = 0; row < table.rows; row++) {
        const double value = table.values[row * table.width + column];
        if (isnan(value)) continue;
        lua_pushnumber(L, value);
        lua_rawseti(L, -2, (lua_Integer)row + 1);
    }
    return 1;
}

/* A column of the table; or 1 where a list of codes has one code, 0 elsewhere, and NaN for nil. */
typedef struct {
    size_t column;
    lua_Integer code;
    const lua_Integer *codes;
} source;

static double value_from(const lectern_table *table, const source *s, size_t row) {
    if (!s->codes) return table->values[row * table->width + s->column];
    return s->codes[row] ? (double)(s->codes[row] == s->code) : NAN;
}

/* Reads the third argument, in which each element is a column's number or {codes, code}. Elements
 * that share their codes stand together. */
static source *read_sources(bind_host *host, const lectern_table *table, size_t count) {
    lua_State *L = host->L;
    source *sources = lectern_allocate(&host->core, count, sizeof *sources);
    const void *last_list = NULL;
    lua_Integer *codes = NULL;
    for (size_t i = 0; i < count; i++) {
        if (lua_rawgeti(L, 3, (lua_Integer)i + 1) != LUA_TTABLE) {
            sources[i].column =
                (size_t)bind_count(L, -1, "a column", 1, (lua_Integer)table->width) - 1;
            lua_pop(L, 1);
            continue;
        }
        const int list = lua_gettop(L) + 1;
        luaL_argexpected(L, lua_rawgeti(L, -1, 1) == LUA_TTABLE, 3, "codes");
        lua_rawgeti(L, -2, 2);
        sources[i].code = lua_tointeger(L, -1);
        if (lua_topointer(L, list) != last_list) {
            last_list = lua_topointer(L, list);
            codes = lectern_allocate(&host->core, table->rows, sizeof *codes);
            for (size_t row = 0; row < table->rows; row++, lua_pop(L, 1)) {
                lua_rawgeti(L, list, (lua_Integer)row + 1);
                codes[row] = lua_tointeger(L, -1);
            }
            lua_rotate(L, list - 1, 1); /* the new memory stays on the stack */
        }
        sources[i].codes = codes;
        lua_pop(L, 3);
    }
    return sources;
}

/* Also takes the sources, and how many of them are inputs. Returns a dataset of the rows that have
 * them all, or nil if none does, and a list of the other rows. */
static int table_dataset(lua_State *L) {
    const lectern_table table = reshaped(L);
    const size_t count = bind_list(L, 3, "the columns", "a list");
    const size_t inputs = (size_t)bind_count(L, 4, "the number of inputs", 1, (lua_Integer)count);
    bind_host host = bind_host_for(L, "read");
    const source *sources = read_sources(&host, &table, count);
    const lectern_dataset **object = bind_push_dataset(&host);
    lectern_dataset *data = lectern_dataset_new(&host.core, bind_kernel(LECTERN_DOUBLE), table.rows,
                                                inputs, count - inputs);
    lua_newtable(L);
    size_t kept = 0;
    for (size_t row = 0; row < table.rows; row++) {
        if (row % 64 == 0) bind_poll(L);
        size_t c = 0;
        for (double value; c < count && !isnan(value = value_from(&table, &sources[c], row)); c++)
            *(double *)lectern_dataset_cell(data, kept, c) = value;
        if (c == count) {
            kept++;
        } else {
            lua_pushinteger(L, (lua_Integer)row + 1);
            lua_rawseti(L, -2, (lua_Integer)(row + 1 - kept));
        }
    }
    data->rows = kept;
    *object = data;
    if (kept == 0) {
        lua_pushnil(L);
        lua_replace(L, host.owner);
    }
    return 2;
}

static const bind_class TABLE = {
    "table of numbers",
    (const luaL_Reg[]){{"column", table_column}, {"dataset", table_dataset}, {NULL, NULL}},
    NULL,
    NULL,
};

void bind_open_table(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {
        {"to_utf8", to_utf8}, {"parse_number", parse_number}, {"is_comment", is_comment},
        {"scan", scan},       {"read_numbers", read_numbers}, {NULL, NULL}};
    bind_open_class(L, &TABLE, FUNCTIONS);
}
