-- The ways in which a fit trains one network. Each works on scaled data.
local core = require("lectern.core")
local frame = require("lectern.frame")
local li_peng = require("lectern.theory.li_peng")
local lists = require("lectern.base.lists")
local stop = require("lectern.train.stop")

local member = {}

local CHECKS = 60 -- of the validation error in a whole run, closer together at first
local PATIENCE = 15 -- checks
local EPOCHS, LEAST_UPDATES, MOST_UPDATES, LEAST_EPOCHS = 1500, 250000, 1200000, 20 -- the last prevails
local CURVE_ROWS = 2000 -- of the training set, on which its error is followed

---@param trainer lectern.Trainer
---@param options lectern.RunOptions
---@return lectern.Frame
local function train(trainer, options)
  local history, ending = trainer:run(options)
  if ending == "diverged" then
    core.check.fail("training diverged; give a smaller rate")
  end
  return history
end

---Follows one validation error, and keeps the weights where it was least until patience runs out.
---@param net lectern.Network
---@return { best: lectern.Network, done: boolean?, see: fun(error: number) }
local function follower(net)
  local self, least, waited = { best = net:clone() }, math.huge, 0
  function self.see(error)
    waited = waited + 1
    if error < least and not self.done then
      least, waited = error, 0
      core.copy_weights(self.best, net)
    end
    self.done = self.done or waited >= PATIENCE
  end
  return self
end

---The default. The rate falls to zero on a schedule that is fixed in advance, and the weights are
---those of the least error on the held-out rows. That error flatters them. So each half of those
---rows also chooses weights by itself, and these predict the other half.
---@param data lectern.Dataset
---@param held lectern.Dataset
---@param options lectern.FitOptions
---@return lectern.Network
---@return number[][] predictions for the held-out rows
---@return lectern.Frame curve with epoch, train and validation
function member.validated(data, held, options)
  local halves, shown =
    { held:slice(1, #held // 2), held:slice(#held // 2 + 1) }, data:slice(1, math.min(#data, CURVE_ROWS))
  local inputs, hidden = #data.input_names, options.hidden or 32
  local net = core.network {
    layers = { inputs, hidden, #data.target_names },
    init = { { uniform = 1.3 / math.sqrt(inputs) }, { uniform = 0.1 } },
    precision = "single",
  }
  local rate = options.rate or 0.02 * 32 / math.max(hidden, inputs, 32)
  local trainer = core.trainer { network = net, data = data, rate = rate, weight_decay = 0.02 / #data }
  local updates = options.epochs and options.epochs * #data
    or math.max(math.min(math.max(EPOCHS * #data, LEAST_UPDATES), MOST_UPDATES), LEAST_EPOCHS * #data)
  local first, second, whole, curve = follower(net), follower(net), follower(net), {}
  for check = 1, CHECKS do
    trainer:set_rate(rate * (1 - trainer.updates / updates))
    train(trainer, { updates = math.ceil(updates * (check / CHECKS) ^ 2) - trainer.updates })
    local a, b = net:error(halves[1], "mse"), net:error(halves[2], "mse")
    curve[check] = {
      epoch = trainer.epoch,
      train = net:error(shown),
      validation = math.sqrt((a * #halves[1] + b * #halves[2]) / #held),
    }
    first.see(a)
    second.see(b)
    whole.see(curve[check].validation)
    if first.done and second.done and whole.done then
      break
    end
  end
  return whole.best,
    lists.join(second.best:predict(halves[1]), first.best:predict(halves[2])),
    frame.new(curve)
end

---Li and Peng's network and procedure. With `stopped` false it trains on, to show what follows.
---@param data lectern.Dataset
---@param held? lectern.Dataset
---@param options lectern.FitOptions
---@param stopped boolean
---@return lectern.Network
---@return lectern.Frame history
function member.by_rho(data, held, options, stopped)
  local net = li_peng.network(#data.input_names, options.hidden or 10)
  local trainer = core.trainer { network = net, data = data, rate = options.rate or 0.5, order = "fixed" }
  -- A diagnosis should cost no more than a fold does.
  local most_updates = stopped and 20000000 or math.min(1000 * #data + 50000, 800000)
  local epochs = options.epochs or math.max(math.min(5000, most_updates // #data), 3)
  return net,
    train(trainer, {
      epochs = epochs,
      monitor = core.rho_monitor(net, data, held),
      stop = stopped and stop.li_peng() or nil,
    })
end

return member
