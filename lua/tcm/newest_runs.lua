-- What the tests were last seen to use, for the commands that answer from the store alone.
local files = require("tcm.files")

---Iterates over the tests whose files the checkout has, each with its newest kept run.
---@param codebase Codebase
---@return fun(): string?, KeptRun, string # the test's name, the run, and the test's file
return function(codebase)
  local store = codebase.store
  local function exists(file) return files.type(codebase.root .. "/" .. file) end
  return coroutine.wrap(function()
    for _, test in ipairs(store:tests()) do
      local file = exists(test) and test or test:match("^(.*)#") or test
      local newest = exists(file) and store:runs(test, 1)[1]
      local run = newest and store:load(newest.id)
      if run then coroutine.yield(test, run, file) end
    end
  end)
end
