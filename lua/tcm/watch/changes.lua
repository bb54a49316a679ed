-- Collects the files that change between rounds, and tells a person's saves from what a round itself wrote.
local async = require("tcm.async")
local files = require("tcm.files")
local glob = require("tcm.glob")
local hash = require("tcm.host.hash")
local path = require("tcm.path")
local tcm = require("tcm")
local uv = require("luv")

-- A save is over when its folder has been quiet for this long. Files that no test is known to use wait longer.
local QUIET_MS, UNKNOWN_QUIET_MS, BURST_QUIET_MS = 10, 40, 100
local BURST_FILES = 8
local MAX_DELAY_MS, MAX_CHECKOUT_MS = 1000, 10000
-- What changes this soon after a round may still be its doing, such as a file that its output is piped to.
local AFTERMATH_MS = 100
local MAX_COMPARED_BYTES = 16 << 20

---@class Changes
---@field known table<string, true>  the paths that tests depend on, and the folders above them
---@field private root string
---@field private ignores fun(name: string): boolean
---@field private pending table<string, "idle"|"round">  when each file changed
---@field private turned table<string, true>  those that have appeared or gone an odd number of times
---@field private written table<string, true>  by the last round's tests and builds
---@field private looks table<string, string>  of the files that changed during the round before
---@field private next_looks table<string, string>
---@field private busy_until number
---@field private last_at number
---@field private woken Signal
---@field private forced? boolean
local Changes = {}
Changes.__index = Changes

---@param file string
---@param renamed? boolean  it appeared or went
function Changes:note(file, renamed)
  if not self.known[file] and self.ignores(path.inside(self.root, file) or path.base(file)) then return end
  if not self.known[file] and not path.inside(self.root, file) and not self.known[path.parent(file) .. "/"] then
    return
  end
  if renamed then self.turned[file] = not self.turned[file] or nil end
  self.last_at = async.now()
  self.pending[file] = (self.last_at > self.busy_until or self.pending[file] == "idle") and "idle" or "round"
  self.woken:fire()
end

---Ends the wait, whatever has changed.
function Changes:force()
  self.forced = true
  self.woken:fire()
end

function Changes:begin_round()
  self.busy_until, self.written = math.huge, {}
end

---@param file string
function Changes:round_wrote(file) self.written[file] = true end

function Changes:end_round()
  self.busy_until = async.now() + AFTERMATH_MS
  self.ignores = glob.matcher(tcm.rules.WATCH_IGNORED, { dot = true })
end

---@param file string
---@return string?
local function look_of(file)
  local stat = uv.fs_stat(file)
  if not stat or stat.type ~= "file" then return stat and stat.type end
  return hash.of(stat.size, stat.size <= MAX_COMPARED_BYTES and files.read(file) or "")
end

---Drops what a round wrote, what it made and removed again, and what it rewrote just as the round before did.
---@private
function Changes:drop_echoes()
  for file, when in pairs(self.pending) do
    local was_there = self.known[file] or self.turned[file]
    local look = when == "round" and not self.written[file] and (look_of(file) or was_there and "gone")
    if when == "round" and (not look or look == self.looks[file]) then self.pending[file] = nil end
    self.next_looks[file] = look or nil
  end
  self.turned = {}
end

---@private
---@param patience_ms number
---@return number ms  how long the folders must have been quiet
function Changes:quiet_wanted(patience_ms)
  local count, any_known = 0, false
  for file in pairs(self.pending) do
    count, any_known = count + 1, any_known or self.known[file]
    if count > BURST_FILES then return BURST_QUIET_MS end
  end
  return any_known and QUIET_MS or math.max(UNKNOWN_QUIET_MS, patience_ms)
end

---Waits until the saves are over. A branch switch is over only when git lets go of its lock.
---@private
---@param patience_ms number
function Changes:settle(patience_ms)
  local began = async.now()
  while not self.forced do
    local now = async.now()
    local left = math.min(self.last_at + self:quiet_wanted(patience_ms), began + MAX_DELAY_MS) - now
    if left <= 0 and (now > began + MAX_CHECKOUT_MS or not files.type(self.root .. "/.git/index.lock")) then return end
    async.sleep(math.max(1, math.min(left, QUIET_MS)))
  end
end

---@class Saves
---@field forced boolean  Enter was pressed, or a rule file changed
---@field known boolean  a file changed that a test depends on
---@field by_hand boolean  a file changed that the last round can't have written

---Waits for changes that may matter.
---@param patience_ms number  how long to wait after a change to a file that no test is known to use
---@return Saves
function Changes:wait(patience_ms)
  self.next_looks = {}
  while not self.forced do
    if not next(self.pending) then
      self.woken = async.signal()
      self.woken:wait()
    end
    self:settle(patience_ms)
    self:drop_echoes()
    if next(self.pending) then break end
  end
  local saves = { forced = self.forced == true, known = false, by_hand = false }
  for file, when in pairs(self.pending) do
    saves.forced = saves.forced or path.inside(self.root .. "/.tcm/rules", file) ~= nil
    saves.known = saves.known or self.known[file] == true
    saves.by_hand = saves.by_hand or saves.known or when == "idle"
  end
  self.pending, self.forced, self.looks = {}, nil, self.next_looks
  return saves
end

---@param root string
---@return Changes
return function(root)
  local changes = {
    root = root,
    known = {},
    pending = {},
    turned = {},
    written = {},
    looks = {},
    last_at = 0,
    woken = async.signal(),
  }
  setmetatable(changes, Changes):end_round()
  return changes
end
