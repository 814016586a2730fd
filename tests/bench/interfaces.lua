-- Everything around training: calls from Lua, frames, files, figures, the store and start-up.
local core = require("lectern.core")
local lectern = require("lectern")
local timing = require("timing")

local interfaces = {}

local MILLION = 1000000

local function show(title, unit, jobs)
  local rows = {}
  for i, job in ipairs(jobs) do
    rows[i] = { job = job[1], [unit] = job[2] }
  end
  timing.show(title, rows, { "job" })
end

function interfaces.calls()
  local teacher, net = lectern.teacher { layers = { 6, 9, 1 } }, lectern.network { layers = { 6, 9, 1 } }
  local data, rng = teacher:sample(68), lectern.rng()
  local trainer = lectern.trainer { network = net, data = data, rate = 0.01 }
  local x, y = data:row(1)
  local function each(call, ...)
    local arguments = table.pack(...)
    local a, b, c, d = table.unpack(arguments, 1, arguments.n)
    return timing.nanoseconds(function(count)
      for _ = 1, count do
        call(a, b, c, d)
      end
    end)
  end
  show("One call from a Lua loop, on 6-9-1 in double precision", "nanoseconds", {
    { "trainer:step", each(function() trainer:step() end) },
    { "net:backprop", each(function() net:backprop(x, y, 0.01) end) },
    { "net:forward", each(function() net:forward(x) end) },
    { "net:error, 68 rows", each(net.error, net, data) },
    { "trainer:run, one update", each(trainer.run, trainer, { updates = 1 }) },
    { "teacher:sample, 68 rows", each(teacher.sample, teacher, 68) },
    { "lectern.network", each(lectern.network, { layers = { 6, 9, 1 } }) },
    { "rng:normal", each(rng.normal, rng) },
  })
end

function interfaces.rows()
  local folder <close> = timing.folder()
  local teacher, path = lectern.teacher { layers = { 10, 5, 1 }, noise_sd = 0.1 }, folder.path .. "/frame.csv"
  local data = teacher:sample(MILLION)
  local frame = data:frame():select("x1", "y"):with("group", function(row) return math.floor(4 * row.x1) end)
  local function time(call, ...)
    local arguments = table.pack(...)
    return 1000 * timing.seconds(function() call(table.unpack(arguments, 1, arguments.n)) end, 2)
  end
  show("A million rows: a dataset of 11 columns, and a frame of 3", "milliseconds", {
    { "teacher:sample", time(teacher.sample, teacher, MILLION) },
    { "net:error", time(teacher.network.error, teacher.network, data) },
    { "multiple_correlation", time(lectern.multiple_correlation, data) },
    { "scaler and apply", time(function() lectern.scaler(data):apply(data) end) },
    { "data:split", time(data.split, data, 0.8) },
    { "frame:lowest", time(frame.lowest, frame, "y") },
    { "frame:where, by value", time(frame.where, frame, { group = 0 }) },
    { "frame:with", time(frame.with, frame, "twice", function(row) return 2 * row.y end) },
    { "frame:means", time(frame.means, frame, "group") },
    { "frame:summarize", time(frame.summarize, frame, { of = "y", by = "group" }) },
    { "frame:sort", time(frame.sort, frame, "y") },
    { "frame:write", time(frame.write, frame, path) },
    { "data:write", time(data.write, data, folder.path .. "/data.csv") },
    { "lectern.frame, from CSV", time(lectern.frame, path) },
  })
end

