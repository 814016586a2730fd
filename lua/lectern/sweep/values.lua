-- Numbers, strings, booleans, networks and nil as bytes: a letter for the type, and then the value.
local core = require("lectern.core")

local values = {}

---@param value any
---@return string
function values.pack(value)
  if type(value) == "number" then
    return math.type(value) == "float" and ("<c1d"):pack("d", value) or ("<c1j"):pack("j", value)
  elseif type(value) == "string" then
    return ("<c1s8"):pack("s", value)
  elseif type(value) ~= "userdata" then
    return value == nil and "-" or value and "t" or "f"
  end
  local layers = table.concat(value.layers, " ")
  local weights = core.pack_weights(value)
  return ("<c1zzzzBs8"):pack(
    "n",
    layers,
    value.activation,
    value.output,
    value.precision,
    value.bias and 1 or 0,
    weights
  )
end

---@param bytes string
---@param at integer
---@return lectern.Network
---@return integer
local function unpack_network(bytes, at)
  local sizes, activation, output, precision, bias, weights, after = ("<zzzzBs8"):unpack(bytes, at)
  local options = {
    layers = {},
    activation = activation,
    output = output,
    precision = precision,
    bias = bias == 1,
    seed = 0,
  }
  for size in sizes:gmatch("%d+") do
    table.insert(options.layers, tonumber(size))
  end
  local net = core.network(options)
  core.unpack_weights(net, weights)
  return net, after
end

local D, J, S, N, T, F = ("djsntf"):byte(1, -1)
local FORMATS, CONSTANTS = { [D] = "<d", [J] = "<j", [S] = "<s8" }, { [T] = true, [F] = false }
local byte, unpack = string.byte, string.unpack

---@param bytes string
---@param at integer
---@param count integer
---@return any[] list
---@return integer after
function values.unpack(bytes, at, count)
  local list = {}
  for i = 1, count do
    local tag = byte(bytes, at)
    if FORMATS[tag] then
      list[i], at = unpack(FORMATS[tag], bytes, at + 1)
    elseif tag == N then
      list[i], at = unpack_network(bytes, at + 1)
    else
      list[i], at = CONSTANTS[tag], at + 1
    end
  end
  return list, at
end

return values
