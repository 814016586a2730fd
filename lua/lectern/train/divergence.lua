-- Makes sure that someone hears of a run that diverged: the user, or whoever collects such runs.
--
-- A run diverges by overflowing, which ends it, or by exploding: it ends with an error past its trainer's
-- bound. An explosion is judged only at the end, as until then it may be a spike that will pass.
local core = require("lectern.core")
local terminal = require("lectern.base.terminal")

local divergence = {}

---@type { count: integer }?
local tally

---The trainers whose latest run is in the tally as an explosion.
---@type table<lectern.Trainer, boolean>
local counted = setmetatable({}, { __mode = "k" })

---From now on, counts the runs of this process that diverge, and does not warn of them. Their histories
---get a row of NaN for each time that they did not reach, so that choosing many runs' results at one time
---leaves none out.
---@return { count: integer }
function divergence.collect()
  tally = { count = 0 }
  counted = setmetatable({}, getmetatable(counted))
  return tally
end

---@param trainer lectern.Trainer
---@param error? number past the bound, if it did not overflow
local function warn(trainer, error)
  local message = ("training diverged at update %d"):format(trainer.updates)
  if error then
    local measure = trainer.loss == "cross_entropy" and "cross-entropy" or "RMS error"
    message = ("%s, where its %s of %.3g is past divergence_bound"):format(message, measure, error)
  end
  terminal.warn(message .. "; try a smaller rate, or scale the data")
end

---Where runs are collected, gives a job that ended early a row for each time that it did not reach.
---@param job lectern.Job
---@param has_converged? boolean then it keeps no row between those times, which would be alone in a mean over runs
function divergence.fill(job, has_converged)
  if tally then
    job:fill(has_converged)
  end
end

---Judges a run that has ended, and reports it if it diverged.
---@param job lectern.Job
---@param trainer lectern.Trainer
---@param overflowed boolean
---@return boolean diverged
function divergence.judge(job, trainer, overflowed)
  if tally and counted[trainer] then -- training went on, so it is this end that counts
    tally.count = tally.count - 1
    counted[trainer] = nil
  end
  local error = not overflowed and core.exploded_error(trainer) or nil
  if not overflowed and not error then
    return false
  end
  job:abandon()
  divergence.fill(job)
  if tally then
    tally.count = tally.count + 1
    counted[trainer] = not overflowed
  else
    warn(trainer, error)
  end
  return true
end

return divergence
