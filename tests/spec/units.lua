-- The kinds of unit, class labels, orthogonal weights and flat parameters.
local helper = require("helper")
local lectern = require("lectern")
local values = require("lectern.sweep.values")

local refuses = helper.refuses
local CUBIC = { polynomial = { 0.1, 1, 0, -0.25 } }

local function mixed(precision)
  return lectern.network {
    layers = { 3, 4, 5, 4, 3 },
    activation = { "gelu", CUBIC, "sin" },
    output = "softmax",
    init = { normal = 0.5 },
    precision = precision,
    seed = 1,
  }
end

local function saved_text(object)
  local path = helper.folder() .. "/saved.json"
  object:save(path)
  return helper.read(path), path
end

describe("activations", function()
  it("go to their own layers", function()
    local net = lectern.network {
      layers = { 1, 1, 1, 1 },
      activation = { "square", CUBIC },
      output = { polynomial = { 1, 2 } },
      bias = false,
    }
    net:set_parameters { 2, 0.5, 1 }
    assert.near(1 + 2 * (0.1 + 2 - 0.25 * 8), net:forward({ 1 })[1], 1e-15)
    assert.near(1.2, net:predict({ { 1 } })[1][1], 1e-15)
    assert.same({ "square", CUBIC }, net.activation)
    helper.contains(
      tostring(net),
      "square then polynomial {0.1, 1, 0, -0.25} hidden, polynomial {1, 2} output"
    )
  end)

  it("show as one where all agree", function()
    local function shown(activation)
      return lectern.network({ layers = { 1, 2, 2, 1 }, activation = activation }).activation
    end
    assert.equal("silu", shown { "silu", "silu" })
    assert.same(CUBIC, shown { CUBIC, CUBIC })
    assert.same({ CUBIC, { polynomial = { 0, 1, 0, 1 } } }, shown { CUBIC, { polynomial = { 0, 1, 0, 1 } } })
  end)

  it("are refused where they make no sense", function()
    local function refused(words, options)
      options.layers = options.layers or { 2, 3, 1 }
      refuses(words, lectern.network, options)
    end
    refused("only for the output", { activation = "softmax" })
    refused('activation[1] cannot be "sign"', { activation = { "sign" } })
    refused("2 or more", { output = "softmax" })
    refused("lists 2, but the network has 1 hidden layer", { activation = { "relu", "tanh" } })
    refused("the network has none", { layers = { 2, 1 }, activation = CUBIC })
    refused("needs the coefficients", { activation = "polynomial" })
    refused("must be a name or", { activation = {} })
    refused("polynomial[2] must be a finite number", { activation = { polynomial = { 1, 0 / 0 } } })
    refused("too large for single", { activation = { polynomial = { 1e60 } }, precision = "single" })
    refused("degree of at most 20", { activation = { polynomial = lectern.range(1, 22) } })
  end)

  it("give probabilities under softmax, however large the summed inputs", function()
    local net = lectern.network { layers = { 1, 3 }, output = "softmax", bias = false }
    net:set_parameters { 1000, 1000 + math.log(3), -1e6 }
    for _, z in ipairs { net:forward { 1 }, net:predict({ { 1 } })[1] } do
      assert.near(0, (lectern.array(z) - lectern.array { 0.25, 0.75, 0 }):norm(), 1e-12)
    end
  end)

  it("give no zero as a sign, and no gradient", function()
    local net = lectern.network { layers = { 1, 1 }, output = "sign", bias = false }
    net:set_parameters { 1 }
    assert.same({ { -1 }, { 1 }, { 1 } }, net:predict { { -1e-300 }, { 0 }, { 5 } })
    refuses('output = "linear"', net.gradient, net, { 1 }, { 1 })
    refuses("has no gradient", net.backprop, net, { 1 }, { 1 }, 0.1)
    local data = lectern.dataset { inputs = { { 1 } }, targets = { 1 } }
    refuses("has no gradient", lectern.trainer, { network = net, data = data, rate = 0.1 })
  end)

  it("say how to give softmax a target for each class", function()
    local path = helper.file("x,class\n0.5,1\n0.1,3\n0.7,2\n", "classes.csv")
    local options = { network = lectern.network { layers = { 1, 3 }, output = "softmax" }, rate = 0.1 }
    options.data = lectern.read(path)
    refuses('{target = "class", one_hot = "class"}', lectern.trainer, options)
    options.data = lectern.read(path, { target = "class", one_hot = "class" })
    assert.same({ 0, 0, 1 }, lectern.trainer(options).data:targets()[2]:totable())
  end)

  it("survive a clone, a file, a cell's pipe and the store", function()
    local net = mixed("single")
    local sweep = { store = helper.folder() .. "/nets.db", grid = { k = { 1 } } }
    sweep.run = function() return { net = mixed("single") } end
    local copies = {
      net:clone(),
      lectern.load((select(2, saved_text(net)))),
      helper.quietly(lectern.sweep, sweep)[1].net,
      helper.quietly(lectern.sweep, sweep)[1].net,
    }
    collectgarbage()
    assert.equal(4, #copies)
    for _, copy in ipairs(copies) do
      assert.equal(values.pack(net), values.pack(copy))
      assert.same(net:forward { 1, 2, 3 }, copy:forward { 1, 2, 3 })
    end
  end)

  it("take version 2 of the file only if version 1 lacks them", function()
    local function version(activation, output)
      local net = lectern.network { layers = { 1, 2, 2, 1 }, activation = activation, output = output }
      return tonumber(saved_text(net):match('"version": *(%d+)'))
    end
    assert.equal(1, version("relu", "erf"))
    assert.equal(2, version("softsign"))
    assert.equal(2, version { "relu", "tanh" })
    assert.equal(2, version("tanh", CUBIC))
  end)
end)

describe("match_units", function()
  local match = lectern.theory.match_units
  local function network(activation, output)
    return lectern.network {
      layers = { 3, 2, 3 },
      activation = activation,
      output = output,
      init = { normal = 1 },
    }
  end

  it("refuses units whose weights their function does not fix", function()
    for _, activation in ipairs { "square", "sin", CUBIC } do
      refuses("quite different weights", match, network(activation), network(activation))
    end
    local distance = match(network("tanh", CUBIC), network("tanh", CUBIC)).distance
    assert.is_true(distance ~= distance)
  end)

  it("knows that two gelu units may both turn round if their linear terms cancel", function()
    for _, activation in ipairs { "softplus", "silu", "gelu" } do
      local teacher = lectern.network { layers = { 1, 2, 1 }, activation = activation, bias = false }
      local student = teacher:clone()
      teacher:set_parameters { 1, 2, 2, -1 }
      student:set_parameters { -1, -2, 2, -1 }
      assert.near(teacher:forward({ 0.7 })[1], student:forward({ 0.7 })[1], 1e-14)
      assert.near(0, match(student, teacher).distance, 1e-7)
      student:set_parameters { -1, 2, 2, -1 }
      assert.is_true(match(student, teacher).distance > 0.1)
    end
  end)

  it("ignores what softmax ignores", function()
    local teacher = network("tanh", "softmax")
    local student = teacher:clone()
    student:set_weights(2, lectern.array(teacher:weights(2)) + lectern.array { 3, -1 })
    student:set_biases(2, lectern.array(teacher:biases(2)) + 2)
    assert.near(0, match(student, teacher).distance, 1e-7)
  end)
end)

describe("a teacher's flip", function()
  local ROWS = 20000
  local function teacher(output, flip)
    return lectern.teacher { layers = { 4, 3 }, output = output, flip = flip, seed = 1 }
  end
  local function targets(output, flip) return teacher(output, flip):sample(ROWS):targets() end

  it("spoils that share of the signs, and leaves the inputs alone", function()
    local clean = targets("sign")
    assert.equal(0, (targets("sign", 0) - clean):norm())
    assert.equal(0, (targets("sign", 1) + clean):norm())
    assert.near(0.2, (1 - (targets("sign", 0.2) * clean):mean()) / 2, 0.007)
    assert.near(0.1, (1 - (targets("sign", 0.2) * targets("sign", 0.3)):mean()) / 2, 0.007)
    assert.equal(0, (teacher("sign", 0.2):sample(9):inputs() - teacher("sign"):sample(9):inputs()):norm())
  end)

  it(
    "makes logistic outputs 0 or 1",
    function() assert.equal(0, (2 * targets("logistic", 0.2) - 1 - targets("sign", 0.2)):norm()) end
  )

  it("makes softmax outputs one-hot, and a wrong label any other class", function()
    local chances, clean = targets("softmax"):totable(), targets("softmax", 0)
    for row = 1, 100 do
      assert.equal(math.max(table.unpack(chances[row])), clean[row]:dot(chances[row]))
    end
    local confusion = clean:transpose():dot(targets("softmax", 0.3))
    assert.equal(ROWS, confusion:sum())
    for right = 1, 3 do
      for given = 1, 3 do
        assert.near(right == given and 0.7 or 0.15, confusion[right][given] / confusion[right]:sum(), 0.025)
      end
    end
  end)

  it("reaches a stream, and survives saving", function()
    local function trainer(flip)
      local net = lectern.network { layers = { 4, 3 }, seed = 2 }
      return lectern.trainer { network = net, data = teacher("sign", flip), rate = 0.01, seed = 3 }
    end
    local right, wrong = trainer(0), trainer(1)
    local loaded = lectern.load((select(2, saved_text(wrong))))
    for _, each in ipairs { right, wrong, loaded } do
      each:run { updates = 3000 }
    end
    assert.near(0, (right.network:parameters() + wrong.network:parameters()):norm(), 1e-6)
    assert.equal(helper.bits(wrong.network), helper.bits(loaded.network))
  end)

  it("needs classes and a share", function()
    refuses("tanh outputs have no class labels", teacher, "tanh", 0.1)
    refuses("flip must be a share from 0 to 1, not 10", teacher, "sign", 10)
  end)
end)

describe("orthogonal weights", function()
  local function network(inputs, units, seed)
    return lectern.network { layers = { inputs, units }, init = { orthogonal = 2 }, seed = seed }
  end

  it("have orthogonal rows or columns of the gain's length, and no biases", function()
    for _, shape in ipairs { { 1, 1 }, { 30, 19 }, { 9, 40 }, { 17, 17 } } do
      local net = network(shape[1], shape[2])
      local w = lectern.array(net:weights(1))
      if shape[2] > shape[1] then
        w = w:transpose()
      end
      for i, row in ipairs(w:dot(w:transpose()):totable()) do
        for j, product in ipairs(row) do
          assert.near(i == j and 4 or 0, product, 1e-13)
        end
      end
      assert.equal(0, lectern.array(net:biases(1)):norm())
    end
  end)

  it("favour no direction", function()
    local draws = {} -- in three dimensions each weight is uniform between minus the gain and the gain
    for seed = 1, 3000 do
      draws[seed] = { table.unpack(network(3, 3, seed):parameters():totable(), 1, 9) }
    end
    local w = lectern.array(draws) / 2
    for power, moment in ipairs { 0, 1 / 3, 0, 1 / 5 } do
      for _, mean in ipairs((w ^ power):mean(1):totable()) do
        assert.near(moment, mean, 0.04)
      end
    end
  end)
end)

describe("flat parameters", function()
  it("go layer by layer, the weights and then the biases", function()
    local net = lectern.network { layers = { 2, 2, 1 }, precision = "single" }
    net:set_parameters(lectern.array(lectern.range(1, 9)))
    assert.same({ { 1, 2 }, { 3, 4 } }, net:weights(1))
    assert.same({ { 5, 6 }, { { 7, 8 } }, { 9 } }, { net:biases(1), net:weights(2), net:biases(2) })
    assert.same(lectern.range(1, 9), net:parameters():totable())
  end)

  it("are all set or none", function()
    local net = lectern.network { layers = { 1, 1, 1 }, bias = false, precision = "single" }
    local before = helper.bits(net)
    refuses("the parameters", net.set_parameters, net, { 1, 2, 3 })
    refuses("parameters[2]", net.set_parameters, net, { 1, 1e60 })
    assert.equal(before, helper.bits(net))
  end)
end)
