-- Stopping rules. Each is a function of the history's newest row and of `run`, a table that is
-- fresh for every run, so that a rule carries nothing over.
--
-- GL, PQ and UP are from L. Prechelt, "Automatic early stopping using cross validation:
-- quantifying the criteria".
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local rule_state = require("lectern.train.rule_state")

local check = core.check
local stop = {}

---The columns of a history, or of a sweep's results, that hold no validation error.
local NOT_VALIDATION = lists.positions {
  "updates",
  "epoch",
  "train",
  frame.MEASURE,
  "run",
  "runs",
  "diverged",
  "failed",
  "failure",
}

---The columns that usually hold the error in each role: watched sets, and then those of monitors.
local USUAL = { train = { "train" }, validation = { "validation", "test" } }
local FROM_MONITOR = {}
for _, column in ipairs(core.error_columns) do
  table.insert(USUAL[column.role], column.name)
  FROM_MONITOR[column.name] = true
end

---@type lectern.Need
local TRAINING_ERROR = {
  column = "train",
  monitor = function(recorder) return recorder:watcher("train", recorder.trainer.data) end,
}

---Checks the options of a function that makes a rule, and notices if it is called as a rule itself.
---@param name string
---@param names string[]
---@param options any
---@param run any its second argument
---@return table
function stop.options(name, names, options, run)
  if rule_state.is_run(run) then
    check.fail(
      ("lectern.stop.%s is the function that makes a rule; call it with braces: lectern.stop.%s {}"):format(
        name,
        name
      )
    )
  end
  return check.options(options == nil and {} or options, "stop." .. name, names)
end

---@param names string[]
---@return string[] those that may hold a validation error
local function candidates(names)
  return lists.filter(names, function(name) return not NOT_VALIDATION[name] end)
end

---The columns of a history that hold errors: those with the usual names, or else all that may.
---@param names string[]
---@return string[]
function stop.error_columns(names)
  local is_usual = lists.positions(lists.join(USUAL.train, USUAL.validation))
  local usual = lists.filter(names, function(name) return is_usual[name] end)
  return usual[1] and usual or candidates(names)
end

---Finds the column that a rule is to follow.
---@param run lectern.RunState
---@param who string
---@param wanted? string
---@param role "train"|"validation"
---@return string
local function find_column(run, who, wanted, role)
  local present = lists.positions(run.names)
  if wanted and not present[wanted] then
    check.fail(("%s: the history has no column %q%s"):format(who, wanted, check.hint(wanted, run.names)))
  end
  local found = wanted or lists.filter(USUAL[role], function(name) return present[name] end)[1]
  local others = candidates(run.names)
  if not found and #others ~= 1 then
    local message =
      "%s: cannot tell which error to follow; give the run watch = {%s = data}, or name a column in on"
    check.fail(message:format(who, role))
  end
  return found or others[1]
end

---A rule that follows a validation error, and keeps the weights where that was least.
---@param name string
---@param on? string
---@param should_stop fun(now: table, run: table, error: number): boolean
---@return lectern.Rule
local function validation_rule(name, on, should_stop)
  local who = "stop." .. name
  if on ~= nil then
    check.string(on, who .. ": on")
  end
  return function(now, run)
    run.column = run.column or find_column(run, who, on, "validation")
    run.count = (run.count or 0) + 1
    local error = now[run.column]
    if error < (run.best or math.huge) then
      run.best, run.best_at = error, run.count
      run:keep()
    end
    return run.best and should_stop(now, run, error) and name
  end
end

---@param ... lectern.PatienceOptions?
---@return lectern.Rule
function stop.patience(...)
  local options = stop.options("patience", { "epochs", "on" }, ...)
  local epochs = check.count(options.epochs or 50, "stop.patience: epochs")
  return validation_rule("patience", options.on, function(now, run)
    local time = run.count -- a stream has no epochs, so measurements stand for them
    if now.updates == 0 or (now.epoch or 0) > 0 then
      time = now.epoch or 0
    end
    if run.best_at == run.count then
      run.best_time = time
    end
    return time - run.best_time >= epochs - 1e-9
  end)
