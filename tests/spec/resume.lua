local helper = require("helper")
local lectern = require("lectern")

local contains = helper.contains

helper.silence()

local SCRIPT = [[
local lectern = require "lectern"
lectern.sweep {
  grid = { n = { 2, 5, 9 }, rate = { 0.01, 0.1, 7 } }, repeats = 30, store = "sweep.db",
  run = function(cell)
    local log = io.open("log", "a")
    log:write(("%d %s %d\n"):format(cell.n, cell.rate, cell.run))
    log:close()
    local teacher = lectern.teacher { layers = { cell.n, 3, 1 } }
    local net = lectern.network { layers = { cell.n, 4, 1 } }
    lectern.trainer({ network = net, data = teacher, rate = cell.rate }):run { updates = 30000 }
    return { error = net:error(teacher:sample(50)), draw = math.random() }
  end,
}:write("results.csv")
]]
local CELLS = 270

local function new_folder() return { folder = helper.file(SCRIPT, "script.lua"):match("(.*)/") } end

local function results_in(place, ...)
  helper.output({ table.unpack(require("lectern.base.lists").join({ ... }, { "script.lua" })) }, place)
  return helper.read(place.folder .. "/results.csv")
end

local function log_of(place)
  local cells = {}
  for line in (helper.read(place.folder .. "/log") or ""):gmatch("[^\n]+") do
    cells[#cells + 1] = line
  end
  return cells
end

describe("the same bytes come", function()
  local expected = results_in(new_folder(), "--workers", "1")

  it("from four workers", function()
    assert.equal(CELLS + 1, select(2, expected:gsub("\n", "")))
    assert.equal(expected, results_in(new_folder(), "--workers", "4"))
  end)

  it("from three shards, merged by the command or by the sweep", function()
    for _, explicit in ipairs { true, false } do
      local place = new_folder()
      for shard = 1, 3 do
        assert.is_nil(results_in(place, "--shard", shard .. "/3"))
      end
      if explicit then
        contains(helper.output({ "merge", "sweep.db" }, place), CELLS .. " cells")
      end
      assert.equal(expected, results_in(place))
      assert.equal(CELLS, #log_of(place))
    end
  end)

  it("from a run that is killed at 50 random moments", function()
    local place, rng, finished, interrupted = new_folder(), lectern.rng(1), {}, 0
    for kill = 1, 50 do
      os.remove(place.folder .. "/log")
      local child <close>, id = helper.start({ "--workers", "2", "script.lua" }, place)
      -- Half of the kills fall around the opening of the store, and half among the cells.
      local started = rng:integer(80) -- some tens start before the first ends
      helper.eventually(
        function() return kill % 2 == 1 or log_of(place)[started] or not helper.is_alive(id) end
      )
      helper.sleep(rng:uniform(0, kill % 2 == 1 and 0.015 or 0.003))
      helper.signal(id, "KILL")
      child:exchange("")
      interrupted = interrupted + (child:wait() and 1 or 0)
      for _, cell in ipairs(log_of(place)) do
        assert.is_nil(finished[cell], cell)
      end
      for _, row in
        ipairs(
          helper.read(place.folder .. "/sweep.db") and lectern.results(place.folder .. "/sweep.db") or {}
        )
      do
        finished[("%d %s %d"):format(row.n, row.rate, row.run)] = true
      end
    end
    assert.is_true(interrupted > 10 and next(finished) ~= nil)
    assert.equal(expected, results_in(place))
  end)

  it("from sweeps started together, which share the work's one copy", function()
    local place, children = new_folder(), {}
    for i = 1, 3 do
      children[i] = helper.start({ "script.lua" }, place)
    end
    helper.eventually(function() return log_of(place)[9] end)
    helper.eventually(function() return lectern.results(place.folder .. "/sweep.db")[1] end) -- while they write
    for _, child in ipairs(children) do
      local _, errors = child:exchange("")
      assert.is_nil(child:wait(), table.concat(errors))
    end
    assert.equal(expected, helper.read(place.folder .. "/results.csv"))
    assert.equal(CELLS, #log_of(place))
  end)
end)

describe("shards", function()
  it("cost about the same when the cells do not", function()
    local Grid, shards = require("lectern.sweep.grid"), require("lectern.sweep.store.shards")
    for _, parameters in ipairs {
      { n = lectern.range(5, 65, 5), z = lectern.range(1, 64) },
      { a = lectern.range(1, 300), n = { 1, 2, 4, 65 } },
    } do
      local grid, costs = Grid.new(parameters, 1), {}
      for shard = 1, 4 do
        costs[shard] = 0
        for _, index in ipairs(shards.share(grid:scattered(), shard, 4)) do
          costs[shard] = costs[shard] + grid:cell(index).n ^ 2
        end
      end
      assert.is_true(math.max(table.unpack(costs)) < 1.06 * math.min(table.unpack(costs)))
    end
  end)

  it("are named when missing, and refused when they do not belong together", function()
    local place = new_folder()
    results_in(place, "--shard", "1/9")
    results_in(place, "--shard", "3/9")
    contains(
      helper.lectern({ "merge", "sweep.db" }, place).errors,
      "shards 2/9, 4/9, 5/9, 6/9, 7/9, 8/9, 9/9 are missing"
    )
    assert.equal(60, #lectern.results(place.folder .. "/sweep.db"))
    results_in(place, "--seed", "1", "--shard", "2/9")
    local result = helper.lectern({ "merge", "sweep.db" }, place)
    contains(result.errors, "do not belong together: they differ in the seed")
    assert.is_truthy(result.fate)
    assert.equal(60, #lectern.results(place.folder .. "/sweep.db"))
  end)

  it("do not take the place of newer results when they are merged", function()
    local place = { folder = helper.folder() }
    local function run(gain, ...)
      local script = 'lectern.sweep { store = "s.db", run = function() return { y = %d } end }'
      helper.output({ "-e", script:format(gain), ... }, place)
    end
    local function merged()
      helper.output({ "merge", "s.db" }, place)
      local path = place.folder .. "/s.db"
      return { lectern.results(path)[1].y, helper.query(path, "SELECT y FROM results")[1].y }
    end
    run(1, "--shard", "1/1")
    helper.sleep(1.1) -- a store has its times in whole seconds
    run(2)
    assert.same({ 2, 2 }, merged())
    assert.equal(1, lectern.results(place.folder .. "/s.db", { version = 2 })[1].y)
    run(3, "--shard", "1/1")
    assert.same({ 3, 3 }, merged())
  end)

  it("go on to a later sweep once a recorded failure has come twice", function()
    local place = { folder = helper.folder() }
    local script = [[
      local function run(cell) return { y = assert(cell.run ~= 2) } end
      lectern.sweep { name = "one", repeats = 4, store = "s.db", on_error = "record", run = run }
      lectern.sweep { name = "two", repeats = 4, store = "t.db", run = function() end }]]
    for _, store in ipairs { "s.db", "t.db" } do
      for shard = 1, 2 do
        helper.output({ "-e", script, "--shard", shard .. "/2" }, place)
      end
      contains(helper.output({ "merge", store }, place), "4 cells")
    end
  end)

  it("need a store and a share that makes sense", function()
    contains(
      helper.lectern({ "--shard", "1/2", "-e", "lectern.sweep { run = print }" }).errors,
      "needs a place for the results"
    )
    contains(helper.lectern({ "--shard", "3/2", "-e", "" }).errors, "with I from 1 to N")
  end)
end)
