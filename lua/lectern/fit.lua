-- lectern.fit: from a dataset to a model, with an error measured on rows that had no part in it.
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
local LEAST_ROWS = 10

---@param data lectern.Dataset
---@param options lectern.FitOptions
---@return lectern.FitOptions
local function checked(data, options)
  options = lists.merge(check.options(options, "fit", OPTIONS))
  if #data < LEAST_ROWS then
    check.fail(
      ("fit: %s too few; it takes %d to tell how good a fit is"):format(
        text.count(#data, "row is", "rows are"),
        LEAST_ROWS
      )
    )
  end
  options.stop = check.choice(options.stop or "validation", "fit: stop", { "validation", "li-peng" })
  options.folds = check.count(options.folds or 5, "fit: folds", 2, math.min(#data // 2, 100))
  options.hidden = options.hidden and check.count(options.hidden, "fit: hidden", 1, 1000)
  options.rate = options.rate and check.number(options.rate, "fit: rate", "positive")
  options.epochs = options.epochs and check.count(options.epochs, "fit: epochs", 1, 10000000)
  return options
end

---Why ρ cannot be had for a dataset, if it cannot.
---@param data lectern.Dataset
---@return string?
local function without_rho(data)
  if #data.target_names > 1 or #data.input_names > core.max_regressors then
    return #data.target_names > 1 and "ρ is defined for one target only" or "there are too many inputs for R"
  end
  local R = core.regress(data, 1)
  return not R and "the target is constant" or R == 0 and "R is 0, and ρ divides by it" or nil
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

---The mean of networks with one hidden layer is one network with all their hidden units. Each has
---a scaler of its own, and the result has `common`.
---@param nets lectern.Network[]
---@param scalers lectern.Scaler[]
---@param common lectern.Scaler
---@return lectern.Network
local function average(nets, scalers, common)
  local inputs, outputs = common.inputs, #common.scales - common.inputs
  local hidden, hidden_biases, output, output_biases = {}, {}, {}, {}
  for m, net in ipairs(nets) do
    local own, biases = scalers[m], net:biases(1)
    for j, row in ipairs(net:weights(1)) do
      for i = 1, inputs do
        biases[j] = biases[j] + row[i] * (common.offsets[i] - own.offsets[i]) / own.scales[i]
        row[i] = row[i] * common.scales[i] / own.scales[i]
      end
      hidden[#hidden + 1], hidden_biases[#hidden + 1] = row, biases[j]
    end
    biases = net:biases(2)
    for t, row in ipairs(net:weights(2)) do
      local c = inputs + t
      local gain = own.scales[c] / common.scales[c] / #nets
      output[t] = lists.join(output[t] or {}, lists.map(row, function(weight) return weight * gain end))
      output_biases[t] = (output_biases[t] or 0)
        + biases[t] * gain
        + (own.offsets[c] - common.offsets[c]) / common.scales[c] / #nets
    end
  end
  local mean = core.network { layers = { inputs, #hidden, outputs }, seed = 0 }
  mean:set_weights(1, hidden)
  mean:set_biases(1, hidden_biases)
  mean:set_weights(2, output)
  mean:set_biases(2, output_biases)
  return mean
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
    local observed, predicted = core.column(data:targets(), t), held_out(folds, results, "predictions", t)
    for row = 1, #data do
      local at = (t - 1) * #data + row
      columns.row[at], columns.target[at] = row, name
      columns.observed[at], columns.predicted[at] = observed[row], predicted[row]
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
  local names, columns = data.input_names, core.summarize_columns(data)
  local origin = dataset.schema(data).origin
    or {
      named = not names[1]:find("^x1?$"),
      columns = #columns,
      inputs = lists.map(names, function(name, i) return { name = name, number = i } end),
    }
  local fields =
    { input_names = names, target_names = data.target_names, _origin = origin, _least = {}, _greatest = {} }
  for i = 1, #names do
    fields._least[i], fields._greatest[i] = columns[i].min, columns[i].max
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
  local fields, rng = describe_inputs(data), core.rng(options.seed)
  local folds, by_rho = data:folds(options.folds, { seed = rng }), options.stop == "li-peng"
  local undefined = without_rho(by_rho and data or folds[1].train)
  if undefined and by_rho then
    check.fail(("fit: cannot stop by ρ, as %s; leave stop out"):format(undefined))
  end
  local results = sweeps.map {
    grid = { fold = lists.range(1, #folds + (undefined and 0 or 1)) },
    seed = rng,
    workers = options.workers,
    run = function(cell)
      return folds[cell.fold] and fit_fold(folds[cell.fold], options) or fit_by_rho(data, folds[1], options)
    end,
  }

  fields.scaler = scaler.new(data, by_rho and "minmax" or "standard")
  fields.network = by_rho and results[#results].network
    or average(
      lists.map(folds, function(_, f) return results[f].network end),
      lists.map(folds, function(fold) return scaler.new(fold.train, "standard") end),
      fields.scaler
    )
  fields.errors, fields.predictions = cross_validation(data, folds, results)
  fields.curve = not by_rho and results[1].history or nil
  fields.history = not undefined and results[#results].history or nil
  fields.diagnosis = undefined and ("none, as %s."):format(undefined)
    or require("lectern.fit.report").diagnosis(fields.history)
  return model.new(fields)
end
