-- What the command line sets for the whole process.
local core = require("lectern.core")

---@class lectern.Settings
---@field workers? integer for sweeps that name no number
---@field in_cell? boolean whether this process is a cell of a sweep
---@field divergences integer how many runs have diverged in this process
---@field root_seed integer
---@field shard? integer[] the share to compute, and of how many
---@field slurm? integer tasks
---@field sbatch? string[] options
---@field task_sweep? integer in a task of Slurm, which of the script's sweeps it is for
---@field script? string the text of the script, if the program ran it
---@field from_input? boolean whether the code came from standard input
---@field command? string what the user typed to run a protocol
---@field tables_read table<string, boolean> by real path
local settings = { divergences = 0, root_seed = 0, tables_read = {} }

---Restarts the root stream and math.random.
---@param seed integer
function settings.seed(seed)
  math.randomseed(core.set_seed(seed))
  settings.root_seed = math.tointeger(seed) --[[@as integer]]
end

---The cores that this process may use: all that it can run on, or those that Slurm gave it.
---@return integer
function settings.cores()
  local granted = tonumber(os.getenv("SLURM_CPUS_PER_TASK") or os.getenv("SLURM_CPUS_ON_NODE") or "")
  return math.max(math.min(core.cores(), math.tointeger(granted) or math.maxinteger), 1)
end

-- A task runs the command that submitted it, and learns its share from here.
local task, tasks, sweep = (os.getenv("LECTERN_TASK") or ""):match("^(%d+)/(%d+)/(%d+)$")
if task then
  settings.shard, settings.task_sweep = { tonumber(task), tonumber(tasks) }, math.tointeger(tonumber(sweep))
end

return settings
