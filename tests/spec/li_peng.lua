local helper = require("helper")
local lectern = require("lectern")

local near, refuses = helper.relatively_near, helper.refuses

describe("Table 1 of Li and Peng", function()
  it("has the ρ that its own columns give", function()
    for _, row in ipairs {
      { 6, 0.8870, 43.100, 0.6930, 0.0735, 4.0267 },
      { 8, 0.3859, 252.763, 0.0466, 0.1554, 9.6282 },
      { 12, 0.9280, 104.000, 0.2820, 0.0711, 3.0706 },
      { 8, 0.9217, 200.216, 0.3112, 0.0797, 9.9295 },
      { 4, 0.8968, 60.234, 0.6336, 0.1018, 9.7529 },
      { 11, 0.3460, 86.300, 0.0327, 0.1420, 1.9254 },
      { 12, 0.8280, 25.500, 0.1490, 0.0440, 0.48173 },
      { 5, 0.8320, 59.900, 0.3620, 0.1490, 7.6293 },
      { 3, 0.7770, 58.500, 0.1180, 0.2080, 6.7682 },
      { 11, 0.9089, 95.107, 0.5443, 0.0930, 4.9129 },
    } do
      near(
        row[6] * 1e-5,
        lectern.rho { h = row[1], R = row[2], dW = -row[3] * 1e-5, M = row[4], N = row[5] },
        3e-5
      )
    end
  end)

  it("has zones that begin at their bounds", function()
    for rho, zone in pairs {
      [5e-4] = "none",
      [4.9e-4] = "possible",
      [1e-4] = "possible",
      [9e-5] = "probable",
      [1e-5] = "probable",
      [9e-6] = "certain",
    } do
      assert.equal(zone, lectern.zone(rho))
    end
  end)
end)

describe("the worked example", function()
  local EXPECTED = {
    {
      S = 0.446825122128507,
      M = 0.559566410042786,
      N = 0.363335148380314,
      dy = 0.255471664291321,
      dW = 0.0153922615816884,
      rho = 0.00888023601657693,
      p = 0.00624395598545278,
    },
    {
      S = 0.453470649813192,
      M = 0.547516977628754,
      N = 0.360698440935368,
      dy = 0.248275395132864,
      dW = 0.014762987657605,
      rho = 0.00837594657904134,
      p = 0.00576531864437937,
    },
  }
  -- Equation 1 is 2 ΔW₁ Δy log₂(1 + M/N) / n. The unsigned ΔW is from the example's weights.
  EXPECTED[1].p1 = 0.00341256106425369 * 0.255471664291321 * 1.34487583437567
  EXPECTED[1].dW_unsigned = (
    math.abs(0.30324983379985 * 0.481447747881759 - 0.15)
    + math.abs(0.100381144165286 * 0.481447747881759 - 0.05)
    + math.abs(0.20320719004208 * 0.418416311445049 - 0.08)
    + math.abs(0.400253740866302 * 0.418416311445049 - 0.16)
  ) / (2 * 0.221706280532127)

  local function start()
    local raw =
      lectern.dataset { inputs = { { 1, 10 }, { 2, 30 }, { 4, 20 }, { 5, 50 } }, targets = { 2, 6, 12, 7 } }
    local scaler = lectern.scaler(raw)
    local net = lectern.network { layers = { 2, 2, 1 }, activation = "logistic", output = "logistic" }
    net:set_weights(1, { { 0.3, -0.1 }, { -0.2, 0.4 } })
    net:set_biases(1, { 0.1, -0.3 })
    net:set_weights(2, { { 0.5, -0.4 } })
    net:set_biases(2, { 0.2 })
    local train, held_out =
      scaler:apply(raw),
      scaler:apply(lectern.dataset { inputs = { { 3, 40 }, { 2, 20 } }, targets = { 8, 4 } })
    return lectern.trainer { network = net, data = train, rate = 0.5, order = "fixed" },
      lectern.rho_monitor(net, train, held_out)
  end

  local function check(epoch, reading)
    for name, value in pairs(EXPECTED[epoch]) do
      near(value, reading[name], 1e-11)
    end
    near(0.846969028412802, reading.R, 1e-11)
    assert.equal("none", reading.zone)
  end

  it("is what a monitor reads", function()
    local trainer, monitor = start()
    for epoch = 1, 2 do
      trainer:run { epochs = 1 }
      check(epoch, monitor:update())
    end
    near(-0.206909772959017, trainer.network:weights(1)[2][1], 1e-11)
    near(0.127421866087236, trainer.network:biases(2)[1], 1e-11)
  end)

  it("is what a run records", function()
    local trainer, monitor = start()
    for epoch, row in ipairs(trainer:run { epochs = 2, monitor = monitor }) do
      check(epoch, row)
    end
  end)
end)

