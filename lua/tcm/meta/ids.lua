---@meta tcm.host.ids
-- Sets of row ids, as the store holds them.
local ids = {}

---@param list integer[]
---@return string
function ids.pack(list) end

---@param packed string
---@return integer[]? list in rising order; nil if the bytes are damaged
function ids.unpack(packed) end

return ids
