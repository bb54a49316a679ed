-- The variables by which a suite, or whatever `tcm run` starts, finds the commands and what they ship.
local files = require("tcm.files")
local hash = require("tcm.host.hash")
local json = require("tcm.json")
local lists = require("tcm.lists")
local made = require("tcm.made")
local path = require("tcm.path")
local shipping = require("tcm.shipping")
local uv = require("luv")

local variables = {}

---`my-cli` gives `MY_CLI_BIN`.
---@param command string
---@return string
function variables.name(command) return command:upper():gsub("[^%u%d]", "_") .. "_BIN" end

---The variables that an outer tcm set.
---@return table<string, true>
local function set_by_outer_tcm()
  local listed = {}
  for word in (os.getenv("TCM_COMMANDS") or ""):gmatch("[^%s,:]+") do
    listed[word:find("^[%u%d_]+_BIN$") and word or variables.name(word)] = true
  end
  return listed
end

---Where runners go if the state folder forbids running programs. No path in these is an input.
---@return string[]
local function spare_homes()
  return { require("tcm.scratch").for_assets(), (uv.os_homedir() or "") .. "/.cache/tcm-runners" }
end

---The value that the caller gave a command's variable, unless that came from a tcm.
---@param codebase Codebase
---@param command string
---@return string?
function variables.of_caller(codebase, command)
  local name = variables.name(command)
  local value = os.getenv(name)
  if not value or value == "" or set_by_outer_tcm()[name] then return nil end
  local function holds_it(home) return path.parent(path.parent(value)) == home .. "/made" end
  local is_runner = path.base(value) == command .. ".cjs"
    and (holds_it(codebase.state_dir) or lists.find(spare_homes(), holds_it))
  return not is_runner and value or nil
end

---@param shipped Shipped
---@return table<string, string|false>
local function of_shipped(shipped)
  local env = {}
  for _, part in ipairs(shipping.PARTS) do
    env[part.variable] = shipped[part.key] or false
  end
  return env
end

---The runner of a build: a script that is both a program and an argument for `node`.
---@param codebase Codebase
---@param build Build
---@return string
local function runner(codebase, build)
  local env =
    lists.merge(of_shipped(build.shipped), { TCM_COMMAND = build.command, TCM_COMMAND_FOLDER = build.folder or false })
  local fields = lists.map(lists.sorted_keys(env), function(name) return name .. ": " .. json.encode(env[name]) end)
  local shebang = build.shebang or "#!/usr/bin/env node"
  local start = build.interpreter and "argv: " .. json.encode(lists.concat(build.interpreter, { build.program }))
    or "script: " .. json.encode(build.program)
  local body = require("tcm.host.assets").get("suites/runner.cjs")
  local text = ("%s\n%s\nrun({ env: { %s }, %s });\n"):format(shebang, body, table.concat(fields, ", "), start)
  local name = "/" .. build.command .. ".cjs"

  ---@param home string
  ---@return string
  local function place_in(home)
    local function fill(draft) made.check(files.write(draft .. name, text, tonumber("700", 8))) end
    return made.folder(home, hash.of("runner", text), fill) .. name
  end

  local proper = place_in(codebase.state_dir)
  if uv.fs_access(proper, "X") then return proper end
  for _, home in ipairs(spare_homes()) do
    local file = files.private_folder(home) and uv.fs_access(home, "W") and place_in(home)
    if file and uv.fs_access(file, "X") then return file end
  end
  local problem = "%s forbids running programs, as do the temporary and home folders, so %s works only as an argument "
    .. "of node; set TCM_STATE_DIR"
  require("tcm.events").warning(problem, codebase.state_dir, variables.name(build.command))
  return proper
end

---@param codebase Codebase
---@param builds Build[]
---@param shipped Shipped
---@return table<string, string|false>
function variables.of(codebase, builds, shipped)
  local env, listed = of_shipped(shipped), set_by_outer_tcm()
  for _, build in ipairs(builds) do
    local name = variables.name(build.command)
    env[name], listed[name] = runner(codebase, build), true
  end
  env.TCM_COMMANDS = next(listed) ~= nil and table.concat(lists.sorted_keys(listed), ",")
  env.TCM_CODEBASE = codebase.root
  env.TCM_COMMAND, env.TCM_COMMAND_FOLDER = false, false
  return env
end

return variables
