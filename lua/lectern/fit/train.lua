-- The ways in which a fit trains one network. Each works on scaled data.
local core = require("lectern.core")
local frame = require("lectern.frame")
local li_peng = require("lectern.theory.li_peng")
local lists = require("lectern.base.lists")
local rho = require("lectern.theory.rho")
local rule_state = require("lectern.train.rule_state")
local stop = require("lectern.train.stop")

local training = {}

local CHECKS = 60 -- of the validation error in a whole run, closer together at first
local PATIENCE = 15 -- checks
local EPOCHS, MIN_EPOCHS = 1500, 20
local MIN_UPDATES, MAX_UPDATES = 250000, 1200000
local CURVE_ROWS = 2000 -- of the training set, on which its error is followed

---The length of a run: EPOCHS, kept within the bounds on updates, but never under MIN_EPOCHS.
---@param rows integer
---@return integer
local function default_updates(rows)
  local bounded = math.min(math.max(EPOCHS * rows, MIN_UPDATES), MAX_UPDATES)
  return math.max(bounded, MIN_EPOCHS * rows)
end

---@param ending string
local function check_ending(ending)
  if ending == "diverged" then
    core.check.fail("training diverged; give a smaller rate")
  end
end

---The default. The rate falls to zero on a schedule that is fixed in advance, and the weights are
---those with the lowest error on the held-out rows. That error is too low as an estimate, since the
---same rows chose the weights. So each half of them is predicted by the weights that the other half chose.
---@param data lectern.Dataset
---@param held lectern.Dataset
---@param options lectern.FitOptions
---@return lectern.Network
---@return lectern.Array predictions for the held-out rows
---@return lectern.Frame curve with epoch, train and validation
function training.validated(data, held, options)
  local halves = { held:slice(1, #held // 2), held:slice(#held // 2 + 1) }
  local shown = data:slice(1, math.min(#data, CURVE_ROWS))
  local inputs = #data.input_names
  local hidden = options.hidden or 32
  local net = core.network {
    layers = { inputs, hidden, #data.target_names },
    init = { { uniform = 1.3 / math.sqrt(inputs) }, { uniform = 0.1 } },
    precision = "single",
  }
  local rate = options.rate or 0.02 * 32 / math.max(hidden, inputs, 32)
  local trainer = core.trainer { network = net, data = data, rate = rate, weight_decay = 0.02 / #data }
  local updates = options.epochs and options.epochs * #data or default_updates(#data)
  -- A rule for each half, and one for the whole. There is no epoch column, so patience counts checks.
  local errors = { names = { "first", "second", "whole" }, columns = {}, measure = "mse", trainer = trainer }
  local rules, curve = {}, {}
  for _, name in ipairs(errors.names) do
    errors.columns[name] = {}
    rules[name] = rule_state.apply(stop.patience { epochs = PATIENCE, on = name }, "fit", errors)
  end
  local ending -- only the last piece's counts, as an earlier one may end in a passing spike
  for check = 1, CHECKS do
    trainer:set_rate(rate * (1 - trainer.updates / updates))
    local length = math.ceil(updates * (check / CHECKS) ^ 2) - trainer.updates
    ending = select(2, trainer:run { updates = length })
    local first, second = net:error(halves[1], "mse"), net:error(halves[2], "mse")
    local whole = math.sqrt((first * #halves[1] + second * #halves[2]) / #held)
    curve[check] = { epoch = trainer.epoch, train = net:error(shown), validation = whole }
    errors.columns.first[check] = first
    errors.columns.second[check] = second
    errors.columns.whole[check] = whole
    local all_stopped = true
    for _, rule in pairs(rules) do
      if not rule.reason and not rule:consider(check) then
        all_stopped = false
      end
    end
    if all_stopped then
      break
    end
  end
  check_ending(ending)
  rules.second:restore()
  local predictions = net:predict(halves[1])
  rules.first:restore()
  predictions = lists.join(predictions, net:predict(halves[2]))
  rules.whole:restore()
  return net, core.array(predictions), frame.new(curve)
end

---Li and Peng's network and procedure. With `stopped` false it trains on, to show what follows.
---@param data lectern.Dataset
---@param held? lectern.Dataset
---@param options lectern.FitOptions
---@param stopped boolean
---@return lectern.Network
---@return lectern.Frame history
function training.by_rho(data, held, options, stopped)
  local net = li_peng.network(#data.input_names, options.hidden or 10)
  local trainer = core.trainer { network = net, data = data, rate = options.rate or 0.5, order = "fixed" }
  -- A diagnosis should cost no more than a fold does.
  local max_updates = stopped and 20000000 or math.min(1000 * #data + 50000, 800000)
  local epochs = options.epochs or math.max(math.min(5000, max_updates // #data), 3)
  local history, ending = trainer:run {
    epochs = epochs,
    monitor = rho.monitor(net, data, held),
    stop = stopped and rho.rule() or nil,
  }
  check_ending(ending)
  return net, history
end

return training
