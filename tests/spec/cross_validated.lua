-- stop.cross_validated, against shadows that are trained one by one.
local core = require("lectern.core")
local helper = require("helper")
local lectern = require("lectern")
local lists = require("lectern.base.lists")

local bits, refuses, stop = helper.bits, helper.refuses, lectern.stop

local function new_trainer(rows, options)
  local data = lectern.teacher({ layers = { 4, 2, 1 }, noise_sd = 0.5, seed = 1 }):sample(rows)
  local net = lectern.network { layers = { 4, 9, 1 }, seed = 2 }
  return lectern.trainer(
    lists.merge({ network = net, data = data, rate = 0.03, order = "fixed", seed = 3 }, options or {})
  )
end

describe("the cross-validated error", function()
  for name, options in pairs { online = {}, ["with Adam"] = { optimizer = "adam", batch = 1, rate = 0.003 } } do
    it("is that of networks that each leave a row out, " .. name, function()
      local trainer, expected = new_trainer(7, options), {}
      local data, epochs = trainer.data, { 1, 10, 100, 3000 }
      for row = 1, #data do
        local others = lists.filter(lectern.range(1, #data), function(other) return other ~= row end)
        local shadow = new_trainer(7, lists.merge(options, { data = data:select(others) }))
        local history =
          shadow:run { epochs = 3000, at = epochs, watch = { out = data:select { row } }, measure = "mse" }
        for i, reading in ipairs(history) do
          expected[i] = (expected[i] or 0) + reading.out / #data
        end
      end
      local history =
        trainer:run { epochs = 3000, at = epochs, stop = stop.cross_validated { measure = "mse" } }
      for i = 1, #epochs do
        helper.relatively_near(expected[i], history[i].cross_validated, 1e-12)
      end
    end)
  end

  it("is measured at about a hundred times for each factor of ten, and at the end", function()
    local history = new_trainer(30):run { epochs = 5000, stop = stop.cross_validated {} }
    local looks = history:where(function(row) return row.cross_validated end)
    assert.same({ 5000, 1, 5000 }, { #history, looks[1].epoch, looks[#looks].epoch })
    assert.is_true(#looks > 200 and #looks < 300, #looks)
  end)
end)

describe("the cross-validated rule", function()
  it("ends with the weights that a plain run has at the best epoch, and replays to that epoch", function()
    local trainer, rule = new_trainer(30, { order = "shuffle" }), stop.cross_validated {}
    local history, ending = trainer:run { epochs = 3000, stop = rule }
    local best, plain = history:lowest("cross_validated").epoch, new_trainer(30, { order = "shuffle" })
    assert.is_true(ending == "finished" and best > 1 and best < 1000, best)
    plain:run { epochs = best }
    assert.equal(bits(plain.network), bits(trainer.network))
    assert.equal(best, stop.replay(rule, history).epoch)
  end)

  it("ends early with patience, also within other rules and in a sweep", function()
    local function run(cell)
      local own = stop.cross_validated { patience = 200 }
      local rule = ({ own, stop.any { own }, function(now, state) return own(now, state) end })[cell.form]
      local trainer = new_trainer(30)
      local history, ending = trainer:run { epochs = 3000, stop = rule }
      local waited = history[#history].epoch - history:lowest("cross_validated").epoch
      assert(ending == "cross_validated" and waited >= 200 and waited < 220)
      return { weights = core.digest(bits(trainer.network)) }
    end
    local results = lectern.sweep { grid = { form = { 1, 2, 3 } }, repeats = 3, run = run }
    assert.equal(9, #results:where(run { form = 1 }))
  end)

  it("asks a schedule once for each update, and gives the shadows those answers", function()
    local function run(schedule)
      local trainer = new_trainer(30, { schedule = schedule })
      local history = trainer:run { epochs = 200, stop = stop.cross_validated {} }
      assert.equal(schedule, trainer.schedule)
      return helper.csv(history)
    end
    local calls = 0
    local function counting()
      calls = calls + 1
      return 100 / (99 + calls)
    end
    assert.equal(run(function(updates) return 100 / (100 + updates) end), run(counting))
    assert.equal(200 * 30, calls)
  end)

  it("lets a run that diverges end so", function()
    local trainer = new_trainer(30, { rate = 5 })
    local _, ending = helper.quietly(trainer.run, trainer, { epochs = 100, stop = stop.cross_validated {} })
    assert.equal("diverged", ending)
  end)

  it("refuses what it cannot cross-validate", function()
    local function run(trainer) trainer:run { updates = 100, stop = stop.cross_validated {} } end
    refuses("7 folds need as many rows, and the data has 5", run, new_trainer(5))
    refuses("need a dataset to divide", run, helper.trainer { stream = true })
    local used = new_trainer(30)
    used:step()
    refuses("has seen the rows", run, used)
    local first = new_trainer(30, { optimizer = "adam" })
    first:run { epochs = 1 }
    refuses("has seen the rows", run, new_trainer(30, { network = first.network, data = first.data }))
    run(new_trainer(20, { network = first.network })) -- other rows are no leak
    local slowed = new_trainer(30)
    local rule = stop.any { stop.cross_validated {}, function() slowed:set_rate(0.001) end }
    refuses("cannot follow a change of the rate", slowed.run, slowed, { epochs = 9, stop = rule })
    refuses("a replay needs", stop.replay, stop.cross_validated {}, lectern.frame { { test = 1 } })
  end)
end)

describe("the column cross_validated", function()
  it("has a reading where a run converges: that of the next look", function()
    local function run(trainer, every)
      return trainer:run { epochs = 900, every = every, stop = stop.cross_validated {} }
    end
    local function with_lm()
      local data = lectern.teacher({ layers = { 2, 1 }, noise_sd = 0.5, seed = 1 }):sample(20)
      return lectern.trainer {
        network = lectern.network { layers = { 2, 1 }, seed = 2 },
        data = data,
        optimizer = "lm",
        seed = 3,
      }
    end
    local history, ending = run(with_lm(), 300)
    assert.same({ "converged", 1 }, { ending, #history })
    local closely = run(with_lm(), 1)
    helper.relatively_near(closely[#closely].cross_validated, history[1].cross_validated, 1e-6)
  end)

  it("is the rule's own", function()
    local trainer = new_trainer(30)
    for _, options in ipairs {
      { watch = { cross_validated = trainer.data }, stop = stop.cross_validated {} },
      { stop = stop.any { stop.cross_validated {}, stop.cross_validated { folds = 3 } } },
    } do
      refuses(
        'two columns named "cross_validated"',
        trainer.run,
        trainer,
        lists.merge(options, { epochs = 5 })
      )
    end
  end)

  it("has gaps, which other rules pass over", function()
    local history = new_trainer(30):run { epochs = 2000, stop = stop.cross_validated {} }
    local filled = history:where(function(row) return row.cross_validated end)
    assert.is_true(#filled < #history)
    local on = "cross_validated"
    for _, rule in ipairs {
      stop.patience { on = on, epochs = 500 },
      stop.up { on = on, strips = 30 },
      stop.gl { on = on, alpha = 50 },
      stop.target { on = on, error = 0 },
    } do
      assert.same({ stop.replay(rule, filled) }, { stop.replay(rule, history) })
    end
  end)
end)
