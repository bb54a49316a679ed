---@meta tcm.host.assets
-- What the build put into the program.

---@class tcm.host.assets
---@field version string
---@field digest string hexadecimal, of all the Lua and assets
local assets = {}

---@param name string its path below src/
---@return string
function assets.get(name) end

---@return string[]
function assets.names() end

---The names of the Lua modules, shipped rules included.
---@return string[]
function assets.modules() end

return assets
