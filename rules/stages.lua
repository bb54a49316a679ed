-- What `tcm verify` does. The two stages run side by side.
local tcm = require("tcm")

tcm.stage {
  name = "tests",
  run = function(ctx) ctx:test { definitions = true } end,
}

tcm.stage {
  name = "package",
  run = function(ctx)
    -- Against the pack, a suite also fails for a file that the package leaves out. Both calls start at once, so
    -- that the build need not wait for the other stage's tests, which may read what it writes.
    ctx:parallel {
      function() ctx:test { suites = true, pack = true } end,
      function() ctx:pack() end,
    }
  end,
}
