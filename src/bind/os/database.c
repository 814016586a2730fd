/* An SQLite connection, as much of it as the store of a sweep needs. */
#include "bind/object.h"
#include "bind/os/lock.h"

#include <errno.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

enum { PATIENCE_MS = 50 }; /* for another process, before a statement fails as busy */

typedef struct {
    sqlite3 *connection;
    pid_t owner;
    bind_lock_file locks;
} database;

static const bind_class DATABASE;

static int database_close(lua_State *L) {
    database *db = bind_self(L, &DATABASE);
    if (!db->connection || db->owner != getpid()) return 0;
    /* A statement that an error cut short may own others, which go when it is reset. */
    sqlite3_stmt *statement = nullptr;
    while ((statement = sqlite3_next_stmt(db->connection, statement))) sqlite3_reset(statement);
    while ((statement = sqlite3_next_stmt(db->connection, nullptr))) sqlite3_finalize(statement);
    sqlite3_close(db->connection);
    db->connection = nullptr;
    bind_unlock_all(&db->locks);
    return 0;
}

static database *self(lua_State *L) {
    database *db = bind_self(L, &DATABASE);
    if (!db->connection || db->owner != getpid()) bind_fail(L, "the store is closed");
    return db;
}

/* Returns nil, the reason, and for some reasons a word: "busy", "damaged" or "foreign". */
static int push_failure(lua_State *L, const database *db) {
    const int code = sqlite3_errcode(db->connection), cause = sqlite3_system_errno(db->connection);
    const bool explained = cause && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN);
    const char *kind = nullptr;
    if (code == SQLITE_BUSY) kind = "busy";
    /* Our statements suit every store, so a plain error means that its tables have been spoilt. */
    if (code == SQLITE_CORRUPT || code == SQLITE_ERROR) kind = "damaged";
    if (code == SQLITE_NOTADB) kind = "foreign";
    lua_pushnil(L);
    lua_pushstring(L, explained ? strerror(cause) : sqlite3_errmsg(db->connection));
    lua_pushstring(L, kind);
    return 3;
}

/* Some file systems of clusters refuse every lock. This asks through SQLite's own descriptor, since
 * closing another would drop the locks of any other connection to the file. */
