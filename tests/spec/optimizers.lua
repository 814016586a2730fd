-- Batches, optimisers, schedules and dropout.
local core = require("lectern.core")
local helper = require("helper")
local lectern = require("lectern")
local lists = require("lectern.base.lists")

local assert_near, bits, contains, refuses = helper.arrays_near, helper.bits, helper.contains, helper.refuses

local function wave(count, frequency)
  return lists.map(lectern.range(1, count), function(i) return math.sin(frequency * i) end)
end

describe("fifty steps agree with PyTorch's:", function()
  local expected = dofile(helper.source .. "/tests/pytorch/expected.lua")
  local numbers, inputs, targets = wave(30, 0.7), {}, {}
  for row, value in ipairs(wave(10, 2.9)) do
    inputs[row] = table.move(numbers, 3 * row - 2, 3 * row, 1, {})
    targets[row] = { (value + 1) / 2, 1 - (value + 1) / 2 }
  end
  for name, options in pairs {
    sgd = { rate = 0.1, batch = 4 },
    momentum = { rate = 0.05, batch = 4, momentum = 0.9, weight_decay = 0.01 },
    adam = { optimizer = "adam", rate = 0.01, batch = 4 },
    adam_online = { optimizer = "adam", rate = 0.01 },
    adam_cosine = {
      optimizer = { "adam", beta1 = 0.8, beta2 = 0.95, epsilon = 1e-6 },
      rate = 0.02,
      batch = "full",
      loss = "cross_entropy",
      weight_decay = 0.1,
      schedule = { "cosine", updates = 60 },
    },
    rprop = { optimizer = "rprop", rate = 0.01 },
    rprop_bounded = {
      optimizer = { "rprop", shrink = 0.4, grow = 1.5, min_step = 0.002, max_step = 0.03 },
      rate = 0.01,
    },
  } do
    it(name, function()
      local net = lectern.network { layers = { 3, 4, 2 }, output = options.loss and "softmax" or "linear" }
      net:set_parameters(wave(26, 1.3))
      local data = lectern.dataset { inputs = inputs, targets = targets }
      lectern
        .trainer(lists.merge(options, { network = net, data = data, order = "fixed" }))
        :run { updates = 50 }
      assert_near(expected[name], net:parameters(), 1e-10)
    end)
  end
end)

