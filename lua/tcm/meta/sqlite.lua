---@meta tcm.host.sqlite
-- Statements are prepared once. Strings are bound as blobs: write `CAST(? AS TEXT)` for text.
-- Failures raise a DatabaseError.
local sqlite = {}

---@class DatabaseError
---@field sqlite integer SQLite's primary result code
---@field message string

---@class Database
local Database = {}

---@param path string
---@param mode? "write"|"read"
---@return Database
function sqlite.open(path, mode) end

---A database to read, from the bytes of its file.
---@param bytes string
---@return Database
function sqlite.open_image(bytes) end

---The columns of the first row, or nothing.
---@param sql string
---@param ... any
---@return any ...
function Database:get(sql, ...) end

---All rows, each by its columns' names.
---@param sql string
---@param ... any
---@return table[]
function Database:rows(sql, ...) end

---@param sql string
---@param ... any
---@return integer rowid of the last insert
function Database:run(sql, ...) end

---Runs several statements.
---@param sql string
function Database:script(sql) end

function Database:close() end

return sqlite
