/* An output: a file that is written in blocks and appears whole or not at all, or standard output,
 * or a string. Closing or collecting it before `finish` discards a file's draft. */
#include "bind/os/output.h"

#include "bind/array.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The object keeps its "name", for messages. */
typedef struct {
    char draft[PATH_MAX + 32]; /* beside the target; empty if there is none */
    char target[PATH_MAX];
    char *text; /* of an output to a string */
    size_t length;
    lectern_writer writer;
} output;

static const bind_class OUTPUT;

static int output_close(lua_State *L) {
    output *out = bind_self(L, &OUTPUT);
    if (out->writer.stream && out->writer.stream != stdout) fclose(out->writer.stream);
    out->writer.stream = nullptr;
    if (*out->draft) unlink(out->draft);
    *out->draft = '\0';
    free(out->text);
    out->text = nullptr;
    return 0;
}

static output *self(lua_State *L) {
    output *out = bind_self(L, &OUTPUT);
    luaL_argcheck(L, out->writer.stream, 1, "closed");
    return out;
}

lectern_writer *bind_writer(lua_State *L, int index) {
    output *out = bind_object(L, index, &OUTPUT, "the output");
    luaL_argcheck(L, out->writer.stream, index, "closed");
    return &out->writer;
}

static int check_failure(lua_State *L, const output *out) {
    if (!out->writer.failure) return 0;
    bind_kept(L, 1, "name");
    bind_fail(L, "cannot write %s: %s", lua_tostring(L, -1), strerror(out->writer.failure));
}

/* These two return nullptr, with errno set, if they fail. */
static FILE *open_draft(output *out, const struct stat *old) {
    if (old && access(out->target, W_OK) != 0) return nullptr;
    const char *slash = strrchr(out->target, '/');
    snprintf(out->draft, sizeof out->draft, "%.*s.lectern-XXXXXX",
             slash ? (int)(slash + 1 - out->target) : 0, out->target);
    const int descriptor = mkstemp(out->draft);
    if (descriptor < 0) {
        *out->draft = '\0';
        return nullptr;
    }
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    const mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, old ? old->st_mode & 0777 : 0666 & ~mask);
    FILE *stream = fdopen(descriptor, "w");
    if (!stream) close(descriptor);
    return stream;
}

static bool is_standard_output(const struct stat *file) {
    struct stat standard;
    return fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == file->st_dev &&
           standard.st_ino == file->st_ino;
}

static FILE *open_path(output *out, const char *path) {
    struct stat old;
    if (stat(path, &old) != 0) {
        if (errno == ENAMETOOLONG) return nullptr;
        snprintf(out->target, sizeof out->target, "%s", path);
        return open_draft(out, nullptr);
    }
    if (is_standard_output(&old)) return stdout;
    if (!S_ISREG(old.st_mode))
        return fopen(path, "we"); /* a device or a pipe must not be replaced */
    return realpath(path, out->target) ? open_draft(out, &old) : nullptr; /* through any link */
}

/* Takes a path. If an output to it would replace a file, returns that file's real path, and a name
 * that it shares with its hard links. */
static int regular_file(lua_State *L) {
    const char *path = bind_string(L, 1, "the file name");
    struct stat file;
    char real[PATH_MAX];
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) || is_standard_output(&file) ||
        !realpath(path, real))
        return 0;
    lua_pushstring(L, real);
    lua_pushfstring(L, "%I:%I", (lua_Integer)file.st_dev, (lua_Integer)file.st_ino);
    return 2;
}

/* Takes a path, or true for standard output, or nothing for a string. */
static int output_open(lua_State *L) {
    lua_settop(L, 1);
    const char *path =
        lua_isnil(L, 1) || lua_isboolean(L, 1) ? nullptr : bind_string(L, 1, "the file name");
    bind_host host = bind_host_for(L, "output");
    output *out = bind_new(&host, &OUTPUT, sizeof *out);
    lua_pushstring(L, path ? path : "the output");
    bind_keep(L, host.owner, "name");
    if (path)
        out->writer.stream = open_path(out, path);
    else
        out->writer.stream = lua_isnil(L, 1) ? open_memstream(&out->text, &out->length) : stdout;
    if (!out->writer.stream) out->writer.failure = errno;
    if (*out->draft && out->writer.stream)
        setvbuf(out->writer.stream, nullptr, _IONBF, 0); /* the writer has its own */
    lua_replace(L, 1);
    check_failure(L, out);
    return 1;
}

/* Takes strings. */
static int output_write(lua_State *L) {
    output *out = self(L);
    for (int index = 2; index <= lua_gettop(L); index++) {
        size_t length;
        const char *bytes = luaL_checklstring(L, index, &length);
        lectern_write(&out->writer, bytes, length);
    }
    return check_failure(L, out);
}

/* Takes an array, and writes it as little-endian doubles. */
static int output_write_doubles(lua_State *L) {
    enum { SLICE = 1 << 20 };
    output *out = self(L);
    bind_host host = bind_host_for(L, "output");
    const lectern_array a = bind_doubles(&host, 2, "the numbers");
    for (size_t done = 0; done < lectern_array_count(&a); done += SLICE) {
        bind_poll(L);
        lectern_write(&out->writer, (double *)a.values + done,
                      sizeof(double) * lectern_min(lectern_array_count(&a) - done, SLICE));
    }
    return check_failure(L, out);
}

