-- Runs whose error explodes without overflowing.
local helper = require("helper")
local lectern = require("lectern")

local function ending_of(trainer, options) return select(2, helper.quietly(trainer.run, trainer, options)) end

-- One weight w on the example 1 → target. An update multiplies the error by 1 − rate.
local function scalar(rate, options)
  options = options or {}
  local net = lectern.network { layers = { 1, 1 }, bias = false }
  net:set_weights(1, { { options.w or 0 } })
  local data = lectern.dataset { inputs = { 1 }, targets = { options.target or 1 } }
  return lectern.trainer { network = net, data = data, rate = rate, divergence_bound = options.bound }
end

describe("an exploded run", function()
  for _, stream in ipairs { false, true } do
    it("has diverged, however it is watched or cut, on a " .. (stream and "stream" or "dataset"), function()
      local function new() return helper.trainer { rate = 1, stream = stream or nil } end
      local test = lectern.teacher({ layers = { 4, 2 }, seed = 1 }):sample(20)
      local stepped = new()
      repeat
        stepped:step()
      until stepped.network:error(test) > 1e17
      local updates = stepped.updates
      assert.equal("diverged", ending_of(stepped, { updates = 0 }))

      local plain, watched, cut = new(), new(), new()
      assert.equal("diverged", ending_of(plain, { updates = updates }))
      local notes, history =
        helper.notes(watched.run, watched, { updates = updates, every = 1, watch = { test = test } })
      helper.contains(notes, ("diverged at update %d, where its RMS error of"):format(updates))
      assert.equal(updates, #history)
      assert.is_true(history[updates].test ~= history[updates].test)
      helper.quietly(cut.run, cut, { updates = updates - 1 })
      cut = helper.reloaded(cut)
      assert.equal("diverged", ending_of(cut, { updates = 1 }))
      assert.equal("diverged", ending_of(helper.reloaded(cut), { updates = 0 }))
      for _, trainer in ipairs { plain, watched, cut } do
        assert.equal(helper.bits(stepped.network), helper.bits(trainer.network))
      end
    end)
  end

  it("is judged against the targets, the first error and the trainer's bound", function()
    local function last_finished(options)
      local trainer = scalar(3, options) -- the error doubles
      while ending_of(trainer, { updates = 1 }) == "finished" do
        trainer = helper.reloaded(trainer)
      end
      return trainer.updates - 1
    end
    assert.equal(9, last_finished {})
    assert.equal(9, last_finished { target = 1e9 })
    assert.equal(9, last_finished { target = 1e-9 })
    assert.equal(9, last_finished { w = 1e6 })
    assert.equal(19, last_finished { w = 1 + 2 ^ -10 })
    assert.equal(3, last_finished { bound = 10 })
    assert.equal(66, last_finished { bound = 1e20 })
    helper.refuses("divergence_bound must be 1 or more", scalar, 1, { bound = 0.5 })
  end)

  it("is seen in a classifier's cross-entropy, though its probabilities are bounded", function()
    local data = lectern.teacher({ layers = { 4, 3 }, output = "softmax", flip = 0.1, seed = 1 }):sample(40)
    for rate, expected in pairs { [0.05] = "finished", [5] = "diverged" } do
      local net = lectern.network { layers = { 4, 6, 3 }, activation = "relu", output = "softmax", seed = 2 }
      local trainer =
        lectern.trainer { network = net, data = data, rate = rate, loss = "cross_entropy", seed = 1 }
      assert.equal(expected, ending_of(trainer, { epochs = 3 }))
      assert.equal(expected == "diverged", net:error(data, "cross_entropy") > 1e6)
    end
  end)

  it("is seen where only one example in many shows it", function()
    local inputs, targets = {}, {}
    for i = 1, 100 do
      inputs[i], targets[i] = i < 100 and { 1, 0 } or { 0, 10 }, 1
    end
    local net = lectern.network { layers = { 2, 1 }, bias = false, seed = 1 }
    local data = lectern.dataset { inputs = inputs, targets = targets }
    assert.equal(
      "diverged",
      ending_of(lectern.trainer { network = net, data = data, rate = 0.1 }, { epochs = 18 })
    )
  end)

  it("has diverged also when a rule stops it, as its replay says too", function()
    local trainer, rule = scalar(101), lectern.stop.patience { epochs = 4 }
    local history, ending =
      helper.quietly(trainer.run, trainer, { epochs = 50, watch = { test = trainer.data }, stop = rule })
    assert.same({ 5, "diverged", 100 }, { #history, ending, trainer.network:error(trainer.data) })
    local chosen, last, why = lectern.stop.replay(rule, history)
    assert.same({ 1, 5, "diverged" }, { chosen.epoch, last.epoch, why })
  end)

  it("marks its cell, unless it goes on and recovers", function()
    local results = helper.quietly(lectern.sweep, {
      grid = { recover = { false, true } },
      run = function(cell)
        local trainer = scalar(3)
        trainer:run { updates = 20 }
        trainer:set_rate(cell.recover and 0.5 or 3)
        return trainer:run { updates = 40, every = 60, watch = { train = trainer.data } }
      end,
    })
    assert.same({ true, false }, results:column("diverged"))
    assert.same({ 60, 60 }, results:column("updates"))
    assert.is_true(results[1].train ~= results[1].train)
  end)
end)

describe("a run has not diverged", function()
  it("if its spike has passed", function()
    local trainer = scalar(3)
    local function calm(now) return now.updates == 40 and trainer:set_rate(0.5) end
    local notes, history, ending =
      helper.notes(trainer.run, trainer, { epochs = 100, watch = { train = trainer.data }, stop = calm })
    assert.same({ "", "finished", 2 ^ 40 }, { notes, ending, history:highest("train").train })
  end)

  it("if it follows a large target that comes late in the data", function()
    local inputs, targets = {}, {}
    for i = 1, 100 do
      inputs[i], targets[i] = 1, i < 100 and 1 or 1e9
    end
    local data = lectern.dataset { inputs = inputs, targets = targets }
    local trainer = lectern.trainer {
      network = lectern.network { layers = { 1, 1 } },
      data = data,
      rate = 0.1,
      order = "fixed",
    }
    assert.equal("finished", ending_of(trainer, { epochs = 2 }))
  end)
end)

describe("a trainer from a file of version 1", function()
  it("can be seen to explode", function()
    local trainer = lectern.load(helper.source .. "/tests/released/0.1.0/dataset-trainer.json")
    trainer:set_rate(5)
    assert.equal("diverged", ending_of(trainer, { updates = 12 }))
    assert.is_true(trainer.network:error(trainer.data) < 1e100)
  end)
end)
