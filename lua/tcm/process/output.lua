-- The start and the end of a stream, in bounded memory.

---@class Output
---@field private half integer bytes held of each end
---@field private head string[]
---@field private tail table<integer, string> a queue, from `first` to `last`
---@field private first integer
---@field private last integer
---@field private tail_size integer
---@field private size integer of the whole stream
local Output = {}
Output.__index = Output

---@param limit integer bytes
---@return Output
function Output.new(limit)
  return setmetatable({ half = limit // 2, head = {}, tail = {}, first = 1, last = 0, tail_size = 0, size = 0 }, Output)
end

---@param chunk string
function Output:add(chunk)
  local room = self.half - self.size
  self.size = self.size + #chunk
  if room > 0 then
    self.head[#self.head + 1] = chunk:sub(1, room)
    if #chunk <= room then return end
    chunk = chunk:sub(room + 1)
  end
  local tail = self.tail
  self.last = self.last + 1
  tail[self.last] = chunk
  self.tail_size = self.tail_size + #chunk
  while self.tail_size - #tail[self.first] >= self.half do
    self.tail_size = self.tail_size - #tail[self.first]
    tail[self.first] = nil
    self.first = self.first + 1
  end
end

---@return boolean
function Output:truncated() return self.size > 2 * self.half end

---@return string
function Output:text()
  local head, tail = table.concat(self.head), table.concat(self.tail, "", self.first, self.last)
  if not self:truncated() then return head .. tail end
  -- Cut between characters. Only the last four bytes can belong to one that is cut short.
  head = head:sub(1, -5) .. head:sub(-4):gsub("[\xC0-\xFF][\x80-\xBF]*$", "")
  tail = tail:sub(-self.half)
  tail = tail:sub(#tail:match("^[\x80-\xBF]?[\x80-\xBF]?[\x80-\xBF]?") + 1)
  return ("%s\n[%d bytes left out]\n%s"):format(head, self.size - #head - #tail, tail)
end

return Output
