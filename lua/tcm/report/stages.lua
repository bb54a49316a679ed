-- The lines of `tcm verify`. What a stage says is held back, and written in one piece when the stage ends.
local async = require("tcm.async")
local lines_of = require("tcm.report.lines")
local lists = require("tcm.lists")
local text = require("tcm.report.text")

---@type table<string, [Style, string]>
local WORDS = { passed = { "green", "passed" }, failed = { "red", "FAILED" }, skipped = { "yellow", "skipped" } }

---@param stream Stream
---@param options table
---@return Reporter
return function(stream, options)
  ---@type table<string, { stream: Stream, lines: Reporter, worked: table<string, true> }>
  local open = {}
  local reporter = {}

  function reporter.stage_started(event)
    local holding = stream:holding()
    open[event.stage] = { stream = holding, lines = lines_of(holding, options), worked = {} }
  end

  for _, type in ipairs { "planned", "finished", "done" } do
    reporter[type] = function(event) open[event.stage].lines[type](event) end
  end

  function reporter.output(event)
    if event.stage then open[event.stage].stream:write(text.output(event.text, stream.coloured) .. "\n") end
  end

  function reporter.work(event)
    local stage = open[event.stage]
    if not stage then return end
    local name = text.visible(async.context().command or event.name)
    -- Several steps of a stage may each make sure of the same build.
    if event.kept and stage.worked[name] then return end
    stage.worked[name] = true
    local note = stream:paint("dim", event.kept and "(kept)" or "(" .. text.duration(event.ms) .. ")")
    stage.stream:write(("$ %s %s\n"):format(name, note))
    if event.unkept then
      stage.stream:write(stream:paint("yellow", "not kept: " .. text.visible(event.unkept)) .. "\n")
    end
  end

  function reporter.stage_finished(event)
    local result, stage = event.result, open[event.stage]
    local said = stage and table.concat(stage.stream.held) or ""
    if stage and result.reason then said = said .. stream:paint("red", text.output(result.reason)) .. "\n" end
    local style, word = table.unpack(WORDS[result.status])
    local note = stream:paint("dim", "(" .. (stage and text.duration(result.ms) or text.visible(result.reason)) .. ")")
    local name = stream:paint("bold", text.visible(result.name))
    stream:write(("%s stage %s %s\n%s"):format(stream:paint(style, word), name, note, (said:gsub("[^\n]+", "    %0"))))
  end

  function reporter.verified(event)
    local by_status = lists.group(event.stages, function(result) return result.status end)
    local parts = lists.map({ "failed", "skipped", "passed" }, function(status)
      local results = by_status[status]
      if not results then return nil end
      local names = lists.map(results, function(result) return text.visible(result.name) end)
      local words = ("%s %s"):format(text.count(#results, "stage"), status)
      return stream:paint(
        WORDS[status][1],
        status == "passed" and words or words .. " (" .. table.concat(names, ", ") .. ")"
      )
    end)
    stream:write(
      ("%s in %s%s\n"):format(table.concat(parts, ", "), text.duration(event.ms), text.waited(event.waited_ms))
    )
  end

  return reporter
end
