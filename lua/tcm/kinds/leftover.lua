-- A path that a run looked for, did not find, then made and left behind. It may be as it was left, or missing again;
-- anything else there is something that the run has never met.
local hash = require("tcm.host.hash")

local ABSENT = hash.of("absent")

---@class LeftoverKind: Kind
local leftover = { stamped_as = "content", details = { absent = ABSENT } }

---@param codebase Codebase
---@param change Change
---@return string?
function leftover.answer(codebase, change)
  local stamp, found = codebase.world:stamp("content", change.name)
  return not found and stamp == change.now and ABSENT or nil
end

---@param name string
---@return string
function leftover.describe(name) return name .. ", which it had made" end

return leftover
