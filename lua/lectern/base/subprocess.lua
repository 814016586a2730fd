-- Runs other programs, with no shell in between.
local core = require("lectern.core")

local program = {}

---@param command string[]
---@param input? string
---@param environment? string[] NAME=value, on top of our own
---@return string? output nil if it could not be started
---@return string errors what it wrote there, or why it could not be started
---@return string? fate how it failed, if it did
function program.run(command, input, environment)
  local child <close>, problem = core.spawn(command, environment or {})
  if not child then
    return nil, problem --[[@as string]]
  end
  local output, errors = child:exchange(input or "")
  return table.concat(output), table.concat(errors), child:wait()
end

return program
