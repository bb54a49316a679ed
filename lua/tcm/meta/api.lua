---@meta
-- The API of rule files. `tcm rules --annotations` prints this, with a field for each rule.

---@class tcm.Rules
---@field [string] any

---@class tcm.Declaration
---@field name string
---@field type "boolean"|"integer"|"number"|"string"|"function"|"set"|"list"|"table"
---@field help string one line
---@field default any
---@field min? number the least that a number may be
---@field returns? string the Lua type of what a function gives, unless that is nil or false
---@field signature? string its type for editors, where `type` says too little

---@class tcm.Test
---@field name string "test/add.test.js", or "e2e/cli.test.js#testHello"
---@field file string from the codebase's root
---@field export? string the function, for an exported test
---@field kind "definition"|"suite"
---@field command? string the command that a suite runs
---@field failed? boolean for `must_run`: it failed last time
---@field idle? boolean for `must_run`: its kept pass executed nothing of the code under test

---@class tcm.TestOptions
---@field patterns? string[] only the tests whose names contain one
---@field exact? boolean a pattern must be the whole name
---@field fresh? boolean run kept tests too
---@field suites? boolean only the suites
---@field definitions? boolean only the tests that are not suites
---@field build? table<string, string> for each command, the build to run its suites against
---@field pack? string|true a tarball to take all the package's commands from; true packs one
---@field bail? boolean
---@field retries? integer
---@field timeout? number seconds for each test
---@field check? boolean false: a failed test does not raise

---@class tcm.Result
---@field name string
---@field kind "definition"|"suite"
---@field status "passed"|"failed"|"kept"|"stale"
---@field reason string why it ran, or why it is kept
---@field ms number

---A program and its arguments. No shell is involved; `node_modules/.bin` comes first on its PATH.
---@class tcm.Command
---@field [integer] string
---@field cwd? string from the codebase's root, which is the default
---@field env? table<string, string|false> variables to set, or with false to unset

---@class tcm.Exec: tcm.Command
---@field keep? boolean keep a success while all that the command read and wrote is unchanged
---@field check? boolean false: a failure does not raise
---@field timeout? number seconds
---@field input? string for its standard input

---@class tcm.Done
---@field code integer the exit status, or 128 plus the number of the signal that ended it
---@field stdout string
---@field stderr string
---@field kept boolean it did not have to run

---@class tcm.Process
---@field pid? integer nil if it could not start
local Process = {}

---Waits for the process to end by itself.
---@return tcm.Done
function Process:wait() end

---Ends the process and its children.
---@return tcm.Done
function Process:stop() end

---What a stage's function is given. Its methods wait without holding up other stages.
---@class tcm.Context
---@field name string the stage's
---@field root string the codebase's folder
---@field fresh boolean whether `--fresh` was given
local Context = {}

---Runs a command under a slot. Raises if it fails, unless `check = false`.
---@param command tcm.Exec
---@return tcm.Done
function Context:exec(command) end

---Starts a program, such as a server, in the background and under no slot. It ends with the stage at the latest.
---@param command tcm.Command
---@return tcm.Process
function Context:spawn(command) end

---Calls a function while holding one of the machine's slots.
---@param what string shown to those who wait
---@param work function
---@return any ... what it returned
function Context:slot(what, work) end

---Calls the functions side by side. When all have ended, raises the first one's error, if any raised.
---@param works function[]
function Context:parallel(works) end

---@param seconds number
function Context:sleep(seconds) end

---Runs the stale tests, as `tcm test` does. Raises if one fails, unless `check = false`.
---@param options? tcm.TestOptions
---@return tcm.Result[]
function Context:test(options) end

---Builds and packs the named apps, or the package and all of them, as `tcm build` does.
---@param apps? string[]
---@return { name: string, file: string }[] packs
function Context:build(apps) end

---Packs the package, as `tcm pack` does.
---@param options? { out?: string }
---@return string? tarball its path; nil for a package that has no name or version, when there is no `out`
function Context:pack(options) end

---@class tcm.Stage
---@field name string
---@field needs? string[] stages that must pass first
---@field run fun(ctx: tcm.Context) the stage fails if this raises

---@class tcm.CoveredScript
---@field url string
---@field path? string for a file
---@field ranges { from: integer, to: integer, count: integer }[] offsets in UTF-16 units from 0, outer ranges first

---@class tcm
---@field version string
---@field rules tcm.Rules read a rule, or set it
local tcm = {}

---Declares a new rule.
---@param declaration tcm.Declaration
function tcm.rule(declaration) end

---Adds a stage to `tcm verify`, or replaces the one of the same name.
---@param stage tcm.Stage
function tcm.stage(stage) end

---Adds a test runner.
---@param runner table
function tcm.runner(runner) end

---A set from a list of names, or from names with spaces between them.
---@param names string|string[]
---@return table<string, true>
function tcm.set(names) end

---32 hex digits of XXH3 over the fields, each delimited. Quick, and not for secrets.
---@param ... string|number
---@return string
function tcm.hash(...) end

---@param bytes string
---@return string hex
function tcm.sha256(bytes) end

---Reads the reports that Node wrote into a `NODE_V8_COVERAGE` folder.
---@param folder string
---@return tcm.CoveredScript[]
function tcm.coverage(folder) end
