local tcm = require("tcm")

tcm.rule {
  name = "KILL_GRACE_MS",
  type = "integer",
  min = 0,
  help = "How long a process may take to end after SIGTERM, before it is killed.",
  default = 2000,
}

tcm.rule {
  name = "OUTPUT_BYTES",
  type = "integer",
  min = 2,
  help = "How much of a test's output is held: half from its start and half from its end.",
  default = 1 << 20,
}
