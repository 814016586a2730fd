-- Stopping rules. Each is a function of the history's newest row and of `run`, a table that is
-- fresh for every run, so that a rule carries nothing over.
--
-- GL, PQ and UP are from L. Prechelt, "Automatic early stopping using cross validation:
-- quantifying the criteria".
local Judge = require("lectern.train.rule_state")
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")

local check = core.check
local stop = {}

local NOT_VALIDATION = lists.positions { "updates", "epoch", "train" }

---Finds, once for each run, the column that a rule is to follow.
---@param run lectern.RunState
---@param who string
---@param wanted? string
---@param usual string[] names to try if none is wanted
---@return string
local function find_column(run, who, wanted, usual)
  local present = lists.positions(run.names)
  local others = lists.filter(run.names, function(name) return not NOT_VALIDATION[name] end)
  local found = wanted
    or lists.filter(usual, function(name) return present[name] end)[1]
    or #others == 1 and others[1]
  if not found then
    check.fail(
      ("%s: cannot tell which error to follow; give the run watch = {%s = data}, or name a column in on"):format(
        who,
        usual[1]
      )
    )
  elseif not present[found] then
    check.fail(("%s: the history has no column %q%s"):format(who, found, check.hint(found, run.names)))
  end
  return found --[[@as string]]
end

---A rule that follows a validation error, and keeps the weights where that was least.
---@param name string
---@param on? string
---@param should_stop fun(now: table, run: table, error: number): boolean
---@return lectern.Rule
local function validation_rule(name, on, should_stop)
  local who = "stop." .. name
  on = on ~= nil and check.string(on, who .. ": on") or nil
  return function(now, run)
    run.column = run.column or find_column(run, who, on, { "validation", "test", "dy" })
    run.count = (run.count or 0) + 1
    local error = now[run.column]
    if error < (run.best or math.huge) then
      run.best, run.best_at = error, run.count
      run:keep()
    end
    return run.best and should_stop(now, run, error) and name
  end
end

---@param options? lectern.PatienceOptions
---@return lectern.Rule
function stop.patience(options)
  options = check.options(options or {}, "stop.patience", { "epochs", "on" })
  local epochs = check.count(options.epochs or 50, "stop.patience: epochs")
  return validation_rule("patience", options.on, function(now, run)
    local time = run.count -- a stream has no epochs, so measurements stand for them
    if now.updates == 0 or (now.epoch or 0) > 0 then
      time = now.epoch or 0
    end

    run.best_time = run.best_at == run.count and time or run.best_time
    return time - run.best_time >= epochs - 1e-9
  end)
end

---Prechelt's rules are stated for the mean square error.
---@param run lectern.RunState
---@param error number
---@return number
local function squared(run, error) return run.measure == "rms" and error * error or error end

---GL, in per cent.
---@param run table
---@param error number
---@return number
local function generalization_loss(run, error) return 100 * (squared(run, error) / squared(run, run.best) - 1) end

---@param options? lectern.LossOptions
---@return lectern.Rule
function stop.gl(options)
  options = check.options(options or {}, "stop.gl", { "alpha", "strip", "on" })
  local alpha = check.number(options.alpha or 5, "stop.gl: alpha", "not negative")
  local strip = check.count(options.strip or 5, "stop.gl: strip")
  return validation_rule(
    "gl",
    options.on,
    function(_, run, error) return run.count % strip == 0 and generalization_loss(run, error) > alpha end
  )
end

---@param options? lectern.QuotientOptions
---@return lectern.Rule
function stop.pq(options)
  options = check.options(options or {}, "stop.pq", { "alpha", "strip", "on" })
  local alpha = check.number(options.alpha or 3, "stop.pq: alpha", "not negative")
  local strip = check.count(options.strip or 5, "stop.pq: strip", 2)
  local rule = validation_rule("pq", options.on, function(now, run, error)
    run.training = run.training
      or find_column(run, "stop.pq", now.train == nil and now.N and "N" or "train", {})
    local training = run.training == "N" and now.N ^ 2 or squared(run, now.train)
    run.sum, run.least = (run.sum or 0) + training, math.min(run.least or training, training)
    if run.count % strip ~= 0 then
      return false
    end
    local progress = 1000 * (run.sum / strip / run.least - 1)
    run.sum, run.least = nil, nil
    return generalization_loss(run, error) > alpha * math.max(progress, 0)
  end)
  Judge.needs[rule] = { train = true }
  return rule
end

