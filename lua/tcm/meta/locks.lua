---@meta tcm.host.locks

---Locks on single bytes of a file, which end with their process. None of these waits.
local locks = {}

---@param fd integer
---@param offset integer
---@return boolean? taken false if another process holds it
---@return string? message
function locks.take(fd, offset) end

---Like `take`, but others may share the byte.
---@param fd integer
---@param offset integer
---@return boolean? taken
---@return string? message
function locks.share(fd, offset) end

---@param fd integer
---@param offset integer
function locks.release(fd, offset) end

---One of the locks that other processes hold in a range.
---@param fd integer
---@param first integer
---@param last? integer `first` by default
---@return integer? pid 0 for a process of another namespace
---@return integer offset
function locks.holder(fd, first, last) end

---A descriptor that gets readable when the file is touched, or closed by a writer.
---@param path string
---@return integer? fd
---@return string? message
function locks.watch(path) end

return locks
