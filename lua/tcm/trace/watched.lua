-- Which of the programs that the follower watched count for an observation, and by how much.
local lists = require("tcm.lists")
local path = require("tcm.path")
local programs = require("tcm.trace.programs")
local tcm = require("tcm")

local watched = {}

---What all of some programs seek in the folders that they list; nil if one of them may want any name.
---@param executions Execution[]
---@return table<string, true>?
local function names_sought(executions)
  local names = {}
  for _, execution in ipairs(executions) do
    local sought = tcm.rules.names_sought(path.base(execution.program --[[@as string]]))
    if not sought then return nil end
    names = lists.merge(names, lists.set(sought))
  end
  return names
end

---Folds the log without these programs, which tells whether they matter, and then with those that do.
---@param observer Observer
---@param made? fun(open: table<string, true>): boolean
function watched.fold(observer, made)
  observer:fold({}, made)
  local counted = lists.filter(
    programs.executions(observer),
    function(execution) return execution.watched and not programs.named_inputs(observer, execution) end
  )
  if not counted[1] then return end
  local by_others = observer.touches
  observer:fold(lists.set(counted), made)
  local names = names_sought(counted)
  if not names then return end
  observer:depend("rule", "names_sought")
  require("tcm.trace.searches").narrow(observer, names, by_others)
end

return watched
