-- Scalers: (value - offset) / scale for each column, fitted on one dataset and applied to any.
local core = require("lectern.core")
local dataset = require("lectern.data.dataset")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local text = require("lectern.base.text")

local check = core.check
local scaler, Scaler = {}, {}
scaler.class = public.class("scaler")

---@param data lectern.Dataset
---@param method? "minmax"|"standard"
---@return lectern.Scaler
function scaler.new(data, method)
  dataset.check(data, "scaler: the data")
  method = check.choice(method or "minmax", "scaler: the method", { "minmax", "standard" })
  local offsets, scales = {}, {}
  for i, column in ipairs(core.summarize_columns(data)) do
    local scale = method == "minmax" and column.max - column.min or column.sd
    offsets[i] = method == "minmax" and column.min or column.mean
    scales[i] = scale > 0 and scale or 1.0
  end
  local fields = { method = method, inputs = #data.input_names, offsets = offsets, scales = scales }
  fields._names = lists.join(data.input_names, data.target_names)

  return setmetatable(fields, scaler.class)
end

---Scales rows that hold the `count` columns after the first `skipped`.
---@param self lectern.Scaler
---@param rows number[][]
---@param skipped integer
---@param count integer
---@param inverse boolean
---@param who string
---@return number[][]
local function scale_rows(self, rows, skipped, count, inverse, who)
  local scaled, what = {}, who .. ": a value"
  for r, row in ipairs(check.list(rows, who .. ": the argument", "a dataset or a list of rows")) do
    row = type(row) == "number" and { row } or row
    if type(row) ~= "table" or #row ~= count then
      check.expected(row, ("%s: row %d"):format(who, r), "a list of " .. text.count(count, "number"))
    end
    scaled[r] = {}
    for c = 1, count do
      local value, offset, scale =
        check.number(row[c], what), self.offsets[skipped + c], self.scales[skipped + c]
      scaled[r][c] = inverse and value * scale + offset or (value - offset) / scale
    end
  end
  return scaled
end

---@class lectern.Scaler
---@field _names string[] of the columns that it was fitted on

---Refuses data whose inputs, to judge by their names, are the scaler's columns in other places.
---@param self lectern.Scaler
---@param data lectern.Dataset
---@param who string
function scaler.check_inputs(self, data, who)
  local ours, theirs = lists.positions(self._names), data.input_names
  local all_ours = not lists.filter(theirs, function(name) return not ours[name] end)[1]
  for i, name in ipairs(theirs) do
    local place = ours[name] or i
    if #theirs ~= self.inputs or place ~= i and (all_ours or place <= self.inputs) then
      local fitted = text.list(table.move(self._names, 1, self.inputs, 1, {}))
      check.fail(
        ("%s: the data's inputs are %s, but it was fitted on %s"):format(who, text.list(theirs), fitted)
      )
    end
  end
end

---@param self lectern.Scaler
---@param data lectern.Dataset
---@param inverse boolean
---@param who string
---@return lectern.Dataset
local function scale_dataset(self, data, inverse, who)
  local inputs, targets = #data.input_names, #data.target_names
  if inputs ~= self.inputs or inputs + targets ~= #self.scales then
    local message = "%s: the data has %d inputs and %d targets, but the scaler was fitted on %d and %d"
    check.fail(message:format(who, inputs, targets, self.inputs, #self.scales - self.inputs))
  end
  scaler.check_inputs(self, data, who)
  return core.scale(data, self.offsets, self.scales, inverse)
end

---@param self lectern.Scaler
---@param data any a dataset, or rows of inputs
---@return any
function Scaler.apply(self, data)
  if public.is(data, core.classes.dataset) then
    return scale_dataset(self, data, false, "scaler:apply")
  end
  return scale_rows(self, data, 0, self.inputs, false, "scaler:apply")
end

---@param self lectern.Scaler
---@param data any a dataset, or rows of outputs
---@return any
function Scaler.invert(self, data)
  if public.is(data, core.classes.dataset) then
    return scale_dataset(self, data, true, "scaler:invert")
  end
  return scale_rows(self, data, self.inputs, #self.scales - self.inputs, true, "scaler:invert")
end

---@param self lectern.Scaler
---@return string
function scaler.class.__tostring(self)
  return ("%s scaler for %s"):format(self.method, text.count(#self.scales, "column"))
end

public.methods(scaler.class, Scaler)

return scaler
