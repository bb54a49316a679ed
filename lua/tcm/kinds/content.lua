-- A file that was read, or looked for in order to read it.

---@type Kind
return {
  stamped_as = "content",
  describe = function(name) return "the content of " .. name end,
}
