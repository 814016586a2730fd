-- lectern.sweep: a function run on every cell of a grid, each in a process of its own.
local Grid = require("lectern.sweep.grid")
local Pool = require("lectern.sweep.pool")
local core = require("lectern.core")
local outcome = require("lectern.sweep.outcome")
local settings = require("lectern.settings")
local terminal = require("lectern.terminal")
local traceback = require("lectern.traceback")

local check = core.check

local OPTIONS = { "grid", "repeats", "run", "name", "seed", "workers" }
local MOST_WORKERS = 1024

---@class lectern.Sweep
---@field grid lectern.Grid
---@field run function
---@field name string
---@field stream lectern.Rng
---@field workers integer
---@field outcomes table<integer, lectern.Outcome>

---@param options lectern.SweepOptions
---@return lectern.Sweep
local function prepare(options)
  check.options(options, "sweep", OPTIONS)
  if type(options.run) ~= "function" then
    check.expected(options.run, "sweep: run", "a function of a cell")
  end
  local name = check.string(options.name or "", "sweep: name")
  local workers = options.workers or settings.workers or core.cores()
  return {
    grid = Grid.new(options.grid or {}, options.repeats or 1),
    run = options.run,
    name = name,
    stream = options.seed ~= nil and core.rng(options.seed):split("sweep") or core.split_root("sweep", name),
    workers = check.count(workers, "sweep: workers", 1, MOST_WORKERS),
    outcomes = {},
  }
end

---Runs one cell, in its own process.
---@param sweep lectern.Sweep
---@param index integer
---@return string packed
local function compute(sweep, index)
  settings.in_cell, settings.divergences, settings.workers = true, 0, 1
  math.randomseed(core.enter_cell(sweep.grid:stream(index, sweep.stream)))
  local started = core.now()
  local succeeded, result = xpcall(function()
    return outcome.rows(sweep.run(sweep.grid:cell(index)), sweep.grid:cell(index))
  end, traceback.handler(compute))
  local status = not succeeded and "failed" or settings.divergences > 0 and "diverged" or "done"
  return outcome.pack(status, core.now() - started, result)
end

---@param sweep lectern.Sweep
---@param cells integer[]
local function compute_all(sweep, cells)
  local pool <close> = Pool.new(math.min(sweep.workers, #cells), function(index)
    return compute(sweep, index)
  end)
  local progress <close> = terminal.progress(#cells, "runs")
  local taken, done = 0, 0
  pool:run(function()
    taken = taken + 1
    return cells[taken]
  end, function(index, result)
    if result.message then
      check.fail(
        ("sweep: stopped at the cell with %s:\n%s"):format(sweep.grid:describe(index), result.message)
      )
    end
    sweep.outcomes[index], done = result, done + 1
  end, function()
    if progress then
      progress:show(done)
    end
  end)
end

---Says how many runs had a status, and which was the first.
---@param sweep lectern.Sweep
---@param status string
---@param advice string
local function report(sweep, status, advice)
  local count, first = 0, nil
  for index = 1, sweep.grid.count do
    if sweep.outcomes[index] and sweep.outcomes[index].status == status then
      count, first = count + 1, first or index
    end
  end
  if first then
    local message = "%d of %d runs %s, the first with %s; %s"
    terminal.warn(message:format(count, sweep.grid.count, status, sweep.grid:describe(first), advice))
  end
end

---@param options lectern.SweepOptions
---@return lectern.Frame
return function(options)
  local sweep = prepare(options)
  compute_all(sweep, sweep.grid:scattered())
  report(sweep, "diverged", 'the column "diverged" marks them')
  return outcome.join(sweep.grid.names, sweep.grid.count, function(index)
    return sweep.grid:cell(index), sweep.outcomes[index]
  end)
end
