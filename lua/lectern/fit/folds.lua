-- Trains a strategy's learners in each fold, and predicts the rows held out.
--
-- No row has a part in its own prediction. The encoding and the networks come from the fold's training rows, and
-- the mixture for each part of its held-out rows from the other parts.
local core = require("lectern.core")
local lessons = require("lectern.fit.lesson")
local lists = require("lectern.base.lists")
local members = require("lectern.fit.member")
local mixture = require("lectern.fit.mixture")
local problems = require("lectern.fit.problem")
local references = require("lectern.fit.references")

local folds = {}

---@alias lectern.Learner fun(lesson: lectern.Lesson, options: lectern.FitOptions, held: integer[]?): lectern.Member, lectern.Frame?

---@class lectern.Strategy
---@field learners lectern.Learner[]
---@field mixes boolean whether the model is a mixture of the folds' members, or else one member for all the rows

---@class lectern.FitFold
---@field lesson? lectern.Lesson
---@field members? lectern.Member[] the baseline, the linear model, and then one for each learner
---@field predictions? lectern.Array[] of each member for the held-out rows
---@field curve? lectern.Frame

folds.BASELINE, folds.LINEAR = 1, 2
local REFERENCES = { references.baseline, references.linear }
local VIEWS = { "plain", "soft", "ramps" }
local MIXED_ROWS = 4000 -- are enough to choose a mixture
local BASELINE_PRIOR, LINEAR_PRIOR = 0.1, 0.3 -- beside 1 for each network
local WHOLE_SHARE = 0.5 -- of the model, for the members that learn from all the rows
local LEAST_WEIGHT = 0.005

---A task that fills in one member of a fold.
---@param fold lectern.FitFold
---@param m integer its place
---@param learn fun(): lectern.Member, lectern.Frame?
---@return lectern.FitTask
local function task_for(fold, m, learn)
  local lesson = assert(fold.lesson)
  local function run()
    local member, curve = learn()
    local predictions = fold.test[1]
      and members.predict(member, core.take_rows(lesson.problem.inputs, fold.test))
    -- The lesson's own columns are slow to send, and the other process has them.
    local view = lists.filter(VIEWS, function(name) return lesson[name] == member.columns end)[1]
    if view then
      member.columns = nil
    end
    return { member = member, view = view, predictions = predictions, curve = curve }
  end
  local function keep(result)
    result.member.columns = lesson[result.view] or result.member.columns
    fold.members[m], fold.predictions[m] = result.member, result.predictions
    fold.curve = result.curve or fold.curve
  end
  return { run = run, keep = keep }
end

---@param tasks lectern.FitTask[]
---@return lectern.FitTask
local function in_turn(tasks)
  local function run()
    return lists.map(tasks, function(task) return task.run() end)
  end
  local function keep(results)
    for i, task in ipairs(tasks) do
      task.keep(results[i])
    end
  end
  return { run = run, keep = keep }
end

