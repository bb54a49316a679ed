---@meta tcm.host.world
-- The files that runs depend on, by their names (src/world/world.h).
local world = {}

---@class World
local World = {}

---@param root string
---@param cache_file string where stamps are cached
---@return World
function world.open(root, cache_file) end

---The clock that dates files, in ns. Whatever changes from now on gets this time or a later one.
---@return integer
function world.now() end

---Waits a few ms, until all that has changed so far is older than `now`, and returns that.
---@return integer
function world.settle() end

---Looks afresh.
---@param facet "content"|"type"|"stat"|"listing"
---@param name string
---@return string stamp
---@return boolean found
---@return integer changed_at 0 if not found
---@return integer inode
---@return boolean is_link for a type or a stat
function World:stamp(facet, name) end

---A regular file's bytes, with the content stamp of exactly those.
---@param name string
---@return string? bytes
---@return string? stamp
function World:read(name) end

---@param name string
---@return string? path nil below a mount that this world lacks
function World:path(name) end

---@param mounts table<string, string> folders by their labels
---@return World
function World:with_mounts(mounts) end

return world
