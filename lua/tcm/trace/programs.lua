-- The programs that ran: which were followed, and which a search of PATH would find.
local host = require("tcm.host.trace")
local lists = require("tcm.lists")
local path = require("tcm.path")
local process = require("tcm.process")
local tcm = require("tcm")
local uv = require("luv")

local programs = {}

---@class StaticProgram
---@field name string
---@field path string
---@field root string the codebase's
---@field service boolean its first argument was `--service=…`
---@field bundled boolean the service was asked for more than to transform texts, by other code than a runner's

-- libc reads these by inner calls.
local READ_BY_LIBC = "/etc/localtime"

---@param search_path? string
---@return string[]
local function folders_of(search_path)
  local folders = {}
  for folder in (search_path or ""):gmatch("[^:]+") do
    folders[#folders + 1] = path.normalize(folder)
  end
  return folders
end

---@param file string
---@return boolean
local function is_binary(file)
  local handle <close> = io.open(file, "rb")
  return handle ~= nil and handle:read(4) == "\127ELF"
end

---Without the follower, a static program may start another that checks in for it.
---@param execution Execution
---@return boolean
local function was_followed(execution)
  local asked, program = execution.asked, execution.program
  if execution.watched then return true end
  return program ~= nil and (not asked or uv.fs_realpath(asked) == program or not is_binary(asked))
end

---The services that the observed sections asked to bundle. Another section may have started them.
---@param observer Observer
---@return table<Execution, true>
local function bundlers(observer)
  local by_pid, asked, found = observer.trace.processes.by_pid, {}, {}
  for _, pid in ipairs(observer:told("bundled")) do
    asked[by_pid[tonumber(pid)] or false] = true
  end
  ---@param each TracedProcess?
  local function was_asked(each) return each and (asked[each] or was_asked(each.parent)) end
  for _, each in pairs(next(asked) and by_pid or {}) do
    for _, execution in ipairs(was_asked(each) and each.executions or {}) do
      found[execution] = true
    end
  end
  return found
end

---Those that an observation is about.
---@param observer Observer
---@return Execution[]
function programs.executions(observer)
  local processes, bundled, found = observer.trace.processes, bundlers(observer), {}
  for _, pid in ipairs(processes.pids) do
    for _, execution in ipairs(processes.by_pid[pid].executions) do
      if bundled[execution] or observer.wanted(execution.span.open) then found[#found + 1] = execution end
    end
  end
  return found
end

---What `program_inputs` says of a program that was not followed. It is asked of a static service too, which may have
---worked for others.
---@param observer Observer
---@param execution Execution
---@return string[]?
function programs.named_inputs(observer, execution)
  if was_followed(execution) and not (execution.watched and execution.service) then return nil end
  local file = execution.asked --[[@as string]]
  return tcm.rules.program_inputs {
    name = path.base(file),
    path = file,
    root = observer.codebase.root,
    service = execution.service == true,
    bundled = bundlers(observer)[execution] == true,
  }
end

---@param observer Observer
---@param execution Execution
local function observe_followed(observer, execution)
  local name = path.base(execution.program --[[@as string]])
  -- `env` prints the environment, unless it starts a program.
  if execution.watched or not (tcm.rules.PLAIN_PROGRAMS[name] or name == "env" and execution.replaced) then
    observer.facts.environment = { "values" }
  else
    observer:depend("rule", "PLAIN_PROGRAMS")
  end
  if name == "node" then observer:depend("program", name) end
end

---@param observer Observer
---@param execution Execution
local function observe_execution(observer, execution)
  local inputs, file = programs.named_inputs(observer, execution), execution.asked --[[@as string]]
  if inputs then
    observer:depend("rule", "program_inputs")
    for _, input in ipairs(lists.concat(inputs, { file })) do
      observer:touch(path.resolve(observer.codebase.root, input)).read = true
    end
  elseif was_followed(execution) then
    observe_followed(observer, execution)
  else
    observer:doubt((host.follower(file) or host.is_privileged(file)) and "unfollowed" or "unstarted", path.base(file))
  end
end

---tcm itself searched PATH for the program that it launched.
---@param observer Observer
---@return string? file
local function observe_launch(observer)
  local launch = observer.trace.launch
  local name, search_path = launch.argv[1], launch.env and launch.env.PATH or os.getenv("PATH")
  local file = process.which(name, search_path or nil, launch.cwd)
  file = file and path.normalize(file)
  for _, folder in ipairs(name:find("/") and {} or folders_of(search_path or nil)) do
    local candidate = path.resolve(launch.cwd, folder .. "/" .. name)
    if candidate == file then break end
    local touch = observer:touch(candidate)
    touch.looked = touch.looked or not uv.fs_lstat(candidate) and "missing" or nil
    touch.stat = touch.stat or touch.looked ~= "missing" or nil
  end
  if file then observer:touch(file).stat = true end
  return file
end

---Looks into the folders of PATH, up to the one that has the program, become one question: which is found? So the
---answer holds under any PATH that finds the same.
---@param observer Observer
local function fold_searches(observer)
  local places, found = {}, {}
  for place, folder in ipairs(folders_of(os.getenv("PATH"))) do
    -- npm's folders are the codebase's, whether a script or tcm puts them on PATH.
    if not folder:find("node_modules/%.bin$") then
      folder = path.resolve(observer.trace.launch.cwd, folder)
      places[folder] = places[folder] or place
    end
  end
  for file, touch in pairs(observer.touches) do
    local folder, name = file:match("^(.*)/(.*)$")
    if places[folder] and folder ~= observer.trace.launch.cwd and not (touch.before or touch.listing) then
      if found[name] == nil then found[name] = process.which(name) or false end
      local last = found[name] and places[path.normalize(path.parent(found[name]))] or math.huge
      if places[folder] <= last and (touch.looked == "missing" or places[folder] == last) then
        observer:depend("program", name)
        if not path.inside(observer.codebase.root, folder) then
          touch.looked, touch.stat = nil, nil
        end
      end
    end
  end
  -- Node counts as the program that PATH finds, wherever that is installed.
  local node = found.node and uv.fs_realpath(found.node)
  for _, file in ipairs(node and { node, path.normalize(found.node) } or {}) do
    local touch = observer.touches[file]
    if touch then touch.verify_only = true end
  end
end

---@param observer Observer
function programs.observe(observer)
  local trace = observer.trace
  if observer:told("nested")[1] then observer:doubt("nested") end
  if observer.wanted {} then
    local file, root = observe_launch(observer), trace.processes.by_pid[trace.exit.pid]
    local first = { span = trace.processes.spans[0], asked = file or trace.launch.argv[1] }
    first.program = root and root.executions[1] and root.executions[1].program
    first.watched = root and root.executions[1] and root.executions[1].watched
    if not was_followed(first) then observe_execution(observer, first) end
    observer:touch(READ_BY_LIBC).read = true
  end
  for _, execution in ipairs(programs.executions(observer)) do
    observe_execution(observer, execution)
  end
  for _, reason in ipairs { "blind", "unfound" } do
    for _, name in ipairs(observer:told(reason)) do
      observer:doubt(reason, name)
    end
  end
  fold_searches(observer)
end

return programs
