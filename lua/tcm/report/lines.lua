-- A line for each test that ran, the output of those that failed, and a summary.
local lists = require("tcm.lists")
local text = require("tcm.report.text")

-- A terminal's live view shows a longer run's passes, so that they don't push its failures off the screen.
local MAX_PASSES_ON_A_TERMINAL = 20

---The command that runs this test and no other, against the same build.
---@param result Result
---@param results Result[]
---@param options table
---@return string
local function command_for(result, results, options)
  local test, runner_args = result.test, options.runner_args or {}
  local function has_its_name(other) return other ~= result and other.name:find(test.name, 1, true) end
  return text.command(
    lists.concat(
      { "tcm", "test", test.name:find("^%-") and "./" .. test.name or test.name },
      (options.shard or lists.find(results, has_its_name)) and { "--exact" } or {},
      test.build and { "--build", test.command .. "=" .. test.build } or {},
      runner_args[1] and { "--" } or {},
      runner_args
    )
  )
end

-- The parts of Node that stand in nearly every stack trace, and say nothing about the failure.
local NODES_OWN =
  { "internal/test_runner/", "internal/modules/", "internal/main/", "internal/process/task_q", "async_hooks" }

---@param output string
---@return string
local function without_nodes_frames(output)
  return (
    output:gsub("\n([^\n]*)", function(line)
      local module = #line < 200 and line:find("^ *at ") and line:match("[ (]node:([%w_/]+):%d+:%d+%)? ?{?$")
      if module and lists.find(NODES_OWN, function(prefix) return module:sub(1, #prefix) == prefix end) then
        return line:match(" {$") or ""
      end
    end)
  )
end

---@param stream Stream
---@param style Style
---@param word string
---@param result Result
---@param ms? number
local function write_result(stream, style, word, result, ms)
  local notes = { ms and text.duration(ms) }
  notes[#notes + 1] = result.reason ~= "" and result.reason or nil
  local note = #notes > 0 and stream:paint("dim", " (" .. text.visible(table.concat(notes, "; ")) .. ")") or ""
  stream:write(("%s %s%s\n"):format(stream:paint(style, ("%-6s"):format(word)), text.visible(result.name), note))
end

---@param stream Stream
---@param style Style
---@param note string
local function write_note(stream, style, note)
  stream:write("       " .. stream:paint(style, text.visible(note)) .. "\n")
end

---@param stream Stream
---@param results Result[]
---@param options table
local function write_failures(stream, results, options)
  local heading = "\nTo run a failed test alone:\n"
  for _, result in ipairs(results) do
    if result.status == "failed" and not result.is_whole then
      stream:write(heading .. "  " .. stream:paint("bold", text.visible(command_for(result, results, options))) .. "\n")
      heading = ""
    end
  end
  for _, result in ipairs(results) do
    if result.was_kept then
      local format = "%s had a kept pass, and failed: it is flaky, or depends on what tcm can't see, such as the clock."
      stream:write(stream:paint("yellow", format:format(text.visible(result.name))) .. "\n")
    end
  end
  stream:write(heading == "" and "\n" or "")
end

---@param stream Stream
---@param event { results: Result[], ms: number, waited_ms?: number, stage?: string }
---@param options table
---@return string
local function summary(stream, event, options)
  local counts, saved = { failed = 0, flaky = 0, passed = 0, kept = 0, stale = 0 }, 0
  for _, result in ipairs(event.results) do
    local status = result.flaky and "flaky" or result.status
    counts[status] = counts[status] + 1
    saved = saved + (status == "kept" and result.ms or 0)
  end
  local parts = {}
  for _, part in ipairs {
    { counts.failed, "failed", "red" },
    { counts.flaky, "flaky", "yellow" },
    { counts.passed, "passed", "green" },
    { counts.stale, options.dry_run and "would run" or "not run", "yellow" },
    { counts.kept, "kept", "cyan" },
  } do
    parts[#parts + 1] = part[1] > 0 and stream:paint(part[3], part[1] .. " " .. part[2]) or nil
  end
  if #parts == 0 then return "none of the tests belongs to this " .. (event.stage and "stage" or "shard") end
  local line = table.concat(parts, ", ") .. " in " .. text.duration(event.ms)
  if saved > 0 then line = line .. ("; saved %s of test time"):format(text.duration(saved)) end
  return line .. text.waited(not event.stage and event.waited_ms or nil)
end

---@param stream Stream
---@param options table
---@return Reporter
return function(stream, options)
  local list_passes = true
  local lines = {}

  function lines.planned(event)
    local stale = 0
    for _, result in ipairs(event.results) do
      stale = stale + (result.status == "stale" and 1 or 0)
    end
    list_passes = not stream.terminal or stale <= MAX_PASSES_ON_A_TERMINAL
  end

  function lines.finished(event)
    local result = event.result
    if result.status == "failed" then
      write_result(stream, "red", "FAILED", result, result.ms)
      stream:quote(without_nodes_frames(result.output or ""))
    elseif result.flaky then
      write_result(stream, "yellow", "flaky", result, result.ms)
      write_note(stream, "yellow", "not kept: it passed only on a retry")
    elseif result.status == "passed" and (list_passes or result.unkept) then
      write_result(stream, "green", "passed", result, result.ms)
      if result.unkept then write_note(stream, "yellow", "not kept: " .. result.unkept) end
    end
  end

  function lines.done(event)
    for _, result in ipairs(options.dry_run and event.results or {}) do
      if result.status == "stale" then write_result(stream, "yellow", "stale", result) end
    end
    write_failures(stream, event.results, options)
    stream:write(summary(stream, event, options) .. "\n")
  end

  return lines
end
