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
  quick = { size = 20, sizes = { 15, 30 }, runs = 4, steps = 32 },
  out = "critical-size",
}
lectern.check_outputs {
  folder = options.out,
  tables = { runs = "case,ratio,run", summary = "case,critical,low,high" },
  figures = { "critical", "recovery" },
}

-- The cases: each changes one factor of the base case.

local base = { n = options.size, updates = options.updates, order = "random", noise = 0, width = 1 }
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
}

local cases = { "base" }
for _, factor in ipairs(factors) do
  for _, value in ipairs(factor.values) do
    cases[#cases + 1] = value ~= base[factor.name] and ("%s=%s"):format(factor.name, value) or nil
  end
end

---@param case string
---@return table
local function settings_of(case)
  local name, value = case:match("^(.-)=(.*)$")
  return setmetatable({ [name or "base"] = tonumber(value) or value }, { __index = base })
end

-- Experiments

-- Lange and Männer's pupils that fail end with errors of 0.25 and more, and those that succeed near zero.
local SUCCESS = 0.1
local RECOVERED = 0.25 -- the distance of the weights, as a share of the teacher's

local runs = lectern.sweep {
  grid = { case = cases, ratio = lectern.range(0.125, 0.75, 1 / options.steps) },
  repeats = options.runs,
  store = options.out .. "/sweep.db",
  run = function(cell)
    local case = settings_of(cell.case)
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
    local history = lectern.trainer({ network = pupil, data = train, rate = 0.01, order = case.order }):run {
      updates = case.updates,
      at = lectern.doubling(case.updates),
      watch = { test = test },
      measure = "mae",
    }
    return {
      error = history:lowest("test").test,
      distance = lectern.theory.match_units(pupil, teacher).distance,
    }
  end,
}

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
  ("base: n = %d, %d updates in random order, no noise, a pupil as wide as its teacher\n"):format(
    base.n,
    base.updates
  )
)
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
    :where(
      function(row)
        return row.high and row.low and (row.case == "base" or row.case:match("^%a+") == factor.name)
      end
    )
    :with("x", function(row) return settings_of(row.case)[factor.name] end)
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
        { hline = 6 / 16 },
        xlabel = factor.title,
        xlog = factor.name == "updates" and 2,
        ylabel = lectern.markup("critical *p*/*w*"),
        yrange = { lowest.low - 0.01, math.max(highest.high, 6 / 16) + 0.01 },
      }
    or nil
end
panels.height = "110mm"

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
