local helper = require("helper")
local lectern = require("lectern")

local refuses, csv = helper.refuses, helper.csv

describe("a sweep", function()
  local function draws()
    return { weight = lectern.network({ layers = { 1, 1 } }):weights(1)[1][1], random = math.random() }
  end

  local function distinct(values)
    return #require("lectern.base.lists").keys(require("lectern.base.lists").positions(values))
  end

  it("orders its rows by name, the first slowest and the repeat fastest", function()
    local results = lectern.sweep {
      grid = { n = { 20, 10 }, kind = { "b", true } },
      repeats = 2,
      run = function(cell) return { twice = 2 * cell.n, also = cell.run } end,
    }
    assert.equal(
      "kind,n,run,also,twice\nb,20,1,1,40\nb,20,2,2,40\nb,10,1,1,20\nb,10,2,2,20\ntrue,20,1,1,40\n",
      csv(results:select("kind", "n", "run", "also", "twice")):match(("[^\n]*\n"):rep(6))
    )
    assert.same({ "kind", "n", "run", "also", "twice", "diverged", "failed" }, results:names())
    assert.equal(8, #results)
  end)

  it("returns several rows, frames, long text and networks", function()
    local net = lectern.network { layers = { 3, 2, 1 }, activation = "erf", precision = "single" }
    local long = ("\0x"):rep(200000)
    local results = lectern.sweep {
      grid = { a = { 1, 2, 3 } },
      run = function(cell)
        return ({ { { i = 1 }, { i = 2 } }, lectern.frame { { net = net, text = long } } })[cell.a]
      end,
    }
    assert.same({ 1, 1, 2, 3 }, results:column("a"))
    assert.same(
      { tostring(net), helper.bits(net), true },
      { tostring(results[3].net), helper.bits(results[3].net), results[3].text == long }
    )
  end)

  it("does not depend on the workers, or on the rest of the grid", function()
    local one = lectern.sweep { grid = { a = { 1, 2, 3 } }, repeats = 3, run = draws, workers = 1 }
    assert.equal(
      csv(one),
      csv(lectern.sweep { grid = { a = { 1, 2, 3 } }, repeats = 3, run = draws, workers = 5 })
    )
    assert.same(
      one:where({ a = 3 })[2],
      lectern.sweep({ grid = { a = { 3.0, 7 } }, repeats = 2, run = draws })[2]
    )
    assert.same({ 9, 9 }, { distinct(one:column("weight")), distinct(one:column("random")) })
  end)

  it("has other streams under another name or seed", function()
    local weights = {}
    for i, options in ipairs { {}, { name = "other" }, { seed = 1 }, { seed = 2 } } do
      options.run = draws
      weights[i] = lectern.sweep(options)[1].weight
    end
    assert.equal(4, distinct(weights))
  end)

  it("gives each cell other draws from what was made above it", function()
    local teacher, rng, trainer =
      lectern.teacher { layers = { 2, 1 }, seed = 1 }, lectern.rng(1), helper.trainer()
    trainer:step()
    rng:normal()
    local shared = rng:split("shared")
    local function first_weight(seed)
      return lectern.network({ layers = { 1, 1 }, seed = seed }):weights(1)[1][1]
    end
    local results = lectern.sweep {
      repeats = 4,
      run = function()
        trainer:run { updates = 9 }
        return {
          sample = teacher:sample(1):row(1)[1],
          normal = rng:normal(),
          trained = trainer.network:biases(1)[1],
          by_rng = first_weight(rng),
          same_teacher = teacher.network:weights(1)[1][1],
          same_integer = first_weight(7),
          same_split = first_weight(rng:split("key")),
          same_above = first_weight(shared),
        }
      end,
    }
    for _, name in ipairs(results:names()) do
      local is_constant = name:find("^same") or name == "diverged" or name == "failed"
      assert.equal(is_constant and 1 or 4, distinct(results:column(name)), name)
    end
  end)

  it("keeps cells from touching each other or the script", function()
    local count = 0
    local results = lectern.sweep {
      repeats = 5,
      workers = 1,
      run = function()
        count = count + 1
        return { count = count }
      end,
    }
    assert.same({ { 1, 1, 1, 1, 1 }, 0 }, { results:column("count"), count })
  end)

  it("spares its cells a collection that the script was about to make", function()
    local script = [[
      local kept = {}
      for i = 1, 200000 do kept[i] = { i } end
      collectgarbage()
      local live = collectgarbage("count")
      while collectgarbage("count") < 1.8 * live do kept[1] = ("x"):rep(1000) end
      print(lectern.sweep { run = function()
        local collected = false
        setmetatable({}, { __gc = function() collected = true end })
        for _ = 1, live // 2 do kept[1] = ("x"):rep(1000) end
        return { collected = collected }
      end }[1].collected)]]
    assert.equal("false\n", helper.output { "-e", script })
  end)

  it("can run inside a cell", function()
    local results = lectern.sweep {
      repeats = 2,
      run = function() return lectern.sweep({ repeats = 2, run = draws }):select("weight") end,
    }
    assert.equal(4, distinct(results:column("weight")))
  end)

  it("marks and counts diverged runs, even where their results look fine", function()
    local notes, results = helper.notes(lectern.sweep, {
      grid = { rate = { 0.01, 9 } },
      repeats = 2,
      run = function(cell)
        local trainer = helper.trainer { rate = cell.rate }
        return {
          best = trainer
            :run({ epochs = 50, at = { 0, 50 }, watch = { train = trainer.data } })
            :lowest("train").train,
        }
      end,
    })
    helper.contains(notes, "2 of 4 runs diverged, the first with rate = 9, run 1")
    assert.same({ 0, 2 }, results:summarize({ of = "best", by = "rate" }):column("diverged"))
  end)

  it("stops at once on an error, with the cell and the traceback", function()
    local script = helper.file(
      [[
local function inner(cell) error("no luck") end
lectern.sweep { grid = { n = { 1, 2 }, kind = "a" }, workers = 2, run = function(cell)
  while cell.n == 1 do end
  inner(cell)
end }]],
      "script.lua"
    )
    local result = helper.lectern { script }
    assert.equal("exited with status 1", result.fate)
    helper.contains(result.errors, 'stopped at the cell with kind = "a", n = 2, run 1')
    helper.contains(result.errors, "script.lua:1: no luck")
    helper.contains(result.errors, "script.lua:4 in run:  inner(cell)")
    helper.lacks(result.errors, "lua/lectern")
  end)

  it("reports a cell or a worker that dies", function()
    local function sweep(command)
      lectern.sweep {
        grid = { n = 5 },
        run = function()
          if command == "exit" then
            os.exit(0)
          end
          os.execute(command)
        end,
      }
    end
    refuses("n = 5, run 1:\nits process was killed by signal 9", sweep, "kill -9 $PPID")
    refuses(
      "its worker was killed by signal 9",
      sweep,
      "kill -9 $(cut -d ' ' -f 4 /proc/$PPID/stat); sleep 60"
    )
    refuses("exited before it had a result", sweep, "exit")
  end)

  for _, signal in ipairs { "KILL", "INT", "TERM" } do
    it("leaves no process behind after SIG" .. signal, function()
      local folder = helper.folder()
      local child <close>, id = helper.start({
        "-e",
        [[
        lectern.sweep { repeats = 2, workers = 2, run = function(cell)
          local file = io.open("ids", "a")
          file:write(("%s %s\n"):format(io.open("/proc/self/stat"):read("a"):match("(%d+) %b() %a (%d+)")))
          file:close()
          while true do end
        end }]],
      }, { folder = folder })
      local ids = helper.eventually(
        function() return (helper.read(folder .. "/ids") or ""):match(".*\n.*\n") end
      )
      helper.signal(id, signal)
      child:exchange("")
      helper.contains(child:wait(), "killed by signal")
      for other in ids:gmatch("%d+") do
        helper.eventually(function() return not helper.is_alive(other) end)
      end
    end)
  end

  it(
    "prints what a cell prints, once",
    function()
      assert.equal(
        "abb",
        helper.output {
          "-e",
          'io.write("a"); lectern.sweep { repeats = 2, run = function() io.write("b") end }',
        }
      )
    end
  )

  it("refuses grids and results that make no sense", function()
    local function returning(value)
      return {
        grid = { n = 1 },
        run = function() return value end,
      }
    end
    refuses("grid.n lists 1 twice", lectern.sweep, { grid = { n = { 1, 1.0 } }, run = draws })
    refuses(
      "grid.n[1] must be a number, a string or a boolean",
      lectern.sweep,
      { grid = { n = { { 1 } } }, run = draws }
    )
    refuses("not an empty table", lectern.sweep, { grid = { n = {} }, run = draws })
    refuses("cells are too many", lectern.sweep, { repeats = 1e9, run = draws })
    refuses('did you mean "repeats"?', lectern.sweep, { repeat_ = 2, run = draws })
    refuses("a table of named results", lectern.sweep, returning(0.5))
    refuses('a table as "x"', lectern.sweep, returning { x = {} })
    refuses('a result "n", but the sweep has a column of that name', lectern.sweep, returning { n = 2 })
  end)
end)

describe("a run that diverges in a cell", function()
  it("is there at every time, and spoils the mean", function()
    local results = helper.quietly(lectern.sweep, {
      grid = { rate = { 0.01, 50 } },
      run = function(cell)
        local data = lectern.teacher({ layers = { 2, 2, 1 } }):sample(30)
        local net = lectern.network { layers = { 2, 2, 1 } }
        local trainer = lectern.trainer { network = net, data = data, rate = cell.rate }
        return trainer:run { epochs = 100, every = 30, watch = { train = data } }
      end,
    })
    for _, epoch in ipairs { 60, 90, 100 } do
      local summary = results:where({ epoch = epoch }):summarize("train")[1]
      assert.same({ 2, 1, true }, { summary.count, summary.diverged, summary.mean ~= summary.mean })
    end
  end)
end)

describe("a cell that fails", function()
  it("is the last that its worker is given", function()
    local outcome = require("lectern.sweep.outcome")
    local dealer = require("lectern.sweep.dealer").new({ 1, 2, 3 }, 1)
    local pool <close> = require("lectern.sweep.pool").new(
      1,
      function() return { outcome.pack("failed", 0, "no") } end,
      true
    )
    assert.is_false(pcall(pool.run, pool, dealer, error, function() end))
    assert.equal(2, dealer.left)
  end)
end)

describe("a sweep that has ended", function()
  it("has waited for each cell's process, so that none is left to the system", function()
    local script = [[
      local function last_process()
        local ballast = ("x"):rep(50 << 20) -- which makes the process slow to end
        return { id = require("lectern.core").process_id(), size = #ballast }
      end
      for _ = 1, 5 do
        local id = lectern.sweep({ run = last_process })[1].id
        assert(not io.open(("/proc/%d/stat"):format(id)), "the process is still there")
      end
      io.write("none")]]
    assert.equal("none", (helper.output { "-e", script }))
  end)
end)
