---@meta tcm.host.web
local web = {}

---A directed graph that is made as it is explored, and walked again and again. Its points are numbered from 1.
---@class Web
local Web = {}

---@param count integer how many points it has at first
---@param open fun(point: integer): integer[]? where a point leads, or nil for an exit; asked when it is first reached
---@return Web
function web.new(count, open) end

---@return integer point
function Web:add() end

---Reaches these points, and all that they lead to.
---@param from integer|integer[]
---@param exits integer[] gets the exits that are newly reached
function Web:follow(from, exits) end

---Starts a new walk, in which nothing is reached.
function Web:clear() end

---@param point integer
---@return boolean
function Web:has_reached(point) end

---A hash of the set of points that are reached.
---@return string
function Web:digest() end

---A new table with the key and value of each reached point whose key is a string.
---@generic V
---@param keys table<integer, string|false>
---@param values table<integer, V>
---@return table<string, V>
function Web:pick(keys, values) end

return web
