-- What Turborepo and Nx would run before the tests of the workspaces.
local files = require("tcm.files")
local lists = require("tcm.lists")
local literal = require("tcm.literal")
local shell = require("tcm.discover.shell")
local tcm = require("tcm")

local tasks = {}

local TOOLS = {
  turbo = { files = { "turbo.json", "turbo.jsonc" }, command = "turbo run " },
  nx = { files = { "nx.json" }, command = "nx run-many --targets " },
}

---The command that runs what the step's tests depend on, and its other tasks that do more than check.
---@param step Step
---@return string?
function tasks.needed_by(step)
  local tool, needed = TOOLS[step.tasks], {}
  local text = lists.map(tool.files, function(name) return files.read(step.folder .. "/" .. name) end)[1] or ""
  for _, name in ipairs(step.workspaces) do
    -- Matched as text, since these files may have comments.
    local task = text:match('"' .. literal(name) .. '"%s*:%s*(%b{})') or ""
    for dependency in (task:match('"dependsOn"%s*:%s*(%b[])') or ""):gmatch('"^?([^"]+)"%s*[],]') do
      needed[dependency] = true
    end
    needed[name] = name:find("build") and true or needed[name]
  end
  local names = lists.filter(lists.sorted_keys(needed), function(name) return not tcm.rules.is_test_script(name) end)
  return names[1] and tool.command .. table.concat(lists.map(names, shell.quote), " ")
end

return tasks
