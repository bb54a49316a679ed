-- A folder that was listed.

---@type Kind
return {
  stamped_as = "listing",
  describe = function(name) return "the listing of " .. name .. "/" end,
}
