local helper = require("helper")
local lectern = require("lectern")

local contains, refuses = helper.contains, helper.refuses

-- A curved target in awkward units.
local function sample(count, seed)
  local rng, inputs, targets = lectern.rng(seed), {}, {}
  for i = 1, count do
    inputs[i] = { rng:uniform(1e4, 3e4), rng:uniform(-1e-3, 1e-3), 7 }
    targets[i] = 500 + 40 * math.sin(inputs[i][1] / 4e3) + 2e4 * inputs[i][2] + rng:normal(0, 2)
  end
  return lectern.dataset {
    inputs = inputs,
    targets = targets,
    input_names = { "load", "gap", "fixed" },
    target_names = { "strength" },
  }
end

describe("a fit", function()
  local data, test = sample(200, 1), sample(1000, 2)
  local model = lectern.fit(data, { seed = 1 })

  it("comes near the noise, beats a line, and knows its own error", function()
    local errors = model.errors[1]
    assert.is_true(model:error(test) < 2.5 and errors.linear > 15)
    helper.relatively_near(model:error(test), errors.network, 0.25)
    assert.equal(lectern.multiple_correlation(data), errors.R)
    assert.same(data:column("strength"), model.predictions:column("observed"))
  end)

  it(
    "is the same on any number of workers",
    function() assert.same(model:predict(test), lectern.fit(data, { seed = 1, workers = 1 }):predict(test)) end
  )

  it("does not flatter itself on pure noise, from 20 rows", function()
    local ratios = lectern
      .sweep({
        repeats = 40,
        run = function()
          local noise = lectern.teacher { layers = { 6, 1 }, init = { uniform = 0 }, noise_sd = 1 }
          local fitted = lectern.fit(noise:sample(20))
          return { told = fitted.errors[1].network ^ 2, real = fitted:error(noise:sample(500), "mse") }
        end,
      })
      :means()[1]
    assert.is_true(
      ratios.told > 0.95 * ratios.real and ratios.real < 1.6,
      ("%g, %g"):format(ratios.told, ratios.real)
    )
  end)

  it("takes several targets, and says that they have no ρ", function()
    local teacher = lectern.teacher { layers = { 3, 4, 2 }, seed = 1 }
    local several = lectern.fit(teacher:sample(150))
    assert.is_true(several:error(teacher:sample(200)) < 0.05)
    assert.same({ "y1", "y2" }, several.errors:column("target"))
    contains(several.diagnosis, "one target only")
    refuses("cannot stop by ρ", lectern.fit, teacher:sample(20), { stop = "li-peng" })
  end)

  it("can follow Li and Peng's procedure, on all the rows", function()
    local theirs = lectern.fit(data, { stop = "li-peng", seed = 1 })
    local last = theirs.history[#theirs.history]
    assert.is_true(last.rho < 1e-4 and theirs.history[#theirs.history - 1].rho >= 1e-4)
    assert.equal(200 * last.epoch, last.updates)
    helper.relatively_near(last.N * theirs.scaler.scales[4], theirs:error(data), 1e-12)
  end)

  it("is saved whole", function()
    local path = helper.folder() .. "/model.json"
    model:save(path)
    local back = lectern.load(path)
    assert.same({ model:predict(test), tostring(model) }, { back:predict(test), tostring(back) })
    local theirs = lectern.fit(data, { stop = "li-peng", epochs = 3 })
    back = helper.reloaded(theirs)
    assert.same(
      { theirs.scaler.scales, helper.bits(theirs.network) },
      { back.scaler.scales, helper.bits(back.network) }
    )
  end)

  it("refuses what it cannot fit", function()
    refuses("9 rows are too few", lectern.fit, data:slice(1, 9))
    refuses(
      "the same in every row",
      lectern.fit,
      lectern.teacher({ layers = { 2, 1 }, init = { uniform = 0 } }):sample(20)
    )
    refuses("training diverged; give a smaller rate", lectern.fit, data, { rate = 50 })
    refuses(
      "it was fitted on load, gap, fixed",
      model.predict,
      model,
      lectern.dataset { inputs = { { 1, 2, 3 } }, targets = { 1 }, input_names = { "gap", "load", "fixed" } }
    )
  end)
end)

describe("public data", function()
  if not helper.public_data then
    return pending("set LECTERN_PUBLIC_DATA")
  end

  -- The least test error of scikit-learn's MLPRegressor and R's nnet on every fifth row.
  it("is fitted as well as by other libraries", function()
    local product = 1
    for file, peers in pairs {
      ["winequality-red.csv"] = 0.652,
      ["yacht_hydrodynamics.data"] = 0.476,
      ["Concrete_Data.csv"] = 4.554,
    } do
      local all, rows = lectern.read(helper.public_data .. "/tables/" .. file), { {}, {} }
      for row = 1, #all do
        table.insert(rows[row % 5 == 0 and 2 or 1], row)
      end
      local ratio = lectern.fit(all:select(rows[1]), { seed = 0 }):error(all:select(rows[2])) / peers
      assert.is_true(ratio <= 1.1, file .. ": " .. ratio)
      product = product * ratio
    end
    assert.is_true(product <= 1)
  end)
end)

local function mean(values)
  local sum = 0
  for _, value in ipairs(values) do
    sum = sum + value
  end
  return sum / #values
end

describe("a fit's arithmetic", function()
  local TARGETS = { "rise", "fall" }
  local inputs, targets = {}, {}
  for i = 1, 12 do
    inputs[i] = { 100 + (i * 5 % 12) ^ 2, math.sin(i) / 50 }
    targets[i] = { (i * 5 % 12) ^ 3, 7 * math.cos(i) - i }
  end
  local data = lectern.dataset { inputs = inputs, targets = targets, target_names = TARGETS }
  local model = lectern.fit(data, { hidden = 4, folds = 3, epochs = 9, ordered = true })

  local function held_out(t) return model.predictions:where { target = TARGETS[t] } end

  -- Least squares on two inputs, by Cramer's rule on the centred normal equations.
  local function regression(train, t)
    local u, v, y = train:column(1), train:column(2), train:column(2 + t)
    local function covariance(a, b)
      local sum = 0
      for i = 1, #a do
        sum = sum + (a[i] - mean(a)) * (b[i] - mean(b))
      end
      return sum / #a
    end
    local determinant = covariance(u, u) * covariance(v, v) - covariance(u, v) ^ 2
    local by_u = (covariance(u, y) * covariance(v, v) - covariance(v, y) * covariance(u, v)) / determinant
    local by_v = (covariance(v, y) * covariance(u, u) - covariance(u, y) * covariance(u, v)) / determinant
    return function(x) return mean(y) + by_u * (x[1] - mean(u)) + by_v * (x[2] - mean(v)) end
  end

  for t, target in ipairs(TARGETS) do
    it("gives the errors on later rows, of the network, a line and the mean: " .. target, function()
      local squares = { network = {}, linear = {}, baseline = {} }
      assert.same(lectern.range(7, 12), held_out(t):column("row"))
      for i, held in ipairs(held_out(t)) do
        local row = held.row
        local before = data:slice(1, (row - 1) // 2 * 2)
        squares.network[i] = (held.predicted - targets[row][t]) ^ 2
        squares.linear[i] = (regression(before, t)(inputs[row]) - targets[row][t]) ^ 2
        squares.baseline[i] = (mean(before:column(2 + t)) - targets[row][t]) ^ 2
      end
      for name, values in pairs(squares) do
        helper.relatively_near(math.sqrt(mean(values)), model.errors[t][name], 1e-10)
      end
    end)
  end

  it("measures each kind of error in the targets' units", function()
    local x = { inputs[1], inputs[2] }
    local y = model:predict(x)
    local missed = lectern.dataset {
      inputs = x,
      targets = { { y[1][1] + 3, y[1][2] - 1 }, { y[2][1] - 5, y[2][2] + 1 } },
      target_names = TARGETS,
    }
    assert.near((3 + 1 + 5 + 1) / 4, model:error(missed, "mae"), 1e-9)
    assert.near((9 + 1 + 25 + 1) / 4, model:error(missed, "mse"), 1e-9)
    assert.near(3, model:error(missed, "rms"), 1e-9)
    assert.near(3, model:error(missed), 1e-9)
  end)
end)

describe("a fit's diagnosis", function()
  local function fitted(count, inputs, target_of)
    local rng = lectern.rng(1)
    local x, y = {}, {}
    for row = 1, count do
      x[row] = {}
      for i = 1, inputs do
        x[row][i] = rng:uniform()
      end
      y[row] = target_of(x[row], rng)
    end
    return lectern.fit(lectern.dataset { inputs = x, targets = y }, { epochs = 2, seed = 1 })
  end

  local noisy = fitted(40, 12, function(x, rng) return x[1] + rng:normal(0, 0.3) end)
  local clean = fitted(200, 2, function(x) return x[1] + x[2] end)

  it("names the epoch from which a network learns noise", function()
    local history = noisy.history
    local best = history:lowest("dy")
    assert.is_true(history[#history].dy > 1.2 * best.dy)
    contains(noisy.diagnosis, ("that network began to overfit at epoch %d."):format(best.epoch))
  end)

  it("finds no overfitting where there is no noise", function()
    local history = clean.history
    assert.is_true(history[#history].dy < 1.01 * history:lowest("dy").dy)
    contains(clean.diagnosis, ("that network did not overfit in %d epochs."):format(history[#history].epoch))
  end)

  it("says where ρ first falls under Li and Peng's threshold, and in which zone", function()
    local first = noisy.history:where(function(row) return row.rho < 1e-4 end)[1]
    local words = "fell under 1e-4 at epoch %d (overfitting %s)"
    contains(noisy.diagnosis, words:format(first.epoch, lectern.zone(first.rho)))
  end)
end)