describe("R", function()
  local function correlation(inputs, targets)
    return lectern.multiple_correlation(lectern.dataset { inputs = inputs, targets = targets })
  end

  it("is Pearson's for one input, whatever its scale", function()
    for _, scale in ipairs { 1, 1e-200, 1e200 } do
      near(0.8, correlation({ scale, 2 * scale, 3 * scale, 4 * scale }, { 1, 3, 2, 4 }), 1e-14)
    end
  end)

  it("survives collinear and constant inputs, over many blocks of rows", function()
    local rng, plain, padded, targets = lectern.rng(1), {}, {}, {}
    for i = 1, 3000 do
      local a, b = rng:normal(), rng:normal()
      plain[i], padded[i], targets[i] = { a, b }, { 0.1, a, 3 * a - b + 7, b, a }, a + rng:normal()
    end
    local R, rank = correlation(padded, targets)
    near(correlation(plain, targets), R, 1e-12)
    assert.near(math.sqrt(0.5), R, 0.03)
    assert.equal(2, rank)
  end)

  it("is 1 with too few rows, and 0 with no linear trend", function()
    assert.same({ 1, 2 }, { correlation({ { 1, 2, 5, 1 }, { 2, 1, 7, 1 }, { 4, 4, 0, 3 } }, { 3, 1, 9 }) })
    assert.same({ 1, 2 }, { correlation({ { 1, 2 }, { 2, 1 }, { 4, 4 } }, { 3, 1, 9 }) })
    assert.same({ 0, 2 }, { correlation({ { 0, 0 }, { 0, 1 }, { 1, 0 }, { 1, 1 } }, { 0, 1, 1, 0 }) })
    assert.same({ 0, 0 }, { correlation({ 5, 5, 5 }, { 1, 2, 3 }) })
  end)

  it("says when it is undefined", function()
    refuses("the target is constant", correlation, { 1, 2, 3 }, { 0.1, 0.1, 0.1 })
    refuses("name one of y1, y2", correlation, { 1, 2 }, { { 1, 2 }, { 3, 4 } })
  end)
end)

describe("ρ", function()
  local function monitor(layers, inputs, targets)
    return lectern.rho_monitor(
      lectern.network { layers = layers },
      lectern.dataset { inputs = inputs, targets = targets }
    )
  end

  it("says when it is undefined, and what to do", function()
    refuses("run from 0 to 5; use lectern.scaler", monitor, { 1, 2, 1 }, { 1, 2 }, { 0, 5 })
    refuses("this network has 2 and 1; use layers", monitor, { 1, 2, 2, 1 }, { 1, 2 }, { 0, 1 })
    refuses("this network has 1 and 2", monitor, { 1, 2, 2 }, { 1, 2 }, { { 0, 1 }, { 1, 0 } })
    refuses("ρ divides by R, which is 0", monitor, { 1, 2, 1 }, { 1, 2, 3 }, { 1, 0, 1 })
    refuses("undefined for R = 0", lectern.rho, { dW = 1, M = 1, N = 1, R = 0, h = 1 })
    refuses("M must be positive", lectern.rho, { dW = 1, M = -1, N = 1, R = 1, h = 1 })
    local negative = monitor({ 1, 2, 1 }, { 1, 2 }, { 0, 1 })
    negative.network:set_biases(2, { -9 })
    refuses("needs a positive mean output", negative.update, negative)
  end)

  it(
    "is 0 for a perfect fit",
    function() assert.equal(0, lectern.rho { dW = 1, M = 0.5, N = 0, R = 1, h = 1 }) end
  )

  it("has an onset only where the error rises again", function()
    local function onset(...)
      return lectern.onset(
        lectern.dataset({ inputs = lectern.range(1, select("#", ...)), targets = { ... } }):frame(),
        "y"
      )
    end
    assert.equal(2, onset(3, 1, 1.06, 1.01).x)
    assert.is_nil(onset(1, 3, 0.9, 0.94))
  end)
end)

