-- Every reason not to keep a pass, with what the user can do about it. `%s` stands for the doubt's subject.

---@class Doubt
---@field reason string a key of this table
---@field subject? string

---@type table<string, string>
local doubts = {
  changed = "%s changed while it ran; if a test changes it, let that test work on a copy",
  removed = "it moved or removed %s, which it had not made; let it work on a copy",
  stream = "it read the pipe or device %s; add that to IGNORED_PATHS if it can't change the result",
  unfollowed = "it ran %s, which is privileged, or static where ptrace is refused; name its reads in program_inputs",
  unstarted = "%s was killed as it started, or could not load tcm's probe",
  hidden = "a static program that it ran changed its view of the files, or the system hid its calls from tcm",
  unfound = "it looked for the shared library %s in vain; install it",
  blind = "it used %s, whose reads can't be followed; use another program for that step",
  nested = "it ran a tcm that traced processes of its own, which this one could not follow",
  unreported = "one of its processes or threads was killed before it could report; end it with SIGTERM, or wait for it",
  uncounted = "V8's coverage of it was lost (%s); run it without other profilers or debuggers",
  straggler = "%s was still running when EXIT_WAIT_MS had passed; end it in the test, or raise that rule",
  service = "it called %s, a server that it did not start; add that to TRUSTED_SERVICES if it can't change the result",
  lookup = "it looked up the name of a host; add the name to TRUSTED_SERVICES if that can't change the result",
  foreign_build = "it ran against %s, which is not a build of this package",
  stray_package = "its build loaded %s, which is not installed for this checkout; install the dependencies here",
  only = "it ran only part of its file; remove the `.only`",
  snapshot = "it wrote a snapshot, which the next run will compare",
  unsupported = "tcm can't follow %s",
  overflow = "the log of its reads found no room, passed 1 GiB or was removed; make room in TMPDIR, or split the test",
  oversized = "the coverage of one of its threads passed %s; split the test",
}

return doubts
