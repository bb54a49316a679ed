-- A resolver such as esbuild's lists every folder on the way up from a module. Most of what lies in the checkout's
-- parents or in the temporary folder is nothing to it, and changes all the time.
local host = require("tcm.host.trace")
local lists = require("tcm.lists")
local path = require("tcm.path")
local sources = require("tcm.kinds.sources")
local uv = require("luv")

local searches = {}

---@param observer Observer
---@param names table<string, true>
---@return table<string, true> folders from which it took a module, or another file that it does not seek everywhere
local function folders_drawn_on(observer, names)
  local folders = {}
  for file, touch in pairs(observer.touches) do
    if touch.read and not names[path.base(file)] then folders[path.parent(file)] = true end
  end
  return folders
end

---Adds look-ups that were not seen.
---@param observer Observer
---@param folder string
---@param names table<string, true>
function searches.look_up(observer, folder, names)
  for name in pairs(names) do
    local file = path.resolve(folder, name)
    if not observer.touches[file] then
      local touch, found, ctime = observer:touch(file), host.examine(file)
      touch.looked, touch.unstable = found, ctime >= observer.trace.started or nil
    end
  end
end

---Has the listing of the codebase's top folder count without git's and tcm's entries.
---@param observer Observer
---@param root Touch
function searches.list_sources(observer, root)
  local input = observer:depend("sources", ".")
  input.details = sources.details(root.path)
  if root.unstable or host.listing(root.path) ~= root.listing then observer:doubt("changed", ".") end
  root.listing = nil
end

---@param observer Observer
---@param names table<string, true> what is sought in every folder
---@param by_others table<string, Touch> what the run did apart from the resolver
function searches.narrow(observer, names, by_others)
  local root, drawn_on = observer.codebase.root, folders_drawn_on(observer, names)
  local temporary = uv.fs_realpath(uv.os_tmpdir() --[[@as string]]) or root
  for _, folder in ipairs(lists.keys(observer.touches)) do
    local touch = observer.touches[folder]
    if touch.listing and not (by_others[folder] or {}).listing then
      local is_on_the_way = path.inside(folder, root)
        or path.inside(folder, temporary) and not path.inside(root, folder)
      if folder == root then
        searches.list_sources(observer, touch)
      elseif is_on_the_way and not drawn_on[folder] then
        touch.listing, touch.unstable, touch.looked = nil, nil, (host.examine(folder))
        searches.look_up(observer, folder, names)
      end
    end
  end
end

return searches
