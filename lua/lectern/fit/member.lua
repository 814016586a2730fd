-- One of the networks whose predictions a model mixes, with the encoding of its inputs and outputs.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local state = require("lectern.base.state")

local check = core.check
local member = {}

---@class lectern.ColumnEncoding src/core/columns.h says what these do
---@field input integer
---@field fill? number
---@field softness? number
---@field mean? number
---@field scale? number
---@field knots? lectern.Array
---@field flags? boolean

---@class lectern.Member
---@field columns? lectern.ColumnEncoding[]
---@field mixing? lectern.Array a matrix that multiplies the encoded inputs, before they are clipped
---@field clip? number
---@field network? lectern.Network without one, the predictions are the offsets
---@field bounds? number[] the least and the greatest output that it may give
---@field offsets number[] the predictions are these plus `scales` times the outputs
---@field scales number[]
---@field logarithmic? boolean or e to that power
---@field weight? number its share in a model

local BLOCK_NUMBERS = 1 << 18

---A network's inputs for a table.
---@param self lectern.Member
---@param inputs lectern.Array
---@param single boolean whether in single precision
---@param centres? lectern.Array
---@return lectern.Array
function member.features(self, inputs, single, centres)
  local columns = assert(self.columns)
  if self.mixing then
    inputs = core.features(inputs, { columns = columns }):dot(self.mixing)
    columns = lists.map(lists.range(1, select(2, inputs:shape())), function(c) return { input = c } end)
  end
  return core.features(inputs, { columns = columns, clip = self.clip, single = single, centres = centres })
end

---@param outputs lectern.Array
---@param bounds? number[]
---@return lectern.Array
local function within(outputs, bounds)
  if not bounds or (outputs:min() >= bounds[1] and outputs:max() <= bounds[2]) then
    return outputs
  end
  return outputs:map(function(output) return math.min(math.max(output, bounds[1]), bounds[2]) end)
end

---@param self lectern.Member
---@param inputs lectern.Array
---@return lectern.Array
function member.predict(self, inputs)
  local rows, width = inputs:shape()
  local net = self.network
  if not net then
    return core
      .stack_columns({ {} }, rows, "row")
      :map(function() return 1 end)
      :dot(core.array { self.offsets })
  end
  local blocks, at_once = {}, math.max(BLOCK_NUMBERS // net.layers[1], 64)
  for first = 0, rows - 1, at_once do
    local block = core.reshape(inputs, first * width, math.min(at_once, rows - first), width)
    local outputs = core.array(core.predict(net, member.features(self, block, net.precision == "single")))
    table.insert(blocks, within(outputs, self.bounds))
  end
  local predictions = core.stack_rows(blocks) * self.scales + self.offsets
  return self.logarithmic and predictions:map(math.exp) or predictions
end

---@param fields any
---@param inputs integer
---@return lectern.ColumnEncoding
local function column_in(fields, inputs)
  state.table_in(fields, "a column")
  local knots = fields.knots
    and state.numbers_in(fields.knots, "knots", #check.list(lists.plain(fields.knots), "knots", "a list"))
  for k = 2, knots and #knots or 0 do
    check.number(knots[k] - knots[k - 1], "each step between knots", "positive")
  end
  return {
    input = check.count(fields.input, "a column's input", 1, inputs),
    fill = check.number(fields.fill, "fill"),
    softness = fields.softness and check.number(fields.softness, "softness", "positive"),
    mean = check.number(fields.mean, "mean"),
    scale = check.number(fields.scale, "scale", "positive"),
    knots = knots and core.array(knots),
    flags = fields.flags and check.boolean(fields.flags, "flags") or nil,
  }
end

---A member from the fields of a file.
---@param fields any
---@param inputs integer
---@param outputs integer
---@return lectern.Member
function member.from_fields(fields, inputs, outputs)
  local self = {
    weight = check.number(state.table_in(fields, "a member").weight, "weight", "not negative"),
    offsets = state.numbers_in(fields.offsets, "offsets", outputs),
    scales = state.numbers_in(fields.scales, "scales", outputs, "positive"),
  }
  if fields.network == nil then
    return self
  end
  self.network = state.build("network", fields.network)
  self.columns = lists.map(
    check.list(fields.columns, "columns", "a list"),
    function(column) return column_in(column, inputs) end
  )
  self.clip = fields.clip and check.number(fields.clip, "clip", "positive")
  self.bounds = fields.bounds and state.numbers_in(fields.bounds, "bounds", 2)
  self.logarithmic = fields.logarithmic and check.boolean(fields.logarithmic, "logarithmic") or nil
  local width, layers = 0, self.network.layers
  for _, column in ipairs(self.columns) do
    width = width + (column.knots and #column.knots or 1) + (column.flags and 1 or 0)
  end
  if fields.mixing then
    self.mixing = core.rows(state.table_in(fields.mixing, "mixing", width), "mixing", layers[1])
  else
    check.count(layers[1], "the number of a network's inputs", width, width)
  end
  check.count(layers[#layers], "the number of a network's outputs", outputs, outputs)
  return self
end

return member
