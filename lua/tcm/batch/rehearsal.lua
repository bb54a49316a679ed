-- No pass of a batch is known before its runner has ended, and recording them all then would leave the other cores
-- idle. So the code of each file is worked out as its worker ends, for tcm.code to use if that is what the file ran.
local code = require("tcm.code")
local lists = require("tcm.lists")
local names = require("tcm.names")
local scripts = require("tcm.trace.scripts")

---@param trace Trace of a runner that is still at work
---@param test Test
---@param thread ThreadId the worker that ran it
return function(trace, test, thread)
  local codebase, covered = trace.codebase, trace:preview(thread)
  local ran = lists.map(covered.scripts, function(script)
    local name = names.of(codebase, script.path, script.command)
    return name and scripts.named(script, name, codebase.world:stamp("content", name), covered)
  end)
  code.rehearse(codebase, ran, test)
end
