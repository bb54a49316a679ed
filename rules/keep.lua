local tcm = require("tcm")

tcm.rule {
  name = "KEPT_RUNS",
  type = "integer",
  min = 1,
  help = "How many passing runs a test keeps, one for each version of what it ran.",
  default = 8,
}

tcm.rule {
  name = "STORE_DAYS",
  type = "integer",
  min = 1,
  help = "After how many days without use a kept run or a pack is removed.",
  default = 30,
}

tcm.rule {
  name = "STORE_MIB",
  type = "integer",
  min = 1,
  help = "The size past which the store drops the runs that were used longest ago.",
  default = 1024,
}
