local check = require("check")
local entry = require("tcm.cache.entry")
local hash = require("tcm.host.hash")
local lists = require("tcm.lists")

local cases = {}

local function random_run()
  local dependencies = {}
  for index = 1, math.random(0, 6) do
    local details = math.random(2) == 1 and {} or nil
    for _ = 1, details and math.random(0, 3) or 0 do
      details["\0é" .. math.random(9)] = hash.of(math.random(2))
    end
    local via = math.random(3) == 1 and "tsx" or nil
    dependencies[index] =
      { kind = "code", name = "a b/" .. index, stamp = hash.of(math.random(2)), via = via, details = details }
  end
  return { recipe = hash.of("recipe"), ms = math.random(0, 9999), idle = false, dependencies = dependencies }
end

local function read(key, message)
  local known, runs = {}, entry.decode(key, message)
  return runs and lists.map(runs, function(run) return entry.unpack(run, known) end)
end

cases["runs come back as they went, under their own key only"] = function()
  for _ = 1, 200 do
    local runs = { random_run(), random_run(), random_run() }
    local message = entry.encode("key", lists.map(runs, entry.pack))
    check.equal(read("key", message), runs)
    check.equal(read("other", message), nil)
    check.equal(read("key", message:sub(1, math.random(0, #message - 1))), nil)
  end
end

cases["a run with an unknown kind, an impossible name, or details that nothing answers is left out"] = function()
  local changes =
    { { kind = "../host" }, { kind = "nothing" }, { name = "a\0b" }, { name = ("a"):rep(9000) }, { details = {} } }
  for _, change in ipairs(changes) do
    local dependency = lists.merge({ kind = "content", name = "a", stamp = hash.of(1) }, change)
    check.equal(
      read("key", entry.encode("key", { entry.pack { recipe = "", ms = 1, dependencies = { dependency } } })),
      {}
    )
  end
end

cases["any payload with a right checksum is refused or well formed"] = function()
  local accepted = 0
  for _ = 1, tonumber(os.getenv("ROUNDS")) or 3000 do
    local message = entry.encode("key", { entry.pack(random_run()), entry.pack(random_run()) })
    local header = message:match("^.[\x80-\xFF]*.")
    local payload = message:sub(#header + 17)
    for _ = 1, math.random(3) do
      local at = math.random(#payload)
      payload = payload:sub(1, at - 1) .. string.char(math.random(0, 255)) .. payload:sub(at + 1)
    end
    for _, run in ipairs(read("key", header .. hash.of("key", payload) .. payload) or {}) do
      accepted = accepted + 1
      for _, dependency in ipairs(run.dependencies) do
        check.equal({ dependency.kind, #dependency.stamp }, { "code", 16 })
        for _, answer in pairs(dependency.details or {}) do
          check.equal(#answer, 16)
        end
      end
    end
  end
  assert(accepted > 0)
end

return cases
