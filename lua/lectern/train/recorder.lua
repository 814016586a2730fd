-- The history of a run as it grows: a job, and the names of the columns that it fills.
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local measures = require("lectern.frame.measures")
local public = require("lectern.base.public")

local check = core.check

---@class lectern.Recorder: lectern.Rows
---@field trainer lectern.Trainer
---@field job lectern.Job
---@field sets table<string, boolean> the names of the watched sets
---@field watched string[] the names of their columns
---@field private measures string[]
---@field private declares boolean whether the history needs a column that names the measure
---@field first integer the update at which the run began
---@field last integer and that at which it is to end
---@field times integer|integer[] when it measures
---@field rule? lectern.Application
---@field company? lectern.Company if it brings runs of its own
---@field observers? { name: string, observe: function }[] the watched functions
---@field private observed integer the rows that they have seen
---@field private lists any[][] the other columns, as the job keeps them
---@field start? userdata a snapshot of the network before the run
local Recorder = {}
Recorder.__index = Recorder

---@param trainer lectern.Trainer
---@param last integer the update at which to end
---@param times integer|integer[] when to measure: at each multiple of one number, or at those in a list
---@param measure string|string[] a list, even of one, puts the measures in the names of the columns
---@param has_rule boolean
---@return lectern.Recorder
function Recorder.new(trainer, last, times, measure, has_rule)
  local job, filled = core.job(trainer, last, times, has_rule)
  local single = type(measure) == "string" and measure or nil
  return setmetatable({
    trainer = trainer,
    job = job,
    measure = single,
    measures = lists.of(measure),
    declares = single ~= nil and single ~= "rms",
    sets = {},
    watched = {},
    first = trainer.updates,
    last = last,
    times = times,
    names = { "updates", "epoch" },
    columns = { updates = filled[1], epoch = filled[2] },
    lists = filled,
    start = has_rule and core.take_snapshot(trainer.network) or nil,
  }, Recorder)
end

---@param name string
local function refuse_twin(name)
  check.fail(("trainer:run: the history would have two columns named %q"):format(name))
end

---@private
---@param name string
---@param column any[]
function Recorder:add_column(name, column)
  if self.columns[name] or name == frame.MEASURE then
    refuse_twin(name)
  end
  table.insert(self.names, name)
  self.columns[name] = column
end

