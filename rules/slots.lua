local tcm = require("tcm")

tcm.rule {
  name = "SLOT_PATIENCE_MS",
  type = "integer",
  min = 1,
  help = "How long a free slot is left for a run ahead in the queue, which may be suspended.",
  default = 1000,
}
