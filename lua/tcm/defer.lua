---A value for a `<close>` variable. `action` is called when that goes out of scope, with the error if one is why.
---@param action fun(problem: any)
---@return table
return function(action)
  return setmetatable({}, { __close = function(_, problem) action(problem) end })
end
