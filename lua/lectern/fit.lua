-- lectern.fit: from a table to a model, with an error measured on rows that had no part in it.
local Table = require("lectern.data.read.table")
local core = require("lectern.core")
local findings = require("lectern.fit.findings")
local folds = require("lectern.fit.folds")
local frame = require("lectern.frame")
local lessons = require("lectern.fit.lesson")
local li_peng = require("lectern.fit.li_peng")
local lists = require("lectern.base.lists")
local model = require("lectern.fit.model")
local problems = require("lectern.fit.problem")
local reading = require("lectern.data.read.options")
local report = require("lectern.fit.report")
local settings = require("lectern.base.settings")
local splits = require("lectern.fit.splits")
local sweeps = require("lectern.sweep")
local text = require("lectern.base.text")

local check = core.check

local OWN_OPTIONS = { "task", "ordered", "stop", "hidden", "rate", "epochs", "folds", "seed", "workers" }
local OPTIONS = lists.join(OWN_OPTIONS, problems.COLUMN_OPTIONS, Table.OPTIONS)
local STRATEGIES = { validation = require("lectern.fit.ensemble"), ["li-peng"] = li_peng }
local MIN_ROWS = 10
local LARGE, WORKERS_IF_LARGE = 2000000, 6 -- numbers in a table; each worker then takes up to 80 MB

---@alias lectern.FitTask { run: (fun(): any), keep: fun(result: any) }

---@param options lectern.FitOptions
---@return lectern.FitOptions
local function checked(options)
  options = lists.merge(check.options(options, "fit", OPTIONS))
  options.stop = check.choice(options.stop or "validation", "fit: stop", lists.keys(STRATEGIES))
  options.task = options.task ~= nil and check.choice(options.task, "fit: task", { "classes", "numbers" })
    or nil
  options.ordered = options.ordered ~= nil and check.boolean(options.ordered, "fit: ordered")
  options.hidden = options.hidden and check.count(options.hidden, "fit: hidden", 1, 1000)
  options.rate = options.rate and check.number(options.rate, "fit: rate", "positive")
  options.epochs = options.epochs and check.count(options.epochs, "fit: epochs", 1, 10000000)
  return options
end

---@param problem lectern.Problem
---@return table fields of a model, as far as the data decides them
local function describe(problem)
  if problem.count < MIN_ROWS then
    local message = "fit: %s too few; it takes %d to tell how good a fit is"
    check.fail(message:format(text.count(problem.count, "row is", "rows are"), MIN_ROWS))
  end
  local inputs, targets = core.survey(problem.inputs), core.survey(problem.targets)
  local names = lists.join(problem.input_names, problem.target_names)
  for c, facts in ipairs(lists.join(inputs, targets)) do
    if c > #inputs and facts.min == facts.max then
      local message =
        "fit: the target %s is the same in every row, so there is nothing to learn; %s names another"
      check.fail(message:format(names[c], reading.spell("target")))
    elseif facts.count > 0 and math.max(facts.max, -facts.min) > 1e150 then
      check.fail(("fit: %s has numbers past 1e150; scale it down"):format(names[c]))
    end
  end
  return {
    input_names = problem.input_names,
    target_names = problem.target_names,
    classes = problem.classes,
    _origin = problem.origin,
    _min = lists.map(inputs, function(facts) return facts.count > 0 and facts.min or 0 end),
    _max = lists.map(inputs, function(facts) return facts.count > 0 and facts.max or 0 end),
  }
end

---@class lectern.FitPlan
---@field groups integer[] for each row, the group that it is held out with
---@field main lectern.FitFold[] the folds whose members make the model
---@field judged lectern.FitFold[] those whose error is reported
---@field stretches? lectern.FitFold[] and those whose error is reported beside it

