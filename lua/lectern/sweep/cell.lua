-- A cell's life, in a process of its own.
local Worker = require("lectern.sweep.worker")
local core = require("lectern.core")
local divergence = require("lectern.train.divergence")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local outcome = require("lectern.sweep.outcome")
local role = require("lectern.sweep.role")
local settings = require("lectern.base.settings")
local terminal = require("lectern.base.terminal")
local traceback = require("lectern.base.traceback")

local cell = {}

---The cell that this process is, if it is one.
---@type { diverged: { count: integer }, failure: string?, observer: lectern.Observer? }?
local current

---What is the same for all cells. A worker does it once, and each of its forks starts from there.
---@param sweep lectern.Sweep
function cell.prepare(sweep)
  role.in_cell = true
  settings.set_workers(1)
  terminal.forbid_bars()
  local library = sweep.store and sweep.library or (current and current.observer and current.observer.library)
  current = { diverged = divergence.collect() }
  if library then
    current.observer = require("lectern.sweep.digest.observer").start(library)
  end
end

---Slurm ends a job's processes one by one. A program that a cell was reading from may go first, and what
---the cell makes of that must not be stored. So it leaves time for its own signal to come.
---@param seconds number that the cell took
local function wait_for_signal(seconds)
  local due = core.now() + math.min(0.05 + seconds / 10, 2)
  repeat
    core.await({}, 0.01)
  until core.now() > due
end

---@param sweep lectern.Sweep
---@param index integer
---@return lectern.Answer
function cell.run(sweep, index)
  assert(current)
  math.randomseed(core.enter_cell(sweep.grid:stream(index, sweep.stream)))
  local started = core.now() - Worker.idle_seconds
  local succeeded, result = xpcall(
    function() return sweep.rows_of(sweep.run(sweep.grid:cell(index)), sweep.grid:cell(index)) end,
    traceback.handler(cell.run)
  )
  local seconds = core.now() - Worker.idle_seconds - started
  if current.observer and current.observer.has_run_program and os.getenv("SLURM_JOB_ID") then
    wait_for_signal(seconds)
  end
  local lost_output = core.lost_output()
  if lost_output then
    succeeded, result = false, lost_output
  end
  local floats = sweep.store and sweep.grid:whole_floats(index) or ""
  if floats ~= "" then
    current.observer:note("floats", floats)
  end
  local inputs = current.observer and current.observer:finish() or ""
  if not succeeded then
    local message = result ~= "" and tostring(result) or "an error without a message"
    return { outcome.pack("failed", seconds, message), inputs }
  end
  ---@cast result lectern.Frame
  local status = current.diverged.count > 0 and "diverged" or "done"
  if #result == 0 and (status == "diverged" or current.failure) then -- the flag needs a row
    result = frame.of_columns(result._names, result._columns, 1)
  end
  local answer = { outcome.pack(status, seconds, current.failure, result), inputs }
  local objects = sweep.store and outcome.objects(result._names, result._columns, #result)
  if objects and objects[1] then
    table.insert(answer, core.digest(answer[1]))
    table.move(lists.map(objects, require("lectern.base.saved").to_text), 1, #objects, #answer + 1, answer)
  end
  return answer
end

---Makes what happened in a sweep within this cell part of the cell's own outcome.
---@param outcomes lectern.Outcome[]
---@param failure? string
function cell.inherit(outcomes, failure)
  assert(current)
  current.failure = current.failure or failure
  for _, result in ipairs(outcomes) do
    if result.status == "diverged" then
      current.diverged.count = current.diverged.count + 1
    end
    if current.observer then
      current.observer:inherit(result.inputs)
    end
  end
end

return cell
