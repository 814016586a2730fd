local core = require("lectern.core")
local helper = require("helper")
local lectern = require("lectern")

local contains, csv, query, refuses = helper.contains, helper.csv, helper.query, helper.refuses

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
      { record.status, record.kernel:match("^%w+"), record.lectern, record.seed }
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
      { first[1].at, first[3].at, { "n", "run", "at", "diverged", "failed" } },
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
    local kept = #helper.quietly(lectern.results, path)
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

describe("damage", function()
  local SCRIPT = [[
local results = lectern.sweep { store = "s.db", repeats = 40, run = function(cell) return { v = cell.run + 0.25 } end }
print(results:means()[1].v)]]
  local place, path

  before_each(function()
    place = { folder = helper.folder() }
    path = place.folder .. "/s.db"
  end)

  local function run(...) return helper.lectern({ "-e", SCRIPT, ... }, place) end

  it("to a cell's number is found, and that cell is computed again", function()
    run()
    local bytes = helper.read(path)
    local at = assert(bytes:find("d" .. ("<d"):pack(7.25), 1, true))
    helper.write(path, bytes:sub(1, at) .. ("<d"):pack(7.375) .. bytes:sub(at + 9))
    local notes, rows = helper.notes(lectern.results, path)
    assert.equal(39, #rows)
    contains(notes, "(1 damaged)")
    local result = run()
    assert.equal("20.75\n", result.output)
    contains(result.errors, "1 stored run is damaged")
    contains(result.errors, "39 of 40 runs are already there")
    assert.equal(830, query(path, "SELECT sum(v) AS total FROM results")[1].total)
  end)

  it("anywhere gives the right result, or a message that names the store", function()
    run()
    local bytes, rng, refused = helper.read(path), lectern.rng(1), 0
    for _ = 1, 60 do
      local damaged = bytes
      for _ = 1, 8 do
        local at = rng:integer(#bytes)
        damaged = damaged:sub(1, at - 1) .. string.char(rng:integer(0, 255)) .. damaged:sub(at + 1)
      end
      helper.write(path, damaged)
      local result = run()
      if result.fate then
        refused = refused + 1
        contains(result.errors, "s.db is damaged")
      else
        assert.equal("20.75\n", result.output)
      end
    end
    assert.is_true(refused > 0 and refused < 60)
  end)

  it("by a cut is named, and the file is left as it is", function()
    run()
    local rest = helper.read(path):sub(1, 9000)
    helper.write(path, rest)
    contains(run().errors, "s.db is damaged (database disk image is malformed). Move it away")
    assert.equal(rest, helper.read(path))
  end)

  it("to a shard costs only that shard's cells", function()
    for shard = 1, 2 do
      helper.output({ "--shard", shard .. "/2", "-e", SCRIPT }, place)
    end
    helper.write(path .. ".shard-2-of-2", helper.read(path .. ".shard-2-of-2"):sub(1, 9000))
    local result = run()
    assert.equal("20.75\n", result.output)
    contains(result.errors, "s.db.shard-2-of-2 is damaged")
    contains(result.errors, "20 of 40 runs are already there")
  end)
end)

describe("a statement", function()
  it("fails if a value cannot be bound", function()
    local db <close> = assert(core.open_database(helper.folder() .. "/s.db", "create"))
    local rows, problem = db:run("SELECT ?", 1, 2)
    assert.is_nil(rows)
    contains(problem, "out of range")
  end)
end)
