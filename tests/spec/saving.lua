local helper = require("helper")
local lectern = require("lectern")

local bits, refuses = helper.bits, helper.refuses

local reloaded = helper.reloaded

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
    refuses("from a newer Lectern", lectern.load, helper.file((content:gsub('"version": 1', '"version": 3'))))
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

describe("a trainer that is loaded in a cell", function()
  -- What it draws from its own stream, and from its teacher's.
  local function draws(trainer)
    trainer:run { updates = 50 }
    return { weight = trainer.network:weights(1)[1][1], input = trainer.data:sample(1):row(1)[1] }
  end

  local function in_cells(name, get)
    return lectern.sweep { name = name, repeats = 3, run = function(cell) return draws(get(cell.run)) end }
  end

  local function new_trainer() return helper.trainer { stream = true } end

  for _, origin in ipairs { "above the sweep", "in another sweep's cell" } do
    it("draws as one loaded above the sweep does, if it was saved " .. origin, function()
      local path = helper.folder() .. "/trainer.json"
      if origin == "above the sweep" then
        new_trainer():save(path)
      else
        lectern.sweep { name = "first", run = function() new_trainer():save(path) end }
      end
      local above = lectern.load(path)
      local inside = in_cells("second", function() return lectern.load(path) end)
      assert.equal(helper.csv(in_cells("second", function() return above end)), helper.csv(inside))
      assert.is_true(inside[1].weight ~= inside[2].weight and inside[1].input ~= inside[2].input)
    end)
  end

  it("goes on as it would have, if that cell saved it, even in an earlier attempt", function()
    local folder, above = helper.folder(), new_trainer()
    local function used()
      draws(above)
      return above
    end
    for _, get in ipairs { new_trainer, used, function() return above end } do
      local unbroken = helper.csv(in_cells("same", get))
      local broken = in_cells("same", function(run)
        get():save(folder .. "/" .. run)
        return lectern.load(folder .. "/" .. run)
      end)
      assert.equal(unbroken, helper.csv(broken))
      assert.equal(
        unbroken,
        helper.csv(in_cells("same", function(run) return lectern.load(folder .. "/" .. run) end))
      )
    end
  end)
end)
