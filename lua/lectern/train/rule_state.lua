-- Applies a stopping rule to the rows of a history, as they are made or afterwards.
local core = require("lectern.core")
local lists = require("lectern.base.lists")

local rule_state = {}

---@class lectern.Rows what a rule is applied to. A run's is its recorder.
---@field names string[]
---@field columns table<string, any[]>
---@field measure? string none if the names of the columns say
---@field own? table<string, boolean> the columns from watched functions, which need not be errors
---@field trainer? lectern.Trainer none in a replay
---@field provide? fun(self: lectern.Rows, need: lectern.Need): table<string, any>?

---@class lectern.Need a column, or a watched set, that a rule wants a run to have
---@field column string
---@field monitor fun(recorder: lectern.Recorder): lectern.Monitor|function makes what fills it

---@class lectern.Application one rule at work on one history
---@field rule lectern.Rule
---@field rows lectern.Rows
---@field run lectern.RunState
---@field row integer the last one considered
---@field reason? string why the rule stopped
---@field provided table<table, boolean> the lists of needs that have been met
local Application = {}
Application.__index = Application

---@class lectern.RunState
---@field _application lectern.Application
---@field _kept? { row: integer, network: userdata?, trainer: userdata? } with snapshots, except in a replay
local RunState = { __name = "run" }
RunState.__index = RunState

function RunState:keep()
  local kept, trainer = self._kept or {}, self.trainer
  kept.row = self._application.row
  if trainer then
    kept.network = core.take_snapshot(trainer.network, kept.network)
    kept.trainer = core.take_snapshot(trainer, kept.trainer)
  end
  self._kept = kept
end

---@param value any
---@return boolean
function rule_state.is_run(value) return getmetatable(value) == RunState end

---A fresh state for a rule within the rule that has `run`.
---@param run table
---@return lectern.RunState
function rule_state.nested(run)
  local fields =
    { trainer = run.trainer, measure = run.measure, names = run.names, _application = run._application }
  return setmetatable(fields, RunState)
end

---@param needs lectern.Need[]
---@param now? table<string, any> the newest row, which gains the new columns
function Application:provide(needs, now)
  self.provided[needs] = true
  if not self.rows.provide then
    return
  end
  for _, need in ipairs(needs) do
    for name, value in pairs(self.rows:provide(need) or {}) do
      assert(now)[name] = value
    end
  end
  table.move(self.rows.names, 1, #self.rows.names, 1, self.run.names)
end

local Needs = {}

---A rule that carries a list of what it needs. A run meets those needs before it starts. If the rule is
---hidden inside another function, they are met when it is first called.
---@param needs lectern.Need[]
---@param decide lectern.Rule
---@return lectern.Rule
function rule_state.with_needs(needs, decide)
  setmetatable(needs, Needs)
  return function(now, run)
    local application = run._application
    if application and not application.provided[needs] then
      application:provide(needs, now)
    end
    return decide(now, run)
  end
end

---@param rule any
---@param what string
---@return lectern.Need[] needs those that it carries
function rule_state.check_rule(rule, what)
  if type(rule) ~= "function" then
    core.check.expected(rule, what, "a rule, such as lectern.stop.patience {}")
  end
  local _, first_upvalue = debug.getupvalue(rule, 1)
  return getmetatable(first_upvalue) == Needs and first_upvalue or {}
end

---@param rule any
---@param what string
---@param rows lectern.Rows
---@return lectern.Application
function rule_state.apply(rule, what, rows)
  local needs = rule_state.check_rule(rule, what)
  local self = setmetatable({ rule = rule, rows = rows, row = 0, provided = {} }, Application)
  self.run = rule_state.nested {
    trainer = rows.trainer,
    measure = rows.measure,
    names = lists.join(rows.names),
    _application = self,
  }
  self:provide(needs)
  return self
end

---@param row integer
---@return boolean stop
function Application:consider(row)
  self.row = row
  local verdict = self.rule(core.row(self.rows.names, self.rows.columns, row), self.run)
  if verdict then
    self.reason = type(verdict) == "string" and verdict or "stopped"
  end
  return self.reason ~= nil
end

---Puts back what the trainer had learned when the rule last kept it, if it did.
function Application:restore()
  local kept, trainer = self.run._kept, self.rows.trainer
  if kept and trainer then
    core.restore_snapshot(trainer.network, kept.network)
    core.restore_snapshot(trainer, kept.trainer)
  end
end

return rule_state
