-- RPROP with early stopping on your tables, and how Prechelt's rules trade error for time
--
-- L. Prechelt, "Proben1: a set of neural network benchmark problems and benchmarking rules", 1994, and
-- "Automatic early stopping using cross validation: quantifying the criteria", 1998.
local lectern = require("lectern")

local options = lectern.options {
  description = "Trains a linear network and one with hidden units on each file, and reports their test error "
    .. "where the validation error was least. A Proben1 file gives its own three sets. Any other table is "
    .. "dealt at random into a half and two quarters, and scaled to [0, 1].",
  { "files", nil, "Proben1 files or other tables", positional = true, list = true, required = true },
  { "target", nil, "the column to predict, if it is not the last" },
  { "hidden", { 32 }, "the sizes of the hidden layers" },
  { "epochs", 3000, "the longest training" },
  { "runs", 30, "networks for each file" },
  table = true,
  quick = { runs = 5 },
  out = "prechelt",
}
lectern.check_outputs {
  folder = options.out,
  tables = { runs = "file,network,run", summary = "file,network,error", rules = "rule" },
  figures = { "rules" },
  inputs = options.files,
}

-- The problems

---@param path string
---@return { train: lectern.Dataset, validation: lectern.Dataset, test: lectern.Dataset }
local function read_sets(path)
  options.table.target, options.table.one_hot = options.target or -1, true
  local data = lectern.read(path, options.table)
  local deal = { shuffle = not data.parts }
  local train, rest = data:split(data.parts and data.parts[1] or 0.5, deal)
  local validation, test = rest:split(data.parts and data.parts[2] or 0.5, deal)
  if not data.parts then
    local scaler = lectern.scaler(train)
    train, validation, test = scaler:apply(train), scaler:apply(validation), scaler:apply(test)
  end
  print(
    ("%s: %d + %d + %d rows, to predict %s"):format(
      path,
      #train,
      #validation,
      #test,
      table.concat(data.target_names, ", ")
    )
  )
  return { train = train, validation = validation, test = test }
end

local problems = {}
for _, path in ipairs(options.files) do
  problems[path] = read_sets(path)
end

-- The rules. Each looks at the validation error once in a strip of epochs.

local STRIP = 5
local rules = {}
for _, alpha in ipairs { 1, 2, 3, 5 } do
  table.insert(rules, { name = "GL" .. alpha, rule = lectern.stop.gl { alpha = alpha } })
end
for _, alpha in ipairs { 0.5, 0.75, 1, 2, 3 } do
  table.insert(rules, { name = "PQ" .. alpha, rule = lectern.stop.pq { alpha = alpha } })
end
for _, strips in ipairs { 2, 3, 4, 6, 8 } do
  table.insert(rules, { name = "UP" .. strips, rule = lectern.stop.up { strips = strips } })
end

---Whatever the rule, training ends once a strip's mean training error is within 0.1 per thousand of its least.
---@type lectern.Rule
local function stalled(now, run)
  run.sum = (run.sum or 0) + now.train_mse
  run.least = math.min(run.least or math.huge, now.train_mse)
  if now.epoch % STRIP == 0 then
    local progress = 1000 * (run.sum / STRIP / run.least - 1)
    run.sum, run.least = nil, nil
    return progress < 0.1
  end
end

-- Experiments

local starts = lectern.rng() -- so that the first weights do not depend on a file's name

local runs = lectern.sweep {
  grid = { file = options.files, network = { "linear", "hidden" } },
  repeats = options.runs,
  store = options.out .. "/sweep.db",
  run = function(cell)
    local sets, is_linear = problems[cell.file], cell.network == "linear"
    local layers = { #sets.train.input_names, table.unpack(is_linear and {} or options.hidden) }
    table.insert(layers, #sets.train.target_names)
    local net = lectern.network {
      layers = layers,
      activation = not is_linear and "softsign" or nil,
      init = { uniform = is_linear and 0.01 or 0.1 },
      seed = starts:split(cell.run),
    }
    local y = sets.train:targets()
    local has_classes = (y * (1 - y)):norm() == 0 -- all are 0 or 1
    local history =
      lectern.trainer({ network = net, data = sets.train, optimizer = "rprop", rate = 0.01 }):run {
        epochs = options.epochs,
        watch = sets,
        measure = { "mse", has_classes and "misclassified" or nil },
        stop = stalled,
      }
    history = history:with(
      "validation_mse",
      function(row) return row.epoch % STRIP == 0 and row.validation_mse or math.huge end
    )
    local rows = {}
    for i, entry in ipairs(rules) do
      local chosen, last = lectern.stop.replay(entry.rule, history)
      rows[i] = {
        rule = entry.name,
        error = 100 * chosen.test_mse,
        misclassified = chosen.test_misclassified and 100 * chosen.test_misclassified,
        epochs = last.epoch,
      }
    end
    return rows
  end,
}

-- Results

local by_gl5 = runs:where { rule = "GL5" }
local summary = by_gl5:means("file", "network"):with(
  "sd",
  function(row)
    return by_gl5:where({ file = row.file, network = row.network }):summarize({ of = "error" })[1].sd
  end
)
summary = lectern.frame(summary, { "file", "network", "error", "sd", "epochs", "runs", "diverged", "failed" })

-- Each rule is set against the best that any of them did in the same run.
local relative = {}
for of_run in runs:where({ network = "hidden" }):groups("file", "run") do
  local best = of_run:lowest("error") or { error = 0 / 0 }
  local quickest = of_run:lowest("epochs")
  for _, row in ipairs(of_run) do
    table.insert(relative, {
      rule = row.rule,
      error = row.error / best.error,
      time = row.epochs / quickest.epochs,
      diverged = row.diverged,
    })
  end
end
local by_rule = lectern.frame(relative):means("rule"):sort("time")

lectern.export(options.out, { runs = runs, summary = summary, rules = by_rule })
print(
  ("\nMeans of %d runs that GL5 stopped. The error is 100 times the mean square on the test rows, with the"):format(
    options.runs
  )
)
print("standard deviation of a run, and misclassified is in per cent.\n")
print(summary)
print("\nEach rule's test error and epochs with hidden units, as multiples of the least in the same run:\n")
print(by_rule:format { digits = 4 })

-- Figure

local figure =
  { xlog = true, xlabel = "epochs, over the quickest rule's", ylabel = "test error, over the best rule's" }
for _, family in ipairs { "GL", "PQ", "UP" } do
  local points = by_rule:where(function(row) return row.rule:find(family) end)
  local label = ("%s to %s"):format(points[1].rule, points[#points].rule)
  table.insert(
    figure,
    { x = points:column("time"), y = points:column("error"), style = "linespoints", label = label }
  )
end
lectern.export(options.out, { rules = lectern.plot(figure) })
print(("\nThe tables and the figure are in %s."):format(options.out))
