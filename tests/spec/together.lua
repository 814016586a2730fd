-- Runs side by side in the vector lanes: by run_together, and in a sweep.
local core = require("lectern.core")
local helper = require("helper")
local lectern = require("lectern")
local lists = require("lectern.base.lists")

local group = dofile(helper.source .. "/tests/together_cases.lua")
local bits, contains, refuses = helper.bits, helper.contains, helper.refuses

helper.silence()

-- All that a run leaves. A NaN has no certain sign.
local function result_of(trainer, history, ending)
  local parts = { ending, trainer.updates }
  for _, row in ipairs(history) do
    table.insert(parts, row.test and row.test == row.test and ("%d %a"):format(row.updates, row.test) or nil)
  end
  if ending ~= "diverged" then
    trainer:step() -- which shows the velocity too
  end
  local weights = lists.map(
    trainer.network:parameters():totable(),
    function(w) return w == w and ("%a"):format(w) or "NaN" end
  )
  table.insert(parts, core.digest(table.concat(weights)))
  return table.concat(parts, " ")
end

local function alone(make, number)
  local trainer, options = make(number)
  return result_of(trainer, trainer:run(options))
end

local function all_alone(count, make)
  return lists.map(lectern.range(1, count), function(number) return alone(make, number) end)
end

local function all_together(count, make)
  local trainers, options = {}, {}
  for number = 1, count do
    trainers[number], options[number] = make(number)
  end
  local histories, endings = lectern.run_together(trainers, options)
  return lists.map(
    lectern.range(1, count),
    function(i) return result_of(trainers[i], histories[i], endings[i]) end
  )
end

-- Calls a function, and returns how many times runs trained side by side, in any process, and its result.
local function counting_teams(call, ...)
  local train, log = core.train_company, helper.file("")
  core.train_company = function(...)
    local members = train(...)
    if members and #lists.keys(members) > 1 then
      local file <close> = io.open(log, "a")
      file:write(".")
    end
    return members
  end
  local _ <close> = setmetatable({}, { __close = function() core.train_company = train end })
  local result = call(...)
  return #helper.read(log), result
end

local function small_run(seed, updates, rate)
  local data =
    lectern.teacher({ layers = { 3, 2, 1 }, noise_sd = 0.2, precision = "single", seed = 1 }):sample(20)
  local net = lectern.network { layers = { 3, 2, 1 }, precision = "single", seed = seed }
  local trainer = lectern.trainer { network = net, data = data, rate = rate or 0.02, seed = seed }
  return trainer, { updates = updates or 60000, every = 5000, watch = { test = data } }
end

