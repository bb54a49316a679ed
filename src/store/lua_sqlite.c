#include "host/binding.h"
#include "store/database.h"

#define DATABASE "tcm.Database"
#define DATABASE_ERROR "tcm.DatabaseError"

// Its user value maps SQL to prepared statements.
typedef struct {
  sqlite3 *connection; // NULL once closed
} Database;

sqlite3 *check_database(lua_State *L, int index) {
  Database *database = luaL_checkudata(L, index, DATABASE);
  luaL_argcheck(L, database->connection, index, "the database is closed");
  return database->connection;
}

static int raise_error(lua_State *L, int code, const char *message) {
  lua_createtable(L, 0, 2);
  lua_pushinteger(L, code);
  lua_setfield(L, -2, "sqlite");
  lua_pushstring(L, message);
  lua_setfield(L, -2, "message");
  luaL_setmetatable(L, DATABASE_ERROR);
  return lua_error(L);
}

int raise_database_error(lua_State *L, sqlite3 *connection) {
  return raise_error(L, sqlite3_errcode(connection) & 0xff, sqlite3_errmsg(connection));
}

static int error_text(lua_State *L) {
  lua_getfield(L, 1, "message");
  return 1;
}

// Strings are bound as blobs, since paths and hashes are bytes. SQL can cast them.
static int bind_value(lua_State *L, sqlite3_stmt *statement, int parameter, int index) {
  size_t size;
  switch (lua_type(L, index)) {
    case LUA_TNIL: return sqlite3_bind_null(statement, parameter);
    case LUA_TBOOLEAN: return sqlite3_bind_int(statement, parameter, lua_toboolean(L, index));
    case LUA_TNUMBER:
      return lua_isinteger(L, index) ? sqlite3_bind_int64(statement, parameter, lua_tointeger(L, index))
                                     : sqlite3_bind_double(statement, parameter, lua_tonumber(L, index));
    default: {
      const char *bytes = luaL_checklstring(L, index, &size);
      return sqlite3_bind_blob64(statement, parameter, bytes, size, SQLITE_STATIC);
    }
  }
}

// The statement of a call `database:method(sql, ...)`, with its arguments bound.
static sqlite3_stmt *prepare(lua_State *L) {
  sqlite3 *connection = check_database(L, 1);
  const char *sql = luaL_checkstring(L, 2);
  lua_getiuservalue(L, 1, 1);
  lua_pushvalue(L, 2);
  lua_rawget(L, -2);
  sqlite3_stmt *statement = lua_touserdata(L, -1);
  if (!statement) {
    if (sqlite3_prepare_v2(connection, sql, -1, &statement, NULL) != SQLITE_OK) raise_database_error(L, connection);
    lua_pushvalue(L, 2);
    lua_pushlightuserdata(L, statement);
    lua_rawset(L, -4);
  }
  lua_pop(L, 2);
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
  for (int index = 3; index <= lua_gettop(L); index++)
    if (bind_value(L, statement, index - 2, index) != SQLITE_OK) raise_database_error(L, connection);
  return statement;
}

static bool step(lua_State *L, sqlite3_stmt *statement) {
  int status = sqlite3_step(statement);
  if (status == SQLITE_ROW) return true;
  sqlite3_reset(statement);
  if (status != SQLITE_DONE) raise_database_error(L, sqlite3_db_handle(statement));
  return false;
}

// SQLite checks a value only as it is written, so damage to a file can leave any type in any column.
static bool is_as_declared(sqlite3_stmt *statement, int column, int type) {
  const char *declared = sqlite3_column_decltype(statement, column);
  if (!declared) return true;
  if (type == SQLITE_BLOB || type == SQLITE_TEXT) return !strcmp(declared, "BLOB") || !strcmp(declared, "TEXT");
  if (type != SQLITE_NULL) return strcmp(declared, "BLOB") != 0;
  int required = 0;
  sqlite3_table_column_metadata(sqlite3_db_handle(statement), NULL, sqlite3_column_table_name(statement, column),
                                sqlite3_column_origin_name(statement, column), NULL, NULL, &required, NULL, NULL);
  return !required;
}

static void push_column(lua_State *L, sqlite3_stmt *statement, int column) {
  int type = sqlite3_column_type(statement, column);
  if (!is_as_declared(statement, column, type)) raise_error(L, SQLITE_CORRUPT, "a value is of the wrong type");
  switch (type) {
    case SQLITE_NULL: lua_pushnil(L); break;
    case SQLITE_INTEGER: lua_pushinteger(L, sqlite3_column_int64(statement, column)); break;
    case SQLITE_FLOAT: lua_pushnumber(L, sqlite3_column_double(statement, column)); break;
    default: {
      const char *bytes = sqlite3_column_blob(statement, column);
      lua_pushlstring(L, bytes, sqlite3_column_bytes(statement, column));
    }
  }
}

