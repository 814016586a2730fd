-- What a cell reads while it runs. When that changes, just that cell is computed again.
local helper = require("helper")
local lectern = require("lectern")

local contains = helper.contains

local SCRIPT = [[
%s
local results = lectern.sweep {
  store = "s.db", grid = { name = { "a", "b" } },
  run = function(cell)
    io.stderr:write("computed " .. cell.name .. "\n")
    local name = cell.name
    return { v = %s }
  end,
}
print(tonumber(results[1].v) * 10 + tonumber(results[2].v) | 0)
]]

-- Runs the script. Returns a's and b's values as two digits, the cells that it computed, and its messages.
local function run(place, value, above)
  local output, errors = helper.output({ "-e", SCRIPT:format(above or "", value) }, place)
  local computed = {}
  for name in errors:gmatch("computed (%a)\n") do
    table.insert(computed, name)
  end
  table.sort(computed)
  return tonumber(output), table.concat(computed), errors
end

local function file(extension, content)
  return function(place, name, number)
    helper.write(("%s/%s%s"):format(place.folder, name, extension), (content:gsub("@", number)))
  end
end

local function made_by(code)
  return function(place, name, number)
    helper.output({ "-e", ("local name, number = %q, %d\n%s"):format(name, number, code) }, place)
  end
end

local function variable(place, name, number)
  place.environment = place.environment or {}
  place.environment[name == "a" and 1 or 2] = ("%s=%d"):format(name, number)
end

describe("a cell is computed again, and no other, after a change to what it read with", function()
  local text, csv, code = file("", "@"), file(".csv", "x,y\n@,1\n5,2\n7,0\n"), file(".lua", "return @")
  for _, case in ipairs {
    { 'io.open(name):read("n")', text },
    { 'io.open(name, "r+b"):read("n")', text },
    { 'io.open(name, "a+"):read("n")', text },
    { 'io.input(io.open(name, "a+")) and io.read("n")', text },
    {
      "open[name]:lines()()",
      text,
      above = 'local open = { a = io.open("a", "a+"), b = io.open("b", "a+") }',
    },
    { "io.lines(name)()", text },
    { 'io.input(name) and io.read("n")', text },
    { 'open(name):read("n")', text, above = "local open = io.open" },
    { 'lectern.read(name .. ".csv"):row(1)[1]', csv },
    { 'lectern.frame(name .. ".csv")[1].x', csv },
    {
      'lectern.load(name .. ".json").layers[1]',
      made_by('lectern.network { layers = { number, 1 } }:save(name .. ".json")'),
    },
    { 'lectern.load(name .. ".npy")[1]', made_by('lectern.array { number }:save(name .. ".npy")') },
    {
      'lectern.results(name .. ".db")[1].n',
      made_by('lectern.sweep { store = name .. ".db", run = function() return { n = number } end }'),
    },
    { "(require(name))", code },
    { 'dofile("./" .. name .. ".lua")', code },
    { 'loadfile(name .. ".lua")()', code },
    { 'load(io.open(name .. ".lua"):read("a"))()', code },
    { "os.getenv(name)", variable },
    { 'lectern.sweep({ run = function() return { n = io.open(name):read("n") } end })[1].n', text },
    {
      'lectern.sweep({ store = name .. ".db", run = function() return { n = io.open(name):read("n") } end })[1].n',
      text,
    },
  } do
    it(case[1], function()
      local place, set = { folder = helper.folder() }, case[2]
      local function outcome() return { table.unpack({ run(place, case[1], case.above) }, 1, 2) } end
      set(place, "a", 1)
      set(place, "b", 2)
      assert.same({ 12, "ab" }, outcome())
      assert.same({ 12, "" }, outcome())
      set(place, "b", 3)
      assert.same({ 13, "b" }, outcome())
      set(place, "b", 2)
      assert.same({ 12, "" }, outcome()) -- the old result was kept
    end)
  end
end)

