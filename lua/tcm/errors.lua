-- Mistakes of the user's, which get one line and exit 2, apart from faults of tcm's, which get a stack.
local errors = {}

---@class Mistake
---@field mistake string

local Mistake = {
  __tostring = function(self) return self.mistake end,
}

---Raises a mistake in the call, the manifest or the rules.
---@param format string
---@param ... any
---@return any never so that `value or errors.mistake(…)` has the value's type
function errors.mistake(format, ...) error(setmetatable({ mistake = format:format(...) }, Mistake)) end

---A message handler for `xpcall`. It adds the stack once, where the error was raised.
---@param problem any
---@return any
function errors.with_stack(problem)
  if type(problem) ~= "string" or problem:find("\nstack traceback:", 1, true) then return problem end
  return debug.traceback(problem, 2)
end

return errors
