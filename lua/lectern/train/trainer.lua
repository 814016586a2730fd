-- What Lua adds to trainers and monitors: their state, and how they print.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local network = require("lectern.train.network")
local public = require("lectern.base.public")
local state = require("lectern.base.state")
local text = require("lectern.base.text")

local classes = core.classes

---@param monitor lectern.Monitor
---@return string
function classes.monitor.__tostring(monitor) return "monitor of " .. text.list(monitor.names, 12) end

---@param trainer lectern.Trainer
---@return string
function classes.trainer.__tostring(trainer)
  local source = "a teacher's stream"
  if public.is(trainer.data, classes.dataset) then
    source = ("%s in %s order"):format(text.count(#trainer.data, "row"), trainer.order)
  end
  local rates = lists.map(lists.of(trainer.rate), function(rate) return text.plain(rate, 6) end)
  return ("trainer of a %s network on %s at rate %s, after %s"):format(
    table.concat(trainer.network.layers, "-"),
    source,
    table.concat(rates, ", "),
    text.count(trainer.updates, "update")
  )
end

local SETTINGS = { "rate", "momentum", "weight_decay", "order", "network" }

-- The data stands under the name of its class.
state.describe(classes.trainer, {
  fields = lists.join({ "divergence_bound" }, SETTINGS, { "dataset", "teacher" }),
  file = { version = 2 },
  unsaved = function(trainer) return trainer:history() end,
  get = function(trainer)
    return setmetatable({ [getmetatable(trainer.data).__name] = trainer.data }, { __index = trainer })
  end,
  new = function(fields)
    local options = network.options_in(fields, SETTINGS)
    local data_kind = fields.teacher == nil and "dataset" or "teacher"
    options.divergence_bound = fields.divergence_bound -- which version 1 lacks
    options.network = state.build("network", fields.network)
    options.data = state.build(data_kind, fields[data_kind])
    local trainer = core.trainer(options)
    if trainer.momentum > 0 then
      fields.velocity = network.parameters_in(fields.velocity, options.network, "velocity")
    end
    return core.set_state(trainer, fields)
  end,
})
