-- Applies a stopping rule to the rows of a history, as they are made or afterwards.
local core = require("lectern.core")

---@class lectern.Judge
---@field rule lectern.Rule
---@field names string[]
---@field run lectern.RunState
---@field reason? string why the rule stopped
---@field row integer the last one considered
local Judge = {}
Judge.__index = Judge

---The columns that a rule of ours wants a run to add, if they are not there: `rho` or `train`.
---@type table<lectern.Rule, table<string, boolean>>
Judge.needs = setmetatable({}, { __mode = "k" })

---@class lectern.RunState
---@field _clock { row: integer }
---@field _kept? integer the row
---@field _weights? { network: lectern.Network, velocity: string? }
local State = { __name = "run" }
State.__index = State

function State:keep()
  self._kept = self._clock.row
  local trainer = self.trainer
  if not trainer then
    return
  elseif self._weights then
    core.copy_weights(self._weights.network, trainer.network)
  else
    self._weights = { network = trainer.network:clone() }
  end
  self._weights.velocity = trainer.momentum > 0 and select(2, core.classes.trainer.__state(trainer)) or nil
end

---A fresh state for a rule within the rule that has `run`.
---@param run table
---@return lectern.RunState
function Judge.nested_state(run)
  return setmetatable(
    { trainer = run.trainer, measure = run.measure, names = run.names, _clock = run._clock },
    State
  )
end

---@param rule any
---@param what string
---@return lectern.Rule
function Judge.check_rule(rule, what)
  if type(rule) ~= "function" then
    core.check.expected(rule, what, "a rule, such as lectern.stop.patience {}")
  end
  for name, maker in pairs(require("lectern.train.stop")) do
    if rule == maker then
      core.check.fail(
        ("%s is the function that makes a rule; call it with braces: lectern.stop.%s {}"):format(what, name)
      )
    end
  end
  return rule
end

---@param rule any
---@param what string
---@param names string[]
---@param measure string
---@param trainer? lectern.Trainer none in a replay
---@return lectern.Judge
function Judge.new(rule, what, names, measure, trainer)
  local self = setmetatable({ rule = Judge.check_rule(rule, what), names = names, row = 0 }, Judge)
  self.run = Judge.nested_state {
    trainer = trainer,
    measure = measure,
    names = { table.unpack(names) },
    _clock = self,
  }
  return self
end

---@param columns table<string, any[]>
---@param row integer
---@return boolean stop
function Judge:consider(columns, row)
  self.row = row
  local verdict = self.rule(core.row(self.names, columns, row), self.run)
  if verdict then
    self.reason = type(verdict) == "string" and verdict or "stopped"
  end
  return self.reason ~= nil
end

---Puts back the weights that the rule kept, if any, with the momentum that they had.
---@return string? reason
function Judge:conclude()
  local kept, trainer, class = self.run._weights, self.run.trainer, core.classes.trainer
  if kept and trainer then
    core.copy_weights(trainer.network, kept.network)
    class.__restore(trainer, class.__state(trainer), kept.velocity)
  end
  return self.reason
end

return Judge
