-- On a terminal: what runs now, a progress bar and the time left, below the lines.
local text = require("tcm.report.text")
local uv = require("luv")

local FRAME_MS = 100
local BAR_COLUMNS = 24
local MAX_ROWS = 10

---@class Progress
---@field running { key: string, label: string, since: integer }[]
---@field left table<string, number|false>  tests that have not finished, with the time that each is expected to take
---@field counted table<string, true>
---@field total integer
---@field finished integer
---@field failed integer
---@field spent number  ms that the finished ones took
---@field spent_known number  …of which tests that had an expected time
---@field expected_known number  what those were expected to take

---@return Progress
local function no_progress()
  return {
    running = {},
    left = {},
    counted = {},
    total = 0,
    finished = 0,
    failed = 0,
    spent = 0,
    spent_known = 0,
    expected_known = 0,
  }
end

---Earlier times, scaled by how this run compares with them; a new test is taken to be like those that finished.
---@param progress Progress
---@param now integer
---@return number? ms  nil while there is nothing to go by
local function time_left(progress, now)
  local pace = progress.expected_known > 0 and progress.spent_known / progress.expected_known or 1
  local usual = progress.finished > 0 and progress.spent / progress.finished or nil
  local elapsed, workers = {}, 0
  for _, job in ipairs(progress.running) do
    elapsed[job.key] = now - job.since
    workers = workers + (progress.left[job.key] ~= nil and 1 or 0)
  end
  local sum, longest = 0, 0
  for key, expected in pairs(progress.left) do
    local ms = expected and expected * pace or usual
    if not ms then return nil end
    ms = math.max(0, ms - (elapsed[key] or 0))
    sum, longest = sum + ms, math.max(longest, ms)
  end
  return math.max(longest, sum / math.max(1, workers))
end

---@param stream Stream
---@param progress Progress
---@param now integer
---@return string
local function bar(stream, progress, now)
  local filled = BAR_COLUMNS * progress.finished // progress.total
  local left = time_left(progress, now)
  return table.concat {
    stream:paint(progress.failed > 0 and "red" or "green", ("━"):rep(filled)),
    stream:paint("dim", ("─"):rep(BAR_COLUMNS - filled)),
    (" %d/%d"):format(progress.finished, progress.total),
    progress.failed > 0 and ", " .. stream:paint("red", progress.failed .. " failed") or "",
    left and left >= 500 and ", about " .. text.duration(math.max(1000, left)):gsub("%.%d", "") .. " left" or "",
  }
end

---@param stream Stream
---@param progress Progress
---@return string[]?
local function frame(stream, progress)
  local now, lines = uv.now(), {}
  for index, job in ipairs(progress.running) do
    if index > MAX_ROWS then
      lines[index] = stream:paint("dim", ("       and %d more"):format(#progress.running - MAX_ROWS))
      break
    end
    lines[index] = stream:paint("dim", ("%5.1fs"):format((now - job.since) / 1000)) .. " " .. job.label
  end
  lines[#lines + 1] = progress.finished < progress.total and bar(stream, progress, now) or nil
  return #lines > 0 and lines or nil
end

---@param stream Stream
---@return Reporter
return function(stream)
  local progress = no_progress()
  local timer
  local live = {}

  local function draw() stream:set_footer(frame(stream, progress)) end

  ---@param event table
  ---@param name string
  ---@return string
  local function key_of(event, name) return (event.stage or "") .. "\0" .. name end

  ---@param key string
  local function stop_showing(key)
    for index, job in ipairs(progress.running) do
      if job.key == key then
        table.remove(progress.running, index)
        return
      end
    end
  end

  -- The first frame comes one period later, so a run that is over at once draws nothing.
  ---@param key string
  ---@param label string
  local function show(key, label)
    stop_showing(key)
    table.insert(progress.running, { key = key, label = text.visible(label), since = uv.now() })
    if not timer then
      timer = assert(uv.new_timer())
      timer:start(FRAME_MS, FRAME_MS, draw)
      timer:unref()
    end
  end

  ---@param key string
  ---@param ms number
  local function count(key, ms)
    local expected = progress.left[key]
    stop_showing(key)
    if expected == nil then return end
    progress.left[key] = nil
    progress.finished, progress.spent = progress.finished + 1, progress.spent + ms
    progress.spent_known = progress.spent_known + (expected and ms or 0)
    progress.expected_known = progress.expected_known + (expected or 0)
  end

  function live.ended()
    if timer then
      timer:close()
      stream:set_footer(nil)
    end
    timer, progress = nil, no_progress()
  end

  -- The plan comes again when more tests turn out to be stale.
  function live.planned(event)
    for _, result in ipairs(event.results) do
      local key = key_of(event, result.name)
      if result.status == "stale" and not progress.counted[key] then
        progress.left[key], progress.counted[key] = result.expected_ms or false, true
        progress.total = progress.total + 1
      end
    end
  end

  function live.started(event) show(key_of(event, event.name), event.name) end

  -- A file of a batch has ended, though its result comes only with the batch's end.
  function live.ran(event) count(key_of(event, event.name), event.ms) end

  function live.finished(event)
    count(key_of(event, event.result.name), event.result.ms)
    progress.failed = progress.failed + (event.result.status == "failed" and 1 or 0)
  end

  function live.stage_started(event) show(key_of(event, ""), "stage " .. event.stage) end

  function live.stage_finished(event) stop_showing(key_of(event, "")) end

  function live.done(event)
    if not event.stage then live.ended() end
  end

  live.verified = live.ended

  return live
end
