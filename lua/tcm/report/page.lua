-- The page of `tcm report`: plain HTML and CSS, with no script and nothing to fetch.
local assets = require("tcm.host.assets")
local lists = require("tcm.lists")
local text = require("tcm.report.text")

local MAX_TICKS = 8
local MAX_LONGEST = 15
local MAX_DEFINITIONS = 100

---@param words string
---@return string
local function html(words) return text.markup(text.visible(words)) end

---@generic T
---@param items T[]
---@param render fun(item: T): string?
---@param limit? integer
---@return string
local function each(items, render, limit)
  return table.concat(lists.map(table.move(items, 1, math.min(#items, limit or #items), 1, {}), render), "\n")
end

---@param part number
---@param whole number
---@return number
local function percent(part, whole) return whole > 0 and 100 * part / whole or 0 end

---Spreads spans over as few rows as keep them from overlapping.
---@param spans Span[]
---@return Span[][]
local function rows_of(spans)
  table.sort(spans, function(a, b) return a.from < b.from end)
  local rows = {}
  for _, span in ipairs(spans) do
    local row = lists.find(rows, function(row) return row[#row].from + row[#row].ms <= span.from + 1 end)
    if row then
      table.insert(row, span)
    else
      table.insert(rows, { span })
    end
  end
  return rows
end

---@param label string
---@param spans Span[]
---@param total_ms number
---@return string
local function lane(label, spans, total_ms)
  local function bar(span)
    local format = '<div class="span %s" style="left:%.3f%%;width:%.3f%%" title="%s (%s)"><span>%s</span></div>'
    local left, width = percent(span.from, total_ms), percent(span.ms, total_ms)
    local short = span.what == "work" and span.name or span.name:match("[^/]*$")
    return format:format(html(span.what), left, width, html(span.name), text.duration(span.ms), html(short))
  end
  local rows = each(rows_of(spans), function(row) return '<div class="row">' .. each(row, bar) .. "</div>" end)
  return ('<div class="lane"><b>%s</b><div>%s</div></div>'):format(label, rows)
end

---@param total_ms number
---@return string
local function axis(total_ms)
  local power = 10 ^ math.floor(math.log(math.max(1, total_ms / MAX_TICKS), 10))
  local step = power * lists.find({ 1, 2, 5, 10 }, function(factor) return power * factor * MAX_TICKS >= total_ms end)
  local ticks = {}
  for ms = 0, total_ms * 0.95, step do
    ticks[#ticks + 1] = ('<span style="left:%.3f%%">%s</span>'):format(percent(ms, total_ms), text.duration(ms))
  end
  return ('<div class="lane"><b></b><div class="axis">%s</div></div>'):format(table.concat(ticks))
end

local WAITS, NO_SLOT = math.huge, math.maxinteger

---@param timeline Timeline
---@return string
local function lanes(timeline)
  local by_slot, slots = lists.group(
    timeline.spans,
    function(span) return span.what == "wait" and WAITS or span.slot or NO_SLOT end
  )
  table.sort(slots)
  return each(slots, function(slot)
    local label = slot == WAITS and "Waiting" or slot == NO_SLOT and "No slot" or ("Slot %d"):format(slot)
    return lane(label, by_slot[slot], timeline.ms)
  end) .. axis(timeline.ms)
end

---@param timeline Timeline
---@return string
local function figures(timeline)
  local by_what = lists.group(timeline.spans, function(span) return span.what end)
  return each({
    { text.duration(timeline.ms), "in all" },
    { #(by_what.passed or {}), "passed" },
    { #(by_what.failed or {}), "failed" },
    { #(by_what.flaky or {}), "flaky" },
    { math.floor(timeline.kept), "kept" },
    { text.duration(timeline.saved_ms), "of test time saved" },
  }, function(figure) return ("<li><b>%s</b> %s</li>"):format(figure[1], figure[2]) end)
end

---@param name string
---@param ms number
---@param share number  percent
---@param note string
---@return string
local function table_row(name, ms, share, note)
  local format = '<tr><td><code>%s</code><td>%s<td>%s<td><div class="share" style="width:%.1f%%"></div>'
  return format:format(html(name), note, text.duration(ms), share)
end

---@param timeline Timeline
---@return string
local function longest(timeline)
  local spans = lists.filter(timeline.spans, function(span) return span.what ~= "wait" end)
  table.sort(spans, function(a, b) return a.ms > b.ms end)
  return each(
    spans,
    function(span)
      return table_row(
        span.name,
        span.ms,
        percent(span.ms, spans[1].ms),
        span.what == "work" and "command" or html(span.what)
      )
    end,
    MAX_LONGEST
  )
end

---@param name string  the codebase's
---@param timeline Timeline
---@param costs Costs
---@return string
return function(name, timeline, costs)
  local parts = {
    style = "<style>" .. assets.get("report/page.css") .. "</style>",
    name = html(name),
    when = os.date("!%Y-%m-%d %H:%M UTC", math.floor(timeline.at)),
    figures = figures(timeline),
    lanes = lanes(timeline),
    longest = longest(timeline),
    basis = ("%s, which take %s in all"):format(text.count(costs.tests, "kept test"), text.duration(costs.ms)),
    shown = ("%d of %d"):format(math.min(#costs.definitions, MAX_DEFINITIONS), #costs.definitions),
    definitions = each(
      costs.definitions,
      function(cost) return table_row(cost.name, cost.ms, percent(cost.ms, costs.ms), tostring(cost.tests)) end,
      MAX_DEFINITIONS
    ),
  }
  return (assert(assets.get("report/page.html")):gsub("{{(%a+)}}", parts))
end
