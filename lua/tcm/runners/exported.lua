-- The functions named `test…` that a test file exports. Its text tells, or else Node is asked to load it.
local json = require("tcm.json")
local launch = require("tcm.runners.launch")
local lists = require("tcm.lists")
local literal = require("tcm.literal")

local exported = {}

local LOAD_LIMIT_MS = 60000

-- What exports names that only a run can tell.
local COMPUTED = {
  "%f[%w_]exports%s*%[%s*[^'\"%s]",
  "%f[%w_]exports%s*%[%s*['\"][^]\n]*%+",
  "%(%s*exports%s*[,)]",
  "%(%s*module%.exports%s*[,)]",
  "=%s*exports%s*[;,=\r\n]",
  "=%s*module%.exports%s*[;,=\r\n]",
  "module%.exports%s*=%s*[%w_$.]+%s*[;\r\n]",
  "module%.exports%s*=%s*[%w_$.]+%(",
  "module%.exports%s*=%s*{%s*[.[]",
  "module%.exports%s*=%s*{.*,%s*[.[]",
  "%f[%w_]export%s*%*",
  "%f[%w_]export%s+default%s*{",
}
-- What follows the name of a function without parameters.
local PLAIN = {
  "%s*%(%s*%)%s*[{:]",
  "['\"%]]*%s*[=:]%s*%a*%s*%(%s*%)[^\n=;]*=>",
  "['\"%]]*%s*[=:]%s*%a*%s*function[%s%w_]*%(%s*%)",
}

---@class Exported
---@field exports? string[] as far as the text tells
---@field unsure? true

---@param text string
---@return Exported
function exported.learn(text)
  if not text:find("export", 1, true) then return {} end
  local names, has_others = require("tcm.code").exported_tests(text)
  local unclear = lists.find(names, function(name)
    local start = "%f[%w_]" .. literal(name)
    return not lists.find(PLAIN, function(pattern) return text:find(start .. pattern) end)
  end)
  -- To load a file of node:test's would be to run it.
  local may_have = names[1]
    or not text:find("node:test", 1, true) and (text:find("%f[%w]test") or text:find("export%s*%*"))
  text = text:gsub("defineProperty%(exports, .__esModule.", "")
  local may_have_more = may_have and (has_others or lists.find(COMPUTED, function(form) return text:find(form) end))
  return { exports = names[1] and names, unsure = (unclear or may_have_more) and true or nil }
end

---@param codebase Codebase
---@param test Test
---@param learnt Exported
---@return string[] names none if the file is one test
function exported.names(codebase, test, learnt)
  -- A file that the script runs as a program may be a whole suite.
  if not learnt.unsure or test.plan.main and not learnt.exports then return learnt.exports or {} end
  local command = launch.node(test.plan, { launch.glue("exported.cjs"), launch.file(codebase, test) })
  local search = { name = "the search for the tests in " .. test.name, timeout_ms = LOAD_LIMIT_MS }
  local answer = require("tcm.keep").command(codebase, lists.merge(command, search))
  local listing = answer.ok and answer.stdout:match(".*\ntcm%-exports ([^\n]*)\n")
  if not listing then return learnt.exports or {} end
  -- The script's own runner calls no export, so there one that wants arguments is a helper.
  return lists.map(
    json.decode(listing),
    function(found) return (found.parameters == 0 or test.plan.guessed) and found.name or nil end
  )
end

return exported
