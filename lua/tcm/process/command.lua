-- From a launch to what exec needs.
local lists = require("tcm.lists")
local uv = require("luv")

local command = {}

local DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin"

---@type table<string, string>?
local inherited

---@param file string
---@return boolean
local function is_program(file)
  local stat = uv.fs_stat(file)
  return stat ~= nil and stat.type == "file" and uv.fs_access(file, "X") == true
end

---The file that a shell would run for a name.
---@param program string
---@param search_path? string tcm's own PATH by default
---@param cwd? string what relative paths start from
---@return string? path absolute
function command.which(program, search_path, cwd)
  ---@param file string
  local function absolute(file) return file:sub(1, 1) == "/" and file or (cwd or uv.cwd()) .. "/" .. file end
  if program:find("/", 1, true) then return is_program(absolute(program)) and absolute(program) or nil end
  for folder in ((search_path or os.getenv("PATH") or DEFAULT_PATH) .. ":"):gmatch("([^:]*):") do
    local file = absolute(folder == "" and program or folder .. "/" .. program)
    if is_program(file) then return file end
  end
  return nil
end

---@param changes table<string, string|false>
---@return string[]
local function environment(changes)
  inherited = inherited or uv.os_environ()
  local list = {}
  for name, value in pairs(inherited) do
    if changes[name] == nil then list[#list + 1] = name .. "=" .. value end
  end
  for name, value in pairs(changes) do
    if value then list[#list + 1] = name .. "=" .. value end
  end
  table.sort(list) -- Lua's order differs from run to run, and a child can see it.
  return list
end

---@param launch Launch
---@param withheld? table<string, false> variables that it does not get
---@return HostCommand? # nil if the program is not on the PATH
function command.of(launch, withheld)
  local changes, name = lists.merge(launch.env, withheld), launch.argv[1]
  local program = name:find("/", 1, true) and name or command.which(name, changes.PATH or nil, launch.cwd)
  return program and { program = program, argv = launch.argv, env = environment(changes), cwd = launch.cwd }
end

---Why a launch did not start, and the status that a shell gives for that.
---@param launch Launch
---@param failure? string the system's message; nil if the program is not on the PATH
---@return string message
---@return integer code
function command.explain(launch, failure)
  local name = launch.argv[1]
  local reason, code = failure, 126
  if not failure then
    reason, code = "no such program on the PATH", 127
  elseif failure:find("^No such file") then
    if not uv.fs_stat(launch.cwd) then
      reason = "there is no folder " .. launch.cwd
    elseif command.which(name, (launch.env or {}).PATH or nil, launch.cwd) then
      reason = "the interpreter that it names is missing"
    else
      code = 127
    end
  end
  return ("can't run %s: %s"):format(name, reason), code
end

return command
