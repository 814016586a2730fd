-- The usual way to fit: in each fold, several different networks learn by Adam, and are then mixed.
--
-- The ideas are from D. Holzmüller, L. Grinsztajn and I. Steinwart, "Better by default: strong pre-tuned MLPs and
-- boosted trees on tabular data", and Y. Gorishniy, I. Rubachev and A. Babenko, "On embeddings for numerical
-- features in tabular deep learning".
local core = require("lectern.core")
local lessons = require("lectern.fit.lesson")
local lists = require("lectern.base.lists")
local members = require("lectern.fit.member")

---@class lectern.Recipe
---@field view "plain"|"soft"|"ramps" of the columns
---@field whitens? boolean which helps where the inputs are nearly collinear, as in a spectrum. Such a network has no dropout or input scales
---@field hidden integer[]
---@field activation lectern.Activation
---@field rate number a layer's is this over the root of its number of inputs
---@field gain number likewise for the first weights
---@field decay? number times the usual weight decay

---@type lectern.Recipe[]
local RECIPES = {
  { view = "ramps", hidden = { 64, 64 }, activation = "relu", rate = 0.05, gain = 0.3, decay = 4 },
  { view = "plain", hidden = { 64, 64, 64 }, activation = "silu", rate = 0.15, gain = 1, whitens = true },
  { view = "soft", hidden = { 256 }, activation = "sin", rate = 0.04, gain = 1 },
  { view = "ramps", hidden = { 128 }, activation = "sin", rate = 0.03, gain = 1.5 },
}

local SCALE_RATE, DROPOUT, BIAS = 0.09, 0.1, 0.3 -- the last is the first biases' standard deviation
local DECAY = { classes = 0.4, numbers = 0.1 }
local SMOOTHING = 0.05 -- of the classes' labels
local CLIP, WHITENED_CLIP, RIDGE = 3, 5, 0.003
local REACH = 0.25 -- of a network beyond its targets, as a share of their range. A stray input can send it far
local EPOCHS, MIN_UPDATES, MAX_UPDATES = 64, 600, 3000
local USUAL_RATE = 0.03 -- which the option `rate` replaces
local MAX_NUMBERS, MAX_WHITENED = 15000000, 500 -- among a network's inputs; columns
local CHECKS, CURVE_ROWS = 24, 1000