describe("a run has the same bits", function()
  it("alone and together, whatever the shapes and options", function()
    local shared, endings = 0, {}
    for seed = 1, 60 do
      local count, make = group(seed, 1500)
      local teams, results = counting_teams(all_together, count, make)
      assert.same(all_alone(count, make), results, "seed " .. seed)
      shared = shared + math.min(teams, 1)
      for _, result in ipairs(results) do
        endings[result:match("^%S+")] = true
      end
    end
    assert.is_true(shared >= 15, shared)
    assert.same({ "diverged", "finished", "patience" }, lists.keys(endings))
  end)

  it("in a sweep, with any number of workers", function()
    local shared = 0
    for seed = 1, 12 do
      local count, make = group(seed, 40000)
      count = math.min(count, 16)
      local teams, results = counting_teams(lectern.sweep, {
        grid = { a = 1 },
        repeats = count,
        workers = seed % 3 + 1,
        run = function(cell) return { result = alone(make, cell.run) } end,
      })
      assert.same(all_alone(count, make), results:column("result"), "seed " .. seed)
      shared = shared + math.min(teams, 1)
    end
    assert.is_true(shared >= 2, shared)
  end)

  it("on every kernel with fused multiply-adds", function()
    local results = {}
    for seed = 101, 130 do
      table.insert(results, table.concat(all_together(group(seed, 1000))))
    end
    for _, options in ipairs {
      { optimizer = "adam", batch = 7, dropout = 0.1 },
      { optimizer = "rprop", precision = "single" },
      { optimizer = "lbfgs", rate = false },
      { batch = 37, momentum = 0.5, precision = "single" },
    } do
      local trainer = helper.trainer(lists.merge({ rate = 0.01 }, options))
      trainer:run { updates = 20 }
      table.insert(results, bits(trainer.network))
    end
    -- AVX-512, AVX2 and ARM must all give this. It changes if any order of arithmetic does.
    local digest = core.digest(table.concat(results))
    assert.equal(core.kernel_fuses, digest == "bcff3a7ef23a77dbaf5c9ee4130a1110", digest)
  end)

  it("when it overflows, as that shows at the same update", function()
    for _, layers in ipairs { { 2, 4, 1 }, { 3, 12, 3 }, { 9, 2, 2, 1 } } do
      local function make(number)
        local teacher = lectern.teacher { layers = layers, precision = "single", seed = number }
        local net = lectern.network { layers = layers, precision = "single", seed = number + 1000 }
        return lectern.trainer { network = net, data = teacher, rate = 7, seed = number }, { updates = 30000 }
      end
      assert.same(all_alone(300, make), all_together(300, make))
    end
  end)

  it("beside a run that diverges", function()
    local function make(number) return small_run(number, nil, number == 2 and 1e6 or nil) end
    local teams, results = counting_teams(all_together, 8, make)
    assert.is_true(teams > 0)
    assert.same(all_alone(8, make), results)
    assert.same({ "finished", "diverged" }, { results[1]:match("^%S+"), results[2]:match("^%S+") })
  end)

  for name, change in pairs {
    ["the rate"] = function(trainer) trainer:set_rate(0.001) end,
    ["the weights"] = function(trainer) trainer.network:set_parameters(trainer.network:parameters() * 0.5) end,
    ["the time"] = function(trainer) trainer:step() end,
  } do
    it("when its rule changes " .. name, function()
      local function make(number)
        local trainer, options = small_run(number)
        function options.stop(now, run)
          if now.updates == 5000 * (number % 4 + 2) then
            change(run.trainer)
          end
        end
        return trainer, options
      end
      local teams, results = counting_teams(all_together, 8, make)
      assert.is_true(teams > 0)
      assert.same(all_alone(8, make), results)
    end)
  end

  it("when a watched function trains another network in a cell", function()
    local function make(number)
      local trainer, options = small_run(number, 200000)
      options.every = 50000
      function options.watch.test(net)
        local other, own = small_run(number + 100)
        return other:run(own)[1].test + net:norm()
      end
      return trainer, options
    end
    local function run(cell) return { result = alone(make, cell.run) } end
    local teams, results =
      counting_teams(lectern.sweep, { grid = { a = 1 }, repeats = 8, workers = 1, run = run })
    assert.is_true(teams > 0)
    assert.same(all_alone(8, make), results:column("result"))
  end)
end)

