---@meta tcm.host.http
local http = {}

---@class HttpSettings
---@field authorization? string a whole header line
---@field ca_file? string
---@field direct boolean through no proxy
---@field most_bytes integer of one reply
---@field timeout_ms integer of one request

---@class HttpReply
---@field status? integer
---@field body? string
---@field failure? string why no whole reply came

---None of its methods waits.
---@class HttpClient
---@field start fun(self: HttpClient, id: integer, url: string, body?: string): boolean PUT with a body, else GET
---@field descriptor fun(self: HttpClient): integer readable when `advance` has work
---@field advance fun(self: HttpClient): integer milliseconds until it is due again, or -1
---@field next_reply fun(self: HttpClient): integer?, HttpReply
---@field close fun(self: HttpClient) drops the requests under way

---Loads libcurl.
---@param settings HttpSettings
---@return HttpClient?
---@return string? message
function http.open(settings) end

return http
