-- A fitted model: a network with the scaler and the column names that it needs.
local core = require("lectern.core")
local dataset = require("lectern.dataset")
local frame = require("lectern.frame")
local lists = require("lectern.lists")
local public = require("lectern.public")
local terminal = require("lectern.terminal")
local text = require("lectern.text")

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

---Makes sure that a dataset's columns are the model's, in the model's order.
---@param self lectern.Model
---@param data lectern.Dataset
---@param who string
local function check_columns(self, data, who)
  local ours, theirs = lists.positions(self.input_names), data.input_names
  for i, name in ipairs(theirs) do
    if #theirs ~= #self.input_names or ours[name] and ours[name] ~= i then
      check.fail(
        ("%s: the data's inputs are %s, and the model's are %s"):format(
          who,
          text.list(theirs),
          text.list(self.input_names)
        )
      )
    end
  end
end

---@param self lectern.Model
---@param data any a dataset, or rows of inputs
---@return number[][]
function Model.predict(self, data)
  local scaler, scaled = self.scaler, nil
  if public.is(data, core.classes.dataset) then
    check_columns(self, data, "model:predict")
    local offsets, scales =
      table.move(scaler.offsets, 1, scaler.inputs, 1, {}), table.move(scaler.scales, 1, scaler.inputs, 1, {})
    for c = scaler.inputs + 1, scaler.inputs + #data.target_names do
      offsets[c], scales[c] = 0, 1
    end
    scaled = core.scale(data, offsets, scales, false)
  end
  return scaler:invert(self.network:predict(scaled or scaler:apply(data)))
end

---@param self lectern.Model
---@param x number[]
---@return number[]
function Model.forward(self, x) return Model.predict(self, { x })[1] end

---@param self lectern.Model
---@param data lectern.Dataset
---@param measure? "rms"|"mse"|"mae"
---@return number
function Model.error(self, data, measure)
  measure = check.choice(measure or "rms", "model:error: the measure", { "rms", "mse", "mae" })
  if #dataset.check(data, "model:error: the data").target_names ~= #self.target_names then
    check.fail(("model:error: the model predicts %s"):format(text.count(#self.target_names, "target")))
  end
  local total = 0
  for row, outputs in ipairs(Model.predict(self, data)) do
    local _, targets = data:row(row)
    for t, output in ipairs(outputs) do
      total = total + math.abs(output - targets[t]) ^ (measure == "mae" and 1 or 2)
    end
  end
  total = total / #data / #self.target_names
  return measure == "rms" and math.sqrt(total) or total
end

---The file's column for each of the model's: by name where both have names, and else by place.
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
  return lists.map(origin.inputs, function(source, i)
    if origin.named and file.named then
      return file:column(source.name, "predict: the model's inputs")
    elseif #filled == #origin.inputs then
      return filled[i]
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
    for i, value in ipairs(data:column(c)) do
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

---The file's own columns, as a frame would hold them.
---@param file lectern.Table
---@return string[] names
---@return table<string, any[]> columns
local function echo(file)
  local names, columns = {}, {}
  local shown = lists.filter(
    file.columns,
    function(column) return column.kind ~= "empty" or column.name ~= "column" .. column.number end
  )
  local wordy = lists.filter(
    shown,
    function(column) return column.tallies.word or column.tallies.doubtful or column.kind == "row names" end
  )
  local texts, places = file:texts_in(wordy), lists.positions(wordy)
  for i, column in ipairs(shown) do
    names[i], columns[column.name] = column.name, texts[places[column]] or file:numbers_in(column)
  end
  return names, columns
end

---@param self lectern.Model
---@param path string
---@param options? lectern.TableOptions
---@return lectern.Frame
function Model.apply(self, path, options)
  local Table = require("lectern.read.table")
  local file = Table.read(path, check.options(options or {}, "model:apply", Table.OPTIONS), "model:apply")
  local sources = require("lectern.read").expand(file, self._origin.inputs, match_columns(self, file))
  local data, incomplete = file:dataset(lists.join(sources, { sources[1] }), #sources)
  local skipped, rows = lists.positions(incomplete), {}
  for row = 1, file.rows do
    rows[#rows + 1] = not skipped[row] and row or nil
  end
  if incomplete[1] then
    local message = "%s: no prediction for %s, where an input is missing or of an unknown kind: %s"
    terminal.note(message:format(file.name, text.count(#incomplete, "row"), text.list(incomplete)))
  end
  local names, columns = echo(file)
  local predictions = data and Model.predict(self, core.set_names(data, self.input_names)) or {}
  for t, target in ipairs(self.target_names) do
    local name, column = "predicted_" .. target, {}
    while columns[name] do
      name = name .. "_"
    end
    for i, outputs in ipairs(predictions) do
      column[rows[i]] = outputs[t]
    end
    names[#names + 1], columns[name] = name, column
  end
  if data then
    report_extrapolation(self, file, data, rows)
  end
  return frame.of_columns(names, columns, file.rows)
end

Model.save = public.on_demand("lectern.storage", "save")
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

return model
