-- A child with all that it started: how to find them, and how to end them.
local async = require("tcm.async")
local family = require("tcm.process.family")
local tcm = require("tcm")
local uv = require("luv")

local LONGEST_PAUSE_MS = 50
local AFTER_KILL_MS = 1000 -- A process stuck in the kernel outlasts even SIGKILL.

---@class Group
---@field pid integer of the child, and so of its group and session
---@field private tether? Tether
---@field private sessions table<integer, true>
---@field private scattered? boolean some members may be outside the group
---@field private ending? Task
---@field private deadline number when the grace is over
local Group = {}
Group.__index = Group

---@param pid integer
---@param tether? Tether
---@return Group
function Group.new(pid, tether)
  return setmetatable({ pid = pid, tether = tether, sessions = { [pid] = true }, deadline = math.huge }, Group)
end

---Counts in processes that may have left the session, and whose parents may be gone.
---@param pids integer[]
function Group:adopt(pids)
  for _, pid in ipairs(pids) do
    local session = pid ~= self.pid and uv.kill(pid, 0) and family.session_of(pid)
    if session then
      self.sessions[session], self.scattered = true, true
    end
  end
end

---The live members. Where nothing stayed behind, as is usual, one system call tells.
---@return Relative[]
function Group:members()
  if not self.scattered and not uv.kill(-self.pid, 0) then return {} end
  local members = family.members(self.sessions)
  self.scattered = #members > 0
  return members
end

---@private
---@param members Relative[]
---@param signal string
function Group:signal(members, signal)
  local signalled = {}
  for _, member in ipairs(members) do
    if not signalled[member.group] then uv.kill(-member.group, signal) end
    signalled[member.group] = true
  end
end

---@private
function Group:end_members()
  local members, pause = self:members(), 1
  self.deadline = math.min(self.deadline, async.now() + tcm.rules.KILL_GRACE_MS)
  self:signal(members, "sigterm")
  self:signal(members, "sigcont")
  -- No event tells of the end of a process that is not one's own child.
  while #members > 0 and async.now() < self.deadline + AFTER_KILL_MS do
    async.sleep(pause)
    members, pause = self:members(), math.min(pause * 2, LONGEST_PAUSE_MS)
    if async.now() >= self.deadline then self:signal(members, "sigkill") end
  end
  if self.tether then self.tether:cut() end
end

---Starts to end every member: SIGTERM, a grace, then SIGKILL.
---@return Task ending
function Group:terminate()
  self.ending = self.ending or async.spawn(self.end_members, self)
  return self.ending
end

---Cuts the grace short.
function Group:hurry() self.deadline = math.min(self.deadline, async.now()) end

return Group
