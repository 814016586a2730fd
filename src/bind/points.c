/* The loops over a figure's points. A table of points is a string of doubles, row after row, which
 * gnuplot can read as it is. NaN stands for every kind of gap. */
#include "bind/object.h"
#include "core/text/number.h"

#include <string.h>

typedef struct {
    const char *bytes;
    size_t rows, columns;
} points;

/* Reads the first two arguments: the string and its number of columns. */
static points points_argument(lua_State *L) {
    size_t length;
    const char *bytes = luaL_checklstring(L, 1, &length);
    const size_t columns = (size_t)bind_count(L, 2, "columns", 1, 16);
    return (points){bytes, length / sizeof(double) / columns, columns};
}

static size_t column_argument(lua_State *L, int index, const points *p) {
    return (size_t)bind_count(L, index, "the column", 1, (lua_Integer)p->columns) - 1;
}

static double value_at(const points *p, size_t row, size_t column) {
    double value;
    memcpy(&value, p->bytes + (row * p->columns + column) * sizeof value, sizeof value);
    return value;
}

/* Takes a name for messages, the number of rows, and then a list for each column. */
static int pack_points(lua_State *L) {
    const char *what = luaL_checkstring(L, 1);
    const size_t rows = (size_t)bind_count(L, 2, what, 0, 100000000),
                 columns = (size_t)lua_gettop(L) - 2;
    for (size_t c = 0; c < columns; c++) luaL_checktype(L, 3 + (int)c, LUA_TTABLE);
    luaL_Buffer buffer;
    char *bytes = luaL_buffinitsize(L, &buffer, rows * columns * sizeof(double));
    for (size_t row = 0; row < rows; row++) {
        if (row % 16384 == 0) bind_poll(L);
        for (size_t c = 0; c < columns; c++, bytes += sizeof(double)) {
            const int type = lua_rawgeti(L, 3 + (int)c, (lua_Integer)row + 1);
            if (type != LUA_TNUMBER && type != LUA_TNIL)
                bind_expected(L, -2, lua_pushfstring(L, "%s: point %I", what, (lua_Integer)row + 1),
                              "a number");
            double value = lua_tonumber(L, -1);
            if (type == LUA_TNIL || !isfinite(value)) value = NAN;
            memcpy(bytes, &value, sizeof value);
            lua_pop(L, 1);
        }
    }
    luaL_pushresultsize(&buffer, rows * columns * sizeof(double));
    return 1;
}

/* Also takes a column, and whether only positive values count. Returns the least and the greatest,
 * and how many were gaps and how many not positive. */
static int points_extent(lua_State *L) {
    const points p = points_argument(L);
    const size_t column = column_argument(L, 3, &p);
    const bool positive = lua_toboolean(L, 4);
    double least = INFINITY, greatest = -INFINITY;
    lua_Integer gaps = 0, dropped = 0;
    for (size_t row = 0; row < p.rows; row++) {
        const double value = value_at(&p, row, column);
        if (isnan(value)) {
            gaps++;
        } else if (positive && value <= 0) {
            dropped++;
        } else {
            least = value < least ? value : least;
            greatest = value > greatest ? value : greatest;
        }
    }
    lua_pushnumber(L, least);
    lua_pushnumber(L, greatest);
    lua_pushinteger(L, gaps);
    lua_pushinteger(L, dropped);
    return 4;
}

/* Lines of text with every digit. A third argument puts a blank line after each so many rows. */
static int format_points(lua_State *L) {
    const points p = points_argument(L);
    const size_t block = (size_t)luaL_optinteger(L, 3, 0);
    luaL_Buffer text;
    luaL_buffinit(L, &text);
    for (size_t row = 0; row < p.rows; row++) {
        bind_poll(L);
        for (size_t c = 0; c < p.columns; c++) {
            char *room = luaL_prepbuffsize(&text, LECTERN_NUMBER_BYTES);
            luaL_addsize(&text, lectern_number_format(value_at(&p, row, c), 0, room));
            luaL_addchar(&text, c + 1 < p.columns ? ' ' : '\n');
        }
        if (block && (row + 1) % block == 0) luaL_addchar(&text, '\n');
    }
    luaL_pushresult(&text);
    return 1;
}

