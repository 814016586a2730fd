-- lectern.fit: from a dataset to a model, with an error measured on rows that had no part in it.
local average = require("lectern.fit.average")
local core = require("lectern.core")
local dataset = require("lectern.data.dataset")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local model = require("lectern.fit.model")
local scaler = require("lectern.data.scaler")
local sweeps = require("lectern.sweep")
local text = require("lectern.base.text")
local training = require("lectern.fit.train")

local check = core.check

local OPTIONS = { "stop", "hidden", "rate", "epochs", "folds", "seed", "workers" }
local MIN_ROWS = 10

---@param data lectern.Dataset
---@param options lectern.FitOptions
---@return lectern.FitOptions
local function checked(data, options)
  options = lists.merge(check.options(options, "fit", OPTIONS))
  if #data < MIN_ROWS then
    local message = "fit: %s too few; it takes %d to tell how good a fit is"
    check.fail(message:format(text.count(#data, "row is", "rows are"), MIN_ROWS))
  end
  options.stop = check.choice(options.stop or "validation", "fit: stop", { "validation", "li-peng" })
  options.folds = check.count(options.folds or 5, "fit: folds", 2, math.min(#data // 2, 100))
  options.hidden = options.hidden and check.count(options.hidden, "fit: hidden", 1, 1000)
  options.rate = options.rate and check.number(options.rate, "fit: rate", "positive")
  options.epochs = options.epochs and check.count(options.epochs, "fit: epochs", 1, 10000000)
  return options
end

---@param data lectern.Dataset
---@return string? reason none if the dataset has a ρ
local function why_no_rho(data)
  if #data.target_names > 1 then
    return "ρ is defined for one target only"
  elseif #data.input_names > core.max_regressors then
    return "there are too many inputs for R"
  end
  local R = core.regress(data, 1)
  if not R then
    return "the target is constant"
  elseif R == 0 then
    return "R is 0, and ρ divides by it"
  end
  return nil
end

---What linear regression on a fold's training rows predicts for its held-out ones.
---@param fold lectern.Fold
---@return lectern.Array? predictions none if there are too many inputs
local function linear_predictions(fold)
  local inputs, targets = #fold.train.input_names, #fold.train.target_names
  if inputs > core.max_regressors then
    return nil
  end
  local coefficients, intercepts = {}, {}
  for t = 1, targets do
    coefficients[t], intercepts[t] = select(3, core.regress(fold.train, t))
  end
  return fold.test:inputs():dot(core.array(coefficients):transpose()) + intercepts
end

---@class lectern.FoldResult
---@field network? lectern.Network
---@field history? lectern.Frame
---@field predictions? lectern.Array for the held-out rows
---@field linear? lectern.Array the same, by linear regression

---Trains on one fold, and predicts its held-out rows.
---@param fold lectern.Fold
---@param options lectern.FitOptions
---@return lectern.FoldResult
local function fit_fold(fold, options)
  local scale = scaler.new(fold.train, options.stop == "li-peng" and "minmax" or "standard")
  local train, held = scale:apply(fold.train), scale:apply(fold.test)
  local result = { linear = linear_predictions(fold) }
  local predictions
  if options.stop == "li-peng" then
    predictions = core.predict(training.by_rho(train, nil, options, true), held)
  else
    result.network, predictions, result.history = training.validated(train, held, options)
  end
  result.predictions = scaler.scale_targets(scale, predictions, true)
  return result
end

---Trains by ρ: on all the rows if that is how the fit stops, and else on a fold, as a diagnosis.
---@param data lectern.Dataset
---@param fold lectern.Fold
---@param options lectern.FitOptions
---@return lectern.FoldResult
local function fit_by_rho(data, fold, options)
  local net, history
  if options.stop == "li-peng" then
    net, history = training.by_rho(scaler.new(data):apply(data), nil, options, true)
  else
    local scale = scaler.new(fold.train)
    net, history = training.by_rho(scale:apply(fold.train), scale:apply(fold.test), {}, false)
  end
  return { network = net, history = history }
end

---One target's held-out predictions, in the order of the dataset's rows.
---@param folds lectern.Fold[]
---@param results lectern.FoldResult[]
---@param field "predictions"|"linear"
---@param target integer
---@return number[]
local function held_out(folds, results, field, target)
  local predicted = {}
  for f, fold in ipairs(folds) do
    for i, value in ipairs(core.column(results[f][field], target)) do
      predicted[fold.rows[i]] = value
    end
  end
  return predicted
end

---@param data lectern.Dataset
---@param folds lectern.Fold[]
---@param results lectern.FoldResult[]
---@return lectern.Frame errors for each target
---@return lectern.Frame predictions for each row and target
local function cross_validation(data, folds, results)
  local errors = {}
  local columns = { row = {}, target = {}, observed = {}, predicted = {} }
  for t, name in ipairs(data.target_names) do
    local observed = core.column(data:targets(), t)
    local predicted = held_out(folds, results, "predictions", t)
    for row = 1, #data do
      local at = (t - 1) * #data + row
      columns.row[at] = row
      columns.target[at] = name
      columns.observed[at] = observed[row]
      columns.predicted[at] = predicted[row]
    end
    errors[t] = { target = name, network = core.error(predicted, observed, "rms", "fit") }
    if results[1].linear then
      errors[t].linear = core.error(held_out(folds, results, "linear", t), observed, "rms", "fit")
      errors[t].R = core.regress(data, t)
    end
  end
  local predictions = frame.of_columns({ "row", "target", "observed", "predicted" }, columns, #columns.row)
  return frame.new(errors, { "target", "network", "linear", "R" }), predictions
end

---@param data lectern.Dataset
---@return table fields of a model, as far as the data decides them
local function describe_inputs(data)
  local names = data.input_names
  local columns = core.summarize_columns(data)
  local origin = dataset.schema(data).origin
    or {
      named = not names[1]:find("^x1?$"), -- the default names count as none
      columns = #columns,
      inputs = lists.map(names, function(name, i) return { name = name, number = i } end),
    }
  local fields =
    { input_names = names, target_names = data.target_names, _origin = origin, _min = {}, _max = {} }
  for i = 1, #names do
    fields._min[i], fields._max[i] = columns[i].min, columns[i].max
  end
  for t, name in ipairs(fields.target_names) do
    if columns[#names + t].sd == 0 then
      check.fail(("fit: the target %s is the same in every row, so there is nothing to learn"):format(name))
    end
  end
  return fields
end

---@param data lectern.Dataset
---@param options? lectern.FitOptions
---@return lectern.Model
return function(data, options)
  options = checked(dataset.check(data, "fit: the data"), options or {})
  local fields = describe_inputs(data)
  local rng = core.rng(options.seed)
  local folds = data:folds(options.folds, { seed = rng })
  local by_rho = options.stop == "li-peng"
  local no_rho = why_no_rho(by_rho and data or folds[1].train)
  if no_rho and by_rho then
    check.fail(("fit: cannot stop by ρ, as %s; leave stop out"):format(no_rho))
  end
  -- One cell for each fold, and one more that trains by ρ.
  local cells = no_rho and #folds or #folds + 1
  local results = sweeps.map {
    grid = { fold = lists.range(1, cells) },
    seed = rng,
    workers = options.workers,
    run = function(cell)
      if cell.fold > #folds then
        return fit_by_rho(data, folds[1], options)
      end
      return fit_fold(folds[cell.fold], options)
    end,
  }

  if by_rho then
    fields.scaler = scaler.new(data, "minmax")
    fields.network = results[cells].network
  else
    local nets = lists.map(folds, function(_, f) return results[f].network end)
    local scalers = lists.map(folds, function(fold) return scaler.new(fold.train, "standard") end)
    fields.scaler = scaler.new(data, "standard")
    fields.network = average(nets, scalers, fields.scaler)
    fields.curve = results[1].history
  end
  fields.errors, fields.predictions = cross_validation(data, folds, results)
  if no_rho then
    fields.diagnosis = ("none, as %s."):format(no_rho)
  else
    fields.history = results[cells].history
    fields.diagnosis = require("lectern.fit.report").diagnosis(fields.history)
  end
  return model.new(fields)
end
