local core = require("lectern.core")
local helper = require("helper")
local lectern = require("lectern")

local contains, csv, refuses = helper.contains, helper.csv, helper.refuses

local function query(path, statement)
  local db <close> = assert(core.open_database(path, "write"))
  return assert(db:run(statement))
end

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
    { "1.0 for 1", "sizes = { 1, 2 }", "sizes = { 2.0, 1.0 }" },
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

describe("a store", function()
  local path

  before_each(function() path = helper.folder() .. "/sweep.db" end)

  local function sweep(options)
    options.store, options.run = options.store or path, options.run or function() end
    return helper.quietly(lectern.sweep, options)
  end

  local function awkward(cell)
    local net = lectern.network { layers = { 2, 1 } }
    return {
      nan = 0 / 0,
      big = -math.huge,
      third = cell.x / 3,
      zero = -0.0,
      int = math.maxinteger,
      yes = true,
      N = 1,
      n = 2,
      ['a "b"; --'] = "'; DROP",
      net = net,
    }
  end

  it("gives every value back exactly", function()
    local options =
      { grid = { x = { 0.1002, 0.1001 }, kind = { "z", "a", false } }, repeats = 2, run = awkward }
    local first = csv(sweep(options))
    assert.equal(first, csv(sweep(options)))
    assert.equal(first, csv(lectern.results(path)))
    assert.same({ "sweep.db" }, helper.files_in(path:match("(.*)/")))
  end)

  it("is a plain table for other tools, with its provenance", function()
    sweep { grid = { x = 0.1 }, run = awkward, seed = 9 }
    local row = query(path, "SELECT * FROM results")[1]
    assert.same(
      { 0.1, 1, 0.1 / 3, -math.huge, 1, "'; DROP", 1, 2 },
      { row.x, row.run, row.third, row.big, row.yes, row['a "b"; --'], row.N, row.n_ }
    )
    contains(row.net, '"kind": "network"')
    local record = query(path, "SELECT * FROM cells JOIN sweeps ON sweep = sweeps.id")[1]
    assert.same(
      { "done", lectern.kernel, lectern.version, 9 },
      { record.status, record.kernel, record.lectern, record.seed }
    )
    assert.is_true(record.seconds > 0 and #record.script > 0)
  end)

  it("keeps sweeps apart by name", function()
    sweep { name = "one", grid = { a = 1 } }
    sweep { name = "two", grid = { b = { 1, 2 } } }
    assert.equal(1, #lectern.results(path, { name = "one" }))
    refuses('holds the sweeps "one", "two"', lectern.results, path)
  end)

  it("records errors on request, and tries those cells again", function()
    local flag = helper.file("")
    local options = {
      grid = { n = { 1, 2, 3 } },
      on_error = "record",
      store = path,
      run = function(cell)
        assert(cell.n ~= 2 or not io.open(flag), "not yet")
        return { at = os.clock() }
      end,
    }
    local notes, first = helper.notes(lectern.sweep, options)
    contains(notes, "1 of 3 runs failed, the first with n = 2")
    contains(first[2].failure, "not yet")
    os.remove(flag)
    local second = sweep(options)
    assert.same(
      { first[1].at, first[3].at, { "n", "run", "at" } },
      { second[1].at, second[3].at, second:names() }
    )
    assert.equal(3, #query(path, "SELECT * FROM results"))
  end)

  it("keeps a diverged run as a result", function()
    local options = {
      run = function() require("helper").trainer({ rate = 9 }):run { epochs = 99 } end,
    }
    sweep(options)
    assert.equal(1, lectern.results(path):summarize({ of = "run" })[1].diverged)
    contains(helper.notes(lectern.sweep, options), "already there")
  end)

  it("refuses a file that is no store, and one from a newer version, and leaves them alone", function()
    local foreign = helper.folder() .. "/other.db"
    do
      local db <close> = core.open_database(foreign, "create")
      db:run("CREATE TABLE mine (x)")
    end
    sweep {}
    query(path, "PRAGMA user_version = 3")
    for file, words in pairs {
      [helper.file("a,b\n1,2\n")] = "not a Lectern store",
      [helper.file("x")] = "not a Lectern store",
      [foreign] = "not a Lectern store",
      [path] = "from a newer Lectern",
    } do
      local before = helper.read(file)
      refuses(words, lectern.sweep, { store = file, run = print })
      refuses(words, lectern.results, file)
      assert.equal(before, helper.read(file))
    end
    refuses("No such file or directory", lectern.results, path .. ".absent")
  end)

  local SCRIPT =
    'print(#lectern.sweep { repeats = tonumber(os.getenv("RUNS")), store = "sweep.db", run = function() return { text = ("x"):rep(3000) } end })'

  it("loses nothing on a full disk", function()
    local folder = path:match("(.*)/")
    local command = { "sh", "-c", 'trap "" XFSZ; ulimit -f 600; exec "$0" -e "$1"', helper.program, SCRIPT }
    local result = helper.run(command, { folder = folder, environment = { "RUNS=200" } })
    contains(result.errors, "cannot use the store sweep.db")
    local kept = #lectern.results(path)
    assert.is_true(kept > 0 and kept < 200)
    local output, errors = helper.output({ "-e", SCRIPT }, { folder = folder, environment = { "RUNS=200" } })
    assert.equal("200\n", output)
    contains(errors, kept .. " of 200 runs are already there")
  end)

  it("can be read in a read-only folder, and says why it cannot grow there", function()
    local folder = path:match("(.*)/")
    helper.output({ "-e", SCRIPT }, { folder = folder, environment = { "RUNS=2" } })
    helper.run { "chmod", "-R", "a-w", folder }
    finally(function() helper.run { "chmod", "-R", "u+w", folder } end)
    local command = { "setpriv", "--bounding-set=-dac_override", helper.program, "-e", SCRIPT } -- so that it binds root too
    command = helper.run({ "id", "-u" }).output == "0\n" and command or { table.unpack(command, 3) }
    assert.equal("2\n", helper.run(command, { folder = folder, environment = { "RUNS=2" } }).output)
    contains(helper.run(command, { folder = folder, environment = { "RUNS=3" } }).errors, "readonly database")
    assert.equal(2, #lectern.results(path))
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
