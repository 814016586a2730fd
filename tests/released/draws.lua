-- Everything that a seed decides, as lists of numbers by name. It uses only the names of 0.1.0.
local lectern = require("lectern")

local function flat(value, into)
  into = into or {}
  if type(value) == "number" then
    table.insert(into, value)
  else
    for _, element in ipairs(value) do
      flat(element, into)
    end
  end
  return into
end

local function repeated(count, draw)
  local values = {}
  for i = 1, count do
    values[i] = draw()
  end
  return values
end

local function parameters(net) return flat { net:weights(1), net:biases(1), net:weights(2), net:biases(2) } end

local function ends_of(data) return flat { { data:row(1) }, { data:row(#data) } } end

-- At rate 1, with inputs of zero, a lone bias takes the value of each target.
local function targets_seen(data, inputs, order, updates)
  local net = lectern.network { layers = { inputs, 1 }, init = { uniform = 0 } }
  local trainer = lectern.trainer { network = net, data = data, rate = 1, order = order, seed = 5 }
  local zeros = { repeated(inputs, function() return 0 end) }
  local seen = {}
  for i, update in ipairs(updates) do
    while trainer.updates < update do
      net:set_weights(1, zeros)
      net:set_biases(1, { 0 })
      trainer:step()
    end
    seen[i] = net:biases(1)[1]
  end
  return seen
end

-- These lie on both sides of the borders at which a trainer draws anew.
local UPDATES = { 1, 2, 3, 7, 8, 9, 64, 65, 512, 513, 518, 519, 1024, 1025, 1037 }

local function cell_draws(options)
  local above = lectern.teacher { layers = { 1, 1 }, seed = 3 }
  options.grid = { n = { 1, 2.5 }, kind = { "a", true } }
  options.repeats = 2
  function options.run()
    return {
      root = lectern.rng():uniform(),
      random = math.random(),
      weight = lectern.network({ layers = { 1, 1 } }):weights(1)[1][1],
      above = above:sample(1):row(1)[1],
    }
  end
  local results = lectern.sweep(options)
  return flat {
    results:column("root"),
    results:column("random"),
    results:column("weight"),
    results:column("above"),
  }
end

return function()
  local draws = {}
  lectern.seed(11)
  draws.root = { lectern.rng():uniform(), lectern.rng():uniform(), math.random() }

  local rng = lectern.rng(42)
  draws.uniform = repeated(35, function() return rng:uniform() end)
  draws.normal = repeated(35, function() return rng:normal() end)
  draws.integer = repeated(10, function() return rng:integer(-5, 1000) end)
  draws.permutation = rng:permutation(10)
  draws.split = { rng:split("a", 1):uniform(), rng:split(0.5, true):uniform(), lectern.rng(rng):uniform() }

  draws.glorot = parameters(lectern.network { layers = { 2, 3, 1 }, seed = 1 })
  draws.inits =
    parameters(lectern.network { layers = { 2, 3, 1 }, init = { { uniform = 2 }, { normal = 3 } }, seed = 1 })

  for _, inputs in ipairs { "normal", "binary", "uniform" } do
    local teacher = lectern.teacher { layers = { 3, 2, 1 }, inputs = inputs, noise_sd = 0.5, seed = 2 }
    draws[inputs .. " samples"] = flat { ends_of(teacher:sample(70)), ends_of(teacher:sample(3)) }
  end
  for _, inputs in ipairs { 64, 65 } do
    local teacher = lectern.teacher { layers = { inputs, 1 }, noise_sd = 0.5, seed = 2 }
    draws["stream of " .. inputs] = targets_seen(teacher, inputs, nil, UPDATES)
  end

  local seven =
    lectern.dataset { inputs = repeated(7, function() return 0 end), targets = lectern.range(1, 7) }
  for _, order in ipairs { "shuffle", "random", "fixed" } do
    draws[order .. " order"] = targets_seen(seven, 1, order, UPDATES)
  end
  draws.split_rows = seven:split(4, { seed = 6 }):column("y")

  local trial = lectern.trial { family = "peak", relative_noise = 0.25, seed = 7 }
  draws.trial = flat { ends_of(trial.train), trial.network:biases(2) }
  draws.committee =
    lectern.theory.committee({ inputs = 3, hidden = 2, orthogonal = true, seed = 8 }):weights(1)[2]

  draws["cells by name"] = cell_draws { name = "pinned" }
  draws["cells by seed"] = cell_draws { seed = 9 }
  return draws
end
