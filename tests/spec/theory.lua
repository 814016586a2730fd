local helper = require("helper")
local lectern = require("lectern")

local theory, near, refuses = lectern.theory, helper.relatively_near, helper.refuses

local function matrix(size, diagonal, elsewhere)
  local rows = {}
  for i = 1, size do
    rows[i] = {}
    for j = 1, size do
      rows[i][j] = i == j and diagonal or elsewhere
    end
  end
  return rows
end

-- The state at time t of a soft committee with K = M and T = I.
local function solve(K, Q, R, eta, t, noise_sd)
  return theory.saad_solla({
    Q = matrix(K, Q[1], Q[2]),
    R = matrix(K, R[1], R[2]),
    T = matrix(K, 1, 0),
    eta = eta,
    noise_sd = noise_sd,
    at = { t },
  })[1]
end

describe("the exact error", function()
  for _, activation in ipairs { "erf", "relu", "linear" } do
    it("agrees with sampling for " .. activation, function()
      local teacher = lectern.teacher {
        layers = { 5, 3, 1 },
        activation = activation,
        bias = false,
        init = { normal = 0.7 },
        seed = 1,
      }
      local student = lectern.network { layers = { 5, 4, 1 }, activation = activation, seed = 2 }
      near(
        student:error(teacher:sample(1000000), "mse") / 2,
        theory.generalization_error(student, teacher),
        0.01
      )
      assert.near(0, theory.generalization_error(teacher, teacher.network), 1e-14)
    end)
  end

  it("comes with the overlaps, also in a history", function()
    local student, teacher =
      lectern.network { layers = { 2, 2, 1 }, activation = "erf", bias = false },
      theory.committee { inputs = 2, hidden = 1 }
    student:set_weights(1, { { 1, 2 }, { 3, 4 } })
    teacher:set_weights(1, { { 0, -1 } })
    assert.same(
      { Q = { { 5, 11 }, { 11, 25 } }, R = { { -2 }, { -4 } }, T = { { 1 } } },
      theory.overlaps(student, teacher)
    )
    local trainer =
      lectern.trainer { network = student, data = lectern.teacher { network = teacher }, rate = 0.1 }
    local history = trainer:run { updates = 9, at = { 0, 9 }, monitor = theory.monitor(student, teacher) }
    assert.same({ 11, -4, 1 }, { history[1].Q12, history[1].R21, history[1].T11 })
    assert.equal(theory.generalization_error(student, teacher), history[2].error)
  end)

  it("refuses what the formula does not cover", function()
    local good = theory.committee { inputs = 3, hidden = 2 }
    local function against(options)
      options.layers, options.activation = options.layers or { 3, 2, 1 }, options.activation or "erf"
      theory.generalization_error(good, lectern.teacher(options))
    end
    refuses("erf, relu and linear", against, { activation = "tanh" })
    refuses("has no biases", against, { init = { normal = 1 } })
    refuses("one hidden layer and one linear output", against, { output = "tanh" })
    refuses("binary inputs", against, { inputs = "binary" })
    refuses("has 3 inputs, and the teacher 4", against, { layers = { 4, 2, 1 } })
  end)

  it("has committees with the overlaps that were asked for", function()
    local net = theory.committee { inputs = 9, hidden = 3, norm = 2, orthogonal = true }
    for i, row in ipairs(theory.overlaps(net, net).Q) do
      for j, overlap in ipairs(row) do
        assert.near(i == j and 4 or 0, overlap, 1e-14)
      end
    end
    assert.same({ { 1, 1, 1 } }, net:weights(2))
  end)
end)

