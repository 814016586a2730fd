-- Li and Peng's overfitting parameter: their Table 1, and their band put to the test
--
-- Li Zuo-Yong and Peng Li-Hong, "New improvement of uncertainty relation suited to overfitting of
-- BP neural network", Journal of Infrared and Millimeter Waves, 2002.
local lectern = require("lectern")

local options = lectern.options {
  description = "Trains small networks on twelve families of functions, and measures the parameter p at "
    .. "the onset of overfitting, which Li and Peng place between 1e-5 and 5e-4.",
  { "trials", 200, "networks for each family" },
  { "noise", 0.0, "label noise, in standard deviations of the function", type = "nonnegative" },
  { "rate", 0.5, "the learning rate", type = "positive" },
  { "epochs", 5000, "the length of training" },
  quick = { trials = 12, epochs = 2000 },
  out = "li-peng",
}
lectern.check_outputs {
  folder = options.out,
  tables = { trials = "family,rate,run,R", summary = "family,trials,overfit" },
  figures = { "families", "run", "rates" },
}

local LOW, HIGH = 1e-5, 5e-4 -- the paper's band
local CONTROL_EPOCH = math.min(300, options.epochs)

-- Table 1: n, h, m, R, ΔW × 10⁵, M, N, ρ₀, and the two sides of equation 5 × 10⁵ as printed.

local TABLE_1 = {
  { 3, 6, 80, 0.8870, 43.100, 0.6930, 0.0735, 1e-4, 3.1679, 7.8663 },
  { 3, 8, 42, 0.3859, 252.763, 0.0466, 0.1554, 1e-4, 39.2794, 40.7928 },
  { 4, 12, 79, 0.9280, 104.000, 0.2820, 0.0711, 5e-5, 7.3944, 12.0395 },
  { 4, 8, 48, 0.9217, 200.216, 0.3112, 0.0797, 1e-4, 15.9572, 16.0687 },
  { 5, 4, 79, 0.8968, 60.234, 0.6336, 0.1018, 1e-4, 6.1318, 6.2865 },
  { 5, 11, 56, 0.3460, 86.300, 0.0327, 0.1420, 2e-5, 12.2546, 12.7290 },
  { 6, 12, 30, 0.8280, 25.500, 0.1490, 0.0440, 1e-5, 1.1220, 2.3288 },
  { 6, 5, 63, 0.8320, 59.900, 0.3620, 0.1490, 1e-4, 8.9251, 11.6972 },
  { 7, 3, 78, 0.7770, 58.500, 0.1180, 0.2080, 1e-4, 12.168, 17.9764 },
  { 7, 11, 82, 0.9089, 95.107, 0.5443, 0.0930, 5e-5, 8.8449, 9.0008 },
}

local cases = {}
for i, case in ipairs(TABLE_1) do
  local n, h, m, R, dW, M, N, rho0, printed_left, printed_right = table.unpack(case)
  local rho = lectern.rho { dW = dW * 1e-5, M = M, N = N, R = R, h = h }
  cases[i] = { n = n, h = h, m = m, rho = rho, rho0 = rho0, zone = lectern.zone(rho) }
  cases[i].left, cases[i].printed_left = dW * N, printed_left
  cases[i].right, cases[i].printed_right = dW * N * rho0 / rho, printed_right
end
print("Table 1, with the two sides of equation 5 (× 1e5) recomputed and as printed:\n")
print(
  lectern
    .frame(cases, { "n", "h", "m", "left", "printed_left", "right", "printed_right", "rho", "rho0" })
    :format { digits = 6 }
)

-- The study

---One network learns one function, with p recorded after each epoch. Another rate gets the same
---trial, and epochs in inverse proportion, so that training goes about as far.
---@param cell { family: string, run: integer, rate: number }
---@return lectern.Frame history
local function experiment(cell)
  local seed = lectern.rng(options.seed):split(cell.family, cell.run)
  local trial = lectern.trial { family = cell.family, relative_noise = options.noise, seed = seed }
  local net, train = trial.network, trial.train
  local history = lectern.trainer({ network = net, data = train, rate = cell.rate, order = "fixed" }):run {
    epochs = math.ceil(options.epochs * (options.rate / cell.rate)),
    monitor = lectern.rho_monitor(net, train, trial.held_out),
  }
  return history
end

---@param p number
---@return boolean
local function in_band(p) return p >= LOW and p <= HIGH end

