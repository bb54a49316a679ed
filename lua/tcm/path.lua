-- Paths as text. Nothing here looks at the disk.
local literal = require("tcm.literal")

local path = {}

local SLASH = ("/"):byte()
-- Stands for a checkout's root in a text.
local ROOT = "\0root\0"

---@param file string
---@return string
function path.parent(file) return file:match("^(.+)/[^/]*$") or (file:sub(1, 1) == "/" and "/" or ".") end

---@param file string
---@return string
function path.base(file) return file:match("^.*/(.*)") or file end

---Without `.`, `..`, or doubled and closing slashes.
---@param file string
---@return string
function path.normalize(file)
  local absolute, parts = file:sub(1, 1) == "/", {}
  for part in file:gmatch("[^/]+") do
    if part == ".." and (absolute or #parts > 0 and parts[#parts] ~= "..") then
      table.remove(parts)
    elseif part ~= "." then
      parts[#parts + 1] = part
    end
  end
  local joined = (absolute and "/" or "") .. table.concat(parts, "/")
  return joined == "" and "." or joined
end

---`file` as seen from `folder`, normalized.
---@param folder string
---@param file string
---@return string
function path.resolve(folder, file) return path.normalize(file:sub(1, 1) == "/" and file or folder .. "/" .. file) end

---The part of `file` below `folder` ("." for the folder itself), or nil if it lies elsewhere.
---@param folder string
---@param file string
---@return string?
function path.inside(folder, file)
  if file == folder then return "." end
  local slash = folder == "/" and 1 or #folder + 1
  return file:byte(slash) == SLASH and file:sub(1, #folder) == folder and file:sub(slash + 1) or nil
end

---A text as it would be in any checkout. Only whole paths count: `/srv/app` and `/app2` are not in `/app`.
---@param text string
---@param root string
---@return string
function path.without_root(text, root)
  local function mark(at) return (at == 1 or text:find("^[^%w._~\128-\255-]", at - 1)) and ROOT end
  return (text:gsub("()" .. literal(root) .. "%f[/:\0\r\n\"']", mark))
end

---Undoes `without_root`, for this checkout or another.
---@param text string
---@param root string
---@return string
function path.with_root(text, root) return (text:gsub(ROOT, { [ROOT] = root })) end

---Iterates over an absolute folder and those above it, nearest first.
---@param folder string
---@return fun(): string?
function path.upwards(folder)
  local current
  return function()
    if current == "/" then return nil end
    current = current and path.parent(current) or folder
    return current
  end
end

return path
