-- A packed codebase.sqlite: its files in SQLite's standard `sqlar` table, and its definitions by name and hash.
local contents = require("tcm.pack.contents")
local errors = require("tcm.errors")
local files = require("tcm.files")
local hash = require("tcm.host.hash")
local made = require("tcm.made")
local sqlite = require("tcm.host.sqlite")

local database = {}

local REGULAR_FILE, FILE_TYPE = tonumber("100000", 8), tonumber("170000", 8)

-- It is written in a draft that nothing else can see, so it needs no journal.
local SCHEMA = [[
  PRAGMA journal_mode = OFF;
  PRAGMA synchronous = OFF;
  BEGIN;
  CREATE TABLE sqlar(name TEXT PRIMARY KEY, mode INT, mtime INT, sz INT, data BLOB);
  CREATE TABLE definitions(name TEXT NOT NULL, hash TEXT NOT NULL);
  CREATE INDEX definitions_by_name ON definitions(name);]]

---Runs `work`, and hands what SQLite refuses to `refused`.
---@param refused fun(message: string)
---@param work fun()
local function guarded(refused, work)
  local ok, problem = xpcall(work, errors.with_stack)
  if type(problem) == "table" and problem.sqlite then refused(problem.message) end
  if not ok then error(problem, 0) end
end

---@param db Database
---@param packed PackedFile
---@param bytes string
local function insert(db, packed, bytes)
  db:run(
    "INSERT INTO sqlar VALUES (CAST(? AS TEXT), ?, ?, ?, ?)",
    packed.name,
    REGULAR_FILE | packed.mode,
    made.MTIME,
    #bytes,
    bytes
  )
  if not packed.name:find("%.[cm]?js$") or ("/" .. packed.name):find("/node_modules/", 1, true) then return end
  for _, definition in ipairs(require("tcm.code").definitions(bytes)) do
    local name = packed.name .. "#" .. definition.name
    db:run("INSERT INTO definitions VALUES (CAST(? AS TEXT), CAST(? AS TEXT))", name, hash.hex(definition.hash))
  end
end

---Packs files, once for their contents.
---@param codebase Codebase
---@param packed PackedFile[]
---@return string folder that holds codebase.sqlite
function database.make(codebase, packed)
  local key = hash.of("database", require("tcm.host.assets").version, contents.hash(packed))
  return made.folder(codebase.state_dir, key, function(draft)
    guarded(function(message) made.check(nil, message) end, function()
      local db <close> = sqlite.open(draft .. "/codebase.sqlite")
      db:script(SCHEMA)
      for _, each in ipairs(packed) do
        insert(db, each, contents.read(codebase, each))
      end
      db:script("COMMIT")
    end)
  end)
end

---@param file string
---@return boolean
function database.is_one(file)
  local handle <close> = io.open(file, "rb")
  return handle ~= nil and handle:read(16) == "SQLite format 3\0"
end

---Unpacks a codebase.sqlite, once for its content.
---@param state_dir string
---@param file string
---@param home string the folder whose installed dependencies it gets
---@return string folder
function database.unpack(state_dir, file, home)
  -- Read each time, and not stamped: a test that runs a packed app depends on it because tcm is seen to read it.
  local bytes, message = files.read(file)
  if not bytes then return errors.mistake("can't read %s", message) end
  return require("tcm.pack.unpack").once(state_dir, hash.of(bytes), file, home, function(into)
    guarded(function(refusal) into:check(nil, refusal) end, function()
      local db <close> = sqlite.open_image(bytes)
      if db:get("SELECT type FROM sqlite_schema WHERE name = 'sqlar'") ~= "table" then
        into:check(nil, "it has no sqlar table")
      end
      local query =
        [[SELECT CAST(name AS TEXT) AS name, CAST(mode AS INT) AS mode, sz, CAST(ifnull(data, '') AS BLOB) AS data
        FROM sqlar WHERE name NOT NULL AND mode & ? = ?]]
      for _, row in ipairs(db:rows(query, FILE_TYPE, REGULAR_FILE)) do
        if row.sz ~= #row.data then into:check(nil, ("%q is compressed or damaged"):format(row.name)) end
        into:add(row.name, row.mode, row.data)
      end
    end)
  end)
end

return database
