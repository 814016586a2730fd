-- The history of a run as it grows: a job, and the names of the columns that it fills.
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")

local check = core.check

---@class lectern.Recorder: lectern.Rows
---@field trainer lectern.Trainer
---@field job lectern.Job
---@field private lists any[][] the same columns, as the job keeps them
---@field private start? userdata a snapshot of the network before the run
local Recorder = {}
Recorder.__index = Recorder

---@param trainer lectern.Trainer
---@param last integer the update at which to end
---@param times integer|integer[] when to measure: at each multiple of one number, or at those in a list
---@param measure string
---@param has_rule boolean
---@return lectern.Recorder
function Recorder.new(trainer, last, times, measure, has_rule)
  local job, filled = core.job(trainer, last, times, has_rule)
  return setmetatable({
    trainer = trainer,
    job = job,
    measure = measure,
    names = { "updates", "epoch" },
    columns = { updates = filled[1], epoch = filled[2] },
    lists = filled,
    start = has_rule and core.take_snapshot(trainer.network) or nil,
  }, Recorder)
end

---Records a monitor's readings from the next row on.
---@param monitor lectern.Monitor
function Recorder:add(monitor)
  self.job:add(monitor)
  for _, name in ipairs(monitor.names) do
    if self.columns[name] or name == frame.MEASURE then
      check.fail(("trainer:run: the history would have two columns named %q"):format(name))
    end
    table.insert(self.names, name)
    self.columns[name] = self.lists[#self.names]
  end
end

---A monitor of the error on a dataset.
---@param name string
---@param data any
---@return lectern.Monitor
function Recorder:watcher(name, data)
  local what = "trainer:run: watch." .. name
  public.check(data, core.classes.dataset, what)
  return core.monitor(
    "error",
    { network = self.trainer.network, data = data, measure = self.measure, names = { name } },
    what
  )
end

---Adds a monitor that a rule needs, unless its column is there. If the run is under way, the monitor is
---made on the weights that the run began with, and its first reading goes into the newest row.
---@param need lectern.Need
---@return table<string, any>? reading
function Recorder:provide(need)
  if self.columns[need.column] or not public.is(self.trainer.data, core.classes.dataset) then
    return nil
  end
  local row, net = #self.columns.updates, self.trainer.network
  if row == 0 then
    return self:add(need.monitor(self))
  end
  local monitor
  do
    local present = core.take_snapshot(net)
    local _ <close> = setmetatable({}, { __close = function() core.restore_snapshot(net, present) end })
    core.restore_snapshot(net, self.start)
    monitor = need.monitor(self)
  end
  self:add(monitor)
  local reading = core.read_monitor(monitor)
  for name, value in pairs(reading) do
    self.columns[name][row] = value
  end
  return reading
end

---The rows so far.
---@return lectern.Frame
function Recorder:history()
  local count = #self.columns.updates
  if self.measure == "rms" then
    return frame.of_columns(self.names, self.columns, count)
  end
  local measure, column = self.measure, {}
  for row = 1, count do
    column[row] = measure
  end
  local names = lists.join(self.names, { frame.MEASURE })
  return frame.of_columns(names, lists.merge(self.columns, { [frame.MEASURE] = column }), count)
end

return Recorder
