-- Double descent: the peak of the test error where a learner can just fit its examples
--
-- M. Belkin, D. Hsu, S. Ma and S. Mandal, "Reconciling modern machine-learning practice and the classical
-- bias–variance trade-off", 2019. T. Hastie, A. Montanari, S. Rosset and R. Tibshirani, "Surprises in
-- high-dimensional ridgeless least squares interpolation", 2022.
local lectern = require("lectern")

local options = lectern.options {
  description = "Measures the test error of linear regression against the number of examples, of random "
    .. "hidden units against their number, and of trained classifiers against their width.",
  { "inputs", 100, "the weights N of the linear student" },
  { "noise", 0.5, "the standard deviation of the label noise in regression", type = "nonnegative" },
  { "ridges", { 0, 0.001, 0.01, 0.1 }, "the ridges λ", type = "nonnegative" },
  { "examples", 100, "the examples P for the random units" },
  { "flips", { 0, 0.2 }, "the shares of wrong labels for the trained networks", type = "nonnegative" },
  { "updates", 4000, "the length of their training" },
  { "runs", 200, "runs for each point; the trained networks get a tenth as many" },
  quick = { runs = 30, updates = 2000 },
  out = "double-descent",
}
lectern.check_outputs {
  folder = options.out,
  tables = { examples = "ridge,examples,error", units = "units,error,bias", trained = "flip,units,test" },
  figures = { "figure" },
}
local theory, store = lectern.theory, options.out .. "/sweep.db"

-- 1. A linear student learns from P examples of a noisy linear teacher, whose weights have length 1.

local N = options.inputs

local linear = lectern.sweep {
  name = "examples",
  grid = {
    ridge = options.ridges,
    examples = lectern.range(math.ceil(N / 10), 5 * N // 2, math.ceil(N / 10)),
  },
  repeats = options.runs,
  store = store,
  run = function(cell)
    local truth = lectern.network { layers = { N, 1 }, bias = false, init = { orthogonal = 1 } }
    local teacher = lectern.teacher { network = truth, noise_sd = options.noise }
    local student = lectern.network { layers = { N, 1 }, bias = false }
    student:solve_output(teacher:sample(cell.examples), { ridge = cell.ridge })
    return { error = (student:parameters() - truth:parameters()):norm() ^ 2 }
  end,
}

---@param ridge number
---@param examples number
---@return number
local function predicted(ridge, examples)
  return (theory.ridge { inputs = N, examples = examples, ridge = ridge, noise_sd = options.noise })
end

local by_examples = linear
  :summarize({ of = "error", by = { "ridge", "examples" } })
  :with("error", function(row) return row.mean end)
  :with("theory", function(row) return predicted(row.ridge, row.examples) end)
  :select("ridge", "examples", "error", "low", "high", "theory", "diverged")

-- 2. H random ReLU units, and an output layer that is solved. Each run has its own units and examples.

local P = options.examples
local task =
  lectern.network { layers = { 10, 5, 1 }, bias = false, init = { { normal = 0.5 }, { normal = 1.5 } } }

local widths = {}
for i, share in ipairs { 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 1, 1.15, 1.4, 2, 3, 5, 10, 20 } do
  widths[i] = math.max(math.floor(share * P + 0.5), (widths[i - 1] or 0) + 1)
end

local test = lectern.teacher({ network = task }):sample(500)
local random = lectern.sweep {
  name = "units",
  grid = { units = widths },
  repeats = options.runs,
  store = store,
  run = function(cell)
    local net = lectern.network { layers = { 10, cell.units, 1 }, activation = "relu", bias = false }
    net:solve_output(lectern.teacher({ network = task, noise_sd = options.noise }):sample(P))
    return { predictions = net:activations(test, 2) }
  end,
}
local by_units = theory.bias_variance(random, test)

-- 3. ReLU networks learn four classes from 300 examples, of which some have the wrong label.

local trained = lectern.sweep {
  name = "trained",
  grid = { flip = options.flips, units = { 1, 2, 3, 4, 6, 8, 11, 16, 23, 32, 64, 128, 256 } },
  repeats = math.ceil(options.runs / 10),
  store = store,
  run = function(cell)
    local truth = lectern.network { layers = { 20, 4 }, output = "softmax", precision = "single" }
    local train = lectern.teacher({ network = truth, flip = cell.flip }):sample(300)
    local clean = lectern.teacher({ network = truth, flip = 0 }):sample(4000)
    local net = lectern.network {
      layers = { 20, cell.units, 4 },
      activation = "relu",
      output = "softmax",
      precision = "single",
    }
    lectern
      .trainer({
        network = net,
        data = train,
        loss = "cross_entropy",
        optimizer = "adam",
        rate = 0.01,
        batch = "full",
      })
      :run { updates = options.updates }
    return { test = net:error(clean, "misclassified"), train = net:error(train, "misclassified") }
  end,
}
local by_width = trained:means("flip", "units")

-- Results

lectern.export(options.out, { examples = by_examples, units = by_units, trained = by_width })

print(("Linear regression with N = %d. At P = N and λ = 0, the expected error is infinite.\n"):format(N))
print(
  by_examples
    :where(function(row) return row.examples % (5 * by_examples[1].examples) == 0 end)
    :format { digits = 3 }
)

local peak = by_units:highest("error")
print(
  ("\nWith random units and P = %d, the error peaks at H = %d, where %.1f%% of it is variance.\n"):format(
    P,
    peak.units,
    100 * math.min(peak.variance / peak.error, 1)
  )
)
print(by_units:select("units", "error", "bias", "variance"):format { digits = 3 })

print("\nThe share misclassified by trained networks:\n")
print(by_width:select("flip", "units", "test", "train", "diverged"):format { digits = 3 })

-- Figure

local first =
  { ylog = true, yrange = { 0.05, 30 }, xlabel = lectern.markup("examples *P*"), ylabel = "excess error" }
local COLORS = { "blue", "red", "green", "purple", "orange", "sky", "black" }
for i, ridge in ipairs(options.ridges) do
  local points, color = by_examples:where { ridge = ridge }, COLORS[(i - 1) % #COLORS + 1]
  table.insert(first, {
    y = function(examples) return math.min(predicted(ridge, examples), 1000) end,
    color = color,
    dash = "solid",
    width = 0.7,
  })
  table.insert(first, {
    x = points:column("examples"),
    y = points:column("error"),
    style = "points",
    size = 0.6,
    color = color,
    label = "λ = " .. ridge,
  })
end

local units, top = by_units:column("units"), 20 * by_units[1].error
-- Near the peak, these runs cannot tell so small a bias from the variance of their mean.
local settled = by_units:where(
  function(row) return row.runs > 1 and row.bias > row.variance / row.runs / 4 end
)
lectern.export(options.out, {
  figure = lectern.panels {
    lectern.plot(first),
    lectern.plot {
      { x = units, y = by_units:column("error"), label = "error" },
      { x = units, y = by_units:column("variance"), label = "variance" },
      {
        x = settled:column("units"),
        y = settled:column("bias"),
        style = "points",
        size = 0.6,
        label = lectern.markup("bias^2"),
      },
      { vline = P },
      xlog = true,
      ylog = true,
      yrange = { top / 300, top },
      xlabel = lectern.markup("random units *H*"),
      ylabel = "mean square error",
    },
    trained:plot {
      x = "units",
      y = "test",
      by = "flip",
      xlog = true,
      xlabel = "trained units",
      ylabel = "share misclassified",
    },
    height = "62mm",
  },
})
print(("\nThe tables and the figure are in %s."):format(options.out))
