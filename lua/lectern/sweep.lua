-- lectern.sweep: a function run on every cell of a grid, each in a process of its own.
local Grid = require("lectern.sweep.grid")
local Pool = require("lectern.sweep.pool")
local core = require("lectern.core")
local divergence = require("lectern.train.divergence")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local outcome = require("lectern.sweep.outcome")
local role = require("lectern.sweep.role")
local settings = require("lectern.base.settings")
local terminal = require("lectern.base.terminal")
local traceback = require("lectern.base.traceback")

-- Most cells use these, and each would otherwise load them for itself.
for _, module in ipairs { "lectern.data.scaler", "lectern.train.run", "lectern.theory.rho" } do
  require(module)
end

local check = core.check
local sweeps = {}

local OPTIONS = { "grid", "repeats", "run", "name", "seed", "workers", "store", "depends", "on_error" }
local MOST_WORKERS = 1024
local stored_so_far = 0

---@class lectern.Sweep
---@field grid lectern.Grid
---@field run function
---@field name string
---@field seed? integer for the record, where it is a number
---@field stream lectern.Rng
---@field workers integer
---@field records_errors boolean whether a cell's error is only recorded
---@field rows_of fun(returned: any, cell: table<string, any>): lectern.Frame
---@field library? table the public names, for the digest
---@field ordinal integer its place among the script's sweeps that have a store
---@field outcomes table<integer, lectern.Outcome>

---@param options lectern.SweepOptions
---@return lectern.Sweep
local function prepare(options)
  check.options(options, "sweep", OPTIONS)
  if type(options.run) ~= "function" then
    check.expected(options.run, "sweep: run", "a function of a cell")
  end
  local name = check.string(options.name or "", "sweep: name")
  local workers =
    check.count(options.workers or settings.workers or settings.cores(), "sweep: workers", 1, MOST_WORKERS)
  stored_so_far = stored_so_far + (options.store and 1 or 0)
  return {
    grid = Grid.new(options.grid or {}, options.repeats or 1),
    run = options.run,
    name = name,
    stream = options.seed ~= nil and core.rng(options.seed):split("sweep") or core.split_root("sweep", name),
    seed = options.seed == nil and settings.root_seed or math.type(options.seed) and options.seed or nil,
    workers = role.task_sweep and math.min(workers, settings.cores()) or workers,
    records_errors = check.choice(options.on_error or "stop", "sweep: on_error", { "stop", "record" })
      == "record",
    rows_of = outcome.rows,
    ordinal = stored_so_far,
    outcomes = {},
  }
end

---Runs one cell, in its own process.
---@param sweep lectern.Sweep
---@param index integer
---@return string packed
local function run_cell(sweep, index)
  role.in_cell = true
  settings.workers = 1
  terminal.forbid_bars()
  local diverged = divergence.collect()
  math.randomseed(core.enter_cell(sweep.grid:stream(index, sweep.stream)))
  local started = core.now()
  local succeeded, result = xpcall(
    function() return sweep.rows_of(sweep.run(sweep.grid:cell(index)), sweep.grid:cell(index)) end,
    traceback.handler(run_cell)
  )
  local status = "done"
  if not succeeded then
    status = "failed"
  elseif diverged.count > 0 then
    status = "diverged"
  end
  return outcome.pack(status, core.now() - started, result)
end

---@param sweep lectern.Sweep
---@param pool lectern.Pool
---@param cells integer[]
---@param on_outcome? fun(index: integer, result: lectern.Outcome, packed: string)
local function compute(sweep, pool, cells, on_outcome)
  local total = on_outcome and role.shard() and #cells or sweep.grid.count
  local taken, done = 0, total - #cells
  local progress <close> = terminal.progress(total, "runs", done)
  pool:run(function()
    taken = taken + 1
    return cells[taken]
  end, function(index, packed)
    local result = outcome.unpack(packed)
    if on_outcome then
      on_outcome(index, result, packed)
    end
    if result.message and (result.status == "lost" or not sweep.records_errors) then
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

---Says how many runs diverged and how many failed, and which was the first.
---@param sweep lectern.Sweep
local function report(sweep)
  local counts, firsts = {}, {}
  for index = 1, sweep.grid.count do
    local result = sweep.outcomes[index]
    local kind = result.message and "failed" or result.status
    counts[kind], firsts[kind] = (counts[kind] or 0) + 1, firsts[kind] or index
  end
  for _, kind in ipairs { "diverged", "failed" } do
    local first = firsts[kind]
    if first then
      local sequel = kind == "diverged" and '; the column "diverged" marks them'
        or ":\n" .. sweep.outcomes[first].message
      terminal.warn(
        ("%d of %d runs %s, the first with %s%s"):format(
          counts[kind],
          sweep.grid.count,
          kind,
          sweep.grid:describe(first),
          sequel
        )
      )
    end
  end
end

---Computes the cells that the store, if there is one, does not have.
---@param sweep lectern.Sweep
---@param options lectern.SweepOptions
---@return boolean whole false if this process was to compute only a shard
local function fill(sweep, options)
  local stored
  if options.store ~= nil then
    local path = check.string(options.store, "sweep: store")
    stored = require("lectern.sweep.store.resume").new(sweep, path, lists.of(options.depends))
  end
  -- The workers start before the store opens, as a connection must not cross a fork.
  local pool <close> = Pool.new(
    math.min(sweep.workers, sweep.grid.count),
    function(index) return run_cell(sweep, index) end
  )
  if stored then
    return stored:run(function(cells, on_outcome) compute(sweep, pool, cells, on_outcome) end)
  end
  compute(sweep, pool, sweep.grid:scattered())
  return true
end

---For the library's own use: what `run` returned in each cell, which may be anything that has a state.
---It runs here, whatever the command line says.
---@param options lectern.SweepOptions
---@return any[]
function sweeps.map(options)
  local sweep = prepare(options)
  sweep.rows_of = function(returned) return frame.new { { value = returned } } end
  fill(sweep, options)
  return lists.map(sweep.outcomes, function(result) return result.columns.value[1] end)
end

---@param library table the public names
---@param options lectern.SweepOptions
---@return lectern.Frame
function sweeps.sweep(library, options)
  local sweep = prepare(options)
  sweep.library = library
  settings.divided = true
  if not options.store and (role.shard() or role.slurm_tasks()) then
    local flag = role.shard() and "shard" or "slurm"
    check.fail(('sweep: --%s needs a place for the results; add store = "sweep.db"'):format(flag))
  end
  if not fill(sweep, options) then
    os.exit(0, true) -- the rest of the script needs the whole sweep
  end
  report(sweep)
  local cell = {}
  return outcome.join(
    sweep.grid.names,
    sweep.grid.count,
    function(index) return sweep.grid:cell(index, cell), sweep.outcomes[index] end
  )
end

return sweeps