---@param problem lectern.Problem
---@param options lectern.FitOptions
---@param rng lectern.Rng
---@return lectern.FitPlan
local function plan_folds(problem, options, rng)
  local count = check.count(options.folds or 5, "fit: folds", 2, math.min(problem.count // 2, 100))
  local groups = splits.groups(problem, count)
  local plan = { groups = groups }
  if options.ordered then
    plan.main = splits.in_stretches(problem, count, groups, 1, rng)
    plan.judged = splits.forward(problem, count, groups, rng)
  else
    plan.main = splits.at_random(problem, count, groups, rng)
    plan.judged = plan.main
    local pieces = not problem.groups and splits.stretches_needed(problem, rng)
    plan.stretches = pieces and splits.in_stretches(problem, count, groups, pieces, rng) or nil
  end
  if not (plan.main[1] and plan.judged[1]) then
    local what = problem.group_name and "values of " .. problem.group_name or "inputs"
    check.fail(("fit: no rows can be held out, as too few have new %s"):format(what))
  end
  plan.stretches = plan.stretches and plan.stretches[1] and plan.stretches
  return plan
end

---The task that gives a model Li and Peng's history: from their procedure on all the rows if that is the fit, and
---else from a trial on one fold.
---@param fields table
---@param fold lectern.FitFold
---@param options lectern.FitOptions
---@return lectern.FitTask?
local function task_for_rho(fields, fold, options)
  local lesson = assert(fold.lesson)
  local is_the_fit = not STRATEGIES[options.stop].mixes
  if is_the_fit then
    lesson = lessons.new(lesson.problem, lists.range(1, lesson.problem.count))
  end
  local reason = li_peng.why_not(lesson)
  if reason and is_the_fit then
    check.fail(("fit: cannot stop by ρ, as %s; leave %s out"):format(reason, reading.spell("stop")))
  elseif reason then
    fields.diagnosis = ("none, as %s."):format(reason)
    return nil
  end
  local function run()
    if not is_the_fit then
      return { history = li_peng.trial(lesson, fold.test) }
    end
    local member, history = li_peng.learners[1](lesson, options)
    return { history = history, members = { lists.merge(member, { weight = 1 }) } }
  end
  local function keep(result)
    fields.history, fields._members, fields.diagnosis =
      result.history, result.members, li_peng.diagnosis(result.history)
  end
  return { run = run, keep = keep }
end

---@param problem lectern.Problem
---@return boolean
local function is_large(problem) return problem.count * #problem.input_names > LARGE end

---Lua collects only once its memory has doubled, which a large table cannot afford.
---@param problem lectern.Problem
local function free_memory(problem)
  if is_large(problem) then
    core.collect(125)
  end
end

---@param tasks lectern.FitTask[]
---@param rng lectern.Rng
---@param problem lectern.Problem
---@param workers? integer
local function run_all(tasks, rng, problem, workers)
  if is_large(problem) then
    workers = workers or math.min(settings.workers or settings.cores(), WORKERS_IF_LARGE)
  end
  local results = sweeps.map {
    grid = { task = lists.range(1, #tasks) },
    seed = rng,
    workers = workers,
    together = false, -- too few to fill the lanes
    run = function(cell) return tasks[cell.task].run() end,
  }
  for i, task in ipairs(tasks) do
    task.keep(results[i])
  end
end

---Adds what the held-out rows show to a model's fields.
---@param fields table
---@param problem lectern.Problem
---@param plan lectern.FitPlan
---@param strategy lectern.Strategy
---@return boolean[] luck for each target, whether its lead over the baseline may be that
local function judge(fields, problem, plan, strategy)
  local held = folds.held_out(plan.judged, strategy)
  free_memory(problem)
  local errors, correlations = findings.errors(held, problem), findings.correlations(problem)
  local apart = plan.stretches and findings.errors(folds.held_out(plan.stretches, strategy), problem)
  for t, row in ipairs(errors) do
    row.R = correlations[t]
    row.stretches, row.stretches_baseline = apart and apart[t].network, apart and apart[t].baseline
  end
  fields.errors = frame.new(errors, { "target", "network", "linear", "baseline" })
  free_memory(problem)
  fields.predictions = findings.predictions(held, problem)
  fields.confusion = problem.classes and findings.confusion(fields.predictions, problem.classes)
  free_memory(problem)
  return findings.luck(held, problem, plan.groups)
end

---@param data string|lectern.Frame|lectern.Dataset
---@param options? lectern.FitOptions
---@return lectern.Model
return function(data, options)
  options = checked(options or {})
  local rng, strategy = core.rng(options.seed), STRATEGIES[options.stop]
  local problem = problems.of(data, options)
  free_memory(problem)
  local fields, plan = describe(problem), plan_folds(problem, options, rng)
  free_memory(problem)

  local others = plan.judged ~= plan.main and plan.judged or plan.stretches or {}
  local whole = strategy.mixes and splits.whole(problem, rng) or nil
  local tasks = folds.tasks(lists.join(plan.main, others, { whole }), problem, strategy, options)
  table.insert(tasks, task_for_rho(fields, plan.main[1], options))
  run_all(tasks, rng, problem, options.workers)

  free_memory(problem)
  local mixture = folds.mixture(plan.main, strategy)
  if whole then
    fields._members, fields._sharpness = folds.members(plan.main, whole, mixture), mixture.sharpness
    fields._not_negative = whole.lesson.not_negative
    fields.curve = plan.main[1].curve
  end
  local luck = judge(fields, problem, plan, strategy)
  fields.importance = findings.importance(plan.main, mixture, rng)
  local leaks = findings.leaks(problem, fields.importance, plan.main[1].train)
  local facts = { ordered = options.ordered, folds = #plan.judged, leaks = leaks, luck = luck }
  fields.report = report.of(fields, problem, facts)
  fields._method = not strategy.mixes and "minmax" or nil
  return model.new(fields)
end
