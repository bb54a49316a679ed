local tcm = require("tcm")

tcm.rule {
  name = "CACHE_WAIT_MS",
  type = "integer",
  min = 1,
  help = "How long a run waits for the shared cache, in all.",
  default = 1800,
}
