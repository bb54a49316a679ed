-- The files that tcm carries for other processes to load, put where those can reach them.
local embedded = require("tcm.host.assets")
local errors = require("tcm.errors")
local files = require("tcm.files")
local path = require("tcm.path")
local scratch = require("tcm.scratch")
local uv = require("luv")

local assets = {}

local LIBRARY = "probe/libtcm-probe.so"

---@type string?, string?
local unpacked, library

---@param done any
---@param problem? string
local function must(done, problem)
  if not done then errors.mistake("can't use the temporary folder (TMPDIR names another): %s", problem) end
end

---@param file string
---@param bytes string
local function unpack_file(file, bytes)
  local stat = uv.fs_stat(file) -- A cleaner of the temporary folder may have taken some files and left others.
  if stat and stat.size == #bytes then return end
  must(files.make_folder(path.parent(file)))
  must(files.write(file, bytes))
end

---The folder with the assets, laid out as below src/. It lies outside every project, whose settings would apply to it.
---@return string
function assets.folder()
  if not (unpacked and files.type(unpacked .. "/package.json")) then
    local folder = scratch.for_assets()
    unpack_file(folder .. "/package.json", "{}\n") -- Node's search for one ends here.
    for _, name in ipairs(embedded.names()) do
      if name ~= LIBRARY then unpack_file(folder .. "/" .. name, embedded.get(name)) end
    end
    unpacked = folder
  end
  return unpacked
end

---The probe's library. It stays in memory: a folder may forbid running code, and LD_PRELOAD can't name a space.
---@return string
function assets.library()
  if not library then
    local fd = assert(require("tcm.host.process").memory_file(embedded.get(LIBRARY)))
    library = files.by_descriptor(fd)
  end
  return library
end

return assets
