-- How the program ends or pauses at a signal.
local helper = require("helper")
local lectern = require("lectern")

local contains, eventually = helper.contains, helper.eventually

-- `ready()` writes the id of the process that calls it. The guard notes the error that closes it.
local PRELUDE = [[
local function ready()
  io.open("draft", "w"):write(io.open("/proc/self/stat"):read("n")):close()
  os.rename("draft", "ready")
end
local function spin() ready() while true do end end
local trainer = lectern.trainer { network = lectern.network { layers = { 9, 1 } }, data = lectern.teacher { layers = { 9, 1 } }, rate = 0.01 }
local guard <close> = setmetatable({}, { __close = function(_, problem)
  trainer:save("trainer.json")
  io.write("closed by ", problem)
end })
]]

local NUMBERS = { HUP = 1, INT = 2, TERM = 15 }
local ERRORS = { HUP = "hung up", INT = "interrupted", TERM = "terminated" }

-- Starts the code, and waits until it is ready.
local function start(code)
  local folder = helper.folder()
  local child, id = helper.start({ "-e", PRELUDE .. code }, { folder = folder })
  local ready = eventually(function() return helper.read(folder .. "/ready") end)
  return { child = child, id = id, folder = folder, ready = ready }
end

-- Sends a signal, by which the program must end after it has closed the guard.
local function stop(run, signal)
  helper.signal(run.id, signal)
  eventually(function() return not helper.is_alive(run.id) end)
  local output, errors = run.child:exchange("")
  contains(run.child:wait(), ("killed by signal %d "):format(NUMBERS[signal]))
  assert.equal("closed by " .. ERRORS[signal], table.concat(output))
  assert.equal(("lectern: %s\n"):format(ERRORS[signal]), table.concat(errors))
  assert.is_truthy(helper.read(run.folder .. "/trainer.json"))
end

local function state_of(id) return helper.read(("/proc/%s/stat"):format(id)):match("%) (%a)") end

for _, signal in ipairs { "INT", "TERM", "HUP" } do
  describe("SIG" .. signal, function()
    for name, code in pairs {
      ["a loop"] = "spin()",
      ["training"] = "ready() trainer:run { updates = 1e15 }",
      ["a coroutine"] = "coroutine.wrap(function() ready() trainer:run { updates = 1e15 } end)()",
      ["a loop of coroutines"] = "while true do coroutine.resume(coroutine.create(spin)) end",
      ["a plot"] = [[lectern.plot({ { y = { 1, 2 } }, gnuplot = 'system "echo > ready"; pause 99' }):save("a.svg")]],
    } do
      it("unwinds " .. name, function() stop(start(code), signal) end)
    end

    it("leaves a sweep's store in one file, and none of its cells running", function()
      local run = start([[
        lectern.sweep { store = "s.db", repeats = 9, workers = 1, run = function(cell)
          local log = io.open("log", "a"):write("x")
          if log:seek("end") == 6 then spin() end
          return { v = 1 }
        end }]])
      stop(run, signal)
      eventually(function() return not helper.is_alive(run.ready) end)
      assert.same({ "log", "ready", "s.db", "trainer.json" }, helper.files_in(run.folder))
      assert.is_true(#helper.quietly(lectern.results, run.folder .. "/s.db") >= 4)
    end)
  end)
end

describe("SIGTERM", function()
  it(
    "gets out of a loop around pcall, with its own error each time",
    function()
      stop(
        start([[
        ready()
        while true do
          local _, problem = pcall(trainer.run, trainer, { updates = 1e15 })
          assert(problem == "terminated")
        end]]),
        "TERM"
      )
    end
  )

  it("ends a script that catches it, or that is stuck in C", function()
    for code, expected in pairs {
      ["io.write(select(2, pcall(spin))) os.exit(0)"] = "terminated",
      ['ready() string.find(("a"):rep(999), ("a-"):rep(30) .. "b")'] = "",
    } do
      local run = start(code)
      helper.sleep(0.1)
      helper.signal(run.id, "TERM")
      eventually(function() return not helper.is_alive(run.id) end)
      assert.equal(expected, table.concat((run.child:exchange(""))))
      contains(run.child:wait(), "killed by signal 15")
    end
  end)
end)

describe("an ignored SIGHUP", function()
  it("stays ignored, also in cells", function()
    local code = [[
      local function hang_up() io.popen("kill -HUP $PPID"):close() return { v = 7 } end
      print(hang_up().v, lectern.sweep { run = hang_up }[1].v)]]
    assert.equal("7\t7\n", helper.run({ "nohup", helper.program, "-e", code }).output)
  end)
end)

describe("Ctrl-Z", function()
  for name, code in pairs {
    ["a cell"] = "lectern.sweep { run = spin }",
    ["a cell within a cell"] = "lectern.sweep { run = function() lectern.sweep { run = spin } end }",
  } do
    it("stops " .. name .. " until the program goes on", function()
      local run = start(code)
      for _ = 1, 2 do
        helper.signal(run.id, "TSTP")
        eventually(function() return state_of(run.id) == "T" and state_of(run.ready) == "T" end)
        helper.signal(run.id, "CONT")
        eventually(function() return state_of(run.ready) == "R" end)
      end
      stop(run, "TERM")
    end)
  end
end)

describe("a closed pipe", function()
  for name, code in pairs {
    ["a script"] = "while true do print(1) end",
    ["a cell"] = 'lectern.sweep { store = "s.db", on_error = "record", run = function() while true do print(1) end end }',
  } do
    it("quietly ends " .. name, function()
      local folder = helper.folder()
      local line = '(env --default-signal=PIPE "$0" -e "$1"; echo $? >&2) | head -n 1'
      local result = helper.run({ "sh", "-c", line, helper.program, code }, { folder = folder })
      assert.same({ "1\n", "141\n" }, { result.output, result.errors })
      assert.is_nil(helper.read(folder .. "/s.db-wal"))
    end)
  end
end)
