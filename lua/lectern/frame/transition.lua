-- Where a share of successes crosses one half, by logistic regression.
--
-- The likelihood has Firth's penalty ("Bias reduction of maximum likelihood estimates"), which keeps
-- the slope finite when failures and successes do not overlap. The interval is the profile
-- likelihood's.
local bookkeeping = require("lectern.frame.bookkeeping")
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")

local check = core.check

local GOLDEN = (math.sqrt(5) - 1) / 2

---@class lectern.Trials runs at one x, which is scaled to run from 0 to 1
---@field x number
---@field count integer
---@field successes number

---The log-likelihood, plus half the logarithm of the determinant of the information matrix.
---@param groups lectern.Trials[]
---@param middle number
---@param slope number
---@return number
local function likelihood(groups, middle, slope)
  local sum = 0
  local weight, first, second = 0, 0, 0 -- the moments of the information about the middle
  for _, group in ipairs(groups) do
    local offset = group.x - middle
    local logit = slope * offset
    local small = math.exp(-math.abs(logit))
    sum = sum + group.successes * logit - group.count * (math.max(logit, 0) + math.log(1 + small))
    local information = group.count * small / (1 + small) ^ 2
    weight = weight + information
    first = first + information * offset
    second = second + information * offset ^ 2
  end
  return sum + math.log(math.max(weight * second - first ^ 2, 1e-300)) / 2
end

---The peak of a function between two ends: a coarse scan, and then golden sections.
---@param f fun(x: number): number
---@param from number
---@param to number
---@param steps integer
---@return number x
---@return number value
local function peak(f, from, to, steps)
  local step = (to - from) / steps
  local best, highest = from, -math.huge
  for i = 0, steps do
    local value = f(from + i * step)
    if value > highest then
      best, highest = from + i * step, value
    end
  end
  local low, high = best - step, best + step
  for _ = 1, 24 do
    local left, right = high - GOLDEN * (high - low), low + GOLDEN * (high - low)
    if f(left) < f(right) then
      low = left
    else
      high = right
    end
  end
  return (low + high) / 2, f((low + high) / 2)
end

---@param groups lectern.Trials[]
---@param level number
---@return number? middle nil unless it lies among the runs
---@return number? low nil where the runs set no bound
---@return number? high
---@return number? slope
local function estimate(groups, level)
  local count, successes = 0, 0
  local x_of_all, x_of_successes = 0, 0 -- sums
  for _, group in ipairs(groups) do
    count = count + group.count
    successes = successes + group.successes
    x_of_all = x_of_all + group.count * group.x
    x_of_successes = x_of_successes + group.successes * group.x
  end
  if successes == 0 or successes == count then
    return nil
  end
  local direction = x_of_successes / successes >= x_of_all / count and 1 or -1
  -- The best likelihood with this middle, and the slope that gives it.
  local function profile(middle)
    local function at(log_slope) return likelihood(groups, middle, direction * math.exp(log_slope)) end
    local log_slope, value = peak(at, -3, 9, 12)
    return value, direction * math.exp(log_slope)
  end
  local middle, highest = peak(profile, -0.25, 1.25, 90)
  if middle < 0 or middle > 1 then
    return nil
  end
  local floor = highest - core.normal_quantile((1 + level) / 2) ^ 2 / 2
  -- Where the profile falls to the floor, by bisection.
  local function bound(outside)
    local inside = middle
    if profile(outside) >= floor then
      return nil
    end
    for _ = 1, 30 do
      local between = (inside + outside) / 2
      if profile(between) >= floor then
        inside = between
      else
        outside = between
      end
    end
    return inside
  end
  return middle, bound(-1), bound(2), select(2, profile(middle))
end

---@param part lectern.Frame
---@param options lectern.TransitionOptions
---@param level number
---@return table
local function transition_in(part, options, level)
  local xs = frame.numbers(part, options.x, "transition")
  local outcomes = frame.numbers(part, options.success, "transition")
  local groups = {}
  local min, max = math.huge, -math.huge
  for i, rows in ipairs(frame.partition(part, { options.x }, "transition")) do
    local x = check.number(xs[rows[1]], "transition: each " .. options.x, options.log and "positive" or "any")
    if options.log then
      x = math.log(x)
    end
    min, max = math.min(min, x), math.max(max, x)
    groups[i] = { x = x, count = #rows, successes = 0 }
    for _, row in ipairs(rows) do
      if outcomes[row] ~= 0 and outcomes[row] ~= 1 then
        check.expected(outcomes[row], ("transition: each %s"):format(options.success), "true or false")
      end
      groups[i].successes = groups[i].successes + outcomes[row]
    end
  end
  if #groups < 2 then
    return { runs = #part } -- the others failed
  end
  for _, group in ipairs(groups) do
    group.x = (group.x - min) / (max - min)
  end
  local middle, low, high, slope = estimate(groups, level)
  if not middle then
    return { runs = #part }
  end
  local function unlogged(x) return options.log and math.exp(x) or x end
  local function unscaled(x) return unlogged(min + x * (max - min)) end
  return {
    critical = unscaled(middle),
    low = low and unscaled(low),
    high = high and unscaled(high),
    width = slope and unlogged(2 * math.log(3) / math.abs(slope) * (max - min)),
    runs = #part,
  }
end

---@param runs lectern.Frame
---@param options lectern.TransitionOptions
---@return lectern.Frame
return function(runs, options)
  public.check(runs, frame.class, "transition: the runs")
  check.options(options, "transition", { "x", "success", "by", "log", "level" })
  options = lists.merge({ success = "success" }, options)
  check.boolean(options.log or false, "transition: log")
  local by = lists.of(options.by)
  local level = check.number(options.level or 0.95, "transition: level", "fraction")
  local outcomes, failed = frame.values(runs, options.success, "transition"), runs._columns.failed or {}
  local function has_outcome(row) return outcomes[row] ~= nil or failed[row] ~= true end
  local rows = lists.map(frame.partition(runs, by, "transition"), function(group)
    if #frame.partition(frame.take(runs, group), { options.x }, "transition") < 2 then
      check.fail(("transition: the runs must have at least two values of %s"):format(options.x))
    end
    local row = transition_in(frame.take(runs, lists.filter(group, has_outcome)), options, level)
    for _, name in ipairs(bookkeeping.FLAGS) do
      row[name] = bookkeeping.count_flagged(runs, name, group)
    end
    for _, name in ipairs(by) do
      row[name] = runs._columns[name][group[1]]
    end
    return row
  end)
  return frame.new(rows, lists.join(by, { "critical", "low", "high", "width", "runs" }))
end
