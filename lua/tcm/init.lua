-- The public API: what `require("tcm")` gives to rule files, the shipped ones and a codebase's alike.
-- Its annotations, for editors too, are in meta/api.lua.
local hash = require("tcm.host.hash")
local rules = require("tcm.rules")

local api = {
  version = require("tcm.host.assets").version,
  rules = rules.values,
  rule = rules.declare,
  stage = rules.add_stage,
}

function api.set(names)
  if type(names) == "table" then return require("tcm.lists").set(names) end
  local set = {}
  for name in names:gmatch("%S+") do
    set[name] = true
  end
  return set
end

function api.runner(runner) require("tcm.runners").add(runner) end

function api.hash(...) return hash.hex(hash.of(...)) end

function api.sha256(bytes) return hash.hex(hash.sha256(bytes)) end

function api.coverage(folder) return require("tcm.rules.coverage")(folder) end

---@type tcm
local tcm = setmetatable({}, {
  __index = api,
  __newindex = function(_, key)
    require("tcm.rules.blame").mistake("tcm.%s can't be set; rules are set as tcm.rules.NAME", tostring(key))
  end,
})

return tcm
