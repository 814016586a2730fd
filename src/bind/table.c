/* Text tables, for lua/lectern/data/read, which decides how one is laid out. Lines and columns
 * count from 1. */
#include "core/text/table.h"

#include "bind/array.h"
#include "bind/os/output.h"
#include "core/network.h"
#include "core/text/writer.h"

#include <math.h>
#include <string.h>

static char letter_argument(lua_State *L, int index) {
    return *luaL_checkstring(L, index);
}

static const char *const FORMS[LECTERN_FORMS] = {"missing", "blank",  "word",    "truth",   "date",
                                                 "plain",   "marked", "grouped", "doubtful"};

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

static bool flag_field(lua_State *L, const char *name) {
    lua_getfield(L, LAYOUT, name);
    const bool flag = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return flag;
}

/* One for the layout, without its callbacks. */
static lectern_scanner scanner_for(lua_State *L) {
    return (lectern_scanner){.delimiter = letter_field(L, "delimiter"),
                             .quote = flag_field(L, "single_quotes") ? '\'' : '"',
                             .comments = flag_field(L, "comments"),
                             .line = count_field(L, "line", 1, BIND_MAX_COUNT),
                             .one_column = count_field(L, "width", 0, LECTERN_MAX_UNITS) == 1,
                             .keeps_empty = flag_field(L, "keeps_empty")};
}

typedef struct {
    lectern_scanner scanner;
    lua_State *L;
    char mark; /* 0 if all fields are to stay text */
} splitter;

/* Pushes a field's value if it has a decimal mark, or is a whole number that a double holds. */
static bool push_numeral(lua_State *L, const char *text, size_t length, char mark) {
    enum { EXACT_DIGITS = 15 };
    double value;
    const lectern_form form = lectern_number_parse(text, length, mark, &value);
    if (form == LECTERN_MARKED) {
        lua_pushnumber(L, value);
        return true;
    }
    if (form != LECTERN_PLAIN || length > EXACT_DIGITS) return false;
    const bool has_exponent = memchr(text, 'e', length) || memchr(text, 'E', length);
    if (has_exponent || (value == 0 && signbit(value))) return false;
    lua_pushinteger(L, (lua_Integer)value);
    return true;
}

static void add_field(lectern_scanner *scanner, const char *text, size_t length, bool quoted) {
    const splitter *s = (splitter *)scanner;
    lua_State *L = s->L;
    const bool is_number = s->mark && !quoted && push_numeral(L, text, length, s->mark);
    if (!is_number) lua_pushlstring(L, text, length);
    lua_rawseti(L, FIELDS, (lua_Integer)scanner->fields + 1);
    lua_pushboolean(L, quoted);
    lua_rawseti(L, QUOTED, (lua_Integer)scanner->fields + 1);
}

static void visit_row(lectern_scanner *scanner) {
    lua_State *L = ((splitter *)scanner)->L;
    for (int index = VISITOR; index <= QUOTED; index++) lua_pushvalue(L, index);
    lua_pushinteger(L, (lua_Integer)scanner->fields);
    lua_pushinteger(L, (lua_Integer)scanner->line);
    lua_pushboolean(L, lectern_scanner_has_row(scanner));
    lua_call(L, 5, 0);
}

/* Takes the text, its layout and a visitor. The visitor gets each row's fields, whether each was
 * quoted, their number, the line, and whether the row has anything in it; the two lists are used
 * again for the next row. Given a decimal mark as well, it gets the commonest kinds of number as
 * numbers. Returns what is wrong with the quotes and the line, if anything is. */
static int scan(lua_State *L) {
    size_t length;
    const char *text = text_argument(L, &length);
    splitter s = {scanner_for(L), L, *luaL_optstring(L, VISITOR + 1, "")};
    s.scanner.field = add_field;
    s.scanner.end_row = visit_row;
    lua_settop(L, VISITOR);
    lua_newtable(L);
    lua_newtable(L);
    bind_host host = bind_host_for(L, "read");
    lua_pushstring(L, lectern_scan(&host.core, &s.scanner, text, length));
    lua_pushinteger(L, (lua_Integer)s.scanner.line);
    return 2;
}

typedef struct {
    lectern_scanner scanner;
    lua_State *L;
    lectern_writer *writer;
    size_t width;
    char separator;
    lua_Integer rows;
} copier;

