-- lectern.sweep: a function run on every cell of a grid, each in a process of its own.
local Dealer = require("lectern.sweep.dealer")
local Grid = require("lectern.sweep.grid")
local Pool = require("lectern.sweep.pool")
local cell = require("lectern.sweep.cell")
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local outcome = require("lectern.sweep.outcome")
local role = require("lectern.sweep.role")
local settings = require("lectern.base.settings")
local terminal = require("lectern.base.terminal")

local check = core.check
local sweeps = {}

local OPTIONS =
  { "grid", "repeats", "run", "name", "seed", "workers", "store", "depends", "on_error", "together" }
local MAX_WORKERS = 1024
local stored_so_far = 0

---@class lectern.Sweep
---@field grid lectern.Grid
---@field run function
---@field rows_of fun(returned: any, cell: table<string, any>): lectern.Frame
---@field name string
---@field seed? integer for the record, where it is a number
---@field stream lectern.Rng
---@field workers integer
---@field together boolean whether cells' runs may train side by side
---@field records_errors boolean whether the sweep goes on after a cell's error
---@field store? string
---@field library table the public names, for the digest
---@field ordinal integer its place among the script's sweeps that have a store
---@field outcomes table<integer, lectern.Outcome>

---@param options lectern.SweepOptions
---@return lectern.Sweep
local function prepare(options)
  check.options(options, "sweep", OPTIONS)
  if type(options.run) ~= "function" then
    check.expected(options.run, "sweep: run", "a function of a cell")
  end
  local sweep = {
    name = check.string(options.name or "", "sweep: name"),
    workers = check.count(
      options.workers or settings.workers or settings.cores(),
      "sweep: workers",
      1,
      MAX_WORKERS
    ),
    grid = Grid.new(options.grid or {}, options.repeats or 1),
    run = options.run,
    rows_of = outcome.rows,
    records_errors = check.choice(options.on_error or "stop", "sweep: on_error", { "stop", "record" })
      == "record",
    together = options.together == nil or check.boolean(options.together, "sweep: together"),
    outcomes = {},
  }
  if options.seed == nil then
    sweep.stream, sweep.seed = core.split_root("sweep", sweep.name), settings.root_seed
  else
    sweep.stream, sweep.seed = core.rng(options.seed):split("sweep"), math.tointeger(options.seed)
  end
  if role.task() then
    sweep.workers = math.min(sweep.workers, settings.cores())
  end
  if options.store ~= nil then
    sweep.store = check.string(options.store, "sweep: store")
    stored_so_far = stored_so_far + 1
  end
  sweep.ordinal = stored_so_far
  return sweep
end

---Computes some cells. `total` is the number that the progress bar counts up to.
---@alias lectern.Compute fun(cells: integer[], total: integer, on_outcome?: fun(index: integer, result: lectern.Outcome, answer: lectern.Answer))

---@param sweep lectern.Sweep
---@param pool lectern.Pool
---@return lectern.Compute
local function computer(sweep, pool)
  return function(cells, total, on_outcome)
    local done = total - #cells
    local progress <close> = terminal.progress(total, "runs", done)
    local function finish(index, answer)
      local result = outcome.unpack(answer[1])
      if answer[2] ~= "" then
        result.inputs = answer[2]
      end
      if on_outcome then
        on_outcome(index, result, answer)
      end
      if result.status == "lost" or not (outcome.has_rows(result.status) or sweep.records_errors) then
        check.fail(
          ("sweep: stopped at the cell with %s:\n%s"):format(sweep.grid:describe(index), result.message)
        )
      end
      sweep.outcomes[index] = result
      done = done + 1
    end
    pool:run(Dealer.new(cells, sweep.grid.repeats), finish, function()
      if progress then
        progress:show(done)
      end
    end)
  end
end

---Computes the cells that the store, if there is one, does not have.
---@param sweep lectern.Sweep
---@param depends? any
---@return boolean whole false if this process was to compute only a share
local function fill(sweep, depends)
  local stored = sweep.store and require("lectern.sweep.store.resume").new(sweep, lists.of(depends))
  -- The workers start before the store opens, as a connection must not cross a fork.
  local workers = stored and role.slurm_tasks() and 0 or math.min(sweep.workers, sweep.grid.count)
  local pool <close> = Pool.new(
    workers,
    function(index) return cell.run(sweep, index) end,
    sweep.together,
    function() cell.prepare(sweep) end
  )
  local compute = computer(sweep, pool)
  if stored then
    return stored:run(compute)
  end
  compute(sweep.grid:scattered(), sweep.grid.count)
  return true
end

---"3 of 9 runs failed, the first with n = 2, run 1", if any did.
---@param sweep lectern.Sweep
---@param flag "diverged"|"failed"
---@return string? words
---@return lectern.Outcome first
local function tally(sweep, flag)
  local count, first = 0, nil
  for index, result in ipairs(sweep.outcomes) do
    if result.status == flag or (flag == "failed" and result.message) then
      count, first = count + 1, first or index
    end
  end
  local words = first
    and ("%d of %d runs %s, the first with %s"):format(
      count,
      sweep.grid.count,
      flag,
      sweep.grid:describe(first)
    )
  return words, sweep.outcomes[first or 1]
end

---Tells the user, or the cell that this sweep is within, of the runs that diverged or failed.
---@param sweep lectern.Sweep
local function report(sweep)
  local failure, first = tally(sweep, "failed")
  failure = failure and ("%s:\n%s"):format(failure, first.message)
  if role.in_cell then
    cell.inherit(sweep.outcomes, failure and "in a sweep within it, " .. failure)
  end
  if
    failure
    and not lists.filter(sweep.outcomes, function(result) return outcome.has_rows(result.status) end)[1]
  then
    check.fail("sweep: there are no results, as " .. failure)
  elseif role.in_cell then
    return
  end
  local diverged = tally(sweep, "diverged")
  if diverged then
    terminal.warn(diverged .. '; the column "diverged" marks them')
  end
  if failure then
    terminal.warn(failure)
  end
end

---For the library's own use: what `run` returned in each cell, which may be anything that has a state.
---It runs here, whatever the command line says.
---@param options lectern.SweepOptions
---@return any[]
function sweeps.map(options)
  local sweep = prepare(options)
  sweep.rows_of = function(returned) return frame.new { { value = returned } } end
  fill(sweep)
  return lists.map(sweep.outcomes, function(result) return result.columns.value[1] end)
end

---@param library table the public names
---@param options lectern.SweepOptions
---@return lectern.Frame
function sweeps.sweep(library, options)
  local sweep = prepare(options)
  sweep.library = library
  settings.divided = true
  if not sweep.store and (role.shard() or role.slurm_tasks()) then
    local flag = role.shard() and "shard" or "slurm"
    check.fail(('sweep: --%s needs a place for the results; add store = "sweep.db"'):format(flag))
  end
  if not fill(sweep, options.depends) then
    os.exit(0, true) -- the rest of the script needs the whole sweep
  end
  report(sweep)
  local parameters = {}
  return outcome.join(
    sweep.grid.names,
    sweep.grid.count,
    function(index) return sweep.grid:cell(index, parameters), sweep.outcomes[index] end
  )
end

return sweeps
