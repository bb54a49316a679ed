local check = require("check")
local discover = require("tcm.discover")
local events = require("tcm.events")
local json = require("tcm.json")
local lists = require("tcm.lists")

local cases = {}

---Each plan as "runner: node_args / args", and the warnings.
local function read(folder, manifest, options)
  check.write(folder, { ["package.json"] = type(manifest) == "string" and manifest or json.encode(manifest) })
  local warnings = {}
  local _ <close> = events.subscribe(function(event) table.insert(warnings, event.text) end)
  local plans = discover.plans({ root = folder, manifest = json.read(folder .. "/package.json") }, options or {})
  local shown = lists.map(
    plans,
    function(plan)
      return table.concat(lists.concat({ plan.package.prefix .. plan.runner.name }, plan.args, { plan.main }), " ")
    end
  )
  return plans, table.concat(shown, "; "), warnings
end

function cases.calls_that_only_look_like_the_script_itself(folder)
  for _, after in ipairs { "bun --bun test", "cd missing && npm test" } do
    local _, shown, warnings = read(folder, { scripts = { test = "mocha && " .. after } })
    check.equal({ shown, #warnings }, { "mocha", 1 })
  end
end

function cases.an_unknown_runner_is_seen_behind_a_coverage_tool(folder)
  local plans = read(folder, { scripts = { test = "team-lint && nyc --all ava -v && tsd-check" } })
  check.equal({ plans[1].unknown, plans[1].before, plans[1].coverage }, { { "ava", "-v" }, {} })
end

function cases.launchers_are_seen_through(folder)
  for _, test in ipairs {
    "mocha -b",
    "npx --yes mocha@11 -b",
    "./node_modules/.bin/_mocha -b",
    "node ./node_modules/mocha/bin/mocha.js -b",
    "cross-env A=1 nyc --reporter text --check-coverage mocha -b",
    "c8 -r html npm run -s unit -- -b",
    "istanbul cover _mocha -- -b",
    "yarn mocha -b",
    "yarn run unit -b",
    "pnpm unit -b",
    "pnpm exec mocha -b",
    "npm exec -- mocha -b",
    "node --run unit -- -b",
    "run-s 'unit -- -b'",
    "concurrently -n a,b npm:lint 'mocha -b'",
    "sh -c 'mocha -b'",
    "(mocha -b $NO_SUCH_VARIABLE) | tap-spec",
    "npm run absent --if-present; B=-b; mocha $B || exit 1",
    "wireit",
  } do
    local scripts = { test = test, unit = "mocha", lint = "eslint ." }
    local plans, shown, warnings = read(folder, { scripts = scripts, wireit = { test = { command = "mocha -b" } } })
    check.equal({ shown, plans[1].before, warnings }, { "mocha -b", {}, {} }, test)
  end
end

function cases.what_surrounds_a_runner_is_kept(folder)
  local test =
    "export A=1 && cd sub && B=$A$A dotenv -e .env -- nyc -i ts-node/register node --expose-gc node_modules/.bin/mocha"
  local plan = read(folder, { scripts = { test = test } })[1]
  check.equal({ plan.folder, plan.variables }, { folder .. "/sub", { A = "1", B = "11" } })
  check.equal(plan.wrapper, { "dotenv", "-e", ".env", "--" })
  check.equal(plan.node_args, { "--require=ts-node/register", "--expose-gc" })
end

function cases.earlier_steps_become_one_script_without_the_checks(folder)
  local plans, shown, warnings = read(folder, {
    scripts = {
      pretest = "npm run lint && rm -rf dist",
      lint = "eslint . && tsc --noEmit",
      build = "tsc -p .",
      test = "MODE=x npm run build && node test/generate.js && mocha && tape t.js && tsc && karma start",
      posttest = "npx npm@10 audit",
      audit = "npm audit",
    },
  })
  check.equal(shown, "mocha; tape")
  check.equal(plans[1].before[1].script, "rm -rf dist && (export MODE=x && tsc -p .) && node test/generate.js")
  check.equal(plans[1].before[1] == plans[2].before[1], true)
  check.equal(plans[1].left_out, { "eslint", "tsc", "tsc", "npm" })
  check.equal(#warnings == 1 and warnings[1]:match("`(.-)` is left out"), "karma start")
end

function cases.scripts_run_in_the_order_of_the_manifest(folder)
  local plans =
    read(folder, '{"scripts": {"test": "run-s make:* unit", "make:z": "z", "make:a": "a", "unit": "mocha"}}')
  check.equal(plans[1].before[1].script, "z && a")
end

function cases.plain_node_is_a_runner_by_its_place_and_name(folder)
  local plans, shown = read(folder, { scripts = { test = "node build.js && node test/a.js && node test/b.js x" } })
  check.equal({ shown, plans[1].before[1].script }, { "node test/a.js; node x test/b.js", "node build.js" })
  check.equal(select(2, read(folder, { scripts = { test = "node check.js" } })), "node check.js")
  for _, test in ipairs { 'for f in test/*.js; do node "$f" || exit 1; done', "istanbul cover test/*.js" } do
    check.equal(select(2, read(folder, { scripts = { test = test } })), "node test/*.js")
  end
end

function cases.an_unknown_step_is_taken_for_the_runner(folder)
  local plan = read(folder, { scripts = { test = "make && ava -v && eslint . && tidy" } })[1]
  check.equal({ plan.guessed, plan.unknown, plan.before[1].script }, { true, { "ava", "-v" }, "make" })
  plan = read(folder, { scripts = { test = 'echo "Error: no test specified" && exit 1' } })[1]
  check.equal({ plan.guessed, plan.unknown_step, plan.before }, { true, nil, {} })
end

function cases.the_manifest_chooses_the_runner(folder)
  local scripts = { test = "tape t.js && mocha -b" }
  check.equal(select(2, read(folder, { scripts = scripts, tcm = { runner = "mocha" } })), "mocha -b")
  check.equal(select(2, read(folder, { scripts = scripts, tcm = { runner = "node:test" } })), "node:test")
  check.raises("`tcm.runner` is moca, which is not one of borp,", read, folder, { tcm = { runner = "moca" } })
end

function cases.arguments_after_the_dashes_narrow_a_plan(folder)
  local plans, shown = read(folder, { scripts = { test = "mocha -b" } }, { runner_args = { "-g", "x" } })
  check.equal({ shown, plans[1].narrowed }, { "mocha -b -g x", true })
end

function cases.a_script_that_calls_itself_is_a_mistake(folder)
  check.raises("`test` calls itself", read, folder, { scripts = { test = "npm test && npm test" } })
end

function cases.the_root_delegates_to_its_workspaces(folder)
  check.write(folder, {
    ["p/a/package.json"] = '{"scripts": {"test": "mocha", "test:unit": "tape t.js"}}',
    ["p/b/package.json"] = "{}",
    ["turbo.json"] = '{"tasks": {"test": {"dependsOn": ["^build"]}}}',
  })
  local function with(test) return read(folder, { workspaces = { "p/*" }, scripts = { test = test } }) end
  for _, test in ipairs {
    "npm test --workspaces --if-present",
    "npm run test -w a",
    "pnpm -r --filter './p/**' test",
    "yarn workspaces foreach -A run test",
    "yarn workspaces run test",
    "lerna run test --stream",
    "nx run-many -t test",
  } do
    check.equal(select(2, with(test)), "p/a/mocha", test)
  end
  check.equal(select(2, with("pnpm -r run test:unit")), "p/a/tape")
  check.equal(select(2, with(nil)), "p/a/mocha; p/b/node; node")
  check.equal(with("pnpm -r build && pnpm -r test")[1].before[1].script, "pnpm -r build")
  check.equal(with("turbo run test lint")[1].before[1].script, "turbo run build")
end

function cases.filters_choose_workspaces(folder)
  check.write(folder, {
    ["p/a/package.json"] = '{"name": "@s/one", "scripts": {"test": "mocha"}}',
    ["q/b/package.json"] = '{"name": "two", "scripts": {"test": "mocha"}}',
  })
  local a, b, both = "p/a/mocha", "q/b/mocha", "p/a/mocha; q/b/mocha"
  for test, wanted in pairs {
    ["npm test -w two"] = b,
    ["npm test --workspace=p"] = a,
    ["npm test -w p/a && npm test -w ./q/b"] = both,
    ["pnpm -r --filter '!two' test"] = a,
    ["pnpm --filter './q/**' test"] = b,
    ["pnpm --filter '@s/*' test"] = a,
    ["pnpm --filter two... test"] = both,
    ["pnpm --filter '[main]' test"] = both,
    ["yarn workspace two test"] = b,
    ["yarn workspaces foreach -A --exclude two run test"] = a,
    ["lerna run test --ignore @s/one"] = b,
    ["turbo run test --filter=two"] = b,
    ["nx run-many -t test --exclude=two,three"] = a,
  } do
    check.equal(select(2, read(folder, { workspaces = { "*/*" }, scripts = { test = test } })), wanted, test)
  end
end

function cases.a_compound_command_ends_at_its_closing_word(folder)
  for _, first in ipairs {
    'if [ -n "$CI" ]; then if x; then echo fi; fi; else { y; }; fi',
    "while read a; do b; done < list",
    "case $A in a) b;; esac",
    "! grep -r debugger lib",
  } do
    local plans, shown = read(folder, { scripts = { test = first .. " && mocha" } })
    check.equal({ shown, plans[1].before[1].script:find(first, 1, true) ~= nil }, { "mocha", true }, first)
  end
end

function cases.files_may_come_from_another_command(folder)
  for test, wanted in pairs {
    ["find test -name '*.js' | xargs mocha -b"] = "mocha -b $(find test -name '*.js')",
    ["ls test/*.js | xargs -n1 node"] = "node $(ls test/*.js)",
    ["find test -type f -exec node {} \\;"] = "node $(find test -type f)",
  } do
    check.equal(select(2, read(folder, { scripts = { test = test } })), wanted, test)
  end
  local plans = read(folder, { scripts = { test = "find out | xargs rm && mocha" } })
  check.equal(plans[1].before[1].script, "(find out | xargs rm)")
end

function cases.a_test_file_before_a_runner_is_a_test(folder)
  check.equal(select(2, read(folder, { scripts = { test = "node a.test.js && mocha" } })), "node a.test.js; mocha")
end

function cases.a_script_that_calls_tcm_names_no_runner(folder)
  local plan = read(folder, { scripts = { test = "tcm test" } })[1]
  check.equal({ plan.guessed, plan.unknown_step, plan.before }, { true, nil, {} })
end

function cases.borp_has_a_limit_unless_it_is_told_otherwise(folder)
  for test, wanted in pairs { borp = 30000, ["borp -t 5"] = 5, ["borp -t 5 --no-timeout"] = false } do
    check.equal(read(folder, { scripts = { test = test } })[1].file_timeout or false, wanted, test)
  end
end

function cases.a_malformed_task_of_wireit_is_no_runner(folder)
  local wireit = { test = { command = 5, dependencies = { 3 } } }
  check.equal(select(2, read(folder, { scripts = { test = "wireit" }, wireit = wireit })), "node")
end

return cases
