-- The error of a learner as the sum of its squared bias and its variance: in theory, and as measured.
local core = require("lectern.core")
local dataset = require("lectern.data.dataset")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")

local check = core.check
local theory = {}

---The fit of least norm, at any size.
---@param N number
---@param P number
---@return number missed the error for a teacher of length 1 without noise
---@return number from_noise the error for each unit of the noise's variance
---@return number bias the squared bias for a teacher of length 1
local function without_ridge(N, P)
  local unseen, gap = math.max(1 - P / N, 0), math.abs(N - P) - 1
  return unseen, gap > 0 and math.min(N, P) / gap or math.huge, unseen ^ 2
end

---The same for a ridge λ and large N, from Hastie, Montanari, Rosset and Tibshirani, "Surprises in
---high-dimensional ridgeless least squares interpolation". κ is the ridge that acts in effect.
---@param N number
---@param P number
---@param ridge number
---@return number
---@return number
---@return number
local function with_ridge(N, P, ridge)
  local gamma = N / P
  local b = ridge + gamma - 1
  local root = math.sqrt(b ^ 2 + 4 * ridge)
  local kappa = b > 0 and (b + root) / 2 or 2 * ridge / (root - b) -- one root, without cancellation
  local q, bias = gamma / (1 + kappa) ^ 2, (1 - 1 / (1 + kappa)) ^ 2
  return bias / (1 - q), q / (1 - q), bias
end

---@param options lectern.RidgeOptions
---@return number error
---@return number bias
---@return number variance
function theory.ridge(options)
  check.options(options, "theory.ridge", { "inputs", "examples", "ridge", "noise_sd", "norm" })
  local N = check.count(options.inputs, "theory.ridge: inputs")
  local P = check.number(options.examples, "theory.ridge: examples", "positive")
  local ridge = check.number(options.ridge or 0, "theory.ridge: ridge", "not negative")
  local noise = check.number(options.noise_sd or 0, "theory.ridge: noise_sd", "not negative") ^ 2
  local signal = check.number(options.norm or 1, "theory.ridge: norm", "not negative") ^ 2
  local missed, from_noise, bias = (ridge > 0 and with_ridge or without_ridge)(N, P, ridge)
  local error = signal * missed + (noise > 0 and noise * from_noise or 0)
  return error, signal * bias, error - signal * bias
end

---@param predictor any a network, or its predictions
---@param data lectern.Dataset
---@return lectern.Array
local function predictions_of(predictor, data)
  local rows, columns = data:targets():shape()
  if public.is(predictor, core.classes.network) then
    predictor = core.predict(predictor, data)
  elseif not public.is(predictor, core.classes.array) then
    check.expected(predictor, "bias_variance: each run's result", "a network, or an array of its predictions")
  end
  local given_rows, given_columns = predictor:shape()
  if given_rows ~= rows or (given_columns or 1) ~= columns then
    local message = "bias_variance: a run gives %d × %d predictions, and the data has %d × %d targets"
    check.fail(message:format(given_rows, given_columns or 1, rows, columns))
  end
  return core.reshape(predictor, 0, rows, columns)
end

---It goes by Welford's running mean, and so holds one run's predictions at a time.
---@param runs lectern.Frame
---@param column string
---@param data lectern.Dataset
---@return table<string, number>
local function decompose(runs, column, data)
  local targets = data:targets()
  local row = { runs = 0, diverged = 0, failed = 0 }
  local mean, squares, errors = targets * 0, 0, 0
  for _, run in ipairs(runs) do
    if run[column] == nil then
      row.failed = row.failed + 1
    else
      local misses = predictions_of(run[column], data) - targets
      local step = misses - mean
      row.runs = row.runs + 1
      row.diverged = row.diverged + (run.diverged == true and 1 or 0)
      mean = mean + step / row.runs
      squares = squares + (step ^ 2):mean() * (row.runs - 1) / row.runs
      errors = errors + (misses ^ 2):mean()
    end
  end
  if row.runs > 0 then
    row.error = row.diverged > 0 and 0 / 0 or errors / row.runs
  end
  if row.runs > 1 then
    row.variance = row.diverged > 0 and 0 / 0 or squares / (row.runs - 1)
    row.bias = row.error - row.variance
  end
  return row
end

---The one column that holds networks or arrays.
---@param runs lectern.Frame
---@return string
local function predictor_column(runs)
  local names = lists.filter(
    runs:names(),
    function(name) return type(select(2, next(runs._columns[name]))) == "userdata" end
  )
  if #names ~= 1 then
    check.fail(
      ("bias_variance: %d columns hold networks or arrays; have each run return one, or name a column in of"):format(
        #names
      )
    )
  end
  return names[1]
end

---@param runs lectern.Frame|lectern.Network[]
---@param data lectern.Dataset
---@param options? lectern.BiasVarianceOptions
---@return lectern.Frame
function theory.bias_variance(runs, data, options)
  options = check.options(options or {}, "bias_variance", { "of", "by" })
  dataset.check(data, "bias_variance: the data")
  if not public.is(runs, frame.class) then
    local networks = check.list(runs, "bias_variance: the runs", "a sweep's results, or a list of networks")
    for i = 1, #networks do
      public.check(networks[i], core.classes.network, "bias_variance: each of the list")
    end
    runs = frame.of_columns({ "network" }, { network = networks }, #networks)
  end
  ---@cast runs lectern.Frame
  local column = options.of and check.choice(options.of, "bias_variance: of", runs:names())
    or predictor_column(runs)
  local by, rows = lists.of(options.by or runs._traits.parameters or {}), {}
  for _, name in ipairs(by) do
    check.choice(name, "bias_variance: by", runs:names())
  end
  for group in runs:groups(table.unpack(by)) do
    local row = decompose(group, column, data)
    for _, name in ipairs(by) do
      row[name] = group[1][name]
    end
    table.insert(rows, row)
  end
  return frame.new(rows, lists.join(by, { "error", "bias", "variance", "runs", "diverged", "failed" }))
end

return theory
