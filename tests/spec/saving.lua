local helper = require("helper")
local lectern = require("lectern")

local bits, refuses = helper.bits, helper.refuses

local function reloaded(object)
  local path = helper.folder() .. "/saved.json"
  object:save(path)
  return lectern.load(path), helper.read(path)
end

describe("a saved network", function()
  it("is exact to the bit", function()
    for _, precision in ipairs { "double", "single" } do
      for _, bias in ipairs { true, false } do
        local net = lectern.network {
          layers = { 30, 2, 3 },
          activation = "erf",
          output = "relu",
          bias = bias,
          precision = precision,
          init = { normal = 1 },
        }
        net:set_weights(2, { { -0.0, 1e-310 }, { 2 ^ 63, 1 / 3 }, { -1e38, 5 } })
        local back = reloaded(net)
        assert.same({ tostring(net), bits(net) }, { tostring(back), bits(back) })
      end
    end
  end)

  it("has the documented layout", function()
    local content = [=[{"format": "lectern", "version": 1, "kind": "network", "network": {"layers": [2, 1],
      "activation": "tanh", "output": "linear", "bias": true, "precision": "double",
      "parameters": [{"weights": [[0.5, -2]], "biases": [1e-1]}]}}]=]
    local net = lectern.load(helper.file(content))
    assert.same({ -0.9 }, net:forward { 2, 1 })
    local decode = require("dkjson").decode
    assert.same(decode(content), (decode((select(2, reloaded(net))))))
  end)

  it("is refused when cut short, foreign, newer or damaged", function()
    local _, content = reloaded(lectern.network { layers = { 2, 2, 1 } })
    for length = 0, #content - 2, 7 do
      refuses(
        length < 23 and "is not a network" or "cut short",
        lectern.load,
        helper.file(content:sub(1, length))
      )
    end
    for _, foreign in ipairs { "os.exit(3)", '{"weights": [1]}', "[1, 2]", "FANN_FLO_2.1\n", ("["):rep(300000) } do
      refuses("is not a network, trainer or model", lectern.load, helper.file(foreign))
    end
    refuses("from a newer Lectern", lectern.load, helper.file((content:gsub('"version": 1', '"version": 2'))))
    refuses(
      "is damaged: a layer's weights must be a list of 9000",
      lectern.load,
      helper.file((content:gsub("%[2, 2, 1%]", "[2, 9000, 1]")))
    )
    refuses(
      'is damaged: network: activation cannot be "cosh"',
      lectern.load,
      helper.file((content:gsub("tanh", "cosh")))
    )
  end)
end)

describe("a saved trainer", function()
  for i, options in ipairs {
    { momentum = 0.9, weight_decay = 0.01, rate = { 0.01, 0.02 } },
    { order = "random", precision = "single", momentum = 0.5 },
    { stream = true },
  } do
    it("goes on as if unbroken, case " .. i, function()
      local unbroken, first = helper.trainer(options), helper.trainer(options)
      unbroken:run { updates = 1000 }
      first:run { updates = 333 }
      local second = reloaded(first)
      assert.same({ 1000 }, second:run({ updates = 667 }):column("updates"))
      assert.equal(bits(unbroken.network), bits(second.network))
      assert.equal(tostring(unbroken), tostring(second))
    end)
  end

  it("takes nothing from the root stream when it is loaded", function()
    local trainer = helper.trainer { stream = true }
    lectern.seed(1)
    local expected = lectern.rng():uniform()
    lectern.seed(1)
    reloaded(trainer)
    assert.equal(expected, lectern.rng():uniform())
  end)
end)
