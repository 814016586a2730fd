-- A fitted model: a network with the scaler and the column names that it needs.
local core = require("lectern.core")
local dataset = require("lectern.data.dataset")
local lists = require("lectern.base.lists")
local network = require("lectern.train.network")
local public = require("lectern.base.public")
local scalers = require("lectern.data.scaler")
local state = require("lectern.base.state")
local text = require("lectern.base.text")

local check = core.check
local model, Model = {}, {}
model.class = public.class("model")

---@class lectern.Model
---@field _origin lectern.Origin
---@field _min number[] of each input, in training
---@field _max number[]

---@param fields table
---@return lectern.Model
function model.new(fields) return setmetatable(fields, model.class) end

---@param self lectern.Model
---@param data lectern.Dataset|number[][] a dataset, or rows of inputs
---@return number[][]
function Model.predict(self, data)
  local inputs
  if public.is(data, core.classes.dataset) then
    scalers.check_inputs(self.scaler, data, "model:predict")
    inputs = data:inputs()
  else
    inputs = core.rows(data, "model:predict: data", #self.input_names)
  end
  return scalers.predict(self.scaler, self.network, inputs):totable()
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
  local outputs = scalers.predict(self.scaler, self.network, data:inputs())
  return core.error(outputs, data:targets(), measure, "model:error")
end

Model.apply = public.on_demand("lectern.fit.apply")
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
  file = { version = 2, version_for = function(self) return network.file_version(self.network) end },
  get = function(self)
    local scaler = { method = self.scaler.method, offsets = self.scaler.offsets, scales = self.scaler.scales }
    return lists.merge(
      self,
      { origin = self._origin, least = self._min, greatest = self._max, scaler = scaler }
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
      _min = state.numbers_in(fields.least, "least", inputs),
      _max = state.numbers_in(fields.greatest, "greatest", inputs),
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
