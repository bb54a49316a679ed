std = "lua54"
max_line_length = 120
self = false
-- An unused name is fine if it starts with an underscore.
ignore = { "21./_.*" }
-- Stubs hold annotations only.
files["lua/tcm/meta"] = { unused = false, unused_args = false, ignore = { "241" } }
