-- Who descends from whom, by Linux's /proc.
local files = require("tcm.files")
local uv = require("luv")

local family = {}

local OWN_PID = math.floor(uv.os_getpid()) -- luv gives a float

---@class Relative
---@field pid integer
---@field parent integer
---@field group integer
---@field session integer

---@param pid integer|string
---@return Relative? # nil if it has ended, also if nobody has reaped it
local function look_up(pid)
  local stat = files.read("/proc/" .. pid .. "/stat") or ""
  local state, parent, group, session = stat:match("^.*%) (%a) (%d+) (%d+) (%d+)")
  if not state or state == "Z" or state == "X" then return nil end
  return {
    pid = tonumber(pid),
    parent = tonumber(parent),
    group = tonumber(group),
    session = tonumber(session),
  }
end

---@param pid integer
---@return boolean
function family.is_alive(pid) return look_up(pid) ~= nil end

---@param pid integer
---@return integer? # nil if it has ended, or shares tcm's own session
function family.session_of(pid)
  local relative, own = look_up(pid), look_up(OWN_PID)
  return relative and own and relative.session ~= own.session and relative.session or nil
end

---@return Relative[]
local function everyone()
  local all, listing = {}, uv.fs_scandir("/proc")
  if not listing then return all end
  for name in uv.fs_scandir_next, listing do
    all[#all + 1] = name:find("^%d+$") and look_up(name) or nil
  end
  return all
end

---The live processes of some sessions, and of the sessions that their children have started.
---@param sessions table<integer, true> gains the latter
---@return Relative[]
function family.members(sessions)
  local all, members, is_member = everyone(), {}, {}
  repeat
    local count = #members
    for _, each in ipairs(all) do
      if not is_member[each.pid] and (sessions[each.session] or is_member[each.parent]) then
        members[#members + 1], is_member[each.pid], sessions[each.session] = each, true, true
      end
    end
  until #members == count
  return members
end

---The processes of other sessions that tcm descends from. An orphan still descends from its session's leader.
---@return table<integer, boolean>
function family.ancestors()
  local found, own = {}, look_up(OWN_PID)
  local function climb(pid)
    local relative = found[pid] == nil and look_up(pid)
    if not (relative and own) then return end
    found[pid] = relative.session ~= own.session
    climb(relative.parent)
    climb(relative.session)
  end
  climb(OWN_PID)
  return found
end

return family
