-- For any release: prints the nanoseconds for an update in a sweep of 64 like runs, on one worker.
local lectern = require("lectern")
local now = require("lectern.core").now

local REPEATS = 64
local precision, updates, layers = arg[1], tonumber(arg[2]), {}
for i = 3, #arg do
  table.insert(layers, tonumber(arg[i]))
end

local start = now()
lectern.sweep {
  repeats = REPEATS,
  workers = 1,
  run = function()
    local data = lectern.teacher({ layers = layers, noise_sd = 0.1, precision = precision }):sample(100)
    local net = lectern.network { layers = layers, output = "tanh", precision = precision }
    lectern.trainer({ network = net, data = data, rate = 0.01, order = "random" }):run { updates = updates }
    return { error = net:error(data) }
  end,
}
print(1e9 * (now() - start) / REPEATS / updates)
