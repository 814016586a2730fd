-- What Lua adds to networks and teachers: their state, and how they print.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local state = require("lectern.base.state")
local text = require("lectern.base.text")

local check, classes = core.check, core.classes
local network = {}

---@param net lectern.Network
---@return string
local function shape_of(net)
  local hidden = #net.layers > 2 and net.activation .. " hidden, " or ""
  return ("%s (%s%s output, %s%s, %s precision)"):format(
    table.concat(net.layers, "-"),
    hidden,
    net.output,
    text.count(net:size(), "weight"),
    net.bias and "" or ", no biases",
    net.precision
  )
end

---@param net lectern.Network
---@return string
function classes.network.__tostring(net) return "network " .. shape_of(net) end

---@param teacher lectern.Teacher
---@return string
function classes.teacher.__tostring(teacher)
  local noise = teacher.noise_sd > 0 and ", noise " .. text.plain(teacher.noise_sd, 6) or ""
  return ("teacher %s, %s inputs%s"):format(shape_of(teacher.network), teacher.inputs, noise)
end

---@param value any an array, or a list from a file
---@param what string
---@param rows integer
---@param columns? integer
---@return lectern.Array
function network.array_in(value, what, rows, columns)
  if public.is(state.table_in(value, what, rows), classes.array) then
    return value
  end
  local restore_numbers = require("lectern.base.json").restore_numbers
  if not columns then
    restore_numbers(value, what)
    return core.array(value)
  end
  for unit = 1, rows do
    restore_numbers(state.table_in(value[unit], "a unit's weights", columns), what)
  end
  return core.array(value)
end

---Checks a list of {weights, biases} against a network's shape, and makes arrays of them. It comes before
---the network is made, so that a small file cannot ask for much memory.
---@param layers any
---@param shape { layers: integer[], bias: boolean }
---@param what string
---@return { weights: lectern.Array, biases: lectern.Array? }[]
function network.parameters_in(layers, shape, what)
  local sizes = check.list(shape.layers, "layers", "a list of sizes")
  local parameters = {}
  for l = 1, #state.table_in(layers, what, #sizes - 1) do
    local inputs, units = check.count(sizes[l], "each of layers"), check.count(sizes[l + 1], "each of layers")
    local layer = state.table_in(layers[l], "a layer")
    parameters[l] = { weights = network.array_in(layer.weights, "a layer's weights", units, inputs) }
    if shape.bias then
      parameters[l].biases = network.array_in(layer.biases, "a layer's biases", units)
    end
  end
  return parameters
end

---The options for a constructor, all of which a state must have. It draws nothing from the root stream.
---@param fields table<string, any>
---@param names string[]
---@return table<string, any>
function network.options_in(fields, names)
  local options = { seed = 0 }
  for _, name in ipairs(names) do
    if fields[name] == nil then
      check.fail(name .. " is missing")
    end
    options[name] = fields[name]
  end
  return options
end

local NETWORK_SETTINGS = { "layers", "activation", "output", "bias", "precision" }

state.describe(classes.network, {
  fields = NETWORK_SETTINGS,
  file = { version = 1, key = "network" },
  new = function(fields)
    check.boolean(fields.bias, "bias")
    local parameters = network.parameters_in(fields.parameters, fields, "parameters")
    local net =
      core.network(lists.merge(network.options_in(fields, NETWORK_SETTINGS), { init = { uniform = 0 } }))
    return core.set_state(net, { parameters = parameters })
  end,
})

local TEACHER_SETTINGS = { "inputs", "noise_sd", "network" }

state.describe(classes.teacher, {
  fields = TEACHER_SETTINGS,
  new = function(fields)
    local options = network.options_in(fields, TEACHER_SETTINGS)
    options.network = state.build("network", fields.network)
    return core.set_state(core.teacher(options), fields)
  end,
})

return network