describe("the test functions", function()
  it("have the values of their formulas", function()
    local k = { a = { 1.2, -0.5 }, b = { -1, 1 }, u = { 0.5, 1 }, c = { 0.2, -0.4 }, phi = { 1, 2 } }
    local za, zb = (1.2 * 0.5 - 0.5 * 0.25) / 1.3, -0.25 / math.sqrt(2)
    local expected = {
      linear = 0.475,
      log = 1.2 * math.log(0.5) - 0.5 * math.log(0.25),
      exp = math.exp(2 * za),
      power = 1.2 * 0.5 ^ 2.75 - 0.5 * 0.25 ^ 5,
      trig = 1.2 * math.sin(2) - 0.5 * math.sin(2.75),
      invtrig = 1.2 * math.atan(1.8) - 0.5 * math.atan(6.5),
      hyperbolic = 1.2 * 1.1854652182422676 - 0.5 * 1.9709142303266285,
      powprod = 0.5 * 0.25 ^ 1.5,
      quadratic = 0.7 * 0.125 - 0.05,
      exp_trig = math.exp(zb / 2) * math.sin(3 * za + 1),
      log_tanh = math.log(1 + 1.2 * 0.09 + 0.5 * 0.4225) - 0.3 * 0.3395230986533138,
      peak = math.exp(-1.5 * (1.2 * 0.16 + 0.5 * 0.2025)),
    }
    assert.equal(12, #lectern.functions)
    for name, value in pairs(expected) do
      near(value, lectern.functions[name].value({ 0.5, 0.25 }, k), 1e-14)
    end
  end)

  it("sample within their domains, with noise relative to their spread", function()
    for _, family in ipairs(lectern.functions) do
      local f = family:instance { inputs = 3, relative_noise = 0.25, seed = 1 }
      local data, squares = f:sample(2000), 0
      for row = 1, #data do
        local x, y = data:row(row)
        assert.is_true(x[2] >= family.domain[1] and x[2] <= family.domain[2])
        squares = squares + (y[1] - f:at(x)) ^ 2
      end
      near(
        0.25 * f:sample(2000, { clean = true }):frame():summarize({ of = "y" })[1].sd,
        math.sqrt(squares / #data),
        0.2
      )
    end
  end)

  it("take a user's own", function()
    table.insert(
      lectern.functions,
      lectern.family {
        name = "own",
        value = function(x) return x[1] end,
      }
    )
    finally(function() table.remove(lectern.functions) end)
    local train = lectern.trial({ family = "own" }).train
    assert.same(train:column("x1"), train:column("y"))
  end)
end)

describe("a monitor in a run", function()
  local function trainer(options)
    local trial = lectern.trial { family = "trig", seed = 3 }
    local net = options.linear and lectern.network { layers = trial.network.layers, seed = 1 }
      or trial.network
    return lectern.trainer { network = net, data = trial.train, rate = options.rate or 0.5, order = "fixed" }
  end

  it("leaves a diverging run to diverge at the same update", function()
    local plain, watched = trainer { linear = true, rate = 3 }, trainer { linear = true, rate = 3 }
    local monitor = lectern.rho_monitor(watched.network, watched.data)
    helper.quietly(plain.run, plain, { epochs = 500, every = 1 })
    local _, ending = helper.quietly(watched.run, watched, { epochs = 500, monitor = monitor })
    assert.same({ "diverged", plain.updates }, { ending, watched.updates })
  end)

  it("says why ρ is NaN", function()
    local slow = trainer { linear = true, rate = 1e-6 }
    slow.network:set_biases(2, { -9 })
    local said, history =
      helper.notes(slow.run, slow, { epochs = 2, monitor = lectern.rho_monitor(slow.network, slow.data) })
    helper.contains(said, "M is not positive")
    assert.is_true(history[2].rho ~= history[2].rho)
  end)

  it("stops by ρ at the same epoch when the run is cut", function()
    local whole, cut = trainer {}, trainer {}
    whole:run { epochs = 3000, stop = lectern.stop.li_peng {} }
    cut:run { epochs = 1 }
    cut:run { epochs = 3000, at = lectern.range(0, 3000), stop = lectern.stop.li_peng {} }
    assert.equal(whole.epoch, cut.epoch)
    refuses("measures more often", cut.run, cut, { updates = 99, every = 1, stop = lectern.stop.li_peng {} })
  end)
end)

describe("R of inputs far from zero", function()
  it("sees that Fahrenheit repeats Celsius", function()
    local rng, one, both, targets = lectern.rng(1), {}, {}, {}
    for i = 1, 12 do
      one[i] = 1e5 + rng:normal()
      both[i], targets[i] = { one[i], 1.8 * one[i] + 32 }, one[i] - 1e5 + rng:normal()
    end
    local R, rank = lectern.multiple_correlation(lectern.dataset { inputs = both, targets = targets })
    assert.equal(1, rank)
    near(lectern.multiple_correlation(lectern.dataset { inputs = one, targets = targets }), R, 1e-9)
  end)
end)
