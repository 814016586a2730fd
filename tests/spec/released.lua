-- What version 0.1.0 stored must open whole, and its seeds must give the same draws.
local helper = require("helper")
local lectern = require("lectern")

local RELEASE = helper.source .. "/tests/released/0.1.0/"
local expected = require("dkjson").decode(helper.read(RELEASE .. "expected.json"))

-- That version added in another order, and so its last bits differ.
local function all_near(wanted, actual, tolerance)
  if type(wanted) == "number" then
    return assert.near(wanted, actual, tolerance)
  end
  assert.equal(#wanted, #actual)
  for i = 1, #wanted do
    all_near(wanted[i], actual[i], tolerance)
  end
end

local function weights_of(net) return { net:weights(1), net:biases(1), net:weights(2), net:biases(2) } end

local function copy_of(name) return helper.file(helper.read(RELEASE .. name), name) end

describe("a seed gives the released draws:", function()
  local draws = dofile(helper.source .. "/tests/released/draws.lua")()
  for name, wanted in pairs(expected.draws) do
    it(name, function() all_near(wanted, draws[name], 1e-13) end)
  end
end)

describe("a released file opens:", function()
  it("a network", function()
    local net = lectern.load(RELEASE .. "network.json")
    assert.equal(expected.network.printed, tostring(net))
    assert.same(expected.network.weights, weights_of(net))
    all_near(expected.network.outputs, net:forward { 1, -2, 0.5 }, 1e-6)
  end)

  for _, source in ipairs { "dataset", "stream" } do
    it("a trainer on a " .. source .. ", which goes on as it did", function()
      local trainer = lectern.load(RELEASE .. source .. "-trainer.json")
      assert.equal(expected[source].printed, tostring(trainer))
      trainer:run { updates = 600 }
      all_near(expected[source].later, weights_of(trainer.network), 1e-12)
    end)
  end

  it("a trainer's teacher, which knows how many samples it gave", function()
    local teacher = lectern.load(RELEASE .. "stream-trainer.json").data
    all_near(expected.stream.next_sample, { teacher:sample(1):row(1) }, 1e-13)
  end)

  it("a model with a one-hot input, which predicts the same", function()
    local model = lectern.load(RELEASE .. "model.json")
    assert.equal(expected.model.printed, tostring(model))
    all_near(expected.model.predicted, model:apply(RELEASE .. "table.csv"):column("predicted_price"), 1e-11)
  end)

  -- Every value of the released results, networks among them, must be in these.
  local function has_released_results(results)
    local released = lectern.frame(RELEASE .. "store.csv")
    local ours = lectern.frame(helper.file(helper.csv(results:select(released:names()))))
    assert.equal(10, #ours)
    for row, wanted in ipairs(released) do
      local actual = ours[row]
      if wanted.net then
        assert.equal(helper.bits(lectern.load(helper.file(wanted.net))), helper.bits(results[row].net))
        assert.same(require("dkjson").decode(wanted.net), (require("dkjson").decode(actual.net)))
      end
    end
    local names = require("lectern.base.lists").filter(
      released:names(),
      function(name) return name ~= "net" end
    )
    assert.equal(helper.csv(released:select(names)), helper.csv(ours:select(names)))
  end

  it("a store, which reading leaves unchanged", function()
    local path = copy_of("store.db")
    has_released_results(helper.quietly(lectern.results, path))
    assert.equal(helper.read(RELEASE .. "store.db"), helper.read(path))
  end)

  it("a store to which another sweep is added", function()
    local path = copy_of("store.db")
    helper.quietly(lectern.sweep, { name = "new", store = path, run = function() return { a = 1 } end })
    has_released_results(helper.quietly(lectern.results, path, { name = "" }))
    assert.equal(1, helper.quietly(lectern.results, path, { name = "new" })[1].a)
  end)

  it("a shard", function()
    local path = copy_of("shard.db.shard-1-of-1"):gsub("%.shard.*", "")
    assert.equal(8, helper.quietly(lectern.merge, path))
    has_released_results(helper.quietly(lectern.results, path))
  end)
end)
