-- What tcm remembers about a codebase, for all its worktrees. It knows runs only by name.
local assets = require("tcm.host.assets")
local connection = require("tcm.store.connection")
local hash = require("tcm.host.hash")
local lists = require("tcm.lists")
local refuted = require("tcm.store.refuted")
local schema = require("tcm.store.schema")
local uv = require("luv")

local store = {}

local FORMAT = schema.KEPT_RUN_FORMAT
local WITNESS_BYTES, MAX_WITNESSES, CHECKSUM_BYTES = 16, 8, 16

---A kept run without its dependencies.
---@class RunHeader
---@field id integer
---@field test string
---@field recipe string
---@field used integer when it was made or last preferred to a newer one, in ms since 1970
---@field ms number
---@field idle boolean
---@field subjects string packed ids
---@field witnesses string hashes of its subjects' stamps, under each of which it is known to hold

---How a test ended last time, whether or not it was kept.
---@class History
---@field ms number
---@field failed boolean
---@field unkept? string why its pass was not kept
---@field counted? integer the sum of V8's counts
---@field depth? string of the coverage

---@class Store
---@field connection Connection
---@field has_grown? boolean
---@field private hidden? table<string, true> the marks of refuted tests whose runs are still there
---@field private memos table<string, string> those that wait to be written
local Store = {}
Store.__index = Store

---@param folder string
---@return Store
function store.open(folder)
  local opened = connection.open(folder)
  return setmetatable({ connection = opened, memos = {}, hidden = refuted.settle(opened) }, Store)
end

---@return integer ms since 1970
function store.now()
  local seconds, microseconds = uv.gettimeofday()
  return seconds * 1000 + microseconds // 1000
end

function Store:close() self.connection:close() end

function Store:flush() self.connection:flush() end

---Calls `work` in one transaction, after the waiting writes. It must not wait. On a fault it returns nothing.
---@param work fun(db: Database, ...): ...
---@param ... any
---@return any ...
function Store:read(work, ...)
  self.connection:flush()
  return self.connection:read(work, ...)
end

---@private
---@param sql string
---@param ... any
function Store:write(sql, ...)
  local values = table.pack(...)
  self.connection:write(function(db) db:run(sql, table.unpack(values, 1, values.n)) end)
end

local RUNS = [[
  SELECT id, test, recipe, used, ms, idle, subjects, witnesses FROM runs
  WHERE test = ? AND format = ? ORDER BY used DESC, id DESC LIMIT ?]]

---@param db Database
---@param name string
---@param most? integer
---@return RunHeader[]
local function read_runs(db, name, most)
  local runs = db:rows(RUNS, name, FORMAT, most or -1)
  for _, run in ipairs(runs) do
    run.idle = run.idle == 1
  end
  return runs
end

---The kept runs of a name, newest first.
---@param name string
---@param most? integer
---@return RunHeader[]
function Store:runs(name, most)
  if self.hidden and self.hidden[refuted.mark_of(name)] then return {} end
  return self:read(read_runs, name, most) or {}
end

---The names of the tests that have a kept run.
---@return string[]
function Store:tests()
  local sql = "SELECT DISTINCT test FROM runs JOIN histories USING (test) WHERE format = ? ORDER BY test"
  return lists.map(self:read(function(db) return db:rows(sql, FORMAT) end) or {}, function(row) return row.test end)
end

---@param id integer
---@return KeptRun?
function Store:load(id)
  return self:read(function(db)
    local sql = "SELECT recipe, ms, idle, dependencies, output FROM runs JOIN bodies ON run = id WHERE id = ?"
    local recipe, ms, idle, packed, output = db:get(sql, id)
    local all = packed and require("tcm.store.rows").dependencies(self.connection, packed)
    return all and { recipe = recipe, ms = ms, idle = idle == 1, dependencies = all, output = output }
  end)
end

---@param id integer
---@return string?
function Store:output(id)
  return self:read(function(db) return db:get("SELECT output FROM bodies WHERE run = ?", id) end)
end

local ADD_RUN =
  "INSERT INTO runs (test, format, recipe, used, ms, idle, subjects, witnesses) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"

---Keeps a run, in place of any with the very same subjects and stamps.
---@param name string
---@param run KeptRun
---@param used? integer its place among the others; by default the newest
function Store:add(name, run, used)
  self.has_grown = true
  used = used or store.now()
  self.connection:write(function(db)
    local packed, subjects, witness = require("tcm.store.rows").add_dependencies(self.connection, run.dependencies)
    local same = "DELETE FROM runs WHERE test = ? AND recipe = ? AND subjects = ? AND substr(witnesses, 1, ?) = ?"
    db:run(same, name, run.recipe, subjects, WITNESS_BYTES, witness)
    local id = db:run(ADD_RUN, name, FORMAT, run.recipe, used, run.ms, run.idle, subjects, witness)
    db:run("INSERT INTO bodies (run, dependencies, output) VALUES (?, ?, ?)", id, packed, run.output)
  end)
