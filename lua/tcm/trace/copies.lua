-- Reads of a copy of the environment are not seen. But the code that may have had the copy names the variables.
local env = require("tcm.kinds.env")
local files = require("tcm.files")
local lists = require("tcm.lists")

local copies = {}

-- The ways to write the `env` option of a child, in which the copy gets no name of its own.
local IN_PLACE = {
  "%f[%w_]env:%s*{[^{}()]-%.%.%.process%.env%s*[,}]",
  "%f[%w_]env:%s*Object%.assign%({[^{}()]-},%s*process%.env%s*[,)]",
  "%f[%w_]env:%s*process%.env%s*[,}]",
}

-- The ways to read from something whose name ends in `env`: `env.A`, `env['A']`; and `'A' in env`, `{ A } = env`.
local AFTER = { "^%??%.([%a_][%w_]*)", "^%??%.?%[['\"`]([%w_]+)['\"`]%]" }
local BEFORE = { "['\"]([%w_]+)['\"] in [%w_.]*$", "{([%w_,:%s]*)}%s*=%s*[%w_.]*$" }
local LONGEST_BEFORE = 200

---@class Mentions
---@field names table<string, true>
---@field computed boolean it reads the `env` of some options by a name that it computes

---@type table<boolean, table<string, Mentions>> by whether `process.env` is a copy, and by file
local mentions = { [true] = {}, [false] = {} }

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

---Adds the variables that any code of the codebase's, or next to a copy, may mean.
---@param names table<string, true>
---@param text string
---@param held boolean the program holds a copy, which it may even have put in the place of `process.env`
local function add_named(names, text, held)
  for sign, name, after in text:gmatch("([.'\"`{,])%s*(%u[%u%d_]+)%f[^%w_]()") do
    -- An ignored name is often there only to be set for a child.
    if not env.is_ignored(name) or sign == "." or held and not text:find("^['\"]?:", after) then names[name] = true end
  end
  for name in text:gmatch("[eE]nv%??%.(%l[%w_]*)") do
    names[name] = true
  end
end

---@param names table<string, true>
---@param forms string[]
---@param text string
---@param from integer
local function add_matches(names, forms, text, from)
  for _, form in ipairs(forms) do
    for name in (text:match(form, from) or ""):gmatch("[%w_]+") do
      names[name] = true
    end
  end
end

---@param file string of a package
---@param replaced boolean `process.env` is a copy, so that reads of it are not seen either
---@return Mentions
local function mentions_of(file, replaced)
  if mentions[replaced][file] then return mentions[replaced][file] end
  local found, text = { names = {}, computed = false }, files.read(file) or ""
  for start, rest in text:gmatch("()[eE]nv%f[^%w_]()") do
    local before = text:sub(math.max(start - LONGEST_BEFORE, 1), start - 1)
    if replaced or before:sub(-8) ~= "process." then
      add_matches(found.names, AFTER, text, rest)
      add_matches(found.names, BEFORE, before, 1)
      found.computed = found.computed or before:sub(-1) == "." and text:find("^%[[^'\"`]", rest) ~= nil
    end
  end
  mentions[replaced][file] = found
  return found
end

---@param observer Observer
---@return string[] files the scripts of packages that were loaded
local function packages_of(observer)
  return lists.filter(
    lists.keys(observer.touches),
    function(file)
      return file:find("/node_modules/", 1, true) and file:find("%.[cm]?js$") and observer.touches[file].read
    end
  )
end

---The variables that a run may have read from copies.
---@param observer Observer
---@return table<string, true> names
---@return boolean any whether it may have read any other
function copies.reads(observer)
  local sites, passed, names = observer:told("copied"), lists.set(observer:told("passed")), {}
  local held = lists.find(sites, function(site) return not (passed[site] and copies_in_place(file_of(site))) end) ~= nil
  local sources = lists.concat(
    lists.map(observer:told("passed"), file_of),
    lists.map(observer.observation.scripts, function(script) return script.path end)
  )
  local any, replaced = held, false
  for file in pairs(lists.set(sources)) do
    local text = files.read(file) or ""
    if not held then text = text:gsub("process%.env[.[]", "") end -- These reads are seen.
    add_named(names, text, held)
    any = any or text:find("[eE]nv%[") ~= nil
    replaced = replaced or text:find("process%.env%s*=[^=]") ~= nil
  end
  for _, file in ipairs(packages_of(observer)) do
    local found = mentions_of(file, replaced)
    names, any = next(found.names) and lists.merge(names, found.names) or names, any or found.computed
  end
  -- PATH is read to be extended or searched, and the programs that are found count.
  if env.is_ignored("PATH") then names.PATH = nil end
  return names, any
end

return copies
