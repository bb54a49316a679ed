---@meta tcm.host.process

local process = {}

---@class HostCommand
---@field program string a path
---@field argv string[]
---@field env string[] NAME=value
---@field cwd string

---While it is whole, the child's group dies when tcm does.
---@class Tether
---@field cut fun(self: Tether) kills what is left of the group

---Starts a child in a session of its own.
---@param command HostCommand
---@param streams integer[] become its descriptors 0, 1, …
---@return integer? pid
---@return Tether|string tether_or_message
---@return integer? errno
function process.spawn(command, streams) end

---Collects a child if it has exited.
---@param pid integer
---@return integer? code 128 plus the signal, for one that was killed
---@return integer? signal
function process.reap(pid) end

---Replaces tcm by the command. Returns only on failure.
---@param command HostCommand
---@return nil
---@return string message
---@return integer errno
function process.exec(command) end

---A descriptor of a nameless file in memory.
---@param content string
---@return integer? fd
---@return string? message
function process.memory_file(content) end

---@param signal integer
---@return boolean
function process.ignores(signal) end

---Ends tcm as this signal would.
---@param signal integer
function process.die_by(signal) end

---@return integer count of the files that tcm may have open
function process.descriptor_limit() end

return process
