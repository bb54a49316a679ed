-- What unit tests assert with. Each case also gets an empty folder as its argument, and a seeded math.random.
local files = require("tcm.files")
local path = require("tcm.path")

local check = {}

local function show(value)
  if type(value) == "string" then return ("%q"):format(value) end
  if type(value) ~= "table" then return tostring(value) end
  local fields = {}
  for key, field in pairs(value) do
    fields[#fields + 1] = ("[%s] = %s"):format(show(key), show(field))
  end
  table.sort(fields)
  return "{ " .. table.concat(fields, ", ") .. " }"
end

function check.equal(got, wanted, context)
  got, wanted = show(got), show(wanted)
  if got ~= wanted then error(("%swanted %s, got %s"):format(context and context .. ": " or "", wanted, got), 2) end
end

function check.raises(pattern, work, ...)
  local ok, problem = pcall(work, ...)
  if ok or not tostring(problem):find(pattern) then error(("wanted /%s/, got %s"):format(pattern, problem), 2) end
end

function check.write(folder, contents)
  for name, text in pairs(contents) do
    assert(files.make_folder(path.parent(folder .. "/" .. name)))
    assert(files.write(folder .. "/" .. name, text))
  end
end

return check