enum { OUTPUT = LAYOUT + 1, ENDINGS, SEPARATOR };

static void copy_field(lectern_scanner *scanner, const char *text, size_t length, bool quoted) {
    const copier *c = (copier *)scanner;
    if (scanner->fields >= c->width) return;
    lectern_write_as_typed(c->writer, text, length, quoted && length > 0, c->separator);
    lectern_write_letter(c->writer, c->separator);
}

static void end_copied_row(lectern_scanner *scanner) {
    copier *c = (copier *)scanner;
    for (size_t field = scanner->fields; field < c->width; field++)
        lectern_write_letter(c->writer, c->separator);
    lua_rawgeti(c->L, ENDINGS, ++c->rows);
    lectern_write_string(c->writer, luaL_checkstring(c->L, -1));
    lectern_write_letter(c->writer, '\n');
    lua_pop(c->L, 1);
}

/* Takes a text that has been read, its layout, which must keep empty rows, an output, a string for
 * each row, and a separator. Writes the rows as CSV, each with its string after its own fields. */
static int write_beside(lua_State *L) {
    size_t length;
    const char *text = text_argument(L, &length);
    luaL_checktype(L, ENDINGS, LUA_TTABLE);
    copier c = {scanner_for(L),
                L,
                bind_writer(L, OUTPUT),
                count_field(L, "width", 0, LECTERN_MAX_UNITS),
                *luaL_checkstring(L, SEPARATOR),
                0};
    c.scanner.field = copy_field;
    c.scanner.end_row = end_copied_row;
    bind_host host = bind_host_for(L, "predict");
    lectern_scan(&host.core, &c.scanner, text, length);
    return 0;
}

static void read_missing(bind_host *host, lectern_table_format *format) {
    lua_State *L = host->L;
    if (lua_getfield(L, LAYOUT, "missing") != LUA_TTABLE) return;
    const int words = lua_gettop(L);
    format->missing_count = lua_rawlen(L, words);
    format->missing = lectern_allocate(&host->core, format->missing_count, sizeof *format->missing);
    for (size_t i = 0; i < format->missing_count; i++) {
        lua_rawgeti(L, words, (lua_Integer)i + 1);
        const char *word = format->missing[i].word = bind_string(L, -1, "missing");
        if (!lectern_form_is_number(
                lectern_number_parse(word, lua_rawlen(L, -1), '.', &format->missing[i].value)))
            format->missing[i].value = NAN;
        lua_pop(L, 1);
    }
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

/* Takes the text, its layout and the file's name. Returns a matrix, for each column its tallies
 * by form, and the next line; or nothing if the text `goes_on` within a quoted field. */
static int read_numbers(lua_State *L) {
    size_t length;
    const char *text = text_argument(L, &length);
    bind_host host = bind_host_for(L, luaL_checkstring(L, 3));
    lectern_table_format format = {scanner_for(L), letter_field(L, "mark"),
                                   .goes_on = flag_field(L, "goes_on")};
    read_missing(&host, &format);
    format.min_width = count_field(L, "min_width", 0, LECTERN_MAX_UNITS);
    format.width = count_field(L, "width", 0, LECTERN_MAX_UNITS);
    lectern_column_tallies *tallies =
        lectern_allocate(&host.core, lectern_max(format.width, 1), sizeof *tallies);
    const lectern_array numbers =
        lectern_table_read(&host.core, bind_kernel(LECTERN_DOUBLE), &format, text, length, tallies);
    if (numbers.columns == 0) return 0;
    bind_push_array(L, &numbers);
    lua_newtable(L);
    for (size_t c = 0; c < numbers.columns; c++) {
        push_tallies(L, tallies[c]);
        lua_rawseti(L, -2, (lua_Integer)c + 1);
    }
    lua_pushinteger(L, (lua_Integer)format.scanner.line);
    return 3;
}

void bind_open_table(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"write_beside", write_beside},
                                         {"parse_number", parse_number},
                                         {"is_comment", is_comment},
                                         {"is_formula", is_formula},
                                         {"scan", scan},
                                         {"read_numbers", read_numbers},
                                         {nullptr, nullptr}};
    luaL_setfuncs(L, FUNCTIONS, 0);
}
