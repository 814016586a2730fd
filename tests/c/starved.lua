-- The calls of starved.c. Returns how many of them failed.
-- luacheck: read globals starve
local helper = require("helper")

local failures, folder = 0, helper.folder()
helper.silence()
for _, call in ipairs(require("calls").list(folder)) do
  local allocations = 0
  repeat
    local succeeded = starve(allocations, call.fn, table.unpack(call.arguments))
    failures, allocations = failures + (succeeded and 0 or 1), math.ceil(allocations * 1.1 + 1)
  until succeeded or allocations > 30000
  call.fn(table.unpack(call.arguments)) -- its objects are still sound
end
helper.clean_up()
return failures