---The work for some folds. Each task must run in a process of its own, and its result then goes to its `keep`.
---@param all lectern.FitFold[]
---@param problem lectern.Problem
---@param strategy lectern.Strategy
---@param options lectern.FitOptions
---@return lectern.FitTask[]
function folds.tasks(all, problem, strategy, options)
  local tasks = {}
  for f, fold in ipairs(all) do
    fold.lesson, fold.members, fold.predictions = lessons.new(problem, fold.train), {}, {}
    local own = lists.map(lists.join(REFERENCES, strategy.learners), function(learn, m)
      local held = f == 1 and m == #REFERENCES + 1 and fold.test or nil
      return task_for(fold, m, function()
        local member, curve = learn(fold.lesson, options, held)
        return member, held and curve
      end)
    end)
    -- The references are too quick for processes of their own.
    table.insert(tasks, in_turn(table.move(own, 1, #REFERENCES + 1, 1, {})))
    table.move(own, #REFERENCES + 2, #own, #tasks + 1, tasks)
  end
  return tasks
end

---How far each member is trusted at first. A line through too few rows can be wild, and with a target over
---several decades the references would swamp its small values.
---@param all lectern.FitFold[]
---@param strategy lectern.Strategy
---@return number[]
local function priors_of(all, strategy)
  local priors = lists.map(all[1].members, function() return 1 end)
  priors[folds.BASELINE], priors[folds.LINEAR] = BASELINE_PRIOR, LINEAR_PRIOR
  for _, fold in ipairs(all) do
    local lesson = assert(fold.lesson)
    if lesson.logarithms or not strategy.mixes then
      priors[folds.BASELINE], priors[folds.LINEAR] = 0, 0
    elseif #lesson.rows < 4 * #lesson.plain and not lesson.problem.classes then
      priors[folds.LINEAR] = 0
    end
  end
  return priors
end

---@param fold lectern.FitFold
---@param places integer[] among its held-out rows
---@param most? integer
---@return lectern.Array[] predictions
---@return lectern.Array wanted
local function evidence(fold, places, most)
  local rows = lists.map(
    table.move(places, 1, math.min(#places, most or #places), 1, {}),
    function(place) return fold.test[place] end
  )
  return lists.map(fold.predictions, function(all) return core.take_rows(all, places, most) end),
    problems.wanted(fold.lesson.problem, rows)
end

---@class lectern.HeldOut predictions for rows that had no part in them
---@field rows integer[]
---@field wanted lectern.Array
---@field network lectern.Array
---@field linear lectern.Array
---@field baseline lectern.Array

---@param all lectern.FitFold[]
---@param strategy lectern.Strategy
---@return lectern.HeldOut
function folds.held_out(all, strategy)
  local rows, pieces = {}, { wanted = {}, network = {}, linear = {}, baseline = {} }
  for _, fold in ipairs(all) do
    local priors = priors_of({ fold }, strategy)
    for _, part in ipairs(fold.parts) do
      local chosen = mixture.unseen(priors)
      if strategy.mixes and fold.parts[2] then
        local others =
          lists.join(table.unpack(lists.filter(fold.parts, function(other) return other ~= part end)))
        local predictions, wanted = evidence(fold, others, MIXED_ROWS)
        chosen = mixture.fit(predictions, wanted, priors, lessons.units(fold.lesson))
      end
      chosen.not_negative = fold.lesson.not_negative
      local predictions, wanted = evidence(fold, part)
      table.insert(pieces.wanted, wanted)
      table.insert(pieces.network, mixture.apply(chosen, function(m) return predictions[m] end))
      table.insert(pieces.linear, predictions[folds.LINEAR])
      table.insert(pieces.baseline, predictions[folds.BASELINE])
      for _, place in ipairs(part) do
        rows[#rows + 1] = fold.test[place]
      end
    end
  end
  local result = { rows = rows }
  for name, arrays in pairs(pieces) do
    result[name] = core.stack_rows(arrays)
  end
  return result
end

---The mixture that does best on all the held-out rows.
---@param all lectern.FitFold[]
---@param strategy lectern.Strategy
---@return lectern.Mixture
function folds.mixture(all, strategy)
  local pieces, wanted = lists.map(all[1].members, function() return {} end), {}
  for f, fold in ipairs(all) do
    local predictions
    predictions, wanted[f] = evidence(fold, lists.range(1, math.min(#fold.test, MIXED_ROWS)))
    for m, piece in ipairs(pieces) do
      piece[f] = predictions[m]
    end
  end
  return mixture.fit(
    lists.map(pieces, core.stack_rows),
    core.stack_rows(wanted),
    priors_of(all, strategy),
    lessons.units(all[1].lesson)
  )
end

---The members of all the folds, each with its weight.
---@param all lectern.FitFold[]
---@param whole lectern.FitFold one that holds no rows out
---@param chosen lectern.Mixture
---@return lectern.Member[]
function folds.members(all, whole, chosen)
  local kept = {}
  local weights = lists.map(chosen.weights, function(weight) return weight > LEAST_WEIGHT and weight or 0 end)
  for _, fold in ipairs(lists.join(all, { whole })) do
    local share = (fold == whole and WHOLE_SHARE or (1 - WHOLE_SHARE) / #all) / core.array(weights):sum()
    for m, member in ipairs(fold.members) do
      table.insert(kept, weights[m] > 0 and lists.merge(member, { weight = weights[m] * share }) or nil)
    end
  end
  return kept
end

return folds
