-- Li and Peng's ρ in a run: its monitor, and their procedure as a stopping rule.
local core = require("lectern.core")
local dataset = require("lectern.data.dataset")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local rule_state = require("lectern.train.rule_state")
local stop = require("lectern.train.stop")

local check = core.check
local rho = {}

---Below this, overfitting is probable.
rho.THRESHOLD = core.zone_floors.possible

---The paper advises the low end of its band for classification, and the middle for prediction.
local ADVICE = { classification = 2e-5, prediction = 7e-5 }

---@param net lectern.Network
---@param data lectern.Dataset
---@param held_out? lectern.Dataset
---@return lectern.Monitor
function rho.monitor(net, data, held_out)
  public.check(net, core.classes.network, "rho_monitor: the first argument")
  dataset.check(data, "rho_monitor: the training data")
  if held_out ~= nil then
    dataset.check(held_out, "rho_monitor: the held-out data")
  end
  return core.monitor("rho", { network = net, data = data, held_out = held_out }, "rho_monitor")
end

---@type lectern.Need
local NEED = {
  column = "rho",
  monitor = function(recorder)
    return rho.monitor(recorder.trainer.network, recorder.trainer.data --[[@as lectern.Dataset]])
  end,
}

---Whether a reading's ΔW is that of a whole epoch or more. Over less it is small, and that is no
---sign of overfitting. Such a reading may come at the start of a run or at its end.
---@param now table<string, number> the reading
---@param run { epoch: number?, short: integer? } the previous epoch, and the short readings in a row
---@return boolean
local function spans_an_epoch(now, run)
  local previous = run.epoch
  run.epoch = now.epoch
  local whole
  if previous and now.epoch then
    whole = now.epoch - previous > 1 - 1e-9
  else
    whole = now.updates ~= 0 and now.dW_unsigned ~= 0 and (now.epoch or 1) >= 1
  end
  run.short = whole and 0 or (run.short or 0) + 1
  if run.short > 2 then
    check.fail("stop.li_peng: ρ is defined from one epoch to the next, and this run measures more often")
  end
  return whole
end

---@param options lectern.LiPengOptions
---@return number
local function threshold_of(options)
  if options.task and options.threshold then
    check.fail("stop.li_peng: give either threshold or task")
  elseif options.task then
    return ADVICE[check.choice(options.task, "stop.li_peng: task", lists.keys(ADVICE))]
  end
  return check.number(options.threshold or rho.THRESHOLD, "stop.li_peng: threshold", "positive")
end

---@param ... lectern.LiPengOptions?
---@return lectern.Rule
function rho.rule(...)
  local options = stop.options("li_peng", { "threshold", "target", "task", "unsigned", "sustained" }, ...)
  local threshold = threshold_of(options)
  local target = options.target and check.number(options.target, "stop.li_peng: target", "not negative")
  local sustained = check.count(options.sustained or 1, "stop.li_peng: sustained")
  local unsigned = check.boolean(options.unsigned or false, "stop.li_peng: unsigned")
  local column = unsigned and "rho_unsigned" or "rho"
  local function decide(now, run)
    if now[column] == nil then
      check.fail(
        "stop.li_peng: the history has no ρ; train on a dataset, with monitor = lectern.rho_monitor(net, data)"
      )
    elseif target and now.N <= target then
      return "target"
    end
    if spans_an_epoch(now, run) and now[column] < threshold then
      run.below = (run.below or 0) + 1
    else
      run.below = 0
    end
    return run.below >= sustained and "li_peng"
  end
  return rule_state.with_needs({ NEED }, rule_state.forgetful(decide))
end

return rho
