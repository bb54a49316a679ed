local check = require("check")
local json = require("tcm.json")
local lists = require("tcm.lists")
local packages = require("tcm.packages")

local cases = {}

local function open(folder, manifest) return { root = folder, manifest = json.decode(manifest) } end

local function prefixes(codebase)
  return lists.map(packages.list(codebase), function(package) return package.prefix end)
end

local WORKSPACES = {
  ["libs/a/package.json"] = '\u{FEFF}{"name": "a"}',
  ["libs/a/node_modules/x/package.json"] = "{}",
  ["libs/old/package.json"] = "{}",
  ["libs/notes/README.md"] = "",
  ["site/package.json"] = "{}",
}

function cases.npm_and_yarn_workspaces(folder)
  check.write(folder, WORKSPACES)
  check.equal(prefixes(open(folder, '{"workspaces": ["./libs/**", "!libs/old", "site/"]}')), { "", "libs/a/", "site/" })
  local codebase = open(folder, '{"name": "root", "workspaces": {"packages": ["libs/*"]}}')
  check.equal(prefixes(codebase), { "", "libs/a/", "libs/old/" })
  check.equal({ packages.of(codebase, "libs/a/x.js").name, packages.of(codebase, "libs/ab.js").name }, { "a", "root" })
end

function cases.pnpm_workspaces(folder)
  check.write(folder, WORKSPACES)
  for _, text in ipairs {
    "packages:\r\n  # all\r\n  - 'libs/*'\r\n\r\n  - site # the site\r\n  - \"!**/old/**\"\r\ncatalog:\r\n  - no\r\n",
    "linkWorkspacePackages: true\npackages:\n- libs/a\n- site",
    "packages: [\n  'libs/{a,b}',\n  site ]\n",
  } do
    check.write(folder, { ["pnpm-workspace.yaml"] = text })
    check.equal(prefixes(open(folder, "{}")), { "", "libs/a/", "site/" }, text)
  end
  check.write(folder, { ["pnpm-workspace.yaml"] = "packages: libs" })
  check.raises("pnpm%-workspace.yaml: `packages` must be a list", packages.list, open(folder, "{}"))
end

function cases.a_workspace_comes_after_those_that_it_needs(folder)
  check.write(folder, {
    ["a/package.json"] = '{"dependencies": {"c": "*", "left-pad": "1"}}',
    ["b/package.json"] = "{}",
    ["c/package.json"] = '{"devDependencies": {"a": "*", "b": "*"}}',
  })
  local ordered = packages.in_build_order(open(folder, '{"workspaces": ["*"]}'))
  check.equal(lists.map(ordered, function(package) return package.name end), { "b", "c", "a" })
end

function cases.a_wrong_field_is_named(folder)
  for manifest, message in pairs {
    ['{"tcm": "x"}'] = "`tcm` must be an object",
    ['{"tcm": {"test": []}}'] = "`tcm.test` is not one of apps, libraries, runner, suites, tests",
    ['{"tcm": {"tests": "a.js"}}'] = "`tcm.tests` must be a list of globs",
    ['{"tcm": {"suites": {"cli": "e2e"}}}'] = "`tcm.suites` must be an object",
    ['{"scripts": ["test"]}'] = "`scripts` must be an object",
    ['{"workspaces": [1]}'] = "`workspaces` must be a list",
  } do
    check.raises("^package.json: " .. message, packages.list, open(folder, manifest))
  end
end

function cases.a_script_gets_the_variables_of_npm(folder)
  local package = packages.list(open(folder, '{"version": "1.2.3", "config": {"port": 80, "hosts": ["a"]}}'))[1]
  local env = packages.environment(package, "test")
  check.equal({ env.npm_package_version, env.npm_package_config_port }, { "1.2.3", "80" })
  check.equal({ env.npm_package_config_hosts_0, env.PATH:match("[^:]*") }, { "a", folder .. "/node_modules/.bin" })
end

return cases
