local tcm = require("tcm")

tcm.rule {
  name = "SLOT_PATIENCE_MS",
  type = "integer",
  min = 1,
  help = "How long a free slot is left for a run that is ahead in the queue but does not take it (it may be suspended).",
  default = 1000,
}
