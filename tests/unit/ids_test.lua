local check = require("check")
local ids = require("tcm.host.ids")
local lists = require("tcm.lists")

local function random_list()
  local list, spread = {}, ({ 5, 300, 1 << 25 })[math.random(3)]
  for index = 1, math.random(0, 200) do
    list[index] = math.random(spread)
  end
  return list
end

return {
  ["any list comes back as its sorted set"] = function()
    for _ = 1, 300 do
      local list = random_list()
      check.equal(ids.unpack(ids.pack(list)), lists.sorted_keys(lists.set(list)))
    end
  end,

  ["a long stretch takes a few bytes"] = function()
    local list = {}
    for index = 1, 40000 do
      list[index] = 65535 + index
    end
    check.equal(table.concat(ids.unpack(ids.pack(list)), " "), table.concat(list, " "))
    check.equal(#ids.pack(list) < 24, true)
  end,

  ["a changed or missing byte is noticed"] = function()
    for _ = 1, 300 do
      local packed = ids.pack(random_list())
      local at = math.random(#packed)
      local other = string.char(packed:byte(at) ~ math.random(255))
      check.equal(ids.unpack(packed:sub(1, at - 1) .. other .. packed:sub(at + 1)), nil)
      check.equal(ids.unpack(packed:sub(1, at - 1)), nil)
    end
  end,
}
