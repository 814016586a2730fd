local helper = require("helper")
local lectern = require("lectern")
local lists = require("lectern.base.lists")

local stop, refuses, near = lectern.stop, helper.refuses, helper.relatively_near

local function dataset(inputs, targets) return lectern.dataset { inputs = inputs, targets = targets } end

-- A network whose summed inputs are its inputs.
local function mirror(size, output, precision)
  local net = lectern.network { layers = { size, size }, output = output, precision = precision, seed = 1 }
  local rows = {}
  for unit = 1, size do
    rows[unit] = lists.map(lists.range(1, size), function(input) return input == unit and 1 or 0 end)
  end
  net:set_weights(1, rows)
  return net
end

local function accuracy(outputs, targets, output)
  return mirror(#outputs[1], output):error(dataset(outputs, targets), "accuracy")
end

-- The row that a run measures before it trains.
local function measured(options, data, measure)
  local trainer = lectern.trainer(lists.merge({ data = data, rate = 0.1, seed = 1 }, options))
  return trainer:run({ updates = 0, watch = { test = data }, measure = measure })[1]
end

local function place_of_largest(values) return lists.positions(values)[math.max(table.unpack(values))] end

-- Examples whose class is the place of the largest of their first inputs, but for some noise.
local function classes(rows, count, seed)
  local rng, inputs, targets = lectern.rng(seed), {}, {}
  for row = 1, rows do
    inputs[row] = rng:array(1, count + 2):totable()[1]
    local noisy = lists.map(lists.range(1, count), function(c) return inputs[row][c] + 0.6 * rng:normal() end)
    local class = count == 1 and (noisy[1] > 0 and 1 or 0) or place_of_largest(noisy)
    targets[row] = lists.map(lists.range(1, count), function(c) return c == class and 1 or 0 end)
  end
  return dataset(inputs, targets)
end

describe("the measures", function()
  local function layer(net, l, x)
    local biases = net:biases(l)
    return lists.map(net:weights(l), function(weights, unit)
      local sum = biases[unit]
      for i, weight in ipairs(weights) do
        sum = sum + weight * x[i]
      end
      return sum
    end)
  end

  local function logistic(u) return 1 / (1 + math.exp(-u)) end

  local function by_hand(net, data, output)
    local sums = { cross_entropy = 0, accuracy = 0, mse = 0 }
    for row = 1, #data do
      local x, y = data:row(row)
      local u = layer(net, 2, lists.map(layer(net, 1, x), function(sum) return 2 * logistic(2 * sum) - 1 end))
      local total = 0
      for _, sum in ipairs(u) do
        total = total + math.exp(sum)
      end
      for c, sum in ipairs(u) do
        local z = output == "softmax" and math.exp(sum) / total or logistic(sum)
        local for_no = output == "softmax" and 0 or (1 - y[c]) * math.log(1 - z)
        sums.cross_entropy = sums.cross_entropy - (y[c] * math.log(z) + for_no) / #data
        sums.mse = sums.mse + (z - y[c]) ^ 2 / #data / #y
      end
      if #y == 1 and (u[1] > 0) == (y[1] == 1) or #y > 1 and y[place_of_largest(u)] == 1 then
        sums.accuracy = sums.accuracy + 1
      end
    end
    sums.accuracy = sums.accuracy / #data
    return sums
  end

  for precision, tolerance in pairs { double = 1e-12, single = 1e-5 } do
    it("match plain loops, alone and together, in " .. precision .. " precision", function()
      for _, case in ipairs {
        { "logistic", 1, 601 },
        { "logistic", 3, 67 },
        { "softmax", 2, 5 },
        { "softmax", 10, 531 },
        { "softmax", 16, 33 },
        { "softmax", 37, 150 },
      } do
        local output, count, rows = table.unpack(case)
        local data = classes(rows, count, 1)
        local layers = { count + 2, 6, count }
        local net = lectern.network {
          layers = layers,
          output = output,
          init = { normal = 0.7 },
          precision = precision,
          seed = 2,
        }
        local wanted = by_hand(net, data, output)
        near(wanted.cross_entropy, net:error(data, "cross_entropy"), tolerance)
        assert.equal(wanted.accuracy, net:error(data, "accuracy"))
        near(1 - wanted.accuracy, net:error(data, "misclassified"), 1e-15)
        local row = measured({ network = net }, data, { "accuracy", "mse", "loss", "cross_entropy" })
        assert.equal(wanted.accuracy, row.test_accuracy)
        assert.equal(net:error(data, "cross_entropy"), row.test_cross_entropy)
        near(wanted.mse, row.test_mse, tolerance)
        near(wanted.mse * count / 2, row.test_loss, tolerance)
      end
    end)

    it("give a finite cross-entropy for a confident mistake, in " .. precision .. " precision", function()
      near(
        5000,
        mirror(1, "logistic", precision):error(dataset({ { 5000 } }, { { 0 } }), "cross_entropy"),
        1e-6
      )
      local data = dataset({ { 3000, -2000 } }, { { 0, 1 } })
      near(5000, mirror(2, "softmax", precision):error(data, "cross_entropy"), 1e-6)
    end)
  end

  it("keep their bits in a list", function()
    local trainer = helper.trainer()
    local data, net = trainer.data, lectern.network { layers = { 4, 5, 2 }, output = "tanh", seed = 2 }
    local row = measured({ network = net }, data, { "loss", "rms", "mae" })
    assert.same({ net:error(data), net:error(data, "mae") }, { row.test_rms, row.test_mae })
  end)

  it("include the trainer's loss, without weight decay", function()
    local data = dataset({ { 2, 0.5 }, { 3, -0.25 } }, { { 1, -1 }, { -1, 1 } })
    for loss, wanted in pairs { squared = 10.40625 / 2, absolute = 7.75 / 2, hinge = 6.75 / 2 } do
      assert.equal(
        wanted,
        measured({ network = mirror(2), loss = loss, weight_decay = 1 }, data, "loss").test
      )
    end
    local net, labels = mirror(3 + 2, "logistic"), classes(9, 5, 1)
    labels = dataset(classes(9, 3, 1):inputs(), labels:targets())
    local row = measured({ network = net, loss = "cross_entropy" }, labels, "loss")
    assert.equal(net:error(labels, "cross_entropy"), row.test)
  end)

  it("say what they need", function()
    local net, data = mirror(1), dataset({ { 1 }, { 0 } }, { { 1 }, { 0 } })
    refuses("softmax or logistic outputs", net.error, net, data, "cross_entropy")
    refuses("only a run can measure it", net.error, net, data, "loss")
    refuses('has "rms" twice', measured, { network = net }, data, { "rms", "mae", "rms" })
    refuses('did you mean "accuracy"', measured, { network = net }, data, { "rms", "acuracy" })
    refuses("a measure, or a list of them", measured, { network = net }, data, {})
  end)

  it("serve a fitted model", function()
    local data = classes(40, 1, 3)
    local model = helper.quietly(lectern.fit, data, { epochs = 20, hidden = 2 })
    local right = 0
    for row, z in ipairs(model:predict(data)) do
      right = right + ((z[1] > 0.5) == (select(2, data:row(row))[1] == 1) and 1 or 0)
    end
    assert.equal(right / 40, model:error(data, "accuracy"))
    refuses("softmax or logistic outputs", model.error, model, data, "cross_entropy")
  end)
end)

describe("accuracy", function()
  local OUTPUTS = { { -0.3 }, { 0.2 }, { 0.3 }, { 0.9 } }
  local function column(...)
    return lists.map({ ... }, function(value) return { value } end)
  end

  it("splits one output where the targets say", function()
    assert.equal(1, accuracy(OUTPUTS, column(0, 0, 0, 1)))
    assert.equal(0.5, accuracy(OUTPUTS, column(-1, -1, -1, 1)))
    assert.equal(0.75, accuracy(OUTPUTS, column(0.1, 0.4, 0.6, 0.9)))
  end)

  it("is right for a set of one class", function()
    assert.equal(0.75, accuracy(OUTPUTS, column(0, 0, 0, 0)))
    assert.equal(0.25, accuracy(OUTPUTS, column(-1, -1, -1, -1)))
    local ones = column(1, 1, 1, 1)
    assert.equal(0.75, accuracy(OUTPUTS, ones, "logistic"))
    assert.equal(0.75, accuracy(OUTPUTS, ones, "tanh"))
    refuses("add an example of that class", accuracy, OUTPUTS, ones)
    for no, wanted in pairs { [0] = 0.25, [-1] = 0.75 } do
      local options = { network = mirror(1), data = dataset(OUTPUTS, column(no, no, 1, 1)) }
      assert.equal(wanted, measured(options, dataset(OUTPUTS, ones), "accuracy").test)
    end
  end)

  it("takes the largest of several outputs, however the class is written", function()
    local outputs = { { 0.1, 0.3, 0.2 }, { 0.9, 0.8, 0.7 } }
    for _, row in ipairs { { 0, 1, 0 }, { -1, 1, -1 }, { 0.1, 0.9, 0.1 }, { 0.33, 0.34, 0.32 } } do
      assert.equal(0.5, accuracy(outputs, { row, row }))
    end
  end)

  it("wants every one of several independent labels", function()
    local outputs, labels =
      { { 0.9, 0.1 }, { 0.9, 0.6 }, { 0.4, 0.1 }, { 0.7, 0.8 } }, { { 1, 1 }, { 1, 0 }, { 1, 0 }, { 1, 1 } }
    assert.equal(0.25, accuracy(outputs, labels))
    local data = dataset(outputs, labels)
    assert.equal(0, measured({ network = mirror(2), data = data }, data:slice(2, 3), "accuracy").test)
  end)

  it("gives nothing for a tie, and NaN for outputs that have overflowed", function()
    assert.equal(0, accuracy(column(0.5, 0.5), column(0, 1)))
    assert.equal(0, accuracy({ { 1, 1 }, { 1, 1 } }, { { 1, 0 }, { 0, 1 } }))
    assert.equal(0, accuracy({ { 1, 0 }, { 0, 1 } }, { { 0.5, 0.5 }, { 0.5, 0.5 } }))
    local net = mirror(2)
    net:set_weights(1, { { 1e300, -1e300 }, { 0, 1 } })
    local value = net:error(dataset({ { 1e300, 1e300 } }, { { 0, 1 } }), "misclassified")
    assert.is_true(value ~= value)
  end)

  it("refuses targets that are no classes, before any training", function()
    refuses("row 3 has 2; give 0 and 1", accuracy, OUTPUTS, column(0, 1, 2, 1))
    refuses("row 3 has 0;", accuracy, OUTPUTS, column(-1, 1, 0, 1))
    local trainer = helper.trainer()
    local options = { epochs = 5, watch = { test = trainer.data }, measure = { "rms", "accuracy" } }
    refuses("watch.test: the targets are no classes", trainer.run, trainer, options)
    assert.equal(0, trainer.updates)
  end)
end)

describe("a classifier's run", function()
  local train_set, test_set = classes(30, 3, 7), classes(200, 3, 5)
  local BOTH = { "accuracy", "loss" }

  local function train(measure, rule, options)
    local net = lectern.network { layers = { 5, 12, 3 }, output = "logistic", seed = 6 }
    local trainer = lectern.trainer { network = net, data = train_set, rate = 0.1, order = "fixed" }
    local all = { epochs = 300, watch = { test = test_set }, measure = measure, stop = rule }
    local history, ending = trainer:run(lists.merge(all, options or {}))
    return history, ending, net:error(test_set, "accuracy")
  end

  local function through_csv(history) return lectern.frame(helper.file(helper.csv(history))) end

  it("has a column for each set and measure", function()
    local history = train(BOTH, nil, { watch = { test = test_set, train = train_set } })
    assert.same(
      { "updates", "epoch", "test_accuracy", "test_loss", "train_accuracy", "train_loss" },
      history:names()
    )
    assert.same(train("accuracy"):column("test"), history:column("test_accuracy"))
    assert.same({ "updates", "epoch", "test_rms" }, train({ "rms" }):names())
  end)

  it("ends with the weights of the best accuracy", function()
    local history, ending, kept = train("accuracy", stop.patience { epochs = 40 })
    local best = history:highest("test")
    assert.same({ "patience", best.test, best.epoch + 40 }, { ending, kept, #history })
    assert.is_true(kept > history[#history].test and kept > history[1].test)
  end)

  it("follows the loss unless it is told otherwise", function()
    local whole = train(BOTH)
    local by_loss, by_accuracy = whole:lowest("test_loss").epoch, whole:highest("test_accuracy").epoch
    assert.not_equal(by_loss, by_accuracy)
    for on, wanted in pairs {
      [false] = by_loss,
      test = by_loss,
      accuracy = by_accuracy,
      test_accuracy = by_accuracy,
    } do
      assert.equal(wanted, stop.replay(stop.patience { epochs = 999, on = on or nil }, whole).epoch)
    end
  end)

  it("stops where its replay does, wherever the history has been", function()
    local watch = { test = test_set, train = train_set }
    for measure, rules in pairs {
      accuracy = {
        stop.patience { epochs = 20 },
        stop.gl {},
        stop.up { strips = 1 },
        stop.target { accuracy = 0.9 },
      },
      [BOTH] = {
        stop.gl {},
        stop.pq { alpha = 0.1, on = "accuracy" },
        stop.any { stop.target { error = 0.1 }, stop.patience {} },
        stop.target { accuracy = 0.9, on = "train_accuracy" },
      },
    } do
      local whole = train(measure, nil, { watch = watch })
      local swept =
        lectern.sweep { grid = { loss = { "squared" } }, repeats = 2, run = function() return whole end }
      for _, rule in ipairs(rules) do
        local history, ending, kept = train(measure, rule)
        assert.is_true(#history < 300)
        for _, copy in ipairs { whole, through_csv(whole), through_csv(swept):where { run = 2 } } do
          local chosen, last, why = stop.replay(rule, copy)
          assert.same({ #history, ending, kept }, { last.epoch, why, chosen.test or chosen.test_accuracy })
        end
      end
    end
  end)

  it("is not misled by the name of a set", function()
    local history = train("rms", nil, { watch = { test_accuracy = test_set } })
    local chosen = stop.replay(stop.patience { epochs = 999 }, through_csv(history))
    assert.equal(history:lowest("test_accuracy").epoch, chosen.epoch)
    refuses("give the set another name", train, "accuracy", nil, { watch = { dy = test_set } })
  end)

  it("refuses a rule that makes no sense for the measure", function()
    refuses('measure = {"loss", "accuracy"}', train, "accuracy", stop.pq {})
    refuses("an accuracy in place of an error", train, "accuracy", stop.target { error = 0.1 })
    refuses('measure = "accuracy"', train, "rms", stop.target { accuracy = 0.9 })
    refuses("a share from 0 to 1", stop.target, { accuracy = 95 })
    refuses("either error or accuracy", stop.target, { accuracy = 0.9, error = 0.1 })
    refuses('test_loss holds "loss", not "accuracy"', stop.replay, stop.gl {}, train(BOTH), "accuracy")
  end)

  it("has the measure on its plot's axis", function()
    local function label(history, y)
      local path = helper.folder() .. "/figure.gp"
      history:plot({ y = y }):save(path)
      return helper.read(path)
    end
    local watch = { watch = { test = test_set, train = train_set }, epochs = 3 }
    helper.contains(label((train("misclassified", nil, watch))), "share misclassified")
    local history = train({ "misclassified", "cross_entropy" }, nil, watch)
    helper.contains(label(history, { "train_cross_entropy", "test_cross_entropy" }), "cross-entropy")
    helper.lacks(label(history), "cross-entropy")
  end)
end)

describe("on a made-up history of accuracies", function()
  local function history(...)
    return lectern.frame(
      lists.map({ ... }, function(value, i) return { epoch = i, test_accuracy = value } end)
    )
  end

  local function stops_at(rule, ...) return select(2, stop.replay(rule, history(...))).epoch end

  it("GL and UP work on the share misclassified", function()
    assert.equal(4, stops_at(stop.gl { alpha = 10, strip = 1 }, 0.5, 0.9, 0.891, 0.889, 0.5))
    assert.equal(5, stops_at(stop.up { strips = 2, strip = 1 }, 0.5, 0.6, 0.7, 0.6, 0.5, 0.4))
    assert.equal(3, stops_at(stop.gl { strip = 1 }, 1, 1, 0.99, 1))
    refuses("a share from 0 to 1, not 90", stops_at, stop.gl {}, 90, 80)
  end)

  it("the onset is at the best one, also in a summary", function()
    local falling = history(0.5, 0.9, 0.88)
    assert.equal(2, lectern.onset(falling, "test_accuracy").epoch)
    assert.equal(2, lectern.onset(falling:summarize { of = "test_accuracy", by = "epoch" }, "mean").epoch)
    assert.is_nil(lectern.onset(history(0.5, 0.9, 0.899), "test_accuracy"))
    assert.is_nil(lectern.onset(history(0.5, 1, 1), "test_accuracy"))
  end)
end)
