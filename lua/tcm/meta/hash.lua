---@meta tcm.host.hash
local hash = {}

---16 bytes of XXH3 over the fields, each delimited. Not for secrets.
---@param ... string|number
---@return string
function hash.of(...) end

---16 bytes of BLAKE2b over the fields, each delimited.
---@param ... string|number
---@return string
function hash.secret(...) end

---@param bytes string
---@return string
function hash.sha256(bytes) end

---@param bytes string
---@return string
function hash.hex(bytes) end

---Encrypts and authenticates, with XSalsa20-Poly1305.
---@param phrase string
---@param text string
---@return string
function hash.seal(phrase, text) end

---@param phrase string
---@param sealed string
---@return string? text nil under another phrase
function hash.unseal(phrase, sealed) end

return hash
