-- Pairs a student's hidden units with a teacher's, up to the changes that leave a network's
-- function alone: order, sign for odd activations, and scale for ReLU and linear ones.
local assign = require("lectern.theory.assignment")
local core = require("lectern.core")
local distance = require("lectern.theory.distance")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local theory = require("lectern.theory.committee")

local check = core.check

local MAX_UNITS = 1000

---@class lectern.Unit
---@field incoming lectern.Array with its bias last; of length one where scale is free
---@field outgoing lectern.Array with that scale taken in
---@field length number of `incoming` as it was
---@field spread number the length of `incoming` without the bias
---@field strength number how much it affects the output: 0 if its incoming or outgoing weights are all 0

---@class lectern.UnitMatch what became of one of the student's units
---@field student integer
---@field role "matched"|"duplicate"|"silent"|"extra"
---@field teacher? integer the unit that it matches or duplicates. The fields below come with it.
---@field sign? integer
---@field cosine? number
---@field scale? number

---@param vector lectern.Array
---@return number
local function square(vector)
  return vector:dot(vector) --[[@as number]]
end

---If a teacher's inputs have a covariance, what takes weights to those for white inputs: a matrix F with
---F F' equal to that, or for a diagonal one its diagonal.
---@param teacher lectern.Party
---@return lectern.Array?
local function factor_of(teacher)
  if theory.inputs_of(teacher) ~= "covariance" then
    return nil
  end
  local function root(variance) return math.sqrt(math.max(variance, 0)) end
  local covariance = core.array(teacher.inputs.covariance)
  if not select(2, covariance:shape()) then
    return covariance:map(root)
  end
  local variances, directions = covariance:eigen()
  return directions * variances:map(root)
end

---@param net lectern.Network
---@param factor? lectern.Array
---@return lectern.Unit[]
local function units_of(net, factor)
  local biases = net:biases(1)
  local outputs = core.array(net:weights(2)):transpose()
  local rows = net:weights(1)
  if factor and select(2, factor:shape()) then
    rows = core.array(rows):dot(factor):totable()
  elseif factor then
    rows = (core.array(rows) * factor):totable()
  end
  return lists.map(rows, function(weights, j)
    table.insert(weights, biases[j])
    local incoming, outgoing = core.array(weights), distance.effective(net, outputs[j])
    local length = math.sqrt(square(incoming))
    if (length + square(outgoing)) * 0 ~= 0 then -- NaN or infinite
      check.fail("match_units: a network has diverged")
    end
    if core.activations[net.activation].scales then
      incoming = incoming * (length > 0 and 1 / length or 0)
      outgoing = outgoing * length
    end
    local spread = core.reshape(incoming, 0, #incoming - 1):norm()
    local strength = math.min(spread, 1) * outgoing:norm()
    return { incoming = incoming, outgoing = outgoing, length = length, spread = spread, strength = strength }
  end)
end

---@param units lectern.Unit[]
---@return lectern.Array directions a row for each, of length one or zero
local function directions_of(units)
  return core.array(lists.map(units, function(unit)
    local length = unit.incoming:norm()
    return length > 0 and unit.incoming / length or unit.incoming
  end))
end

---The teacher unit of each student unit that has one, for the maximal sum of similarities.
---@param similar number[][] by student unit and teacher unit
---@return table<integer, integer>
local function best_pairs(similar)
  local costs = -core.array(similar)
  if #similar <= #similar[1] then
    return assign(costs:totable())
  end
  return lists.positions(assign(costs:transpose():totable()))
end

---@param values number[]
---@return integer
local function position_of_max(values)
  local best = 1
  for i = 2, #values do
    if values[i] > values[best] then
      best = i
    end
  end
  return best
end

---@param student lectern.Party
---@param teacher lectern.Party
---@param options? lectern.MatchOptions
---@return lectern.Match
return function(student, teacher, options)
  options = check.options(options or {}, "match_units", { "tolerance" })
  local tolerance = check.number(options.tolerance or 0.05, "match_units: tolerance", "fraction")
  local factor = factor_of(teacher)
  student, teacher = theory.networks(student, teacher, "match_units")
  local a, b = student.layers, teacher.layers
  if #a == 3 and distance.is_ambiguous(student.activation) then
    check.fail(
      "match_units: square, sin and polynomial units can give one function from quite different weights; "
        .. "compare the networks with net:error or lectern.theory.overlaps"
    )
  end
  if #a ~= 3 or #b ~= 3 or a[1] ~= b[1] or a[3] ~= b[3] or student.activation ~= teacher.activation then
    check.fail(
      "match_units: the networks must have one hidden layer each, and the same inputs, outputs and activation"
    )
  end
  check.count(math.max(a[2], b[2]), "match_units: the number of hidden units", 1, MAX_UNITS)

  local ours, theirs = units_of(student, factor), units_of(teacher, factor)
  local may_flip = core.activations[student.activation].mirrors
  local cosines = directions_of(ours):dot(directions_of(theirs):transpose()):totable()
  local mean_strength = 0
  for _, unit in ipairs(theirs) do
    mean_strength = mean_strength + unit.strength / #theirs
  end
  local function is_silent(i) return ours[i].strength <= tolerance * mean_strength end
  local similar = lists.map(cosines, function(row, i)
    local penalty = is_silent(i) and 0.5 or 0 -- of two units that point alike, the active one is matched
    return lists.map(row, function(cosine) return (may_flip and math.abs(cosine) or cosine) - penalty end)
  end)

  local paired = best_pairs(similar)
  local match = { duplicates = {}, silent = {}, extra = {}, pairs = {} }
  local rows = {}
  for i = 1, #ours do
    local row = { student = i }
    local nearest = position_of_max(similar[i])
    if paired[i] then
      row.role = "matched"
      row.teacher = paired[i]
      match.pairs[paired[i]] = i
    elseif is_silent(i) then
      row.role = "silent"
      table.insert(match.silent, i)
    elseif similar[i][nearest] >= 1 - tolerance then
      row.role = "duplicate"
      row.teacher = nearest
      table.insert(match.duplicates, i)
    else
      row.role = "extra"
      table.insert(match.extra, i)
    end
    if row.teacher then
      local cosine = cosines[i][row.teacher]
      row.sign = (may_flip and cosine < 0) and -1 or 1
      row.cosine = row.sign * cosine
      row.scale = ours[i].length / theirs[row.teacher].length
    end
    rows[i] = row
  end
  match.units = frame.new(rows, { "student", "role", "teacher", "sign", "scale", "cosine" })
  match.distance = distance.between(student, ours, teacher, theirs)
  return match
end