---@param cell { family: string, run: integer, rate: number }
---@return table
local function at_onset(cell)
  local history = experiment(cell)
  local onset = lectern.onset(history, "dy")
  if not onset then
    return {
      overfit = false,
      R = history[1].R,
      control = in_band(history[math.min(CONTROL_EPOCH, #history)].p),
    }
  end
  return {
    overfit = true,
    R = onset.R,
    onset = onset.epoch,
    p = onset.p,
    p1 = onset.p1,
    in_band = in_band(onset.p),
  }
end

local families = {}
for i, family in ipairs(lectern.functions) do
  families[i] = family.name
end
local store = options.out .. "/sweep.db"
local trials = lectern.sweep {
  grid = { family = families, rate = options.rate },
  repeats = options.trials,
  store = store,
  run = at_onset,
}
local by_rate = lectern.sweep {
  name = "rates",
  store = store,
  grid = {
    family = families,
    rate = { options.rate / 10, options.rate / 2.5, options.rate, options.rate * 4 },
  },
  repeats = math.ceil(options.trials / 16),
  run = at_onset,
}

-- Results

---@param family string
---@param rows lectern.Frame
---@return table
local function describe(family, rows)
  local means = rows:means()[1]
  local overfit = rows:where { overfit = true }
  local p = #overfit > 0 and overfit:summarize({ of = "p" })[1] or {}
  return {
    family = family,
    trials = #rows,
    overfit = means.overfit,
    median_p = p.median,
    in_band = means.in_band,
    control = means.control,
    diverged = means.diverged,
  }
end

local rows = {}
for of_family, family in trials:groups("family") do
  rows[#rows + 1] = describe(family, of_family)
end
local all = describe("all", trials)
rows[#rows + 1] = all
local summary = lectern.frame(rows, { "family", "trials", "overfit", "median_p", "in_band", "control" })
lectern.export(options.out, { trials = trials, summary = summary })
print("\nThe study. control is in_band for the runs that never overfit, at epoch " .. CONTROL_EPOCH .. ":\n")
print(summary:format { digits = 3 })

local overfit = trials:where { overfit = true }
if #overfit == 0 then
  print("\nNo run overfit, so there is no p to judge or draw. Give more --trials, --epochs or --noise.")
  return
end

print(
  ("\n%.0f%% of the runs overfit. At the onset, p was in the paper's band in %.0f%% of those."):format(
    100 * all.overfit,
    100 * all.in_band
  )
)
print(
  all.in_band >= 0.95 and "That bears the paper out."
    or 'The paper has "very few exceptions"; here its band does not hold.'
)
if all.control then
  print(
    ("Of the runs that never overfit, %.0f%% were in the band too%s."):format(
      100 * all.control,
      all.control > all.in_band - 0.2 and ", so being in it says little about overfitting" or ""
    )
  )
end
print("\nThe middle 90% of p at the onset:")
for _, equation in ipairs { { 1, "p1", "1e-06 to 1e-03" }, { 2, "p", "1e-05 to 5e-04" } } do
  local p = overfit:summarize({ of = equation[2], quantiles = { 0.05, 0.95 } })[1]
  print(
    ("  equation %d: %.1e to %.1e, %.1f decades (the paper: %s)"):format(
      equation[1],
      p.q5,
      p.q95,
      math.log(p.q95 / p.q5, 10),
      equation[3]
    )
  )
end

print("\nThe median p at the onset, by the learning rate:\n")
print(by_rate:summarize({ of = "p", by = "rate" }):select("rate", "count", "median", "diverged"))

-- Figures

local p_label, band =
  lectern.markup("*p* at the onset"), { yspan = { LOW, HIGH }, label = "the paper's band" }

local typical = overfit:sort("onset")[(#overfit + 1) // 2]
local history = experiment(typical)
local onset = { vline = typical.onset, label = "onset", color = "black", dash = "dotted" }
local epochs = history:column("epoch")

lectern.export(options.out, {
  families = overfit:plot {
    x = "family",
    y = "p",
    style = "box",
    ylog = true,
    xlabel = "",
    ylabel = p_label,
    size = "two-column",
    height = "70mm",
    band,
  },
  run = lectern.panels {
    lectern.plot {
      { x = epochs, y = history:column("N"), label = lectern.markup("training, *N*") },
      { x = epochs, y = history:column("dy"), label = lectern.markup("held out, Δ*y*") },
      onset,
      xlog = true,
      ylabel = "RMS error",
      title = "a typical run: " .. typical.family,
    },
    lectern.plot_rho(history, { { vline = typical.onset, color = "black", dash = "dotted" } }),
    columns = 1,
    share = "x",
  },
  rates = by_rate:plot {
    x = "rate",
    y = "p",
    style = "box",
    ylog = true,
    xlabel = "learning rate",
    ylabel = p_label,
    band,
  },
})
print(("\nThe tables and the figures families, run and rates are in %s."):format(options.out))
