-- Statistics of a list of numbers. A NaN among them makes each result NaN: none is passed over.
local core = require("lectern.core")
local lists = require("lectern.base.lists")

local statistics = {}

---A second pass corrects the rounding error of the first.
---@param values number[]
---@return number
function statistics.mean(values)
  local count = #values
  local sum, residue = 0.0, 0.0
  for i = 1, count do
    sum = sum + values[i]
  end
  local mean = sum / count
  for i = 1, count do
    residue = residue + (values[i] - mean)
  end
  if residue ~= residue then -- the mean is infinite or NaN
    return mean
  end
  return mean + residue / count
end

---The mean and how well it is known. One value has no spread, so it gives only `count` and `mean`.
---@param values number[]
---@param level number of Student's confidence interval
---@return { count: integer, mean: number?, sd: number?, se: number?, low: number?, high: number? }
function statistics.spread(values, level)
  local count = #values
  local mean = statistics.mean(values)
  if count < 2 then
    return { count = count, mean = values[1] and mean }
  end
  local squares = 0.0
  for i = 1, count do
    squares = squares + (values[i] - mean) ^ 2
  end
  local sd = math.sqrt(squares / (count - 1))
  local se = sd / math.sqrt(count)
  local margin = se * core.student_quantile((1 + level) / 2, count - 1)
  return { count = count, mean = mean, sd = sd, se = se, low = mean - margin, high = mean + margin }
end

---The share of ones among zeros and ones, with Wilson's interval.
---@param values number[]
---@param level number
---@return number share
---@return number low
---@return number high
function statistics.share(values, level)
  local share = statistics.mean(values)
  local k = core.normal_quantile((1 + level) / 2) ^ 2 / #values -- z² / n
  local middle = (share + k / 2) / (1 + k)
  local margin = math.sqrt(k * share * (1 - share) + k * k / 4) / (1 + k)
  return share, math.max(middle - margin, 0), math.min(middle + margin, 1)
end

---A function from a probability to its quantile, interpolated as R and NumPy do by default.
---@param values number[]
---@return fun(probability: number): number quantile nil if there are no values
function statistics.quantiles(values)
  local sorted = lists.sorted(values)
  if sorted[#sorted] ~= sorted[#sorted] then -- a NaN sorts last
    sorted = { sorted[#sorted] }
  end
  return function(probability)
    local position = 1 + (#sorted - 1) * probability
    local below = math.floor(position)
    local low, high = sorted[below], sorted[below + 1]
    if position == below or low == high or not low or not high then
      return low
    end
    return low * (1 - (position - below)) + high * (position - below)
  end
end

return statistics
