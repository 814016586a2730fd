-- How far two networks with one hidden layer are from computing the same function, judged by their weights.
--
-- Their difference is one network: the teacher's units, and the student's with the outgoing weights negated.
-- It is taken apart, nearest first. A unit is either moved onto another, which takes over its outgoing
-- weights, or flattened to a constant. That costs how far the unit goes, times its outgoing weights. What
-- is left is an affine function, which costs its weights. So units that are the same, or that cancel, or
-- that do nothing, all vanish for free, and any other difference has a price.
local core = require("lectern.core")
local lists = require("lectern.base.lists")

local distance = {}

---Inputs are of order one, so a unit's summed input stays within so many lengths of its weights from its bias.
local REACH = 5

---Whether weights can change in ways that are not followed here, and leave the function the same.
---@param activation any a name or a polynomial
---@return boolean
function distance.is_ambiguous(activation)
  return type(activation) == "table" or core.activations[activation].ambiguous
end

---The part of a number for each output that matters. Softmax ignores what all have in common.
---@param net lectern.Network
---@param by_output lectern.Array
---@return lectern.Array
function distance.effective(net, by_output)
  if net.output == "softmax" then
    return by_output - by_output:mean()
  end
  return by_output
end

---@class lectern.Term a hidden unit in a sum of networks
---@field incoming lectern.Array with the bias last
---@field outgoing? lectern.Array nil once the unit has been taken out
---@field bias number
---@field length number of `incoming`, but at least 1. Moves are measured as a share of it.
---@field swing number how far it is from being constant

---@class lectern.Sum networks of one activation, added with signs
---@field activate fun(sum: number): number
---@field mirrors boolean
---@field folds boolean
---@field scales boolean
---@field terms lectern.Term[]
---@field constant lectern.Array for each output
---@field linear { incoming: lectern.Array[], outgoing: lectern.Array[] } units that pass on their summed inputs
---@field cost number the sum of the squared costs so far
local Sum = {}
Sum.__index = Sum

---@param like lectern.Network
---@return lectern.Sum
function Sum.new(like)
  local unit = core.network { layers = { 1, 1 }, output = like.activation, bias = false, seed = 0 }
  unit:set_weights(1, { { 1 } })
  return setmetatable({
    activate = function(sum) return unit:forward({ sum })[1] end,
    mirrors = core.activations[like.activation].mirrors,
    folds = core.activations[like.activation].folds,
    scales = core.activations[like.activation].scales,
    terms = {},
    constant = 0 * core.array(like:biases(2)),
    linear = { incoming = {}, outgoing = {} },
    cost = 0,
  }, Sum)
end

---@param incoming lectern.Array
---@param outgoing lectern.Array
function Sum:add_linear(incoming, outgoing)
  table.insert(self.linear.incoming, incoming)
  table.insert(self.linear.outgoing, outgoing)
end

