-- The public API: what `require("tcm")` gives to rule files, the shipped ones and a codebase's alike.
-- Its annotations, for editors too, are in meta/api.lua.
local rules = require("tcm.rules")

local api = {
  version = require("tcm.host.assets").version,
  rules = rules.values,
  rule = rules.declare,
  stage = rules.add_stage,
}

function api.set(names)
  local set = {}
  if type(names) == "string" then
    for name in names:gmatch("%S+") do
      set[name] = true
    end
  else
    for _, name in ipairs(names) do
      set[name] = true
    end
  end
  return set
end

function api.runner(runner) require("tcm.runners").add(runner) end

function api.hash(...)
  local hash = require("tcm.host.hash")
  return hash.hex(hash.of(...))
end

---@type tcm
local tcm = setmetatable({}, {
  __index = api,
  __newindex = function(_, key)
    require("tcm.rules.blame").mistake("tcm.%s can't be set; rules are set as tcm.rules.NAME", tostring(key))
  end,
})

return tcm
