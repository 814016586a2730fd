-- The critical training set size with a confidence interval, and what moves it
local lectern = require("lectern")

local options = lectern.options {
  description = "Repeats Lange and Männer's experiment on a fine grid, and estimates the p/w at which half of "
    .. "the pupils succeed. It then changes one thing at a time. w counts the teacher's weights.",
  { "size", 30, "the layer size n of the base case" },
  { "sizes", { 15, 20, 40, 50 }, "other values of n" },
  { "updates", 1 << 17, "the length of training in the base case" },
  { "runs", 20, "teachers for each case and p" },
  { "steps", 64, "the grid has steps of 1 / STEPS in p/w" },
  {
    "optimizers",
    { "adam", "lbfgs", "lm" },
    "full-batch optimisers to try, at n = 15 or less",
    choices = { "adam", "rprop", "lbfgs", "lm" },
  },
  {
    "decays",
    { 0.001, 0.003 },
    "weight decays to try, at n = 20 or less and with 16 times the updates",
    type = "positive",
  },
  quick = { size = 20, sizes = { 15, 30 }, runs = 3, steps = 32, optimizers = { "adam", "lbfgs" } },
  out = "critical-size",
}
lectern.check_outputs {
  folder = options.out,
  tables = { runs = "case,ratio,run", summary = "case,critical,low,high" },
  figures = { "critical", "recovery" },
}

-- The cases: each changes one factor of a base case.

local base = {
  n = options.size,
  updates = options.updates,
  order = "random",
  noise = 0,
  width = 1,
  optimizer = "sgd",
  decay = 0,
}