describe("Saad and Solla's equations", function()
  it("follow the known trajectory", function()
    for t, error in pairs {
      [0] = 0.542329,
      [5] = 0.045553,
      [20] = 0.035378,
      [40] = 0.033863,
      [60] = 0.023590,
      [100] = 3.7725e-4,
    } do
      near(error, solve(2, { 0.5, 0 }, { 0.01, 0 }, 1.5, t).error, 5e-5)
    end
  end)

  it("have the plateau of small rates", function()
    for K, error in pairs { [2] = 0.01161084, [3] = 0.02029659, [4] = 0.02837726 } do
      near(error, solve(K, { 0.1, 0.1 }, { 0.1, 0.1 }, 1e-5, 6e6).error, 3e-5)
    end
  end)

  it("have two plateaus at η = 1.5", function()
    -- Start on the first, to six digits, and see that it stays. A symmetric start leads to the second.
    local identical, second =
      solve(2, { 0.395812, 0.395812 }, { 0.427137, 0.427137 }, 1.5, 1),
      solve(2, { 0.5, 0 }, { 0, 0 }, 1.5, 250)
    near(0.04110598, identical.error, 1e-5)
    near(0.427137, identical.R12, 1e-5)
    near(0.03462774, second.error, 1e-6)
    for name, value in pairs { Q11 = 0.604588, Q12 = 0.269659, R21 = 0.453778 } do
      near(value, second[name], 3e-6)
    end
  end)

  it("lose the solution above the largest stable rate", function()
    for K, largest in ipairs { 4.055779, 2.306828, 1.620674 } do
      local function growth(eta)
        return solve(K, { 1 + 1e-6, 0 }, { 1, 0 }, eta, 400).error
          / solve(K, { 1 + 1e-6, 0 }, { 1, 0 }, eta, 200).error
      end
      assert.is_true(growth(0.999 * largest) < 1 and growth(1.001 * largest) > 1)
    end
  end)

  it(
    "have the noise floor",
    function() near(1.8385e-6, solve(2, { 1, 0 }, { 1, 0 }, 0.001, 3e5, 0.1).error, 1e-4) end
  )

  for name, case in pairs {
    plain = { 0, 0 },
    ["with noise"] = { 0.5, 0 },
    ["with both layers learning"] = { 0.2, 1 },
  } do
    it("are what simulations approach as N grows: " .. name, function()
      local gaps = lectern
        .sweep({
          grid = { N = { 25, 1600 } },
          repeats = 6,
          run = function(cell)
            local N = cell.N
            local teacher = lectern.teacher {
              network = theory.committee { inputs = N, hidden = 2, precision = "single" },
              noise_sd = case[1],
            }
            local student = theory.committee { inputs = N, hidden = 3, norm = 0.6, precision = "single" }
            local predicted = theory.saad_solla({
              student = student,
              teacher = teacher,
              eta = 0.8,
              eta_v = case[2],
              at = { 4 },
            })[1]
            local trainer =
              lectern.trainer { network = student, data = teacher, rate = { 0.8 / N, case[2] / N } }
            local simulated, gap =
              trainer:run({ updates = 4 * N, at = { 4 * N }, monitor = theory.monitor(student, teacher) })[1],
              0
            for column, value in pairs(predicted) do
              gap = math.max(gap, column ~= "t" and math.abs(simulated[column] - value) or 0)
            end
            return { gap = gap }
          end,
        })
        :means("N")
      assert.is_true(gaps[2].gap < 0.04 and gaps[2].gap < gaps[1].gap / 4, tostring(gaps))
    end)
  end

  it("refuse impossible overlaps, and say when they diverge", function()
    refuses("positive semidefinite", solve, 1, { 1 }, { 2 }, 1, 1)
    refuses(
      "R must be a list of 1 row of 2 numbers",
      theory.saad_solla,
      { Q = { { 1 } }, R = { { 0 } }, T = matrix(2, 1, 0), eta = 1, at = { 1 } }
    )
    refuses("diverges at t =", solve, 1, { 1 }, { 0 }, 1e9, 1e9)
  end)
end)

