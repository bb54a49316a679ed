-- The user's private temporary folder, for what lasts no longer than a run, or can be made again.
--
-- What a run makes there has the run's number in its name, and the run locks that byte of the file `owners`. So the
-- leftovers of a killed run are known at once, also from another container.
local embedded = require("tcm.host.assets")
local errors = require("tcm.errors")
local events = require("tcm.events")
local files = require("tcm.files")
local locks = require("tcm.host.locks")
local uv = require("luv")

local scratch = {}

local IN_MEMORY = "/dev/shm"
local LEAST_FREE_BYTES = 4 << 20
local UNUSED_AFTER_S = 7 * 24 * 3600
local RUN, BUILD = math.random(0) >> 8, tonumber(embedded.digest:sub(1, 14), 16)

---@type string?, integer?
local chosen, owners

---@param folder string
---@return boolean
local function has_room(folder)
  local disk = uv.fs_statfs(folder)
  if not disk or disk.blocks == 0 then return true end -- It does not say.
  return (uv.getuid() == 0 and disk.bfree or disk.bavail) * disk.bsize >= LEAST_FREE_BYTES
end

---A private folder in the temporary one, or in memory if that is full or can't be used.
---@param name string gets the user's id
---@param prepare? fun(folder: string) may make room
---@return string? folder
---@return string? problem for which the temporary folder was passed over
function scratch.find(name, prepare)
  local cramped, problem
  for _, parent in ipairs { uv.os_tmpdir(), IN_MEMORY } do
    local folder = ("%s/%s-%d"):format(parent, name, uv.getuid())
    local usable, message = files.private_folder(folder)
    if usable then
      folder = assert(uv.fs_realpath(folder))
      if prepare then prepare(folder) end
      if has_room(folder) and uv.fs_access(folder, "W") then return folder, problem end
      cramped, message = cramped or folder, parent .. " is full or read-only"
    end
    problem = problem or message
  end
  return cramped, not cramped and problem or nil
end

---@param folder string
---@return integer? fd
local function open_owners(folder) return (uv.fs_open(folder .. "/owners", "a+", tonumber("600", 8))) end

local swept = 0

---Removes what killed runs left, and whatever else is a week old and no live run's.
---@param folder string
local function sweep(folder)
  local fd = open_owners(folder)
  if not fd then return end
  for name in files.list(folder) do
    local sort, number = name:match("^(%l+)%-(" .. ("%x"):rep(14) .. ")%f[-\0]")
    local stat = name ~= "owners" and uv.fs_lstat(folder .. "/" .. name)
    local is_over = sort == "run" or stat and os.time() - stat.mtime.sec > UNUSED_AFTER_S
    local owner = number and tonumber(number, 16)
    if is_over and owner ~= BUILD and (not owner or locks.take(fd, owner)) then
      files.remove(folder .. "/" .. name)
      swept = swept + 1
    end
  end
  uv.fs_close(fd)
end

local function own()
  if owners then uv.fs_close(owners) end
  owners = open_owners(chosen --[[@as string]])
  if not owners then return end
  locks.share(owners, RUN)
  locks.share(owners, BUILD)
end

---@return string
function scratch.folder()
  if not chosen then
    local folder, problem = scratch.find("tcm-files", sweep)
    chosen = folder or errors.mistake("can't use the temporary folder (TMPDIR names another): %s", problem)
    if problem then events.warning("%s, so temporary files go to %s (TMPDIR names another place)", problem, chosen) end
    own()
  end
  return chosen
end

---For `mkdtemp` or `mkstemp`. Should this process be killed, another removes what it has made.
---@return string
function scratch.template()
  local folder = scratch.folder()
  -- A cleaner of the temporary folder may have come during a long watch.
  if not owners or assert(uv.fs_fstat(owners)).nlink == 0 then
    files.private_folder(folder)
    own()
  end
  return ("%s/run-%014x-XXXXXX"):format(folder, RUN)
end

---Where this build of tcm unpacks its assets.
---@return string
function scratch.for_assets() return ("%s/assets-%014x"):format(scratch.folder(), BUILD) end

---Removes leftovers, unless this process has.
---@return integer removed
function scratch.trim()
  scratch.folder()
  return swept
end

return scratch