enum { CELLS = 63 }; /* each way, in the map of what a plot covers */

typedef struct {
    double from, per_cell;
    bool logarithmic;
} scale;

/* Reads an axis's ends, and whether it is logarithmic. */
static scale scale_argument(lua_State *L, int index) {
    const bool logarithmic = lua_toboolean(L, index + 2);
    double from = luaL_checknumber(L, index), to = luaL_checknumber(L, index + 1);
    if (logarithmic) from = log(from), to = log(to);
    return (scale){from, CELLS / (to - from), logarithmic};
}

/* Far-off points are drawn in, which bounds the work and hardly turns a line that leaves. */
static double cell_of(const scale *s, double value) {
    if (s->logarithmic) value = value <= 0 ? -1e300 : log(value);
    const double cell = (value - s->from) * s->per_cell;
    return cell < -4 * CELLS ? -4 * CELLS : cell > 5 * CELLS ? 5 * CELLS : cell;
}

typedef struct {
    double x, low, high;
} stroke;

static void cover_stroke(uint64_t map[CELLS], stroke s) {
    const double low = s.low < s.high ? s.low : s.high, high = s.low < s.high ? s.high : s.low;
    if (s.x < 0 || s.x >= CELLS || high < 0 || low >= CELLS) return;
    const int first = low < 0 ? 0 : (int)low, last = high >= CELLS ? CELLS - 1 : (int)high;
    map[(int)s.x] |= (UINT64_MAX >> (63 - last)) & (UINT64_MAX << first);
}

static void cover_between(uint64_t map[CELLS], stroke a, stroke b) {
    const int steps = (int)(fabs(b.x - a.x) + fabs(b.low - a.low) + fabs(b.high - a.high));
    for (int i = 1; i <= steps; i++) {
        const double t = i / (steps + 1.0);
        cover_stroke(map, (stroke){a.x + t * (b.x - a.x), a.low + t * (b.low - a.low),
                                   a.high + t * (b.high - a.high)});
    }
}

/* Also takes the columns of the left, right, low and high edges, how rows are joined, and the
 * two scales. Returns a bit mask for each column of cells, with the bottom cell in the last bit.
 * Of many joined points only some are joined, as they have covered the map long before. */
static int points_cover(lua_State *L) {
    const points p = points_argument(L);
    size_t edges[4];
    for (int i = 0; i < 4; i++) edges[i] = column_argument(L, 3 + i, &p);
    enum { APART, LINES, STEPS };
    const int join =
        luaL_checkoption(L, 7, NULL, (const char *const[]){"apart", "lines", "steps", NULL});
    const scale x = scale_argument(L, 8), y = scale_argument(L, 11);
    const size_t stride = 1 + p.rows / 20000;
    uint64_t map[CELLS] = {0};
    stroke last = {NAN, 0, 0};
    for (size_t row = 0; row < p.rows; row++) {
        stroke left = {cell_of(&x, value_at(&p, row, edges[0])),
                       cell_of(&y, value_at(&p, row, edges[2])),
                       cell_of(&y, value_at(&p, row, edges[3]))};
        stroke right = {cell_of(&x, value_at(&p, row, edges[1])), left.low, left.high};
        if (isnan(left.x + right.x + left.low + left.high)) {
            last.x = NAN;
            continue;
        }
        cover_stroke(map, left);
        cover_between(map, left, right);
        if (join != APART && !isnan(last.x) && row % stride == 0) {
            const stroke corner = join == STEPS ? (stroke){left.x, last.low, last.high} : last;
            cover_between(map, last, corner);
            cover_between(map, corner, left);
        }
        last = right;
    }
    lua_createtable(L, CELLS, 0);
    for (int i = 0; i < CELLS; i++) {
        lua_pushinteger(L, (lua_Integer)map[i]);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

void bind_open_points(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"pack_points", pack_points},
                                         {"points_extent", points_extent},
                                         {"format_points", format_points},
                                         {"points_cover", points_cover},
                                         {NULL, NULL}};
    luaL_setfuncs(L, FUNCTIONS, 0);
}
