/* Filters turn a file's bytes into text, a piece at a time: zlib's for gzip, and iconv's for an
 * encoding. */
#include "bind/object.h"

#include <errno.h>
#include <iconv.h>

#define ZLIB_CONST
#include <zlib.h>

enum { BLOCK = 1 << 16, GZIP_WINDOW = 16 + MAX_WBITS };

typedef struct {
    enum { CLOSED, INFLATING, CONVERTING } kind;
    z_stream stream;
    bool is_inside; /* a member of the gzip file */
    iconv_t converter;
} filter;

static const bind_class FILTER;

static filter *push_filter(lua_State *L) {
    bind_host host = bind_host_for(L, "read");
    return bind_new(&host, &FILTER, sizeof(filter));
}

static int inflater(lua_State *L) {
    filter *f = push_filter(L);
    if (inflateInit2(&f->stream, GZIP_WINDOW) != Z_OK) bind_fail(L, "not enough memory");
    f->kind = INFLATING;
    return 1;
}

/* Takes the name of an encoding. Returns a filter from that to UTF-8, or nothing if it is unknown.
 */
static int converter(lua_State *L) {
    const char *encoding = bind_string(L, 1, "encoding");
    filter *f = push_filter(L);
    f->converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)f->converter == -1) return 0;
    f->kind = CONVERTING;
    return 1;
}

static int filter_close(lua_State *L) {
    filter *f = bind_self(L, &FILTER);
    if (f->kind == INFLATING) inflateEnd(&f->stream);
    if (f->kind == CONVERTING) iconv_close(f->converter);
    f->kind = CLOSED;
    return 0;
}

/* What is left of a filter's input and of the room for its output. */
typedef struct {
    char *from, *to;
    size_t left, room;
} flow;

typedef enum { WHOLE, UNFINISHED, BAD, FULL } status;

static status inflate_some(filter *f, flow *w) {
    z_stream *s = &f->stream;
    s->next_in = (const Bytef *)w->from;
    s->avail_in = (uInt)w->left;
    s->next_out = (Bytef *)w->to;
    s->avail_out = (uInt)w->room;
    f->is_inside |= w->left > 0;
    const int result = inflate(s, Z_NO_FLUSH);
    *w = (flow){(char *)s->next_in, (char *)s->next_out, s->avail_in, s->avail_out};
    if (result == Z_STREAM_END) { /* another member may follow */
        f->is_inside = false;
        inflateReset(s);
    } else if (result != Z_OK && result != Z_BUF_ERROR) {
        return BAD;
    }
    if (w->left > 0 || w->room == 0) return FULL;
    return f->is_inside ? UNFINISHED : WHOLE;
}

static status convert_some(const filter *f, flow *w) {
    if (iconv(f->converter, &w->from, &w->left, &w->to, &w->room) != (size_t)-1) return WHOLE;
    if (errno == E2BIG) return FULL;
    return errno == EINVAL ? UNFINISHED : BAD;
}

/* Takes a piece of up to a few megabytes. Returns what it gives; "whole", "unfinished" if the file
 * may not end here, or "bad"; and the bytes that must come again before the next piece. */
static int filter_feed(lua_State *L) {
    static const char *const STATUSES[] = {"whole", "unfinished", "bad"};
    filter *f = bind_self(L, &FILTER);
    luaL_argcheck(L, f->kind != CLOSED, 1, "closed");
    flow w;
    w.from = (char *)luaL_checklstring(L, 2, &w.left);
    luaL_Buffer text;
    luaL_buffinit(L, &text);
    status last;
    do {
        bind_poll(L);
        w.to = luaL_prepbuffsize(&text, BLOCK);
        w.room = BLOCK;
        last = f->kind == INFLATING ? inflate_some(f, &w) : convert_some(f, &w);
        luaL_addsize(&text, BLOCK - w.room);
    } while (last == FULL);
    luaL_pushresult(&text);
    lua_pushstring(L, STATUSES[last]);
    lua_pushlstring(L, w.from, w.left);
    return 3;
}

static const bind_class FILTER = {
    .name = "filter",
    .methods = (const luaL_Reg[]){{"feed", filter_feed}, {nullptr, nullptr}},
    .metamethods = (const luaL_Reg[]){{"__gc", filter_close}, {nullptr, nullptr}},
};

void bind_open_filter(lua_State *L) {
    bind_open_class(
        L, &FILTER,
        (const luaL_Reg[]){{"inflater", inflater}, {"converter", converter}, {nullptr, nullptr}});
}