---The matrix that gives the inputs unit variance in every direction but the faintest.
---@param features lectern.Array
---@return lectern.Array
local function whitening(features)
  local centred = features - features:mean(1)
  local variances, directions = (centred:transpose():dot(centred) / #features):eigen()
  return directions * (variances + RIDGE) ^ -0.5
end

---@param recipe lectern.Recipe
---@param inputs integer
---@param lesson lectern.Lesson
---@param hidden? integer
---@return lectern.Network
local function new_network(recipe, inputs, lesson, hidden)
  local layers = lists.join(
    { inputs },
    lists.map(recipe.hidden, function(units) return hidden or units end),
    { #lesson.targets }
  )
  local init = {}
  for l = 1, #layers - 1 do
    init[l] = { normal = (l + 1 < #layers and recipe.gain or 0.1) / math.sqrt(layers[l]) }
  end
  local output = lesson.problem.classes and "softmax" or "linear"
  local net = core.network {
    layers = layers,
    activation = recipe.activation,
    output = output,
    init = init,
    precision = "single",
  }
  local middle = recipe.activation == "sin" and math.pi / 2 or 0 -- so that each unit starts as a bump
  for l = 1, #layers - 2 do
    net:set_biases(l, core.rng():array(layers[l + 1]) * BIAS + middle)
  end
  return net
end

---Small tables get more epochs, and large ones larger batches.
---@param rows integer
---@param epochs? integer
---@return integer batch
---@return integer updates
local function plan_updates(rows, epochs)
  local batch = math.min(rows, 32)
  while batch < 256 and rows > 200 * batch do
    batch = 2 * batch
  end
  local in_epoch = math.ceil(rows / batch)
  local most = math.max(MAX_UPDATES, math.min(15 * in_epoch, 10000))
  return batch, epochs and epochs * in_epoch or math.min(math.max(EPOCHS * in_epoch, MIN_UPDATES), most)
end

---@param recipe lectern.Recipe
---@param net lectern.Network
---@param data lectern.Dataset
---@param options lectern.FitOptions
---@return lectern.Trainer
---@return integer updates
local function new_trainer(recipe, net, data, options)
  local has_classes, rates = net.output == "softmax", {}
  local pace = (options.rate or USUAL_RATE) / USUAL_RATE
  for l = 1, #net.layers - 1 do
    rates[l] = recipe.rate * pace / math.sqrt(net.layers[l])
  end
  local batch, updates = plan_updates(#data, options.epochs)
  local trainer = core.trainer {
    network = net,
    data = data,
    optimizer = { "adam", beta2 = 0.95, scale_rate = recipe.whitens and 0 or SCALE_RATE * pace },
    loss = has_classes and "cross_entropy" or "squared",
    rate = rates,
    batch = batch,
    schedule = { "linear", updates = updates, warmup = updates // 10 },
    weight_decay = DECAY[has_classes and "classes" or "numbers"] * (recipe.decay or 1),
    dropout = not recipe.whitens and DROPOUT or nil,
  }
  return trainer, updates
end

---@param recipe lectern.Recipe
---@param lesson lectern.Lesson
---@param options lectern.FitOptions
---@param held? integer[] rows on which to record a learning curve, which decides nothing
---@return lectern.Member
---@return lectern.Frame? curve
local function train(recipe, lesson, options, held)
  local self = lessons.scaling(lesson, lesson.logarithms or lesson.targets)
  self.columns, self.logarithmic = lesson[recipe.view], lesson.logarithms and true
  if recipe.whitens and #self.columns <= MAX_WHITENED then
    self.mixing = whitening(members.features(self, lesson.sample, false))
  end
  self.clip = recipe.whitens and WHITENED_CLIP or CLIP
  local centres = members.features(self, lesson.sample, false):mean(1)
  local function examples(rows, most)
    local targets = lessons.scaled_targets(lesson, self, rows, most)
    if lesson.problem.classes then
      targets = targets * (1 - SMOOTHING) + SMOOTHING / #lesson.targets
    end
    return core.dataset_of(
      members.features(self, core.take_rows(lesson.problem.inputs, rows, most), true, centres),
      targets
    )
  end
  local net = new_network(recipe, #centres, lesson, options.hidden)
  local most = math.max(MAX_NUMBERS // (#centres * (self.mixing and 5 or 1) + 4 * #lesson.targets), 1000)
  local data = examples(lesson.rows, most)
  if not lesson.problem.classes then
    local low, high = data:targets():min(), data:targets():max()
    self.bounds = { low - REACH * (high - low), high + REACH * (high - low) }
  end
  local trainer, updates = new_trainer(recipe, net, data, options)
  local curve, ending = trainer:run {
    updates = updates,
    at = held and lists.log_range(math.max(updates // 100, 1), updates, CHECKS) or nil,
    watch = held and { train = examples(lesson.rows, CURVE_ROWS), validation = examples(held, CURVE_ROWS) }
      or nil,
    measure = lesson.problem.classes and "misclassified" or "rms",
  }
  if ending == "diverged" then
    core.check.fail("training diverged; give a smaller rate")
  end
  net:set_biases(1, core.array(net:biases(1)) - core.array(net:weights(1)):dot(centres))
  self.network = net
  return self, held and curve:select { "epoch", "train", "validation" }
end

---@type lectern.Strategy
return {
  mixes = true,
  learners = lists.map(RECIPES, function(recipe)
    return function(lesson, options, held) return train(recipe, lesson, options, held) end
  end),
}
