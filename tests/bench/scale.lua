-- Records a pass for each test of scale.js's project, as if it had loaded 300 sources and called one function of each.
-- Only Node is left out: what the first test really read stands for what all read besides their code.
local code = require("tcm.code")
local dependencies = require("tcm.dependencies")
local lists = require("tcm.lists")

local LOADED, TESTS_PER_COMMIT = 300, 20

local codebase <close> = require("tcm.codebase").open()
local store, world = codebase.store, codebase.world
local tests = require("tcm.testing.choose")(codebase, {})
local real = store:load(store:runs("test/g0/t0.test.js")[1].id).dependencies
local common = lists.filter(real, function(one) return not (one.name:find("^src/") or one.name:find("^test/")) end)

local function script(name, idle_function)
  local text, stamp = world:read(name)
  local take = string.pack("<I4I4I4I4", 0, #text, 1, 1)
  if idle_function then
    local from, to = text:find("%(n%) => n %" .. idle_function .. " %d+")
    take = take .. string.pack("<I4I4I4I4", from - 1, to, 0, 1)
  end
  return { name = name, path = world:path(name), stamp = stamp, takes = { take } }
end

math.randomseed(1)
for number, test in ipairs(tests) do
  local scripts, inputs, seen = { script(test.file) }, {}, {}
  while #scripts <= LOADED do
    local index = math.random(0, #tests * 5 - 1)
    local name = ("src/m%d/s%d.js"):format(index // 100, index)
    if not seen[name] then
      seen[name] = true
      table.insert(scripts, script(name, math.random(2) == 1 and "+" or "-"))
      table.insert(inputs, dependencies.of(codebase, "type", name))
    end
  end
  local all = lists.concat(common, inputs, (code.dependencies(codebase, scripts, test)))
  store:add(test.name, { recipe = test.recipe, ms = 100, idle = false, dependencies = all })
  if number % TESTS_PER_COMMIT == 0 then store:flush() end
end
