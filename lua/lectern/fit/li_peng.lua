-- Li and Peng's way to fit: one network of logistic units, which ρ stops. And their diagnosis of any fit.
local core = require("lectern.core")
local diagnostics = require("lectern.theory.diagnostics")
local lessons = require("lectern.fit.lesson")
local lists = require("lectern.base.lists")
local members = require("lectern.fit.member")
local replay = require("lectern.train.replay")
local rho = require("lectern.theory.rho")
local theory = require("lectern.theory.li_peng")

local li_peng = { mixes = false }

local THRESHOLD = ("%.0e"):format(rho.THRESHOLD):gsub("e%-0", "e-")
local DIAGNOSED_ROWS = 10000

---A member without its network, which scales every column to [0, 1].
---@param lesson lectern.Lesson
---@return lectern.Member
local function new_member(lesson)
  local function range_of(facts) return facts.max > facts.min and facts.max - facts.min or 1.0 end
  local inputs = core.survey(core.take_rows(lesson.problem.inputs, lesson.rows))
  local targets = core.survey(core.take_rows(lesson.problem.targets, lesson.rows))
  return {
    columns = lists.map(
      inputs,
      function(facts, c)
        return {
          input = c,
          fill = facts.mean,
          mean = facts.count > 0 and facts.min or 0,
          scale = range_of(facts),
        }
      end
    ),
    offsets = lists.map(targets, function(facts) return facts.min end),
    scales = lists.map(targets, range_of),
  }
end

---@param self lectern.Member
---@param lesson lectern.Lesson
---@param rows integer[]
---@param most integer
---@return lectern.Dataset
local function examples(self, lesson, rows, most)
  local inputs = members.features(self, core.take_rows(lesson.problem.inputs, rows, most), false)
  return core.dataset_of(inputs, lessons.scaled_targets(lesson, self, rows, most))
end

---@param lesson lectern.Lesson
---@return string? reason none if its rows have a ρ
function li_peng.why_not(lesson)
  if lesson.problem.classes then
    return "ρ is not defined for classes"
  elseif lesson.targets[2] then
    return "ρ is defined for one target only"
  elseif #lesson.problem.input_names > core.max_regressors then
    return "there are too many inputs for R"
  end
  local R = core.regress(examples(new_member(lesson), lesson, lesson.rows, DIAGNOSED_ROWS), 1)
  if not R then
    return "the target is constant"
  end
  return R == 0 and "R is 0, and ρ divides by it" or nil
end

---@param data lectern.Dataset
---@param options lectern.FitOptions
---@param run { updates: integer, held: lectern.Dataset?, stop: lectern.Rule? }
---@return lectern.Network
---@return lectern.Frame history
local function train(data, options, run)
  local net = theory.network(#data.input_names, options.hidden or 10)
  local history, ending =
    core.trainer({ network = net, data = data, rate = options.rate or 0.5, order = "fixed" }):run {
      epochs = options.epochs or math.max(math.min(5000, run.updates // #data), 3),
      monitor = rho.monitor(net, data, run.held),
      stop = run.stop,
    }
  if ending == "diverged" then
    core.check.fail("training diverged; give a smaller rate")
  end
  return net, history
end

---@param lesson lectern.Lesson
---@param options lectern.FitOptions
---@return lectern.Member
---@return lectern.Frame history
local function learn(lesson, options)
  local self = new_member(lesson)
  local data = examples(self, lesson, lesson.rows, #lesson.rows)
  local net, history = train(data, options, { updates = 20000000, stop = rho.rule() })
  self.network = net
  return self, history
end

li_peng.learners = { learn }

---The history of their network, which trains on past its stop to show what follows.
---@param lesson lectern.Lesson
---@param held integer[]
---@return lectern.Frame
function li_peng.trial(lesson, held)
  local self = new_member(lesson)
  local data = examples(self, lesson, lesson.rows, DIAGNOSED_ROWS)
  local updates = math.min(1000 * #data + 50000, 800000, 100000000 // (10 * #self.columns))
  return select(
    2,
    train(data, {}, { updates = updates, held = examples(self, lesson, held, DIAGNOSED_ROWS) })
  )
end

---Their reading of such a history.
---@param history lectern.Frame
---@return string
function li_peng.diagnosis(history)
  local _, last, ending = replay(rho.rule(), history)
  local zone = last.zone == "none" and "not in sight" or last.zone
  local verdict
  if ending == "li_peng" then
    local message = "their network's ρ fell under %s at epoch %d (overfitting %s), so they would stop there."
    verdict = message:format(THRESHOLD, last.epoch, zone)
  else
    local message = "their network's ρ stayed over %s for all %d epochs, and ended at %.1e (overfitting %s)."
    verdict = message:format(THRESHOLD, last.epoch, last.rho, zone)
  end
  if not last.dy then
    return verdict
  end
  local onset = diagnostics.onset(history, "dy")
  if onset then
    return ("%s On held-out rows that network began to overfit at epoch %d."):format(verdict, onset.epoch)
  end
  return ("%s On held-out rows that network did not overfit in %d epochs."):format(verdict, #history)
end

return li_peng
