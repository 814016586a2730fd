-- Values as bytes: a letter for the type, and then the value. doc/formats.md lists the letters.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local state = require("lectern.base.state")

local values = {}

local pack, unpack = string.pack, string.unpack

---@type fun(pieces: string[], value: any) for a value that core.pack_plain does not take
local add_object

---@param pieces string[]
---@param list any[]
---@param count integer
local function add_list(pieces, list, count)
  local place = 1
  while place <= count do
    pieces[#pieces + 1], place = core.pack_plain(list, place, count)
    if place <= count then
      add_object(pieces, list[place])
      place = place + 1
    end
  end
end

---Its list, and then its other keys in order and their values.
---@param pieces string[]
---@param fields table
local function add_table(pieces, fields)
  local length, keys = #fields, {}
  for key in pairs(fields) do
    if math.type(key) ~= "integer" or key < 1 or key > length then
      table.insert(keys, key)
    end
  end
  keys = lists.sorted(keys)
  table.insert(pieces, pack("<c1jj", "T", length, #keys))
  add_list(pieces, fields, length)
  add_list(pieces, keys, #keys)
  add_list(pieces, lists.map(keys, function(key) return fields[key] end), #keys)
end

function add_object(pieces, value)
  if public.is(value, core.classes.array) then
    local rows, columns = value:shape()
    table.insert(pieces, pack("<c1jj", "a", rows, columns or 0))
    table.insert(pieces, core.array_bytes(value))
  elseif state.description_of(value) then
    table.insert(pieces, pack("<c1z", "o", getmetatable(value).__name))
    add_table(pieces, (state.of(value)))
  else
    add_table(pieces, value)
  end
end

---@param list any[]
---@param count integer
---@return string
function values.pack_list(list, count)
  local pieces = {}
  add_list(pieces, list, count)
  return table.concat(pieces)
end

---@param value any nil, a boolean, a number, a string, an array, an object with a state, or a table of these
---@return string
function values.pack(value) return values.pack_list({ value }, 1) end

---A network as version 1 of the store has it: unit by unit, the weights and then the bias.
---@param bytes string
---@param at integer
---@return lectern.Network
---@return integer after
local function unpack_first_network(bytes, at)
  local sizes, activation, output, precision, bias, numbers, after = unpack("<zzzzBs8", bytes, at)
  local fields = {
    layers = {},
    activation = activation,
    output = output,
    precision = precision,
    bias = bias == 1,
    parameters = {},
  }
  for size in sizes:gmatch("%d+") do
    table.insert(fields.layers, tonumber(size))
  end
  local all, done = core.array_from_bytes(numbers, 1, #numbers // 8, "<f8", "store"), 0
  for l = 1, #fields.layers - 1 do
    local inputs, units = fields.layers[l], fields.layers[l + 1]
    local by_input = core.reshape(all, done, units, inputs + bias):transpose()
    fields.parameters[l] =
      { weights = core.reshape(by_input, 0, inputs, units):transpose(), biases = by_input[inputs + 1] }
    done = done + units * (inputs + bias)
  end
  return state.build("network", fields), after
end

---For each letter that core.unpack_plain does not take, what gives the value at a position and the position after it.
---@type table<string, fun(bytes: string, at: integer): any, integer>
local READERS = {
  n = unpack_first_network,
  a = function(bytes, at)
    local rows, columns, start = unpack("<jj", bytes, at)
    local count = rows * math.max(columns, 1)
    local numbers = core.array_from_bytes(bytes, start, count, "<f8", "store")
    return columns == 0 and numbers or core.reshape(numbers, 0, rows, columns), start + 8 * count
  end,
  o = function(bytes, at)
    local kind, start = unpack("z", bytes, at)
    local fields, after = values.unpack(bytes, start, 1)
    return state.build(kind, fields[1]), after
  end,
  T = function(bytes, at)
    local length, count, start = unpack("<jj", bytes, at)
    local fields, keys, others
    fields, at = values.unpack(bytes, start, length)
    keys, at = values.unpack(bytes, at, count)
    others, at = values.unpack(bytes, at, count)
    for i, key in ipairs(keys) do
      fields[key] = others[i]
    end
    return fields, at
  end,
}

---@param bytes string
---@param at integer
---@param count integer
---@return any[] list
---@return integer after
function values.unpack(bytes, at, count)
  local list, place = {}, 1
  while place <= count do
    at, place = core.unpack_plain(list, place, count, bytes, at)
    if place <= count then
      list[place], at = READERS[bytes:sub(at, at)](bytes, at + 1)
      place = place + 1
    end
  end
  return list, at
end

return values
