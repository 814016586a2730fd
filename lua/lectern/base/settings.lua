-- What the command line sets for the whole process.
local core = require("lectern.core")

---@class lectern.Settings
---@field workers? integer for sweeps that name no number
---@field root_seed integer
---@field shard? integer[] the share to compute, and of how many
---@field slurm? integer tasks
---@field sbatch? string[] options
---@field divided? boolean whether a sweep has taken `shard` or `slurm`
---@field script? string the text of the script, if the program ran it
---@field from_input? boolean whether the code came from standard input
---@field has_table_flags? boolean whether the script takes the options for a table as flags
---@field command? string what the user typed to run a protocol
local settings = { root_seed = 0 }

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

---Sets the processes of a sweep, and so the threads of a large run.
---@param count integer
function settings.set_workers(count)
  settings.workers = count
  core.limit_threads(count)
end

core.limit_threads(settings.cores())

return settings