end

---Drops all but the newest runs of a name, and those of another format.
---@param name string
---@param most integer
function Store:trim(name, most)
  local newest = "SELECT id FROM runs WHERE test = ?1 AND format = ?2 ORDER BY used DESC, id DESC LIMIT ?3"
  self:write(("DELETE FROM runs WHERE test = ?1 AND id NOT IN (%s)"):format(newest), name, FORMAT, most)
end

---@param run RunHeader
function Store:drop(run) self:write("DELETE FROM runs WHERE id = ? AND test = ?", run.id, run.test) end

---Follows the drops for a failure. If the store may have missed one, no run of that name counts any more.
---@param name string
function Store:confirm_drops(name)
  self:flush()
  if not self.connection.faulty then return end
  refuted.add(self.connection, name)
  self.hidden = lists.merge(self.hidden, { [refuted.mark_of(name)] = true })
end

---Makes a run the newest of its name.
---@param run RunHeader
function Store:touch(run)
  self:write("UPDATE runs SET used = ? WHERE id = ? AND test = ?", store.now(), run.id, run.test)
end

---@param run RunHeader
---@param witness? string
---@return boolean
function store.is_witnessed(run, witness) return witness ~= nil and run.witnesses:find(witness, 1, true) ~= nil end

---Remembers one more state of its subjects under which a run holds. The state that it was made in stays first.
---@param run RunHeader
---@param witness string
function Store:add_witness(run, witness)
  local later = run.witnesses:sub(WITNESS_BYTES + 1, (MAX_WITNESSES - 1) * WITNESS_BYTES)
  run.witnesses = run.witnesses:sub(1, WITNESS_BYTES) .. witness .. later
  self:write("UPDATE runs SET witnesses = ? WHERE id = ? AND subjects = ?", run.witnesses, run.id, run.subjects)
end

---@param name string
---@return History?
function Store:history(name)
  return self:read(function(db)
    local ms, failed, unkept, counted, depth =
      db:get("SELECT ms, failed, unkept, counted, depth FROM histories WHERE test = ?", name)
    return ms and { ms = ms, failed = failed == 1, unkept = unkept, counted = counted, depth = depth }
  end)
end

---@param test Test
---@param history History
function Store:set_history(test, history)
  local sql =
    "REPLACE INTO histories (test, file, ended, ms, failed, unkept, counted, depth) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
  self:write(
    sql,
    test.name,
    test.file,
    store.now(),
    history.ms,
    history.failed,
    history.unkept,
    history.counted,
    history.depth
  )
end

---All the paths that kept runs depend on.
---@return { kind: string, name: string }[]
function Store:paths()
  local sql = "SELECT kind, name FROM subjects WHERE CAST(kind AS TEXT) IN ('content', 'type', 'stat', 'listing')"
  return self:read(function(db) return db:rows(sql) end) or {}
end

---Callers decode what they get back, and trust it. So each value follows a checksum.
---@param key string
---@param value string
---@return string
local function with_checksum(key, value) return hash.of(key, value) .. value end

---@param db Database
---@param sql string
---@param key string
---@return string? value nil if it is damaged
local function read_checked(db, sql, key)
  local stored = db:get(sql, key)
  local value = stored and stored:sub(CHECKSUM_BYTES + 1)
  return stored and hash.of(key, value) == stored:sub(1, CHECKSUM_BYTES) and value or nil
end

---What `make` returns, made once for a key that says all that it depends on, and for this build of tcm.
---@param key string
---@param make fun(): string?
---@return string?
function Store:memo(key, make)
  key = hash.of(assets.digest, key)
  local known = self.memos[key] or self.connection:read(read_checked, "SELECT value FROM memos WHERE key = ?", key)
  if known then return known end
  local value = make()
  if not value then return nil end
  self.memos[key] = value
  self.connection:write(function(db)
    self.memos[key] = nil
    db:run("REPLACE INTO memos (key, made, value) VALUES (?, ?, ?)", key, store.now(), with_checksum(key, value))
  end)
  return value
end

---@param key string
---@return string?
function Store:get(key) return self:read(read_checked, "SELECT value FROM notes WHERE key = ?", key) end

---@param key string
---@param value string
function Store:set(key, value)
  self:write("REPLACE INTO notes (key, value) VALUES (?, ?)", key, with_checksum(key, value))
end

---Remembers a checkout, whose tests are not gone while it has them.
---@param root string
function Store:add_checkout(root) self:write("INSERT OR IGNORE INTO checkouts (root) VALUES (?)", root) end

return store
