local helper = require("helper")
local lectern = require("lectern")

local refuses = helper.refuses
local ACTIVATIONS = {
  "tanh",
  "logistic",
  "relu",
  "erf",
  "linear",
  "softsign",
  "square",
  "softplus",
  "silu",
  "gelu",
  "sin",
  { polynomial = { 0.1, -0.5, 0.3, 0.2 } },
}

describe("a network", function()
  local x, y = { 0.3, -0.7, 0.9 }, { 0.2, -0.4 }

  local function loss(net)
    local z = net:forward(x)
    return ((z[1] - y[1]) ^ 2 + (z[2] - y[2]) ^ 2) / 2
  end

  -- The slope of the loss along one number of a list, which `apply` puts into the network.
  local function difference(net, list, i, apply)
    local original, losses = list[i], {}
    for side, step in ipairs { 1e-6, -1e-6, 0 } do
      list[i] = original + step
      apply()
      losses[side] = loss(net)
    end
    return (losses[1] - losses[2]) / 2e-6
  end

  for _, activation in ipairs(ACTIVATIONS) do
    local name = type(activation) == "string" and activation or "a polynomial"
    it("has the gradient of finite differences with " .. name, function()
      for _, output in ipairs { "softmax", table.unpack(ACTIVATIONS) } do
        local net = lectern.network {
          layers = { 3, 6, 4, 2 },
          activation = activation,
          output = output,
          init = { uniform = name == "square" and 0.4 or 0.8 }, -- as squares grow quickly
          seed = 5,
        }
        for l, gradient in ipairs(net:gradient(x, y)) do
          local weights, biases = net:weights(l), net:biases(l)
          local function apply()
            net:set_weights(l, weights)
            net:set_biases(l, biases)
          end
          for unit, row in ipairs(weights) do
            assert.near(difference(net, biases, unit, apply), gradient.biases[unit], 1e-8)
            for input in ipairs(row) do
              assert.near(difference(net, row, input, apply), gradient.weights[unit][input], 1e-8)
            end
          end
        end
      end
    end)
  end

  it("steps down its gradient, and takes no step to find it", function()
    local net = lectern.network { layers = { 3, 4, 2 }, init = { normal = 1 } }
    local before = net:clone()
    local gradient = net:gradient(x, y)
    assert.equal(helper.bits(before), helper.bits(net))
    net:backprop(x, y, 0.1)
    for l = 1, 2 do
      assert.near(before:weights(l)[2][3] - 0.1 * gradient[l].weights[2][3], net:weights(l)[2][3], 1e-15)
      assert.near(before:biases(l)[2] - 0.1 * gradient[l].biases[2], net:biases(l)[2], 1e-15)
    end
  end)

  it("measures errors as means over examples and outputs", function()
    local net = lectern.network { layers = { 1, 2 }, bias = false }
    net:set_weights(1, { { 1 }, { 2 } })
    local data = lectern.dataset { inputs = { 1, 2 }, targets = { { 0, 0 }, { 2, 1 } } }
    assert.same({ { 1, 2 }, { 2, 4 } }, net:predict(data))
    assert.same(
      { 1.5, 3.5, math.sqrt(3.5) },
      { net:error(data, "mae"), net:error(data, "mse"), net:error(data) }
    )
  end)

  it("counts its weights, and says what it is", function()
    local net = lectern.network { layers = { 5, 5, 5 }, output = "tanh" }
    assert.equal(60, net:size())
    assert.equal(50, lectern.network({ layers = { 5, 5, 5 }, bias = false }):size())
    assert.equal("network 5-5-5 (tanh hidden, tanh output, 60 weights, double precision)", tostring(net))
  end)

  it("draws its weights as init says, in either precision", function()
    local function spread(rows)
      local summary =
        lectern.dataset({ inputs = rows[1], targets = rows[1] }):frame():summarize({ of = "x" })[1]
      return summary.sd, summary.max
    end
    local options =
      { layers = { 4000, 2, 4000, 1 }, init = { { uniform = 3 }, { uniform = 0 }, { normal = 2 } }, seed = 1 }
    local net = lectern.network(options)
    local sd, greatest = spread(net:weights(1))
    assert.near(math.sqrt(3), sd, 0.05)
    assert.near(3, greatest, 0.01)
    assert.near(2, spread(net:weights(3)), 0.08)
    assert.is_true(net:biases(1)[1] ~= 0)
    options.precision = "single"
    assert.near(net:weights(3)[1][77], lectern.network(options):weights(3)[1][77], 1e-6)
    local glorot = lectern.network { layers = { 4000, 2 } }
    assert.near(math.sqrt(6 / 4002), select(2, spread(glorot:weights(1))), 1e-4)
    assert.same({ 0, 0 }, glorot:biases(1))
  end)

  it("hands out copies, and is unchanged by a refused change", function()
    local net = lectern.network { layers = { 2, 2 } }
    local before = helper.bits(net)
    net:weights(1)[1][1] = 9
    net:clone():set_biases(1, { 1, 1 })
    refuses(
      "rows[2][2] must be a finite number, not NaN",
      net.set_weights,
      net,
      1,
      { { 1, 1 }, { 1, 0 / 0 } }
    )
    assert.equal(before, helper.bits(net))
  end)

  it("refuses bad sizes and options", function()
    for size, shown in pairs {
      [0] = "0",
      [-3] = "-3",
      [2.5] = "2.5",
      [1e12] = "1000000000000",
      four = '"four"',
    } do
      refuses(
        "layers[2] must be a whole number from 1 to 100000, not " .. shown,
        lectern.network,
        { layers = { 2, size } }
      )
    end
    refuses("a network holds at most 100000000", lectern.network, { layers = { 100000, 100000 } })
    refuses("layers is missing", lectern.network, {})
    refuses("must list from 2 to 129 sizes", lectern.network, { layers = { 3 } })
    refuses(
      'unknown option "actvation"; did you mean "activation"?',
      lectern.network,
      { layers = { 1, 1 }, actvation = "relu" }
    )
    refuses(
      'cannot be "Relu"; did you mean "relu"?',
      lectern.network,
      { layers = { 1, 1 }, activation = "Relu" }
    )
    refuses(
      "init lists 1, but the network has 2 layers",
      lectern.network,
      { layers = { 1, 1, 1 }, init = { { normal = 1 } } }
    )
    refuses("each option needs its name", lectern.network, { 2, 3, 1 })
  end)

  it("refuses bad examples", function()
    local net = lectern.network { layers = { 2, 1 }, precision = "single", bias = false }
    refuses("x must have 2 numbers, but has 3", net.forward, net, x)
    refuses("x[1] must be a finite number, not Inf", net.forward, net, { math.huge, 0 })
    refuses("small enough for single precision", net.forward, net, { 1e100, 0 })
    refuses(
      "the data has 1 input, but the network takes 2",
      net.error,
      net,
      lectern.dataset { inputs = { 1 }, targets = { 1 } }
    )
    refuses("bias = false", net.set_biases, net, 1, { 1 })
    refuses("call it with a colon", net.forward, { 1, 2 })
  end)
end)

