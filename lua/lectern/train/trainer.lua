-- What Lua adds to trainers and monitors: their state, and how they print.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local network = require("lectern.train.network")
local public = require("lectern.base.public")
local state = require("lectern.base.state")
local text = require("lectern.base.text")

local check, classes = core.check, core.classes

---@param monitor lectern.Monitor
---@return string
function classes.monitor.__tostring(monitor) return "monitor of " .. text.list(monitor.names, 12) end

---@param numbers number|number[]
---@return string
local function listed(numbers)
  return table.concat(lists.map(lists.of(numbers), function(number) return text.plain(number, 6) end), ", ")
end

---@param trainer lectern.Trainer
---@return string
function classes.trainer.__tostring(trainer)
  local source = "a teacher's stream"
  local takes_all_rows = trainer.updates_per_epoch == 1 and trainer.order ~= "random"
  if takes_all_rows then
    source = text.count(#trainer.data, "row")
  elseif public.is(trainer.data, classes.dataset) then
    source = ("%s in %s order"):format(text.count(#trainer.data, "row"), trainer.order)
  end
  local words =
    { ("trainer of a %s network on %s"):format(table.concat(trainer.network.layers, "-"), source) }
  if trainer.optimizer[1] ~= "sgd" then
    table.insert(words, "by " .. trainer.optimizer[1])
  end
  if trainer.batch ~= 1 then
    local is_full = trainer.updates_per_epoch == 1
    table.insert(words, is_full and "in full batches" or "in batches of " .. trainer.batch)
  end
  if trainer.loss ~= "squared" then
    table.insert(words, ("with the %s loss"):format(trainer.loss))
  end
  if trainer.rate then
    table.insert(words, "at rate " .. listed(trainer.rate))
  end
  if trainer.schedule then
    table.insert(words, "on a schedule")
  end
  if trainer.dropout ~= 0 then
    table.insert(words, "with dropout " .. listed(trainer.dropout))
  end
  return ("%s, after %s"):format(table.concat(words, " "), text.count(trainer.updates, "update"))
end

local SETTINGS = { "momentum", "weight_decay", "order", "network" }

---These may be missing, from a file of version 1 or for some optimisers.
local OPTIONAL = { "optimizer", "rate", "batch", "loss", "schedule", "dropout", "divergence_bound" }

---In a state, the name in {"adam", beta1 = 0.9} is a field like the others. A function cannot be kept.
---@param option table|function|nil
---@return table?
local function named_fields(option)
  if type(option) == "function" then
    return { name = "function" }
  elseif option then
    option.name, option[1] = option[1], nil
  end
  return option
end

local function lost_schedule()
  check.fail(
    "this trainer's schedule is a function, which no file holds; give it again with trainer:set_schedule"
  )
end

---@param fields any
---@param what string
---@return table|function|nil
local function option_from(fields, what)
  if fields == nil then
    return nil
  elseif state.table_in(fields, what).name == "function" then
    return lost_schedule
  end
  local option = lists.merge(fields, { fields.name })
  option.name = nil
  return option
end

---@param fields table<string, any>
---@return lectern.Trainer
local function new(fields)
  local options = network.options_in(fields, SETTINGS)
  for _, name in ipairs(OPTIONAL) do
    options[name] = fields[name]
  end
  options.optimizer = option_from(fields.optimizer, "optimizer")
  options.schedule = option_from(fields.schedule, "schedule")
  local data_kind = fields.teacher == nil and "dataset" or "teacher"
  options.network = state.build("network", fields.network)
  options.data = state.build(data_kind, fields[data_kind])
  local trainer = core.trainer(options)
  local fresh, names = core.get_state(trainer) -- which shows what its optimiser keeps
  for _, name in ipairs(names) do
    if public.is(fresh[name], classes.array) then
      fields[name] = network.array_in(fields[name], name, #fresh[name])
    elseif type(fresh[name]) == "table" and type(fresh[name][1]) == "table" then
      fields[name] = network.parameters_in(fields[name], options.network, name)
    end
  end
  return core.set_state(trainer, fields)
end

-- The data stands under the name of its class.
state.describe(classes.trainer, {
  fields = lists.join(OPTIONAL, SETTINGS, { "dataset", "teacher" }),
  file = { version = 2 },
  unsaved = function(trainer) return { history = trainer:history(), schedule = trainer.schedule } end,
  get = function(trainer)
    local fields = {
      [getmetatable(trainer.data).__name] = trainer.data,
      optimizer = named_fields(trainer.optimizer),
      schedule = named_fields(trainer.schedule),
    }
    return setmetatable(fields, { __index = trainer })
  end,
  new = new,
})
