-- integrity.lua FILE: prints what SQLite's own check says of a database.
local database = require("tcm.host.sqlite").open((...), "write")
print((database:get("PRAGMA integrity_check")))
database:close()
