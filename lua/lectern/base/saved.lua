-- Networks, trainers and fitted models as JSON, exact to the bit. doc/formats.md describes it.
local core = require("lectern.core")
local json = require("dkjson")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local text = require("lectern.base.text")

local check, classes = core.check, core.classes
local storage = {}

local FORMAT, VERSION = "lectern", 1
local POSITION = "=I4I4I4I4i8" -- of a stream: its key, and a count
local NON_FINITE = { NaN = 0 / 0, Inf = math.huge, ["-Inf"] = -math.huge }

-- Writing

---@param value number
---@return string
local function number_text(value)
  local digits = core.format_number(value)
  return NON_FINITE[digits] and ('"%s"'):format(digits) or digits == "-0" and "-0.0" or digits
end

---JSON with every digit, where dkjson would keep fourteen. An object is a list of names and values
---under the key `fields`, which keeps them in order.
---@param value any
---@param indent string
---@return string
local function to_json(value, indent)
  if type(value) ~= "table" then
    return type(value) == "number" and number_text(value) or json.encode(value) --[[@as string]]
  elseif not value.fields and type(value[1]) ~= "table" then
    return "["
      .. table.concat(lists.map(value, function(element) return to_json(element, indent) end), ", ")
      .. "]"
  end
  local inner, items = indent .. " ", {}
  for _, item in ipairs(value.fields or value) do
    if not value.fields then
      items[#items + 1] = to_json(item, inner)
    elseif item[2] ~= nil then
      items[#items + 1] = ("%s: %s"):format(json.encode(item[1]), to_json(item[2], inner))
    end
  end
  return ("%s\n%s%s\n%s%s"):format(
    value.fields and "{" or "[",
    inner,
    table.concat(items, ",\n" .. inner),
    indent,
    value.fields and "}" or "]"
  )
end

---@param source table|userdata
---@param names string[]
---@param ... [string, any] further fields
---@return table
local function object(source, names, ...)
  return {
    fields = lists.join(lists.map(names, function(name) return { name, source[name] } end), { ... }),
  }
end

---Numbers packed as a network's parameters are, as a list of {weights, biases}.
---@param net lectern.Network
---@param packed string
---@return table[]
local function layers_of(net, packed)
  local layers, sizes, at = {}, net.layers, 1
  for l = 1, #sizes - 1 do
    local weights, biases = {}, net.bias and {} or nil
    for unit = 1, sizes[l + 1] do
      weights[unit] = {}
      for input = 1, sizes[l] do
        weights[unit][input], at = ("d"):unpack(packed, at)
      end
      if biases then
        biases[unit], at = ("d"):unpack(packed, at)
      end
    end
    layers[l] = object({ weights = weights, biases = biases }, { "weights", "biases" })
  end
  return layers
end

---@param net lectern.Network
---@return table
local function network_object(net)
  return object(
    net,
    { "layers", "activation", "output", "bias", "precision" },
    { "parameters", layers_of(net, core.pack_weights(net)) }
  )
end

---@param position string
---@return [string, any] key
---@return integer count
local function stream_fields(position)
  local a, b, c, d, count = POSITION:unpack(position)
  return { "key", { a, b, c, d } }, count
end

---@param data any a dataset or a teacher
---@return [string, table]
local function data_field(data)
  if public.is(data, classes.teacher) then
    local key, samples = stream_fields(classes.teacher.__state(data))
    return {
      "teacher",
      object(
        data,
        { "inputs", "noise_sd" },
        key,
        { "samples", samples },
        { "network", network_object(data.network) }
      ),
    }
  end
  local inputs, targets = {}, {}
  for row = 1, #data do
    inputs[row], targets[row] = data:row(row)
  end
  return {
    "dataset",
    object(data, { "input_names", "target_names" }, { "inputs", inputs }, { "targets", targets }),
  }
end

---The fields of a file for each kind of object.
---@type table<string, fun(value: any): table>
local WRITERS = {
  network = function(net) return object({}, {}, { "network", network_object(net) }) end,
  trainer = function(trainer)
    local position, velocity = classes.trainer.__state(trainer)
    return object(
      trainer,
      { "rate", "momentum", "weight_decay", "order", "updates" },
      (stream_fields(position)),
      { "network", network_object(trainer.network) },
      { "velocity", velocity and layers_of(trainer.network, velocity) },
      data_field(trainer.data)
    )
  end,
  model = function(model)
    local sources = lists.map(
      model._origin.inputs,
      function(source) return object(source, { "name", "number", "levels" }) end
    )
    return object(
      model,
      { "input_names", "target_names" },
      { "origin", object(model._origin, { "named", "columns" }, { "inputs", sources }) },
      { "least", model._least },
      { "greatest", model._greatest },
      { "scaler", object(model.scaler, { "method", "offsets", "scales" }) },
      { "network", network_object(model.network) }
    )
  end,
}

---@param value any a network, a trainer or a model
---@return string
function storage.encode(value)
  local kind = getmetatable(value).__name
  local heading = { { "format", FORMAT }, { "version", VERSION }, { "kind", kind } }
  return to_json({ fields = lists.join(heading, WRITERS[kind](value).fields) }, "") .. "\n"
end

---@param value any
---@param path string
function storage.save(value, path)
  if
    require("lectern.base.settings").tables_read[core.real_path(check.string(path, "save: the file name")) or false]
  then
    check.fail(("save: %s is a table that this script has read; choose another name"):format(path))
  end
  core.write_file(path, storage.encode(value))
end

-- Reading

---@param value any
---@param what string
---@param count? integer
---@return table
local function table_in(value, what, count)
  if type(value) ~= "table" or count and #value ~= count then
    check.expected(value, what, count and ("a list of %d"):format(count) or "an object")
  end
  return value
end

---@param value any
---@param what string
---@param count integer
---@param range? string
---@return number[]
local function numbers_in(value, what, count, range)
  local numbers = {}
  for i = 1, #table_in(value, what, count) do
    numbers[i] = check.number(value[i], "each of " .. what, range)
  end
  return numbers
end

---@param value any
---@param what string
---@param count? integer
---@return string[]
local function strings_in(value, what, count)
  local strings = {}
  for i = 1, #table_in(check.list(value, what, "a list of names"), what, count) do
    strings[i] = check.string(value[i], "each of " .. what)
  end
  return strings
end

---The inverse of `layers_of`. It takes no more memory than the file's own numbers do.
---@param layers any
---@param shape { layers: integer[], bias: boolean }
---@param what string
---@return string
local function packed_layers(layers, shape, what)
  local sizes, pieces = check.list(shape.layers, "layers", "a list of sizes"), {}
  local function add(value)
    pieces[#pieces + 1] = ("d"):pack(NON_FINITE[value] or check.number(value, "each number in " .. what))
  end
  for l = 1, #table_in(layers, what, #sizes - 1) do
    local inputs, units = check.count(sizes[l], "each of layers"), check.count(sizes[l + 1], "each of layers")
    local weights = table_in(table_in(layers[l], "a layer").weights, "a layer's weights", units)
    local biases = shape.bias and table_in(layers[l].biases, "a layer's biases", units)
    for unit = 1, units do
      for input = 1, #table_in(weights[unit], "a unit's weights", inputs) do
        add(weights[unit][input])
      end
      if biases then
        add(biases[unit])
      end
    end
  end
  return table.concat(pieces)
end

---@param fields any
---@return lectern.Network
local function network_from(fields)
  check.boolean(table_in(fields, "network").bias, "bias")
  local packed = packed_layers(fields.parameters, fields, "parameters")
  ---@type table<string, any>
  local options = { layers = fields.layers, bias = fields.bias, init = { uniform = 0 }, seed = 0 }
  for _, name in ipairs { "activation", "output", "precision" } do
    options[name] = check.string(fields[name], name)
  end
  local net = core.network(options)
  core.unpack_weights(net, packed)
  return net
end

---@param key any
---@param count any
---@return string
local function position_from(key, count)
  local words = {}
  for i = 1, #table_in(key, "key", 4) do
    words[i] = check.count(key[i], "each of key", 0, 0xFFFFFFFF)
  end
  return POSITION:pack(words[1], words[2], words[3], words[4], check.count(count, "a count", 0))
end

---@param fields table
---@return any data
local function data_from(fields)
  if fields.teacher == nil then
    return require("lectern.data.dataset").new(table_in(fields.dataset, "dataset"))
  end
  local stored = table_in(fields.teacher, "teacher")
  local teacher = core.teacher {
    network = network_from(stored.network),
    inputs = stored.inputs,
    noise_sd = stored.noise_sd,
    seed = 0,
  }
  classes.teacher.__restore(teacher, position_from(stored.key, stored.samples))
  return teacher
end

---@type table<string, fun(fields: table): any>
local READERS = {
  network = function(fields) return network_from(fields.network) end,
  trainer = function(fields)
    local options = { network = network_from(fields.network), data = data_from(fields), seed = 0 }
    for _, name in ipairs { "rate", "momentum", "weight_decay", "order" } do
      options[name] = fields[name] == nil and check.fail(name .. " is missing") or fields[name]
    end
    local trainer = core.trainer(options)
    local velocity = trainer.momentum > 0 and packed_layers(fields.velocity, options.network, "velocity")
    classes.trainer.__restore(trainer, position_from(fields.key, fields.updates), velocity)
    return trainer
  end,
  model = function(fields)
    local net, origin, stored =
      network_from(fields.network), table_in(fields.origin, "origin"), table_in(fields.scaler, "scaler")
    local inputs, outputs, width = net.layers[1], net.layers[#net.layers], 0
    local sources = lists.map(check.list(origin.inputs, "origin.inputs", "a list"), function(source)
      local levels = table_in(source, "an input's origin").levels and strings_in(source.levels, "levels")
      width = width + (levels and #levels or 1)
      return {
        name = check.string(source.name, "an input's name"),
        number = check.count(source.number, "an input's number"),
        levels = levels,
      }
    end)
    check.count(width, "the number of inputs in origin", inputs, inputs)
    local scaler = { method = check.string(stored.method, "method"), inputs = inputs }
    local input_names = strings_in(fields.input_names, "input_names", inputs)
    local target_names = strings_in(fields.target_names, "target_names", outputs)
    scaler._names = lists.join(input_names, target_names)
    scaler.offsets = numbers_in(stored.offsets, "offsets", inputs + outputs)
    scaler.scales = numbers_in(stored.scales, "scales", inputs + outputs, "positive")
    return require("lectern.fit.model").new {
      network = net,
      scaler = setmetatable(scaler, require("lectern.data.scaler").class),
      input_names = input_names,
      target_names = target_names,
      _origin = {
        named = check.boolean(origin.named, "named"),
        columns = check.count(origin.columns, "columns"),
        inputs = sources,
      },
      _least = numbers_in(fields.least, "least", inputs),
      _greatest = numbers_in(fields.greatest, "greatest", inputs),
    }
  end,
}

---@param source string
---@param name string the file's
---@return any
function storage.decode(source, name)
  local parsed, fields, after, problem = pcall(json.decode, source, 1, nil, nil)
  if not parsed and require("lectern.base.traceback").is_interrupt(fields) then
    error(fields, 0)
  end
  local whole = parsed and type(fields) == "table" and not source:find("%S", after)
  if not whole and source:find('^[^{]?[^{]?[^{]?%s*{%s*"format"%s*:%s*"lectern"') then
    check.fail(("%s is cut short or damaged: %s"):format(name, problem or "it is not one JSON object"))
  elseif not whole or fields.format ~= FORMAT then
    check.fail(("%s is not a network, trainer or model that Lectern saved"):format(name))
  elseif type(fields.version) == "number" and fields.version > VERSION then
    check.fail(
      ("%s is from a newer Lectern (format version %s, and this one reads %d)"):format(
        name,
        text.plain(fields.version),
        VERSION
      )
    )
  end
  local succeeded, result = pcall(function()
    check.count(fields.version, "version", 1, VERSION)
    return READERS[check.choice(fields.kind, "kind", lists.keys(READERS))](fields)
  end)
  if not succeeded and require("lectern.base.traceback").is_interrupt(result) then
    error(result, 0)
  end
  return succeeded and result
    or check.fail(("%s is damaged: %s"):format(name, (result:gsub("^[^\n]-:%d+: ", ""))))
end

---@param path string
---@return any
function storage.load(path)
  return storage.decode(
    require("lectern.data.read.table").bytes_of(check.string(path, "load: the file name")),
    path
  )
end

return storage
