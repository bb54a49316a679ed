local async = require("tcm.async")
local check = require("check")
local codebases = require("tcm.codebase")
local dependencies = require("tcm.dependencies")
local files = require("tcm.files")
local lists = require("tcm.lists")
local lookup = require("tcm.lookup")
local uv = require("luv")

local RECIPE = ("r"):rep(16)
local NAMES = { "a", "b", "d", "d/a", "d/b", "d/d", "d/d/a" }
local KINDS = { "content", "type", "stat", "listing" }

local function pick(list) return list[math.random(#list)] end

local function keep(root, name, questions)
  local codebase <close> = codebases.open(root)
  local all = lists.map(questions, function(question) return dependencies.of(codebase, table.unpack(question)) end)
  codebase.store:add(name, { recipe = RECIPE, ms = 1, idle = false, dependencies = all })
  codebase.store:trim(name, 1)
end

local function holding(root, names)
  local codebase <close> = codebases.open(root)
  local claims = lists.map(names, function(name) return { name = name, recipe = RECIPE } end)
  lookup.find(codebase, claims)
  return lists.map(claims, function(claim) return claim.held and claim.name end)
end

local function disturb(root)
  local file, roll = root .. "/" .. pick(NAMES), math.random(6)
  if roll <= 4 then files.remove(file) end
  if roll == 1 then uv.fs_mkdir(file, tonumber("755", 8)) end
  if roll == 2 then uv.fs_symlink(root .. "/" .. pick(NAMES), file) end
  if roll == 3 or roll == 5 then
    local handle <close> = io.open(file, "w")
    if handle then handle:write(pick { "x", "y", "xx" }) end
  end
  if roll == 6 then uv.fs_rename(file, root .. "/" .. pick(NAMES)) end
end

-- What a program would see, told without the host's stamps.
local function describe(root, kind, name)
  local file = root .. "/" .. name
  local own, behind, _, problem = uv.fs_lstat(file), uv.fs_stat(file)
  local unreachable = problem == "ELOOP" and "loop" or "missing"
  if kind == "content" then return behind and (files.read(file) or behind.type) or unreachable end
  if kind == "listing" then
    local entries = {}
    for entry, type in files.list(file) do
      table.insert(entries, entry .. ":" .. type)
    end
    return behind and behind.type .. table.concat(entries, ",") or unreachable
  end
  local size = kind == "stat" and behind and behind.type == "file" and behind.size .. ":" .. behind.mode or ""
  return (own and uv.fs_readlink(file) or "") .. ":" .. (behind and behind.type or unreachable) .. size
end

return {
  ["a run holds exactly while its paths look as they did"] = function(root)
    check.write(root, { ["package.json"] = "{}", ["d/d/a"] = "x" })
    local questions, recorded = {}, {}
    for _, name in ipairs(NAMES) do
      for _, kind in ipairs(KINDS) do
        questions[kind .. " " .. name] = { kind, name }
      end
    end
    local names = lists.sorted_keys(questions)
    for round = 1, 120 do
      for _ = 1, round == 1 and 0 or 3 do
        local name = pick(names)
        keep(root, name, { questions[name] })
        recorded[name] = describe(root, table.unpack(questions[name]))
      end
      -- Only what has been at rest for a moment enters the cache of stamps.
      if round % 3 == 0 then async.sleep(30) end
      holding(root, names)
      disturb(root)
      local same = lists.filter(
        names,
        function(name) return recorded[name] == describe(root, table.unpack(questions[name])) end
      )
      check.equal(holding(root, names), same, "round " .. round)
    end
  end,

  ["what changes once a head start is under way lets no other run hold"] = function(root)
    check.write(root, { ["package.json"] = "{}" })
    ---@param kind? string
    local function keep_with(name, file, text, kind)
      check.write(root, { [file] = text })
      local codebase <close> = codebases.open(root)
      local dependency = dependencies.of(codebase, "content", file)
      if kind then
        dependency.kind, dependency.details = kind, dependencies.kinds[kind].details
      end
      codebase.store:add(name, { recipe = RECIPE, ms = 1, idle = false, dependencies = { dependency } })
    end
    keep_with("first", "own", "good")
    keep_with("reader", "older", "good")
    keep_with("reader", "newer", "good")
    keep_with("maker", "made", "good", "leftover")
    check.write(root, { own = "bad", older = "bad", newer = "bad", made = "bad" })

    local codebase <close> = codebases.open(root)
    local claims = lists.map({ "first", "reader", "maker" }, function(name) return { name = name, recipe = RECIPE } end)
    lookup.find(codebase, claims, {
      order = function(open) return { open[1] } end,
      get_ready = function(claim) check.equal(claim.name, "first") end,
      go = function()
        check.write(root, { older = "good" })
        files.remove(root .. "/made")
      end,
    })
    check.equal(files.read(root .. "/older"), "good")
    check.equal(lists.map(claims, function(claim) return claim.held and claim.name end), {})
  end,

  ["a name above the root follows the checkout"] = function(folder)
    check.write(folder, { ["one/app/package.json"] = "{}", ["two/deep/app/package.json"] = "{}" })
    local function stamp(root)
      local codebase <close> = codebases.open(folder .. root)
      return dependencies.stamp(codebase, "content", "<above>/node_modules/tcm-sample/index.js")
    end
    local missing = stamp("/one/app")
    check.write(folder, { ["two/node_modules/tcm-sample/index.js"] = "1" })
    check.equal(stamp("/one/app"), missing)
    check.equal(stamp("/two/deep/app") == missing, false)
    check.write(folder, { ["one/node_modules/tcm-sample/index.js"] = "1" })
    check.equal(stamp("/one/app"), stamp("/two/deep/app"))
  end,

  ["many paths give the same verdict on several threads"] = function(root)
    local contents, questions = { ["package.json"] = "{}" }, {}
    for index = 1, 1500 do
      local name = ("src/%d/%d.js"):format(index % 30, index)
      contents[name], questions[index] = "1", { index % 2 == 0 and "content" or "type", name }
    end
    check.write(root, contents)
    async.sleep(30)
    keep(root, "wide", questions)
    check.equal(holding(root, { "wide" }), { "wide" })
    check.equal(holding(root, { "wide" }), { "wide" })
    files.remove(root .. "/src/29/1499.js")
    check.equal(holding(root, { "wide" }), {})
  end,
}
