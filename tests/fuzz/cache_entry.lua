-- An input is the payload of a cache entry. It goes the way of a real one, as far as the verdict and its reason.
local entry = require("tcm.cache.entry")
local hash = require("tcm.host.hash")
local inquiry = require("tcm.lookup.inquiry")
local lists = require("tcm.lists")
local lookup = require("tcm.lookup")
local open_shop = dofile("tests/fuzz/shop.lua")

local KEY, INPUTS_PER_STORE = "key", 2000

---As a server's reply, with the right checksum. Its length is a varint of three bytes.
local function sealed(payload)
  local size = 16 + #payload
  return string.char(0x2A, size & 0x7F | 0x80, size >> 7 & 0x7F | 0x80, size >> 14) .. hash.of(KEY, payload) .. payload
end

---The fuzzer is not to wander over the machine's files.
local function leaves_the_shop(dependency)
  local texts = "\t" .. dependency.name .. "\t" .. table.concat(lists.keys(dependency.details or {}), "\t")
  return texts:find("\t[/<]") or texts:find("\t%.%.") or texts:find("/%.%.")
end

local function judge(codebase, run)
  local claim = { name = "test", recipe = run.recipe }
  codebase.store:add(claim.name, run)
  lookup.find(codebase, { claim })
  assert(#claim.runs == 1, "the store has lost the run")
  assert(claim.held or inquiry.describe(codebase, claim.obstacle))
  codebase.store:trim(claim.name, 0)
end

local codebase, inputs = nil, 0

return function(input)
  if inputs % INPUTS_PER_STORE == 0 then
    if codebase then codebase.store:close() end
    codebase = open_shop("cache_entry")
  end
  inputs = inputs + 1

  entry.decode(KEY, input) -- Unsealed, it tries the fields that a server adds.
  local packed_runs, known = entry.decode(KEY, sealed(input)), {}
  if not packed_runs then return end
  local again = assert(entry.decode(KEY, entry.encode(KEY, packed_runs)))
  for index, packed in ipairs(packed_runs) do
    assert(entry.is_same(packed, again[index]))
    local run = entry.unpack(packed, known)
    if run and not lists.find(run.dependencies, leaves_the_shop) then judge(codebase, run) end
  end
end
