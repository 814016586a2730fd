-- The part that this process plays in a sweep.
local core = require("lectern.core")
local settings = require("lectern.base.settings")

---@class lectern.Task one of a Slurm job's, which runs the command that submitted it
---@field sweep integer which of the script's sweeps with a store it is for
---@field number integer
---@field folder string the job's

---@class lectern.Role
---@field in_cell boolean
local role = { in_cell = false }

local sweep, number, folder = (os.getenv("LECTERN_TASK") or ""):match("^(%d+)/(%d+)/(.*)$")
core.unset_variable("LECTERN_TASK") -- a program that a cell starts is no task

-- A sweep within a cell is always computed there, and whole.

---@return lectern.Task?
function role.task()
  if role.in_cell or not folder then
    return nil
  end
  return { sweep = math.tointeger(sweep), number = math.tointeger(number), folder = folder }
end

---The share of each sweep that this process computes, and of how many.
---@return integer[]?
function role.shard()
  if role.in_cell or folder then
    return nil
  end
  return settings.shard
end

---The number of Slurm tasks among which this process divides each sweep.
---@return integer?
function role.slurm_tasks()
  if role.in_cell or folder then
    return nil
  end
  return settings.slurm
end

return role