end

---Prechelt's rules are stated for the mean square error. A monitor's errors are always RMS errors.
---@param run lectern.RunState
---@param column string
---@param error number
---@return number
local function squared(run, column, error)
  if FROM_MONITOR[column] or core.measures[run.measure].is_root then
    return error * error
  end
  return error
end

---GL, in per cent.
---@param run table
---@param error number
---@return number
local function generalization_loss(run, error)
  return 100 * (squared(run, run.column, error) / squared(run, run.column, run.best) - 1)
end

---@param ... lectern.LossOptions?
---@return lectern.Rule
function stop.gl(...)
  local options = stop.options("gl", { "alpha", "strip", "on" }, ...)
  local alpha = check.number(options.alpha or 5, "stop.gl: alpha", "not negative")
  local strip = check.count(options.strip or 5, "stop.gl: strip")
  return validation_rule(
    "gl",
    options.on,
    function(_, run, error) return run.count % strip == 0 and generalization_loss(run, error) > alpha end
  )
end

---@param ... lectern.QuotientOptions?
---@return lectern.Rule
function stop.pq(...)
  local options = stop.options("pq", { "alpha", "strip", "on" }, ...)
  local alpha = check.number(options.alpha or 3, "stop.pq: alpha", "not negative")
  local strip = check.count(options.strip or 5, "stop.pq: strip", 2)
  local rule = validation_rule("pq", options.on, function(now, run, error)
    if not run.training then
      local known = lists.filter(USUAL.train, function(name) return now[name] end)
      run.training = find_column(run, "stop.pq", known[1] or "train", "train")
    end
    local training = squared(run, run.training, now[run.training])
    run.sum = (run.sum or 0) + training
    run.min = math.min(run.min or training, training)
    if run.count % strip ~= 0 then
      return false
    end
    local progress = 1000 * (run.sum / strip / run.min - 1)
    run.sum, run.min = nil, nil
    return generalization_loss(run, error) > alpha * math.max(progress, 0)
  end)
  return rule_state.with_needs({ TRAINING_ERROR }, rule)
end

---@param ... lectern.RisesOptions?
---@return lectern.Rule
function stop.up(...)
  local options = stop.options("up", { "strips", "strip", "on" }, ...)
  local strips = check.count(options.strips or 8, "stop.up: strips")
  local strip = check.count(options.strip or 5, "stop.up: strip")
  return validation_rule("up", options.on, function(_, run, error)
    if run.count % strip ~= 0 then
      return false
    elseif run.previous and error > run.previous then
      run.rises = run.rises + 1
    else
      run.rises = 0
    end
    run.previous = error
    return run.rises == strips
  end)
end

---@param ... lectern.TargetOptions
---@return lectern.Rule
function stop.target(...)
  local options = stop.options("target", { "error", "on" }, ...)
  local goal = check.number(options.error, "stop.target: error", "not negative")
  local on = options.on
  local needs = {}
  if on == nil or check.string(on, "stop.target: on") == "train" then
    needs = { TRAINING_ERROR }
  end
  return rule_state.with_needs(needs, function(now, run)
    run.column = run.column or find_column(run, "stop.target", on, "train")
    return now[run.column] <= goal and "target"
  end)
end

---@param rules lectern.Rule[]
---@return lectern.Rule
function stop.any(rules)
  rules = lists.join(check.list(rules, "stop.any: the argument", "a list of rules"))
  local needs = {}
  for i = 1, #rules do
    needs = lists.join(needs, rule_state.check_rule(rules[i], ("stop.any: rule %d"):format(i)))
  end
  -- The weights are those of the rule that stops, and until then of the first that keeps any.
  return rule_state.with_needs(needs, function(now, run)
    local kept
    for i, rule in ipairs(rules) do
      run[i] = run[i] or rule_state.nested(run)
      local verdict = rule(now, run[i])
      if verdict then
        run._kept = run[i]._kept
        return verdict
      end
      kept = kept or run[i]._kept
    end
    run._kept = kept
    return false
  end)
end

return stop
