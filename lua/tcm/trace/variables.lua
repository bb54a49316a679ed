-- The variables that a run depended on. Each counts by its value in tcm's own environment, from which the run's came.
local env = require("tcm.kinds.env")
local files = require("tcm.files")
local lists = require("tcm.lists")
local tcm = require("tcm")

local variables = {}

-- libc and the dynamic linker read these by inner calls.
local READ_BY_LIBC = tcm.set([[
  TZ TZDIR LANG LANGUAGE LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_NUMERIC LC_TIME LD_LIBRARY_PATH LD_PRELOAD
]])

-- tcm sets these, and they count by what is used through them.
local OWN = tcm.set([[
  TCM_TRACE TCM_DEPTH TCM_ROOT TCM_PROBE TCM_LIBRARY TCM_COVERAGE TCM_COMMAND TCM_COMMANDS
  TCM_COMMAND_FOLDER TCM_CODEBASE NODE_V8_COVERAGE PWD
]])

-- A launch adds to these, where it replaces any other.
local EXTENDED = tcm.set("PATH NODE_OPTIONS LD_PRELOAD")

---@type table<string, string> by the start of a variable's name
local FIELDS = { npm_package_name = "name", npm_package_version = "version", npm_package_config_ = "config" }

---@param observer Observer
---@param name string
local function read(observer, name)
  local given = observer.trace.launch.env or {}
  local field = given.npm_package_json and FIELDS[name:match("^npm_package_config_") or name]
  if field then
    observer.facts.field = lists.concat(observer:told("field"), { given.npm_package_json .. "\n" .. field })
  elseif not OWN[name] and (given[name] == nil or EXTENDED[name]) and name:find("^[^=]+$") then
    observer:depend("env", name)
  end
end

-- The ways to write the `env` option of a child, in which the copy gets no name of its own.
local IN_PLACE = {
  "%f[%w_]env:%s*{[^{}()]-%.%.%.process%.env%s*[,}]",
  "%f[%w_]env:%s*Object%.assign%({[^{}()]-},%s*process%.env%s*[,)]",
  "%f[%w_]env:%s*process%.env%s*[,}]",
}

---@param site string "LINE:COLUMN:FILE"
---@return string
local function file_of(site) return site:match("^%w*:%w*:(.*)$") end

---Whether a file takes the whole environment only where it writes the options of a child.
---@param file string
---@return boolean
local function copies_in_place(file)
  local text = files.read(file) or ""
  local rest = text
  for _, form in ipairs(IN_PLACE) do
    rest = rest:gsub(form, function(found) return (found:gsub("process%.env(%s*.)$", "%1")) end)
  end
  return rest ~= text and not rest:find("process%.env%f[^%w_.[]")
end

---Reads of a copy are not seen. The code that made it, or the codebase's, would name the variable.
---@param observer Observer
---@param text string
---@param held boolean the program holds a copy, which it may even have put in the place of `process.env`
local function read_those_named(observer, text, held)
  for sign, name, after in text:gmatch("([.'\"`{,])%s*(%u[%u%d_]+)%f[^%w_]()") do
    -- An ignored name is often there only to be set for a child, and PATH to be extended.
    local is_read = sign == "." or held and not text:find("^['\"]?:", after)
    if not env.is_ignored(name) or is_read and name ~= "PATH" then read(observer, name) end
  end
  for name in text:gmatch("[eE]nv%??%.(%l[%w_]*)") do
    read(observer, name)
  end
end

---@param observer Observer
---@return boolean any whether the program may have read any value of a copy
local function observe_copies(observer)
  local sites, passed = observer:told("copied"), lists.set(observer:told("passed"))
  if not sites[1] then return false end
  local held = lists.find(sites, function(site) return not (passed[site] and copies_in_place(file_of(site))) end) ~= nil
  local sources = lists.concat(
    lists.map(observer:told("passed"), file_of),
    lists.map(observer.observation.scripts, function(script) return script.path end)
  )
  local computed = false
  for file in pairs(lists.set(sources)) do
    local text = files.read(file) or ""
    if not held then text = text:gsub("process%.env[.[]", "") end -- These reads are seen.
    read_those_named(observer, text, held)
    computed = computed or text:find("[eE]nv%[") ~= nil
  end
  return held or computed
end

---@param observer Observer
function variables.observe(observer)
  for _, name in
    ipairs(lists.concat(observer.wanted {} and lists.sorted_keys(READ_BY_LIBC) or {}, observer:told("variable")))
  do
    read(observer, name)
  end
  if observer:told("home_modules")[1] then observer:depend("home_modules", "HOME") end
  for _, name in ipairs(observer:told("glanced")) do
    observer:depend("rule", "IGNORED_ENV")
    if not env.is_ignored(name) then read(observer, name) end
  end
  local passed = lists.set(observer:told("passed"))
  local function is_for_itself(site) return not passed[site] end
  local all_values = observe_copies(observer) or observer:told("environment")[1]
  if all_values or lists.find(observer:told("listed"), is_for_itself) then observer:depend("env", env.NAMES) end
  for _, name in ipairs(all_values and env.names() or {}) do
    read(observer, name)
  end
  if all_values or next(passed) then observer:depend("rule", "IGNORED_ENV") end
end

return variables
