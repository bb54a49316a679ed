-- A take is what V8 counted in one script since the take before: packed ranges, with offsets in UTF-16 units.
local takes = {}

local RANGE, RANGE_SIZE = "I4I4I4I4", 16

---The flags of a function's first range.
takes.STARTS_FUNCTION, takes.LACKS_BLOCKS = 1, 2

---Iterates over start, end, count and flags.
---@param take string
---@return fun(): integer?, integer, integer, integer
function takes.ranges(take)
  local position = 1 - RANGE_SIZE
  return function()
    position = position + RANGE_SIZE
    if position > #take then return nil, 0, 0, 0 end
    local start, stop, count, flags = RANGE:unpack(take, position)
    return start, stop, count, flags
  end
end

---The same take for a text without its first unit, a BOM.
---@param take string
---@return string
function takes.without_bom(take)
  local shifted = {}
  for start, stop, count, flags in takes.ranges(take) do
    shifted[#shifted + 1] = RANGE:pack(math.max(start - 1, 0), math.max(stop - 1, 0), count, flags)
  end
  return table.concat(shifted)
end

return takes
