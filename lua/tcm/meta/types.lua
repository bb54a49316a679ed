---@meta
-- The plain data that passes between the steps of a run. A type that one module makes stands in that module.

---Something that a run depended on. It holds if its stamp is the same now, or if all its details answer as they did.
---@class Dependency
---@field kind string its module in tcm.kinds
---@field name string
---@field stamp string 16 bytes: the whole subject, as it was for the run
---@field via? string the transformer that made the JavaScript which ran
---@field details? table<string, string> finer questions, with their 16-byte answers

---A recorded dependency whose stamp is different now.
---@class Change: Dependency
---@field now string
---@field test? Test one that has it

---@class Kind
---@field stamped_as? "content"|"type"|"stat"|"listing" for a path, which the host stamps
---@field stamp? fun(codebase: Codebase, name: string): string for anything else
---@field prepare? fun(codebase: Codebase, changes: Change[]) before their details are asked
---@field answer? fun(codebase: Codebase, change: Change, detail: string): string?
---@field confirm? fun(codebase: Codebase, changes: Change[]): table<Change, "broken"|"meddles"|"unproven">
---@field describe fun(name: string, detail?: string, codebase?: Codebase): string
---@field definition? fun(detail: string): string?

---@class KeptRun
---@field recipe string a hash of how it was started
---@field ms number
---@field idle boolean it executed nothing of the code under test
---@field dependencies Dependency[]
---@field output? string

---@class Result
---@field test Test
---@field name string
---@field kind "definition"|"suite"
---@field status "passed"|"failed"|"kept"|"stale"
---@field reason string why it ran, or why it is kept
---@field ms number what it took, or else what it took last time
---@field output? string
---@field unkept? string why its pass was not kept
---@field flaky? boolean it passed only on a retry
---@field is_whole? boolean it is no test's, but that of a run of all files at once
---@field was_kept? boolean it failed, though a kept pass held
---@field expected_ms? number for one that is to run, if it has run before
---@field observation? Observation under --watch
---@field slot? integer
---@field started_ms? number on the clock of `async.now`

---@class Event
---@field type "notice"|"warning"|"planned"|"started"|"finished"|"waiting"|"waited"|"work"|"done"|string
---@field stage? string
---@field [string] any
