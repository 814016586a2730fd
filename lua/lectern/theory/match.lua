-- Pairs a student's hidden units with a teacher's, up to the changes that leave a network's
-- function alone: order, sign for odd activations, and scale for ReLU and linear ones.
local assign = require("lectern.theory.assignment")
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local theory = require("lectern.theory.committee")

local check = core.check

local MOST_UNITS = 1000

---@class lectern.Unit
---@field incoming lectern.Array with its bias last; of length one where scale is free
---@field outgoing lectern.Array with that scale taken in
---@field length number of `incoming` as it was
---@field strength number how much it can matter: a unit with no input is constant, and one with no output unheard

---@param vector lectern.Array
---@return number
local function square(vector)
  return vector:dot(vector) --[[@as number]]
end

---@param net lectern.Network
---@return lectern.Unit[]
local function units_of(net)
  local biases, outputs = net:biases(1), core.array(net:weights(2)):transpose()
  return lists.map(net:weights(1), function(weights, j)
    table.insert(weights, biases[j])
    local incoming, outgoing = core.array(weights), outputs[j]
    local length = math.sqrt(square(incoming))
    if (length + square(outgoing)) * 0 ~= 0 then -- NaN or infinite
      check.fail("match_units: a network has diverged")
    end
    if core.activations[net.activation].scales then
      incoming = incoming * (length > 0 and 1 / length or 0)
      outgoing = outgoing * length
    end
    local without_bias = math.sqrt(math.max(square(incoming) - incoming[#incoming] ^ 2, 0))
    local strength = math.min(without_bias, 1) * outgoing:norm()
    return { incoming = incoming, outgoing = outgoing, length = length, strength = strength }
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

---The teacher unit of each student unit that has one, for the greatest sum of similarities.
---@param similar number[][] by student unit and teacher unit
---@return table<integer, integer>
local function best_pairs(similar)
  local costs = -core.array(similar)
  if #similar <= #similar[1] then
    return assign(costs:totable())
  end
  return lists.positions(assign(costs:transpose():totable()))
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
      heard[n] = (heard[n] or 0) + row.sign * ours[i].outgoing
    end
    if row.role == "matched" then
      residue = residue + square(theirs[n].incoming - row.sign * ours[i].incoming)
      found[n] = true
    elseif not n then
      residue = residue + ours[i].strength ^ 2
    end
  end
  for n, unit in ipairs(theirs) do
    residue = residue + square(unit.outgoing - (heard[n] or 0))
    if not found[n] then
      residue = residue + square(unit.incoming)
    end
    whole = whole + square(unit.incoming) + square(unit.outgoing)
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

  local ours, theirs, signed =
    units_of(student), units_of(teacher), core.activations[student.activation].mirrors
  local cosines, usual = directions_of(ours):dot(directions_of(theirs):transpose()):totable(), 0
  for _, unit in ipairs(theirs) do
    usual = usual + unit.strength / #theirs
  end
  local function is_silent(i) return ours[i].strength <= tolerance * usual end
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
