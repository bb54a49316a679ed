local tcm = require("tcm")

tcm.rule {
  name = "WATCH_IGNORED",
  type = "list",
  help = "Globs of files whose changes --watch passes over, unless a test is known to read them.",
  default = { "**/*~", "**/.*.sw?", "**/4913", "**/.#*", "**/#*#", "**/*___jb_*", "**/*.log", "**/.git" },
}