describe("a teacher", function()
  it("answers with its own network, which is a copy", function()
    local net = lectern.network { layers = { 7, 3, 2 } }
    local teacher = lectern.teacher { network = net, inputs = "binary" }
    local data = teacher:sample(150)
    assert.equal(0, net:error(data))
    net:set_biases(2, { 5, 5 })
    assert.equal(0, teacher.network:error(teacher:sample(10)))
    assert.equal(1, math.abs(data:row(150)[7]))
    assert.are_not.same(helper.rows_of(data), helper.rows_of(teacher:sample(150)))
  end)

  it("adds noise in output units", function()
    local teacher = lectern.teacher { layers = { 3, 2 }, noise_sd = 0.25, precision = "single" }
    assert.near(0.25, teacher.network:error(teacher:sample(20000)), 0.004)
  end)

  it("gets other weights than a network with the same seed", function()
    local options = { layers = { 3, 2 }, seed = 4 }
    assert.are_not.equal(helper.bits(lectern.network(options)), helper.bits(lectern.teacher(options).network))
    assert.equal(helper.bits(lectern.teacher(options).network), helper.bits(lectern.teacher(options).network))
  end)

  it("refuses what it cannot do", function()
    local teacher = lectern.teacher { layers = { 1000, 1 } }
    refuses("the count must be a whole number from 1", teacher.sample, teacher, 0)
    refuses("a dataset holds at most", teacher.sample, teacher, 1e8)
    refuses(
      "give either network or layers",
      lectern.teacher,
      { network = teacher.network, layers = { 1, 1 } }
    )
  end)
end)

describe("a random stream", function()
  it("is the same for the same seed, and different without one", function()
    assert.equal(lectern.rng(2 ^ 3):normal(), lectern.rng(8):normal())
    assert.are_not.equal(lectern.rng():uniform(), lectern.rng():uniform())
  end)

  it("splits by value, whatever has been drawn", function()
    local rng = lectern.rng(1)
    local first = rng:split("a", 1):uniform()
    rng:uniform()
    assert.equal(first, rng:split("a", 1.0):uniform())
    local seen = {}
    for _, keys in ipairs {
      { "a", "1" },
      { "a1" },
      { 1, "a" },
      { "a", true },
      { "a", 1.5 },
      { "a" },
      { "a", 1 },
    } do
      local draw = rng:split(table.unpack(keys)):uniform()
      assert.is_nil(seen[draw])
      seen[draw] = true
    end
  end)

  it("draws each whole number in a range equally often", function()
    local rng, counts = lectern.rng(3), { [-1] = 0, [0] = 0, [1] = 0 }
    for _ = 1, 30000 do
      local draw = rng:integer(-1, 1)
      counts[draw] = counts[draw] + 1
    end
    for _, count in pairs(counts) do
      assert.near(10000, count, 330)
    end
    assert.equal("integer", math.type(rng:integer(math.mininteger, math.maxinteger)))
    refuses("cannot draw from 3 to 2", rng.integer, rng, 3, 2)
  end)
end)

describe("a name with a zero byte in it", function()
  it("is not taken for its beginning", function()
    helper.refuses("activation cannot be", lectern.network, { layers = { 1, 1 }, activation = "tanh\0x" })
    helper.refuses("unknown option", lectern.network, { layers = { 1, 1 }, ["bias\0x"] = false })
  end)
end)

describe("a network that has been evaluated", function()
  it("holds little more memory than its weights", function()
    local data = lectern.teacher({ layers = { 65, 65 } }):sample(100)
    local nets = { lectern.network { layers = { 65, 65, 65 } } }
    nets[1]:error(data)
    collectgarbage()
    local before = collectgarbage("count")
    for i = 1, 20 do
      nets[i + 1] = nets[1]:clone()
      nets[i + 1]:error(data)
    end
    collectgarbage()
    assert.is_true(1024 * (collectgarbage("count") - before) / 20 < 1.4 * 8 * nets[1]:size())
  end)
end)
