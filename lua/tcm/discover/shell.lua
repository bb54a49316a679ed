-- Reads the part of sh that package scripts are written in. Nothing is run: what only a shell can work out is marked.
local glob = require("tcm.glob")
local lists = require("tcm.lists")

local shell = {}

---@class Word
---@field text string without quotes, and with its variables replaced
---@field raw string as it was written
---@field pattern? string the glob, if it has wildcards outside quotes
---@field computed? boolean only a shell can tell its text, as with `$(…)`

---A command, with the pipes, redirections and `|| …` that follow it.
---@class ShellCommand
---@field raw string all of it
---@field words Word[] of the first command; none if it is a group, or a loop or the like. `A | xargs B` is
---`xargs $(A) B`
---@field group? string the script between its parentheses, or a `for` loop's with its list put in
---@field dressed? boolean it has more than words
---@field background? boolean

local OPENERS = lists.set { "if", "for", "while", "until", "case", "{" }
local CLOSERS = lists.set { "fi", "done", "esac", "}" }
local BEFORE_COMMAND = lists.set { "if", "then", "elif", "else", "while", "until", "do", "{", "!" }

---@class ShellReader
---@field text string
---@field at integer
---@field value_of fun(name: string): string?
local Reader = {}
Reader.__index = Reader

---Moves past a Lua pattern, if it stands next.
---@param pattern string
---@return string? text what it matched
function Reader:take(pattern)
  local from, to = self.text:find("^" .. pattern, self.at)
  if not from then return nil end
  self.at = to + 1
  return self.text:sub(from, to)
end

---Reads what starts with `$` or a backquote.
---@return string? value nil if only a shell can tell
function Reader:substitution()
  if self:take("%$%(pwd%)") or self:take("`pwd`") then return self.value_of("PWD") end
  local variable = self:take("%$[%a_][%w_]*") or self:take("%${[%a_][%w_]*}")
  if variable then return self.value_of(variable:match("[%w_]+")) or "" end
  local name, colon, default = (self:take("%${[%a_][%w_]*:?%-[^}$`'\"\\]*}") or ""):match("([%w_]+)(:?)%-(.*)}")
  if name then
    local value = self.value_of(name)
    return (value == "" and colon == ":") and default or value or default
  end
  if self:take("%$[@*%d]") then return "" end
  if self:take("%$%b()") or self:take("%$%b{}") or self:take("`[^`]*`") or self:take("%$[?$!#]") then return nil end
  return self:take(".")
end

---@alias Piece { text: string?, quoted: boolean, splits?: boolean }

