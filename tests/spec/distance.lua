-- The distance of match_units, against the values of the two functions.
local helper = require("helper")
local lectern = require("lectern")

local INPUTS, OUTPUTS = 3, 2
local MIDDLE = { tanh = 0, erf = 0, softsign = 0, linear = 0, logistic = 0.5 } -- g(0) of those that mirror

-- A plan has `units`, each with the arrays w and a and the number b, and the output biases `c`.
local function network_of(plan, activation)
  local net = lectern.network { layers = { INPUTS, #plan.units, OUTPUTS }, activation = activation }
  local w, b, a = {}, {}, {}
  for j, unit in ipairs(plan.units) do
    w[j], b[j], a[j] = unit.w, unit.b, unit.a
  end
  net:set_weights(1, w)
  net:set_biases(1, b)
  net:set_weights(2, lectern.array(a):transpose())
  net:set_biases(2, plan.c)
  return net
end

local function new_unit(rng)
  local w = rng:array(INPUTS)
  return { w = w * (rng:uniform(0.5, 2) / w:norm()), b = rng:uniform(-0.7, 0.7), a = rng:array(OUTPUTS) }
end

local function new_plan(seed)
  local rng = lectern.rng(seed)
  return { units = { new_unit(rng), new_unit(rng), new_unit(rng) }, c = rng:array(OUTPUTS) }
end

local function activate(activation, sum)
  local net = lectern.network { layers = { 1, 1 }, output = activation, bias = false }
  net:set_weights(1, { { 1 } })
  return net:forward({ sum })[1]
end

local function add(plan, w, b, a) table.insert(plan.units, { w = w, b = b, a = a }) end

-- Each takes a plan, one of its units, a new unit, the activation and a stream.
local HARMLESS = {
  function(plan, _, _, _, rng) table.insert(plan.units, table.remove(plan.units, rng:integer(#plan.units))) end,
  function(plan, unit, new) -- a duplicate
    add(plan, unit.w, unit.b, new.a)
    unit.a = unit.a - new.a
  end,
  function(plan, unit, new, _, rng) -- a cancelling pair, which may be close to another unit
    local w = unit.w + new.w * 10 ^ rng:uniform(-3, 0)
    add(plan, w, unit.b, 5 * new.a)
    add(plan, w, unit.b, -5 * new.a)
  end,
  function(plan, _, new) add(plan, new.w, new.b, 0 * new.a) end,
  function(plan, _, new, activation) -- a constant unit
    add(plan, 0 * new.w, new.b, new.a)
    plan.c = plan.c - activate(activation, new.b) * new.a
  end,
  function(plan, unit, new, activation) -- the mirror image, or for a ReLU: g(u) − g(−u) + g(v) − g(−v) = u + v
    if MIDDLE[activation] then
      plan.c = plan.c + 2 * MIDDLE[activation] * unit.a
      unit.w, unit.b, unit.a = -unit.w, -unit.b, -unit.a
      return
    end
    for _, part in ipairs { new, unit, { w = -new.w - unit.w, b = -new.b - unit.b } } do
      add(plan, part.w, part.b, new.a)
      add(plan, -part.w, -part.b, -new.a)
    end
  end,
  function(plan, unit, new, activation, rng) -- another scale, and a dead unit
    if activation == "relu" or activation == "linear" then
      local scale = rng:uniform(0.2, 5)
      unit.w, unit.b, unit.a = unit.w * scale, unit.b * scale, unit.a / scale
    end
    if activation == "relu" then
      add(plan, new.w, -50, new.a)
    end
  end,
}

-- Each takes a plan, one of its units, a new unit and the size of the change.
local HARMFUL = {
  function(plan, _, new, size) plan.c = plan.c + size * new.a end,
  function(_, unit, new, size) unit.w = unit.w + size * new.w end,
  function(_, unit, _, size) unit.b = unit.b + size end,
  function(_, unit, new, size) unit.a = unit.a + size * new.a end,
  function(plan, _, new, size) add(plan, new.w, new.b, size * new.a) end,
  function(plan, _, new, size) add(plan, 0 * new.w, 1, size * new.a) end,
  function(plan, unit, _, size) -- a duplicate in direction only
    add(plan, unit.w * (1 + 2 * size), unit.b * (1 + 2 * size), unit.a / 2)
    unit.a = unit.a / 2
  end,
}

local function disguised(plan, activation, rng)
  for _ = 1, rng:integer(0, 5) do
    HARMLESS[rng:integer(#HARMLESS)](
      plan,
      plan.units[rng:integer(#plan.units)],
      new_unit(rng),
      activation,
      rng
    )
  end
  return network_of(plan, activation)
end

describe("the distance between two networks", function()
  for _, activation in ipairs { "tanh", "logistic", "relu", "erf", "softsign", "linear" } do
    it("is near 0 just when their values are the same, for " .. activation, function()
      local rng = lectern.rng(1):split(activation)
      for seed = 1, 100 do
        local teacher = disguised(new_plan(seed), activation, rng)
        local data = lectern.teacher({ network = teacher, seed = seed }):sample(300)
        local same = disguised(new_plan(seed), activation, rng)
        assert.near(0, same:error(data), 1e-12)
        assert.near(0, lectern.theory.match_units(same, teacher).distance, 1e-7)

        local plan = new_plan(seed)
        HARMFUL[rng:integer(#HARMFUL)](plan, plan.units[1], new_unit(rng), 10 ^ rng:uniform(-4, 0))
        local other = disguised(plan, activation, rng)
        local ratio = lectern.theory.match_units(other, teacher).distance / other:error(data)
        assert(
          ratio > 0.05 and ratio < 50,
          ("seed %d: the distance is %g times the error"):format(seed, ratio)
        )
      end
    end)
  end

  it("is a share of the teacher's size, or plain for a constant teacher", function()
    local plan = { units = {}, c = lectern.array { 0, 0 } }
    add(plan, lectern.array { 1, 0, 0 }, 0, lectern.array { 2, 0 })
    local teacher = network_of(plan, "tanh")
    local student = teacher:clone()
    student:set_biases(2, { 5, 0 })
    helper.relatively_near(2.5, lectern.theory.match_units(student, teacher).distance, 1e-14)
    student:set_weights(1, { { 0, 0, 0 } })
    teacher:set_weights(1, { { 0, 0, 0 } })
    helper.relatively_near(5, lectern.theory.match_units(student, teacher).distance, 1e-14)
  end)

  it("is infinite for the same weights under another output activation", function()
    local linear = lectern.network { layers = { 2, 2, 1 }, seed = 1 }
    local squashed = lectern.network { layers = { 2, 2, 1 }, output = "tanh", seed = 1 }
    assert.equal(math.huge, lectern.theory.match_units(linear, squashed).distance)
  end)
end)

describe("with a teacher whose inputs have a covariance", function()
  local function network(second_unit, output)
    local net = lectern.network { layers = { 2, 2, 1 }, activation = "relu" }
    net:set_weights(1, { { 1, 0 }, second_unit })
    net:set_biases(1, { 0, -1 })
    net:set_weights(2, { { 1, output } })
    net:set_biases(2, { 0 })
    return net
  end

  it("the distance is that on those inputs", function()
    local function between(student, truth, covariance)
      local teacher = lectern.teacher { network = truth, inputs = { covariance = covariance } }
      return lectern.theory.match_units(student, teacher).distance
    end
    -- The second unit would be dead for inputs of order one.
    assert.is_true(between(network({ 0, 0.1 }, 0), network({ 0, 0.1 }, 1), { 1, 1e4 }) > 0.9)
    -- The two inputs are always equal.
    assert.near(0, between(network({ 2, 0 }, 1), network({ 0, 2 }, 1), { { 1, 1 }, { 1, 1 } }), 1e-6)
  end)

  it("or any other structure, the exact error will not take that for the student", function()
    local net = lectern.theory.committee { inputs = 2, hidden = 1 }
    local teacher = lectern.teacher { network = net, inputs = "binary" }
    helper.refuses("the student comes first", lectern.theory.generalization_error, teacher, net)
  end)
end)