describe("match_units", function()
  -- A student from the teacher's units, each given as {unit, factor in, factor out}.
  local function student_of(teacher, units)
    local net = lectern.network { layers = { 6, #units, 2 }, activation = teacher.activation }
    local incoming, biases, outgoing = {}, {}, { {}, {} }
    for j, unit in ipairs(units) do
      incoming[j], biases[j] = teacher:weights(1)[unit[1]], unit[2] * teacher:biases(1)[unit[1]]
      for i = 1, 6 do
        incoming[j][i] = unit[2] * incoming[j][i]
      end
      for o = 1, 2 do
        outgoing[o][j] = unit[3] * teacher:weights(2)[o][unit[1]]
      end
    end
    net:set_weights(1, incoming)
    net:set_biases(1, biases)
    net:set_weights(2, outgoing)
    net:set_biases(2, teacher:biases(2))
    return net
  end

  local function teacher_with(activation)
    return lectern.network { layers = { 6, 3, 2 }, activation = activation, init = { normal = 1 }, seed = 1 }
  end

  it("sees through order, sign, duplicates and silent units", function()
    local teacher = teacher_with("tanh")
    local match = theory.match_units(
      student_of(teacher, { { 1, 1, 0 }, { 3, -1, -1 }, { 1, 1, 1 }, { 2, 1, 0.25 }, { 2, -1, -0.75 } }),
      teacher
    )
    assert.same(
      { 3, 2, { 1 }, 1, {} },
      { match.pairs[1], match.pairs[3], match.silent, #match.duplicates, match.extra }
    )
    assert.equal(-1, match.units[2].sign)
    assert.near(0, match.distance, 1e-14)
  end)

  it("sees through scale for ReLU, but not for tanh, nor through a ReLU's sign", function()
    local scaled = { { 2, 4, 0.25 }, { 1, 0.5, 2 }, { 3, 1, 1 } }
    local match = theory.match_units(student_of(teacher_with("relu"), scaled), teacher_with("relu"))
    assert.near(0, match.distance, 1e-14)
    assert.near(4, match.units[1].scale, 1e-14)
    assert.is_true(
      theory.match_units(student_of(teacher_with("tanh"), scaled), teacher_with("tanh")).distance > 0.5
    )
    assert.is_true(
      theory.match_units(
        student_of(teacher_with("relu"), { { 1, -1, -1 }, { 2, 1, 1 }, { 3, 1, 1 } }),
        teacher_with("relu")
      ).distance > 0.3
    )
  end)

  it("counts a unit that the student lacks", function()
    local match =
      theory.match_units(student_of(teacher_with("erf"), { { 3, 1, 1 }, { 1, 1, 1 } }), teacher_with("erf"))
    assert.same({ [1] = 2, [3] = 1 }, match.pairs)
    assert.is_true(match.distance > 0.3)
  end)

  it("pairs as well as a search of all pairings does", function()
    local rng = lectern.rng(1)
    local function cheapest(costs, row, taken)
      local best = row > #costs and 0 or math.huge
      for column, cost in ipairs(costs[row] or {}) do
        best = taken & 1 << column == 0
            and math.min(best, cost + cheapest(costs, row + 1, taken | 1 << column))
          or best
      end
      return best
    end
    for _ = 1, 100 do
      local costs, total, used = {}, 0, 0
      for row = 1, rng:integer(5) do
        costs[row] = { rng:normal(), rng:normal(), rng:integer(2), rng:integer(2), rng:normal(), 0 }
      end
      for row, column in ipairs(require("lectern.theory.assignment")(costs)) do
        assert.equal(0, used & 1 << column)
        total, used = total + costs[row][column], used | 1 << column
      end
      assert.near(cheapest(costs, 1, 0), total, 1e-12)
    end
  end)
end)

describe("a transition's estimate", function()
  local function estimate(chance, repeats, seed)
    local rng, rows = lectern.rng(seed), {}
    for _, x in ipairs(lectern.range(0, 1, 0.1)) do
      for _ = 1, repeats do
        rows[#rows + 1] = { x = x, success = rng:uniform() < chance(x) }
      end
    end
    return lectern.transition(lectern.frame(rows), { x = "x" })[1]
  end

  local function logistic(x) return 1 / (1 + math.exp(-15 * (x - 0.43))) end

  it("finds the middle and the width", function()
    local found = estimate(logistic, 2000, 1)
    assert.near(0.43, found.critical, 0.005)
    near(2 * math.log(3) / 15, found.width, 0.05)
  end)

  it("has an interval that holds the truth about as often as it says", function()
    local held = lectern
      .sweep({
        repeats = 200,
        run = function(cell)
          local found = estimate(logistic, 10, cell.run)
          return { held = found.low < 0.43 and 0.43 < found.high }
        end,
      })
      :means()[1].held
    assert.near(0.95, held, 0.04)
  end)

  it("copes with a clean step, either way, and with no crossing", function()
    for _, sign in ipairs { 1, -1 } do
      local found = estimate(function(x) return sign * (x - 0.65) * 1e9 end, 10, 1)
      assert.near(0.65, found.critical, 0.001)
      assert.is_true(found.low > 0.59 and found.high < 0.71)
    end
    assert.same({ runs = 22 }, estimate(math.exp, 2, 1))
  end)
end)

describe("a transition on a doubling grid", function()
  it("is found in the logarithm", function()
    local rows = {}
    for power = 3, 10 do
      for run = 1, 200 do
        rows[#rows + 1] = { x = 2 ^ power, success = (run - 0.5) / 200 < 1 / (1 + (32 / 2 ^ power) ^ 1.5) }
      end
    end
    local found = lectern.transition(lectern.frame(rows), { x = "x", log = true })[1]
    near(32, found.critical, 0.02)
    near(9 ^ (1 / 1.5), found.width, 0.03)
  end)
end)
