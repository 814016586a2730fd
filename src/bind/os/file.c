/* Files and folders, where Lua's own library stops. */
#include "bind/object.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns 0 or an errno. */
static int write_and_close(int descriptor, const char *bytes, size_t length, bool sync) {
    if (descriptor < 0) return errno;
    int failure = 0;
    for (size_t done = 0; done < length && !failure;) {
        const ssize_t written = write(descriptor, bytes + done, length - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            failure = errno;
    }
    if (!failure && sync && fsync(descriptor) != 0 && errno != EINVAL) failure = errno;
    if (close(descriptor) != 0 && !failure) failure = errno;
    return failure;
}

/* Writes beside the file and then renames, so that readers see the old file or the whole new one.
 * Returns 0 or an errno. */
static int replace_file(const char *path, const struct stat *old, const char *bytes,
                        size_t length) {
    if (old && access(path, W_OK) != 0) return errno;
    const char *slash = strrchr(path, '/');
    char draft[PATH_MAX + 32];
    snprintf(draft, sizeof draft, "%.*s.lectern-XXXXXX", slash ? (int)(slash + 1 - path) : 0, path);
    const int descriptor = mkostemp(draft, O_CLOEXEC);
    if (descriptor < 0) return errno;
    const mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, old ? old->st_mode & 0777 : 0666 & ~mask);
    int failure = write_and_close(descriptor, bytes, length, true);
    if (!failure && rename(draft, path) != 0) failure = errno;
    if (failure) unlink(draft);
    return failure;
}

static bool is_standard_output(const struct stat *file) {
    struct stat output;
    return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file->st_dev &&
           output.st_ino == file->st_ino;
}

static int write_file(lua_State *L) {
    const char *path = bind_string(L, 1, "the file name");
    size_t length;
    const char *bytes = luaL_checklstring(L, 2, &length);
    char target[PATH_MAX];
    struct stat old;
    int failure;
    if (stat(path, &old) != 0) {
        failure = replace_file(path, NULL, bytes, length);
    } else if (is_standard_output(&old)) {
        fflush(stdout);
        failure = write_and_close(dup(STDOUT_FILENO), bytes, length, false);
    } else if (S_ISREG(old.st_mode)) { /* through any link */
        failure = realpath(path, target) ? replace_file(target, &old, bytes, length) : errno;
    } else { /* a device or a pipe, which must not be replaced */
        failure = write_and_close(open(path, O_WRONLY | O_CLOEXEC), bytes, length, false);
    }
    if (failure) bind_fail(L, "cannot write %s: %s", path, strerror(failure));
    return 0;
}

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

void bind_open_file(lua_State *L) {
    static const luaL_Reg FUNCTIONS[] = {{"write_file", write_file},
                                         {"make_folder", make_folder},
                                         {"make_private_folder", make_private_folder},
                                         {"list_folder", list_folder},
                                         {"real_path", real_path},
                                         {NULL, NULL}};
    luaL_setfuncs(L, FUNCTIONS, 0);
}
