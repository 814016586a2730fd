-- A fitted model: a network with the scaler and the column names that it needs.
local core = require("lectern.core")
local dataset = require("lectern.data.dataset")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local scalers = require("lectern.data.scaler")
local state = require("lectern.base.state")
local terminal = require("lectern.base.terminal")
local text = require("lectern.base.text")

local check = core.check
local model, Model = {}, {}
model.class = public.class("model")

---@class lectern.Model
---@field _origin lectern.Origin
---@field _least number[] of each input, in training
---@field _greatest number[]

---@param fields table
---@return lectern.Model
function model.new(fields) return setmetatable(fields, model.class) end

---@param self lectern.Model
---@param inputs lectern.Array
---@return lectern.Array
local function outputs_for(self, inputs)
  local scaled = core.predict(self.network, scalers.scale_inputs(self.scaler, inputs))
  return scalers.scale_targets(self.scaler, core.array(scaled), true)
end

---@param self lectern.Model
---@param data any a dataset, or rows of inputs
---@return number[][]
function Model.predict(self, data)
  if public.is(data, core.classes.dataset) then
    scalers.check_inputs(self.scaler, data, "model:predict")
    return outputs_for(self, data:inputs()):totable()
  end
  return outputs_for(self, core.rows(data, "model:predict: data", #self.input_names)):totable()
end

---@param self lectern.Model
---@param x number[]
---@return number[]
function Model.forward(self, x) return Model.predict(self, { x })[1] end

---@param self lectern.Model
---@param data lectern.Dataset
---@param measure? lectern.Measure
---@return number
function Model.error(self, data, measure)
  if #dataset.check(data, "model:error: the data").target_names ~= #self.target_names then
    check.fail(("model:error: the model predicts %s"):format(text.count(#self.target_names, "target")))
  end
  scalers.check_inputs(self.scaler, data, "model:error")
  return core.error(outputs_for(self, data:inputs()), data:targets(), measure, "model:error: the measure")
end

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
    local least, greatest, any = self._least[c], self._greatest[c], false
    for i, value in ipairs(core.column(data:inputs(), c)) do
      if value < least or value > greatest then
        outside[rows[i]], any = true, true
      end
    end
    names[#names + 1] = any and name or nil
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
---@param measured table<string, any> the names of those that are known to be quantities
---@return string[] names
---@return table<string, any[]> columns
local function echo(file, measured)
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
  local names, columns, texts, places = {}, {}, file:texts_in(unsure), lists.positions(unsure)
  for i, column in ipairs(shown) do
    local typed, numbers = texts[places[column]], file:numbers_in(column)
    local as_typed = is_wordy(column) or typed and file.named and are_labels(typed, numbers)
    names[i], columns[column.name] = column.name, as_typed and typed or numbers
  end
  return names, columns
end

---@param self lectern.Model
---@param path string
---@param options? lectern.TableOptions
---@return lectern.Frame
function Model.apply(self, path, options)
  local Table = require("lectern.data.read.table")
  local file = Table.read(path, check.options(options or {}, "model:apply", Table.OPTIONS), "model:apply")
  if file.notes[1] and self._origin.named and not file.named then
    local message = "%s: %s, and found no header; give decimal if commas are decimal marks, or else skip"
    check.fail(message:format(file.name, file.notes[1]))
  end
  file:tell(file.notes)
  local used = match_columns(self, file)
  local features = require("lectern.data.encode").features(file, self._origin.inputs, used)
  local data, incomplete = core.encode(lists.join(features, { features[1] }), #features, "model:apply") -- any target will do
  local skipped, rows = lists.positions(incomplete), {}
  for row = 1, file.rows do
    rows[#rows + 1] = not skipped[row] and row or nil
  end
  if incomplete[1] then
    local message = "%s: no prediction for %s, where an input is missing or of an unknown kind: %s"
    terminal.note(message:format(file.name, text.count(#incomplete, "row"), text.list(incomplete)))
  end
  local names, columns = echo(
    file,
    lists.positions(lists.join(lists.map(used, function(column) return column.name end), self.target_names))
  )

  local predictions = data and outputs_for(self, data:inputs())
  for t, target in ipairs(self.target_names) do
    local name, column = "predicted_" .. target, {}
    while columns[name] do
      name = name .. "_"
    end
    if predictions then
      for i, value in ipairs(core.column(predictions, t)) do
        column[rows[i]] = value
      end
    end
    names[#names + 1], columns[name] = name, column
  end
  if data then
    report_extrapolation(self, file, data, rows)
  end
  return frame.of_columns(names, columns, file.rows)
end

Model.save = public.on_demand("lectern.base.saved", "save")
Model.plot = public.on_demand("lectern.fit.report", "plot")

---@param self lectern.Model
---@return string
function model.class.__tostring(self)
  return ("model of %s from %s, by a %s network"):format(
    text.list(self.target_names),
    text.list(self.input_names),
    table.concat(self.network.layers, "-")
  )
end

public.methods(model.class, Model)

state.describe(model.class, {
  fields = { "input_names", "target_names", "origin", "least", "greatest", "scaler", "network" },
  file = { version = 1 },
  get = function(self)
    local scaler = { method = self.scaler.method, offsets = self.scaler.offsets, scales = self.scaler.scales }
    return lists.merge(
      self,
      { origin = self._origin, least = self._least, greatest = self._greatest, scaler = scaler }
    )
  end,
  new = function(fields)
    local net = state.build("network", fields.network)
    local inputs, outputs = net.layers[1], net.layers[#net.layers]
    local stored = state.table_in(fields.scaler, "scaler")
    local self = model.new {
      network = net,
      input_names = state.strings_in(fields.input_names, "input_names", inputs),
      target_names = state.strings_in(fields.target_names, "target_names", outputs),
      _origin = dataset.origin_in(fields.origin, inputs),
      _least = state.numbers_in(fields.least, "least", inputs),
      _greatest = state.numbers_in(fields.greatest, "greatest", inputs),
    }
    self.scaler = scalers.of(
      check.string(stored.method, "method"),
      { input_names = self.input_names, target_names = self.target_names },
      state.numbers_in(stored.offsets, "offsets", inputs + outputs),
      state.numbers_in(stored.scales, "scales", inputs + outputs, "positive")
    )
    return self
  end,
})

return model
