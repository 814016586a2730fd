-- The simple predictors that a fit must beat: the mean or the commonest class, and a linear model.
local core = require("lectern.core")
local lessons = require("lectern.fit.lesson")
local lists = require("lectern.base.lists")
local members = require("lectern.fit.member")

local references = {}

local MAX_NUMBERS = 2000000 -- among a linear model's inputs
local MAX_UPDATES = 60

---@param lesson lectern.Lesson
---@return lectern.Member
function references.baseline(lesson)
  local extra = lesson.problem.classes and 0.5 / #lesson.rows or 0 -- half a row of each class, so that none is impossible
  return {
    offsets = lists.map(
      lesson.targets,
      function(target) return (target.mean + extra) / (1 + extra * #lesson.targets) end
    ),
    scales = lists.map(lesson.targets, function() return 1 end),
  }
end

---Least squares, or logistic regression with a Gaussian prior of variance 1 on each weight.
---@param lesson lectern.Lesson
---@return lectern.Member
function references.linear(lesson)
  local self, has_classes = lessons.scaling(lesson, lesson.targets), lesson.problem.classes ~= nil
  self.columns, self.clip = lesson.plain, has_classes and 5 or nil
  local most = math.max(MAX_NUMBERS // #lesson.plain, 1000)
  local inputs = members.features(self, core.take_rows(lesson.problem.inputs, lesson.rows, most), has_classes)
  local data = core.dataset_of(inputs, lessons.scaled_targets(lesson, self, lesson.rows, most))
  self.network = core.network {
    layers = { select(2, inputs:shape()), #lesson.targets },
    output = has_classes and "softmax" or "linear",
    precision = has_classes and "single" or "double",
    init = { uniform = 0 },
  }
  local width = self.network.layers[1]
  if has_classes or width > core.max_regressors then
    local loss = has_classes and "cross_entropy" or "squared"
    core
      .trainer({ network = self.network, data = data, optimizer = "lbfgs", loss = loss, weight_decay = 1 / #data })
      :run { updates = MAX_UPDATES }
    return self
  end
  local weights, biases = {}, {}
  for t = 1, #lesson.targets do
    weights[t], biases[t] = select(3, core.regress(data, t))
  end
  self.network:set_weights(1, weights)
  self.network:set_biases(1, biases)
  return self
end

return references
