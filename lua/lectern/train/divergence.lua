-- Makes sure that someone hears of a run that diverged: the user, or whoever collects such runs.
local terminal = require("lectern.base.terminal")

local divergence = {}

---@type { count: integer }?
local tally

---From now on, counts the runs of this process that diverge, and does not warn of them. Their histories
---get a row of NaN for each time that they did not reach, so that choosing many runs' results at one time
---leaves none out.
---@return { count: integer }
function divergence.collect()
  tally = { count = 0 }
  return tally
end

---@param job lectern.Job
---@param trainer lectern.Trainer
function divergence.report(job, trainer)
  job:abandon(tally ~= nil)
  if tally then
    tally.count = tally.count + 1
  else
    terminal.warn(
      ("training diverged at update %d; try a smaller rate, or scale the data"):format(trainer.updates)
    )
  end
end

return divergence
