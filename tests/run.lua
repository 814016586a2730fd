-- Runs spec files under busted, in this interpreter: lectern tests/run.lua tests/spec/frames.lua
local tests = arg[0]:match("(.*)/")
package.path = tests .. "/?.lua;" .. package.path
table.insert(arg, 1, "--output=TAP")
table.insert(arg, 1, "--helper=" .. tests .. "/tidy.lua")
table.insert(arg, 1, "--no-auto-insulate")
require("busted.runner") { standalone = false }
