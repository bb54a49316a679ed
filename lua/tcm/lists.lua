-- What Lua's table library lacks.
local lists = {}

---@generic T, U
---@param items T[]
---@param convert fun(item: T): U? nil leaves the item out
---@return U[]
function lists.map(items, convert)
  local converted = {}
  for index = 1, #items do
    converted[#converted + 1] = convert(items[index])
  end
  return converted
end

---@generic T
---@param items T[]
---@param wanted fun(item: T): any
---@return T[]
function lists.filter(items, wanted)
  return lists.map(items, function(item) return wanted(item) and item or nil end)
end

---@generic T
---@param items T[]
---@param wanted fun(item: T): any
---@return T?
function lists.find(items, wanted)
  for _, item in ipairs(items) do
    if wanted(item) then return item end
  end
end

---One new list with the items of all.
---@generic T
---@param ... T[]
---@return T[]
function lists.concat(...)
  local all = {}
  for _, items in ipairs { ... } do
    table.move(items, 1, #items, #all + 1, all)
  end
  return all
end

---@generic T, K
---@param items T[]
---@param key_of fun(item: T): K
---@return table<K, T[]> groups
---@return K[] keys in the order of their first items
function lists.group(items, key_of)
  local groups, keys = {}, {}
  for _, item in ipairs(items) do
    local key = key_of(item)
    if not groups[key] then
      groups[key] = {}
      keys[#keys + 1] = key
    end
    table.insert(groups[key], item)
  end
  return groups, keys
end

---@generic T
---@param items T[]
---@return table<T, true>
function lists.set(items)
  local set = {}
  for _, item in ipairs(items) do
    set[item] = true
  end
  return set
end

---@generic K
---@param map table<K, any>
---@return K[]
function lists.keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  return keys
end

---@generic K
---@param map table<K, any>
---@return K[]
function lists.sorted_keys(map)
  local keys = lists.keys(map)
  table.sort(keys)
  return keys
end

---One new table with the fields of all. A later field wins, and nil arguments are skipped.
---@param ... table?
---@return table
function lists.merge(...)
  local merged = {}
  for index = 1, select("#", ...) do
    for key, value in pairs(select(index, ...) or {}) do
      merged[key] = value
    end
  end
  return merged
end

---Whether two values are the same, or are tables with equal fields. They must hold no cycle.
---@param a any
---@param b any
---@return boolean
function lists.are_equal(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then return a == b end
  for key, value in pairs(a) do
    if value ~= b[key] and not lists.are_equal(value, b[key]) then return false end
  end
  for key in pairs(b) do
    if a[key] == nil then return false end
  end
  return true
end

return lists
