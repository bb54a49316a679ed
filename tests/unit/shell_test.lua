local check = require("check")
local lists = require("tcm.lists")
local shell = require("tcm.discover.shell")

local cases = {}

local VARIABLES = { ONE = "1", TWO = "a  b", EMPTY = "" }

local function commands(text)
  local all = {}
  for command in shell.commands(text, function(name) return VARIABLES[name] end) do
    all[#all + 1] = command
  end
  return all
end

local function random_text(parts, most)
  local text = {}
  for index = 1, math.random(most) do
    text[index] = parts[math.random(#parts)]
  end
  return table.concat(text)
end

function cases.words_are_those_of_sh()
  local parts = { "a", "é", "-x=", " ", " ", "'b c'", "'$ONE'", '""', '"d\\"e\\n"', "\\ ", "\\\n", '"$TWO"', "$TWO/" }
  parts = lists.concat(parts, { "${ONE}", "${EMPTY}", "${NONE:-f}", "${EMPTY-g}", '"&&;"', "x#", "{h,i}x" })
  local lines, wanted = {}, {}
  for index = 1, 300 do
    lines[index] = "printf '<%s>' . " .. random_text(parts, 8)
    wanted[index] = "<" .. table.concat(shell.texts(commands(lines[index])[1].words), "><", 3) .. ">\n"
  end
  local script = "ONE=1 TWO='a  b' EMPTY=; unset NONE\n" .. table.concat(lines, " ; echo\n") .. " ; echo"
  local sh <close> = assert(io.popen("dash -c " .. shell.quote(script)))
  local printed = sh:read("a"):gmatch("[^\n]*\n")
  for index, line in ipairs(wanted) do
    check.equal(line, printed(), lines[index])
  end
end

function cases.commands_keep_their_pipes_and_fallbacks()
  local all = commands("a 1 && b 2>&1 | c >out || d;\n(e && f) # g\nh & if i; then j; fi")
  local raws = lists.map(all, function(command) return command.raw end)
  check.equal(raws, { "a 1", "b 2>&1 | c >out || d", "(e && f)", "h", "if i; then j; fi" })
  check.equal(
    { shell.texts(all[2].words), all[2].dressed, all[3].group, all[4].background },
    { { "b" }, true, "e && f", true }
  )
  check.equal(all[5].words, {})
end

function cases.what_only_a_shell_knows_is_marked()
  local words = commands([[x t/**/"*"a*.js 'q/*.js' $(find t -name '*.js')]])[1].words
  check.equal({ words[2].pattern, words[3].pattern }, { "t/*/\\*a*.js" })
  check.equal({ words[4].computed, words[4].raw }, { true, "$(find t -name '*.js')" })
end

function cases.any_text_is_read_to_its_end()
  local parts =
    { "a", " ", "'", '"', "\\", "$", "(", ")", "{", "}", "`", "&", "|", ";", "<", ">", "#", "\n", "2", "\0" }
  for _ = 1, 5000 do
    local text = random_text(parts, 12)
    check.equal(#commands(text) <= #text, true, text)
  end
end

return cases
