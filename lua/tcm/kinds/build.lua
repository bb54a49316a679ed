-- How a command is started from its build (tcm.suites.build). Its files count apart, as `<command>/…`.
local hash = require("tcm.host.hash")

---@type Kind
return {
  stamp = function(codebase, command)
    local build = (codebase.builds or {})[command]
    return build and build.stamp or hash.of("no such command")
  end,
  describe = function(command)
    return ("the build of %s (its package, its entry point, or what it bundles or ships)"):format(command)
  end,
}
