-- A fitted model: networks whose predictions are mixed, and what it must know of the table's columns.
local answers = require("lectern.fit.answers")
local core = require("lectern.core")
local dataset = require("lectern.data.dataset")
local lists = require("lectern.base.lists")
local members = require("lectern.fit.member")
local mixture = require("lectern.fit.mixture")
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
---@field _members lectern.Member[]
---@field _sharpness? number
---@field _not_negative? boolean
---@field _method? string of the scaler, if it has one network that only scales its columns
---@field _needs_every_input? boolean whether a row with a gap gets no prediction

---@param fields table
---@return lectern.Model
function model.new(fields)
  local only = fields._method and fields._members[1]
  if only then
    local function of_columns(name)
      return lists.map(only.columns, function(column) return column[name] end)
    end
    local offsets, scales =
      lists.join(of_columns("mean"), only.offsets), lists.join(of_columns("scale"), only.scales)
    fields.network, fields.scaler = only.network, scalers.of(fields._method, fields, offsets, scales)
  end
  return setmetatable(fields, model.class)
end

---@param self lectern.Model
---@param data lectern.Dataset
---@param who string
---@return lectern.Array
local function outputs_for(self, data, who)
  scalers.check_inputs(lists.join(self.input_names, self.target_names), #self.input_names, data, who)
  return answers.of(self, data:inputs())
end

---@param self lectern.Model
---@param data lectern.Dataset|number[][] a dataset, or rows of inputs
---@return number[][]
function Model.predict(self, data)
  if public.is(data, core.classes.dataset) then
    return outputs_for(self, data --[[@as lectern.Dataset]], "model:predict"):totable()
  end
  return answers.of(self, core.rows(data, "model:predict: data", #self.input_names)):totable()
end

---@param self lectern.Model
---@param x number[]
---@return number[]
function Model.forward(self, x) return Model.predict(self, { x })[1] end

---A dataset's classes, with a column for each of the model's. It has them so, or else as their numbers.
---@param self lectern.Model
---@param data lectern.Dataset
---@return lectern.Array
local function wanted_classes(self, data)
  local classes = assert(self.classes)
  if #data.target_names == #classes then
    return data:targets()
  end
  local encode = require("lectern.data.encode")
  local words = lists.map(core.column(data:targets(), 1), function(value) return text.plain(value) end)
  local codes, unknown = encode.codes(words, #data, classes)
  if unknown[1] or data.target_names[2] then
    check.fail(
      ("model:error: the targets must be the classes %s, or have a column for each"):format(
        text.list(classes)
      )
    )
  end
  return core.spread({ { table = codes, column = 1, levels = #classes } }, "model:error")
end

---@param self lectern.Model
---@param data lectern.Dataset
---@param measure? lectern.Measure
---@return number
function Model.error(self, data, measure)
  dataset.check(data, "model:error: the data")
  if not self.classes and #data.target_names ~= #self.target_names then
    check.fail(("model:error: the model predicts %s"):format(text.count(#self.target_names, "target")))
  end
  local outputs = outputs_for(self, data, "model:error")
  if not self.classes then
    return core.error(outputs, data:targets(), measure, "model:error")
  elseif measure == "cross_entropy" then
    return mixture.log_loss(outputs, wanted_classes(self, data))
  end
  return core.error(
    outputs,
    wanted_classes(self, data),
    measure == nil and "misclassified" or measure,
    "model:error"
  )
end

Model.apply = public.on_demand("lectern.fit.apply")
Model.save = public.on_demand("lectern.base.saved", "save")
Model.plot = public.on_demand("lectern.fit.figures")

---@param self lectern.Model
---@return string
function model.class.__tostring(self)
  local networks = lists.filter(self._members, function(member) return member.network end)
  local means = self.network and ("a %s network"):format(table.concat(self.network.layers, "-"))
    or text.count(#networks, "network")
  local inputs = lists.map(self._origin.inputs, function(source) return source.name end)
  return ("model of %s from %s, by %s"):format(
    text.list(self.target_names),
    text.list(self.network and self.input_names or inputs),
    means
  )
end

public.methods(model.class, Model)

---The fields of version 2, from those of version 1: one network and its scaler.
---@param fields table
---@return table
local function from_version_1(fields)
  local net = state.build("network", fields.network)
  local inputs, outputs = net.layers[1], net.layers[#net.layers]
  local scaler = state.table_in(fields.scaler, "scaler")
  local offsets = state.numbers_in(scaler.offsets, "offsets", inputs + outputs)
  local scales = state.numbers_in(scaler.scales, "scales", inputs + outputs, "positive")
  local only = {
    weight = 1,
    network = net,
    columns = lists.map(
      lists.range(1, inputs),
      function(c) return { input = c, fill = offsets[c], mean = offsets[c], scale = scales[c] } end
    ),
    offsets = table.move(offsets, inputs + 1, #offsets, 1, {}),
    scales = table.move(scales, inputs + 1, #scales, 1, {}),
  }
  return lists.merge(
    fields,
    { members = { only }, method = check.string(scaler.method, "method"), needs_every_input = true }
  )
end

local PRIVATE = {
  origin = "_origin",
  least = "_min",
  greatest = "_max",
  members = "_members",
  sharpness = "_sharpness",
  not_negative = "_not_negative",
  method = "_method",
  needs_every_input = "_needs_every_input",
}

state.describe(model.class, {
  fields = {
    "input_names",
    "target_names",
    "classes",
    "origin",
    "least",
    "greatest",
    "method",
    "needs_every_input",
    "sharpness",
    "not_negative",
    "members",
  },
  file = { version = 2 },
  get = function(self)
    local fields = lists.merge(self)
    for name, private in pairs(PRIVATE) do
      fields[name] = self[private]
    end
    return fields
  end,
  new = function(fields)
    fields = fields.members == nil and from_version_1(fields) or fields
    local self = {
      input_names = state.strings_in(fields.input_names, "input_names"),
      target_names = state.strings_in(fields.target_names, "target_names", fields.classes and 1),
      classes = fields.classes and state.strings_in(fields.classes, "classes"),
      _sharpness = fields.classes and check.number(fields.sharpness, "sharpness", "positive"),
      _not_negative = fields.not_negative and check.boolean(fields.not_negative, "not_negative") or nil,
      _method = fields.method and check.string(fields.method, "method"),
      _needs_every_input = fields.needs_every_input
          and check.boolean(fields.needs_every_input, "needs_every_input")
        or nil,
    }
    local inputs, outputs, total = #self.input_names, #(self.classes or self.target_names), 0
    self._origin = dataset.origin_in(fields.origin, inputs)
    self._min, self._max =
      state.numbers_in(fields.least, "least", inputs), state.numbers_in(fields.greatest, "greatest", inputs)
    self._members = lists.map(check.list(fields.members, "members", "a list"), function(member)
      member = members.from_fields(member, inputs, outputs)
      total = total + member.weight
      return member
    end)
    check.number(total, "the sum of the weights", "positive")
    if self._method then
      check.count(#self._members, "the number of members with a scaler's method", 1, 1)
      check.count(#(self._members[1].columns or {}), "the number of its columns", inputs, inputs)
    end
    return model.new(self)
  end,
})

return model
