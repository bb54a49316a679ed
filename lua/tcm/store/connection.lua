-- The connection to codebase.sqlite. The store is only a saving, so a fault here costs a warning and nothing else:
-- a read gives nothing, and a write is lost.
local errors = require("tcm.errors")
local events = require("tcm.events")
local locks = require("tcm.host.locks")
local schema = require("tcm.store.schema")
local sqlite = require("tcm.host.sqlite")
local uv = require("luv")

local connection = {}

local LOCK_WAIT_MS = 5000
-- Writes share a transaction, since each commit waits for the disk.
local WRITE_DELAY_MS = 1000
local SQLITE_ERROR, SQLITE_BUSY, SQLITE_CORRUPT, SQLITE_CONSTRAINT, SQLITE_NOTADB = 1, 5, 11, 19, 26
local DAMAGE = { [SQLITE_ERROR] = true, [SQLITE_CORRUPT] = true, [SQLITE_CONSTRAINT] = true, [SQLITE_NOTADB] = true }

---@class Connection
---@field folder string
---@field file string
---@field faulty? boolean a read or a write has been lost
---@field db Database
---@field known table<string, any> what is remembered about `db`'s rows; emptied when that may no longer be so
---@field package lock? integer
---@field package queue fun(db: Database)[]
---@field package timer? uv.uv_timer_t
---@field package depth integer of transactions
local Connection = {}
Connection.__index = Connection

---@param file string
---@return Database
local function open_database(file)
  local db = sqlite.open(file)
  db:script(("PRAGMA busy_timeout = %d; PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY"):format(LOCK_WAIT_MS))
  db:script("PRAGMA mmap_size = 33554432; PRAGMA cache_size = -65536")
  local version = db:get("PRAGMA user_version")
  if version == 0 then
    db:script("BEGIN IMMEDIATE")
    if db:get("PRAGMA user_version") == 0 then
      db:script(schema.TABLES .. "PRAGMA user_version = " .. schema.VERSION)
    end
    db:script("COMMIT")
  elseif version ~= schema.VERSION then
    db:close()
    error { sqlite = 0, message = "it was written by a newer tcm" }
  end
  return db
end

---@package
---@param problem DatabaseError
function Connection:recover(problem)
  self.known = {}
  if self.db then pcall(self.db.script, self.db, "ROLLBACK") end
  local damaged = DAMAGE[problem.sqlite] and uv.fs_unlink(self.file)
  if not self.faulty then
    local outcome = damaged and "is damaged (%s), so it starts anew" or "can't be used (%s), so results may not be kept"
    events.warning("the store %s " .. outcome, self.file, problem.message)
  end
  self.faulty = true
  if self.db and not damaged then
    -- One long wait for a lock is enough.
    if problem.sqlite == SQLITE_BUSY then self.db:script("PRAGMA busy_timeout = 0") end
    return
  end
  if self.db then self.db:close() end
  local opened, db = false, nil
  if damaged then
    uv.fs_unlink(self.file .. "-journal")
    opened, db = pcall(open_database, self.file)
  end
  self.db = opened and db or open_database(":memory:")
end

---@package
---@param ok boolean
---@param ... any
---@return any ...
function Connection:results_or_recover(ok, ...)
  self.depth = 0
  if ok then return ... end
  local problem = ...
  if type(problem) == "table" and problem.sqlite then return self:recover(problem) end
  if self.db then pcall(self.db.script, self.db, "ROLLBACK") end
  self.known = {}
  error(problem, 0)
end

---@param db Database
---@param ... any
---@return any ...
local function commit(db, ...)
  db:run("COMMIT")
  return ...
end

---@package
---@param begin string
---@param work fun(db: Database, ...): ...
---@param ... any
---@return any ...
function Connection:transaction(begin, work, ...)
  if self.depth > 0 then return work(self.db, ...) end
  self.depth = 1
  return self:results_or_recover(xpcall(function(...)
    self.db:run(begin)
    return commit(self.db, work(self.db, ...))
  end, errors.with_stack, ...))
end

---Calls `work` in a transaction, in which it must not wait. Returns its results, or nothing on a fault.
---@param work fun(db: Database, ...): ...
---@param ... any
---@return any ...
function Connection:read(work, ...) return self:transaction("BEGIN", work, ...) end

---Calls `work` soon, in a transaction with other writes.
---@param work fun(db: Database)
function Connection:write(work)
  table.insert(self.queue, work)
  if #self.queue > 1 then return end
  self.timer = self.timer or assert(uv.new_timer())
  self.timer:start(WRITE_DELAY_MS, 0, function() self:flush() end)
  self.timer:unref()
end

---Makes the waiting writes now.
function Connection:flush()
  local queue = self.queue
  if #queue == 0 or self.depth > 0 then return end
  self.queue = {}
  local function write_all(db)
    for _, work in ipairs(queue) do
      work(db)
    end
  end
  local before = self.db
  self:transaction("BEGIN IMMEDIATE", write_all)
  if self.db ~= before then self:transaction("BEGIN IMMEDIATE", write_all) end
end

---Whether no other process has the store open. If so, none opens it until this one closes it.
---@return boolean
function Connection:claim() return self.lock ~= nil and locks.take(self.lock, 0) == true end

---Gives the space of deleted rows back, and forgets their ids. Claim the store first.
function Connection:compact()
  self.known = {}
  self:results_or_recover(pcall(self.db.script, self.db, "VACUUM"))
end

function Connection:close()
  self:flush()
  self.db:close()
  if self.timer then self.timer:close() end
  if self.lock then uv.fs_close(self.lock) end
  self.timer, self.lock = nil, nil
end

---Says that the state folder is in use, so that nothing is removed from under this process.
---@param folder string
---@return integer? fd
---@return boolean granted
local function share_lock(folder)
  local fd = uv.fs_open(folder .. "/lock", "a+", tonumber("600", 8))
  for _ = 1, LOCK_WAIT_MS // 10 do
    if not fd or locks.share(fd, 0) ~= false then return fd, true end
    uv.sleep(10)
  end
  return fd, false
end

---@param folder string
---@return Connection
function connection.open(folder)
  local file = folder .. "/codebase.sqlite"
  local self = setmetatable({ folder = folder, file = file, known = {}, queue = {}, depth = 0 }, Connection)
  local granted
  self.lock, granted = share_lock(folder)
  self:results_or_recover(pcall(function()
    if not granted then error { sqlite = SQLITE_BUSY, message = "it is being trimmed" } end
    self.db = open_database(self.file)
  end))
  return self
end

return connection
