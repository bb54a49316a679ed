-- The command line, as data. The parser, --help, the completions and the man page are all made from it.

---@class CliOption
---@field flag string  its key in the options is this, with "_" for "-"
---@field value? string  what its value is called, which also chooses its reader in cli/parse.lua
---@field help string

---@class CliOperands
---@field key string  of their list in the options
---@field label string
---@field required? boolean
---@field complete? "files"|string[]
---@field pass_on? boolean  the first one ends tcm's own options

---@class CliCommand
---@field name string  lua/tcm/commands/<name>.lua
---@field summary string
---@field about? string
---@field usage? string[]  in place of the line made from the operands
---@field operands? CliOperands
---@field after_dashes? string  the key for what follows `--`, if that is not more operands
---@field options CliOption[]

local JSON = { flag = "json", help = "Print one JSON value on standard output, and all else on standard error." }
local SUITES = { flag = "suites", help = "Only the suites: tests that run one of the package's commands." }
local DEFINITIONS = { flag = "definitions", help = "Only the tests that are not suites." }
local EXACT = { flag = "exact", help = "A pattern must be a test's whole name." }
local BUILD = {
  flag = "build",
  value = "COMMAND=PATH",
  help = "Take a command's build from a tarball, a folder or one file. May be repeated.",
}

---@type CliCommand[]
local commands = {
  {
    name = "test",
    summary = "Run the tests that are stale",
    about = "Runs the tests whose names contain a PATTERN, or all of them. A test that passed before is kept, "
      .. "and does not run, while the code that it executed and the inputs that it read are unchanged. "
      .. "What follows -- goes to the test runner.",
    usage = { "[OPTION...] [PATTERN...] [-- RUNNER-ARG...]" },
    operands = { key = "patterns", label = "PATTERN", complete = "files" },
    after_dashes = "runner_args",
    options = {
      { flag = "fresh", help = "Run kept tests too, and name any that turn out to fail." },
      { flag = "dry-run", help = "Say what would run and why, and run no test." },
      { flag = "watch", help = "Stay, and run what each save makes stale." },
      { flag = "bail", help = "Stop at the first failure." },
      {
        flag = "retries",
        value = "N",
        help = "Try a failed test N more times. A pass on a retry is flaky, and not kept.",
      },
      { flag = "timeout", value = "SECONDS", help = "Fail a test that takes longer." },
      EXACT,
      SUITES,
      DEFINITIONS,
      BUILD,
      { flag = "shard", value = "I/N", help = "Run the Ith of N parts; `auto` asks the CI job. Each test is in one." },
      { flag = "timings", value = "FILE", help = "Balance the shards by the times in an earlier --json report." },
      { flag = "junit", value = "FILE", help = "Write a JUnit report, kept tests included." },
      JSON,
    },
  },
  {
    name = "why",
    summary = "Say why a test would run, or is kept",
    about = "For each test whose name contains a PATTERN, names the definitions and inputs that changed. Runs no test.",
    operands = { key = "patterns", label = "PATTERN", required = true, complete = "files" },
    options = { EXACT, BUILD },
  },
  {
    name = "affected",
    summary = "List the tests that ran or read a file or a definition",
    about = "Prints one test a line, going by the kept runs. A definition is written lib.js#add, "
      .. "and a method lib.js#Shape#area.",
    operands = { key = "paths", label = "PATH[#NAME]", required = true, complete = "files" },
    options = {},
  },
  {
    name = "verify",
    summary = "Run the stages: tests, package, and your own",
    about = "Runs the named stages with those that they need, or all of them, side by side. `tests` runs the test "
      .. "definitions; `package` packs, and runs the suites against the pack. Add stages in .tcm/rules/*.lua.",
    operands = { key = "stages", label = "STAGE", complete = { "tests", "package" } },
    options = {
      { flag = "fresh", help = "Run kept tests and kept commands too." },
      { flag = "junit", value = "FILE", help = "Write a JUnit report of the tests of all stages." },
      JSON,
    },
  },
  {
    name = "run",
    summary = "Run a file, an app or a program against the codebase's build",
    about = "Sets <COMMAND>_BIN, TCM_APPS and TCM_SHIPPED_LIBRARIES as for a suite, "
      .. "and passes on streams, signals and the exit status.",
    usage = { "FILE[#EXPORT] [ARG...]", "PACKED-APP [ARG...]", "-- PROGRAM [ARG...]" },
    operands = { key = "arguments", label = "FILE", required = true, pass_on = true, complete = "files" },
    options = {},
  },
  {
    name = "build",
    summary = "Build and pack the named apps, or the package and all of them",
    about = "A build is kept while what it read and wrote is unchanged.",
    operands = { key = "apps", label = "APP" },
    options = {},
  },
  {
    name = "pack",
    summary = "Write a reproducible tarball that npm installs",
    about = "It holds the files that `npm pack` would take, and the apps and libraries that the package ships.",
    options = { { flag = "out", value = "FILE", help = "Where to write it (default: NAME-VERSION.tgz)." } },
  },
  {
    name = "report",
    summary = "Write a page with the last run's timeline and the costliest definitions",
    about = "One HTML file that needs no other. It holds names and times, and no output of tests.",
    options = { { flag = "out", value = "FILE", help = "Where to write it (default: report.html beside the store)." } },
  },
  {
    name = "rules",
    summary = "Show each rule's value and the file that set it",
    about = "Prints one rule a line. With a NAME, also says what that rule is for.",
    operands = { key = "names", label = "NAME" },
    options = { { flag = "annotations", help = "Print the annotations with which an editor completes a rule file." } },
  },
  {
    name = "slots",
    summary = "Show who holds the machine's slots",
    about = "Every test, build and stage command of every tcm on the machine takes a slot from one budget.",
    options = { JSON },
  },
  {
    name = "gc",
    summary = "Trim the store",
    options = {},
  },
  {
    name = "completions",
    summary = "Print the completions for bash, zsh or fish",
    operands = { key = "shells", label = "SHELL", required = true, complete = { "bash", "zsh", "fish" } },
    usage = { "bash|zsh|fish" },
    options = {},
  },
  {
    name = "man",
    summary = "Print the man page",
    about = "Read it with: tcm man | man -l -",
    options = {},
  },
}

