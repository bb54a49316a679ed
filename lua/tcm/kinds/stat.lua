-- A path whose metadata was read. Its times don't count.

---@type Kind
return {
  stamped_as = "stat",
  describe = function(name) return "the type, size or mode of " .. name end,
}
