-- What a sweep's cells start from. When that changes, the sweep is another version.
local helper = require("helper")
local lectern = require("lectern")

local contains, csv, refuses = helper.contains, helper.csv, helper.refuses

describe("after an edit, a sweep", function()
  local FILES = {
    ["script.lua"] = [[
local lectern = require "lectern"
local tools = require "tools"
local SCALE = 2
local config = { gain = 3, sizes = { 1, 2 }, title = "a figure" }
local lookup = { 10, 20, 30 }
local data = lectern.dataset { inputs = { 1, 2 }, targets = { 3, 4 } }
local teacher = lectern.teacher { layers = { 1, 1 }, seed = 5 }
local rule = lectern.stop.patience { epochs = 7 }
local function local_helper(x) return x + 100 end
function global_helper(x) return x + 1000 end
OFFSET = 0.5
local results = lectern.sweep {
  grid = { n = config.sizes }, repeats = 2, store = "sweep.db", depends = { "input.txt" },
  run = function(cell)
    -- the log shows which cells were computed
    local log = io.open("log", "a"); log:write("x"); log:close()
    local sum = SCALE * config.gain + lookup[cell.n] + data:row(1)[1] + OFFSET + teacher:sample(1):row(1)[1]
    return { value = local_helper(global_helper(sum)) + tools.double(1) + require("late").value, rule = type(rule) }
  end,
}
print(config.title, #results)
]],
    ["tools.lua"] = "local factor = 2\nreturn { double = function(x) return factor * x end }",
    ["late.lua"] = "return { value = 4 }",
    ["input.txt"] = "first",
  }

  -- Runs the script, edits a file, and runs it again. Returns the cells computed then, and the messages.
  local function rerun(old, new, name, arguments)
    local folder = helper.folder()
    for file, content in pairs(FILES) do
      helper.write(folder .. "/" .. file, content)
    end
    helper.output({ "script.lua" }, { folder = folder })
    local content = FILES[name or "script.lua"]
    local first, last = assert(content:find(old, 1, true))
    helper.write(
      folder .. "/" .. (name or "script.lua"),
      content:sub(1, first - 1) .. new .. content:sub(last + 1)
    )
    local _, errors = helper.output(arguments or { "script.lua" }, { folder = folder })
    return #helper.read(folder .. "/log") - 4, errors, folder
  end

  for _, edit in ipairs {
    { "the run function", "sum)) +", "sum)) -", says = "changed: run" },
    { "a captured constant", "SCALE = 2", "SCALE = 2.5", says = "SCALE (from 2 to 2.5)" },
    { "a field of a captured table", "gain = 3", "gain = 4", says = "config.gain (from 3 to 4)" },
    { "a captured list", "20, 30", "21, 30", says = "lookup" },
    { "a captured dataset", "{ 3, 4 }", "{ 3, 5 }", says = "data" },
    { "a captured teacher", "seed = 5", "seed = 6", says = "teacher" },
    { "a captured rule", "epochs = 7", "epochs = 8", says = "rule" },
    { "a local helper", "x + 100 ", "x + 101 ", says = "local_helper" },
    { "a global helper", "x + 1000", "x + 1001", says = "global_helper" },
    { "a global constant", "OFFSET = 0.5", "OFFSET = 0.25", says = "OFFSET" },
    { "a module", "factor = 2", "factor = 3", file = "tools.lua", says = "factor (from 2 to 3)" },
    { "a module that only the cell loads", "4", "5", file = "late.lua", says = "late" },
    { "a declared file", "first", "second", file = "input.txt", says = "input.txt" },
    { "the sweep's seed", "repeats = 2", "repeats = 2, seed = 1", says = "the seed" },
    { "the root seed", "", "", arguments = { "--seed", "1", "script.lua" }, says = "the seed" },
  } do
    it("computes afresh for " .. edit[1], function()
      local computed, errors, folder = rerun(edit[2], edit[3], edit.file, edit.arguments)
      assert.equal(4, computed)
      contains(errors, edit.says)
      assert.equal(4, #lectern.results(folder .. "/sweep.db", { version = 1 }))
    end)
  end

  for _, edit in ipairs {
    { "nothing", "", "" },
    { "a comment in run", "-- the log shows", "-- a longer comment,\n\n\n-- which shows" },
    { "lines and a variable above", "local SCALE", "\n\nlocal unused = {}\nlocal SCALE" },
    { "a comment in a module", "local factor", "-- why\nlocal factor", file = "tools.lua" },
    { "a comment in a module that only the cell loads", "return", "-- why\nreturn", file = "late.lua" },
    {
      "the name of a local",
      'local log = io.open("log", "a"); log:write("x"); log:close()',
      'local f = io.open("log", "a"); f:write("x"); f:close()',
    },
    { "the plotting below", "print(config.title, #results)", "results:plot { x = 'n', y = 'value' }" },
    { "a field that run does not read", '"a figure"', '"another"' },
    { "the workers", "repeats = 2", "repeats = 2, workers = 3" },
    { "a smaller grid", "sizes = { 1, 2 }", "sizes = { 2 }" },
    { "another order of the values", "sizes = { 1, 2 }", "sizes = { 2, 1 }" },
    { "the cells that do not get 1.0 for 1", "sizes = { 1, 2 }", "sizes = { 2, 1.0 }", computes = 2 },
    { "a larger grid", "sizes = { 1, 2 }", "sizes = { 3, 1, 2 }", computes = 2 },
    { "more repeats", "repeats = 2", "repeats = 5", computes = 6 },
  } do
    it("keeps its work for " .. edit[1], function()
      local computed, errors = rerun(edit[2], edit[3], edit.file)
      assert.equal(edit.computes or 0, computed)
      helper.lacks(errors, "afresh")
    end)
  end

  it("goes back to the old results when the edit is undone", function()
    local _, _, folder = rerun("SCALE = 2", "SCALE = 3")
    helper.write(folder .. "/script.lua", FILES["script.lua"])
    helper.output({ "script.lua" }, { folder = folder })
    assert.equal(8, #helper.read(folder .. "/log"))
    assert.equal(
      csv(lectern.results(folder .. "/sweep.db", { version = 1 })),
      csv(lectern.results(folder .. "/sweep.db"))
    )
  end)
end)

describe("a monitor that a cell captures", function()
  it("is part of the digest, with its baseline", function()
    local path, trial = helper.folder() .. "/s.db", lectern.trial { family = "exp", seed = 1 }
    local net = trial.network
    local early = lectern.rho_monitor(net, trial.train)
    lectern.trainer({ network = net, data = trial.train, rate = 0.5 }):run { epochs = 1 }
    local function change(monitor)
      return helper.quietly(
        lectern.sweep,
        { store = path, run = function() return { dW = monitor:update().dW } end }
      )[1].dW
    end
    assert.equal(0, change(lectern.rho_monitor(net, trial.train)))
    assert.are_not.equal(0, change(early))
  end)
end)

describe("code that a cell reaches by name", function()
  local CASES = {
    { 'local FILE = "m.lua"', "dofile(FILE).k" },
    { 'local name = "m"', "require(name).k" },
    { "local function use(name) return require(name) end", 'use("m").k' },
    { "", 'require("p").k' },
    { "package.preload.q = function() return @ end", '(require("q"))' },
    { "function string.trim() return @ end", '("a"):trim()' },
    { "setmetatable(_G, { __index = { K = @ } })", "K" },
    { "K = @", 'load("return K")()' },
  }
  for _, case in ipairs(CASES) do
    it("is part of the digest: " .. case[2], function()
      local folder = helper.folder()
      helper.write(folder .. "/p.lua", 'return require(... .. ".sub")')
      helper.run { "mkdir", folder .. "/p" }
      for value = 1, 2 do
        local script =
          '%s\nprint(lectern.sweep { store = "s.db", run = function() return { v = %s } end }[1].v)'
        helper.write(folder .. "/script.lua", (script:format(case[1], case[2]):gsub("@", value)))
        helper.write(folder .. "/m.lua", ("return { k = %d }"):format(value))
        helper.write(folder .. "/p/sub.lua", ("return { k = %d }"):format(value))
        assert.equal(value .. "\n", helper.output({ "script.lua" }, { folder = folder }))
      end
    end)
  end

  it("is refused where no digest can follow it", function()
    local function sweep_over(value)
      lectern.sweep { store = helper.folder() .. "/s.db", run = function() return { v = type(value) } end }
    end
    local chain, web = nil, {}
    for _ = 1, 100000 do
      chain = { chain }
    end
    for i = 1, 13 do
      web[i] = {}
    end
    for i = 0, 13 * 13 - 1 do
      web[i // 13 + 1][web[i % 13 + 1]] = true
    end
    refuses("a coroutine", sweep_over, coroutine.wrap(print))
    refuses("tables deep", sweep_over, chain)
    refuses("keys of one another", sweep_over, web)
  end)
end)

describe("a sweep is computed afresh after a change to", function()
  -- Each case has code for above the sweep, with @ for a number that changes, and the value of a cell.
  for name, case in pairs {
    ["a function added to lectern"] = { "function lectern.mine() return @ end", "lectern.mine()" },
    ["a function added to one of its tables"] = {
      "function lectern.stop.mine() return @ end",
      "lectern.stop.mine()",
    },
    ["a function that stands in for one of its own"] = {
      "lectern.range = function() return @ end",
      "lectern.range()",
    },
    ["a field of one of its objects"] = {
      "lectern.functions.trig.domain = { @, 9 }",
      "lectern.functions.trig:instance({ inputs = 1 }):sample(1):row(1)[1]",
    },
    ["a method added to its objects"] = {
      "getmetatable(lectern.frame {}).methods.mine = function() return @ end",
      "lectern.frame({}):mine()",
    },
    ["a trainer's history"] = {
      [[local trainer = lectern.trainer { network = lectern.network { layers = { 2, 1 } },
        data = lectern.teacher { layers = { 2, 1 } }, rate = 0.1 }
      trainer:run { updates = 100, every = @0 }]],
      "#trainer:history()",
    },
    ["a file that is open"] = {
      'io.open("n", "w"):write("@"):close() local file = io.open("n")',
      'file:read("a")',
    },
    ["the default input"] = { 'io.open("n", "w"):write("@"):close() io.input("n")', 'io.read("a")' },
    ["the place in a file that is open"] = {
      'io.open("n", "w"):write("abc"):close() local file = io.open("n") file:read(@)',
      'file:read("a")',
    },
  } do
    it(name, function()
      local function value(number, folder)
        local script =
          '%s\nprint(lectern.sweep { store = "s.db", run = function() return { v = %s } end }[1].v)'
        return helper.output(
          { "-e", (script:format(case[1], case[2]):gsub("@", number)) },
          { folder = folder }
        )
      end
      local folder = helper.folder()
      assert.are_not.equal(value(1, folder), value(2))
      assert.equal(value(2), value(2, folder))
      contains(select(2, value(2, folder)), "already there")
    end)
  end

  for _, alias in ipairs { "f", "math.a" } do
    it("which of Lua's functions the name " .. alias .. " stands for", function()
      local place = { folder = helper.folder() }
      local script =
        '%s = math.%s print(lectern.sweep { store = "s.db", run = function() return { v = %s(1) > 1 } end }[1].v)'
      assert.equal("true\n", helper.output({ "-e", script:format(alias, "deg", alias) }, place))
      assert.equal("false\n", helper.output({ "-e", script:format(alias, "rad", alias) }, place))
    end)
  end

  it("anything in a folder that it depends on", function()
    local folder = helper.folder()
    helper.run { "mkdir", "-p", folder .. "/data/inner" }
    helper.run { "ln", "-s", "..", folder .. "/data/inner/loop" }
    local function computes()
      local options = { store = folder .. "/s.db", depends = { folder .. "/data" }, run = function() end }
      return not helper.notes(lectern.sweep, options):find("already there")
    end
    assert.same({ true, false }, { computes(), computes() })
    helper.write(folder .. "/data/inner/a", "1")
    assert.is_true(computes())
    helper.write(folder .. "/data/inner/a", "2")
    assert.is_true(computes())
    os.rename(folder .. "/data/inner/a", folder .. "/data/inner/b")
    assert.same({ true, false }, { computes(), computes() })
  end)

  it("Lectern's own code, under the same version number", function()
    local folder = helper.folder()
    helper.run { "cp", "-R", helper.source .. "/lua", helper.program, folder }
    local script =
      'print(lectern.sweep { store = "s.db", run = function() return { v = #lectern.range(1, 3) } end }[1].v)'
    local function run() return helper.run({ "./lectern", "-e", script }, { folder = folder }) end
    assert.equal("3\n", run().output)
    local path = folder .. "/lua/lectern/base/lists.lua"
    local patch =
      "local range = lists.range\nfunction lists.range(a, b, c) return range(a, b == 3 and 4 or b, c) end\n"
    helper.write(path, (helper.read(path):gsub("return lists\n$", patch .. "%0")))
    local result = run()
    assert.equal("4\n", result.output)
    contains(result.errors, "as this changed: the code of Lectern")
  end)
end)

describe("a run that reads arg", function()
  local SCRIPT =
    [[print(lectern.sweep { store = "s.db", repeats = 4, run = function() return { v = arg[1] } end }[4].v)]]

  it("can be sharded, and follows its arguments", function()
    local place = { folder = helper.file(SCRIPT, "a.lua"):match("(.*)/") }
    helper.output({ "--shard", "1/2", "a.lua", "five" }, place)
    helper.output({ "--shard=2/2", "a.lua", "five" }, place)
    local output, errors = helper.output({ "--workers", "1", "a.lua", "five" }, place)
    assert.equal("five\n", output)
    contains(errors, "4 of 4 runs are already there")
    assert.equal("six\n", helper.output({ "a.lua", "six" }, place))
  end)
end)
