-- What adapters learn from the text of test files, remembered by their content.
local hash = require("tcm.host.hash")
local json = require("tcm.json")

local facts = {}

-- Files are remembered in runs of about this many. A run ends at a stamp that this divides, so an edit spoils only one.
local RUN_LENGTH = 64

---@alias Learner fun(text: string): table? plain data, or nil if there is nothing to say

---@param codebase Codebase
---@param tests Test[]
---@param stamps string[]
---@param learn Learner
---@return string learnt JSON: what there is to say, by the place of the test
---@return boolean is_current no file was saved since it was stamped
local function learn_all(codebase, tests, stamps, learn)
  local learnt, is_current = {}, true
  for index, test in ipairs(tests) do
    local text, stamp = codebase.world:read(test.file)
    learnt[tostring(index)] = text and learn(text) or nil
    is_current = is_current and stamp == stamps[index]
  end
  return json.encode(learnt), is_current
end

---@param codebase Codebase
---@param tests Test[]
---@param topic string names what `learn` learns
---@param learn Learner
---@return table<Test, table>
function facts.of(codebase, tests, topic, learn)
  local known, run, stamps = {}, {}, {}
  for position, test in ipairs(tests) do
    local stamp = codebase.world:stamp("content", test.file)
    run[#run + 1], stamps[#run + 1] = test, stamp
    if position == #tests or stamp:byte() % RUN_LENGTH == 0 or #run == 4 * RUN_LENGTH then
      local fresh, is_current
      local remembered = codebase.store:memo(hash.of(topic, table.concat(stamps)), function()
        fresh, is_current = learn_all(codebase, run, stamps, learn)
        return is_current and fresh or nil
      end)
      for index, learnt in pairs(json.decode(remembered or fresh)) do
        known[run[tonumber(index)]] = learnt
      end
      run, stamps = {}, {}
    end
  end
  return known
end

---Whether a file singles out some of its tests.
---@param text string
---@return true?
function facts.has_only(text)
  if not text:find(".only", 1, true) then return nil end
  for line in text:gmatch("[^\n]+") do
    if line:find("^%s*[%w_]+%.only%s*%(") or line:find("^[^/*'\"`]*[;{>]%s*[%w_]+%.only%s*%(") then return true end
  end
end

return facts
