-- Keeps the state folder bounded. It works only while no other tcm has the store open.
local files = require("tcm.files")
local ids = require("tcm.host.ids")
local lists = require("tcm.lists")
local schema = require("tcm.store.schema")
local stores = require("tcm.store")
local tcm = require("tcm")
local uv = require("luv")

local gc = {}

local HOUR_MS = 60 * 60 * 1000
local DAY_MS = 24 * HOUR_MS
-- A test that no checkout has may be on a branch that is not checked out today.
local GONE_AFTER_MS = 7 * DAY_MS
-- Growth that is not worth a look before the daily one.
local SLACK_BYTES = 4 << 20
local MOST_BYTES_A_STAMP = 256

---@param db Database
---@return integer
local function bytes_in_use(db)
  return (db:get("PRAGMA page_count") - db:get("PRAGMA freelist_count")) * db:get("PRAGMA page_size")
end

---@param db Database
---@param root string
---@param unused_since integer
local function drop_gone_tests(db, root, unused_since)
  local roots = { root }
  for _, row in ipairs(db:rows("SELECT root FROM checkouts")) do
    if files.type(row.root) then
      table.insert(roots, row.root)
    else
      db:run("DELETE FROM checkouts WHERE root = ?", row.root)
    end
  end
  local sql =
    "SELECT test, file FROM histories WHERE ended <= ?1 AND test NOT IN (SELECT test FROM runs WHERE used > ?1)"
  for _, row in ipairs(db:rows(sql, unused_since)) do
    if not lists.find(roots, function(folder) return files.type(folder .. "/" .. row.file) end) then
      db:run("DELETE FROM runs WHERE test = ?", row.test)
      db:run("DELETE FROM histories WHERE test = ?", row.test)
    end
  end
end

---Deletes the rows of a table that none of the packed sets which `sql` selects has in it.
---@param db Database
---@param table_name string
---@param sql string gives the first `(key, set)` whose key is above its parameter
local function sweep(db, table_name, sql)
  local live, key, packed = {}, db:get(sql, 0)
  while key do
    for _, id in ipairs(ids.unpack(packed) or {}) do
      live[id >> 6] = (live[id >> 6] or 0) | 1 << (id & 63)
    end
    key, packed = db:get(sql, key)
  end
  local delete = ("DELETE FROM %s WHERE id = ?"):format(table_name)
  for id = 1, db:get(("SELECT coalesce(max(id), 0) FROM %s"):format(table_name)) do
    if (live[id >> 6] or 0) & 1 << (id & 63) == 0 then db:run(delete, id) end
  end
end

---@param db Database
local function drop_unreferenced(db)
  sweep(db, "dependencies", "SELECT run, dependencies FROM bodies WHERE run > ? ORDER BY run")
  sweep(db, "answers", "SELECT id, answers FROM dependencies WHERE id > ? AND answers NOT NULL ORDER BY id")
  sweep(db, "subjects", "SELECT id, subjects FROM runs WHERE id > ? ORDER BY id")
end

---@param db Database
---@param root string
---@param gone_after_ms integer
local function trim_rows(db, root, gone_after_ms)
  local now = stores.now()
  local oldest = now - tcm.rules.STORE_DAYS * DAY_MS
  db:run("DELETE FROM runs WHERE format != ? OR used < ?", schema.KEPT_RUN_FORMAT, oldest)
  db:run("DELETE FROM histories WHERE ended < ? AND test NOT IN (SELECT test FROM runs)", oldest)
  db:run("DELETE FROM memos WHERE made < ?", oldest)
  drop_gone_tests(db, root, now - gone_after_ms)
  drop_unreferenced(db)
  while bytes_in_use(db) > tcm.rules.STORE_MIB << 20 and db:get("SELECT 1 FROM runs UNION ALL SELECT 1 FROM memos") do
    db:run("DELETE FROM memos")
    if bytes_in_use(db) <= tcm.rules.STORE_MIB << 20 then break end
    db:run("DELETE FROM runs WHERE id IN (SELECT id FROM runs ORDER BY used LIMIT (SELECT count(*) / 4 + 1 FROM runs))")
    drop_unreferenced(db)
  end
end

---@param store Store
local function note_trimmed(store)
  local bytes = store:read(bytes_in_use) or 0
  store:set("gc", string.pack("<i8i8", stores.now(), bytes))
end

---@param folder string
---@return integer removed
local function trim_made(folder)
  local removed, now = 0, stores.now()
  for name in files.list(folder) do
    local stat = uv.fs_lstat(folder .. "/" .. name)
    -- With no other tcm at work, a draft is what a killed one left.
    if stat and (name:find("^draft") or stat.mtime.sec * 1000 < now - tcm.rules.STORE_DAYS * DAY_MS) then
      files.remove(folder .. "/" .. name)
      removed = removed + 1
    end
  end
  return removed
end

---The cache of stamps never forgets a path, so one that has outgrown the subjects starts anew.
---@param db Database
---@param folder string
local function trim_stamps(db, folder)
  local needed = db:get("SELECT (SELECT count(*) FROM subjects) * (SELECT count(*) FROM checkouts)")
  for name in files.list(folder) do
    local stat = name:find("^stamps") and uv.fs_stat(folder .. "/" .. name)
    if stat and (name ~= "stamps" or stat.size > SLACK_BYTES + needed * MOST_BYTES_A_STAMP) then
      files.remove(folder .. "/" .. name)
    end
  end
end

---@class Trimmed
---@field runs integer dropped
---@field folders integer removed
---@field bytes integer the store's size now

---@param codebase Codebase
---@param gone_after_ms? integer how long a test that no checkout has may have been unused
---@return Trimmed? trimmed nil if another tcm has the store open
function gc.run(codebase, gone_after_ms)
  local connection = codebase.store.connection
  connection:flush()
  if not connection:claim() then return nil end
  local function count_runs()
    return connection:read(function(db) return db:get("SELECT count(*) FROM runs") end) or 0
  end
  local before = count_runs()
  local folders = trim_made(codebase.state_dir .. "/made") -- First, since deleting rows takes room.
  connection:write(function(db) trim_rows(db, codebase.root, gone_after_ms or GONE_AFTER_MS) end)
  connection:flush()
  connection:compact()
  note_trimmed(codebase.store)
  connection:read(trim_stamps, codebase.state_dir)
  local stat = uv.fs_stat(connection.file)
  return {
    runs = before - count_runs(),
    folders = folders,
    bytes = stat and stat.size or 0,
  }
end

---Trims the store once a day, and whenever it has doubled or passed its limit.
---@param codebase Codebase
function gc.when_due(codebase)
  codebase.store:add_checkout(codebase.root)
  local last, bytes = codebase.store:get("gc"), codebase.store:read(bytes_in_use) or 0
  if not last then return note_trimmed(codebase.store) end
  local time, bytes_then = string.unpack("<i8i8", last)
  local has_outgrown = bytes > math.min(bytes_then * 2 + SLACK_BYTES, tcm.rules.STORE_MIB << 20)
  if has_outgrown or stores.now() - time > DAY_MS then gc.run(codebase) end
end

return gc
