-- Which measure a column holds, and so which way is better.
--
-- A frame may declare one measure for all its columns, in the column frame.MEASURE. If it does not, a
-- column's name may say, as test_accuracy does. Any other column holds an RMS error.
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")

local check = core.check
local measures = {}

measures.NAMES = lists.keys(core.measures)

---The errors that monitors record. They are RMS errors, whatever the run measures.
local FROM_MONITOR = lists.positions(lists.map(core.error_columns, function(column) return column.name end))

---The last measure among the words of a name: "accuracy" for test_accuracy, or for test_accuracy_mean.
---@param name string
---@return string? measure
---@return string? set what stands before it, if nothing follows it
function measures.in_name(name)
  if not (core.measures[name] or name:find("_", 1, true)) then -- as with most names
    return nil, nil
  end
  local words = "_" .. name .. "_"
  local found, place = nil, 0
  for _, measure in ipairs(measures.NAMES) do
    local at = words:find(measure, 1, true) and words:match("^.*()_" .. measure .. "_")
    if at and at > place then
      found, place = measure, at
    end
  end
  if found and place + #found + 1 == #words then
    return found, words:sub(2, place - 1)
  end
  return found, nil
end

---@class lectern.MeasuredColumn a column of errors, or of accuracies
---@field name string
---@field set string what it was measured on: "test" for test_accuracy, and otherwise its name
---@field measure string
---@field facts lectern.MeasureFacts
---@field is_own? boolean whether a watched function fills it

---@param name string
---@param declared? string the measure that the frame declares
---@return lectern.MeasuredColumn
function measures.column(name, declared)
  local measure, set = declared, nil
  if FROM_MONITOR[name] then
    measure = "rms"
  elseif not declared then
    measure, set = measures.in_name(name)
  elseif name == "error" and core.measures[declared].is_share then
    measure = "mse" -- as the exact error of a committee machine is
  end
  measure = measure or "rms"
  return { name = name, set = set or name, measure = measure, facts = core.measures[measure] }
end

---The measure that a frame declares in the rows where a column has values, if it declares one.
---@param history lectern.Frame
---@param name string
---@param who string
---@return string?
function measures.declared(history, name, who)
  if not history._columns[frame.MEASURE] then
    return nil
  end
  local column = history._columns[name] -- which has a gap in the row for a sweep's failed runs
  local rows = lists.filter(lists.range(1, #history), function(row) return column[row] end)
  local declared = frame.measure_in(history, rows)
  if declared == "mixed" then
    check.fail(who .. ": the history mixes measures of error; choose one run's rows with where")
  end
  return declared
    and check.choice(declared, ("%s: the history's %s"):format(who, frame.MEASURE), measures.NAMES)
end

---The error that goes with a value for which higher is better: for an accuracy, the share misclassified.
---@param column lectern.MeasuredColumn
---@param value number
---@param who string
---@return number
function measures.shortfall(column, value, who)
  if value > 1 then
    local message = "%s: %s holds %s, which must be a share from 0 to 1, not %s"
    check.fail(message:format(who, column.name, column.measure, value))
  end
  return 1 - value
end

return measures
