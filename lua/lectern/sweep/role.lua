-- The part that this process plays in a sweep.
local settings = require("lectern.base.settings")

---@class lectern.Role
---@field in_cell boolean
---@field task_sweep? integer in a task of Slurm, which of the script's sweeps the task is for
local role = { in_cell = false }

-- A task runs the command that submitted it, and learns its share from here.
local task, tasks, sweep = (os.getenv("LECTERN_TASK") or ""):match("^(%d+)/(%d+)/(%d+)$")
role.task_sweep = math.tointeger(tonumber(sweep))

---The share of each sweep that this process computes, and of how many. A sweep in a cell is computed whole.
---@return integer[]?
function role.shard()
  if role.in_cell then
    return nil
  elseif task then
    return { tonumber(task), tonumber(tasks) }
  end
  return settings.shard
end

---The number of Slurm tasks among which to divide each sweep.
---@return integer?
function role.slurm_tasks()
  if role.in_cell then
    return nil
  end
  return settings.slurm
end

return role