function interfaces.reading()
  local folder <close> = timing.folder()
  local rng, path, rows = lectern.rng(1), folder.path .. "/table.csv", {}
  for _, digits in ipairs { 4, 17 } do
    local lines = {}
    for i = 1, 1000 do
      local fields = {}
      for c = 1, 8 do
        fields[c] = core.format_number(rng:normal(0, 10), digits)
      end
      lines[i] = table.concat(fields, ",") .. "\n"
    end
    for _, thousands in ipairs { 100, 1000 } do
      local content = "a,b,c,d,e,f,g,h\n" .. table.concat(lines):rep(thousands)
      assert(io.open(path, "w")):write(content):close()
      local seconds = timing.seconds(function() assert(#lectern.read(path) == 1000 * thousands) end)
      rows[#rows + 1] = { digits = digits, rows = 1000 * thousands, ["MB/s"] = #content / seconds / 1e6 }
    end
  end
  timing.show("lectern.read, on eight columns", rows, { "digits", "rows" })
end

function interfaces.figures()
  local folder <close> = timing.folder()
  local rng, x, y, points, walk = lectern.rng(1), {}, {}, {}, 0
  for i = 1, MILLION do
    walk = walk + rng:normal()
    x[i], y[i], points[i] = i, walk, ("dd"):pack(i, walk)
  end
  local ours = timing.seconds(
    function() lectern.plot({ { x = x, y = y } }):save(folder.path .. "/figure.png") end
  )
  local script = 'set terminal pngcairo size 1004,754 linewidth 4.17 rounded\nplot "-" binary record=(1000000) format="%float64%float64" using 1:2 with lines\n'
    .. table.concat(points)
  local alone = timing.seconds(function() timing.run({ "gnuplot", "-d", "/dev/stdin" }, script) end)
  timing.show(
    "A million points as PNG, in seconds",
    { { lectern = ours, gnuplot = alone, ratio = ours / alone } },
    { "lectern", "gnuplot" }
  )
end

function interfaces.store()
  local folder <close> = timing.folder()
  local rows = {}
  for _, cells in ipairs { 10000, 100000 } do
    local code = ("lectern.sweep { grid = { a = lectern.range(1, %d) }, repeats = 100, workers = 1, store = %q, run = function(cell) return { b = cell.a / 2 } end }"):format(
      cells // 100,
      ("%s/%d.db"):format(folder.path, cells)
    )
    local function run() timing.run { timing.program, "-e", code } end
    rows[#rows + 1] = {
      cells = cells,
      ["ms for each"] = 1000 * timing.seconds(run, 1) / cells,
      ["seconds to reopen"] = timing.seconds(run),
    }
  end
  timing.show("Empty cells with a store, on one worker", rows, { "cells" })

  local writer = [[
    local before, count = os.clock(), 1000 -- that clock leaves out the workers
    local function run() return { net = lectern.network { layers = { 65, 65, 65 } } } end
    lectern.sweep { repeats = count, store = %q, run = run }
    print(1000 * (os.clock() - before) / count)]]
  local cost = timing.run { timing.program, "-e", writer:format(folder.path .. "/networks.db") }
  print(("\nA cell that returns a 65-65-65 network costs the writer %.2f ms"):format(cost))
end

-- `script` gives the program a terminal.
local function prompt(input)
  local folder <close> = timing.folder()
  local command = { "script", "--quiet", "--command", ("exec '%s'"):format(timing.program), "/dev/null" }
  local start = timing.now()
  local child <close> =
    assert(core.spawn(command, { "XDG_STATE_HOME=" .. folder.path, "SHELL=/bin/sh", "NO_COLOR=1" }))
  local function await(pattern)
    local screen = ""
    while not screen:find(pattern) do
      core.await({ child }, 0.1)
      screen = screen .. table.concat((child:exchange("", true)))
    end
  end
  await("lectern> ")
  if input then
    child:exchange(input .. "\n", true)
    local due = timing.now() + 0.5
    repeat
      core.await({}, 0.05)
    until timing.now() > due
    start = timing.now()
    child:exchange("\3", true)
    await("interrupted.*lectern> ")
  end
  local milliseconds = 1000 * (timing.now() - start)
  child:exchange("\4")
  return milliseconds
end

function interfaces.start()
  local function command(...)
    local words = { ... }
    return 1000 * timing.seconds(function() timing.run(words) end, 10)
  end
  local TRAIN =
    "lectern.trainer { network = lectern.network { layers = { 784, 256, 10 } }, data = lectern.teacher { layers = { 784, 10 } }, rate = 0.001 }:run { updates = 1e12 }"
  show("Starting and stopping", "milliseconds", {
    { "lectern -e ''", command(timing.program, "-e", "") },
    { "the prompt appears", math.min(prompt(), prompt(), prompt()) },
    { "Ctrl-C in training", prompt(TRAIN) },
    { "Ctrl-C in a sweep", prompt("lectern.sweep { repeats = 99, run = function() while true do end end }") },
    { "Ctrl-C in a plot", prompt('lectern.plot { { y = { 1, 2 } }, gnuplot = "pause 60" }') },
    { "Ctrl-C in a Lua loop", prompt("while true do end") },
  })
end

return interfaces
