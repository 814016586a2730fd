-- What the command line sets for the whole process.
local core = require("lectern.core")

---@class lectern.Settings
---@field workers? integer for sweeps that name no number
---@field in_cell? boolean whether this process is a cell of a sweep
---@field divergences integer how many runs have diverged in this process
---@field root_seed integer
---@field [string] any
local settings = { divergences = 0, root_seed = 0 }

---Restarts the root stream and math.random.
---@param seed integer
function settings.seed(seed)
  math.randomseed(core.set_seed(seed))
  settings.root_seed = math.tointeger(seed) --[[@as integer]]
end

return settings
