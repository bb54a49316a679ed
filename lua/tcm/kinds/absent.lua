-- A path that a search for modules or programs tried in vain, above the checkout or in the home folder. To such a
-- search, a folder that it may not enter holds nothing. So the pass holds for a user who can't see the other's home.
local hash = require("tcm.host.hash")
local uv = require("luv")

local ABSENT = hash.of("absent")
local OUT_OF_REACH = { ENOENT = true, ENOTDIR = true, EACCES = true }

---@class AbsentKind: Kind
local absent = { stamped_as = "type", details = { absent = ABSENT }, describe = require("tcm.kinds.type").describe }

---@param change Change
---@return string?
function absent.answer(_, change) return OUT_OF_REACH[select(3, uv.fs_lstat(change.name)) or ""] and ABSENT or nil end

return absent