-- The last two factors take long. So each has a smaller network, a case of its own to compare with, and
-- a narrower range of p/w.
local factors = {
  { name = "n", title = "layer size n", values = options.sizes },
  {
    name = "updates",
    title = "updates",
    values = { options.updates // 2, options.updates * 2, options.updates * 8 },
  },
  { name = "order", title = "order of examples", values = { "shuffle", "fixed" } },
  { name = "noise", title = "label noise", values = { 0.05, 0.1, 0.2 } },
  { name = "width", title = "pupil's width / teacher's", values = { 1.25, 1.5, 2 } },
  {
    name = "optimizer",
    title = "optimiser",
    values = { "sgd", table.unpack(options.optimizers) },
    own_base = { n = math.min(options.size, 15) },
    ratios = lectern.range(0.21875, 0.46875, 2 / options.steps),
  },
  {
    name = "decay",
    title = "weight decay",
    values = { 0, table.unpack(options.decays) },
    own_base = { n = math.min(options.size, 20), updates = 16 * options.updates },
    ratios = lectern.range(0.125, 0.40625, 2 / options.steps),
  },
}

local settings = { base = base }
local sweeps = { { name = "", cases = { "base" }, ratios = lectern.range(0.125, 0.75, 1 / options.steps) } }
for _, factor in ipairs(factors) do
  if factor.own_base then
    table.insert(sweeps, { name = factor.name, cases = {}, ratios = factor.ratios })
  end
  for _, value in ipairs(factor.values) do
    if factor.own_base or value ~= base[factor.name] then
      local case, changed = ("%s=%s"):format(factor.name, value), {}
      for name, usual in pairs(base) do
        changed[name] = factor.own_base and factor.own_base[name] or usual
      end
      changed[factor.name] = value
      settings[case] = changed
      table.insert(sweeps[#sweeps].cases, case)
    end
  end
end

-- Experiments

-- Lange and Männer's pupils that fail end with errors of 0.25 and more, and those that succeed near zero.
local SUCCESS = 0.1
local RECOVERED = 0.25 -- the distance of the weights, as a share of the teacher's

local FULL_BATCH = {
  adam = { rate = 0.01, updates = 8192 },
  rprop = { rate = 0.01, updates = 8192 },
  lbfgs = { updates = 4096 },
  lm = { updates = 128 },
}

---@param cell { case: string, ratio: number }
---@return table
local function experiment(cell)
  local case = settings[cell.case]
  local n, hidden = case.n, math.floor(case.n * case.width + 0.5)
  local teacher = lectern.teacher {
    layers = { n, n, n },
    output = "tanh",
    precision = "single",
    init = { uniform = 1 },
    inputs = "binary",
  }
  local noisy = lectern.teacher { network = teacher.network, inputs = "binary", noise_sd = case.noise }
  local pupil = lectern.network {
    layers = { n, hidden, n },
    output = "tanh",
    precision = "single",
    init = { uniform = 0.01 },
  }
  local w = teacher.network:size()
  local train, test = noisy:sample(math.ceil(cell.ratio * w)), teacher:sample(w)
  local full = FULL_BATCH[case.optimizer]
  local trainer, updates
  if full then
    trainer = lectern.trainer {
      network = pupil,
      data = train,
      optimizer = case.optimizer,
      batch = "full",
      rate = full.rate,
    }
    updates = full.updates
  else
    trainer = lectern.trainer {
      network = pupil,
      data = train,
      rate = 0.01,
      order = case.order,
      weight_decay = case.decay,
    }
    updates = case.updates
  end
  local history = trainer:run {
    updates = updates,
    at = lectern.doubling(updates),
    watch = { test = test },
    measure = "mae",
  }
  return {
    error = history:lowest("test").test,
    distance = lectern.theory.match_units(pupil, teacher).distance,
  }
end

local rows = {}
for _, sweep in ipairs(sweeps) do
  local results = lectern.sweep {
    name = sweep.name,
    grid = { case = sweep.cases, ratio = sweep.ratios },
    repeats = options.runs,
    store = options.out .. "/sweep.db",
    run = experiment,
  }
  table.move(results, 1, #results, #rows + 1, rows)
end
local runs = lectern.frame(rows, { "case", "ratio", "run", "distance", "error" })

-- Results

runs = runs:with("success", function(run) return run.error < SUCCESS end)

local critical = lectern.transition(runs, { x = "ratio", by = "case" })
local summary = critical
  :with("recovered", function(row)
    local successes = runs:where { case = row.case, success = true }
    return #successes > 0 and #successes:where(function(run) return run.distance < RECOVERED end) / #successes
      or nil
  end)
  :with("distance", function(row)
    local successes = runs:where { case = row.case, success = true }
    return #successes > 0 and successes:summarize({ of = "distance" })[1].median or nil
  end)
lectern.export(options.out, { runs = runs, summary = summary })
print(
  ("The p/w at which half of the pupils reach a test error under %g, with its 95%% interval."):format(SUCCESS)
)
print("width is the range of p/w from a quarter succeeding to three quarters. Of the successes, recovered is")
print(
  ("the share within %g of the teacher's weights, and distance the median. A gap means no crossing.\n"):format(
    RECOVERED
  )
)
print(
  ("base: n = %d, %d updates in random order, no noise, a pupil as wide as its teacher"):format(
    base.n,
    base.updates
  )
)
for s = 2, #sweeps do
  local own = settings[sweeps[s].cases[1]]
  print(("%s: n = %d, and %d online updates"):format(sweeps[s].name, own.n, own.updates))
end
print()
print(summary:format { digits = 3 })

-- Figures

local ratio, panels = lectern.markup("training set size *p*/*w*"), {}
local fitted = summary:where({ case = "base" })[1]
local shares = runs:where({ case = "base" }):means("ratio")
panels[1] = lectern.plot {
  { x = shares:column("ratio"), y = shares:column("success"), style = "points", size = 0.7 },
  xlabel = ratio,
  ylabel = "share that succeed",
  fitted.critical and {
    y = function(x) return 1 / (1 + 9 ^ ((fitted.critical - x) / fitted.width)) end,
    dash = "solid",
  },
}
local lowest, highest = summary:lowest("low"), summary:highest("high")
for _, factor in ipairs(factors) do
  local points = summary
    :where(function(row)
      local is_base = row.case == "base" and not factor.own_base
      return row.high and row.low and (is_base or row.case:match("^%a+") == factor.name)
    end)
    :with("x", function(row) return settings[row.case][factor.name] end)
    :sort("x")
  panels[#panels + 1] = #points > 0
      and lectern.plot {
        {
          x = points:column("x"),
          y = points:column("critical"),
          low = points:column("low"),
          high = points:column("high"),
          style = "points",
        },
        { yspan = { 5 / 16, 6 / 16 } },
        xlabel = factor.title,
        xlog = factor.name == "updates" and 2,
        ylabel = lectern.markup("critical *p*/*w*"),
        yrange = { lowest.low - 0.01, math.max(highest.high, 6 / 16) + 0.01 },
      }
    or nil
end
panels.columns, panels.height = 4, "100mm"

local recovery = runs:where({ case = "base" }):plot {
  x = "error",
  y = "distance",
  average = false,
  xlog = true,
  ylog = true,
  xlabel = "least test error",
  ylabel = "distance from the teacher's weights",
  { vline = SUCCESS },
  { hline = RECOVERED },
}
lectern.export(options.out, { critical = lectern.panels(panels), recovery = recovery })
print(("\nThe tables and the figures critical and recovery are in %s."):format(options.out))