---@param options? lectern.RisesOptions
---@return lectern.Rule
function stop.up(options)
  options = check.options(options or {}, "stop.up", { "strips", "strip", "on" })
  local strips = check.count(options.strips or 8, "stop.up: strips")
  local strip = check.count(options.strip or 5, "stop.up: strip")
  return validation_rule("up", options.on, function(_, run, error)
    if run.count % strip == 0 then
      run.rises, run.previous = run.previous and error > run.previous and run.rises + 1 or 0, error
    end
    return run.rises == strips
  end)
end

---@param options lectern.TargetOptions
---@return lectern.Rule
function stop.target(options)
  check.options(options, "stop.target", { "error", "on" })
  local goal = check.number(options.error, "stop.target: error", "not negative")
  local on = options.on ~= nil and check.string(options.on, "stop.target: on") or nil
  local function rule(now, run)
    run.column = run.column or find_column(run, "stop.target", on, { "train", "N" })
    return now[run.column] <= goal and "target"
  end
  Judge.needs[rule] = { train = on == nil or on == "train" }
  return rule
end

---The paper advises the low end of its band for classification, and the middle for prediction.
local ADVICE = { classification = 2e-5, prediction = 7e-5 }

---Whether a reading's ΔW is that of a whole epoch or more. Over less it is small, and that is no
---sign of overfitting. Such a reading may come at the start of a run or at its end.
---@param now table
---@param run table
---@return boolean
local function spans_an_epoch(now, run)
  local previous = run.epoch
  local whole
  run.epoch = now.epoch
  if previous and now.epoch then
    whole = now.epoch - previous > 1 - 1e-9
  else
    whole = now.updates ~= 0 and now.dW_unsigned ~= 0 and (now.epoch or 1) >= 1
  end
  run.short = whole and 0 or (run.short or 0) + 1
  if run.short > 2 then
    check.fail("stop.li_peng: ρ is defined from one epoch to the next, and this run measures more often")
  end
  return whole
end

---@param options? lectern.LiPengOptions
---@return lectern.Rule
function stop.li_peng(options)
  options =
    check.options(options or {}, "stop.li_peng", { "threshold", "target", "task", "unsigned", "sustained" })
  if options.task and options.threshold then
    check.fail("stop.li_peng: give either threshold or task")
  end
  local advised = options.task
    and ADVICE[check.choice(options.task, "stop.li_peng: task", lists.keys(ADVICE))]
  local threshold = check.number(options.threshold or advised or 1e-4, "stop.li_peng: threshold", "positive")
  local target = options.target and check.number(options.target, "stop.li_peng: target", "not negative")
  local sustained = check.count(options.sustained or 1, "stop.li_peng: sustained")
  local column = check.boolean(options.unsigned or false, "stop.li_peng: unsigned") and "rho_unsigned"
    or "rho"
  local function rule(now, run)
    if now[column] == nil then
      check.fail(
        "stop.li_peng: the history has no ρ; train on a dataset, with monitor = lectern.rho_monitor(net, data)"
      )
    elseif target and now.N <= target then
      return "target"
    end
    run.below = spans_an_epoch(now, run) and now[column] < threshold and (run.below or 0) + 1 or 0
    return run.below >= sustained and "li_peng"
  end
  Judge.needs[rule] = { rho = true }
  return rule
end

---@param rules lectern.Rule[]
---@return lectern.Rule
function stop.any(rules)
  local needs = {}
  rules = lists.map(check.list(rules, "stop.any: the argument", "a list of rules"), function(rule, i)
    for column, needed in pairs(Judge.needs[Judge.check_rule(rule, ("stop.any: rule %d"):format(i))] or {}) do
      needs[column] = needs[column] or needed
    end
    return rule
  end)
  local function any(now, run)
    local keeper
    for i, rule in ipairs(rules) do
      run[i] = run[i] or Judge.nested_state(run)
      local verdict = rule(now, run[i])
      -- The weights are those of the rule that stops, and until then of the first that keeps any.
      keeper = verdict and run[i] or keeper or run[i]._kept and run[i]
      run._kept, run._weights = keeper and keeper._kept, keeper and keeper._weights
      if verdict then
        return verdict
      end
    end
    return false
  end
  Judge.needs[any] = needs
  return any
end

---@param rule lectern.Rule
---@param history lectern.Frame
---@return table chosen
---@return table last
---@return string ending
function stop.replay(rule, history)
  if not public.is(history, frame.class) or #history == 0 then
    check.expected(history, "stop.replay: the history", "a frame with rows")
  end
  local judge = Judge.new(rule, "stop.replay: the rule", history._names, history._traits.measure or "rms")
  for row = 1, #history do
    if judge:consider(history._columns, row) then
      break
    end
  end
  return history[judge.run._kept or judge.row], history[judge.row], judge.reason or "finished"
end

return public.functions(stop)
