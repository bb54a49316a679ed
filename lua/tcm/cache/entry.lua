-- One test's kept runs as a shared cache holds them. docs/ci.md gives the layout.
local dependencies = require("tcm.dependencies")
local hash = require("tcm.host.hash")
local lists = require("tcm.lists")

local entry = {
  FORMAT = 1,
  MOST_BYTES = 16 << 20,
  SERVER_BYTES = 4096, -- room for the fields that a server adds
  MOST_RUNS = 64,
}

local STDOUT_RAW = 5 << 3 | 2 -- the tag of that field of Bazel's ActionResult
local HASH_BYTES, MOST_NAME_BYTES = 16, 8192
local DEPENDENCY, DETAIL, RUN = "<s1s2c16s4", "<s4c16", "<s1I4I4"

---A run whose dependencies are each one string, so that equal ones are easy to find.
---@class PackedRun
---@field recipe string
---@field ms integer
---@field items string[]

---@param dependency Dependency
---@return string
local function pack_dependency(dependency)
  local details = dependency.details
  local parts = { DEPENDENCY:pack(dependency.kind, dependency.name, dependency.stamp, dependency.via or "") }
  if details then
    parts[2] = "\1" -- An empty set of details always holds, so it differs from none.
    for index, question in ipairs(lists.sorted_keys(details)) do
      parts[index + 2] = DETAIL:pack(question, details[question])
    end
  end
  return table.concat(parts)
end

---@param item string
---@return Dependency
local function unpack_dependency(item)
  local kind, name, stamp, via, at = DEPENDENCY:unpack(item)
  assert(dependencies.is_kind(kind) and #name <= MOST_NAME_BYTES and not name:find("\0", 1, true))
  local details = at <= #item and {} or nil
  assert(not details or dependencies.kinds[kind].answer)
  at = at + 1
  while details and at <= #item do
    local question, answer
    question, answer, at = DETAIL:unpack(item, at)
    details[question] = answer
  end
  return { kind = kind, name = name, stamp = stamp, via = via ~= "" and via or nil, details = details }
end

---The run's output stays behind: it may quote the environment.
---@param run KeptRun
---@return PackedRun
function entry.pack(run)
  local items = lists.map(run.dependencies, pack_dependency)
  table.sort(items)
  return { recipe = run.recipe, ms = math.min(math.ceil(run.ms), 0xFFFFFFFF), items = items }
end

---@param run PackedRun
---@param known table<string, Dependency> those unpacked before, which runs then share
---@return KeptRun? # nil if it is malformed
function entry.unpack(run, known)
  local ok, unpacked = pcall(lists.map, run.items, function(item)
    local dependency = known[item] or unpack_dependency(item)
    known[item] = dependency
    return dependency
  end)
  return ok and { recipe = run.recipe, ms = run.ms, idle = false, dependencies = unpacked } or nil
end

---@param one PackedRun
---@param other PackedRun
---@return boolean
function entry.is_same(one, other)
  for index = 1, math.max(#one.items, #other.items) do
    if one.items[index] ~= other.items[index] then return false end
  end
  return true
end

---@param value integer
---@return string
local function varint(value)
  return value < 0x80 and string.char(value) or string.char(value & 0x7F | 0x80) .. varint(value >> 7)
end

---@param bytes string
---@param at integer
---@return integer value
---@return integer after
local function read_varint(bytes, at)
  local value = 0
  for shift = 0, 63, 7 do
    local byte = bytes:byte(at)
    value, at = value | (byte & 0x7F) << shift, at + 1
    if byte < 0x80 then return value, at end
  end
  error("a number is too long")
end

---A server may add fields of its own to an ActionResult. All that it has are numbers or have a length.
---@param message string
---@return string
local function stdout_of(message)
  local at = 1
  for _ = 1, 64 do
    local tag, size
    tag, at = read_varint(message, at)
    size, at = read_varint(message, at)
    if tag & 7 ~= 0 then
      assert(tag & 7 == 2 and size >= 0 and size <= #message)
      if tag == STDOUT_RAW then return message:sub(at, at + size - 1) end
      at = at + size
    end
  end
  error("too many fields")
end

---@param key string
---@param runs PackedRun[]
---@return string
function entry.encode(key, runs)
  local numbers, items, rows = {}, {}, {}
  for _, run in ipairs(runs) do
    rows[#rows + 1] = RUN:pack(run.recipe, run.ms, #run.items)
    for _, item in ipairs(run.items) do
      if not numbers[item] then
        items[#items + 1] = ("<s4"):pack(item)
        numbers[item] = ("<I4"):pack(#items)
      end
      rows[#rows + 1] = numbers[item]
    end
  end
  local payload = ("<I4I4"):pack(#items, #runs) .. table.concat(items) .. table.concat(rows)
  return varint(STDOUT_RAW) .. varint(HASH_BYTES + #payload) .. hash.of(key, payload) .. payload
end

---@param key string
---@param message string
---@return PackedRun[]
local function decode(key, message)
  local sealed = stdout_of(message)
  local payload = sealed:sub(HASH_BYTES + 1)
  assert(sealed:sub(1, HASH_BYTES) == hash.of(key, payload))
  local item_count, run_count, at = ("<I4I4"):unpack(payload)
  assert(run_count <= entry.MOST_RUNS)
  local items, runs, unpack = {}, {}, string.unpack
  for index = 1, item_count do
    items[index], at = unpack("<s4", payload, at)
  end
  for index = 1, run_count do
    local recipe, ms, count, numbers_at = RUN:unpack(payload, at)
    local own = {}
    for position = 1, count do
      own[position] = assert(items[unpack("<I4", payload, numbers_at + (position - 1) * 4)])
    end
    runs[index], at = { recipe = recipe, ms = ms, items = own }, numbers_at + count * 4
  end
  assert(at == #payload + 1)
  return runs
end

---@param key string
---@param message string
---@return PackedRun[]? # nil unless it is whole, and was written for this key
function entry.decode(key, message)
  local ok, runs = pcall(decode, key, message)
  return ok and runs or nil
end

return entry
