-- tcm slots: who holds the machine's slots.
local console = require("tcm.report.console")
local json = require("tcm.json")
local lists = require("tcm.lists")
local slots = require("tcm.slots")
local text = require("tcm.report.text")

---@param options {json?: boolean}
---@return integer
return function(options)
  local budget, holders = slots.survey()
  if options.json then
    local held = text.utf8(table.concat(lists.map(holders, json.encode), ","))
    console.stdout:write(('{"slots":%d,"held":[%s]}\n'):format(budget, held))
    return 0
  end
  console.stdout:line(("%d of %d slots held"):format(#holders, budget))
  for _, holder in ipairs(holders) do
    console.stdout:line(("  %s (process %d): %s"):format(holder.root, holder.pid, holder.what))
  end
  return 0
end
