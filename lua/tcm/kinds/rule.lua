-- A rule that shaped what was recorded.

---@type Kind
return {
  stamp = function(_, name) return require("tcm.rules").digest(name) end,
  describe = function(name) return "the rule " .. name end,
}
