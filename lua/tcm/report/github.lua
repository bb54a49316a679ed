-- Annotations under GitHub Actions, whose runner takes commands from the lines of the log.
local literal = require("tcm.literal")
local path = require("tcm.path")
local text = require("tcm.report.text")
local uv = require("luv")

local MAX_MESSAGE_BYTES = 4000

---@param words string
---@param special string  a pattern of the characters to encode
---@return string
local function encoded(words, special)
  return (words:gsub(special, function(character) return ("%%%02X"):format(character:byte()) end))
end

---@param level "error"|"warning"
---@param place string  properties that say where, each with a comma after it
---@param title string
---@param message string
---@return string
local function annotation(level, place, title, message)
  local cleaned = text.output(message:sub(-MAX_MESSAGE_BYTES))
  return ("::%s %stitle=%s::%s\n"):format(
    level,
    place,
    encoded(text.visible(title), "[%%:,]"),
    encoded(cleaned, "[%%\n]")
  )
end

---The test's file as the repository names it, with the line at which a stack trace in the output passes through it.
---@param result Result
---@return string
local function place_of(result)
  local file, package = result.test.file, result.test.plan.package
  local absolute = package.folder .. "/" .. file:sub(#package.prefix + 1)
  local workspace = uv.fs_realpath(os.getenv("GITHUB_WORKSPACE") or "")
  local name = workspace and path.inside(workspace, absolute) or file
  local line = (result.output or ""):match(literal(file:sub(#package.prefix + 1)) .. ":(%d+)")
  return ("file=%s,%s"):format(encoded(text.utf8(name), "[%%:,%c]"), line and "line=" .. line .. "," or "")
end

---@param stream Stream
---@return Reporter before  to hear events before the lines do: turns commands off, so that tests' output stays text
---@return Reporter after  turns them on again, and annotates
return function(stream)
  local token
  local annotations = {}

  local function stop_commands()
    if not token then
      token = require("tcm.host.hash").hex(assert(uv.random(16, 0)))
      stream:write(("::stop-commands::%s\n"):format(token))
    end
  end

  local function annotate()
    stream:write((token and ("::%s::\n"):format(token) or "") .. table.concat(annotations))
    token, annotations = nil, {}
  end

  local after = { verified = annotate, ended = annotate }

  function after.finished(event)
    local result = event.result
    if result.status == "failed" then
      annotations[#annotations + 1] =
        annotation("error", place_of(result), result.name .. " failed", result.output or "")
    elseif result.flaky then
      annotations[#annotations + 1] =
        annotation("warning", place_of(result), result.name .. " is flaky", "It passed only on a retry.")
    end
  end

  function after.stage_finished(event)
    if event.result.status == "failed" then
      annotations[#annotations + 1] =
        annotation("error", "", ("The stage %s failed"):format(event.result.name), event.result.reason)
    end
  end

  function after.done(event)
    if not event.stage then annotate() end
  end

  return { finished = stop_commands, stage_started = stop_commands }, after
end
