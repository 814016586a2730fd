/* Files and folders, where Lua's own library stops. */
#include "bind/object.h"
#include "bind/os/platform.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Makes a folder and any above it; with a true second argument, for this user alone. */
static int make_folder(lua_State *L) {
    const char *path = bind_string(L, 1, "the folder's name");
    const size_t length = strlen(path);
    const mode_t mode = lua_toboolean(L, 2) ? 0700 : 0777;
    for (size_t end = 1; end <= length; end++, lua_settop(L, 1))
        if ((end == length || path[end] == '/') &&
            mkdir(lua_pushlstring(L, path, end), mode) != 0 && errno != EEXIST)
            bind_fail(L, "cannot make the folder %s: %s", path, strerror(errno));
    if (access(lua_pushfstring(L, "%s/.", path), W_OK) != 0 || length == 0)
        bind_fail(L, "cannot write in the folder \"%s\": %s", path,
                  strerror(length ? errno : ENOENT));
    return 0;
}

/* Makes a folder that only this user can enter, and returns its path. */
static int make_private_folder(lua_State *L) {
    const char *parent = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lectern-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
    if (!mkdtemp(path)) bind_fail(L, "cannot make the folder %s: %s", path, strerror(errno));
    lua_pushstring(L, path);
    return 1;
}

static void close_folder(void *folder) {
    closedir(folder);
}

/* The names in a folder, in no order; nothing if it cannot be read. */
static int list_folder(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    bind_host host = bind_host_for(L, "list_folder");
    lectern_guard *guard = host.core.guard(&host.core);
    *guard = (lectern_guard){close_folder, opendir(path)};
    if (!guard->resource) return 0;
    lua_newtable(L);
    for (const struct dirent *entry; (entry = readdir(guard->resource));) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
        lua_pushstring(L, entry->d_name);
        lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    }
    lectern_release(guard);
    return 1;
}

/* The absolute path of something that exists, or nothing. */
static int real_path(lua_State *L) {
    char path[PATH_MAX];
    if (!realpath(luaL_checkstring(L, 1), path)) return 0;
    lua_pushstring(L, path);
    return 1;
}

/* "file", "folder" or "other", through any link; nothing if there is no such thing. */
static int file_kind(lua_State *L) {
    struct stat facts;
    if (stat(luaL_checkstring(L, 1), &facts) != 0) return 0;
    if (S_ISREG(facts.st_mode))
        lua_pushliteral(L, "file");
    else
        lua_pushstring(L, S_ISDIR(facts.st_mode) ? "folder" : "other");
    return 1;
}

static bool is_input_file(int descriptor) {
    struct stat facts;
    return descriptor > STDERR_FILENO && fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode) &&
           (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_WRONLY;
}

/* Takes one of Lua's files. If it is open for reading an ordinary file, returns a path to that and
 * the position in it. One that also appends is left to observe.c. */
static int input_file_of(lua_State *L) {
    const luaL_Stream *stream = luaL_testudata(L, 1, LUA_FILEHANDLE);
    if (!stream || !stream->closef || !is_input_file(fileno(stream->f))) return 0;
    if (bind_is_appending(stream->f)) return 0;
    char path[PATH_MAX];
    bind_descriptor_path(fileno(stream->f), path);
    lua_pushstring(L, path);
    lua_pushinteger(L, ftello(stream->f));
    return 2;
}

/* Takes a descriptor. If it only reads an ordinary file, gives it a position that no other process
 * shares, as they do after a fork, and returns true. */
static int unshare_position(lua_State *L) {
    const int descriptor = (int)luaL_checkinteger(L, 1);
    if (!is_input_file(descriptor) || (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY)
        return 0;
    char path[PATH_MAX];
    bind_descriptor_path(descriptor, path);
    const int own = open(path, O_RDONLY | O_CLOEXEC);
    if (own < 0) return 0;
    lseek(own, lseek(descriptor, 0, SEEK_CUR), SEEK_SET);
    const int flags = fcntl(descriptor, F_GETFD);
    dup2(own, descriptor);
    fcntl(descriptor, F_SETFD, flags);
    close(own);
    lua_pushboolean(L, true);
    return 1;
}

void bind_open_file(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"make_folder", make_folder},
                                         {"make_private_folder", make_private_folder},
                                         {"list_folder", list_folder},
                                         {"real_path", real_path},
                                         {"file_kind", file_kind},
                                         {"input_file_of", input_file_of},
                                         {"unshare_position", unshare_position},
                                         {nullptr, nullptr}};
    luaL_setfuncs(L, FUNCTIONS, 0);
    lua_pushstring(L, BIND_DESCRIPTOR_FOLDER);
    lua_setfield(L, -2, "descriptor_folder");
}
