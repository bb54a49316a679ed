-- Finds what a misspelt name was meant to be.
local spelling = {}

local MAX_LENGTH = 64

---The number of insertions, deletions, replacements and swaps of neighbours that turn one word into the other.
---@param a string
---@param b string
---@return integer
local function distance(a, b)
  local rows = {}
  for i = 0, #a do
    local row = { [0] = i }
    rows[i] = row
    for j = 1, #b do
      if i == 0 then
        row[j] = j
      else
        local replace = rows[i - 1][j - 1] + (a:byte(i) == b:byte(j) and 0 or 1)
        row[j] = math.min(replace, rows[i - 1][j] + 1, row[j - 1] + 1)
        if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
          row[j] = math.min(row[j], rows[i - 2][j - 2] + 1)
        end
      end
    end
  end
  return rows[#a][#b]
end

---@param word string
---@param known table<string, any>  the right names are its keys
---@return string hint  "; did you mean X?", or "" if none is close
function spelling.hint(word, known)
  local best, least = nil, 1 + math.max(1, #word // 4)
  for name in pairs(#word <= MAX_LENGTH and known or {}) do
    local apart = distance(word:lower(), name:lower())
    if apart < least or (apart == least and best and name < best) then
      best, least = name, apart
    end
  end
  return best and ("; did you mean %s?"):format(best) or ""
end

return spelling
