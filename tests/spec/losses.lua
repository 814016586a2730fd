-- What each loss asks of a network and its targets. tests/c/kernels.c checks their arithmetic.
local helper = require("helper")
local lectern = require("lectern")

local refuses = helper.refuses

local function on_rows(loss, output, targets)
  return lectern.trainer {
    network = lectern.network { layers = { 1, #targets[1] }, output = output },
    data = lectern.dataset { inputs = { { 1 }, { 2 } }, targets = targets },
    loss = loss,
    rate = 0.1,
  }
end

local function on_stream(loss, output, teacher)
  teacher.layers = { 4, 3 }
  teacher.seed = 1
  return lectern.trainer {
    network = lectern.network { layers = { 4, 3 }, output = output, seed = 2 },
    data = lectern.teacher(teacher),
    loss = loss,
    rate = 0.02,
    seed = 3,
  }
end

describe("the cross-entropy", function()
  local LOSS = "cross_entropy"

  it("needs probabilities on both sides", function()
    on_rows(LOSS, "logistic", { { 1, 1 }, { 0, 0.3 } })
    on_rows(LOSS, "softmax", { { 0.3333, 0.3333, 0.3333 }, { 0, 1, 0 } })
    refuses('not linear ones; use output = "softmax"', on_rows, LOSS, "linear", { { 0 }, { 1 } })
    refuses('row 2 has -1; use loss = "hinge"', on_rows, LOSS, "logistic", { { 1 }, { -1 } })
    refuses("one_hot", on_rows, LOSS, "logistic", { { 1 }, { 2 } })
    refuses("row 2 sum to 2", on_rows, LOSS, "softmax", { { 0, 1 }, { 1, 1 } })
  end)

  it("needs a teacher that gives them", function()
    on_stream(LOSS, "logistic", { output = "softmax" })
    on_stream(LOSS, "logistic", { output = "logistic", flip = 0.1 })
    refuses("softmax outputs, not logistic ones", on_stream, LOSS, "softmax", { output = "logistic" })
    refuses("not sign ones", on_stream, LOSS, "logistic", { output = "sign" })
    refuses("flip in place of noise_sd", on_stream, LOSS, "softmax", { output = "softmax", noise_sd = 0.1 })
  end)

  it("teaches a softmax student its teacher's probabilities", function()
    local trainer = on_stream(LOSS, "softmax", { output = "softmax" })
    trainer:run { updates = 20000 }
    assert.near(0, trainer.network:error(trainer.data:sample(100)), 1e-6)
  end)

  it("takes a whole step on a confident mistake", function()
    for _, output in ipairs { "softmax", "logistic" } do
      local net = lectern.network { layers = { 1, 2 }, output = output, bias = false, precision = "single" }
      net:set_parameters { 1000, -1000 }
      local data = lectern.dataset { inputs = { { 1 } }, targets = { { 0, 1 } } }
      lectern.trainer({ network = net, data = data, loss = LOSS, rate = 1 }):run { updates = 1 }
      assert.same({ 999, -999 }, net:parameters():totable())
    end
  end)
end)

describe("the hinge loss", function()
  it("needs targets of -1 and 1, and outputs that can suit them", function()
    on_rows("hinge", "tanh", { { -1 }, { 1 } })
    refuses('these are 0 and 1; use loss = "cross_entropy"', on_rows, "hinge", "linear", { { 0 }, { 1 } })
    refuses("the data has others", on_rows, "hinge", "linear", { { -1 }, { 0.9 } })
    refuses('not logistic ones; use output = "linear"', on_rows, "hinge", "logistic", { { -1 }, { 1 } })
  end)

  it("needs a sign teacher without Gaussian noise", function()
    on_stream("hinge", "linear", { output = "sign", flip = 0.1 })
    refuses("sign outputs, not tanh ones", on_stream, "hinge", "linear", { output = "tanh" })
    refuses("flip in place of noise_sd", on_stream, "hinge", "linear", { output = "sign", noise_sd = 0.1 })
  end)
end)
