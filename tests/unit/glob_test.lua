local check = require("check")
local glob = require("tcm.glob")
local lists = require("tcm.lists")
local uv = require("luv")

local cases = {}

local function write(folder, names)
  for name in names:gmatch("%S+") do
    check.write(folder, { [name] = "" })
  end
end

local function found(folder, patterns, options) return table.concat(glob.find(folder, patterns, options), " ") end

function cases.patterns_match_as_in_minimatch()
  for pattern, paths in pairs {
    ["*.js"] = { "a.js é.js", ".a.js .js a/b.js a.jsx" },
    ["?.js"] = { "a.js é.js 😀.js", "ab.js" },
    ["a/**/b"] = { "a/b a/x/b a/x/y/b", "a/.x/b b a/b/c" },
    ["a/**"] = { "a/b a/b/c", "a a/.b" },
    ["./a//b"] = { "a/b", "a" },
    ["[a-c!]x[!0-9]"] = { "axy !xé", "dxy ax1" },
    ["[]a][[:digit:]]"] = { "]1 a2", "ab" },
    ["{a,b/{c,d}}.{1..3}"] = { "a.1 b/d.3", "b.1 a.4" },
    ["{a}\\{b,c}"] = { "{a}{b,c}", "ab" },
    ["?(*.)+(spec|test).[jt]s?(x)"] = { "test.js a.spec.tsx testspec.ts", "atest.js a.test.jsxx" },
    ["!(*.d).ts"] = { "a.ts a.b.ts", "a.d.ts .a.ts" },
    ["!(a)*"] = { "b ba", "a ab" },
    ["*(a|@(b|c)d)e"] = { "e abdacde", "be" },
    ["a[b"] = { "a[b", "ab" },
    ["@(a"] = { "@(a", "a" },
    ["\\*"] = { "*", "a" },
  } do
    local matches = glob.matcher { pattern }
    for index, wanted in ipairs { true, false } do
      for path in paths[index]:gmatch("%S+") do
        check.equal(matches(path), wanted, pattern .. " on " .. path)
      end
    end
  end
end

function cases.options_widen_a_match()
  check.equal(glob.matcher({ "**/*.js" }, { dot = true })(".a/.b.js"), true)
  check.equal(glob.matcher({ "readme.[A-Z]d" }, { nocase = true })("README.md"), true)
end

function cases.an_escaped_name_matches_itself()
  local alphabet = "ab*?[]{},()!@+|\\-. "
  for _ = 1, 2000 do
    local name = ("x"):rep(math.random(8)):gsub(".", function()
      local at = math.random(#alphabet)
      return alphabet:sub(at, at)
    end)
    local matches = glob.matcher { glob.escape(name) }
    check.equal({ matches(name), matches(name .. "a") }, { true, false }, name)
  end
end

function cases.many_stars_do_not_backtrack()
  check.equal(glob.matcher { ("*a"):rep(100) .. "b*" }(("a"):rep(250)), false)
end

function cases.limits_are_named()
  check.raises("4096 alternatives", glob.braces, ("{a,b}"):rep(40))
  check.raises("too long", glob.matcher, { ("a"):rep(2000) })
end

function cases.a_walk_leaves_out_dependencies_and_what_is_excluded(folder)
  write(folder, "a.js t/b.js t/x/c.js t/x/d.js t/.e.js t/node_modules/f.js node_modules/g/h.js dir.js/i.txt")
  check.equal(found(folder, { "**/*.js" }), "a.js t/b.js t/x/c.js t/x/d.js")
  check.equal(found(folder, { "!t/x/**", "t/**", "t/b.js" }), "t/b.js")
  check.equal(found(folder, { "**/*.js", "!**/{a,c}.js" }, { dot = true }), "t/.e.js t/b.js t/x/d.js")
  check.equal(found(folder, { "node_modules/g/*.js" }), "node_modules/g/h.js")
  check.equal(found(folder .. "/t", { "../*.js", "*.js" }, { folders = true }), "../a.js ../dir.js b.js")
  check.equal(found(folder .. "/missing", { "**" }), "")
end

function cases.a_walk_ends_in_a_cycle_of_links(folder)
  write(folder, "t/a.js other/b.js other/deep/c.js")
  assert(uv.fs_symlink("../other", folder .. "/t/link"))
  assert(uv.fs_symlink(".", folder .. "/other/deep/again"))
  assert(uv.fs_symlink("nowhere", folder .. "/t/broken.js"))
  check.equal(found(folder, { "t/**/*.js" }), "t/a.js t/link/b.js")
  check.equal(found(folder .. "/t", { "**/*.js" }, { follow = true }), "a.js link/b.js link/deep/c.js")
end

function cases.a_walk_finds_what_the_matcher_accepts(folder)
  local function random_path(names)
    local parts = {}
    for depth = 1, math.random(3) do
      parts[depth] = names[math.random(#names)]
    end
    return table.concat(parts, "/")
  end
  local all = {}
  for _ = 1, 60 do
    all[random_path { "a", "b", "ab", ".c" } .. ".x"] = ""
  end
  check.write(folder, all)
  local names = { "a", "b", "*", "**", "**", "?", "a*", "*.x", "b.x", ".*", "{a,ab}", "@(a|b.x)" }
  for _ = 1, 500 do
    local patterns = { random_path(names), random_path(names), "!" .. random_path(names) }
    local wanted = lists.filter(lists.sorted_keys(all), glob.matcher(patterns))
    check.equal(glob.find(folder, patterns), wanted, table.concat(patterns, " "))
  end
end

function cases.the_last_line_of_an_ignore_file_wins()
  local ignores = glob.ignore_file("# a\r\n*.log\r\n!keep.log\r\n/top\r\nbuild/\r\n")
  check.equal({ ignores("x/.a.log"), ignores("x/keep.log"), ignores("top") }, { true, false, true })
  check.equal({ ignores("x/top"), ignores("build"), ignores("# a") }, {})
  check.equal(ignores("x/build", true), true)
end

return cases
