---The Lua pattern that matches just this text.
---@param text string
---@return string
return function(text) return (text:gsub("%p", "%%%0")) end
