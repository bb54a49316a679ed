-- tcm test --watch: rounds of `tcm test`, each on a codebase opened anew, for as long as files change.
local async = require("tcm.async")
local console = require("tcm.report.console")
local dependencies = require("tcm.dependencies")
local errors = require("tcm.errors")
local events = require("tcm.events")
local lists = require("tcm.lists")
local path = require("tcm.path")
local process = require("tcm.process")
local report = require("tcm.report")
local uv = require("luv")

-- After rounds that found nothing to do, files that no test uses are looked at ever less often, up to this.
local MAX_PATIENCE_MS = 1000

---@class Watch
---@field root string
---@field options table
---@field changes Changes
---@field folders Folders
---@field unkept Unkept
---@field targets table<string, string>  where each known file's links lead
---@field keys? uv.uv_tty_t
---@field is_first boolean
---@field has_run? boolean  something ran in this round
---@field is_news? boolean  this round is worth a summary; one caused by a file that nothing uses is not
---@field mistake? string  that ended the last round

---Knows the paths of these dependencies and no others, and watches their folders.
---@param watch Watch
---@param codebase Codebase
---@param used { kind: string, name: string }[]
local function follow(watch, codebase, used)
  local known, targets = {}, {}
  local function know(file)
    if known[file] then return end
    watch.folders:add_for(file)
    for each in path.upwards(file) do
      if known[each] then break end
      known[each] = true
    end
  end
  for _, dependency in ipairs(used) do
    local facet = dependencies.kinds[dependency.kind].stamped_as
    local file = facet and codebase.world:path(dependency.name)
    if file then know(file) end
    if file and (facet == "content" or facet == "listing") then
      targets[file] = watch.targets[file] or uv.fs_realpath(file) or file
      know(targets[file])
      if facet == "listing" then know(targets[file] .. "/") end
    end
  end
  watch.changes.known, watch.targets = known, targets
end

---Listens to a round, to learn what it wrote and what its tests used.
---@param watch Watch
---@param codebase Codebase
---@return Reporter
local function learner(watch, codebase)
  ---@param outputs? string[]
  local function note_writes(outputs)
    watch.is_news, watch.has_run = true, true
    for _, name in ipairs(outputs or {}) do
      watch.changes:round_wrote(codebase.world:path(name) or name)
    end
  end
  return {
    work = function(event)
      if not event.kept then note_writes(event.outputs) end
    end,
    finished = function(event)
      note_writes(event.result.observation and event.result.observation.outputs)
      watch.unkept:note(event.result)
    end,
  }
end

---@param watch Watch
---@param saves Saves
local function run_round(watch, saves)
  local codebase <close> = require("tcm.codebase").open(watch.root)
  local _timeline <close> = require("tcm.report.timeline").record(codebase)
  local _learning <close> = report.subscribe(learner(watch, codebase))
  local options = lists.merge(watch.options, { fresh = watch.is_first and watch.options.fresh or false })
  options.standing = watch.unkept:judge(saves)
  watch.unkept:retain(require("tcm.testing").run(codebase, options))
  if watch.has_run or watch.is_first or saves.known then
    follow(watch, codebase, lists.concat(codebase.store:paths(), watch.unkept:used()))
  end
end

---A mistake ends the watch only in its first round: later it is a file that is half edited, or a build that fails.
---@param watch Watch
---@param saves Saves
local function try_round(watch, saves)
  watch.is_news, watch.has_run = saves.forced or saves.known or watch.mistake ~= nil, false
  watch.changes:begin_round()
  local ok, problem = xpcall(run_round, errors.with_stack, watch, saves)
  local mistake = not watch.is_first and type(problem) == "table" and problem.mistake or nil
  if not ok then
    if not mistake then error(problem, 0) end
    events.emit { type = "ended" }
    watch.is_news = watch.has_run or saves.forced or saves.known or mistake ~= watch.mistake
    if watch.is_news then events.emit { type = "mistake", text = mistake } end
  end
  watch.mistake = mistake
  if watch.is_news and not process.interrupted() then events.emit { type = "watching", keys = watch.keys ~= nil } end
  watch.changes:end_round()
end

---Enter runs again what was not kept, for when the cause lay outside the files.
---@param changes Changes
---@return uv.uv_tty_t?
local function listen_to_keys(changes)
  if uv.guess_handle(0) ~= "tty" then return nil end
  local keys = uv.new_tty(0, true)
  if not keys then return nil end
  keys:read_start(function(_, line)
    if not line then return keys:read_stop() end
    changes:force()
  end)
  return keys
end

---@param options table  those of `tcm test`
---@return Watch
local function start(options)
  local codebase <close> = require("tcm.codebase").open()
  local changes = require("tcm.watch.changes")(codebase.root)
  process.on_interrupt(function() changes:force() end)
  -- A single run goes on to its verdicts without a reader. A watch never would end, so it does as SIGPIPE says.
  console.on_broken = function()
    async.spawn(function()
      async.sleep(0)
      require("tcm.process.interrupt").raise(uv.constants.SIGPIPE)
    end)
  end
  return {
    root = codebase.root,
    options = options,
    changes = changes,
    folders = require("tcm.watch.folders")(codebase.root, codebase.state_dir, function(...) changes:note(...) end),
    unkept = require("tcm.watch.unkept")(),
    targets = {},
    keys = listen_to_keys(changes),
    is_first = true,
  }
end

---@param options table  those of `tcm test`
---@return integer status
return function(options)
  local watch = start(options)
  local stream = report.stream(options)
  local lines = require("tcm.report.lines")(stream, options)
  report.start(
    options,
    lists.merge(lines, {
      done = function(event) return watch.is_news and lines.done(event) end,
      watching = function(event)
        local keys = event.keys and "; Enter reruns what was not kept, Ctrl-C ends" or ""
        stream:write(stream:paint("dim", "Watching for changes" .. keys) .. "\n\n")
      end,
    })
  )

  local saves, patience_ms = { forced = true, known = false, by_hand = false }, 0
  while not process.interrupted() do
    try_round(watch, saves)
    watch.is_first = false
    patience_ms = watch.is_news and 0 or math.min(MAX_PATIENCE_MS, 2 * patience_ms + 20)
    require("tcm.code.module").forget()
    saves = watch.changes:wait(patience_ms)
  end
  return 1
end
