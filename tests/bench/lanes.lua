-- Runs side by side, beside JAX's vmap and an earlier program, which PYTHON and RELEASED name.
local lectern = require("lectern")
local lists = require("lectern.base.lists")
local timing = require("timing")

local REPEATS = arg[0]:match("(.*/)") .. "repeats.lua"
local SHAPES = { { 2, 2, 1 }, { 6, 9, 1 }, { 5, 24, 1 }, { 5, 5, 5 }, { 10, 10, 10 } }
local ROUNDS = 3

local lanes = {}

local function in_sweep(program, setting, layers)
  local command = lists.join(
    { "taskset", "--cpu-list", "0", program, REPEATS, setting.precision },
    lists.map(lists.join({ setting.updates }, layers), tostring)
  )
  return tonumber(timing.run(command, nil, { "LECTERN_KERNEL=" .. setting.kernel }))
end

-- The better of two numbers of runs.
local function in_jax(jax, layers)
  local best = math.huge
  for _, runs in ipairs { 32, 256 } do
    local steps = 100000000 // runs // (200 + layers[1] * layers[2] + layers[2] * layers[3])
    best = math.min(best, 1e9 * jax("online", runs, steps, table.unpack(layers)) / runs / steps)
  end
  return best
end

local function compare(setting, released, jax)
  local rows, gains = {}, {}
  for i, layers in ipairs(SHAPES) do
    local ours, old, theirs = math.huge, math.huge, math.huge
    for _ = 1, ROUNDS do
      ours = math.min(ours, in_sweep(timing.program, setting, layers))
      old = released and math.min(old, in_sweep(released, setting, layers))
      theirs = jax and math.min(theirs, in_jax(jax, layers))
    end
    gains[i] = old and old / ours
    rows[i] = { layers = table.concat(layers, "-"), lectern = ours, released = old, jax = theirs }
    rows[i]["over released"], rows[i]["over jax"] = gains[i], theirs and theirs / ours
  end
  local title = "Nanoseconds for an update in a sweep of 64 runs of %d, on one core: %s, %s"
  timing.show(title:format(setting.updates, setting.kernel, setting.precision), rows, { "layers", "lectern" })
  if released then
    print(("\nThe geometric mean of the gains over the release is %.2f"):format(timing.geometric_mean(gains)))
  end
end

function lanes.lanes()
  local released, kernel = os.getenv("RELEASED"), lectern.kernel
  compare({ kernel = kernel, precision = "single", updates = 1 << 20 }, released, timing.jax())
  compare({ kernel = kernel, precision = "single", updates = 1 << 17 }, released)
  compare({ kernel = kernel, precision = "double", updates = 1 << 20 }, released)
  if kernel == "avx512" then
    compare({ kernel = "avx2", precision = "single", updates = 1 << 20 }, released)
    compare({ kernel = "avx2", precision = "double", updates = 1 << 20 }, released)
  end
end

function lanes.cross_validation()
  local function train_all(stop)
    for number = 1, 48 do
      local trial = lectern.trial { family = lectern.functions[number % 12 + 1], seed = number }
      lectern
        .trainer({ network = trial.network, data = trial.train, rate = 0.5 })
        :run { epochs = 5000, stop = stop }
    end
  end
  local plain = timing.seconds(train_all)
  local with_rule = timing.seconds(function() train_all(lectern.stop.cross_validated {}) end)
  print(
    ("\nOn 48 of Li and Peng's trials, stop.cross_validated takes %.2f times as long as no rule"):format(
      with_rule / plain
    )
  )
end

-- This takes a quarter of an hour, and so runs only when it is named.
function lanes.whole_protocols()
  local released, rows = assert(os.getenv("RELEASED"), "name an earlier program in RELEASED"), {}
  local function seconds(program, ...)
    local folder <close> = timing.folder()
    local command = { "env", "--chdir=" .. folder.path, program, ... }
    return timing.seconds(function() timing.run(command) end, 1)
  end
  for i, words in ipairs { { "lange-maenner" }, { "li-peng" }, { "stopping-rules", "--folds", "0" } } do
    rows[i] = { protocol = words[1], released = seconds(released, words[1]) }
    rows[i].now = seconds(timing.program, table.unpack(words))
    rows[i].ratio = rows[i].released / rows[i].now
  end
  timing.show("Seconds for whole protocols, on all cores", rows, { "protocol", "now", "released" })
end

return lanes
