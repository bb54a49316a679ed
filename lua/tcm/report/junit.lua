-- --junit: a test case for each test, kept ones included, in the dialect of Maven's Surefire.
local text = require("tcm.report.text")

---@param words string
---@return string
local function attribute(words) return text.markup(text.visible(words)) end

---@param result Result
---@return string
local function test_case(result)
  local output = text.markup(text.output(result.output or ""))
  local file = attribute(result.test.file)
  local body = ""
  if result.status == "failed" then
    body = ('<failure message="the test failed">%s</failure>'):format(output)
  elseif result.status == "stale" then
    body = '<skipped message="not run"/>'
  elseif result.flaky then
    body = '<flakyFailure type="flaky" message="passed only on a retry"/>'
  elseif result.status == "kept" then
    body = '<properties><property name="kept" value="true"/></properties>'
  end
  local format = '    <testcase name="%s" classname="%s" file="%s" time="%.3f">%s</testcase>\n'
  return format:format(attribute(result.name), file, file, (result.ms or 0) / 1000, body)
end

---@param event { results: Result[], ms: number, stage?: string }
---@return string
local function test_suite(event)
  local cases, counts = {}, { failed = 0, stale = 0, passed = 0, kept = 0 }
  for index, result in ipairs(event.results) do
    cases[index] = test_case(result)
    counts[result.status] = counts[result.status] + 1
  end
  local format =
    '  <testsuite name="%s" tests="%d" failures="%d" errors="0" skipped="%d" time="%.3f">\n%s  </testsuite>\n'
  local name = attribute(event.stage or "tests")
  return format:format(name, #cases, counts.failed, counts.stale, event.ms / 1000, table.concat(cases))
end

---@param file string
---@return Reporter
return function(file)
  local suites = {}

  local function write()
    local xml = '<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="tcm">\n%s</testsuites>\n'
    require("tcm.report.file")(file, xml:format(table.concat(suites)))
    suites = {}
  end

  return {
    done = function(event)
      suites[#suites + 1] = test_suite(event)
      if not event.stage then write() end
    end,
    verified = write,
  }
end
