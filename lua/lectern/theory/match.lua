-- Pairs a student's hidden units with a teacher's, up to the changes that leave a network's
-- function alone: order, sign for odd activations, and scale for ReLU and linear ones.
local assign = require("lectern.theory.assignment")
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local theory = require("lectern.theory.committee")

local check = core.check

local MOST_UNITS = 1000
local SCALE_FREE = { relu = true, linear = true }

---@class lectern.Unit
---@field incoming number[] with its bias; of length one where scale is free
---@field outgoing number[] with that scale taken in
---@field length number of `incoming` as it was

---@param a number[]
---@param b number[]
---@return number
local function dot(a, b)
  local sum = 0
  for i = 1, #a do
    sum = sum + a[i] * b[i]
  end
  return sum
end

---@param list number[]
---@param factor number
---@return number[]
local function times(list, factor)
  return lists.map(list, function(value) return value * factor end)
end

---@param a number[]
---@param b number[]
---@param factor number
---@return number[] a + factor b
local function plus(a, b, factor)
  return lists.map(a, function(value, i) return value + factor * b[i] end)
end

---@param net lectern.Network
---@return lectern.Unit[]
local function units_of(net)
  local biases, outputs = net:biases(1), net:weights(2)
  return lists.map(net:weights(1), function(incoming, j)
    incoming[#incoming + 1] = biases[j]
    local outgoing = lists.map(outputs, function(row) return row[j] end)
    local length = math.sqrt(dot(incoming, incoming))
    if (length + dot(outgoing, outgoing)) * 0 ~= 0 then -- NaN or infinite
      check.fail("match_units: a network has diverged")
    end
    local scale = SCALE_FREE[net.activation] and length or 1
    return {
      incoming = times(incoming, scale > 0 and 1 / scale or 0),
      outgoing = times(outgoing, scale),
      length = length,
    }
  end)
end

---How much a unit can matter: one with no input is constant, and one with no output unheard.
---@param unit lectern.Unit
---@return number
local function strength(unit)
  local weights =
    math.sqrt(math.max(dot(unit.incoming, unit.incoming) - unit.incoming[#unit.incoming] ^ 2, 0))
  return math.min(weights, 1) * math.sqrt(dot(unit.outgoing, unit.outgoing))
end

---For each student unit and teacher unit, the cosine of their angle.
---@param ours lectern.Unit[]
---@param theirs lectern.Unit[]
---@return number[][]
local function cosines_of(ours, theirs)
  return lists.map(ours, function(own)
    return lists.map(theirs, function(other)
      local lengths = math.sqrt(dot(own.incoming, own.incoming) * dot(other.incoming, other.incoming))
      return lengths > 0 and dot(own.incoming, other.incoming) / lengths or 0
    end)
  end)
end

---The teacher unit of each student unit that has one, for the greatest sum of similarities.
---@param similar number[][] by student unit and teacher unit
---@return table<integer, integer>
local function best_pairs(similar)
  if #similar <= #similar[1] then
    return assign(lists.map(similar, function(row) return times(row, -1) end))
  end
  return lists.positions(assign(lists.map(similar[1], function(_, n)
    return lists.map(similar, function(row) return -row[n] end)
  end)))
end

---The distance between the networks' weights once they are lined up, over the teacher's length.
---Duplicates add their outgoing weights to their twin's; other units count by their strength.
---@param ours lectern.Unit[]
---@param theirs lectern.Unit[]
---@param rows table[]
---@return number
local function distance_of(ours, theirs, rows)
  local residue, whole, heard, found = 0, 0, {}, {}
  for i, row in ipairs(rows) do
    local n = row.teacher
    if n then
      heard[n] = plus(heard[n] or times(ours[i].outgoing, 0), ours[i].outgoing, row.sign)
    end
    if row.role == "matched" then
      local difference = plus(theirs[n].incoming, ours[i].incoming, -row.sign)
      residue, found[n] = residue + dot(difference, difference), true
    elseif not n then
      residue = residue + strength(ours[i]) ^ 2
    end
  end
  for n, unit in ipairs(theirs) do
    local difference = heard[n] and plus(unit.outgoing, heard[n], -1) or unit.outgoing
    residue = residue + dot(difference, difference) + (found[n] and 0 or dot(unit.incoming, unit.incoming))
    whole = whole + dot(unit.incoming, unit.incoming) + dot(unit.outgoing, unit.outgoing)
  end
  return residue == 0 and 0 or math.sqrt(residue / whole)
end

---@param student any
---@param teacher any
---@param options? lectern.MatchOptions
---@return lectern.Match
return function(student, teacher, options)
  options = check.options(options or {}, "match_units", { "tolerance" })
  local tolerance = check.number(options.tolerance or 0.05, "match_units: tolerance", "fraction")
  student, teacher =
    theory.network_of(student, "match_units: the student"),
    theory.network_of(teacher, "match_units: the teacher")
  local a, b = student.layers, teacher.layers
  if #a ~= 3 or #b ~= 3 or a[1] ~= b[1] or a[3] ~= b[3] or student.activation ~= teacher.activation then
    check.fail(
      "match_units: the networks must have one hidden layer each, and the same inputs, outputs and activation"
    )
  end
  check.count(math.max(a[2], b[2]), "match_units: the number of hidden units", 1, MOST_UNITS)

  local ours, theirs, signed = units_of(student), units_of(teacher), student.activation ~= "relu"
  local cosines, usual = cosines_of(ours, theirs), 0
  for _, unit in ipairs(theirs) do
    usual = usual + strength(unit) / #theirs
  end
  local function is_silent(i) return strength(ours[i]) <= tolerance * usual end
  local similar = lists.map(cosines, function(row, i)
    return lists.map(row, function(cosine) -- of two that point alike, the silent one gives way
      return (signed and math.abs(cosine) or cosine) - (is_silent(i) and 0.5 or 0)
    end)
  end)

  local pairs_found, rows, match =
    best_pairs(similar), {}, { duplicates = {}, silent = {}, extra = {}, pairs = {} }
  for i = 1, #ours do
    local nearest = 1
    for n = 2, #theirs do
      nearest = similar[i][n] > similar[i][nearest] and n or nearest
    end
    local role = pairs_found[i] and "matched"
      or is_silent(i) and "silent"
      or similar[i][nearest] >= 1 - tolerance and "duplicate"
      or "extra"
    local n = pairs_found[i] or role == "duplicate" and nearest or nil
    local sign = n and (signed and cosines[i][n] < 0 and -1 or 1)
    rows[i] = {
      student = i,
      role = role,
      teacher = n,
      sign = sign,
      cosine = n and sign * cosines[i][n],
      scale = n and ours[i].length / theirs[n].length,
    }
    if role == "matched" then
      match.pairs[n] = i
    else
      table.insert(match[role == "duplicate" and "duplicates" or role], i)
    end
  end
  match.units = frame.new(rows, { "student", "role", "teacher", "sign", "scale", "cosine" })
  match.distance = distance_of(ours, theirs, rows)
  return match
end
