-- No view of a sweep hides the runs that diverged, failed or are missing.
local helper = require("helper")
local lectern = require("lectern")

local contains, query, refuses = helper.contains, helper.query, helper.refuses

-- It diverges at n = 2 and fails at n = 3.
local function troubled(cell)
  assert(cell.n ~= 3, "three")
  require("helper").trainer({ rate = cell.n == 2 and 9 or 0.01 }):run { epochs = 99 }
  return { value = cell.n }
end

describe("the runs that diverge or fail are in", function()
  local path = helper.folder() .. "/s.db"
  local options =
    { grid = { n = { 1, 2, 3 } }, repeats = 2, on_error = "record", store = path, run = troubled }
  local results = helper.quietly(lectern.sweep, options)

  it("the frame", function()
    assert.same({ false, false, true, true, false, false }, results:column("diverged"))
    assert.same({ false, false, false, false, true, true }, results:column("failed"))
    contains(results[5].failure, "three")
  end)

  it("the frame that is read from the store", function()
    local notes, stored = helper.notes(lectern.results, path)
    assert.equal(helper.csv(results), helper.csv(stored))
    contains(notes, "only 4 of 6 runs have results (2 failed)")
  end)

  it("the SQL views", function()
    local counts = "SELECT count(*) AS runs, sum(diverged) AS diverged, sum(failed) AS failed FROM results"
    assert.same({ { runs = 6, diverged = 2, failed = 2 } }, query(path, counts))
    assert.same(
      { { planned = 6, done = 2, diverged = 2, failed = 2, missing = 2 } },
      query(path, "SELECT planned, done, diverged, failed, missing FROM progress")
    )
  end)

  it("no view, once the failed ones have left the grid", function()
    local own = helper.folder() .. "/s.db"
    for _, values in ipairs { { 1, 2, 3 }, { 1 } } do
      helper.quietly(
        lectern.sweep,
        { grid = { n = values }, on_error = "record", store = own, run = troubled }
      )
    end
    local notes, stored = helper.notes(lectern.results, own)
    assert.equal("", notes)
    assert.same({ 1, 2 }, stored:column("n"))
    assert.same({ { failed = 0, missing = 0 } }, query(own, "SELECT failed, missing FROM progress"))
  end)

  it("a sweep around that sweep, also when it returns only a number", function()
    local outer = helper.quietly(lectern.sweep, {
      grid = { last = { 1, 2, 3 } },
      run = function(cell)
        local inner =
          lectern.sweep { grid = { n = lectern.range(1, cell.last) }, on_error = "record", run = troubled }
        return { first = inner[1].value }
      end,
    })
    assert.same({ 1, 1, 1 }, outer:column("first"))
    assert.same({ false, true, true }, outer:column("diverged"))
    assert.same({ false, false, true }, outer:column("failed"))
  end)

  it("the means of such a sweep, whose runs with values count whatever their gaps", function()
    local outer = helper.quietly(lectern.sweep, {
      grid = { last = { 1, 3, 4 } },
      on_error = "record",
      run = function(cell)
        assert(cell.last ~= 4)
        lectern.sweep { grid = { n = lectern.range(1, cell.last) }, on_error = "record", run = troubled }
        return { value = cell.last, extra = cell.last == 1 and 5 or nil }
      end,
    })
    local means = outer:with("double", function(row) return 2 * row.last end):means()[1]
    assert.same({ 2, 2, 2 }, { means.value, means.runs, means.failed })
  end)

  it("the rows of an inner sweep, each for itself", function()
    local outer = helper.quietly(lectern.sweep, {
      run = function()
        local inner = lectern.sweep { grid = { n = { 1, 2, 3 } }, on_error = "record", run = troubled }
        return inner:select("n", "value", "diverged", "failed")
      end,
    })
    assert.same({ false, true, false }, outer:column("diverged"))
    assert.same({ false, false, true }, outer:column("failed"))
  end)
end)

describe("a sweep refuses", function()
  it(
    "to return when every cell has failed",
    function()
      refuses(
        "there are no results, as 2 of 2 runs failed",
        lectern.sweep,
        { repeats = 2, on_error = "record", run = error }
      )
    end
  )

  it("a named field beside a cell's rows", function()
    refuses(
      '"best" beside a list of rows',
      lectern.sweep,
      { run = function() return { { a = 1 }, best = 5 } end }
    )
  end)
end)

describe("lectern.results and the SQL view", function()
  local path

  before_each(function() path = helper.folder() .. "/s.db" end)

  local function sweep(options)
    options.store, options.workers = path, 1
    return helper.quietly(pcall, lectern.sweep, options)
  end

  it("say what a partial store lacks", function()
    sweep { repeats = 10, run = function(cell) assert(cell.run ~= 5) end }
    local notes, rows = helper.notes(lectern.results, path)
    local done = #rows:where { failed = false }
    contains(notes, ("only %d of 10 runs have results (1 failed, %d missing)"):format(done, 9 - done))
    assert.equal(10 - done, query(path, "SELECT _missing FROM results")[1]._missing)
  end)

  it("say nothing of a whole one", function()
    sweep { repeats = 3, run = function() end }
    assert.equal("", (helper.notes(lectern.results, path)))
    assert.same(
      { _missing = 0, _other_sweeps = 0 },
      query(path, "SELECT _missing, _other_sweeps FROM results")[1]
    )
  end)

  it("still show the results after a run with a typo", function()
    local script = "lectern.sweep { store = %q, repeats = 5, run = function() return { v = %s } end }"
    helper.output { "-e", script:format(path, "7") }
    contains(helper.lectern({ "-e", script:format(path, "typo.x") }).errors, "typo")
    local notes, rows = helper.notes(lectern.results, path)
    assert.same({ 7, 7, 7, 7, 7 }, rows:column("v"))
    contains(notes, "this is version 1, as the latest, version 2, has no results")
    assert.equal(35, query(path, "SELECT sum(v) AS total FROM results")[1].total)
  end)

  it("tell of other sweeps, with names or without", function()
    for number = 1, 2 do
      sweep { name = "pilot", run = function() return { number = number } end }
      sweep { run = function() return { number = number } end }
    end
    local notes = helper.notes(lectern.results, path)
    contains(notes, 'other sweeps, by the names "pilot"')
    contains(notes, "other sweeps without names of their own, as version 2")
    assert.equal(2, query(path, "SELECT _other_sweeps FROM results")[1]._other_sweeps)
  end)

  it("have all of very many columns", function()
    local function wide(cell)
      local row = {}
      for i = 1, 1900 do
        row["c" .. i] = i * cell.run
      end
      return row
    end
    sweep { repeats = 2, run = wide }
    assert.equal(3800, lectern.results(path)[2].c1900)
    local sums = "SELECT sum(c1) AS first, sum(c999) AS middle, sum(c1900) AS last FROM results"
    assert.same({ { first = 3, middle = 2997, last = 5700 } }, query(path, sums))
  end)
end)

describe("a cell that returns no rows", function()
  it("still counts if it diverged", function()
    local results = helper.quietly(lectern.sweep, {
      grid = { rate = { 0.01, 1e6 } },
      run = function(cell)
        return helper.trainer({ rate = cell.rate }):run({ epochs = 50 }):where(function() return false end)
      end,
    })
    assert.same({ { rate = 1e6, run = 1, diverged = true, failed = false } }, { table.unpack(results) })
  end)
end)
