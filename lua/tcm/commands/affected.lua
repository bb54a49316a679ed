-- tcm affected
local console = require("tcm.report.console")
local dependencies = require("tcm.dependencies")
local errors = require("tcm.errors")
local files = require("tcm.files")
local lists = require("tcm.lists")
local newest_runs = require("tcm.newest_runs")
local path = require("tcm.path")
local uv = require("luv")

---@class Target
---@field name string of a file or a folder
---@field definition? string

---@param codebase Codebase
---@param operand string PATH or PATH#NAME, from the current folder or else from the root
---@return Target
local function target_of(codebase, operand)
  -- A file's own name may have a # in it, so the longest path that exists wins.
  for cut = #operand + 1, 2, -1 do
    local ends_here = cut > #operand or operand:find("^#", cut)
    for _, folder in ipairs(ends_here and { uv.cwd(), codebase.root } or {}) do
      local file = path.resolve(folder, operand:sub(1, cut - 1))
      if files.type(file) then
        return { name = path.inside(codebase.root, file) or file, definition = operand:match("^#(.+)", cut) }
      end
    end
  end
  local gone = path.inside(codebase.root, path.resolve(assert(uv.cwd()), operand:match("^[^#]*")))
  local was_used = lists.find(codebase.store:paths(), function(used) return used.name == gone end)
  if not was_used then errors.mistake("there is no file %s", operand) end
  return { name = gone, definition = operand:match("#(.+)") }
end

---@param dependency Dependency
---@param target Target
---@return boolean
local function touches(dependency, target)
  local kind = dependencies.kinds[dependency.kind]
  local name = dependency.name:gsub("^<above>/", "../"):gsub("^<[^>]*>/", "")
  local is_within = path.inside(target.name, name) or target.name == "." and not name:find("^%.?%.?/")
  if not (kind.stamped_as and is_within) then return false end
  if not target.definition then return true end
  if not dependency.details then return kind.stamped_as == "content" end
  for detail in pairs(kind.definition and dependency.details or {}) do
    local definition = kind.definition(detail) or ""
    if definition == target.definition or definition:find(target.definition .. "#", 1, true) == 1 then return true end
  end
  return false
end

---@param options table
---@return integer status
return function(options)
  local codebase <close> = require("tcm.codebase").open()
  local targets = lists.map(options.paths, function(operand) return target_of(codebase, operand) end)
  local function touches_any(dependency)
    return lists.find(targets, function(target) return touches(dependency, target) end)
  end

  if #codebase.store:tests() == 0 then errors.mistake("no test has a kept run yet; run `tcm test` first") end
  local any = false
  for name, run in newest_runs(codebase) do
    if lists.find(run.dependencies, touches_any) then
      any = true
      console.stdout:line(name)
    end
  end
  if any then return 0 end
  local packages = require("tcm.packages")
  local is_built = packages.script(packages.of(codebase, targets[1].name), "build")
  local hint = is_built and "; if tests use what is built from it, ask about that file" or ""
  require("tcm.events").notice("no kept run used %s%s", table.concat(options.paths, " or "), hint)
  return 0
end
