-- Notes who held which slot when, for `tcm report`. Names and times only: no output reaches the store.
local async = require("tcm.async")
local defer = require("tcm.defer")

local KEY = "timeline"

---@class Span
---@field name string
---@field what "passed"|"failed"|"flaky"|"work"|"wait"
---@field slot? integer
---@field from number  ms since the run started
---@field ms number

---@class Timeline
---@field at integer  when the run ended, in seconds since 1970
---@field ms number
---@field kept integer  tests that did not have to run
---@field saved_ms number
---@field spans Span[]

local timeline = {}

---Starts noting the events of a run. Closing the result keeps the notes, if anything ran.
---@param codebase Codebase
---@return table
function timeline.record(codebase)
  local started, spans, kept, saved_ms = async.now(), {}, 0, 0
  local notes = {}

  ---@param name string
  ---@param what string
  ---@param timed { slot?: integer, started_ms?: number, ms: number }
  local function add(name, what, timed)
    local from = (timed.started_ms or async.now() - timed.ms) - started
    spans[#spans + 1] = { name = name, what = what, slot = timed.slot, from = math.max(0, from), ms = timed.ms }
  end

  function notes.finished(event)
    local result = event.result
    if result.status == "passed" or result.status == "failed" then
      add(result.name, result.flaky and "flaky" or result.status, result)
    end
  end

  function notes.work(event)
    if not event.kept then add(event.name, "work", event) end
  end

  function notes.waited(event) add("waiting for a slot", "wait", event) end

  function notes.done(event)
    for _, result in ipairs(event.results) do
      if result.status == "kept" then
        kept, saved_ms = kept + 1, saved_ms + result.ms
      end
    end
  end

  local subscription = require("tcm.report").subscribe(notes)
  return defer(function()
    local _ <close> = subscription
    if #spans == 0 then return end
    local whole = { at = os.time(), ms = async.now() - started, kept = kept, saved_ms = saved_ms, spans = spans }
    codebase.store:set(KEY, require("tcm.json").encode(whole))
  end)
end

---The last run in which something ran.
---@param codebase Codebase
---@return Timeline?
function timeline.last(codebase)
  local ok, decoded = pcall(require("tcm.json").decode, codebase.store:get(KEY))
  return ok and decoded or nil
end

return timeline
