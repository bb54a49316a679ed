-- Files and folders. As in luv, what the disk refuses is returned as `nil, message`.
local path = require("tcm.path")
local uv = require("luv")

local files = {}

local PRIVATE_FOLDER, ORDINARY_FILE = tonumber("700", 8), tonumber("666", 8)

---@param file string
---@return string? bytes
---@return string? message
function files.read(file)
  local handle <close>, message = io.open(file, "rb")
  if not handle then return nil, message end
  return handle:read("a")
end

---Reads a file that a person wrote, without its BOM.
---@param file string
---@return string? text
---@return string? message
function files.read_text(file)
  local bytes, message = files.read(file)
  return bytes and (bytes:gsub("^\239\187\191", "")), message
end

---"file", "directory" and so on, through links; nil if there is nothing.
---@param file string
---@return string?
function files.type(file)
  local stat = uv.fs_stat(file)
  return stat and stat.type
end

---Writes a file, which appears whole or not at all.
---@param file string
---@param bytes string
---@param mode? integer
---@return true? written
---@return string? message
function files.write(file, bytes, mode)
  local draft = ("%s.%d.draft"):format(file, uv.os_getpid())
  local fd, message = uv.fs_open(draft, "w", mode or ORDINARY_FILE)
  if not fd then return nil, message end
  local written, done = 0, true
  while done and written < #bytes do
    done, message = uv.fs_write(fd, bytes:sub(written + 1))
    written = written + (done or 0)
  end
  uv.fs_close(fd)
  if done then
    done, message = uv.fs_rename(draft, file)
  end
  if not done then uv.fs_unlink(draft) end
  return done and true, message
end

---Makes a folder and those above it.
---@param folder string
---@param mode? integer private unless given
---@return true? made
---@return string? message
function files.make_folder(folder, mode)
  if files.type(folder) == "directory" then return true end
  files.make_folder(path.parent(folder), mode)
  local made, message = uv.fs_mkdir(folder, mode or PRIVATE_FOLDER)
  if made or files.type(folder) == "directory" then return true end
  return nil, message
end

---Makes a folder if it is missing, and refuses one in which another user could plant a file.
---@param folder string
---@return true? usable
---@return string? message
function files.private_folder(folder)
  local made, message = files.make_folder(folder)
  if not made then return nil, message end
  local stat, link = uv.fs_stat(folder), uv.fs_lstat(folder)
  if not (stat and link) or stat.uid ~= uv.getuid() or (link.uid ~= stat.uid and link.uid ~= 0) then
    return nil, folder .. " belongs to another user"
  end
  if stat.mode & tonumber("022", 8) ~= 0 then return nil, folder .. " can be written by other users" end
  return true
end

---The path by which other processes can open what this one has open.
---@param fd integer
---@return string
function files.by_descriptor(fd) return ("/proc/%d/fd/%d"):format(uv.os_getpid(), fd) end

---Iterates over a folder's names and their types. A missing folder is empty.
---@param folder string
---@return fun(): string?, string?
function files.list(folder)
  local listing = uv.fs_scandir(folder)
  return function()
    if listing then return uv.fs_scandir_next(listing) end
  end
end

---Removes a file, or a folder with all in it. Links are not followed.
---@param file string
function files.remove(file)
  local stat = uv.fs_lstat(file)
  if stat and stat.type == "directory" then
    uv.fs_chmod(file, PRIVATE_FOLDER)
    for name in files.list(file) do
      files.remove(file .. "/" .. name)
    end
    uv.fs_rmdir(file)
  else
    uv.fs_unlink(file)
  end
end

return files
