-- One start of a runner's `run.cjs`. After an edit it loads the runner while another process still transforms the
-- changed files, and waits to be told which tests that leaves. It reads no configuration before then.
local Mailbox = require("tcm.batch.mailbox")
local async = require("tcm.async")
local batch = require("tcm.batch")
local json = require("tcm.json")
local lists = require("tcm.lists")
local trace = require("tcm.trace")

local USUAL_DEPTH = "blocks"

---@class Start
---@field mailbox Mailbox for the runner's messages
---@field private request Mailbox
---@field command TracedLaunch
---@field trace? Trace once it runs
---@field private codebase Codebase
---@field private standby? Standby
local Start = {}
Start.__index = Start

---@param codebase Codebase
---@param plan Plan
---@param depth string
---@param env? table<string, string|false> the tests' own
---@return Start
local function new(codebase, plan, depth, env)
  local command, mailbox, request = batch.glue(codebase, plan, "run"), Mailbox.new(), Mailbox.new()
  local own = { TCM_COVERAGE = "sections", TCM_MESSAGES = mailbox.file, TCM_REQUEST = request.file }
  own.TCM_MEMO = batch.memo_folder(codebase)
  command.env = lists.merge(command.env, env, own)
  command = lists.merge(command, { depth = depth, split = true, output_limit = 1 << 20 })
  return setmetatable({ codebase = codebase, command = command, mailbox = mailbox, request = request }, Start)
end

---Starts the runner now, if tests may follow: their run has a table `early` in its context, and closes what is left.
---@param codebase Codebase
---@param plan Plan
function Start.early(codebase, plan)
  local early = async.context().early
  if not early or early[plan] or plan.has_run or require("tcm.slots").budget() < 2 then return end
  require("tcm.host.world").settle()
  local start = new(codebase, plan, USUAL_DEPTH)
  start.standby = require("tcm.trace.standby").start(codebase, start.command, "TCM_TURN")
  early[plan] = start
end

---The early start if it suits, or else a new one. Close it.
---@param codebase Codebase
---@param plan Plan
---@param depth string
---@param env? table<string, string|false>
---@return Start
function Start.take(codebase, plan, depth, env)
  local early = async.context().early or {}
  local start = early[plan]
  if not start or depth ~= USUAL_DEPTH or next(env or {}) then return new(codebase, plan, depth, env) end
  early[plan] = nil
  return start
end

---@param request table a BatchRequest of src/runners/batch/channel.cjs
---@return Trace
function Start:run(request)
  local standby = self.standby
  self.standby = nil
  self.request:put(json.encode(request))
  self.trace = standby and standby.trace or trace.new(self.codebase, self.command)
  return (standby or self.trace):run()
end

function Start:close()
  if self.standby then self.standby:dismiss() end
  self.mailbox:__close()
  self.request:__close()
end

Start.__close = Start.close

return Start
