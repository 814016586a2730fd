-- What a fold's training rows say about how to encode the inputs and the targets.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local problems = require("lectern.fit.problem")

local lesson = {}

---@class lectern.Lesson
---@field problem lectern.Problem
---@field rows integer[] in random order
---@field sample lectern.Array the inputs of the first of them
---@field plain lectern.ColumnEncoding[] each column that varies, standardised
---@field soft lectern.ColumnEncoding[] the same, but a skewed one goes through asinh first
---@field ramps lectern.ColumnEncoding[] and with knots at its quantiles
---@field targets lectern.ColumnFacts[]
---@field not_negative? boolean whether the target is an amount that piles up near 0
---@field logarithms? lectern.ColumnFacts[] of a target that is positive over several decades

local SURVEYED_ROWS, SORTED_ROWS = 50000, 1000
local MAX_RAMPS, RAMPS_IN_ALL = 16, 500
local SKEWED = 2
local DECADES = 3 -- between a target's 5% and 95% quantiles

---@param sorted lectern.Array
---@param share number
---@return number
local function quantile(sorted, share) return sorted[1 + math.floor(share * (#sorted - 1) + 0.5)] end

---The encoding that takes most of a column's skew away, if one takes half of it. For a small softness,
---asinh is a logarithm that also takes 0.
---@param plain lectern.ColumnEncoding
---@param facts lectern.ColumnFacts
---@param sorted lectern.Array
---@return lectern.ColumnEncoding
local function softened(plain, facts, sorted)
  if math.abs(facts.skew) < SKEWED then
    return plain
  end
  local least = math.abs(facts.min) > 0 and math.abs(facts.min) or math.abs(facts.above_min)
  local tried = {}
  for _, softness in ipairs { least, math.abs(plain.fill), facts.sd / 4 } do
    table.insert(tried, softness > 1e-100 * facts.sd and { input = 1, softness = softness } or nil)
  end
  local best, bar = plain, math.abs(facts.skew) / 2
  for i, result in
    ipairs(core.survey(core.features(core.reshape(sorted, 0, #sorted, 1), { columns = tried })))
  do
    if math.abs(result.skew) < bar and result.sd > 0 then
      best, bar =
        lists.merge(plain, { softness = tried[i].softness, mean = result.mean, scale = result.sd }),
        math.abs(result.skew)
    end
  end
  return best
end

---@param soft lectern.ColumnEncoding
---@param sorted lectern.Array
---@param count integer
---@return lectern.ColumnEncoding
local function with_ramps(soft, sorted, count)
  local values = core.features(
    core.reshape(sorted, 0, #sorted, 1),
    { columns = { { input = 1, softness = soft.softness } } }
  )
  values = core.reshape(values, 0, #sorted)
  local knots = {}
  for k = 0, count do
    local knot = quantile(values, k / count)
    knots[#knots + 1] = knot ~= knots[#knots] and knot or nil
  end
  return knots[3] and lists.merge(soft, { knots = core.array(knots) }) or soft
end

---@param self lectern.Lesson
local function plan_columns(self)
  local surveyed = core.take_rows(self.problem.inputs, self.rows, SURVEYED_ROWS)
  local all, in_sample = core.survey(surveyed), core.survey(self.sample)
  local function is_graded(facts) return facts.at_min + facts.at_max < facts.count end
  local ramps = math.min(RAMPS_IN_ALL // math.max(#lists.filter(in_sample, is_graded), 1), MAX_RAMPS)
  for c, facts in ipairs(all) do
    local plain, soft, with_knots = { input = c, fill = facts.mean, mean = facts.mean }, nil, nil
    if is_graded(in_sample[c]) then
      local sorted = core.sorted_column(self.sample, c)
      plain.fill, plain.scale, plain.flags = quantile(sorted, 0.5), facts.sd, facts.count < #surveyed or nil
      soft = softened(plain, facts, sorted)
      with_knots = ramps > 1 and with_ramps(soft, sorted, ramps) or soft
    elseif facts.min < facts.max then
      plain.scale = facts.max / 2 - facts.min / 2
    elseif facts.count > 0 and facts.count < #surveyed then -- all that it tells is whether it is there
      plain.scale, plain.flags = 1, true
    end
    if plain.scale then
      table.insert(self.plain, plain)
      table.insert(self.soft, soft or plain)
      table.insert(self.ramps, with_knots or plain)
    end
  end
end

---@param problem lectern.Problem
---@param rows integer[]
---@return lectern.Lesson
function lesson.new(problem, rows)
  local self = { problem = problem, rows = rows, plain = {}, soft = {}, ramps = {} }
  self.sample = core.take_rows(problem.inputs, rows, SORTED_ROWS)
  plan_columns(self)
  if not self.plain[1] then -- a network must have an input
    local none = { input = 1, fill = 0, mean = 0, scale = 1e300 }
    self.plain, self.soft, self.ramps = { none }, { none }, { none }
  end
  local wanted = problems.wanted(problem, rows, SURVEYED_ROWS)
  self.targets = core.survey(wanted)
  local first = self.targets[1]
  self.not_negative = not (problem.classes or self.targets[2])
      and first.min >= 0
      and first.min < first.sd / 4
      and first.skew > 1
    or nil
  if self.not_negative and first.min > 0 then
    local sorted = core.sorted_column(problems.wanted(problem, rows, SORTED_ROWS), 1)
    local logarithms = quantile(sorted, 0.95) > 10 ^ DECADES * quantile(sorted, 0.05)
      and core.survey(wanted:map(math.log))
    self.logarithms = logarithms and math.abs(logarithms[1].skew) < first.skew and logarithms or nil
  end
  return self
end

---A member's `offsets` and `scales` for standardised targets, or for probabilities.
---@param self lectern.Lesson
---@param facts lectern.ColumnFacts[]
---@return lectern.Member
function lesson.scaling(self, facts)
  local is_plain = self.problem.classes
  return {
    offsets = lists.map(facts, function(target) return is_plain and 0 or target.mean end),
    scales = lists.map(facts, function(target) return (is_plain or target.sd == 0) and 1 or target.sd end),
  }
end

---The standard deviation of each target, unless they are classes.
---@param self lectern.Lesson
---@return number[]?
function lesson.units(self)
  return not self.problem.classes and lesson.scaling(self, self.targets).scales or nil
end

---The targets of the first rows, in a member's scaled units.
---@param self lectern.Lesson
---@param member lectern.Member
---@param rows integer[]
---@param most integer
---@return lectern.Array
function lesson.scaled_targets(self, member, rows, most)
  local wanted = problems.wanted(self.problem, rows, most)
  if member.logarithmic then -- a held-out row may not be positive
    local floor = self.targets[1].min / 10
    wanted = wanted:map(function(value) return math.log(math.max(value, floor)) end)
  end
  return (wanted - member.offsets) / member.scales
end

return lesson