---Records a monitor's readings from the next row on.
---@param monitor lectern.Monitor
function Recorder:add(monitor)
  self.job:add(monitor)
  local names = monitor.names
  for i = 1, #names do
    self:add_column(names[i], self.lists[#self.lists - #names + i])
  end
end

---Records what a function gives for the network at each row.
---@param name string
---@param observe fun(net: lectern.Network): any
function Recorder:add_function(name, observe)
  self:add_column(name, {})
  self.observers, self.observed = self.observers or {}, self.observed or 0
  table.insert(self.observers, { name = name, observe = observe })
  table.insert(self.watched, name)
  self.own = lists.merge(self.own or {}, { [name] = true })
end

---What a watched function returned, as its column keeps it.
---@param name string
---@param ... any
---@return any
local function observation(name, ...)
  local value = ...
  if select("#", ...) == 0 then
    check.fail(("trainer:run: watch.%s returns nothing; is a `return` missing?"):format(name))
  elseif type(value) == "table" and value[1] ~= nil and not getmetatable(value) then
    return core.array(value)
  elseif type(value) == "table" or type(value) == "function" then
    check.expected(value, ("trainer:run: what watch.%s returns"):format(name), "a number or an array")
  end
  return value
end

---Calls the watched functions for a new row, while the network still has that row's weights.
---@param row integer
function Recorder:observe(row)
  if row <= self.observed then
    return
  end
  local net = self.trainer.network
  local revision = core.revision(net)
  for _, observer in ipairs(self.observers) do
    local value = observation(observer.name, observer.observe(net))
    if core.revision(net) ~= revision then
      check.fail(
        ("trainer:run: watch.%s changed the network; let it work on net:clone()"):format(observer.name)
      )
    end
    self.columns[observer.name][row] = value == net and net:clone() or value
  end
  self.observed = row
end

---Fills the watched functions' columns in the rows that a run gains by ending early.
---@param diverged boolean
function Recorder:conclude(diverged)
  local times = self.columns.updates
  for _, observer in ipairs(self.observers) do
    local column = self.columns[observer.name]
    local last = column[self.observed]
    if diverged then
      last = (last == nil or type(last) == "number") and 0 / 0 or nil
    end
    for row = math.max(self.observed, 1), #times do
      if times[row] >= self.trainer.updates then
        column[row] = last
      end
    end
  end
  self.observed = #times
end

---The names of the columns for a watched set.
---@param set string
---@return string[]
function Recorder:columns_for(set)
  local measure = self.measure
  if not measure then
    return lists.map(self.measures, function(each) return set .. "_" .. each end)
  elseif core.measures[measure].is_share and measures.column(set, measure).measure ~= measure then
    local message = "trainer:run: watch: %q is the name of a monitor's error; give the set another name"
    check.fail(message:format(set))
  end
  -- A set with a name such as test_loss must not be taken for what that name says.
  self.declares = self.declares or measures.in_name(set) ~= nil
  return { set }
end

---A monitor of the run's measures on a dataset.
---@param set string
---@param data any
---@param what? string for messages, if the user did not name the set
---@return lectern.Monitor
function Recorder:watcher(set, data, what)
  what = what or ("trainer:run: watch." .. set)
  if not public.is(data, core.classes.dataset) then
    check.expected(data, what, "a dataset, or a function of the network")
  end
  local trainer, names = self.trainer, self:columns_for(set)
  self.sets[set] = true
  table.move(names, 1, #names, #self.watched + 1, self.watched)
  return core.monitor(
    "error",
    { network = trainer.network, trainer = trainer, data = data, measures = self.measures, names = names },
    what
  )
end

---Adds what a rule needs, unless its column is there. If the run is under way, that is made on the weights
---that the run began with, and its first reading goes into the newest row.
---@param need lectern.Need
---@return table<string, any>? reading
function Recorder:provide(need)
  local is_met = self.columns[need.column] or self.sets[need.column]
  if is_met and need.is_its_own then
    refuse_twin(need.column)
  elseif is_met or not public.is(self.trainer.data, core.classes.dataset) then
    return nil
  end
  local row, net = #self.columns.updates, self.trainer.network
  local source
  do
    local present = row > 0 and core.take_snapshot(net)
    local _ <close> = present
      and setmetatable({}, { __close = function() core.restore_snapshot(net, present) end })
    if present then
      core.restore_snapshot(net, self.start)
    end
    source = need.monitor(self)
  end
  if type(source) == "function" then
    self:add_function(need.column, source)
  else
    self:add(source)
  end
  if row == 0 then
    return nil
  end
  local reading = type(source) == "function" and { [need.column] = source(net) }
    or core.read_monitor(source --[[@as lectern.Monitor]])
  for name, value in pairs(reading) do
    self.columns[name][row] = value
  end
  self.observed = row
  return reading
end

---The whole rows so far.
---@return lectern.Frame
function Recorder:history()
  self.job:flush() -- as the run may have been interrupted
  local count = self.observers and self.observed or #self.columns.updates
  if not self.declares then
    return frame.of_columns(self.names, self.columns, count, { own = self.own })
  end
  local measure, column = self.measure, {}
  for row = 1, count do
    column[row] = measure
  end
  local names = lists.join(self.names, { frame.MEASURE })
  return frame.of_columns(
    names,
    lists.merge(self.columns, { [frame.MEASURE] = column }),
    count,
    { own = self.own }
  )
end

return Recorder
