-- Looking inside a network: its activations and derivatives, and functions in watch.
local helper = require("helper")
local lectern = require("lectern")

local array, refuses = lectern.array, helper.refuses

local HIDDEN = {
  "tanh",
  "logistic",
  "relu",
  "erf",
  "linear",
  "softsign",
  "square",
  "softplus",
  "silu",
  "gelu",
  "sin",
  { polynomial = { 0.1, 0.5, -0.2, 0.3 } },
}

-- Central differences of a vector by each parameter, as the rows of a matrix.
local function differences(net, vector_of)
  local start, rows, h = net:parameters():totable(), {}, 1e-6
  local moved = net:clone()
  local function at(i, step)
    local parameters = table.move(start, 1, #start, 1, {})
    parameters[i] = parameters[i] + step
    moved:set_parameters(parameters)
    return vector_of(moved)
  end
  for i = 1, #start do
    rows[i] = (at(i, h) - at(i, -h)) / (2 * h)
  end
  return array(rows)
end

local function flat(rows)
  local all = {}
  for _, row in ipairs(rows) do
    table.move(row, 1, #row, #all + 1, all)
  end
  return array(all)
end

-- Every hidden unit under every pair of output and loss, in random shapes.
local function each_case(check)
  local rng = lectern.rng(1)
  local ends = {
    { "softmax", "cross_entropy" },
    { "softmax", "squared" },
    { "softmax", "absolute" },
    { "logistic", "cross_entropy" },
    { "tanh", "hinge" },
    { "silu", "absolute" },
    { "gelu", "squared" },
    { "linear", "squared" },
  }
  for _, hidden in ipairs(HIDDEN) do
    for _, last in ipairs(ends) do
      local layers = {}
      for l = 1, rng:integer(2, 4) do
        layers[l] = rng:integer(2, rng:uniform() < 0.2 and 10 or 4)
      end
      local net = lectern.network {
        layers = layers,
        activation = #layers > 2 and hidden or nil,
        output = last[1],
        bias = rng:uniform() < 0.7,
        init = { uniform = 0.8 },
        seed = rng,
      }
      local kind = ({ hinge = "sign", cross_entropy = last[1] })[last[2]]
      local teacher = lectern.teacher { layers = { layers[1], layers[#layers] }, output = kind, seed = rng }
      check(net, teacher:sample(rng:integer(1, 70)), last[2])
    end
  end
end

describe("net:jacobian", function()
  it("matches finite differences", function()
    each_case(function(net, data)
      local expected = differences(net, function(moved) return flat(moved:predict(data)) end):transpose()
      assert.near(0, (net:jacobian(data) - expected):norm(), 1e-7 * (1 + expected:norm()))
    end)
  end)
end)

describe("net:hessian", function()
  it("matches finite differences of the gradient, and is symmetric", function()
    each_case(function(net, data, loss)
      local expected = differences(net, function(moved) return moved:gradient(data, loss) end)
      local hessian = net:hessian(data, loss)
      assert.near(0, (hessian - expected):norm(), 1e-7 * (1 + expected:norm()))
      assert.is_true(hessian == hessian:transpose())
    end)
  end)

  it("is in double precision for a network in single", function()
    local single = lectern.network { layers = { 3, 20, 1 }, precision = "single", seed = 1 }
    local double = lectern.network { layers = { 3, 20, 1 } }
    double:set_parameters(single:parameters())
    local data = lectern.teacher({ network = single, noise_sd = 1, seed = 1 }):sample(90)
    assert.is_true(single:hessian(data) == double:hessian(data))
  end)

  it("refuses a large network at once, and says what serves for it", function()
    local net = lectern.network { layers = { 200, 100, 1 } }
    refuses("net:sharpness finds", net.hessian, net, lectern.teacher({ layers = { 200, 1 } }):sample(2))
  end)
end)

describe("net:sharpness", function()
  it("is the Hessian's greatest eigenvalue", function()
    each_case(function(net, data, loss)
      local values = net:hessian(data, loss):eigen { vectors = false }
      assert.near(values[1], net:sharpness(data, loss), 1e-7 * values:norm())
    end)
  end)

  it("finds the top of a crowded spectrum", function()
    local data = lectern.teacher({ layers = { 300, 1 }, seed = 1 }):sample(600)
    local greatest = data:inputs():svd({ vectors = false })[1] ^ 2 / #data
    helper.relatively_near(
      greatest,
      lectern.network({ layers = { 300, 1 }, bias = false }):sharpness(data),
      1e-9
    )
  end)

  it("is NaN after an overflow, where the other derivatives are errors", function()
    local net =
      lectern.network { layers = { 1, 1, 1, 1 }, activation = "square", init = { uniform = 1e200 }, seed = 1 }
    local data = lectern.dataset { inputs = { 1 }, targets = { 1 } }
    assert.are_not.equal(net:sharpness(data), net:sharpness(data))
    refuses("diverged", net.hessian, net, data)
    refuses("diverged", net.jacobian, net, data)
    refuses("diverged", net.solve_output, net, data)
  end)
end)

describe("net:activations and net:norm", function()
  it("agree with the weights, in both precisions", function()
    for precision, tolerance in pairs { double = 1e-13, single = 1e-5 } do
      local net = lectern.network {
        layers = { 5, 70, 3, 2 },
        activation = "softsign",
        init = { normal = 0.5 },
        precision = precision,
        seed = 1,
      }
      local x, squares = lectern.rng(1):array(700, 5), 0
      local values = x
      for layer = 1, 3 do
        local weights = array(net:weights(layer))
        values = values:dot(weights:transpose()) + net:biases(layer)
        if layer < 3 then
          values = values / (1 + values:map(math.abs))
        end
        assert.near(0, (net:activations(x, layer) - values):norm(), tolerance * values:norm())
        helper.relatively_near(weights:norm(), net:norm(layer), tolerance)
        squares = squares + weights:norm() ^ 2
      end
      helper.relatively_near(math.sqrt(squares), net:norm(), tolerance)
      assert.is_true(net:activations(x) == net:activations(x, 2))
    end
  end)
end)

describe("net:solve_output", function()
  local data =
    lectern.teacher({ layers = { 4, 3, 2 }, noise_sd = 0.3, init = { uniform = 1 }, seed = 1 }):sample(30)

  it("reaches the point where the penalised loss has no slope in that layer", function()
    for _, layers in ipairs { { 4, 2 }, { 4, 10, 2 }, { 4, 6, 60, 2 } } do
      for _, bias in ipairs { true, false } do
        for _, ridge in ipairs { 0, 0.01 } do
          local net = lectern.network { layers = layers, bias = bias, init = { uniform = 1 }, seed = 2 }
          local first = net:weights(1)
          net:solve_output(data, { ridge = ridge })
          local weights, gradient = flat(net:weights(#layers - 1)), net:gradient(data)
          local count = #weights + (bias and 2 or 0)
          for i = 1, count do
            assert.near(0, gradient[#gradient - count + i] + ridge * (weights[i] or 0), 1e-9)
          end
          assert.equal(#layers > 2, array(first) == array(net:weights(1)))
        end
      end
    end
  end)

  it("does not fit the rounding errors of single precision", function()
    local norms = {}
    for i, precision in ipairs { "double", "single" } do
      local net =
        lectern.network { layers = { 4, 20, 2 }, activation = "linear", precision = precision, seed = 2 }
      net:solve_output(data)
      norms[i] = net:norm(2)
    end
    helper.relatively_near(norms[1], norms[2], 1e-5)
  end)

  it("refuses outputs that are not linear", function()
    local net = lectern.network { layers = { 4, 2 }, output = "tanh" }
    refuses('needs output = "linear"', net.solve_output, net, data)
  end)
end)

describe("a function in watch", function()
  local function norm(net) return net:norm() end

  it("sees each row's weights, beside datasets and monitors, and changes nothing", function()
    local trainer, plain = helper.trainer(), helper.trainer()
    local function error(net) return net:error(trainer.data) end
    local history =
      trainer:run { epochs = 20, at = { 0, 1, 7, 20 }, watch = { a = error, b = trainer.data, c = norm } }
    assert.same({ "updates", "epoch", "a", "b", "c" }, history:names())
    assert.same(history:column("b"), history:column("a"))
    assert.equal(plain.network:norm(), history[1].c)
    plain:run { epochs = 20 }
    assert.equal(helper.bits(plain.network), helper.bits(trainer.network))
  end)

  it("may give arrays, or the network as it then was", function()
    local watch =
      { parameters = function(net) return net:parameters() end, net = function(net) return net end }
    local history = helper.trainer():run { epochs = 3, watch = watch }
    assert.is_true(history[1].parameters == history[1].net:parameters())
    assert.is_false(history[1].parameters == history[3].parameters)
  end)

  it("can be followed by a rule, which may add a column after it", function()
    local trainer = helper.trainer()
    local rule = lectern.stop.any {
      lectern.stop.target { error = 0 },
      function(now) return now.size > 0 and now.epoch == 3 end,
    }
    local history, ending = trainer:run { epochs = 9, watch = { size = norm }, stop = rule }
    assert.same({ "stopped", 3 }, { ending, #history })
    assert.same(
      { trainer.network:norm(), trainer.network:error(trainer.data) },
      { history[3].size, history[3].train }
    )
  end)

  it("has NaN where a run has diverged, and its last value where one has converged", function()
    local runs = helper.quietly(lectern.sweep, {
      grid = { optimizer = { "sgd", "lm" } },
      run = function(cell)
        local data = lectern.teacher({ layers = { 2, 1 } }):sample(9)
        local net, rate = lectern.network { layers = { 2, 1 } }, cell.optimizer == "sgd" and 1e6 or nil
        local trainer =
          lectern.trainer { network = net, data = data, optimizer = cell.optimizer, rate = rate }
        return (trainer:run { updates = 500, at = { 1, 400, 500 }, watch = { size = norm } })
      end,
    })
    local diverged, converged = runs:where { optimizer = "sgd" }, runs:where { optimizer = "lm" }
    assert.is_true(diverged[1].size > 0 and diverged[#diverged].size ~= diverged[#diverged].size)
    assert.same({ 500, converged[2].size }, { converged[#converged].updates, converged[#converged].size })
  end)

  it("is not taken for the validation error, in a run or in a replay", function()
    local trainer, rule = helper.trainer(), lectern.stop.patience { epochs = 2 }
    refuses(
      "cannot tell which error",
      trainer.run,
      trainer,
      { epochs = 9, watch = { size = norm }, stop = rule }
    )
    local history = trainer:run { epochs = 9, watch = { held = trainer.data, size = norm }, stop = rule }
    assert.equal(history:lowest("held").epoch, lectern.stop.replay(rule, history).epoch)
  end)

  it("holds an accuracy if its name says so", function()
    local values, calls = { 0.5, 0.9, 0.7, 0.6, 0.1 }, 0
    local function accuracy()
      calls = calls + 1
      return values[calls]
    end
    local rule = lectern.stop.patience { epochs = 2, on = "own_accuracy" }
    assert.equal(4, #helper.trainer():run { epochs = 5, watch = { own_accuracy = accuracy }, stop = rule })
  end)

  it("gives an array for a list, which a live figure leaves out", function()
    local script = [[local t = lectern.teacher { layers = { 2, 1 } }
      local watch = { e = t:sample(9), w = function(net) return net:weights(1) end }
      print(lectern.trainer({ network = lectern.network { layers = { 2, 1 } }, data = t, rate = 0.1 }):run({ updates = 9, watch = watch, live = true })[1].w:shape())]]
    helper.contains(helper.output { "-e", script }, "1\t2")
  end)

  it("may not change the network, or return a table or nothing", function()
    local trainer = helper.trainer()
    local function run(observe) trainer:run { epochs = 1, watch = { f = observe } } end
    refuses(
      "watch.f changed the network",
      run,
      function(net) return net:set_parameters(net:parameters() * 2) or 1 end
    )
    refuses("what watch.f returns must be a number or an array", run, function() return { a = 1 } end)
    refuses("watch.f returns nothing", run, function() end)
  end)
end)

describe("log_range", function()
  it("gives so many different whole numbers, with both ends", function()
    assert.same({ 1, 10, 100, 1000 }, lectern.log_range(1, 1000, 4))
    assert.same({ 0, 1, 10, 100 }, lectern.log_range(0, 100, 4))
    assert.same({ 3, 4, 5 }, lectern.log_range(3, 5, 50))
    local rng = lectern.rng(1)
    for _ = 1, 500 do
      local first, count = rng:integer(0, 20), rng:integer(2, 200)
      local last = first + math.floor(10 ^ rng:uniform(0, 12))
      local counts = lectern.log_range(first, last, count)
      assert.same({ first, last, math.min(count, last - first + 1) }, { counts[1], counts[#counts], #counts })
      for i = 2, #counts do
        assert.is_true(counts[i] > counts[i - 1] and math.type(counts[i]) == "integer")
      end
    end
  end)
end)

describe("predictions for many rows", function()
  it("have the same bits on any number of threads", function()
    local script = [[
      local core = require "lectern.core"
      for _, rows in ipairs { 129, 1001, 30011 } do
        local net = lectern.network { layers = { 30, 150, 90, 3 }, precision = rows == 1001 and "single" or nil }
        local data = lectern.teacher { layers = { 30, 3 } }:sample(rows)
        print(core.digest(lectern.array(net:predict(data))), core.digest(net:activations(data, 2)))
      end
      io.stderr:write(#core.list_folder("/proc/self/task"))]]
    local alone = helper.output { "--workers", "1", "-e", script }
    assert.same({ alone, "3" }, { helper.output { "--workers", "3", "-e", script } })
  end)

  it("are measured on all cores, with the same bits, and as a plain loop would", function()
    local script = [[
      local data = lectern.teacher { layers = { 30, 3 }, output = "softmax", flip = 0.1 }:sample(3011)
      local net = lectern.network { layers = { 30, 90, 3 }, output = "softmax" }
      local names = { "mse", "mae", "accuracy", "cross_entropy" }
      local history = lectern.trainer { network = net, data = data, rate = 0.01 }
        :run { updates = 50, watch = { all = data }, measure = names }
      local sums = { mse = 0, mae = 0, accuracy = 0, cross_entropy = 0 }
      for row = 1, #data do
        local x, y = data:row(row)
        local z = net:forward(x)
        for c = 1, 3 do
          sums.mse = sums.mse + (z[c] - y[c]) ^ 2 / 3
          sums.mae = sums.mae + math.abs(z[c] - y[c]) / 3
          sums.accuracy = sums.accuracy + (z[c] == math.max(table.unpack(z)) and y[c] or 0)
          sums.cross_entropy = sums.cross_entropy - y[c] * math.log(z[c])
        end
      end
      for _, name in ipairs(names) do
        assert(math.abs(net:error(data, name) - sums[name] / #data) < 1e-12, name)
        print(("%a %a"):format(net:error(data, name), history[#history]["all_" .. name]))
      end
      io.stderr:write(#require("lectern.core").list_folder("/proc/self/task"))]]
    local alone = helper.output { "--workers", "1", "-e", script }
    assert.same({ alone, "3" }, { helper.output { "--workers", "3", "-e", script } })
  end)
end)
