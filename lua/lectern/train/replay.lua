-- stop.replay: what a stopping rule would have done in a run that is over.
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local rule_state = require("lectern.train.rule_state")
local stop = require("lectern.train.stop")

local check = core.check

---The measure that a history names, or else the given one, or else RMS, which no history names.
---@param history lectern.Frame
---@param errors string[] the names of its columns of errors
---@param given any
---@return string
local function measure_of(history, errors, given)
  local measures = lists.keys(core.measures)
  if given ~= nil then
    check.choice(given, "stop.replay: the measure", measures)
  end
  local named
  if history._columns[frame.MEASURE] and errors[1] then
    local column = history._columns[errors[1]] -- which has a gap in the row for a sweep's failed runs
    named =
      frame.measure_in(history, lists.filter(lists.range(1, #history), function(row) return column[row] end))
  end
  if named == "mixed" then
    check.fail("stop.replay: the history mixes measures of error; choose one run's rows with where")
  elseif named == nil then
    return given or "rms"
  end
  check.choice(named, "stop.replay: the history's " .. frame.MEASURE, measures)
  if given and given ~= named then
    check.fail(("stop.replay: the history's measure is %q, not %q"):format(named, given))
  end
  return named
end

---Refuses the rows of several runs, such as all that a sweep returned.
---@param history lectern.Frame
local function check_one_run(history)
  local times = history._columns.updates or history._columns.epoch or {}
  for row = 2, #history do
    local before, now = times[row - 1], times[row]
    if type(before) == "number" and type(now) == "number" and now < before then
      local message = "stop.replay: the history goes back in time at row %d; choose one run's rows with where"
      check.fail(message:format(row))
    end
  end
end

---Whether a row is the mark that a diverged run leaves, which its rule never saw.
---@param history lectern.Frame
---@param row integer
---@param errors string[] the names of columns that would then be NaN
---@return boolean
local function has_diverged(history, row, errors)
  for _, name in ipairs(errors) do
    local error = history._columns[name][row]
    if error == error then
      return false
    end
  end
  return errors[1] ~= nil
end

---@param rule lectern.Rule
---@param history lectern.Frame
---@param measure? lectern.Measure
---@return table chosen
---@return table last
---@return string ending
return function(rule, history, measure)
  if not public.is(history, frame.class) or #history == 0 then
    check.expected(history, "stop.replay: the history", "a frame with rows")
  end
  local errors = stop.error_columns(history._names)
  local rows =
    { names = history._names, columns = history._columns, measure = measure_of(history, errors, measure) }
  check_one_run(history)
  local application = rule_state.apply(rule, "stop.replay: the rule", rows)
  local last, ending = 0, nil
  while last < #history and not ending do
    last = last + 1
    if has_diverged(history, last, errors) then
      ending = "diverged"
    elseif application:consider(last) then
      ending = application.reason
    end
  end
  local kept = application.run._kept
  return history[kept and kept.row or last], history[last], ending or "finished"
end
