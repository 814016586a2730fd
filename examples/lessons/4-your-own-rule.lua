-- Lesson 4: a stopping rule of your own
local lectern = require("lectern")

local teacher = lectern.teacher { layers = { 5, 3, 1 }, noise_sd = 0.3 }
local train, validation, test = teacher:sample(40), teacher:sample(20), teacher:sample(2000)
local start = lectern.network { layers = { 5, 24, 1 } }

-- A rule sees each new row of the history, and has a fresh table for its notes in every run.
-- This one stops when the validation error is twice the training error, and keeps the best weights.
local function gap(now, run)
  if now.validation < (run.best or math.huge) then
    run.best = now.validation
    run:keep()
  end
  return now.validation > 2 * now.train and "the gap opened"
end

local function try(rule)
  local trainer = lectern.trainer { network = start:clone(), data = train, rate = 0.02, seed = 1 }
  local history, why =
    trainer:run { epochs = 3000, watch = { train = train, validation = validation }, stop = rule }
  return history, why, trainer.network:error(test)
end

local history, why, test_error = try(gap)
print(("my rule:  %d epochs (%s), test error %.3f"):format(#history, why, test_error))

local whole, _, overfit_error = try(nil)
print(("no rule:  %d epochs, test error %.3f"):format(#whole, overfit_error))

-- A replay shows what a rule would have done, without training again.
local chosen, last = lectern.stop.replay(lectern.stop.patience { epochs = 100 }, whole)
print(("patience: would stop at epoch %d, with the weights of epoch %d"):format(last.epoch, chosen.epoch))
