-- The files, folders and links that a run used and wrote. They are stamped afterwards, so each is checked to be still
-- what the run saw.
local absent = require("tcm.kinds.absent")
local files = require("tcm.files")
local host = require("tcm.host.trace")
local ignored = require("tcm.trace.ignored")
local leftover = require("tcm.kinds.leftover")
local lists = require("tcm.lists")
local manifest = require("tcm.kinds.manifest")
local path = require("tcm.path")

local paths = {}

-- The stamp of a type says no more than the type. So, once known, it stands for what a run saw without another look.
---@type table<Found, string>
local type_stamps = {}

---Stamps a file, and doubts the run unless that is the file which it used.
---@param observer Observer
---@param kind "content"|"stat"
---@param name string
---@param touch Touch
---@return string stamp
---@return Found
function paths.stamp_as_used(observer, kind, name, touch)
  local stamp = observer.codebase.world:stamp(kind, name)
  local found, ctime, inode = host.examine(touch.path, true)
  local same = found ~= "file" or ctime < observer.trace.started
  if touch.ctime then same = ctime == touch.ctime and inode == touch.inode and (kind == "stat" or not touch.young) end
  if touch.digest then same = touch.digest == host.digest(touch.path) end
  if not same or touch.unstable then observer:doubt("changed", name) end
  return stamp, found
end

---Whether a path outside the checkout is one that a search tries, by where the checkout or the home folder is.
---@param observer Observer
---@param touch Touch
---@return boolean
local function is_on_a_search(observer, touch)
  local all, base = observer:names_of(touch), path.base(touch.path)
  return all[#all]:sub(1, 8) == "<above>/" or base == ".node_modules" or base == ".node_libraries"
end

---@param observer Observer
---@param touch Touch
---@param name string
local function observe_look(observer, touch, name)
  local plain = touch.looked ~= "link" and touch.looked ~= "other" and name:sub(1, 8) ~= "<above>/"
  local stamp, same = plain and type_stamps[touch.looked] or nil, true
  if not stamp then
    local before = host.examine(touch.path)
    stamp = observer.codebase.world:stamp("type", name)
    local found, ctime = host.examine(touch.path)
    same = before == found and found == touch.looked and ctime == (touch.link_ctime or ctime)
    if same and plain then type_stamps[found] = stamp end
  end
  if touch.unstable or not same then observer:doubt("changed", name) end
  if touch.looked == "missing" and name == touch.path and is_on_a_search(observer, touch) then
    observer:depend("absent", name, stamp).details = absent.details
  else
    observer:depend("type", name, stamp)
  end
end

---@param observer Observer
---@param touch Touch
---@param name string
local function observe_listing(observer, touch, name)
  observer:depend("listing", name, (observer.codebase.world:stamp("listing", name)))
  if touch.unstable or host.listing(touch.path) ~= touch.listing then observer:doubt("changed", name) end
end

---What the run learnt of a path before it made its own there, or removed it.
---@param observer Observer
---@param touch Touch
---@param name string
local function observe_replaced(observer, touch, name)
  local stamp, found = observer.codebase.world:stamp("type", name), host.examine(touch.path)
  local asked = touch.looked or touch.stat or touch.listing
  if touch.moved then
    observer:doubt("removed", name)
  elseif touch.before == "missing" then
    if asked and found == "missing" then
      observer:depend("type", name, stamp)
    elseif asked then
      observer:depend(touch.listing and "leftover_folder" or "leftover", name).details = leftover.details
    end
  elseif found == touch.before then
    if asked then observer:depend("type", name, stamp) end
  elseif not observer.trace.log:made(path.parent(touch.path)) then
    observer:doubt("removed", name)
  end
end

---Gives each package.json that was required the details that were asked of it.
---@param observer Observer
local function attach_fields(observer)
  local function attach(file, detail)
    if observer.trace.log:made(file) then return end
    local touch = observer:touch(file)
    touch.fields = lists.concat(touch.fields or {}, { detail })
  end
  for _, file in ipairs(observer:told("keys")) do
    attach(file, manifest.KEYS)
  end
  for _, told in ipairs(observer:told("field")) do
    local file, key = told:match("^(.-)\n(.*)$")
    attach(file, manifest.field(key))
  end
end

---@param observer Observer
---@param touch Touch
---@param name string
---@param by_code boolean the code that ran of it accounts for the loader's read
local function observe_content(observer, touch, name, by_code)
  local is_manifest = touch.path:sub(-13) == "/package.json"
  local in_part = is_manifest and (touch.manifest or touch.source or touch.fields)
  local whole = touch.read
    or in_part and touch.path:find("/node_modules/", #observer.codebase.root, true)
    or touch.loaded and not by_code
    or touch.source and not is_manifest
  if not (whole or in_part) then return end
  if touch.stream then return observer:doubt("stream", name) end
  local stamp = paths.stamp_as_used(observer, "content", name, touch)
  if touch.verify_only then return end
  if whole then
    observer:depend("content", name, stamp)
  else
    local asked =
      lists.concat(touch.fields or {}, manifest.used_by(touch.source and "tool" or touch.manifest and "node"))
    observer:depend("manifest", name, stamp).details = manifest.answers(observer.codebase, name, stamp, asked)
  end
end

---@param observer Observer
---@param touch Touch
---@param name string
---@param by_code boolean
local function observe_path(observer, touch, name, by_code)
  observe_content(observer, touch, name, by_code)
  if touch.own then return observe_replaced(observer, touch, name) end
  if touch.listing then observe_listing(observer, touch, name) end
  if touch.verify_only then return end
  if touch.stat then observer:depend("stat", name, (paths.stamp_as_used(observer, "stat", name, touch))) end
  if touch.looked then observe_look(observer, touch, name) end
end

---@param observer Observer
---@param touch Touch
---@param outputs table<string, true>
local function collect_outputs(observer, touch, outputs)
  local found = files.type(touch.path)
  if not found and touch.before == "missing" then return end
  for _, name in ipairs(observer:names_of(touch)) do
    outputs[name] = true
  end
  if found ~= "directory" or not touch.own then return end
  for entry, type in files.list(touch.path) do -- It may have been filled under another name.
    local inner = { path = touch.path .. "/" .. entry, bits = touch.bits, own = type == "directory" or nil }
    if not (observer.touches[inner.path] or {}).output then collect_outputs(observer, inner, outputs) end
  end
end

---@param observer Observer
---@param ran table<string, true> the paths that count by the code that ran of them
function paths.observe(observer, ran)
  local is_ignored, outputs = ignored.of(observer), {}
  attach_fields(observer)
  observer:depend("rule", "IGNORED_PATHS")
  for file, touch in pairs(observer.touches) do
    if not (is_ignored(file) or touch.looked == "folder" and ignored.leads_to_probe(touch)) then
      local all = observer:names_of(touch)
      if touch.listing and not all[1] then observe_listing(observer, touch, file) end -- a folder above the root
      for _, name in ipairs(all) do
        observe_path(observer, touch, name, ran[file] == true)
      end
      if touch.output then collect_outputs(observer, touch, outputs) end
    end
  end
  observer.observation.outputs = lists.sorted_keys(outputs)
end

return paths
