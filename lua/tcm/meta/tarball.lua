---@meta tcm.host.tarball
-- Gzipped tar files. Hold a reader or a writer in a `<close>` variable. Failures return `nil, message`.
local tarball = {}

---@class TarballWriter
local Writer = {}

---Starts a tarball whose bytes depend only on what is added, and in which order.
---@param path string
---@return TarballWriter?
---@return string? message
function tarball.create(path) end

---@param name string
---@param mode integer
---@param content string
---@return true?
---@return string? message
function Writer:add(name, mode, content) end

---@return true?
---@return string? message
function Writer:finish() end

---@class TarballReader
local Reader = {}

---@param path string
---@param max_bytes integer of the inflated stream
---@return TarballReader?
---@return string? message
function tarball.open(path, max_bytes) end

---@return { name: string, is_file: boolean, mode: integer, size: integer }|false|nil entry false at a sound end
---@return string? message
function Reader:next() end

---Writes the content of the entry last read.
---@param fd integer
---@return true?
---@return string? message
function Reader:save(fd) end

return tarball
