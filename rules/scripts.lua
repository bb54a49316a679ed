-- How the steps of `scripts.test` that are not a runner are told apart.
local tcm = require("tcm")

tcm.rule {
  name = "CHECKERS",
  type = "set",
  help = "Programs that only check. As steps of the test script they are left out.",
  default = tcm.set([[
    eslint oxlint biome rome standard semistandard ts-standard neostandard xo jshint jscs tslint stylelint gts snazzy
    prettier dprint oxfmt eclint editorconfig-checker markdownlint markdownlint-cli2 remark evalmd cspell
    tsd tsd-check tstyche dtslint attw publint flow type-coverage knip depcheck dependency-check installed-check
    license-checker lockfile-lint aud size-limit bundlesize commitlint ls-lint sherif manypkg syncpack standardx
    template-oss-check es-shim-api jsmd echo exit true
  ]]),
}

tcm.rule {
  name = "WRAPPERS",
  type = "set",
  help = "Programs that prepare something and then run the rest of their arguments. They stay in front of each test.",
  default = tcm.set("dotenv dotenvx env-cmd dotenv-flow xvfb-run xvfb-maybe nice timeout"),
}

tcm.rule {
  name = "OTHER_RUNNERS",
  type = "set",
  help = "Runners that tcm has no adapter for. Of a script's unknown steps, one of these is taken for its runner.",
  default = tcm.set("ava tap jasmine uvu lab qunit nodeunit brittle poku karma playwright"),
}

tcm.rule {
  name = "COVERAGE_TOOLS",
  type = "set",
  help = "Programs that report coverage. Their steps after the runner run only when the report is made.",
  default = tcm.set("c8 nyc istanbul"),
}

local COMPILERS = tcm.set("tsc tsgo vue-tsc")
local TIDIERS = tcm.set("rm rimraf del del-cli shx codecov coveralls wait")

tcm.rule {
  name = "only_checks",
  type = "function",
  help = "Whether a step of the test script can be left out. It gets the step's words, and whether a runner came last.",
  ---@param argv string[]
  ---@param after_tests boolean
  default = function(argv, after_tests)
    local program, line = argv[1], table.concat(argv, " ") .. " "
    if COMPILERS[program] then
      return after_tests or line:find(" %-%-noEmit ") and not line:find(" %-%-noEmit false")
    end
    if tcm.rules.COVERAGE_TOOLS[program] then return line:find(" report ") or line:find(" check%-cover") end
    return tcm.rules.CHECKERS[program]
      or program:find("%-lint$")
      or line:find("^%a+ audit ")
      or after_tests and TIDIERS[program]
  end,
}

tcm.rule {
  name = "is_test_script",
  type = "function",
  help = "Whether the script or file of this name runs tests, where nothing else tells.",
  ---@param name string
  default = function(name)
    name = name:lower()
    for _, word in ipairs { "setup", "prepare", "build", "generate", "clean", "teardown" } do
      if name:find(word .. "[^/]*$") and not name:find("[._-]test%.%a+$") then return false end
    end
    return name:find("test") or name:find("spec") or name:find("unit")
  end,
}
