---@meta tcm.host.glob
local glob = {}

---@class GlobOptions
---@field dot? boolean wildcards match a leading dot
---@field nocase? boolean
---@field folders? boolean a walk reports folders too
---@field follow? boolean `**` follows links to folders

---@class CompiledGlob
local CompiledGlob = {}

---@param patterns string[] without braces; a leading `!` excludes
---@param options GlobOptions
---@return CompiledGlob? compiled nil if the pattern of a name is too long
function glob.compile(patterns, options) end

---@param path string
---@return boolean
function CompiledGlob:matches(path) end

---@param folder string
---@param options GlobOptions
---@return string[] paths relative, sorted
function CompiledGlob:walk(folder, options) end

return glob
