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
    local offset, scale = column.mean, column.sd
    if method == "minmax" then
      offset, scale = column.min, column.max - column.min
    end
    offsets[i] = offset
    scales[i] = scale > 0 and scale or 1.0
  end
  return scaler.of(method, dataset.schema(data), offsets, scales)
end

---@param method string
---@param schema lectern.Schema
---@param offsets number[]
---@param scales number[]
---@return lectern.Scaler
function scaler.of(method, schema, offsets, scales)
  return setmetatable({
    method = method,
    inputs = #schema.input_names,
    offsets = offsets,
    scales = scales,
    _names = lists.join(schema.input_names, schema.target_names),
  }, scaler.class)
end

---@param self lectern.Scaler
---@param inputs lectern.Array
---@param inverse? boolean
---@return lectern.Array
function scaler.scale_inputs(self, inputs, inverse)
  return core.scale(inputs, { offsets = self.offsets, scales = self.scales, skipped = 0, inverse = inverse })
end

---@param self lectern.Scaler
---@param targets lectern.Array
---@param inverse? boolean
---@return lectern.Array
function scaler.scale_targets(self, targets, inverse)
  return core.scale(
    targets,
    { offsets = self.offsets, scales = self.scales, skipped = self.inputs, inverse = inverse }
  )
end

---@class lectern.Scaler
---@field _names string[] of the columns that it was fitted on

---Refuses data with the wrong number of inputs, or whose names show that columns have changed places.
---@param known string[] the names of the inputs and the targets that something was fitted on
---@param inputs integer how many of them are inputs
---@param data lectern.Dataset
---@param who string
function scaler.check_inputs(known, inputs, data, who)
  local places = lists.positions(known)
  local names = data.input_names
  local all_known = #lists.filter(names, function(name) return places[name] end) == #names
  for i, name in ipairs(names) do
    local place = places[name] or i
    -- Among unknown names, that of one of our targets may be a coincidence.
    local moved = place ~= i and (all_known or place <= inputs)
    if moved or #names ~= inputs then
      local fitted = text.list(table.move(known, 1, inputs, 1, {}))
      check.fail(
        ("%s: the data's inputs are %s, but it was fitted on %s"):format(who, text.list(names), fitted)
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
  scaler.check_inputs(self._names, self.inputs, data, who)
  return core.with_arrays(
    data,
    scaler.scale_inputs(self, data:inputs(), inverse),
    scaler.scale_targets(self, data:targets(), inverse)
  )
end

---@param self lectern.Scaler
---@param data lectern.Dataset|number[][] a dataset, or rows of inputs
---@return lectern.Dataset|number[][]
function Scaler.apply(self, data)
  if public.is(data, core.classes.dataset) then
    return scale_dataset(self, data, false, "scaler:apply")
  end
  return scaler.scale_inputs(self, core.rows(data, "scaler:apply: data", self.inputs)):totable()
end

---@param self lectern.Scaler
---@param data lectern.Dataset|number[][] a dataset, or rows of outputs
---@return lectern.Dataset|number[][]
function Scaler.invert(self, data)
  if public.is(data, core.classes.dataset) then
    return scale_dataset(self, data, true, "scaler:invert")
  end
  local outputs = core.rows(data, "scaler:invert: data", #self.scales - self.inputs)
  return scaler.scale_targets(self, outputs, true):totable()
end

---@param self lectern.Scaler
---@return string
function scaler.class.__tostring(self)
  return ("%s scaler for %s"):format(self.method, text.count(#self.scales, "column"))
end

public.methods(scaler.class, Scaler)

return scaler
