std = "lua54"
max_line_length = 130
max_comment_line_length = false -- an annotation is one line, however long
files["tests/spec"] = { std = "+busted" }
files["lua/lectern/cli.lua"] = { globals = { "_G" } }

-- The annotations declare functions with no bodies, in the global that the program provides.
files["lua/lectern/api"] = { globals = { "lectern" }, unused_args = false, ignore = { "241" } }
