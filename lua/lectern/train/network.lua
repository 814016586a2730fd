-- What Lua adds to networks and teachers: their state, and how they print.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local state = require("lectern.base.state")
local text = require("lectern.base.text")

local check, classes = core.check, core.classes
local network = {}

---@param activation lectern.Activation|lectern.OutputActivation|lectern.Activation[]
---@return string
local function activation_text(activation)
  if type(activation) == "string" then
    return activation
  elseif activation.polynomial then
    local coefficients = lists.map(activation.polynomial, function(c) return text.plain(c, 6) end)
    return ("polynomial {%s}"):format(table.concat(coefficients, ", "))
  end
  return table.concat(lists.map(activation, activation_text), " then ")
end

---@param net lectern.Network
---@return string
local function shape_of(net)
  local hidden = #net.layers > 2 and activation_text(net.activation) .. " hidden, " or ""
  return ("%s (%s%s output, %s%s, %s precision)"):format(
    table.concat(net.layers, "-"),
    hidden,
    activation_text(net.output),
    text.count(net:size(), "weight"),
    net.bias and "" or ", no biases",
    net.precision
  )
end

---@param net lectern.Network
---@return string
function classes.network.__tostring(net) return "network " .. shape_of(net) end

---@param teacher lectern.Teacher
---@return string kind the distribution's name, or "covariance", "mixture" or "manifold"
function network.kind_of_inputs(teacher)
  local inputs = teacher.inputs
  return type(inputs) == "string" and inputs or lists.keys(inputs --[[@as table]])[1]
end

local STRUCTURES = {
  covariance = "Gaussian inputs with a covariance",
  mixture = "inputs from a Gaussian mixture",
  manifold = "inputs on a hidden manifold",
}

---@param teacher lectern.Teacher
---@return string
function classes.teacher.__tostring(teacher)
  local noise = teacher.noise_sd > 0 and ", noise " .. text.plain(teacher.noise_sd, 6) or ""
  local labels = teacher.flip and (", labels with a share of %s wrong"):format(text.plain(teacher.flip, 6))
    or ""
  local kind = network.kind_of_inputs(teacher)
  return ("teacher %s, %s%s%s"):format(
    shape_of(teacher.network),
    STRUCTURES[kind] or kind .. " inputs",
    labels,
    noise
  )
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

local IN_VERSION_1 = lists.positions { "tanh", "logistic", "relu", "erf", "linear" }

---The earliest version of a network's or a model's file that can hold a network.
---@param net lectern.Network
---@return integer
local function file_version(net) return IN_VERSION_1[net.activation] and IN_VERSION_1[net.output] and 1 or 2 end

local NETWORK_SETTINGS = { "layers", "activation", "output", "bias", "precision" }

state.describe(classes.network, {
  fields = NETWORK_SETTINGS,
  file = { version = 2, version_for = file_version, key = "network" },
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
  fields = lists.join({ "flip" }, TEACHER_SETTINGS),
  new = function(fields)
    local options = network.options_in(fields, TEACHER_SETTINGS)
    options.flip = fields.flip
    options.network = state.build("network", fields.network)
    if type(options.inputs) == "table" and options.inputs.manifold then
      options.inputs.manifold = state.build("network", options.inputs.manifold)
    end
    return core.set_state(core.teacher(options), fields)
  end,
})

return network
