-- A path that was looked up: whether it is missing, a file, a folder or a link, and where the link leads.

---@type Kind
return {
  stamped_as = "type",
  describe = function(name) return "what is at " .. name end,
}
