-- What a call of a package manager, or of a tool that runs scripts, stands for.
local flags = require("tcm.runners.flags")
local lists = require("tcm.lists")
local literal = require("tcm.literal")
local packages = require("tcm.packages")
local shell = require("tcm.discover.shell")
local tcm = require("tcm")

---@type table<string, Launcher>
local managers = {}

local TAKES_VALUE = tcm.set([[
  --workspace --filter -F --prefix -C --dir --cwd --loglevel --reporter --package --workspace-concurrency --concurrency
  --include --exclude --from --scope --ignore --jobs -j
]])
local IN_WORKSPACES = tcm.set("--workspaces -ws --ws --workspace -r --recursive --filter -F")
local VERBS = { run = "run", ["run-script"] = "run", rum = "run", exec = "exec", x = "exec", dlx = "exec" }
local OWN_COMMANDS = tcm.set("add audit install link pack publish")
local TEST = { t = "test", tst = "test" }

---Splits off the options that the words start with.
---@param words Word[]
---@param takes_value table<string, true>
---@return Flag[] options
---@return Word[] rest
local function after_options(words, takes_value)
  local options, rest = flags.parse(shell.texts(words), takes_value, true)
  return options, table.move(words, #words - #rest + 1, #words, 1, {})
end

---@param words Word[]
---@return string?
local function shift(words) return (table.remove(words, 1) or {}).text end

---@param options Flag[]
---@param including string[] the options that name workspaces to take
---@param excluding string[] and to leave
---@return string[]
local function filters_of(options, including, excluding)
  local left = lists.map(flags.values(options, table.unpack(excluding)), function(value) return "!" .. value end)
  return lists.concat(flags.values(options, table.unpack(including)), left)
end

---@param program "npm"|"other"
---@return Launcher
local function package_manager(program)
  local takes_value = lists.merge(TAKES_VALUE, { ["-w"] = program == "npm" or nil })
  return function(arguments, scope)
    local options, words = after_options(arguments, takes_value)
    local function next_name()
      local more, rest = after_options(words, takes_value)
      options, words = lists.concat(options, more), rest
      return shift(words)
    end
    local name = shift(words)
    local in_workspaces = name == "workspaces" or name == "workspace" or name == "recursive"
    if in_workspaces then
      if name == "workspace" then table.insert(options, { name = "--filter", value = shift(words) }) end
      name = next_name()
      if name == "foreach" then name = next_name() end
    end
    local verb = VERBS[name]
    if verb == "exec" then return { words = select(2, after_options(words, takes_value)) } end
    if verb then name = next_name() end
    if not name then return nil end

    -- npm keeps the options before `--` for itself.
    local own = {}
    while program == "npm" and words[1] and words[1].text ~= "--" do
      table.insert(own, shift(words))
    end
    if words[1] and words[1].text == "--" then shift(words) end
    local more, passed = flags.parse(own, takes_value)
    options, words = lists.concat(options, more), lists.concat(lists.map(passed, shell.word), words)

    if
      in_workspaces
      or lists.find(options, function(o) return IN_WORKSPACES[o.name] or takes_value[o.name] and o.name == "-w" end)
    then
      local including = { "--workspace", "--filter", "-F", "--include", program == "npm" and "-w" or nil }
      return { workspaces = { TEST[name] or name }, filters = filters_of(options, including, { "--exclude" }) }
    end
    local folder = flags.value(options, "--prefix", "-C", "--dir", "--cwd")
    name = verb and name or TEST[name] or name
    if not verb and (OWN_COMMANDS[name] or program == "npm" and name ~= "test") then
      return nil
    elseif folder or packages.script(scope.package, name) then
      return { scripts = { { name = name, arguments = shell.raw(words), folder = folder } } }
    elseif flags.value(options, "--if-present") then
      return { scripts = {} }
    end
    return program ~= "npm" and { words = lists.concat({ shell.word(name) }, words) } or nil
  end
end

managers.npm = package_manager("npm")
for _, name in ipairs { "pnpm", "yarn", "nub" } do
  managers[name] = package_manager("other")
end

-- `bun test` is a runner of its own.
function managers.bun(arguments, scope)
  local _, words = after_options(arguments, TAKES_VALUE)
  return words[1] and words[1].text ~= "test" and managers.pnpm(arguments, scope) or nil
end

function managers.npx(arguments)
  local _, words = after_options(arguments, tcm.set("-p --package"))
  if words[1] then words[1] = shell.word((words[1].text:gsub("(.)@.*", "%1"))) end
  return { words = words }
end
managers.pnpx, managers.bunx = managers.npx, managers.npx

---The scripts whose names match, in the manifest's order.
---@param package Package
---@param pattern string a glob in which `:` separates
---@return string[]
local function scripts_matching(package, pattern)
  local matches = require("tcm.glob").matcher({ (pattern:gsub(":", "/")) }, { dot = true })
  local text = require("tcm.files").read(package.folder .. "/package.json") or ""
  local names = lists.filter(
    lists.sorted_keys(package.manifest.scripts or {}),
    function(name) return matches((name:gsub(":", "/"))) end
  )
  local start = text:find('"scripts"', 1, true)
  local function place(name) return text:find('"' .. literal(name) .. '"%s*:', start) or 0 end
  table.sort(names, function(a, b) return place(a) < place(b) end)
  return names
end

managers["npm-run-all"] = function(arguments, scope)
  local scripts = {}
  for _, task in ipairs(select(2, flags.parse(shell.texts(arguments), tcm.set("--max-parallel --npm-path")))) do
    local pattern, passed = task:match("^(%S*)%s*(.*)")
    for _, name in ipairs(scripts_matching(scope.package, pattern)) do
      table.insert(scripts, { name = name, arguments = (passed:gsub("^%-%-%s", ""):gsub("{[@*%d]}", "")) })
    end
  end
  return { scripts = scripts }
end
managers["run-s"], managers["run-p"] = managers["npm-run-all"], managers["npm-run-all"]

function managers.concurrently(arguments, scope)
  local takes_value = tcm.set("-n --names -c --prefix-colors -p --prefix -s --success -m --max-processes")
  local commands = {}
  for _, command in ipairs(select(2, flags.parse(shell.texts(arguments), takes_value))) do
    local pattern = command:match("^[pn]*pm:(%S+)$") or command:match("^yarn:(%S+)$")
    for _, name in ipairs(pattern and scripts_matching(scope.package, (pattern:gsub("%*$", "*{,:**}"))) or {}) do
      table.insert(commands, "npm run " .. shell.quote(name))
    end
    if not pattern then table.insert(commands, "(" .. command .. ")") end
  end
  return { shell = table.concat(commands, " && ") }
end

function managers.wireit(_, scope)
  local tasks = scope.package.manifest.wireit
  local task = type(tasks) == "table" and tasks[scope.script]
  if type(task) ~= "table" then return nil end
  local commands = lists.map(type(task.dependencies) == "table" and task.dependencies or {}, function(needed)
    local name = type(needed) == "table" and needed.script or needed
    if type(name) ~= "string" then return nil end
    local folder, script = name:match("^(%.[^:]*):(.*)")
    return ("npm run %s --prefix %s"):format(shell.quote(script or name), shell.quote(folder or "."))
  end)
  return {
    shell = table.concat(lists.concat(commands, { type(task.command) == "string" and task.command or nil }), " && "),
  }
end

function managers.lerna(arguments)
  local options, words = flags.parse(shell.texts(arguments), TAKES_VALUE)
  local filters = filters_of(options, { "--scope" }, { "--ignore" })
  if flags.value(options, "--include-dependencies", "--include-dependents") then filters = {} end
  return words[1] == "run" and { workspaces = { words[2] }, filters = filters } or nil
end

function managers.turbo(arguments)
  local options, words = flags.parse(shell.texts(arguments), TAKES_VALUE)
  local names = lists.filter(words, function(word) return word ~= "run" end)
  return { workspaces = names, filters = filters_of(options, { "--filter", "-F" }, {}), tasks = "turbo" }
end

---@param values string[]
---@return string[]
local function comma_separated(values)
  local items = {}
  for item in table.concat(values, ","):gmatch("[^,]+") do
    table.insert(items, item)
  end
  return items
end

function managers.nx(arguments)
  local options, words = flags.parse(shell.texts(arguments), tcm.set("-p --projects --exclude --parallel"))
  local targets = lists.concat(flags.values(options, "-t", "--target", "--targets"), { table.unpack(words, 2) })
  if words[1] ~= "run-many" and words[1] ~= "affected" then return nil end
  -- Further projects may follow `--projects` as words of their own, so only what is left out is sure.
  local left = lists.map(comma_separated(flags.values(options, "--exclude")), function(name) return "!" .. name end)
  local is_sure = not table.concat(left):find("!!", 1, true)
  return { workspaces = comma_separated(targets), filters = is_sure and left or nil, tasks = "nx" }
end

return managers
