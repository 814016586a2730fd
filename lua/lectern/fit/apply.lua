-- model:apply: a file's rows, with the model's predictions beside them.
local Table = require("lectern.data.read.table")
local core = require("lectern.core")
local encode = require("lectern.data.encode")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local scaler = require("lectern.data.scaler")
local terminal = require("lectern.base.terminal")
local text = require("lectern.base.text")

local check = core.check

---The file's column for each of the model's: by name where both have names, and else in the order
---of the file that the model was fitted on.
---@param self lectern.Model
---@param file lectern.Table
---@return lectern.Column[]
local function match_columns(self, file)
  local origin = self._origin
  local filled = lists.filter(
    file.columns,
    function(column)
      return column.kind ~= "row names" and (column.kind ~= "empty" or column.number <= #origin.inputs)
    end
  )
  local places = lists.positions(lists.sorted(origin.inputs, function(source) return source.number end))
  return lists.map(origin.inputs, function(source)
    if origin.named and file.named then
      return file:column(source.name, "predict: the model's inputs")
    elseif #filled == #origin.inputs then
      return filled[places[source]]
    elseif #file.columns ~= origin.columns and #filled ~= origin.columns then
      local message =
        "predict: with no names to go by, %s must have the model's %s, or all %d columns that it was fitted on; it has %d"
      check.fail(
        message:format(file.name, text.count(#origin.inputs, "input"), origin.columns, #file.columns)
      )
    end
    return file:column(source.number, "predict")
  end)
end

---@param self lectern.Model
---@param file lectern.Table
---@param data lectern.Dataset
---@param rows integer[] the file's row for each of the dataset's
local function report_extrapolation(self, file, data, rows)
  local outside, names = {}, {}
  for c, name in ipairs(self.input_names) do
    local min, max = self._min[c], self._max[c]
    local any_outside = false
    for i, value in ipairs(core.column(data:inputs(), c)) do
      if value < min or value > max then
        outside[rows[i]] = true
        any_outside = true
      end
    end
    if any_outside then
      table.insert(names, name)
    end
  end
  outside = lists.keys(outside)
  if outside[1] then
    local message = "%s: %s outside the training range in %s: %s"
    terminal.warn(
      message:format(
        file.name,
        text.count(#outside, "row is", "rows are"),
        text.list(names),
        text.list(outside)
      )
    )
  end
end

---Whether numbers may be names, such as 007 or 1.10, that would not survive as numbers.
---@param typed string[]
---@param numbers number[]
---@return boolean
local function are_labels(typed, numbers)
  local changed = false
  for row, field in pairs(typed) do
    if not field:find("^%d[%d.eE]*$") then
      return false
    end
    changed = changed or not numbers[row] or field ~= core.format_number(numbers[row])
  end
  return changed
end

---The file's own columns, as a frame would hold them.
---@param file lectern.Table
---@param measured table<string, integer> the names of those that are known to be quantities
---@return string[] names
---@return table<string, any[]> columns
local function file_columns(file, measured)
  local function is_wordy(column)
    return column.tallies.word or column.tallies.doubtful or column.kind == "row names"
  end
  local shown = lists.filter(
    file.columns,
    function(column) return column.kind ~= "empty" or column.name ~= "column" .. column.number end
  )
  local unsure = lists.filter(
    shown,
    function(column) return is_wordy(column) or not measured[column.name] end
  )
  local texts = file:texts_in(unsure)
  local places = lists.positions(unsure)
  local names, columns = {}, {}
  for i, column in ipairs(shown) do
    local typed = texts[places[column]]
    local numbers = file:numbers_in(column)
    names[i] = column.name
    if typed and (is_wordy(column) or (file.named and are_labels(typed, numbers))) then
      columns[column.name] = typed
    else
      columns[column.name] = numbers
    end
  end
  return names, columns
end

---@param self lectern.Model
---@param path string
---@param options? lectern.TableOptions
---@return lectern.Frame
return function(self, path, options)
  local file = Table.read(path, check.options(options or {}, "model:apply", Table.OPTIONS), "model:apply")
  if file.notes[1] and self._origin.named and not file.named then
    local message = "%s: %s, and found no header; give decimal if commas are decimal marks, or else skip"
    check.fail(message:format(file.name, file.notes[1]))
  end
  file:tell(file.notes)
  local used = match_columns(self, file)
  local features = encode.features(file, self._origin.inputs, used)
  -- A dataset needs a target, and any column will do.
  local data, incomplete = core.encode(lists.join(features, { features[1] }), #features, "model:apply")
  local skipped = lists.positions(incomplete)
  local rows = {}
  for row = 1, file.rows do
    if not skipped[row] then
      rows[#rows + 1] = row
    end
  end
  if incomplete[1] then
    local message = "%s: no prediction for %s, where an input is missing or of an unknown kind: %s"
    terminal.note(message:format(file.name, text.count(#incomplete, "row"), text.list(incomplete)))
  end
  local measured = lists.join(lists.map(used, function(column) return column.name end), self.target_names)
  local names, columns = file_columns(file, lists.positions(measured))

  local predictions = data and scaler.predict(self.scaler, self.network, data:inputs())
  for t, target in ipairs(self.target_names) do
    local name = "predicted_" .. target
    while columns[name] do
      name = name .. "_"
    end
    local column = {}
    if predictions then
      for i, value in ipairs(core.column(predictions, t)) do
        column[rows[i]] = value
      end
    end
    table.insert(names, name)
    columns[name] = column
  end
  if data then
    report_extrapolation(self, file, data, rows)
  end
  return frame.of_columns(names, columns, file.rows)
end
