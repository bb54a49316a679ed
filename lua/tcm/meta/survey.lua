---@meta tcm.host.survey
-- One look at the subjects of kept runs: each is stamped once, however many runs have it.
local survey = {}

---@class Survey
local Survey = {}

---@param world World
---@param database Database
---@param stamper fun(kind: string, name: string): string for the subjects that are not paths
---@return Survey
function survey.open(world, database, stamper) end

---For each packed set of subjects, `hash.of` their present stamps joined in order of id.
---@param sets string[]
---@return table<integer, string> witnesses none for a damaged set
function Survey:witnesses(sets) end

---Those of a run's dependencies whose stamp is different now. Ask for its witness first.
---@param packed string
---@return integer[]? ids nil if the run is damaged
function Survey:changed(packed) end

---@param subject integer
---@return string?
function Survey:stamp(subject) end

return survey
