-- What the theory predicts, against simulation: networks without a hidden layer, ridge regression, and the
-- equations of Saad and Solla for ReLU units and with weight decay.
local helper = require("helper")
local lectern = require("lectern")

local theory, near, refuses = lectern.theory, helper.relatively_near, helper.refuses

local function layer(sizes, output, seed)
  return lectern.network { layers = sizes, output = output, bias = false, init = { normal = 0.5 }, seed = seed }
end

describe("the exact error", function()
  local function measured(student, teacher)
    local data = teacher:sample(400000)
    return student:error(data, "mse") * #data.target_names / 2
  end

  it("is the measured one without a hidden layer, and between different kinds of network", function()
    local function committee(activation)
      return theory.committee { inputs = 5, hidden = 3, activation = activation, seed = 3 }
    end
    for _, pair in ipairs {
      { layer({ 5, 1 }, "linear", 1), layer({ 5, 1 }, "linear", 2) },
      { layer({ 5, 3 }, "erf", 1), layer({ 5, 3 }, "erf", 2) },
      { layer({ 5, 2 }, "relu", 1), layer({ 5, 2 }, "erf", 2) },
      { layer({ 5, 1 }, "linear", 1), committee("erf") },
      { committee("relu"), layer({ 5, 1 }, "linear", 2) },
    } do
      local teacher = lectern.teacher { network = pair[2], seed = 1 }
      near(measured(pair[1], teacher), theory.generalization_error(pair[1], teacher), 0.01)
    end
  end)

  it("takes in the inputs' covariance", function()
    local factor = lectern.rng(1):array(5, 3)
    for _, covariance in ipairs { factor:dot(factor:transpose()), lectern.array { 9, 4, 1, 0.1, 0 } } do
      local teacher = lectern.teacher {
        network = layer({ 5, 1 }, "erf", 2),
        inputs = { covariance = covariance },
        seed = 1,
      }
      local student = theory.committee { inputs = 5, hidden = 2, seed = 3 }
      local exact = theory.generalization_error(student, teacher)
      near(measured(student, teacher), exact, 0.01)
      assert.equal(exact, theory.monitor(student, teacher):update().error)
      local sums = teacher:sample(400000):inputs():dot(student:weights(1)[1])
      near((sums ^ 2):mean(), theory.overlaps(student, teacher).Q[1][1], 0.01)
    end
  end)

  it("is the share misclassified, the angle over π, for a perceptron", function()
    local teacher, student =
      lectern.teacher { network = layer({ 2, 1 }, "sign"), seed = 1 }, layer({ 2, 1 }, "linear")
    teacher.network:set_weights(1, { { 3, 0 } })
    student:set_weights(1, { { math.cos(1), math.sin(1) } })
    near(1 / math.pi, theory.generalization_error(student, teacher), 1e-14)
    near(1 / math.pi, student:error(teacher:sample(400000), "misclassified"), 0.01)
    near(3 * math.cos(1), theory.overlaps(student, teacher).R[1][1], 1e-14)
    refuses(
      "a student with no hidden layer",
      theory.generalization_error,
      theory.committee { inputs = 2, hidden = 2 },
      teacher
    )
  end)
end)