return {
  summary = "run a Node.js project's tests, and keep each pass until what it ran changes",
  commands = commands,
  ---@type CliOption
  help = { flag = "help", help = "Show this help." },
  ---@type [string, string][]
  statuses = {
    { "0", "Everything passed or was kept." },
    { "1", "A test or a stage failed." },
    { "2", "A mistake in the call, manifest or rules; a failed build; or no test found." },
    { "70", "A fault in tcm itself." },
    { "128+N", "Interrupted by signal N." },
  },
  ---@type [string, string][]
  environment = {
    { "TCM_STATE_DIR", "The folder of the store (default: in the repository's git folder, else .tcm/state)." },
    { "TCM_SUITE_SLOTS", "How many things all runs on the machine may do at once (default: the CPUs available)." },
    { "TCM_SLOTS_DIR", "The folder in which runs share the slots (default: a private one of the user's)." },
    { "TCM_CACHE_URL", "A cache that machines share." },
    { "TCM_CACHE_TOKEN", "The credentials for that cache." },
    { "TCM_CACHE_WRITE", "1 lets tcm write to that cache." },
    { "NO_COLOR", "Any value turns colours off." },
    { "GITHUB_ACTIONS", "true makes tcm annotate failures." },
  },
  ---@type [string, string][]
  files = {
    { "package.json", "Its scripts.test says how the tests are run; a `tcm` field may add to that." },
    { ".tcm/rules/*.lua", "The codebase's own rules and stages, loaded in order of name." },
    { "codebase.sqlite", "The store of kept runs. Removing it costs only a run." },
  },
}
