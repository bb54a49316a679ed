-- The TypeScript files of the codebase, tests apart, for a transformer that checks types: any of them may bear on any
-- module. A detail is one module that a test loaded, and its answer is the JavaScript that the transformer makes of it.
local glob = require("tcm.glob")
local hash = require("tcm.host.hash")
local lists = require("tcm.lists")
local path = require("tcm.path")

local SOURCES = { "**/*.{ts,tsx,cts,mts}", "!**/*.{test,spec}.{ts,tsx,cts,mts}" }

---@class TypeScriptKind: Kind
local typescript = {}

---@param codebase Codebase
---@return string stamp
---@return table<string, integer> ctimes by name
local function survey(codebase)
  local entries, ctimes = {}, {}
  for _, name in ipairs(glob.find(codebase.root, SOURCES, { dot = true })) do
    local stamp, _, ctime = codebase.world:stamp("content", name)
    entries[#entries + 1], ctimes[name] = name .. "\0" .. stamp, ctime
  end
  return hash.of(table.concat(entries)), ctimes
end

function typescript.stamp(codebase) return (survey(codebase)) end

---Accounts for what a checker has read unseen.
---@param codebase Codebase
---@param consulted table<string, true> by path
---@param started integer when it began, on the files' clock
---@return string stamp one that never matches if the files may have changed since, so that the details are asked
---@return string[] others the paths for which the stamp does not stand
function typescript.account_for(codebase, consulted, started)
  local stamp, ctimes = survey(codebase)
  local others = lists.filter(
    lists.sorted_keys(consulted),
    function(file) return not ctimes[path.inside(codebase.root, file)] end
  )
  local is_settled = not lists.find(others, function(file) return not require("tcm.files").type(file) end)
  for _, ctime in pairs(ctimes) do
    is_settled = is_settled and ctime < started
  end
  return is_settled and stamp or hash.of("unsettled"), others
end

---@param codebase Codebase
---@param stamp string
---@param checked Checked[]
---@return Dependency[] one for each way of transforming
function typescript.dependencies(codebase, stamp, checked)
  local groups, vias = lists.group(checked, function(each) return each.via end)
  return lists.map(vias, function(via)
    local details = {}
    for _, each in ipairs(groups[via]) do
      local name = require("tcm.names").of(codebase, each.module)
      if name then details[hash.hex((codebase.world:stamp("content", name))) .. name] = hash.of(each.digest) end
    end
    return { kind = "typescript", name = ".", stamp = stamp, via = via, details = details }
  end)
end

---@param detail string
---@return string stamp of its module's source for the run, in hexadecimal
---@return string name
local function split(detail) return detail:sub(1, 32), detail:sub(33) end

---@param codebase Codebase
---@param change Change
---@param detail string
---@return Change? module unless its own source has changed, for which its code answers
local function module_of(codebase, change, detail)
  local stamp, name = split(detail)
  local now = codebase.world:stamp("content", name)
  local module = { kind = "code", name = name, stamp = now, now = now, via = change.via, test = change.test }
  return hash.hex(now) == stamp and module or nil
end

function typescript.prepare(codebase, changes)
  for _, change in ipairs(changes) do
    local function of_detail(detail) return module_of(codebase, change, detail) end
    require("tcm.code.changed").expect(codebase, lists.map(lists.sorted_keys(change.details), of_detail))
  end
end

function typescript.answer(codebase, change, detail)
  local module = module_of(codebase, change, detail)
  if not module then return change.details[detail] end
  local text = require("tcm.code.changed").text(codebase, module)
  return text and hash.of(hash.hex(hash.sha256(text)))
end

function typescript.describe(_, detail)
  return detail and ("what the type check makes of %s"):format(select(2, split(detail))) or "a TypeScript file"
end

return typescript