describe("the gradient on a dataset matches finite differences", function()
  local function check(options, loss, target_of, tolerance)
    local net =
      lectern.network(lists.merge({ layers = { 3, 5, 4, 2 }, init = { normal = 0.5 }, seed = 1 }, options))
    local inputs, targets = lectern.rng(2):array(21, 3), {}
    for row = 1, #inputs do
      targets[row] = target_of(inputs[row][1] > 0)
    end
    local data = lectern.dataset { inputs = inputs, targets = targets }
    local PENALTIES = {
      squared = function(z, y) return (z - y) ^ 2 / 2 end,
      absolute = function(z, y) return math.abs(z - y) end,
      hinge = function(z, y) return math.max(0, 1 - z * y) end,
      cross_entropy = function(z, y)
        return -y * math.log(z) - (net.output == "softmax" and 0 or (1 - y) * math.log(1 - z))
      end,
    }
    local gradient, start = net:gradient(data, loss), net:parameters():totable()
    local function mean_loss(i, shift)
      local moved, sum = lists.join(start), 0
      moved[i] = moved[i] + shift
      net:set_parameters(moved)
      for row, outputs in ipairs(net:predict(data)) do
        sum = sum
          + PENALTIES[loss](outputs[1], targets[row][1])
          + PENALTIES[loss](outputs[2], targets[row][2])
      end
      return sum / #data
    end
    assert.equal(net:size(), #gradient)
    for i = 1, #start do
      assert.near((mean_loss(i, 1e-6) - mean_loss(i, -1e-6)) / 2e-6, gradient[i], tolerance or 1e-7)
    end
  end
  local function shares(class) return class and { 0.9, 0.1 } or { 0, 1 } end
  local function signs(class) return class and { 1, -1 } or { -1, 1 } end

  for _, name in ipairs(lists.keys(core.activations)) do
    if name ~= "softmax" and name ~= "sign" then
      local activation = name == "polynomial" and { polynomial = { 0.1, -0.5, 0.3, 0.2 } } or name
      it("with " .. name .. " units", function()
        check({ activation = { activation, "tanh" } }, "squared", shares)
        check({ output = activation }, "absolute", shares, 1e-6)
      end)
    end
  end

  it("with each loss", function()
    check({ output = "softmax" }, "cross_entropy", shares)
    check({ output = "softmax" }, "squared", shares)
    check({ output = "softmax" }, "absolute", shares)
    check({ output = "logistic", bias = false }, "cross_entropy", shares)
    check({}, "hinge", signs)
    check({ output = "tanh" }, "hinge", signs)
  end)
end)

local WAYS = {
  ["batches with momentum"] = { batch = 8, momentum = 0.9, weight_decay = 0.01 },
  ["batches drawn at random"] = { batch = 20, order = "random" },
  ["batches from a stream"] = { batch = 100, stream = true, precision = "single" },
  ["a list of dropouts that are all 0"] = { dropout = { 0 } },
  ["online steps on a schedule"] = { schedule = { "linear", updates = 70, warmup = 9 }, weight_decay = 0.1 },
  ["online steps with dropout"] = { dropout = 0.3 },
  ["adam"] = { optimizer = "adam", batch = 5, rate = { 0.01, 0.02 }, weight_decay = 0.1 },
  ["adam with all else"] = {
    optimizer = { "adam", beta2 = 0.9 },
    batch = 20,
    dropout = 0.2,
    loss = "absolute",
    schedule = { "cosine", updates = 90, warmup = 5 },
    precision = "single",
  },
  ["rprop"] = { optimizer = "rprop", rate = 0.01 },
}

for name, options in pairs(WAYS) do
  describe("training by " .. name, function()
    local whole = helper.trainer(options)
    local test = lectern.teacher({ layers = { 4, 3, 2 }, seed = 1 }):sample(200)
    local before = whole.network:error(test)
    whole:run { updates = 60 }

    it("lowers the error", function() assert.is_true(whole.network:error(test) < 0.9 * before) end)

    it("gives the same bits when it is cut, watched, saved and loaded", function()
      local trainer, path = helper.trainer(options), helper.folder() .. "/trainer.json"
      trainer:step()
      trainer:run { updates = 22, every = 3, watch = { test = test } }
      trainer:save(path)
      trainer = lectern.load(path)
      for _ = 1, 37 do
        trainer:step()
      end
      assert.equal(bits(whole.network), bits(trainer.network))
    end)

    it("is put back by a rule, with all that the optimiser keeps", function()
      local function kept(trainer)
        local state = core.get_state(trainer)
        state.updates = nil
        return require("lectern.sweep.values").pack(state) .. bits(trainer.network)
      end
      local trainer, short = helper.trainer(options), helper.trainer(options)
      short:run { updates = 10 }
      trainer:run {
        updates = 30,
        every = 5,
        stop = function(now, run)
          if now.updates == 10 then
            run:keep()
          end
        end,
      }
      assert.equal(kept(short), kept(trainer))
    end)
  end)
end

describe("a batch", function()
  it("makes an epoch of so many updates, the last of them short", function()
    local trainer = helper.trainer { batch = 10 }
    local history = trainer:run { epochs = 2, watch = { train = trainer.data } }
    assert.same({ { 4, 8 }, { 1, 2 } }, { history:column("updates"), history:column("epoch") })
    assert.equal(3, helper.trainer({ batch = 500 }):run({ epochs = 3 })[1].updates)
  end)

  it(
    "is not drawn at random if it is the full one",
    function()
      helper.refuses(
        "a full batch has each row once",
        helper.trainer,
        { optimizer = "rprop", order = "random" }
      )
    end
  )

  -- At so small a rate, a step is the rate times the gradient at the start.
  for name, options in pairs {
    stream = { stream = true },
    ["random order"] = { order = "random" },
    shuffle = {},
  } do
    it("takes the examples that online steps would, in a " .. name, function()
      local size = name == "shuffle" and 12 or 37
      local count = name == "shuffle" and 3 or 30
      local start = helper.trainer().network:parameters()
      local online = helper.trainer(lists.merge(options, { rate = 1e-10 }))
      local batched = helper.trainer(lists.merge(options, { rate = 1e-10 * size, batch = size }))
      online:run { updates = size * count }
      batched:run { updates = count }
      local change = online.network:parameters() - start
      assert.is_true((batched.network:parameters() - start - change):norm() < 1e-5 * change:norm())
    end)
  end

  it("leaves a frozen layer alone", function()
    for _, rate in ipairs { { 0, 0.01 }, { 0.01, 0 } } do
      local trainer = helper.trainer { optimizer = "adam", batch = 16, rate = rate, weight_decay = 1 }
      local net = trainer.network:clone()
      trainer:run { updates = 5 }
      for l = 1, 2 do
        assert.equal(rate[l] == 0, net:weights(l)[2][2] == trainer.network:weights(l)[2][2])
        assert.equal(rate[l] == 0, net:biases(l)[2] == trainer.network:biases(l)[2])
      end
    end
  end)

  it("that overflows or explodes has diverged", function()
    assert.equal(
      "diverged",
      select(
        2,
        helper.quietly(function() return helper.trainer({ batch = 16, rate = 90 }):run { epochs = 900 } end)
      )
    )
    assert.equal(
      "diverged",
      select(
        2,
        helper.quietly(function() return helper.trainer({ batch = 16, rate = 9 }):run { epochs = 5 } end)
      )
    )
  end)
end)

describe("dropout", function()
  -- Every hidden unit gives 1, so the step of its outgoing weight is its mean factor over the batch.
  local function mean_factors(batch, seed)
    local net = lectern.network { layers = { 1, 2000, 1 }, activation = "linear", init = { uniform = 0 } }
    net:set_biases(1, lists.map(net:biases(1), function() return 1 end))
    local data =
      lectern.dataset { inputs = lectern.rng(1):array(batch), targets = lectern.rng(1):array(batch) * 0 + 1 }
    lectern.trainer({ network = net, data = data, rate = 1, batch = batch, dropout = 0.2, seed = seed }):step()
    return lectern.array(net:weights(2)[1])
  end

  it("drops its share of the units, and scales the others up", function()
    local counts = { [0] = 0, [1.25] = 0 }
    for _, factor in ipairs(mean_factors(1, 1)) do
      counts[factor] = counts[factor] + 1
    end
    assert.near(400, counts[0], 70)
    assert.is_true((mean_factors(1, 1) - mean_factors(1, 2)):norm() > 10)
  end)

  it("drops other units for each example", function()
    for _, batch in ipairs { 2, 5, 40, 150 } do
      local factors = mean_factors(batch, 1)
      assert.near(1, factors:mean(), 0.04)
      helper.relatively_near(0.25 / batch, ((factors - 1) ^ 2):mean(), 0.15)
    end
  end)
end)

describe("a large run", function()
  local SCRIPT = [[
    local function train()
      local teacher = lectern.teacher { layers = { 50, 3 }, seed = 1 }
      local net = lectern.network { layers = { 50, 300, 150, 3 }, seed = 2 }
      lectern.trainer { network = net, data = teacher:sample(1100), optimizer = "adam", rate = 0.001, batch = 707,
        dropout = 0.1, seed = 3 }:run { updates = 4 }
      return require("lectern.core").digest(net:parameters())
    end
    local own = train()
    local threads = #require("lectern.core").list_folder("/proc/self/task")
    local forked = lectern.sweep { repeats = 2, run = function() return { own = train() } end }
    print(own, threads, forked[1].own == forked[2].own, train() == own)]]

  it("has the same bits on any number of threads, and a later fork is safe", function()
    local digest = helper.output({ "--workers", "1", "-e", SCRIPT }):match("^(%x+)\t1\ttrue\ttrue\n$")
    for _, threads in ipairs { 2, 5 } do
      local output = helper.output { "--workers", tostring(threads), "-e", SCRIPT }
      assert.equal(("%s\t%d\ttrue\ttrue\n"):format(digest, threads), output)
    end
  end)

  it("answers Ctrl-C inside a batch, with the weights as they were", function()
    local script = [[
      local net = lectern.network { layers = { 100, 500, 500, 1 } }
      local trainer = lectern.trainer { network = net, data = lectern.teacher { layers = { 100, 1 } }, rate = 0.1, batch = 1e8 }
      local before = net:parameters()
      io.open("ready", "w"):close()
      print(select(2, pcall(trainer.step, trainer)), trainer.updates, (net:parameters() - before):norm())]]
    local folder = helper.folder()
    local child <close>, id = helper.start({ "-e", script }, { folder = folder })
    helper.eventually(function() return helper.read(folder .. "/ready") end)
    helper.sleep(0.1)
    helper.signal(id, "INT")
    contains(table.concat((child:exchange(""))), "interrupted\t0\t0.0")
  end)
end)

describe("a printed trainer", function()
  it("shows how it trains, and no order for a full batch", function()
    local schedule = { "linear", updates = 9 }
    local trainer =
      helper.trainer { batch = 1e6, rate = 0.1, loss = "absolute", dropout = 0.5, schedule = schedule }
    contains(
      tostring(trainer),
      "rows in full batches with the absolute loss at rate 0.1 on a schedule with dropout 0.5,"
    )
  end)
end)

describe("a trainer says what would work in place of", function()
  for words, options in pairs {
    ["adam has beta1 instead"] = { optimizer = "adam", momentum = 0.9 },
    ["takes no schedule; sgd and adam do"] = { optimizer = "rprop", schedule = { "linear", updates = 9 } },
    ["give batch a count"] = { batch = "full", stream = true },
    ['did you mean "adam"'] = { optimizer = "adma" },
    ['did you mean "beta2"'] = { optimizer = { "adam", beta_2 = 0.9 } },
    ["beta1 must be from 0 up to but not including 1"] = { optimizer = { "adam", beta1 = 1 } },
    ["sgd has no settings"] = { optimizer = { "sgd", nesterov = true } },
    ["momentum is an option of the trainer"] = { optimizer = { "sgd", momentum = 0.9 } },
    ["weight_decay is an option of the trainer"] = { optimizer = { "adam", weight_decay = 1 } },
    ["from min_step to max_step, 1e-06 to 50, not 100"] = { optimizer = "rprop", rate = 100 },
    ["from min_step to max_step, 1e-06 to 50, not 1e-09"] = { optimizer = "rprop", rate = { 0, 1e-9 } },
    ["one share for each hidden layer, and there are 1"] = { dropout = { 0.1, 0.1 } },
    ["schedule.updates"] = { schedule = { "cosine" } },
    ["with adam, try 0.001"] = { optimizer = "adam", rate = false },
  } do
    it(words, function() refuses(words, helper.trainer, options) end)
  end
end)

describe("Adam's scales for the inputs", function()
  for _, layers in ipairs { { 3, 20, 2 }, { 40, 2 } } do
    it("follow a plain loop over scales and weights: " .. table.concat(layers, "-"), function()
      local RATE, SCALE_RATE, DECAY = 0.01, 0.05, 0.1
      local data = lectern.teacher({ layers = { layers[1], 2 }, seed = 1 }):sample(9)
      local net = lectern.network { layers = layers, seed = 2 }
      local plain, own, scales, moments = net:clone(), net:weights(1), {}, {}
      local function adam(key, slope, step)
        local kept = moments[key] or { 0, 0 }
        moments[key] = { 0.9 * kept[1] + 0.1 * slope, 0.999 * kept[2] + 0.001 * slope ^ 2 }
        return moments[key][1] / (1 - 0.9 ^ step) / (math.sqrt(moments[key][2] / (1 - 0.999 ^ step)) + 1e-8)
      end
      local rates = { RATE, layers[3] and 0 }
      local trainer = lectern.trainer {
        network = net,
        data = data,
        optimizer = { "adam", scale_rate = SCALE_RATE },
        batch = "full",
        rate = rates,
        weight_decay = DECAY,
      }
      for step = 1, 10 do
        local slopes, products = plain:gradient(data), plain:weights(1)
        local biases = plain:biases(1)
        for i = 1, layers[1] do
          local by_scale = 0
          for unit, row in ipairs(own) do
            local slope = slopes[(unit - 1) * layers[1] + i]
            by_scale = by_scale + slope * row[i]
            row[i] = row[i] * (1 - RATE * DECAY) - RATE * adam(unit .. " " .. i, slope, step)
          end
          scales[i] = (scales[i] or 1) - SCALE_RATE * adam(i, by_scale, step)
          for unit, row in ipairs(own) do
            products[unit][i] = row[i] * scales[i]
          end
        end
        for unit = 1, #biases do
          biases[unit] = biases[unit] - RATE * adam(-unit, slopes[#own * layers[1] + unit], step)
        end
        plain:set_weights(1, products)
        plain:set_biases(1, biases)
        trainer = step == 5 and helper.reloaded(trainer) or trainer
        trainer:step()
      end
      assert_near(plain:parameters(), trainer.network:parameters(), 1e-10)
    end)
  end
end)
