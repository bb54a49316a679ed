-- The runners that tcm knows, and what it does for one that it doesn't.
local tcm = require("tcm")

tcm.rule {
  name = "RUNNERS",
  type = "table",
  help = "Each runner by the name of its program: the module that has it, or what `tcm.runner` was given.",
  default = {
    node = "tcm.runners.node",
    ["node:test"] = "tcm.runners.node_test",
    borp = "tcm.runners.borp",
    tape = "tcm.runners.tape",
    mocha = "tcm.runners.mocha",
    jest = "tcm.runners.jest",
    vitest = "tcm.runners.vitest",
  },
}

tcm.rule {
  name = "TEST_FILES",
  type = "list",
  help = "The globs of test files where neither the manifest nor a runner names any.",
  default = { "**/*.{test,spec}.{js,cjs,mjs,jsx,ts,cts,mts,tsx}" },
}

tcm.rule {
  name = "command_for",
  type = "function",
  returns = "table",
  help = "The command for one file of a runner that tcm doesn't know, from the file and the script's words. Nil: Node.",
  default = function() return nil end,
}

tcm.rule {
  name = "LOADERS",
  type = "set",
  help = "Packages that only compile, when preloaded. Code that passes through them counts by what comes out.",
  default = tcm.set("tsx ts-node esbuild-register jiti sucrase amaro @babel/register @swc/register @swc-node/register"),
}

tcm.rule {
  name = "runs_together",
  type = "function",
  signature = "fun(stale: integer, apart_ms: number, together_ms: number): boolean",
  help = "runs_together(stale, apart_ms, together_ms) says whether one process of Mocha or tape runs all files.",
  ---@param stale integer files
  ---@param apart_ms number what a process for each would take, over all slots
  ---@param together_ms number what one process for all files would take
  default = function(stale, apart_ms, together_ms) return stale >= 8 and apart_ms > 2 * together_ms end,
}

tcm.rule {
  name = "SHARED_SET_UP",
  type = "list",
  help = "Lua patterns of the top-level statements by which a file of Mocha or tape sets something up for the others.",
  default = {
    "^global[%w]*[.[][^=(]*=[^=]",
    "^Object%.%a+%(%s*global",
    "^process%.env[.[][^=(]*=[^=]",
    "^[%w_]+%.prototype%.[%w_]+%s*=[^=]",
    "^chai%.[%w.]+%s*[(=]",
    "^use%(",
    "%.should%(%)",
    "^require%b()[%s;]*$",
    "^require%b()%.%a+%(%)",
    "^import%s*['\"]",
    "['\"]should['\"]",
  },
}
