local Output = require("tcm.process.output")
local async = require("tcm.async")
local check = require("check")
local files = require("tcm.files")
local lists = require("tcm.lists")
local process = require("tcm.process")
local tcm = require("tcm")

local cases = {}

local function shell(script, launch)
  return process.run(lists.merge({ argv = { "sh", "-c", script }, cwd = "/" }, launch))
end

local function descriptors()
  local count = 0
  for _ in files.list("/proc/self/fd") do
    count = count + 1
  end
  return count
end

local function alive(pid) return (files.read("/proc/" .. pid .. "/stat") or ""):find("%) [^ZX] ") ~= nil end

local function case(name, work)
  cases[name] = function(folder)
    local grace = tcm.rules.KILL_GRACE_MS
    async.run(shell, "true") -- The loop opens descriptors of its own.
    local before = descriptors()
    async.run(work, folder)
    tcm.rules.KILL_GRACE_MS = grace
    check.equal(descriptors(), before, "open descriptors")
  end
end

case("passes on the folder, the input and changes to the environment", function(folder)
  local exit = shell('pwd; cat; echo "$NEW ${HOME-none}" >/dev/stderr; exit 3', {
    cwd = folder,
    input = ("x"):rep(200000),
    env = { NEW = "é b", HOME = false },
  })
  check.equal({ exit.ok, exit.code, exit.output }, { false, 3, folder .. "\n" .. ("x"):rep(200000) .. "é b none\n" })
end)

case("splits the streams, and hands on messages to a receiver that waits", function()
  local lines = {}
  local exit = shell([[echo out; echo err >&2; printf 'a\nb' >&3; sleep 0.01; printf 'c\n\n' >&3]], {
    split = true,
    on_message = function(line)
      async.sleep(1)
      table.insert(lines, line)
    end,
  })
  check.equal({ exit.ok, exit.stdout, exit.stderr, lines }, { true, "out\n", "err\n", { "a", "bc", "" } })
end)

case("a child has only its three streams, and no signal ignored or blocked", function()
  check.equal(shell("ls /proc/$$/fd").output, "0\n1\n2\n")
  check.equal(shell("kill -PIPE $$").signal, 13)
end)

case("says why a program can't start", function(folder)
  check.write(folder, { plain = "" })
  files.write(folder .. "/script", "#!/no/such/shell\n", tonumber("755", 8))
  for _, row in ipairs {
    { "no-such-program", folder, 127, "no such program on the PATH" },
    { "./missing", folder, 127, "No such file or directory" },
    { "./plain", folder, 126, "Permission denied" },
    { "./script", folder, 126, "the interpreter that it names is missing" },
    { "sh", folder .. "/gone", 126, "there is no folder " .. folder .. "/gone" },
  } do
    local exit = process.run { argv = { row[1] }, cwd = row[2] }
    check.equal({ exit.ok, exit.code, exit.output }, { false, row[3], ("can't run %s: %s\n"):format(row[1], row[4]) })
  end
end)

case("looks programs up on the launch's PATH", function(folder)
  files.write(folder .. "/tool", "echo found\n", tonumber("755", 8))
  check.equal(process.run({ argv = { "tool" }, cwd = folder, env = { PATH = ".:/bin" } }).output, "found\n")
end)

case("a timeout ends all that the child started, also what ignores SIGTERM or left the session", function(folder)
  tcm.rules.KILL_GRACE_MS = 20
  local exit = shell("trap '' TERM; sleep 99 & echo $!; setsid sh -c 'echo $$; : >ready; exec sleep 99' & wait", {
    cwd = folder,
    timeout_ms = 10,
    on_start = function() -- The timeout counts from its return.
      repeat
        async.sleep(5)
      until files.type(folder .. "/ready")
    end,
  })
  check.equal({ exit.ok, exit.timed_out, exit.signal }, { false, true, 9 })
  for pid in exit.output:gmatch("%d+") do
    check.equal(alive(pid), false)
  end
end)

case("a child that exits with 0 when it is stopped has not succeeded", function()
  local exit = shell("trap 'exit 0' TERM; echo ready >&3; while :; do sleep 0.01; done", {
    on_message = function() process.stop() end,
  })
  check.equal({ exit.ok, exit.code, exit.stopped }, { false, 0, true })
end)

case("what a child leaves behind goes on until it is dismissed", function()
  local exit = shell("sleep 99 & echo $!; echo $(setsid sh -c 'echo $$; exec sleep 99 >&-' &)")
  local pids = lists.map({ exit.output:match("(%d+)\n(%d+)") }, math.tointeger)
  check.equal(exit.ok, true)
  check.equal(lists.set(process.stragglers(exit.pid, { pids[2] })), lists.set(pids))
  process.dismiss(exit.pid, { pids[2] })
  check.equal(lists.filter(pids, alive), {})
end)

case("a callback that raises leaves no child", function()
  local pid
  check.raises("broken", shell, "echo >&3; echo >&3; exec sleep 99", {
    on_start = function(started) pid = started end,
    on_message = function() error("broken") end,
  })
  check.equal(alive(pid), false)
end)

case("holds the start and the end of endless output", function()
  local exit = shell("echo first; head -c 30000000 /dev/zero; echo last", { output_limit = 12 })
  check.equal({ exit.truncated, exit.output }, { true, "first\n\n[29999999 bytes left out]\n\0last\n" })
end)

cases["output is cut between characters, however it arrives"] = function()
  for _ = 1, 300 do
    local text, limit = ("aé€😀"):rep(math.random(0, 20)), math.random(4, 60) * 2
    local output, at = Output.new(limit), 1
    while at <= #text do
      local size = math.random(40)
      output:add(text:sub(at, at + size - 1))
      at = at + size
    end
    local head, count, tail = output:text():match("^(.*)\n%[(%d+) bytes left out%]\n(.*)$")
    if #text <= limit then
      check.equal(output:text(), text)
    else
      check.equal({ text:sub(1, #head), text:sub(#head + count + 1) }, { head, tail })
      assert(utf8.len(head) and utf8.len(tail) and #head + #tail <= limit and #head + #tail >= limit - 8)
    end
  end
end

return cases
