// An SQLite connection as Lua holds it, for the C code that reads rows in bulk.
#pragma once

#include <lauxlib.h>
#include <sqlite3.h>

// The open connection at `index`.
sqlite3 *check_database(lua_State *L, int index);

// Raises the connection's last error as `{ sqlite = code, message = text }`.
int raise_database_error(lua_State *L, sqlite3 *connection);
