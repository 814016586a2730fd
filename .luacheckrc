std = "lua54"
-- StyLua sets the width of code. An annotation or a message stays on one line, however long.
max_line_length = false
files["tests/spec"] = { std = "+busted" }
files["lua/lectern/shell/cli.lua"] = { globals = { "_G" } }

-- The annotations declare functions with no bodies, in the global that the program provides.
files["lua/lectern/api"] = { globals = { "lectern" }, unused_args = false, ignore = { "241", "431" } }
