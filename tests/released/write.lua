-- Writes the files that tests/spec/released.lua opens. Run it with a release, in a new folder here:
--     cd tests/released/0.1.0 && lectern ../write.lua
local json = require("dkjson")
local lectern = require("lectern")

local here = arg[0]:match("(.*/)")
local expected = {}

local function weights_of(net) return { net:weights(1), net:biases(1), net:weights(2), net:biases(2) } end

expected.draws = dofile(here .. "draws.lua")()

local net = lectern.network {
  layers = { 3, 2, 2 },
  activation = "erf",
  output = "logistic",
  init = { normal = 1 },
  precision = "single",
  seed = 1,
}
net:save("network.json")
expected.network =
  { printed = tostring(net), weights = weights_of(net), outputs = net:forward { 1, -2, 0.5 } }

local teacher = lectern.teacher { layers = { 3, 2, 1 }, inputs = "uniform", noise_sd = 0.1, seed = 2 }
local sources = { dataset = teacher:sample(9), stream = teacher }
for name, options in pairs { dataset = { momentum = 0.8, weight_decay = 0.01 }, stream = {} } do
  options.network = lectern.network { layers = { 3, 4, 1 }, seed = 3 }
  options.data, options.rate, options.seed = sources[name], { 0.02, 0.01 }, 4
  local trainer = lectern.trainer(options)
  trainer:run { updates = 100 }
  trainer:save(name .. "-trainer.json")
  expected[name] = { printed = tostring(trainer) }
  trainer:run { updates = 600 }
  expected[name].later = weights_of(trainer.network)
end
expected.stream.next_sample = { teacher:sample(1):row(1) }

local rows, rng = {}, lectern.rng(5)
for i = 1, 15 do
  local size = rng:integer(100) / 10
  rows[i] = {
    id = i,
    size = size,
    colour = ({ "red", "green", "dark blue" })[i % 3 + 1],
    price = size ^ 2 + 9 * (i % 3),
  }
end
lectern.frame(rows, { "id", "colour", "size", "price" }):write("table.csv")
local data = lectern.read("table.csv", { inputs = { "colour", "size" }, one_hot = "colour" })
local model = lectern.fit(data, { hidden = 2, folds = 2, epochs = 200, seed = 6 })
model:save("model.json")
expected.model = { printed = tostring(model), predicted = model:apply("table.csv"):column("predicted_price") }

assert(os.execute(("%s %ssweep.lua store.db"):format(arg[-1], here)))
assert(os.execute(("%s --shard 1/1 %ssweep.lua shard.db"):format(arg[-1], here)))
lectern.results("store.db"):write("store.csv")

-- dkjson would keep only fourteen digits.
debug.setmetatable(0, { __tojson = function(number) return ("%.17g"):format(number) end })
local file <close> = assert(io.open("expected.json", "w"))
file:write(json.encode(expected, { indent = true }), "\n")