static bool has_locks(sqlite3 *connection) {
    sqlite3_file *file;
    sqlite3_file_control(connection, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    errno = 0;
    if (file->pMethods->xLock(file, SQLITE_LOCK_SHARED) == SQLITE_OK)
        file->pMethods->xUnlock(file, SQLITE_LOCK_NONE);
    return errno != ENOLCK && errno != ENOSYS && errno != EOPNOTSUPP;
}

/* Takes a path and "read", "write" or "create". Returns the connection, or nil and the reason. */
static int database_open(lua_State *L) {
    static const int FLAGS[] = {SQLITE_OPEN_READONLY, SQLITE_OPEN_READWRITE,
                                SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE};
    const char *path = bind_string(L, 1, "the store's name");
    const int mode =
        luaL_checkoption(L, 2, nullptr, (const char *const[]){"read", "write", "create", nullptr});
    path = lua_pushfstring(L, *path == '/' ? "%s" : "./%s", path); /* never a URI or ":memory:" */
    bind_host host = bind_host_for(L, "store");
    database *db = bind_new(&host, &DATABASE, sizeof *db);
    *db = (database){.owner = getpid(), .locks.descriptor = -1};
    if (sqlite3_open_v2(path, &db->connection, FLAGS[mode], nullptr) != SQLITE_OK)
        return push_failure(L, db);
    if (!has_locks(db->connection)) { /* a folder named PATH.lock then stands for the lock */
        sqlite3_close(db->connection);
        if (sqlite3_open_v2(path, &db->connection, FLAGS[mode], "unix-dotfile") != SQLITE_OK)
            return push_failure(L, db);
    }
    sqlite3_busy_timeout(db->connection, PATIENCE_MS);
    sqlite3_db_config(db->connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    sqlite3_db_config(db->connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
    return 1;
}

static int bind_value(lua_State *L, int index, sqlite3_stmt *statement, int position) {
    switch (lua_type(L, index)) {
    case LUA_TBOOLEAN: return sqlite3_bind_int(statement, position, lua_toboolean(L, index));
    case LUA_TNUMBER:
        if (lua_isinteger(L, index))
            return sqlite3_bind_int64(statement, position, lua_tointeger(L, index));
        return sqlite3_bind_double(statement, position, lua_tonumber(L, index));
    case LUA_TSTRING:
        return sqlite3_bind_text64(statement, position, lua_tostring(L, index),
                                   lua_rawlen(L, index), SQLITE_STATIC, SQLITE_UTF8);
    default: return sqlite3_bind_null(statement, position);
    }
}

static void push_value(lua_State *L, sqlite3_stmt *statement, int column) {
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_NULL: lua_pushnil(L); break;
    case SQLITE_INTEGER: lua_pushinteger(L, sqlite3_column_int64(statement, column)); break;
    case SQLITE_FLOAT: lua_pushnumber(L, sqlite3_column_double(statement, column)); break;
    default: {
        const char *bytes = sqlite3_column_blob(statement, column);
        lua_pushlstring(L, bytes, (size_t)sqlite3_column_bytes(statement, column));
    }
    }
}

/* Takes one statement and its values. Returns the rows, each a table by the columns' names, or what
 * push_failure does. */
static int database_run(lua_State *L) {
    const database *db = self(L);
    const char *sql = bind_string(L, 2, "a name in the store");
    const int values = lua_gettop(L) - 2;
    bind_kept(L, 1, sql);
    sqlite3_stmt *statement = lua_touserdata(L, -1);
    if (!statement) {
        if (sqlite3_prepare_v2(db->connection, sql, -1, &statement, nullptr) != SQLITE_OK)
            return push_failure(L, db);
        lua_pushlightuserdata(L, statement);
        bind_keep(L, 1, sql);
    }
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    for (int i = 1; i <= values; i++) {
        const int bound = bind_value(L, 2 + i, statement, i);
        if (bound == SQLITE_OK) continue;
        lua_pushnil(L);
        lua_pushstring(L, sqlite3_errstr(bound));
        return 2;
    }
    lua_newtable(L);
    int status = sqlite3_step(statement);
    for (lua_Integer row = 1; status == SQLITE_ROW; row++, status = sqlite3_step(statement)) {
        bind_poll(L);
        lua_createtable(L, 0, sqlite3_column_count(statement));
        for (int c = 0; c < sqlite3_column_count(statement); c++) {
            push_value(L, statement, c);
            lua_setfield(L, -2, sqlite3_column_name(statement, c));
        }
        lua_rawseti(L, -2, row);
    }
    const int results = status == SQLITE_DONE ? 1 : push_failure(L, db);
    sqlite3_reset(statement);
    return results;
}

/* The id of the row that the last statement added, or nothing if it changed none. */
static int database_added(lua_State *L) {
    const database *db = self(L);
    if (sqlite3_changes(db->connection) == 0) return 0;
    lua_pushinteger(L, sqlite3_last_insert_rowid(db->connection));
    return 1;
}

/* Takes a small number, and holds the lock of that number until the connection closes. Returns
 * false if another process holds it. */
static int database_lock(lua_State *L) {
    database *db = self(L);
    const int number = (int)bind_count(L, 2, "the lock", 0, 1 << 28);
    snprintf(db->locks.path, sizeof db->locks.path, "%s-lock",
             sqlite3_db_filename(db->connection, "main"));
    lua_pushboolean(L, bind_try_lock(&db->locks, number));
    return 1;
}

static const bind_class DATABASE = {
    .name = "store",
    .methods = (const luaL_Reg[]){{"run", database_run},
                                  {"added", database_added},
                                  {"lock", database_lock},
                                  {"close", database_close},
                                  {nullptr, nullptr}},
    .metamethods = (const luaL_Reg[]){{"__gc", database_close},
                                      {"__close", database_close},
                                      {nullptr, nullptr}},
};

void bind_open_database(lua_State *L) {
    bind_open_class(L, &DATABASE,
                    (const luaL_Reg[]){{"open_database", database_open}, {nullptr, nullptr}});
}