---@return Piece[]
function Reader:pieces()
  local pieces, in_quotes = {}, false
  while self.at <= #self.text do
    local first = self.text:sub(self.at, self.at)
    ---@type Piece
    local piece = { quoted = true }
    if first == '"' then
      in_quotes, piece.text, self.at = not in_quotes, "", self.at + 1
    elseif first == "$" or first == "`" then
      piece = { text = self:substitution(), quoted = in_quotes, splits = not in_quotes }
    elseif first == "\\" then
      local escaped = self:take(in_quotes and '\\[$`"\\\n]' or "\\.")
      piece = { text = escaped and escaped:sub(2) or self:take("."), quoted = true }
      if escaped == "\\\n" then piece = { text = "", quoted = false, splits = true } end
    elseif in_quotes then
      piece.text = self:take('[^"$`\\]+')
    elseif first == "'" then
      piece.text = assert(self:take("'[^']*'?")):match("'([^']*)")
    else
      piece = { text = self:take("[^%s\"'$`\\&|;<>()]+"), quoted = false }
      if not piece.text then break end
    end
    pieces[#pieces + 1] = piece
  end
  return pieces
end

---Reads one word as it is written. A variable outside quotes can make it several, or none.
---@return Word[]
function Reader:words()
  local from, pieces = self.at, self:pieces()
  local raw = self.text:sub(from, self.at - 1)
  if lists.find(pieces, function(piece) return not piece.text end) then
    return { { text = raw, raw = raw, computed = true } }
  end
  local words, word, pattern = {}, nil, ""
  local function append(text, quoted)
    if not word then
      word, pattern = { text = "", raw = #words == 0 and raw or "" }, ""
      words[#words + 1] = word
    end
    word.text = word.text .. text
    -- sh has no braces and no `**`.
    pattern = pattern .. (quoted and glob.escape(text) or text:gsub("[{}]", "\\%0"):gsub("%*+", "*"):gsub("^!", "\\!"))
    if word.pattern or (not quoted and text:find("[*?[]")) then word.pattern = pattern end
  end
  for _, piece in ipairs(pieces) do
    if piece.splits and not raw:find("^[%a_][%w_]*=") then
      for space, field in piece.text:gmatch("(%s*)(%S*)") do
        if space ~= "" then word = nil end
        if field ~= "" then append(field, false) end
      end
    else
      append(piece.text, piece.quoted)
    end
  end
  return words
end

---Moves past an `if`, a loop or the like, with all that is nested in it.
function Reader:compound()
  local depth, starts_command = 0, true
  repeat
    starts_command = self:take("[ \t\r]*[;&|()\n][%s;&|()]*") ~= nil or starts_command
    self:take("[%s<>]*")
    local from = self.at
    self:pieces()
    local word = starts_command and self.text:sub(from, self.at - 1)
    depth = depth + (OPENERS[word] and 1 or CLOSERS[word] and -1 or 0)
    starts_command = BEFORE_COMMAND[word]
  until depth == 0 or self.at > #self.text
end

---@return ShellCommand?
function Reader:command()
  repeat
    self:take("[%s;]*")
  until not self:take("#[^\n]*")
  if self.at > #self.text then return nil end
  local from = self.at
  local loop = self:take("for [%w_]+ in [^%s;]+ *; *do .-; *done%f[%W]")
  if loop then
    local name, list, body = loop:match("for (%S+) in (.-) *; *do (.*);")
    local group = body:gsub('"?%${?' .. name .. '%f[^%w_]}?"?', function() return list end)
    return { raw = loop, words = {}, group = group, dressed = true }
  end
  local is_compound = OPENERS[self.text:match("^%S+", from)]
  if is_compound then self:compound() end
  local is_opaque = is_compound or self:take("!%s")

  local group = not is_opaque and self:take("%b()") or nil
  local command = { words = {}, group = group and group:sub(2, -2) }
  local is_first = not (group or is_opaque)
  while true do
    local to = self.at - 1
    repeat
      self:take("[ \t\r\f\v]*")
    until not self:take("\\\n")
    if self.at > #self.text or self:take("&&") or self:take("[;\n]") or self:take("#[^\n]*") then
      command.raw = self.text:sub(from, to)
      return command
    elseif self:take("&") then
      command.raw, command.background = self.text:sub(from, to), true
      return command
    elseif self:take("%d?[<>][>&|]? *") then
      command.dressed = true
      self:pieces()
    elseif is_first and self:take("|%s*xargs%s") then
      local source = ("$(%s)"):format(self.text:sub(from, to))
      command.words, command.dressed = { shell.word("xargs"), { text = source, raw = source, computed = true } }, true
    elseif self:take("||?%s*") or self:take("%b()") or self:take("[()]") then
      command.dressed, is_first = true, false
    else
      local words = self:words()
      if is_first then table.move(words, 1, #words, #command.words + 1, command.words) end
    end
  end
end

---Iterates over the commands between `&&`, `;` and `&`. Each is read when it is asked for, so it sees the variables
---that those before it set.
---@param text string
---@param value_of fun(name: string): string?
---@return fun(): ShellCommand?
function shell.commands(text, value_of)
  local reader = setmetatable({ text = text, at = 1, value_of = value_of }, Reader)
  return function() return reader:command() end
end

---@param text string
---@return string
function shell.quote(text)
  if text:find("^[%w_@%%+=:,./-]+$") then return text end
  return "'" .. text:gsub("'", "'\\''") .. "'"
end

---@param text string
---@return Word
function shell.word(text) return { text = text, raw = shell.quote(text) } end

---@param words Word[]
---@return string[]
function shell.texts(words)
  return lists.map(words, function(word) return word.text end)
end

---The words as they were written.
---@param words Word[]
---@return string
function shell.raw(words)
  return table.concat(lists.map(words, function(word) return word.raw end), " ")
end

return shell