describe("a stored cell", function()
  local place

  before_each(function() place = { folder = helper.folder() } end)

  local function write(name, content) helper.write(place.folder .. "/" .. name, content) end

  it("is told of by the name of what changed", function()
    write("a", "1")
    write("b", "2")
    run(place, "io.lines(name)()")
    write("a", "4")
    contains(select(3, run(place, "io.lines(name)()")), "computing 1 run again, as this changed: a")
  end)

  it("depends on a file that was not there", function()
    local value = "io.open(name) and 1 or 2"
    assert.equal(22, run(place, value))
    write("a", "")
    assert.same({ 12, "a" }, { table.unpack({ run(place, value) }, 1, 2) })
  end)

  it("depends on the script's globals that code loaded by name reads", function()
    write("a.lua", "return A")
    write("b.lua", "return B")
    assert.equal(12, run(place, "(require(name))", "A, B = 1, 2"))
    assert.same({ 13, "b" }, { table.unpack({ run(place, "(require(name))", "A, B = 1, 3") }, 1, 2) })
  end)

  it("depends on a module that the script had loaded, if it asks for that by name", function()
    write("b.lua", "return 2")
    for number = 1, 2 do
      write("a.lua", "return " .. number)
      assert.equal(number * 10 + 2, run(place, "(require(name))", 'require "a"'))
    end
  end)

  it("depends on which file a module is found in", function()
    local above = 'package.path = "first/?.lua;" .. package.path'
    write("a.lua", "return 1")
    write("b.lua", "return 2")
    assert.equal(12, run(place, "(require(name))", above))
    helper.run { "mkdir", place.folder .. "/first" }
    write("first/a.lua", "return 3")
    assert.equal(32, run(place, "(require(name))", above))
  end)

  it("does not depend on its own scratch files", function()
    local value = '(io.open(name, "w"):write(1):close() and io.open(name):read("n"))'
    run(place, value)
    write("a", "5")
    assert.equal("", (select(2, run(place, value))))
  end)

  it("does not depend on a log, or on the state of the machine", function()
    local value =
      'log:write("x"):flush() and io.open(name, "a+"):write("x"):close() and io.lines("/proc/self/stat")() and 1'
    local above = 'local log = io.open("log", "a+")'
    assert.equal("ab", (select(2, run(place, value, above))))
    assert.equal("", (select(2, run(place, value, above))))
  end)

  it("stands while its own cache is as it found it or as it left it", function()
    local value = '(io.open(name) or io.open(name, "w"):write(1):close() and io.open(name)):read("n")'
    local function outcome() return { table.unpack({ run(place, value) }, 1, 2) } end
    assert.same({ 11, "ab" }, outcome())
    assert.same({ 11, "" }, outcome())
    os.remove(place.folder .. "/a")
    write("b", "2")
    assert.same({ 12, "b" }, outcome())
  end)

  it("is told of if its input changes during the sweep", function()
    write("a", "1")
    write("b", "2")
    local errors = select(3, run(place, 'io.lines(name)(), w = name == "b" and os.execute("echo 3 > b")'))
    contains(errors, "for 1 run, this was not as it is here and now: b.")
  end)

  it("is told of if another shard read other data", function()
    for shard = 1, 2 do
      write("data", tostring(shard))
      helper.output({ "--shard", shard .. "/2", "-e", SCRIPT:format("", 'io.lines("data")()') }, place)
    end
    local note = "this was not the same for all its runs: data."
    contains(helper.lectern({ "merge", "s.db" }, place).errors, note)
    contains(helper.notes(lectern.results, place.folder .. "/s.db"), note)
  end)

  it("is not removed with its shard by a run that has results for other data", function()
    local value = 'io.lines("data")()'
    write("data", "1")
    run(place, value)
    write("data", "2")
    helper.output({ "--shard", "1/1", "-e", SCRIPT:format("", value) }, place)
    for number = 1, 2 do
      write("data", tostring(number))
      assert.same({ 11 * number, "" }, { table.unpack({ run(place, value) }, 1, 2) })
    end
    assert.same({ "data", "s.db" }, helper.files_in(place.folder))
  end)

  it("does not depend on a figure that it draws, or a network that it saves", function()
    local value = [[(function()
      lectern.plot { { x = { 1, 2 }, y = { 1, 2 } } }:save(name .. ".svg")
      lectern.network { layers = { 1, 1 } }:save(name .. ".json")
      return lectern.load(name .. ".json").layers[1]
    end)()]]
    run(place, value)
    assert.equal("", (select(2, run(place, value))))
  end)

  it("stays in view when a run in the wrong place fails", function()
    write("a", "1")
    write("b", "2")
    run(place, "io.lines(name)()")
    os.remove(place.folder .. "/a")
    contains(helper.lectern({ "-e", SCRIPT:format("", "io.lines(name)()") }, place).errors, "No such file")
    assert.same({ "1", "2" }, lectern.results(place.folder .. "/s.db"):column("v"))
  end)

  it("is not taken from a shard that read other data", function()
    write("a", "1")
    write("b", "2")
    helper.output({ "--shard", "1/1", "-e", SCRIPT:format("", "io.lines(name)()") }, place)
    write("b", "3")
    assert.same({ 13, "b" }, { table.unpack({ run(place, "io.lines(name)()") }, 1, 2) })
  end)

  it("does not come back from merged shards when the store is deleted", function()
    for shard = 1, 2 do
      helper.output({ "--shard", shard .. "/2", "-e", SCRIPT:format("", "1") }, place)
    end
    assert.equal("", (select(2, run(place, "1"))))
    assert.same({ "s.db" }, helper.files_in(place.folder))
    os.remove(place.folder .. "/s.db")
    assert.equal("ab", (select(2, run(place, "1"))))
  end)
end)

describe("a file that is open above a sweep", function()
  it("has a position of its own in each cell", function()
    local open <close> = io.open(helper.file(("x"):rep(100000)))
    local results = lectern.sweep { repeats = 4, run = function() return { bytes = #open:read("a") } end }
    assert.same({ 100000, 100000, 100000, 100000 }, results:column("bytes"))
    assert.equal(100000, #open:read("a"))
  end)
end)

describe("a stored result is not used again", function()
  it("once a parameter has changed between an integer and a float", function()
    local store = helper.folder() .. "/s.db"
    local function squares(values)
      local function square(cell) return { text = tostring(cell.n * cell.n) } end
      return helper
        .quietly(lectern.sweep, { grid = { n = values }, store = store, run = square })
        :column("text")
    end
    assert.same({ "4", "9" }, squares { 2, 3 })
    assert.same({ "4.0", "9" }, squares { 2.0, 3 })
    assert.same({ "4", "9.0" }, squares { 2, 3.0 })
    assert.same({ "4", "9.0" }, lectern.results(store):column("text"))
  end)

  it("once a log that it measured has grown", function()
    local log, store = helper.file("a"), helper.folder() .. "/s.db"
    local function size()
      local function measure() return { size = io.open(log, "a"):seek("end") } end
      return helper.quietly(lectern.sweep, { store = store, run = measure })[1].size
    end
    assert.equal(1, size())
    helper.write(log, "abc")
    assert.equal(3, size())
  end)
end)
