-- What every command says on standard error: notices, warnings, builds, and waits for slots.
local stderr = require("tcm.report.console").stderr
local text = require("tcm.report.text")
local uv = require("luv")

-- A wait that starts this soon after the last one ended is not said again.
local SOON_MS = 60000
local MAX_HOLDERS = 3

---@param holders { pid: integer, root: string, what: string }[]
---@return string
local function named(holders)
  local names = {}
  for index, holder in ipairs(holders) do
    if index > MAX_HOLDERS then
      names[index] = ("%d more"):format(#holders - MAX_HOLDERS)
      break
    end
    names[index] = ("%s (process %d: %s)"):format(holder.root, holder.pid, holder.what)
  end
  return #names > 0 and table.concat(names, ", ") or "other runs"
end

---@return Reporter
return function()
  local quiet_until, announced = 0, false
  local messages = {}

  function messages.notice(event) stderr:write(stderr:paint("dim", "tcm: " .. text.visible(event.text)) .. "\n") end

  function messages.warning(event)
    stderr:write(stderr:paint("yellow", "tcm: warning: ") .. text.visible(event.text) .. "\n")
  end

  function messages.mistake(event) stderr:line("tcm: " .. event.text:gsub("%s*\n%s*", " ")) end

  -- What a stage prints and runs is shown with that stage.
  function messages.output(event)
    if not event.stage then stderr:write(text.output(event.text, stderr.coloured) .. "\n") end
  end

  function messages.work(event)
    if not event.kept and not event.stage then
      local unkept = event.unkept and "; not kept: " .. event.unkept or ""
      messages.notice { text = ("ran %s (%s)%s"):format(event.name, text.duration(event.ms), unkept) }
    end
  end

  function messages.waiting(event)
    if not announced and uv.now() >= quiet_until then
      announced = true
      local format = "tcm: waiting for a slot, held by %s; TCM_SUITE_SLOTS sets the machine's budget, now %d"
      stderr:line(format:format(named(event.holders), event.budget))
    end
  end

  function messages.waited(event)
    if announced then stderr:line(("tcm: waited %s for a slot"):format(text.duration(event.ms))) end
    quiet_until, announced = uv.now() + SOON_MS, false
  end

  return messages
end
