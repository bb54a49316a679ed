-- Small pieces of wording, and the cleaning of text that came from a project.
local lists = require("tcm.lists")

local text = {}

---@param ms number
---@return string
function text.duration(ms)
  if ms < 999.5 then
    return ("%.0f ms"):format(ms)
  elseif ms < 59950 then
    return ("%.1f s"):format(ms / 1000)
  end
  local seconds = math.floor(ms / 1000 + 0.5)
  if seconds < 3600 then return ("%d min %d s"):format(seconds // 60, seconds % 60) end
  return ("%d h %d min"):format(seconds // 3600, seconds // 60 % 60)
end

---The end of a summary.
---@param ms? number
---@return string
function text.waited(ms) return (ms or 0) >= 1 and ("; waited %s for slots"):format(text.duration(ms or 0)) or "" end

---@param count integer
---@param noun string
---@return string  "1 test", "2 tests"
function text.count(count, noun) return ("%d %s%s"):format(count, noun, count == 1 and "" or "s") end

---Replaces each byte that is not part of well-formed UTF-8.
---@param bytes string
---@return string
function text.utf8(bytes)
  local parts, from = {}, 1
  while true do
    local _, bad = utf8.len(bytes, from)
    if not bad then return from == 1 and bytes or table.concat(parts) .. bytes:sub(from) end
    parts[#parts + 1] = bytes:sub(from, bad - 1) .. "\u{FFFD}"
    from = bad + 1
  end
end

---@param control string
---@return string
local function escaped(control) return ("\\x%02x"):format(control:byte(-1)) end

---One line in which no character acts on a terminal.
---@param line string
---@return string
function text.visible(line) return (text.utf8(line):gsub("%c", escaped):gsub("\xC2[\x80-\x9F]", escaped)) end

---A program's output with its lines and tabs, and without what moves the cursor or talks to the terminal.
---@param output string
---@param coloured? boolean  leave its colours in
---@return string
function text.output(output, coloured)
  return (
    text
      .utf8(output)
      :gsub("\r\n", "\n")
      :gsub("\r", "\n")
      :gsub("\27%][^\a\27\n]*[\a\27]\\?", "")
      :gsub("[\0-\8\11-\26\28-\31\127]", "")
      :gsub("\xC2[\x80-\x9F]", "")
      :gsub(
        "\27%[?[0-?]*[ -/]*[@-~]?",
        function(sequence) return not (coloured and sequence:find("^\27%[[%d;:]*m$")) and "" end
      )
  )
end

---A word as it must be typed in a shell.
---@param word string
---@return string
function text.quoted(word)
  if word:find("^[%w_@%%+=:,./-]+$") then
    return word
  elseif word:find("%c") then
    return "$'" .. word:gsub("[\\']", "\\%0"):gsub("%c", escaped) .. "'"
  end
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

---@param argv string[]
---@return string
function text.command(argv) return table.concat(lists.map(argv, text.quoted), " ") end

---Text for XML or HTML, in an element or an attribute.
---@param plain string
---@return string
function text.markup(plain)
  return (
    plain
      :gsub("\xEF\xBF[\xBE\xBF]", "\u{FFFD}")
      :gsub("[<>&\"']", function(character) return ("&#%d;"):format(character:byte()) end)
  )
end

return text
