-- How to mix several predictors, from what they gave for rows that they had not seen.
local core = require("lectern.core")
local lists = require("lectern.base.lists")

local mixture = {}

---@class lectern.Mixture
---@field weights number[] not negative, and summing to 1
---@field not_negative? boolean whether a prediction below 0 becomes 0
---@field sharpness? number for classes: the mixed probabilities are raised to this power

-- What few rows say is weighed against these: a doubt in the errors' correlations, in rows; rows that follow each
-- prior of 1; and the usual sharpness, with the loss for the squared logarithm of a departure from it.
local DOUBT, PRIOR_ROWS, USUAL_SHARPNESS, FIRMNESS = 2, 10, 1.2, 4
local ROUNDS = 60
local LARGEST_RESIDUAL = 1e100 -- so that a sum of squares is finite, also with a row far beyond the others
local SHARPNESSES = lists.map(lists.range(-6, 12), function(step) return 1.12 ^ step end)

---@param values number[]
---@return number[]
local function shares_of(values) return (core.array(values) / core.array(values):sum()):totable() end

---Scales each row to a sum of 1, after raising it to a power.
---@param probabilities lectern.Array
---@param power number
---@return lectern.Array
function mixture.sharpen(probabilities, power)
  local raised = (probabilities ^ power):transpose()
  return (raised / raised:sum(1)):transpose()
end

---@param self lectern.Mixture
---@param predict fun(number: integer): lectern.Array that of one predictor
---@return lectern.Array
function mixture.apply(self, predict)
  local sum
  for i, weight in ipairs(self.weights) do
    if weight > 0 then
      sum = sum and sum + predict(i) * weight or predict(i) * weight
    end
  end
  if self.not_negative then
    return sum:map(function(value) return math.max(value, 0.0) end)
  end
  return self.sharpness and mixture.sharpen(sum, self.sharpness) or sum
end

---For each row, minus the logarithm of the probability that its own class got.
---@param probabilities lectern.Array
---@param wanted lectern.Array
---@return lectern.Array
function mixture.log_losses(probabilities, wanted)
  local own = (probabilities * wanted):sum(2) --[[@as lectern.Array]]
  return -(own + 1e-300):map(math.log)
end

---@param probabilities lectern.Array
---@param wanted lectern.Array
---@return number
function mixture.log_loss(probabilities, wanted)
  return mixture.log_losses(probabilities, wanted):mean() --[[@as number]]
end

---The weights with the least squared error. With few rows the errors' correlations are in doubt, so they are
---shrunk, which moves the weights towards one over each predictor's own mean square error.
---@param residuals lectern.Array a row for each predictor
---@param rows integer
---@param priors number[]
---@return number[]
local function least_squares(residuals, rows, priors)
  local bounded = residuals:map(
    function(value) return math.max(-LARGEST_RESIDUAL, math.min(value, LARGEST_RESIDUAL)) end
  )
  local products = bounded:dot(bounded:transpose()):totable()
  local values = lists.map(priors, function() return 0 end)
  for _ = 1, 5 * ROUNDS do -- minimises v'Av / 2 - sum(v) over v >= 0, one element at a time
    local has_moved = false
    for i, row in ipairs(products) do
      local rest = 1
      for j = 1, #row do
        rest = rest - (j == i and 0 or row[j] * values[j])
      end
      local value = math.max(rest, 0) / (row[i] * (1 + DOUBT / (rows * math.sqrt(priors[i]))) + 1e-200)
      has_moved = has_moved or value ~= values[i]
      values[i] = value
    end
    if not has_moved then
      break
    end
  end
  return shares_of(values)
end

---The likeliest weights, by expectation and maximisation, as if some further rows had followed the priors.
---@param likelihoods lectern.Array a row for each predictor
---@param priors number[]
---@return number[]
local function likeliest(likelihoods, priors)
  local weights, extra = core.array(shares_of(priors)), core.array(priors) * PRIOR_ROWS
  for _ = 1, ROUNDS do
    local counts = weights * likelihoods:dot(1 / weights:dot(likelihoods)) + extra
    weights = counts / counts:sum()
  end
  return weights:totable()
end

---@param probabilities lectern.Array
---@param wanted lectern.Array
---@return number
local function best_sharpness(probabilities, wanted)
  local best, least = 1, math.huge
  for _, sharpness in ipairs(SHARPNESSES) do
    local doubt = FIRMNESS * math.log(sharpness / USUAL_SHARPNESS) ^ 2
    local loss = #wanted * mixture.log_loss(mixture.sharpen(probabilities, sharpness), wanted) + doubt
    if loss > least then
      break
    end
    best, least = sharpness, loss
  end
  return best
end

---@param priors number[] how much each predictor is trusted before any rows are seen
---@return lectern.Mixture
function mixture.unseen(priors) return { weights = shares_of(priors) } end

---@param predictions lectern.Array[]
---@param wanted lectern.Array
---@param priors number[] as above; with 0, a predictor is left out
---@param units? number[] in which to compare the errors of targets that are numbers; none for classes
---@return lectern.Mixture
function mixture.fit(predictions, wanted, priors, units)
  local has_classes = not units
  local rows, columns = wanted:shape()
  local used = lists.filter(lists.range(1, #priors), function(i) return priors[i] > 0 end)
  local evidence = core.stack_rows(lists.map(used, function(i)
    local values = has_classes and (predictions[i] * wanted):sum(2) + 1e-30
      or (predictions[i] - wanted) / units
    return core.reshape(values, 0, 1, has_classes and rows or rows * columns)
  end))
  local own = lists.map(used, function(i) return priors[i] end)
  local found = has_classes and likeliest(evidence, own) or least_squares(evidence, rows, own)
  local self = { weights = lists.map(priors, function() return 0 end) }
  for place, i in ipairs(used) do
    self.weights[i] = found[place]
  end
  if has_classes then
    self.sharpness = best_sharpness(mixture.apply(self, function(i) return predictions[i] end), wanted)
  end
  return self
end

return mixture
