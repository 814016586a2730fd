-- Grokking: a network that has long since fitted its examples suddenly generalises
--
-- The task and the network are from A. Gromov, "Grokking modular arithmetic", 2023.
local lectern = require("lectern")

local options = lectern.options {
  description = "Trains square units to add two numbers modulo p, on a share of all the pairs. It measures "
    .. "when they generalise to the other pairs, and the least share from which they do.",
  { "modulus", 31, "p" },
  { "units", 128, "hidden units" },
  { "share", 0.5, "the share trained on, for the learning curves", type = "positive" },
  { "shares", lectern.range(0.3, 0.7, 0.025), "the shares to compare", type = "positive" },
  { "decays", { 0.1, 1 }, "Adam's weight decays", type = "nonnegative" },
  { "rate", 0.01, "Adam's rate", type = "positive" },
  { "updates", 5000, "the length of training" },
  { "runs", 10, "runs for each share and decay" },
  quick = { shares = lectern.range(0.3, 0.7, 0.05), updates = 2500, runs = 3 },
  out = "grokking",
}
lectern.check_outputs {
  folder = options.out,
  tables = { curves = "decay,run", runs = "decay,share,run", critical = "decay,critical" },
  figures = { "figure" },
}
local p, store = options.modulus, options.out .. "/sweep.db"

-- The task: a and b go in, and (a + b) mod p comes out, each as p numbers of which one is 1.

local inputs, targets = {}, {}
for a = 0, p - 1 do
  for b = 0, p - 1 do
    local x, y = {}, {}
    for n = 0, p - 1 do
      x[n + 1], x[p + n + 1] = n == a and 1 or 0, n == b and 1 or 0
      y[n + 1] = n == (a + b) % p and 1 or 0
    end
    table.insert(inputs, x)
    table.insert(targets, y)
  end
end
local sums = lectern.dataset { inputs = inputs, targets = targets }

-- Experiments

local LEARNED = 0.99 -- the accuracy

---Full-batch Adam on the squared loss.
---@param share number
---@param decay number
---@param stop? lectern.Rule
---@return lectern.Frame history
local function experiment(share, decay, stop)
  local train, test = sums:split(share)
  local net = lectern.network {
    layers = { 2 * p, options.units, p },
    activation = "square",
    bias = false,
    precision = "single",
  }
  local trainer = lectern.trainer {
    network = net,
    data = train,
    optimizer = "adam",
    rate = options.rate,
    weight_decay = decay,
    batch = "full",
  }
  local history = trainer:run {
    updates = options.updates,
    at = lectern.log_range(1, options.updates, 200),
    watch = { train = train, test = test, norm = net.norm },
    measure = { "accuracy" },
    stop = stop,
  }
  return history
end

local curves = lectern.sweep {
  name = "curves",
  grid = { decay = options.decays },
  repeats = options.runs,
  store = store,
  run = function(cell) return experiment(options.share, cell.decay) end,
}

local runs = lectern.sweep {
  name = "shares",
  grid = { decay = options.decays, share = options.shares },
  repeats = options.runs,
  store = store,
  run = function(cell)
    local history =
      experiment(cell.share, cell.decay, lectern.stop.target { accuracy = LEARNED, on = "test" })
    local fitted = history:where(function(row) return row.train_accuracy >= LEARNED end)[1]
    local last = history[#history]
    return {
      success = last.test_accuracy >= LEARNED,
      fitted_at = fitted and fitted.updates,
      accuracy_then = fitted and fitted.test_accuracy,
      generalized_at = last.test_accuracy >= LEARNED and last.updates or nil,
    }
  end,
}

-- Results

local critical = lectern.transition(runs, { x = "share", by = "decay" })
lectern.export(options.out, { curves = curves, runs = runs, critical = critical })

print(
  ("The mean updates to %g%% accuracy, of the runs that got there within %d. success is the share"):format(
    100 * LEARNED,
    options.updates
  )
)
print(
  ("that generalised, and accuracy_then the test accuracy on first fitting. Chance is %.3f.\n"):format(1 / p)
)
print(runs:means("decay", "share"):format { digits = 3 })
print("\nThe share trained on at which half of the runs generalise, with its 95% interval:\n")
print(critical:format { digits = 3 })

-- Figure

local means, successes = curves:means("updates"), runs:where { success = true }
local panels = { height = "62mm" }
panels[1] = curves:plot {
  x = "updates",
  y = "test_accuracy",
  by = "decay",
  average = "median",
  xlog = true,
  ylabel = "test accuracy",
  legend = false,
  { x = means:column("updates"), y = means:column("train_accuracy"), color = "black", dash = "dotted" },
  { text = "training set", x = 1, y = 1.07, align = "left" },
  yrange = { -0.03, 1.15 },
}
panels[2] = curves:plot {
  x = "updates",
  y = "norm",
  by = "decay",
  average = "median",
  xlog = true,
  ylabel = "weight norm",
  legend = "bottom right",
}
if #successes > 0 then
  local time = {
    x = "share",
    y = "generalized_at",
    by = "decay",
    average = "median",
    ylog = true,
    xlabel = "share trained on",
    ylabel = "updates to generalise",
  }
  for _, row in ipairs(critical:where(function(row) return row.critical end)) do
    table.insert(time, { vline = row.critical })
  end
  panels[3] = successes:plot(time)
end
lectern.export(options.out, { figure = lectern.panels(panels) })
print(("\nThe tables and the figure are in %s."):format(options.out))
