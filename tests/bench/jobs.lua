-- Jobs that any release can run. With a job's number, prints its nanoseconds; with none, lists them.
local lectern = require("lectern")
local now = require("lectern.core").now

local MILLION = 1000000
local folder = arg[2]
local jobs = {}

-- `prepare` returns the function to time, which does its work so many times.
local function job(name, prepare) table.insert(jobs, { name = name, prepare = prepare }) end

-- The same, for a function that does its work once.
local function call(name, prepare)
  job(name, function()
    local work = prepare()
    return function(count)
      for _ = 1, count do
        work()
      end
    end
  end)
end

local function trainer_of(layers, options)
  options = options or {}
  local teacher = lectern.teacher { layers = layers, output = "tanh", precision = options.precision }
  return lectern.trainer {
    network = lectern.network {
      layers = layers,
      activation = options.activation,
      output = options.activation or "tanh",
      precision = options.precision,
    },
    data = options.stream and teacher or teacher:sample(options.rows or 512),
    rate = 0.0005,
    momentum = options.momentum,
  }
end

local function updates(layers, words, options)
  job(("an update of %s, %s"):format(table.concat(layers, "-"), words), function()
    local trainer = trainer_of(layers, options)
    return function(count) trainer:run { updates = count } end
  end)
end

for _, n in ipairs { 5, 15, 30, 45, 65 } do
  updates({ n, n, n }, "single", { precision = "single" })
end
for _, activation in ipairs { "tanh", "logistic", "relu", "erf", "linear" } do
  updates({ 2, 2, 1 }, activation, { activation = activation })
  updates({ 13, 47, 3 }, activation .. ", single", { activation = activation, precision = "single" })
end
updates({ 6, 9, 1 }, "momentum", { momentum = 0.9 })
updates({ 100, 100, 100 }, "double")
updates({ 20, 30, 30, 30, 30, 5 }, "double")
updates({ 784, 256, 10 }, "single", { precision = "single" })
updates({ 784, 4, 1 }, "on a stream", { precision = "single", stream = true })

for _, way in ipairs { "ρ and p", "a rule in Lua" } do
  job("an epoch of 6-9-1 with " .. way, function()
    local f = lectern.functions.trig:instance { inputs = 6 }
    local raw = f:sample(68)
    local train, test = lectern.scaler(raw):apply(raw), lectern.scaler(raw):apply(f:sample(34))
    local net = lectern.network { layers = { 6, 9, 1 }, activation = "logistic", output = "logistic" }
    local trainer = lectern.trainer { network = net, data = train, rate = 0.5, order = "fixed" }
    return function(count)
      if way == "ρ and p" then
        trainer:run { epochs = count, monitor = lectern.rho_monitor(net, train, test) }
      else
        trainer:run { epochs = count, watch = { test = test }, stop = lectern.stop.patience { epochs = 1e9 } }
      end
    end
  end)
end

local function small_call(name, work)
  call(name, function()
    local trainer, teacher = trainer_of({ 6, 9, 1 }, { rows = 68 }), lectern.teacher { layers = { 6, 9, 1 } }
    local o = {
      trainer = trainer,
      net = trainer.network,
      data = trainer.data,
      teacher = teacher,
      rng = lectern.rng(),
    }
    o.x, o.y = o.data:row(1)
    return function() work(o) end
  end)
end

small_call("trainer:step", function(o) o.trainer:step() end)
small_call("net:backprop", function(o) o.net:backprop(o.x, o.y, 0.01) end)
small_call("net:forward", function(o) o.net:forward(o.x) end)
small_call("net:error, 68 rows", function(o) o.net:error(o.data) end)
small_call("net:predict, 68 rows", function(o) o.net:predict(o.data) end)
small_call("net:weights", function(o) o.net:weights(1) end)
small_call("net:gradient", function(o) o.net:gradient(o.x, o.y) end)
small_call("trainer:run, one update", function(o) o.trainer:run { updates = 1 } end)
small_call(
  "trainer:run, one watched",
  function(o) o.trainer:run { epochs = 1, watch = { train = o.data } } end
)
small_call("teacher:sample, 68 rows", function(o) o.teacher:sample(68) end)
small_call("lectern.network", function() lectern.network { layers = { 6, 9, 1 } } end)
small_call("rng:normal", function(o) o.rng:normal() end)

local function large_call(name, work, needs)
  call("a million rows: " .. name, function()
    local o =
      { teacher = lectern.teacher { layers = { 10, 5, 1 }, noise_sd = 0.1 }, path = folder .. "/rows.csv" }
    o.data = o.teacher:sample(MILLION)
    if needs then
      o.frame = o.data
        :frame()
        :select("x1", "y")
        :with("group", function(row) return math.floor(4 * row.x1) end)
    end
    if needs == "file" then
      o.frame:write(o.path)
    end
    return function() work(o) end
  end)
end

large_call("teacher:sample", function(o) o.teacher:sample(MILLION) end)
large_call("net:error", function(o) o.teacher.network:error(o.data) end)
large_call("R", function(o) lectern.multiple_correlation(o.data) end)
large_call("scaling", function(o) lectern.scaler(o.data):apply(o.data) end)
large_call("data:split", function(o) o.data:split(0.8) end)
large_call("frame:lowest", function(o) o.frame:lowest("y") end, "frame")
large_call("frame:where", function(o) o.frame:where { group = 0 } end, "frame")
large_call("frame:with", function(o)
  o.frame:with("twice", function(row) return 2 * row.y end)
end, "frame")
large_call("frame:means", function(o) o.frame:means("group") end, "frame")
large_call("frame:summarize", function(o) o.frame:summarize { of = "y", by = "group" } end, "frame")
large_call("frame:sort", function(o) o.frame:sort("y") end, "frame")
large_call("frame:write", function(o) o.frame:write(o.path) end, "frame")
large_call("lectern.frame", function(o) lectern.frame(o.path) end, "file")
large_call("lectern.read", function(o) lectern.read(o.path) end, "file")
large_call(
  "a PNG",
  function(o) lectern.plot({ { y = o.frame:sort("y"):column("y") } }):save(folder .. "/figure.png") end,
  "frame"
)

local function sweep(name, run, with_store)
  job(name, function()
    local count = 0
    return function(cells)
      count = count + 1
      lectern.sweep {
        repeats = cells,
        workers = 1,
        run = run,
        store = with_store and ("%s/%d.db"):format(folder, count) or nil,
      }
    end
  end)
end

sweep("an empty cell in a store", function() return { a = 1 } end, true)
sweep("a cell that trains a little", function() return trainer_of({ 4, 4, 1 }):run { epochs = 1 } end)
-- The usual fit trains other networks than the release did. Li and Peng's is the same procedure in both, but
-- how soon it stops is luck, so each job has several seeds.
for _, stop in ipairs { "validation", "li-peng" } do
  call("10 fits on 300 rows, stopped by " .. stop, function()
    local data = lectern.functions.peak:instance({ inputs = 4 }):sample(300)
    return function()
      for seed = 1, 10 do
        lectern.fit(data, { workers = 1, stop = stop, seed = seed })
      end
    end
  end)
end

local function seconds(work, count)
  collectgarbage()
  local start = now()
  work(count)
  return now() - start
end

if not arg[1] then
  for _, one in ipairs(jobs) do
    print(one.name)
  end
  return
end
local work, count = jobs[tonumber(arg[1])].prepare(), 1
local best = seconds(work, count)
while best < 0.03 do
  count = count * 2
  best = seconds(work, count)
end
for _ = 1, best < 0.2 and 4 or 1 do
  best = math.min(best, seconds(work, count))
end
print(1e9 * best / count)
