-- As a leftover, for a folder that the run also listed.
return require("tcm.lists").merge(require("tcm.kinds.leftover"), { stamped_as = "listing" })