static int get(lua_State *L) {
  sqlite3_stmt *statement = prepare(L);
  if (!step(L, statement)) return 0;
  int columns = sqlite3_column_count(statement);
  luaL_checkstack(L, columns, NULL);
  for (int column = 0; column < columns; column++) push_column(L, statement, column);
  // A write outside a transaction commits here.
  if (sqlite3_reset(statement) != SQLITE_OK) return raise_database_error(L, sqlite3_db_handle(statement));
  return columns;
}

static int rows(lua_State *L) {
  sqlite3_stmt *statement = prepare(L);
  int columns = sqlite3_column_count(statement), names = lua_gettop(L) + 1;
  luaL_checkstack(L, columns + 4, NULL);
  for (int column = 0; column < columns; column++) lua_pushstring(L, sqlite3_column_name(statement, column));
  lua_newtable(L);
  for (lua_Integer count = 1; step(L, statement); count++) {
    lua_createtable(L, 0, columns);
    for (int column = 0; column < columns; column++) {
      lua_pushvalue(L, names + column);
      push_column(L, statement, column);
      lua_rawset(L, -3);
    }
    lua_rawseti(L, -2, count);
  }
  return 1;
}

static int run(lua_State *L) {
  sqlite3_stmt *statement = prepare(L);
  while (step(L, statement)) continue;
  lua_pushinteger(L, sqlite3_last_insert_rowid(sqlite3_db_handle(statement)));
  return 1;
}

static int script(lua_State *L) {
  sqlite3 *connection = check_database(L, 1);
  if (sqlite3_exec(connection, luaL_checkstring(L, 2), NULL, NULL, NULL) != SQLITE_OK)
    return raise_database_error(L, connection);
  return 0;
}

static int close_database(lua_State *L) {
  Database *database = luaL_checkudata(L, 1, DATABASE);
  if (!database->connection) return 0;
  for (sqlite3_stmt *statement; (statement = sqlite3_next_stmt(database->connection, NULL));)
    sqlite3_finalize(statement);
  sqlite3_close(database->connection);
  database->connection = NULL;
  return 0;
}

static int open_database(lua_State *L) {
  static const char *const modes[] = {"write", "read", NULL};
  static const int flags[] = {SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, SQLITE_OPEN_READONLY};
  const char *path = luaL_checkstring(L, 1);
  int mode = luaL_checkoption(L, 2, "write", modes);
  Database *database = new_object(L, DATABASE, sizeof *database);
  lua_newtable(L);
  lua_setiuservalue(L, -2, 1);
  if (sqlite3_open_v2(path, &database->connection, flags[mode], NULL) != SQLITE_OK)
    return raise_database_error(L, database->connection);
  return 1;
}

static int open_image(lua_State *L) {
  size_t size;
  const char *bytes = luaL_checklstring(L, 1, &size);
  lua_pushcfunction(L, open_database);
  lua_pushliteral(L, ":memory:");
  lua_call(L, 1, 1);
  sqlite3 *connection = ((Database *)lua_touserdata(L, -1))->connection;
  unsigned char *copy = sqlite3_malloc64(size + 1);
  if (!copy) return luaL_error(L, "out of memory");
  memcpy(copy, bytes, size);
  unsigned flags = SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_READONLY;
  if (sqlite3_deserialize(connection, "main", copy, (sqlite3_int64)size, (sqlite3_int64)size, flags) != SQLITE_OK)
    return raise_database_error(L, connection);
  return 1;
}

int luaopen_tcm_host_sqlite(lua_State *L) {
  static const luaL_Reg methods[] = {{"get", get},
                                     {"rows", rows},
                                     {"run", run},
                                     {"script", script},
                                     {"close", close_database},
                                     {"__close", close_database},
                                     {"__gc", close_database},
                                     {0}};
  static const luaL_Reg error_methods[] = {{"__tostring", error_text}, {0}};
  static const luaL_Reg functions[] = {{"open", open_database}, {"open_image", open_image}, {0}};
  // Only the main thread uses SQLite, so its locks and its counting of memory are time lost.
  sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  define_class(L, DATABASE, methods);
  define_class(L, DATABASE_ERROR, error_methods);
  luaL_newlib(L, functions);
  return 1;
}
