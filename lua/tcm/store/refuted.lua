-- Tests that failed while the store could not be changed. Each leaves an empty file, which needs neither the store's
-- lock nor room on the disk. Their runs are hidden until they can be dropped.
local files = require("tcm.files")
local hash = require("tcm.host.hash")
local uv = require("luv")

local refuted = {}

---@param name string of a test
---@return string
function refuted.mark_of(name) return "refuted-" .. hash.hex(hash.of(name)) end

---@param connection Connection
---@param name string
function refuted.add(connection, name)
  local fd = uv.fs_open(connection.folder .. "/" .. refuted.mark_of(name), "w", tonumber("600", 8))
  if fd then uv.fs_close(fd) end
end

---Drops the runs of the marked tests.
---@param connection Connection
---@return table<string, true>? marks if the store still can't be changed
function refuted.settle(connection)
  local marks = {}
  for name in files.list(connection.folder) do
    marks[name] = name:find("^refuted%-") and true
  end
  if not next(marks) then return nil end
  connection:write(function(db)
    for _, row in ipairs(db:rows("SELECT DISTINCT test FROM runs")) do
      if marks[refuted.mark_of(row.test)] then db:run("DELETE FROM runs WHERE test = ?", row.test) end
    end
  end)
  connection:flush()
  if connection.faulty then return marks end
  for mark in pairs(marks) do
    uv.fs_unlink(connection.folder .. "/" .. mark)
  end
end

return refuted
