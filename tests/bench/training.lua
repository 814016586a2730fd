-- Training on one core, beside plain loops and FANN.
local lectern = require("lectern")
local timing = require("timing")

-- Another yardstick, if there is one: a program that takes three layer sizes and prints nanoseconds.
local OTHER = { single = os.getenv("BASELINE_SINGLE"), double = os.getenv("BASELINE_DOUBLE") }
local SUFFIX = lectern.kernel == "avx2" and "-avx2" or ""

-- The same job as the plain loops have: 512 random examples, small weights, one activation throughout.
local function ours(layers, precision, case)
  local rng, inputs, targets = lectern.rng(1), {}, {}
  for row = 1, 512 do
    inputs[row], targets[row] = {}, {}
    for i = 1, layers[1] + layers[#layers] do
      table.insert(i <= layers[1] and inputs[row] or targets[row], rng:uniform(-1, 1))
    end
  end
  local activation = case.activation or "tanh"
  local trainer = lectern.trainer {
    network = lectern.network {
      layers = layers,
      activation = activation,
      output = activation,
      init = { uniform = 0.01 },
      precision = precision,
    },
    data = lectern.dataset { inputs = inputs, targets = targets },
    rate = (activation == "relu" or activation == "linear" or case.momentum) and 0.0005 or 0.01,
    momentum = case.momentum,
    weight_decay = case.decay,
    order = "fixed",
  }
  return timing.nanoseconds(
    function(count) assert(select(2, trainer:run { updates = count }) == "finished") end
  )
end

local function compare(layers, precision, case)
  local row = {
    shape = table.concat(layers, "-"),
    precision = precision,
    case = case.name,
    lectern = ours(layers, precision, case),
  }
  row.plain = timing.peer(
    "plain-" .. precision .. SUFFIX,
    "train",
    case.activation or "tanh",
    case.momentum or 0,
    case.decay or 0,
    table.unpack(layers)
  )
  if case.name == "tanh" and #layers == 3 then
    row.other = OTHER[precision] and timing.peer(OTHER[precision], table.unpack(layers))
    row.fann = precision == "single" and timing.peer("fann", table.unpack(layers)) or nil
  end
  row.ratio = math.min(row.plain, row.other or math.huge, row.fann or math.huge) / row.lectern
  return row
end

local training = {}

function training.paper()
  local rows, ratios = {}, {}
  for i, n in ipairs(lectern.range(5, 65, 5)) do
    rows[i] = compare({ n, n, n }, "single", { name = "tanh" })
    rows[i].precision, rows[i].case, ratios[i] = nil, nil, rows[i].ratio
  end
  timing.show(
    "Nanoseconds for an update in single precision; ratio is the fastest peer's over ours",
    rows,
    { "shape", "lectern", "plain", "fann" }
  )
  print(("geometric mean of the ratios: %.2f"):format(timing.geometric_mean(ratios)))
end

function training.shapes()
  local shapes = {
    { 2, 2, 1 },
    { 6, 9, 1 },
    { 13, 47, 3 },
    { 100, 100, 100 },
    { 784, 4, 1 },
    { 784, 256, 10 },
    { 20, 30, 30, 30, 30, 5 },
  }
  local cases = {
    { name = "tanh" },
    { name = "logistic", activation = "logistic" },
    { name = "relu", activation = "relu" },
    { name = "erf", activation = "erf" },
    { name = "linear", activation = "linear" },
    { name = "momentum", momentum = 0.9 },
    { name = "decay", decay = 1e-4 },
  }
  local times, ratios, names = {}, {}, { "shape", "precision" }
  for _, layers in ipairs(shapes) do
    for _, precision in ipairs { "single", "double" } do
      local line = { shape = table.concat(layers, "-"), precision = precision }
      for i, case in ipairs(cases) do
        local row = compare(layers, precision, case)
        line[case.name], names[i + 2], row.case = row.ratio, case.name, nil
        times[#times + 1] = case.name == "tanh" and row or nil
      end
      ratios[#ratios + 1] = line
    end
  end
  timing.show(
    "Other shapes with tanh, in nanoseconds",
    times,
    { "shape", "precision", "lectern", "plain", "fann" }
  )
  timing.show("The same ratio for each activation, with momentum and with weight decay", ratios, names)
end

local function show_pair(title, rows)
  for _, row in ipairs(rows) do
    row.ratio = row[3] / row[2]
    row.job, row.first, row.second, row[1], row[2], row[3] = row[1], row[2], row[3], nil, nil, nil
  end
  timing.show(title, rows, { "job", "first", "second", "ratio" })
end

function training.special()
  local function updates(trainer)
    return timing.nanoseconds(function(count) trainer:run { updates = count } end)
  end

  local f = lectern.functions.trig:instance { inputs = 6 }
  local raw = f:sample(68)
  local train, held_out = lectern.scaler(raw):apply(raw), lectern.scaler(raw):apply(f:sample(34))
  local function epochs(options)
    local net = lectern.network { layers = { 6, 9, 1 }, activation = "logistic", output = "logistic" }
    local trainer = lectern.trainer { network = net, data = train, rate = 0.5, order = "fixed" }
    return timing.nanoseconds(
      function(count)
        trainer:run {
          epochs = count,
          monitor = options.rho and lectern.rho_monitor(net, train, held_out) or nil,
          watch = options.watch,
          stop = options.stop,
        }
      end
    )
  end

  local committee = { inputs = 784, hidden = 4, precision = "single" }
  local stream = lectern.trainer {
    network = lectern.theory.committee(committee),
    data = lectern.teacher { network = lectern.theory.committee(committee) },
    rate = 0.001,
  }

  local teacher = lectern.teacher { layers = { 20, 20, 20 }, output = "tanh", precision = "single" }
  local function near(pupil)
    return updates(
      lectern.trainer { network = pupil, data = teacher:sample(512), rate = 0.001, momentum = 0.9 }
    )
  end

  local bare = epochs {}
  show_pair("Nanoseconds for two ways to do one thing", {
    { "an epoch of 6-9-1: bare, and recording ρ and p", bare, epochs { rho = true } },
    {
      "the same: bare, and with a rule in Lua",
      bare,
      epochs { watch = { test = held_out }, stop = lectern.stop.patience { epochs = 1e9 } },
    },
    {
      "a step on a 784-4-1 stream: ours, plain loops",
      updates(stream),
      timing.peer("plain-single" .. SUFFIX, "stream", 784, 4),
    },
    {
      "an update: far from the solution, and at it",
      near(lectern.network { layers = { 20, 20, 20 }, output = "tanh", precision = "single" }),
      near(teacher.network:clone()),
    },
  })
end

-- The paper's protocol with four runs for each point, a tenth of the whole.
function training.protocol()
  local RUNS, work = 4, 0
  for _, n in ipairs(lectern.range(5, 65, 5)) do
    local w = 2 * n * (n + 1)
    for k = 1, 16 do
      work = work + RUNS * n * n * (5 * 2 ^ 17 + 2 * 19 * (w + (k * w + 8) // 16))
    end
  end
  local rows, peak = {}, timing.peak()
  for _, workers in
    ipairs(require("lectern.core").cores() > 1 and { 1, require("lectern.core").cores() } or { 1 })
  do
    local folder <close> = timing.folder()
    local command = {
      timing.program,
      "lange-maenner",
      "--runs",
      tostring(RUNS),
      "--workers",
      tostring(workers),
      "--out",
      folder.path,
    }
    local function run() timing.run(command) end
    -- The second call finds every run in the store, and so times only the tables and figures.
    local seconds = timing.seconds(run, 1) - timing.seconds(run, 1)
    rows[#rows + 1] = {
      workers = workers,
      seconds = seconds,
      share_of_peak = work / seconds / workers / peak,
      speedup = (rows[1] and rows[1].seconds or seconds) / seconds,
    }
  end
  timing.show(
    ("A tenth of the paper's sweep; one core's peak is %.0f × 10⁹ multiply-adds a second"):format(
      peak / 1e9
    ),
    rows,
    { "workers", "seconds" }
  )
end

return training
