/* Loads a module of the library from its compiled copy, which takes a tenth of the time.
 *
 * build-aux/compile-library.lua makes the copies. Each has the module's text, so that an edit is
 * never missed, and then its bytecode without the file's name, as the library may have moved. */
#include "host/host.h"

#include <lauxlib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { HEADER_BYTES = 32 }; /* of bytecode, before the name */

typedef struct {
    char *bytes;
    size_t length;
} text;

/* The caller frees the bytes. There are none if the file cannot be read. */
static text read_whole(const char *path) {
    text whole = {};
    FILE *file = fopen(path, "rb");
    if (!file) return whole;
    struct stat facts;
    if (fstat(fileno(file), &facts) == 0) whole.bytes = malloc((size_t)facts.st_size + 1);
    setvbuf(file, nullptr, _IONBF, 0);
    if (whole.bytes) whole.length = fread(whole.bytes, 1, (size_t)facts.st_size, file);
    fclose(file);
    return whole;
}

/* Takes a pointer into a list of texts, which ends with an empty one. */
static const char *next_piece(lua_State *, void *cursor, size_t *length) {
    const text *piece = (*(const text **)cursor)++;
    *length = piece->length;
    return piece->bytes;
}

static int load_bytecode(lua_State *L, char *bytes, size_t length, const char *name) {
    /* As ldump.c writes a string's size: one more than its length, in groups of seven bits. */
    const size_t size = strlen(name) + 1;
    char size_bytes[] = {(char)(size >> 7), (char)(size | 0x80)};
    const text pieces[] = {{bytes, HEADER_BYTES},
                           {size_bytes, sizeof size_bytes},
                           {(char *)name, size - 1},
                           {bytes + HEADER_BYTES, length - HEADER_BYTES},
                           {}};
    const text *cursor = pieces;
    return lua_load(L, next_piece, (void *)&cursor, name, "b");
}

int host_load_module(lua_State *L, const char *path, const char *compiled_path) {
    const char *name = lua_pushfstring(L, "@%s", path);
    const int top = lua_gettop(L);
    const text source = read_whole(path), copy = read_whole(compiled_path);
    int status = LUA_ERRFILE;
    if (source.length > 0 && copy.length > source.length + HEADER_BYTES &&
        memcmp(source.bytes, copy.bytes, source.length) == 0)
        status = load_bytecode(L, copy.bytes + source.length, copy.length - source.length, name);
    free(source.bytes);
    free(copy.bytes);
    if (status != LUA_OK) {
        lua_settop(L, top);
        status = luaL_loadfile(L, path);
    }
    lua_remove(L, top);
    return status;
}
