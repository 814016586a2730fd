local helper = require("helper")
local lectern = require("lectern")

local refuses, rows_of = helper.refuses, helper.rows_of

local function numbered(count)
  return lectern.dataset {
    inputs = lectern.range(1, count),
    targets = lectern.range(101, 100 + count),
    input_names = { "id" },
  }
end

describe("a dataset", function()
  it("gives back its rows, and its columns by name or number", function()
    local data = lectern.dataset { inputs = { { 1, 2 }, { 3, 4 } }, targets = { { 5 }, 6 } }
    assert.same({ { 3, 4 }, { 6 } }, { data:row(2) })
    assert.same({ { 2, 4 }, { 5, 6 } }, { data:column("x2"), data:column(3) })
    assert.equal("dataset of 2 rows: 2 inputs (x1, x2), 1 target (y)", tostring(data))
    refuses("the row must be a whole number from 1 to 2, not 3", data.row, data, 3)
  end)

  it("refuses ragged rows and anything but finite numbers", function()
    refuses(
      "inputs[2] must have 2 numbers, but has 1",
      lectern.dataset,
      { inputs = { { 1, 2 }, { 3 } }, targets = { 1, 2 } }
    )
    refuses(
      "inputs[1][2] must be a finite number, not NaN",
      lectern.dataset,
      { inputs = { { 1, 0 / 0 } }, targets = { 1 } }
    )
    refuses(
      'targets[1][1] must be a finite number, not "1"',
      lectern.dataset,
      { inputs = { 1 }, targets = { { "1" } } }
    )
    refuses("inputs has 2 rows, but targets has 1", lectern.dataset, { inputs = { 1, 2 }, targets = { 1 } })
    refuses("not an empty table", lectern.dataset, { inputs = {}, targets = {} })
    refuses(
      'two columns are named "y"',
      lectern.dataset,
      { inputs = { 1 }, targets = { 1 }, input_names = { "y" } }
    )
  end)

  it("slices and selects, and keeps its names", function()
    assert.same({ { 4, 104 }, { 5, 105 } }, rows_of(numbered(5):slice(4)))
    assert.same({ 3, 1, 3 }, numbered(5):select({ 3, 1, 3 }):column("id"))
  end)

  it("splits into parts that hold each row once", function()
    local first, second = numbered(25):split(0.8)
    local ids = table.move(second:column("id"), 1, 5, 21, first:column("id"))
    assert.are_not.same(lectern.range(1, 25), ids)
    table.sort(ids)
    assert.same(lectern.range(1, 25), ids)
    assert.same({ 1, 2, 3 }, numbered(9):split(3, { shuffle = false }):column("id"))
    refuses("leaves one part empty", first.split, first, 0.999)
  end)

  it("refuses a seed that it would not use", function()
    local data = numbered(9)
    refuses("seed has no effect", data.split, data, 3, { shuffle = false, seed = 1 })
    refuses("seed has no effect", data.folds, data, 3, { shuffle = false, seed = 1 })
  end)

  it("makes folds that test each row once, and never train on it", function()
    local rng = lectern.rng(1)
    for _ = 1, 20 do
      local rows, tested = rng:integer(7, 40), {}
      local count = rng:integer(2, 7)
      for _, fold in ipairs(numbered(rows):folds(count)) do
        assert.near(rows / count, #fold.test, 0.99)
        assert.same(fold.rows, fold.test:column("id"))
        local all = table.move(fold.rows, 1, #fold.rows, #fold.train + 1, fold.train:column("id"))
        table.sort(all)
        assert.same(lectern.range(1, rows), all)
        table.move(fold.rows, 1, #fold.rows, #tested + 1, tested)
      end
      table.sort(tested)
      assert.same(lectern.range(1, rows), tested)
    end
  end)
end)

describe("a scaler", function()
  local data = lectern.dataset { inputs = { { 1, 0.1 }, { 2, 0.1 }, { 5, 0.1 } }, targets = { 10, 40, 10 } }

  it(
    "maps its own set to [0, 1], and a constant column to 0",
    function()
      assert.same({ { 0, 0, 0 }, { 0.25, 0, 1 }, { 1, 0, 0 } }, rows_of(lectern.scaler(data):apply(data)))
    end
  )

  it("standardises", function()
    local scaled = rows_of(lectern.scaler(data, "standard"):apply(data))
    assert.near(math.sqrt(2), scaled[2][3], 1e-15)
    assert.equal(0, scaled[2][2])
  end)

  it("applies its numbers to other rows, and takes them back", function()
    local scaler, other = lectern.scaler(data), lectern.dataset { inputs = { { 9, 1.1 } }, targets = { -20 } }
    assert.same({ { 2, 1, -1 } }, rows_of(scaler:apply(other)))
    assert.same(rows_of(other), rows_of(scaler:invert(scaler:apply(other))))
    assert.same({ { { 2, 1 } }, { { 25 } } }, { scaler:apply { { 9, 1.1 } }, scaler:invert { { 0.5 } } })
    refuses("was fitted on 2 and 1", scaler.apply, scaler, numbered(3))
  end)
end)

describe("a range", function()
  it("has the numbers that one would type", function()
    assert.same({ 0, 0.1, 0.2, 0.3 }, lectern.range(0, 0.3, 0.1))
    assert.same({ -0.3, 0, 0.3 }, lectern.range(-0.3, 0.3, 0.3))
    assert.same({ 5, 3, 1 }, lectern.range(5, 0, -2))
    assert.equal("integer", math.type(lectern.range(2 ^ 2, 5)[1]))
    assert.same({}, lectern.range(2, 1))
    assert.same({ 0, 1, 2, 4, 5 }, lectern.doubling(5))
    refuses("would give over", lectern.range, 1, 1e12)
  end)
end)

describe("a scaler's columns", function()
  it("cannot be swapped", function()
    local function named(names, target)
      return lectern.dataset {
        inputs = { { 1, 20 }, { 2, 50 } },
        targets = { 0, 1 },
        input_names = names,
        target_names = { target or "y" },
      }
    end
    local scaler = lectern.scaler(named { "p", "q" })
    refuses("inputs are q", scaler.apply, scaler, named { "q", "p" })
    refuses("inputs are p", scaler.apply, scaler, named({ "p", "y" }, "q"))
    assert.same({ 1, 1 }, (scaler:apply(named { "a", "b" }):row(2)))
  end)
end)
