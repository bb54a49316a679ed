-- `ctx`, which a stage's function is given. Its methods are described in meta/api.lua.
local async = require("tcm.async")
local blame = require("tcm.rules.blame")
local check = require("tcm.rules.check")
local commands = require("tcm.stages.commands")
local lists = require("tcm.lists")
local path = require("tcm.path")
local text = require("tcm.report.text")

local TEST_FIELDS = {
  patterns = "list?",
  exact = "boolean?",
  fresh = "boolean?",
  suites = "boolean?",
  definitions = "boolean?",
  build = "table?",
  pack = "any?",
  bail = "boolean?",
  retries = "count?",
  timeout = "seconds?",
  check = "boolean?",
}

---@class Context: tcm.Context
---@field codebase Codebase
---@field cleanups function[]  end what the stage has left running
local methods = {}

---A stage that waited for a second slot while it held one could wait for ever.
---@param call string
local function refuse_under_a_slot(call)
  if async.context().holds_slot then
    blame.mistake("%s takes a slot of its own, so it can't be called inside ctx:slot; use ctx:spawn there", call)
  end
end

function methods:exec(command)
  refuse_under_a_slot("ctx:exec")
  return commands.exec(self, command)
end

methods.spawn = commands.spawn

function methods:slot(what, work)
  refuse_under_a_slot("ctx:slot")
  if type(what) ~= "string" or type(work) ~= "function" then blame.mistake("ctx:slot takes a name and a function") end
  local slot <close> = require("tcm.slots").acquire(self.codebase, what)
  local started = async.now()
  local task = async.spawn(function()
    async.context().holds_slot = true
    return blame.call(work)
  end)
  task.ended:wait()
  require("tcm.events").emit {
    type = "work",
    name = what,
    slot = slot.index,
    started_ms = started,
    ms = async.now() - started,
  }
  return task:join()
end

function methods:parallel(works)
  if type(works) ~= "table" or #lists.keys(works) ~= #works then
    blame.mistake("ctx:parallel takes a list of functions")
  end
  async.each(works, function(work) blame.call(work) end)
end

function methods:sleep(seconds)
  if type(seconds) ~= "number" or seconds < 0 or seconds ~= seconds then
    blame.mistake("ctx:sleep takes a number of seconds")
  end
  local process, deadline = require("tcm.process"), async.now() + seconds * 1000
  -- In short steps, so that an interrupt ends a stage that polls.
  repeat
    async.sleep(math.max(0, math.min(100, deadline - async.now())))
    if process.interrupted() then error("interrupted", 0) end
  until async.now() >= deadline
end

function methods:test(given)
  refuse_under_a_slot("ctx:test")
  check.fields("ctx:test", given or {}, TEST_FIELDS)
  local options = lists.merge({ patterns = {}, runner_args = {}, fresh = self.fresh, allow_none = true }, given)
  if options[1] then blame.mistake('ctx:test takes its patterns by name: { patterns = { "%s" } }', options[1]) end
  if options.suites and options.definitions then blame.mistake("`suites` and `definitions` together leave no test") end
  options.retries = options.retries and math.tointeger(options.retries)
  if type(options.pack) == "string" then
    options.pack = path.resolve(self.root, options.pack)
  elseif options.pack and options.pack ~= true then
    blame.mistake("`pack` of ctx:test must be a path or true")
  end
  options.build = options.build and lists.merge(options.build)
  for command, place in pairs(options.build or {}) do
    if type(place) ~= "string" then blame.mistake("`build` of ctx:test maps commands to paths") end
    options.build[command] = path.resolve(self.root, place)
  end
  local results = require("tcm.testing").run(self.codebase, options)
  local failed = lists.filter(results, function(result) return result.status == "failed" end)
  if #failed > 0 and options.check ~= false then error(text.count(#failed, "test") .. " failed", 0) end
  return results
end

function methods:build(apps)
  refuse_under_a_slot("ctx:build")
  check.fields("ctx:build", { apps = apps }, { apps = "list?" })
  require("tcm.builds").ask_anew()
  return require("tcm.pack").build(self.codebase, apps or {})
end

function methods:pack(options)
  refuse_under_a_slot("ctx:pack")
  check.fields("ctx:pack", options or {}, { out = "string?" })
  if options and options[1] then blame.mistake('ctx:pack takes its file by name: { out = "%s" }', options[1]) end
  local pack, package = require("tcm.pack"), require("tcm.packages").list(self.codebase)[1]
  local out = options and options.out and path.resolve(self.root, options.out)
  if not out and not (package.manifest.name and package.manifest.version) then return nil end
  require("tcm.builds").ask_anew()
  local tarball = pack.make(self.codebase, package, out)
  if out then pack.save(tarball, out) end
  return out or tarball
end

local context = {}

---@param codebase Codebase
---@param name string  the stage's
---@param options table  those of `tcm verify`
---@return Context
function context.new(codebase, name, options)
  local ctx = { codebase = codebase, root = codebase.root, name = name, fresh = options.fresh == true, cleanups = {} }
  for key, method in pairs(methods) do
    ctx[key] = function(self, ...)
      if self ~= ctx then blame.mistake("write ctx:%s, with a colon", key) end
      if not async.in_task() then blame.mistake("ctx:%s can't wait in your own coroutine; use ctx:parallel", key) end
      return method(ctx, ...)
    end
  end
  return ctx
end

---Ends all that a stage has left running.
---@param ctx Context
function context.finish(ctx)
  async.each(ctx.cleanups, function(cleanup) cleanup() end)
end

return context
