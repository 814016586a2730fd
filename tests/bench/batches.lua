-- Mini-batch Adam steps beside JAX, which the Python that PYTHON names must have, with Optax.
local core = require("lectern.core")
local lectern = require("lectern")
local timing = require("timing")

local ROWS, ROUNDS = 4096, 15

local USUAL = "8-32-1:32 13-47-3:64 30-30-30:16 20-64-64-1:128 100-100-10:100 40-256-256-1:256 "
  .. "784-64-10:128 194-500-97:4096"

local function time_case(case, jax)
  local layers = {}
  for size in case:gmatch("%d+") do
    table.insert(layers, tonumber(size))
  end
  local batch = table.remove(layers)
  local work = 0 -- multiply-adds; the first layer has no backward pass
  for l = 1, #layers - 1 do
    work = work + batch * layers[l] * layers[l + 1] * (l == 1 and 2 or 3)
  end
  local teacher =
    lectern.teacher { layers = { layers[1], layers[#layers] }, noise_sd = 1, precision = "single" }
  local net = lectern.network { layers = layers, precision = "single" }
  local trainer = lectern.trainer {
    network = net,
    data = teacher:sample(ROWS // batch * batch),
    optimizer = "adam",
    rate = 0.001,
    batch = batch,
  }
  local steps = math.max(2000000000 // (work + 40 * net:size() + 200000), 2)
  local function ours(threads)
    core.limit_threads(threads)
    return timing.seconds(function() trainer:run { updates = steps } end, 1) / steps
  end
  local one, all, theirs, peak = math.huge, math.huge, math.huge, 0
  for _ = 1, ROUNDS do
    one, all = math.min(one, ours(1)), math.min(all, ours(core.cores()))
    theirs = jax and math.min(theirs, jax("adam", batch, steps, table.unpack(layers)) / steps)
    peak = math.max(peak, core.peak(1000000) / timing.seconds(function() core.peak(1000000) end, 1))
  end
  return {
    case = case,
    lectern = 1e6 * one,
    jax = theirs and 1e6 * theirs,
    ratio = theirs and theirs / one,
    ["% of peak"] = 100 * work / one / peak,
    ["gain on all cores"] = one / all,
  }
end

return function()
  local jax, rows, ratios = timing.jax(), {}, {}
  for case in (os.getenv("CASES") or USUAL):gmatch("%S+") do
    table.insert(rows, time_case(case, jax))
    table.insert(ratios, rows[#rows].ratio or 1)
  end
  local columns = jax and { "case", "lectern", "jax", "ratio" } or { "case", "lectern" }
  timing.show("Microseconds for an Adam step on one core, by layers and batch", rows, columns)
  if jax then
    print(("\nThe geometric mean of the ratios is %.2f"):format(timing.geometric_mean(ratios)))
  else
    print("\nTo compare with JAX, name in PYTHON a Python that has jax and optax.")
  end
end
