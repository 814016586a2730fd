-- A tournament of stopping rules, by regret and by epochs spent
local lectern = require("lectern")

local options = lectern.options {
  description = "Trains networks on Li and Peng's test functions and replays every stopping rule on each "
    .. "history. Regret is the error on fresh points where a rule ends, over the least along the run.",
  { "trials", 200, "networks for each family" },
  { "noise", 0.0, "label noise, in standard deviations of the function", type = "nonnegative" },
  { "rate", 0.5, "the learning rate", type = "positive" },
  { "epochs", 5000, "the length of training" },
  { "rules", nil, "Lua files that each return a rule of your own, or a table of them by name", list = true },
  quick = { trials = 8, epochs = 2000 },
  out = "stopping-rules",
}
lectern.check_outputs {
  folder = options.out,
  tables = { trials = "family,run,epochs,regret", summary = "rule,regret_mean" },
  figures = { "tournament" },
}

local stop = lectern.stop

-- A rule with validation = true trains on 80% of the examples and sees the error on the rest as
-- `validation`. The others train on them all. Both see `train` and the readings of ρ.
local entrants = {
  { name = "ρ < 5e-4", rule = stop.li_peng { threshold = 5e-4 } },
  { name = "ρ < 1e-4", rule = stop.li_peng {} },
  { name = "ρ < 1e-5", rule = stop.li_peng { threshold = 1e-5 } },
  { name = "unsigned ρ", rule = stop.li_peng { threshold = 1e-5, unsigned = true, sustained = 50 } },
  { name = "target 0.02", rule = stop.target { error = 0.02 } },
  { name = "patience 50", rule = stop.patience { epochs = 50 }, validation = true },
  { name = "patience 1000", rule = stop.patience { epochs = 1000 }, validation = true },
  { name = "GL5", rule = stop.gl { alpha = 5 }, validation = true },
  { name = "PQ3", rule = stop.pq { alpha = 3 }, validation = true },
  { name = "UP8", rule = stop.up { strips = 8 }, validation = true },
  { name = "never", rule = function() end },
}

-- A user's entry is a rule, which gets validation data, or {rule = …, validation = false}.
for _, path in ipairs(options.rules or {}) do
  local given = dofile(path)
  given = type(given) == "function" and { [path:match("([^/]-)%.?l?u?a?$")] = given } or given
  assert(type(given) == "table", path .. " must return a rule, or a table of rules by name")
  local own = {}
  for name, entry in pairs(given) do
    entry = type(entry) == "function" and { rule = entry, validation = true } or entry
    own[#own + 1] = { name = tostring(name), rule = entry.rule, validation = entry.validation }
  end
  table.sort(own, function(a, b) return a.name < b.name end)
  table.move(own, 1, #own, #entrants + 1, entrants)
end

---Trains to the end. The history holds what a rule may see, and the list the true error.
---@param trial lectern.Trial
---@param fresh lectern.Dataset
---@param train lectern.Dataset
---@param validation? lectern.Dataset
---@return lectern.Frame history
---@return number[] errors
local function train_on(trial, fresh, train, validation)
  local net = trial.network:clone()
  local history = lectern.trainer({ network = net, data = train, rate = options.rate, order = "fixed" }):run {
    epochs = options.epochs,
    watch = { fresh = fresh, train = train, validation = validation },
    monitor = lectern.rho_monitor(net, train),
  }
  local visible = history:names()
  table.remove(visible, 3) -- fresh, the first by name
  return history:select(visible), history:column("fresh")
end

local families = {}
for i, family in ipairs(lectern.functions) do
  families[i] = family.name
end

local results = lectern.sweep {
  grid = { family = families },
  repeats = options.trials,
  store = options.out .. "/sweep.db",
  run = function(cell)
    local trial = lectern.trial { family = cell.family, relative_noise = options.noise }
    local fresh = trial.scaler:apply(trial.f:sample(1000))
    local runs = {
      [false] = { train_on(trial, fresh, trial.train) },
      [true] = { train_on(trial, fresh, trial.train:split(0.8)) },
    }
    local least, rows = math.huge, {}
    for _, error in ipairs(runs[false][2]) do
      least = math.min(least, error)
    end
    for i, entrant in ipairs(entrants) do
      local history, errors = table.unpack(runs[entrant.validation or false])
      local chosen, last = stop.replay(entrant.rule, history)
      rows[i] = { rule = entrant.name, regret = errors[chosen.epoch] / least, epochs = last.epoch }
    end
    return rows
  end,
}

local summary = results
  :summarize({ of = { "regret", "epochs" }, by = "rule" })
  :select(
    "rule",
    "regret_mean",
    "regret_low",
    "regret_high",
    "regret_median",
    "epochs_mean",
    "epochs_low",
    "epochs_high",
    "diverged"
  )
  :sort("regret_mean")
lectern.export(options.out, { trials = results, summary = summary })
print(
  ("Means over %d runs, with 95%% confidence intervals. A regret of 1 is the best possible.\n"):format(
    #results // #entrants
  )
)
print(summary:format { digits = 3 })

local ranked = results:with(
  "rank",
  function(row) return summary:where({ rule = row.rule })[1].regret_mean end
)
ranked = ranked:sort("rank", "rule")
local tournament = lectern.panels {
  ranked:plot {
    x = "rule",
    y = "regret",
    average = true,
    xlabel = "",
    ylabel = "mean regret",
    grid = true,
    { hline = 1 },
  },
  ranked:plot {
    x = "rule",
    y = "epochs",
    average = true,
    xlabel = "",
    ylabel = "mean epochs spent",
    ylog = true,
    grid = true,
  },
  height = "70mm",
}
lectern.export(options.out, { tournament = tournament })
print(("\nThe tables and the figure, tournament, are in %s."):format(options.out))