---@param net lectern.Network
---@param units lectern.Unit[]
---@param sign integer
function Sum:add(net, units, sign)
  self.constant = self.constant + sign * distance.effective(net, core.array(net:biases(2)))
  for _, unit in ipairs(units) do
    local incoming, outgoing = unit.incoming, sign * unit.outgoing
    local bias = incoming[#incoming]
    if self.scales and (self.mirrors or bias > REACH * unit.spread) then -- linear, or a ReLU that is always on
      self:add_linear(incoming, outgoing)
    else
      local length = math.max(incoming:norm(), 1)
      local middle = self.activate(bias)
      local above = math.abs(self.activate(bias + REACH * unit.spread) - middle)
      local below = math.abs(self.activate(bias - REACH * unit.spread) - middle)
      local swing = math.min(unit.spread / length, above + below)
      table.insert(
        self.terms,
        { incoming = incoming, outgoing = outgoing, bias = bias, length = length, swing = swing }
      )
    end
  end
end

---@param term lectern.Term
function Sum:flatten(term)
  self.cost = self.cost + (term.swing * term.outgoing:norm()) ^ 2
  self.constant = self.constant + self.activate(term.bias) * term.outgoing
  term.outgoing = nil
end

---Moves the weaker of two units onto the stronger, or onto its mirror image.
---@param weak lectern.Term
---@param strong lectern.Term
function Sum:merge(weak, strong)
  if weak.outgoing:norm() > strong.outgoing:norm() then
    weak, strong = strong, weak
  end
  local outgoing = assert(weak.outgoing)
  local sign = (self.mirrors or self.folds) and weak.incoming:dot(strong.incoming) < 0 and -1 or 1
  local gap = (weak.incoming - sign * strong.incoming):norm() / math.max(weak.length, strong.length)
  self.cost = self.cost + (gap * outgoing:norm()) ^ 2
  if sign < 0 and self.mirrors then -- g(−u) = 2 g(0) − g(u)
    self.constant = self.constant + 2 * self.activate(0) * outgoing
    outgoing = -outgoing
  elseif sign < 0 then -- for a ReLU and its smooth kin, g(−u) = g(u) − u
    self:add_linear(strong.incoming, -outgoing)
  end
  strong.outgoing = strong.outgoing + outgoing
  weak.outgoing = nil
end

---Each way to take a unit out: a pair to be merged, or a unit paired with itself, to be flattened.
---@return lectern.Term[] firsts
---@return lectern.Term[] seconds
---@return number[] gaps how long each move is
function Sum:moves()
  local terms = self.terms
  local firsts, seconds = lists.join(terms), lists.join(terms)
  local gaps = lists.map(terms, function(term) return term.swing end)
  local count, may_flip = #terms, self.mirrors or self.folds
  local incoming = terms[1] and core.array(lists.map(terms, function(term) return term.incoming end))
  local squares = {}
  for i, term in ipairs(terms) do
    local products = incoming:dot(term.incoming):totable()
    squares[i] = products[i]
    for j = 1, i - 1 do
      local other, product = terms[j], products[j]
      if product < 0 and may_flip then
        product = -product
      end
      local length = term.length > other.length and term.length or other.length
      local gap = math.abs(squares[i] + squares[j] - 2 * product) ^ 0.5 / length
      if gap < term.swing and gap < other.swing then -- or else one of them is flattened before
        count = count + 1
        firsts[count], seconds[count], gaps[count] = term, other, gap
      end
    end
  end
  return firsts, seconds, gaps
end

---Takes the sum apart.
---@return number varying the cost of all but its constant
---@return number constant the cost of that
function Sum:take_apart()
  local firsts, seconds, gaps = self:moves()
  for _, move in ipairs(core.order(gaps, #gaps)) do
    local first, second = firsts[move], seconds[move]
    if first.outgoing and first == second then
      self:flatten(first)
    elseif first.outgoing and second.outgoing then
      self:merge(first, second)
    end
  end
  if self.linear.incoming[1] then
    local by_input = core.array(self.linear.incoming):transpose():dot(core.array(self.linear.outgoing))
    for i = 1, #by_input - 1 do
      self.cost = self.cost + by_input[i]:norm() ^ 2
    end
    self.constant = self.constant + by_input[#by_input]
  end
  return math.sqrt(self.cost), self.constant:norm()
end

---The cost of the networks' difference, as a share of the teacher's own.
---@param student lectern.Network
---@param ours lectern.Unit[] its units
---@param teacher lectern.Network
---@param theirs lectern.Unit[]
---@return number
function distance.between(student, ours, teacher, theirs)
  if
    student.output ~= teacher.output
    and (type(student.output) == "string" or type(teacher.output) == "string")
  then
    return math.huge
  elseif teacher.output ~= "softmax" and distance.is_ambiguous(teacher.output) then
    return 0 / 0
  end
  local difference, alone = Sum.new(teacher), Sum.new(teacher)
  difference:add(teacher, theirs, 1)
  difference:add(student, ours, -1)
  alone:add(teacher, theirs, 1)
  local size = alone:take_apart()
  if size <= 1e-7 * core.array(teacher:weights(2)):norm() then -- it is constant, but for rounding
    size = 1
  end
  return core.array({ difference:take_apart() }):norm() / size
end

return distance
