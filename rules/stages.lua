-- What `tcm verify` does. The two stages run side by side.
local tcm = require("tcm")

tcm.stage {
  name = "tests",
  run = function(ctx) ctx:test { definitions = true } end,
}

tcm.stage {
  name = "package",
  run = function(ctx)
    ctx:pack()
    -- Against the pack, a suite also fails for a file that the package leaves out.
    ctx:test { suites = true, pack = true }
  end,
}