describe("ridge regression", function()
  it("has the errors of an independent program's formulas", function()
    for _, case in ipairs {
      { 50, 0, 0.755 },
      { 80, 0, 1.253 },
      { 125, 0, 1.042 },
      { 200, 0, 0.253 },
      { 50, 0.01, 0.741 },
      { 100, 0.001, 3.845 },
      { 100, 0.01, 1.180 },
      { 200, 0.01, 0.232 },
    } do
      assert.near(
        case[3],
        theory.ridge { inputs = 100, examples = case[1], ridge = case[2], noise_sd = 0.5 },
        6e-4
      )
    end
    assert.equal(math.huge, (theory.ridge { inputs = 100, examples = 101, noise_sd = 0.5 }))
    assert.equal(0, (theory.ridge { inputs = 100, examples = 100 }))
  end)

  it("has the bias and the variance that a sweep measures", function()
    local network = layer({ 60, 1 }, "linear", 1)
    local runs = lectern.sweep {
      grid = { examples = { 25, 120 }, ridge = { 0, 0.3 } },
      repeats = 150,
      seed = 1,
      run = function(cell)
        local student = layer({ 60, 1 }, "linear")
        student:solve_output(
          lectern.teacher({ network = network, noise_sd = 2 }):sample(cell.examples),
          { ridge = cell.ridge }
        )
        return { student = student }
      end,
    }
    local parts = theory.bias_variance(runs, lectern.teacher({ network = network, seed = 1 }):sample(20000))
    assert.equal(4, #parts)
    for _, row in ipairs(parts) do
      local error, bias, variance = theory.ridge {
        inputs = 60,
        examples = row.examples,
        ridge = row.ridge,
        noise_sd = 2,
        norm = network:norm(),
      }
      near(error, row.error, 0.06)
      near(variance, row.variance, 0.06)
      assert.near(bias, row.bias, 0.04 * error)
    end
  end)
end)

describe("bias_variance", function()
  local data = lectern.dataset { inputs = { 0, 0 }, targets = { 1, 2 } }

  it("takes predictions, and counts the runs that failed or diverged", function()
    local a = lectern.array
    local runs = lectern.frame {
      { n = 1, z = a { 2, 2 } },
      { n = 1, z = a { 4, 4 } },
      { n = 1, failed = true },
      { n = 2, z = a { 1, 2 } },
      { n = 2, z = a { 1, 2 }, diverged = true },
    }
    local parts = theory.bias_variance(runs, data, { by = "n" })
    assert.same(
      { n = 1, error = 3.5, variance = 2, bias = 1.5, runs = 2, diverged = 0, failed = 1 },
      parts[1]
    )
    assert.is_true(parts[2].diverged == 1 and parts[2].error ~= parts[2].error)
    refuses("gives 1 × 1 predictions", theory.bias_variance, lectern.frame { { z = a { 1 } } }, data)
  end)
end)

describe("the equations of Saad and Solla", function()
  it("start as the mean of one ReLU update does, also where the term in η² rules", function()
    local rng, count, eta, noise = lectern.rng(4), 1000000, 3, 0.5
    local weights, v, A = rng:array(5, 5) * 0.5, { 1, -0.7, 0.5 }, { 1, 0.8 }
    local u = rng:array(count, 5):dot(weights:transpose())
    local slopes = u:map(function(sum) return sum > 0 and 1 or 0 end)
    local errors = (u * slopes):dot { -v[1], -v[2], -v[3], A[1], A[2] } + noise * rng:array(1, count)[1]
    u, slopes = u:transpose(), slopes:transpose()
    local C = weights:dot(weights:transpose())
    local function block(rows, columns)
      local found = {}
      for i, a in ipairs(rows) do
        found[i] = {}
        for j, b in ipairs(columns) do
          found[i][j] = C[a][b]
        end
      end
      return found
    end
    local ours, theirs, step = { 1, 2, 3 }, { 4, 5 }, 1e-5
    local later = theory.saad_solla({
      Q = block(ours, ours),
      R = block(ours, theirs),
      T = block(theirs, theirs),
      v = v,
      A = A,
      activation = "relu",
      eta = eta,
      noise_sd = noise,
      at = { step },
    })[1]
    for i = 1, 3 do
      local delta = eta * v[i] * slopes[i] * errors
      assert.near((delta * u[4]):mean(), (later["R" .. i .. "1"] - C[i][4]) / step, 0.02)
      for k = i, 3 do
        local other = eta * v[k] * slopes[k] * errors
        local changes = delta * u[k] + other * u[i] + delta * other
        assert.near(changes:mean(), (later["Q" .. i .. k] - C[i][k]) / step, 4 * changes:norm() / count)
      end
    end
  end)

  for _, case in ipairs {
    { activation = "relu", eta = 0.5 },
    { activation = "relu", eta = 0.3, eta_v = 0.2, noise_sd = 0.3, weight_decay = 0.05 },
    { activation = "erf", eta = 1, eta_v = 0.5, weight_decay = 0.05 },
    { activation = "linear", eta = 0.1, noise_sd = 0.5, weight_decay = 0.5 },
  } do
    it(
      ("follow simulations at N = 1000 with %s units and decay %g"):format(
        case.activation,
        case.weight_decay or 0
      ),
      function()
        local N, times = 1000, { 1, 3, 10 }
        local function committee(hidden, norm, seed)
          return theory.committee {
            inputs = N,
            hidden = hidden,
            activation = case.activation,
            norm = norm,
            precision = "single",
            seed = seed,
          }
        end
        local teacher, start =
          lectern.teacher { network = committee(2, 1, 1), noise_sd = case.noise_sd }, committee(3, 0.5, 2)
        local predicted = theory.saad_solla {
          student = start,
          teacher = teacher,
          eta = case.eta,
          eta_v = case.eta_v,
          weight_decay = case.weight_decay,
          at = times,
        }
        local simulated = lectern
          .sweep({
            repeats = 12,
            seed = 1,
            run = function()
              local student = start:clone()
              local trainer = lectern.trainer {
                network = student,
                data = teacher,
                rate = { case.eta / N, (case.eta_v or 0) / N },
                weight_decay = case.weight_decay,
              }
              return (
                trainer:run {
                  updates = 10 * N,
                  at = { N, 3 * N, 10 * N },
                  monitor = theory.monitor(student, teacher),
                }
              )
            end,
          })
          :means("updates")
        for i, row in ipairs(predicted) do
          near(row.error, simulated[i].error, 0.04)
          for _, name in ipairs { "Q11", "Q12", "Q33", "R11", "R32", "v2" } do
            assert.near(row[name], simulated[i][name], 0.015)
          end
        end
      end
    )
  end

  it("take ReLU students through the plateau to the teacher, and keep twins together", function()
    local T = { { 1, 0 }, { 0, 1 } }
    local function last(Q, R)
      return theory.saad_solla({ Q = Q, R = R, T = T, activation = "relu", eta = 0.5, at = { 400 } })[1]
    end
    assert.near(0, last({ { 0.2, 0 }, { 0, 0.3 } }, { { 0.01, 0 }, { 0, 0.01 } }).error, 1e-8)
    local twins = last({ { 0.2, 0.2 }, { 0.2, 0.2 } }, { { 0.1, 0.1 }, { 0.1, 0.1 } })
    assert.is_true(twins.error > 0.01)
    assert.near(twins.R11, twins.R21, 1e-9)
  end)
end)
