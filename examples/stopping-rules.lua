-- A tournament of stopping rules, by regret and by epochs spent
local lectern = require("lectern")

local options = lectern.options {
  description = "Trains networks on Li and Peng's test functions and replays every stopping rule on each "
    .. "history. Regret is the error on fresh points where a rule ends, over the least along the run.",
  { "trials", 200, "networks for each family" },
  { "noise", 0.0, "label noise, in standard deviations of the function", type = "nonnegative" },
  { "rate", 0.5, "the learning rate", type = "positive" },
  { "epochs", 5000, "the length of training" },
  { "folds", 7, "shadow networks for the cross-validated rule, or 0 to leave it out", type = "integer" },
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

local cross_validated = options.folds ~= 0 and stop.cross_validated { folds = options.folds } or nil
if cross_validated then
  table.insert(entrants, { name = "cross-validated", rule = cross_validated })
end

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

---@param trial lectern.Trial
---@param train lectern.Dataset
---@return lectern.Trainer
local function new_trainer(trial, train)
  return lectern.trainer { network = trial.network:clone(), data = train, rate = options.rate, order = "fixed" }
end

---Trains on all the examples, and measures the true error at each epoch.
---@param trial lectern.Trial
---@param fresh lectern.Dataset
---@return lectern.Frame history what a rule may see
---@return number[] errors
local function on_all(trial, fresh)
  local trainer = new_trainer(trial, trial.train)
  local history = trainer:run {
    epochs = options.epochs,
    watch = { fresh = fresh, train = trial.train },
    monitor = lectern.rho_monitor(trainer.network, trial.train),
    stop = cross_validated, -- which never ends a run early, and adds the column that it needs
  }
  local visible = history:names()
  table.remove(visible, 3) -- fresh, the first by name
  return history:select(visible), history:column("fresh")
end

---@param trial lectern.Trial
---@param train lectern.Dataset
---@param validation lectern.Dataset
---@return lectern.Frame history
local function with_validation(trial, train, validation)
  local trainer = new_trainer(trial, train)
  return (
    trainer:run {
      epochs = options.epochs,
      watch = { train = train, validation = validation },
      monitor = lectern.rho_monitor(trainer.network, train),
    }
  )
end

---The true errors of a run at a few epochs. To train again is quicker than to measure them all.
---@param trainer lectern.Trainer
---@param fresh lectern.Dataset
---@param epochs integer[]
---@return table<integer, number>
local function errors_at(trainer, fresh, epochs)
  local errors = {}
  local history =
    trainer:run { epochs = math.max(table.unpack(epochs)), at = epochs, watch = { fresh = fresh } }
  for _, row in ipairs(history) do
    errors[row.epoch] = row.fresh
  end
  return errors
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
    local history, errors = on_all(trial, fresh)
    local most, validation = trial.train:split(0.8)
    local validated = with_validation(trial, most, validation)
    local rows, chosen, chosen_by_validation = {}, {}, {}
    for i, entrant in ipairs(entrants) do
      local kept, last = stop.replay(entrant.rule, entrant.validation and validated or history)
      rows[i], chosen[i] = { rule = entrant.name, epochs = last.epoch }, kept.epoch
      if entrant.validation then
        table.insert(chosen_by_validation, kept.epoch)
      end
    end
    local validated_errors = errors_at(new_trainer(trial, most), fresh, chosen_by_validation)
    local least = math.huge
    for _, error in ipairs(errors) do
      least = math.min(least, error)
    end
    for i, entrant in ipairs(entrants) do
      rows[i].regret = (entrant.validation and validated_errors or errors)[chosen[i]] / least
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