describe("run_together", function()
  it("takes any trainers, and one table of options for them all", function()
    local function make(number)
      local options = ({ {}, { optimizer = "adam", batch = 4 }, { precision = "single" }, {} })[number]
      return helper.trainer(options), { epochs = 30, watch = { test = helper.trainer().data } }
    end
    local trainers = lists.map({ 1, 2, 3, 4 }, function(number) return (make(number)) end)
    local histories, endings = lectern.run_together(trainers, select(2, make(1)))
    for i, trainer in ipairs(trainers) do
      assert.equal(30, #trainer:history())
      assert.equal(alone(make, i), result_of(trainer, histories[i], endings[i]))
    end
  end)

  it("refuses runs that would depend on their order, and a mistake in any, before it trains", function()
    local a, b = helper.trainer(), helper.trainer()
    refuses("trainers 1 and 3 train the same network", lectern.run_together, { a, b, a }, { epochs = 1 })
    local teacher = lectern.teacher { layers = { 4, 2 } }
    local pair = {
      lectern.trainer { network = teacher.network, data = a.data, rate = 0.1 },
      lectern.trainer { network = a.network, data = teacher, rate = 0.1 },
    }
    refuses("trainer 1 changes the teacher of trainer 2", lectern.run_together, pair, { updates = 1 })
    refuses("or a list of 2", lectern.run_together, { a, b }, { { epochs = 1 } })
    refuses("give either updates or epochs", lectern.run_together, { a, b }, { { epochs = 1 }, {} })
    assert.equal(0, a.updates)
  end)
end)

describe("a sweep whose cells train side by side", function()
  local function sweep(run, more)
    return lectern.sweep(lists.merge({ grid = { a = 1 }, repeats = 200, workers = 1, run = run }, more or {}))
  end
  local function train(cell)
    local trainer, options = small_run(cell.run)
    return { error = trainer:run(options)[12].test }
  end

  it("keeps them apart", function()
    local count = 0
    local function run(cell)
      count = count + 1
      train(cell)
      return { count = count, draw = math.random(1 << 40) }
    end
    local teams, results = counting_teams(sweep, run, { repeats = 20 })
    assert.is_true(teams > 0)
    assert.equal(20, #results:where { count = 1 })
    local none, apart = counting_teams(sweep, run, { repeats = 20, together = false })
    assert.equal(0, none)
    assert.equal(helper.csv(apart), helper.csv(results))
  end)

  it("stops at a cell's error, and leaves no process behind", function()
    local log = helper.file("")
    refuses("the fifth", sweep, function(cell)
      do
        local file <close> = io.open(log, "a")
        file:write(core.real_path("/proc/self"):match("%d+"), " ", cell.run, "\n")
      end
      assert(cell.run ~= 5, "the fifth")
      return train(cell)
    end)
    local last
    for id, run in helper.read(log):gmatch("(%d+) (%d+)") do
      helper.eventually(function() return not helper.is_alive(id) end)
      last = run
    end
    assert.equal("5", last)
  end)

  it("loses only a cell that is killed while it waits", function()
    local log = helper.file("")
    local function run(cell)
      local first = helper.read(log)
      if first == "" then
        helper.write(log, core.real_path("/proc/self"):match("%d+"))
      elseif first ~= "killed" then
        helper.signal(first, "KILL")
        helper.write(log, "killed")
      end
      return train(cell)
    end
    local results = sweep(run, { repeats = 8, on_error = "record" })
    assert.equal(7, #results:where(function(row) return row.error == train(row).error end))
    contains(results:where({ failed = true })[1].failure, "its process")
  end)

  it("has at most 64 in flight", function()
    local log = helper.file("")
    local function note(mark)
      local file <close> = io.open(log, "a")
      file:write(mark)
    end
    sweep(function(cell)
      note("+")
      local result = train(cell)
      note("-")
      return result
    end)
    local in_flight, most = 0, 0
    for mark in helper.read(log):gmatch(".") do
      in_flight = in_flight + (mark == "+" and 1 or -1)
      most = math.max(most, in_flight)
    end
    assert.is_true(most > 1 and most <= 64, most)
  end)
end)

describe("a store says that its cells' kernels differ", function()
  local function notes_after(label, run)
    local options = { grid = { a = { 1, 2 } }, run = run, store = helper.folder() .. "/sweep.db" }
    lectern.sweep(options)
    helper.query(
      options.store,
      "UPDATE cells SET kernel = replace(kernel, ?, 'own+fma')",
      lectern.kernel .. (core.kernel_fuses and "+fma" or "")
    )
    helper.query(options.store, "UPDATE cells SET kernel = ? WHERE id = 1", label)
    return (helper.notes(lectern.sweep, options)), (helper.notes(lectern.results, options.store))
  end
  local function plain() return { b = 1 } end

  it("only where their bits can", function()
    for _, notes in ipairs { notes_after("portable", plain) } do
      contains(notes, "kernels own+fma and portable, whose last bits differ")
    end
    for _, notes in ipairs { notes_after("other+fma", plain) } do
      helper.lacks(notes, "bits")
    end
    local function solving() return { b = lectern.array({ { 2 } }):eigen()[1] } end
    contains(notes_after("other+fma", solving), "differ where they call LAPACK")
  end)
end)
