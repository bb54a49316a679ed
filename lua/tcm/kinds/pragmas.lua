-- The comments of a test file that Jest or Vitest obeys, such as `@jest-environment jsdom`.
local hash = require("tcm.host.hash")

local DETAIL = "pragmas"
local MARKERS = { "@jest%-", "@vitest%-", "@module%-tag" }

---@param text string
---@return string
local function digest(text)
  -- Jest hands every pragma of the first comment to the environment.
  local docblock = text:match("^[\239\187\191]*%s*(/%*.-%*/)") or ""
  local found = { docblock:match("@.*") or "" }
  for _, marker in ipairs(MARKERS) do
    for pragma in text:gmatch(marker .. "%S*%s*[^\n]*") do
      found[#found + 1] = pragma
    end
  end
  return hash.of(table.concat(found, "\0"))
end

---@class PragmasKind: Kind
local pragmas = { stamped_as = "content" }

---@param text string
---@return table<string, string>
function pragmas.details(text) return { [DETAIL] = digest(text) } end

function pragmas.answer(codebase, change)
  local text, stamp = codebase.world:read(change.name)
  return text and stamp == change.now and digest(text) or nil
end

function pragmas.describe(name) return "the pragmas of " .. name end

return pragmas
