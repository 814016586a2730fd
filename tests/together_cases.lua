-- Seeded groups of runs that have enough in common to share the lanes, and differ in all that they may.
local lectern = require("lectern")

local ACTIVATIONS = { "tanh", "logistic", "relu", "erf", "linear", "softplus", "gelu", "sin", "square" }
local ENDS = {
  { output = "linear" },
  { output = "linear" },
  { output = "tanh", loss = "absolute" },
  { output = "logistic", loss = "cross_entropy" },
  { output = "softmax", loss = "cross_entropy" },
  { output = "softmax" },
}

local function pick(rng, list) return list[rng:integer(#list)] end

-- The number of runs in a group, and a function that makes one's trainer and options afresh.
return function(seed, updates)
  local shared = lectern.rng(seed)
  local depth, ending = shared:integer(3), pick(shared, ENDS)
  local activation, precision = pick(shared, ACTIVATIONS), pick(shared, { "single", "double" })
  local biased, has_schedule = shared:uniform() < 0.8, shared:uniform() < 0.2
  local has_momentum, has_decay = shared:uniform() < 0.3, shared:uniform() < 0.3
  local least = {}
  for l = 1, depth do
    least[l] = pick(shared, { 1, 2, 3, 5, 7, 14, 30 })
  end
  local outputs = ending.output == "softmax" and shared:integer(2, 5) or pick(shared, { 1, 1, 2, 3, 9 })

  local function make(number)
    local rng, layers = lectern.rng(seed):split(number), {}
    for l = 1, depth do
      layers[l] = least[l] + rng:integer(0, 3)
    end
    layers[depth + 1] = outputs
    local teacher = lectern.teacher {
      layers = { layers[1], 3, outputs },
      output = ending.output,
      precision = precision,
      seed = rng,
    }
    local net = lectern.network {
      layers = layers,
      activation = activation,
      output = ending.output,
      bias = biased,
      precision = precision,
      seed = rng,
    }
    local on_stream, length = rng:uniform() < 0.2, rng:integer(updates // 2, updates)
    local trainer = lectern.trainer {
      network = net,
      data = on_stream and teacher or teacher:sample(rng:integer(70)),
      order = not on_stream and pick(rng, { "shuffle", "random", "fixed" }) or nil,
      loss = ending.loss,
      rate = rng:uniform() < 0.1 and 30 or rng:uniform(0.001, 0.03), -- some diverge
      momentum = has_momentum and rng:uniform(0.1, 0.8) or nil,
      weight_decay = has_decay and rng:uniform(0.0001, 0.01) or nil,
      schedule = has_schedule and { "cosine", updates = updates } or nil,
      seed = rng,
    }
    local options = { updates = length, watch = { test = teacher:sample(rng:integer(20)) } }
    if rng:uniform() < 0.5 then
      options.every = rng:integer(length // 50, length)
    else
      options.at = lectern.doubling(length)
    end
    options.stop = rng:uniform() < 0.2 and lectern.stop.patience { epochs = rng:integer(30) } or nil
    return trainer, options
  end
  return pick(shared, { 3, 7, 16, 21, 40 }), make
end
