-- Kept runs that machines share, over Bazel's HTTP cache protocol. What is fetched here is only a claim: the
-- caller checks it against the local files, like a run from its own store.
local Server = require("tcm.cache.server")
local async = require("tcm.async")
local entry = require("tcm.cache.entry")
local hash = require("tcm.host.hash")
local lists = require("tcm.lists")
local process = require("tcm.process")
local schema = require("tcm.store.schema")
local tcm = require("tcm")
local uv = require("luv")

local cache = {}

local READING_SHARE = 0.8 -- of the allowance of time; the rest is for the last writes
local MOST_FETCHED_BYTES = 512 << 20

local server = Server.new()

---@type Task[]
local writes = {}

---@type table<Plan, string>
local plan_keys = setmetatable({}, { __mode = "k" })

---What a test depends on is known only after it ran, so the key says only which test it is, and on what it runs.
---@param codebase Codebase
---@param test Test
---@return string
local function key_of(codebase, test)
  local plan = test.plan
  if not plan_keys[plan] then
    local node, system = process.which("node", plan.env.PATH), uv.os_uname()
    local project = type(codebase.manifest.name) == "string" and codebase.manifest.name or ""
    local format = entry.FORMAT .. "." .. schema.KEPT_RUN_FORMAT
    local node_stamp = node and codebase.world:stamp("content", node) or ""
    plan_keys[plan] = hash.of(format, project, system.sysname, system.machine, node_stamp, plan.recipe)
  end
  return hash.hex(hash.sha256(plan_keys[plan] .. test.name))
end

---@param key string
---@param body string|false|nil
---@return PackedRun[]
local function runs_in(key, body)
  local runs = body and entry.decode(key, body)
  if body and not runs then server:warn("an entry is damaged, or is not tcm's") end
  return runs or {}
end

---A run that does not depend on its test's own file would hold for anything.
---@param run KeptRun?
---@param test Test
---@return boolean
local function is_plausible(run, test)
  return run ~= nil and lists.find(run.dependencies, function(each) return each.name == test.file end) ~= nil
end

---The runs that other machines have kept, newest first. They share the tables of equal dependencies.
---@param codebase Codebase
---@param tests Test[]
---@return table<Test, KeptRun[]>
function cache.fetch(codebase, tests)
  if not server:is_usable() then return {} end
  local keys, bodies, size = lists.map(tests, function(test) return key_of(codebase, test) end), {}, 0
  local function download(key)
    bodies[key] = server:get(key)
    size = size + #(bodies[key] or "")
    if size > MOST_FETCHED_BYTES then server:give_up(("it sent more than %d MiB"):format(MOST_FETCHED_BYTES >> 20)) end
  end
  server:wait_for(lists.map(keys, function(key) return async.spawn(download, key) end), READING_SHARE)

  local fetched, known = {}, {}
  for index, test in ipairs(tests) do
    local key = keys[index]
    local runs = lists.map(runs_in(key, bodies[key]), function(packed)
      local run = entry.unpack(packed, known)
      if is_plausible(run, test) then return run end
      server:warn("an entry holds a malformed run")
    end)
    fetched[test], bodies[key] = runs[1] and runs, nil
  end
  return fetched
end

---@return boolean
local function may_write() return os.getenv("TCM_CACHE_WRITE") == "1" and server:is_usable() end

---Changes an entry in the background. It is read just before, to lose little of what others have written meanwhile.
---@param key string
---@param change fun(runs: PackedRun[]): PackedRun[]? nil leaves it
local function update(key, change)
  writes[#writes + 1] = async.spawn(function()
    local body = server:get(key)
    local runs = body ~= nil and change(runs_in(key, body))
    if not runs then return end
    local message = entry.encode(key, runs)
    while #message > entry.MOST_BYTES - entry.SERVER_BYTES do
      table.remove(runs)
      message = entry.encode(key, runs)
    end
    server:put(key, message)
  end)
end

---Starts to share a pass.
---@param codebase Codebase
---@param test Test
---@param run KeptRun
function cache.publish(codebase, test, run)
  if not may_write() or run.idle then return end
  local packed = entry.pack(run)
  update(key_of(codebase, test), function(earlier)
    local others = lists.filter(earlier, function(other) return not entry.is_same(other, packed) end)
    return table.move(others, 1, math.min(#others, tcm.rules.KEPT_RUNS - 1, entry.MOST_RUNS - 1), 2, { packed })
  end)
end

---Starts to take back the passes of a test that has failed, of which one may be for the same code.
---@param codebase Codebase
---@param test Test
function cache.withdraw(codebase, test)
  if not may_write() then return end
  update(key_of(codebase, test), function(earlier) return earlier[1] and {} end)
end

---Waits for the writes.
function cache.flush()
  local pending = writes
  writes = {}
  server:wait_for(pending, 1)
  server:renew()
end

return cache