/* Takes one or two pairs of a matrix and what follows each of its rows, the text between numbers,
 * and whether they are for JSON. Nothing follows the very last row. */
static int output_write_rows(lua_State *L) {
    enum { MAX_BLOCKS = 2 };
    output *out = self(L);
    const size_t count = bind_list(L, 2, "the blocks", "a list");
    if (count > MAX_BLOCKS) return luaL_argerror(L, 2, "too many");
    const char *between = luaL_checkstring(L, 3);
    const bool json = lua_toboolean(L, 4);
    lectern_text_block blocks[MAX_BLOCKS];
    for (size_t b = 0; b < count; b++) {
        luaL_argexpected(L, lua_rawgeti(L, 2, (lua_Integer)b + 1) == LUA_TTABLE, 2, "pairs");
        lua_rawgeti(L, -1, 1);
        lua_rawgeti(L, -2, 2);
        blocks[b] = (lectern_text_block){
            *(lectern_array *)bind_object(L, -2, &BIND_ARRAY, "a block"), luaL_checkstring(L, -1)};
        luaL_argcheck(L, blocks[b].numbers.rows == blocks[0].numbers.rows, 2, "unlike lengths");
    }
    bind_host host = bind_host_for(L, "output");
    lectern_write_rows(&host.core, &out->writer, blocks, count, between, json);
    return check_failure(L, out);
}

/* Pops a value, and writes it as a field of CSV. */
static void write_field(lua_State *L, lectern_writer *writer, int type, int to_text) {
    if (type == LUA_TNUMBER && lua_isinteger(L, -1)) {
        lectern_write_integer(writer, lua_tointeger(L, -1));
    } else if (type == LUA_TNUMBER) {
        lectern_write_number(writer, lua_tonumber(L, -1));
    } else if (type == LUA_TBOOLEAN) {
        lectern_write_string(writer, lua_toboolean(L, -1) ? "true" : "false");
    } else if (type != LUA_TNIL) {
        if (type != LUA_TSTRING) {
            lua_pushvalue(L, to_text);
            lua_insert(L, -2);
            lua_call(L, 1, 1);
        }
        size_t length;
        const char *text = luaL_checklstring(L, -1, &length);
        const bool is_numeral = lua_stringtonumber(L, text) != 0; /* such as 0x10 */
        lua_pop(L, is_numeral);
        lectern_write_field(writer, text, length, is_numeral);
    }
    lua_pop(L, 1);
}

/* Takes a list of columns, the number of rows, and a function that turns an object into text.
 * Writes the rows as lines of CSV. */
static int output_write_csv(lua_State *L) {
    enum { COLUMNS = 2, ROWS, TO_TEXT, FIRST_COLUMN };
    output *out = self(L);
    luaL_checktype(L, COLUMNS, LUA_TTABLE);
    const lua_Integer rows = luaL_checkinteger(L, ROWS);
    const int columns = (int)lua_rawlen(L, COLUMNS);
    lua_settop(L, TO_TEXT);
    luaL_checkstack(L, columns + LUA_MINSTACK, "too many columns");
    for (int c = 0; c < columns; c++)
        luaL_argexpected(L, lua_rawgeti(L, COLUMNS, c + 1) == LUA_TTABLE, COLUMNS, "lists");
    for (lua_Integer row = 1; row <= rows && !out->writer.failure; row++) {
        if (row % 16 == 0) bind_poll(L);
        for (int c = 0; c < columns; c++) {
            if (c > 0) lectern_write_letter(&out->writer, ',');
            const int type = lua_rawgeti(L, FIRST_COLUMN + c, row);
            if (type == LUA_TNIL && columns == 1)
                lectern_write_string(&out->writer, "NA"); /* not a blank line */
            write_field(L, &out->writer, type, TO_TEXT);
        }
        lectern_write_letter(&out->writer, '\n');
    }
    return check_failure(L, out);
}

/* Returns 0 or an errno. */
static int complete(output *out) {
    FILE *stream = out->writer.stream;
    if (fflush(stream) != 0) return errno;
    if (stream == stdout) return 0;
    if (*out->draft && fsync(fileno(stream)) != 0 && errno != EINVAL) return errno;
    out->writer.stream = nullptr;
    if (fclose(stream) != 0) return errno;
    if (*out->draft && rename(out->draft, out->target) != 0) return errno;
    *out->draft = '\0';
    return 0;
}

/* Puts the file in its place, or returns the string. */
static int output_finish(lua_State *L) {
    output *out = self(L);
    lectern_write_flush(&out->writer);
    if (!out->writer.failure) out->writer.failure = complete(out);
    check_failure(L, out);
    if (!out->text) return 0;
    lua_pushlstring(L, out->text, out->length);
    return 1;
}

static const bind_class OUTPUT = {
    .name = "output",
    .methods = (const luaL_Reg[]){{"write", output_write},
                                  {"write_doubles", output_write_doubles},
                                  {"write_rows", output_write_rows},
                                  {"write_csv", output_write_csv},
                                  {"finish", output_finish},
                                  {nullptr, nullptr}},
    .metamethods =
        (const luaL_Reg[]){{"__gc", output_close}, {"__close", output_close}, {nullptr, nullptr}},
};

void bind_open_output(lua_State *L) {
    bind_open_class(L, &OUTPUT,
                    (const luaL_Reg[]){{"open_output", output_open},
                                       {"regular_file", regular_file},
                                       {nullptr, nullptr}});
}
