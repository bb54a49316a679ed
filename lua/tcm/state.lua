-- Where a codebase's state lives: one folder for all its worktrees, which git does not show.
local events = require("tcm.events")
local files = require("tcm.files")
local hash = require("tcm.host.hash")
local path = require("tcm.path")
local uv = require("luv")

local state = {}

---@param file string
---@param prefix string
---@return string? folder the one that the file points to
local function pointed_to(file, prefix)
  local target = (files.read(file) or ""):match("^" .. prefix .. "([^\r\n]+)")
  return target and path.resolve(path.parent(file), target)
end

---@param root string
---@return string?
local function folder_in_git(root)
  for top in path.upwards(root) do
    local git = top .. "/.git" ---@type string?
    local found = files.type(top .. "/.git")
    if found then
      if found == "file" then git = pointed_to(top .. "/.git", "gitdir: ") end
      if not git or not files.type(git .. "/HEAD") then return nil end
      local common = pointed_to(git .. "/commondir", "") or git
      return common .. "/tcm" .. (top == root and "" or "/packages/" .. path.inside(top, root):gsub("/", "%%"))
    end
  end
end

---@param from string a state folder
---@param to string
local function copy_store(from, to)
  local file = to .. "/codebase.sqlite"
  local bytes = not files.type(file) and files.read(from .. "/codebase.sqlite")
  if bytes then files.write(file, bytes) end
end

---@param root string
---@param problem string? with the proper folder
---@return string
local function spare_folder(root, problem)
  local spare = require("tcm.scratch").find("tcm")
  local folder = spare and ("%s/state/%s"):format(spare, hash.hex(hash.of(root)))
  if not (folder and files.private_folder(folder)) then
    return require("tcm.errors").mistake("no folder for tcm's state: %s. Set TCM_STATE_DIR", problem)
  end
  events.warning("%s, so results are kept in %s", problem, folder)
  return folder
end

---The codebase's state folder, made if need be.
---@param root string
---@return string
function state.folder(root)
  local given = os.getenv("TCM_STATE_DIR")
  local folder = given and given ~= "" and path.resolve(assert(uv.cwd()), given) or folder_in_git(root)
  folder = folder or root .. "/.tcm/state"
  local is_new = not files.type(folder)
  local usable, problem = files.private_folder(folder)
  if not usable then return spare_folder(root, problem) end
  if not uv.fs_access(folder, "W") then
    local spare = spare_folder(root, folder .. " is read-only")
    copy_store(folder, spare)
    return spare
  end
  if is_new then files.write(folder .. "/.gitignore", "*\n") end
  return folder
end

return state
