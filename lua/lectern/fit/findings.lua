-- What the held-out rows show: the errors, the confusions, and which inputs matter.
local answers = require("lectern.fit.answers")
local core = require("lectern.core")
local frame = require("lectern.frame")
local lessons = require("lectern.fit.lesson")
local lists = require("lectern.base.lists")
local members = require("lectern.fit.member")
local mixture = require("lectern.fit.mixture")
local problems = require("lectern.fit.problem")

local findings = {}

local PREDICTORS = { "network", "linear", "baseline" }
local SHUFFLED_ROWS, SHUFFLED_NUMBERS, MAX_RANKED = 2000, 400000, 300
local LEAK_ROWS, SUSPECTS = 2000, 5

---@param held lectern.HeldOut
---@param problem lectern.Problem
---@return table[] one row for each target
function findings.errors(held, problem)
  ---@type table[]
  local rows = lists.map(problem.target_names, function(name) return { target = name } end)
  local classes = problem.classes and answers.likeliest(held.wanted)
  for _, name in ipairs(PREDICTORS) do
    if classes then
      local wrong = lists.filter(
        answers.likeliest(held[name]),
        function(class, row) return class ~= classes[row] end
      )
      rows[1][name] = #wrong / #classes
      rows[1][name == "network" and "log_loss" or name .. "_log_loss"] =
        mixture.log_loss(held[name], held.wanted)
    else
      for t, length in ipairs((held[name] - held.wanted):norm(1):totable()) do
        rows[t][name] = length / math.sqrt(#held.rows)
      end
    end
  end
  rows[1].accuracy = classes and 1 - rows[1].network
  return rows
end

---For each target, whether the model's lead over the baseline may be luck: whether its sum over the groups of
---rows is within two standard errors of nothing.
---@param held lectern.HeldOut
---@param problem lectern.Problem
---@param groups integer[] for each row of the table
---@return boolean[]
function findings.luck(held, problem, groups)
  local function losses(predicted)
    if problem.classes then
      return core.reshape(mixture.log_losses(predicted, held.wanted), 0, #held.rows, 1)
    end
    return (predicted - held.wanted) ^ 2
  end
  local leads = losses(held.baseline) - losses(held.network)
  return lists.map(problem.target_names, function(_, t)
    local places, sums = {}, {}
    for i, lead in ipairs(core.column(leads, t)) do
      local group = groups[held.rows[i]]
      places[group] = places[group] or #sums + 1
      sums[places[group]] = (sums[places[group]] or 0) + lead
    end
    local all = core.array(sums)
    return all:sum() < 2 * (all - all:mean()):norm()
  end)
end

---The multiple correlation of each target with the inputs, whose gaps are filled.
---@param problem lectern.Problem
---@return number[]
function findings.correlations(problem)
  if problem.classes or #problem.input_names > core.max_regressors then
    return {}
  end
  local columns = lists.map(
    core.survey(problem.inputs),
    function(facts, c) return { input = c, fill = facts.mean } end
  )
  local data, found =
    core.dataset_of(core.features(problem.inputs, { columns = columns }), problem.targets), {}
  for t = 1, #problem.target_names do
    found[t] = core.regress(data, t)
  end
  return found
end

---For each row and target, what was observed and what was predicted, in the order of the file.
---@param held lectern.HeldOut
---@param problem lectern.Problem
---@return lectern.Frame
function findings.predictions(held, problem)
  local order, classes = core.order(held.rows, #held.rows), problem.classes
  local wanted, predicted = core.take_rows(held.wanted, order), core.take_rows(held.network, order)
  local names, columns =
    { "row", "target", "observed", "predicted" }, { row = {}, target = {}, observed = {}, predicted = {} }
  for t, name in ipairs(problem.target_names) do
    local before = (t - 1) * #order
    for i, place in ipairs(order) do
      local row = held.rows[place]
      columns.row[before + i], columns.target[before + i] = problem.rows and problem.rows[row] or row, name
    end
    for column, values in pairs { observed = wanted, predicted = predicted } do
      table.move(
        classes and answers.class_names(values, classes) or core.column(values, t),
        1,
        #order,
        before + 1,
        columns[column]
      )
    end
  end
  if classes then
    names[5], columns.probability = "probability", predicted:max(2):totable()
  end
  return frame.of_columns(names, columns, #columns.row)
end

---For each observed class, how many of its rows were predicted as each.
---@param predictions lectern.Frame
---@param classes string[]
---@return lectern.Frame
function findings.confusion(predictions, classes)
  local places, first = lists.positions(classes), "observed"
  while places[first] do
    first = first .. "_"
  end
  local columns = { [first] = classes }
  for _, class in ipairs(classes) do
    columns[class] = lists.map(classes, function() return 0 end)
  end
  local predicted = predictions._columns.predicted
  for row, observed in ipairs(predictions._columns.observed) do
    local counts = columns[predicted[row]]
    counts[places[observed]] = counts[places[observed]] + 1
  end
  return frame.of_columns(lists.join({ first }, classes), columns, #classes)
end

---The first and the last of the inputs that each of the table's columns gave.
---@param origin lectern.Origin
---@return { name: string, first: integer, last: integer }[]
local function spans_of(origin)
  local last = 0
  return lists.map(origin.inputs, function(source)
    local first = last + 1
    last = last + (source.levels and #source.levels or 1)
    return { name = source.name, first = first, last = last }
  end)
end

---How much the held-out loss grows when each column is shuffled, as a share of that growth for them all.
---@param all lectern.FitFold[]
---@param chosen lectern.Mixture
---@param rng lectern.Rng
---@return lectern.Frame? importance none if there are very many columns
function findings.importance(all, chosen, rng)
  local problem = all[1].lesson.problem
  local spans = spans_of(problem.origin)
  if #spans > MAX_RANKED then
    return nil
  end
  local budget = math.min(SHUFFLED_NUMBERS // #spans // #problem.input_names, SHUFFLED_ROWS)
  local growths, most = core.array(lists.map(spans, function() return 0 end)), math.max(budget // #all, 16)
  for _, fold in ipairs(all) do
    local inputs, wanted =
      core.take_rows(problem.inputs, fold.test, most), problems.wanted(problem, fold.test, most)
    local count, width = wanted:shape()
    local donors = core.take_rows(
      problem.inputs,
      lists.map(lists.range(1, count), function() return rng:integer(problem.count) end)
    )
    local variants = lists.map(
      spans,
      function(span) return core.splice(inputs, donors, span.first, span.last) end
    )
    variants = core.stack_rows(lists.join({ inputs }, variants))
    local predictions = mixture.apply(
      chosen,
      function(m) return members.predict(fold.members[m], variants) end
    )
    local function loss(number)
      local own = core.reshape(predictions, number * count * width, count, width)
      return problem.classes and mixture.log_loss(own, wanted)
        or ((own - wanted) / lessons.units(fold.lesson)):norm() ^ 2 / count
    end
    growths = growths + core.array(lists.map(lists.range(1, #spans), loss)) - loss(0)
  end
  growths = growths:map(function(growth) return math.max(growth, 0) end)
  local rows = lists.map(
    spans,
    function(span, i) return { input = span.name, share = growths[i] / math.max(growths:sum(), 1e-300) } end
  )
  return frame.new(lists.sorted(rows, function(row) return -row.share end), { "input", "share" })
end

---Whether one column all but gives the first target. Rows that are next to each other in it then have the same target.
---@param problem lectern.Problem
---@param name string
---@param rows integer[] in random order
---@return boolean
local function gives_away(problem, name, rows)
  local span = lists.filter(spans_of(problem.origin), function(other) return other.name == name end)[1]
  local inputs, targets =
    core.take_rows(problem.inputs, rows, LEAK_ROWS),
    core.column(core.take_rows(problem.targets, rows, LEAK_ROWS), 1)
  local keys = core.column(inputs, span.first)
  for c = span.first + 1, span.last do
    for row, value in ipairs(core.column(inputs, c)) do
      keys[row] = keys[row] + value * (c - span.first + 1)
    end
  end
  local order, near, by_chance = core.order(keys, #keys), 0, 0
  local function distance(a, b) return problem.classes and (a == b and 0 or 1) or (a - b) ^ 2 end
  for i = 2, #order do
    near = near + distance(targets[order[i]], targets[order[i - 1]])
    by_chance = by_chance + distance(targets[i], targets[i - 1])
  end
  local least = problem.classes and #problem.classes - 1 or 0 -- it must change so often anyway
  local is_line = false
  if
    not problem.classes
    and span.first == span.last
    and not lists.positions(lists.map(keys, function(key) return key ~= key end))[true]
  then
    is_line = (core.regress(core.dataset(keys, targets), 1) or 0) > 0.999
  end
  return is_line or (#keys >= 30 and near - least < 0.01 * by_chance)
end

---The names of the inputs that give the target away. A lone input is expected to.
---@param problem lectern.Problem
---@param importance? lectern.Frame
---@param rows integer[] in random order
---@return string[]
function findings.leaks(problem, importance, rows)
  if not (importance and importance[2]) then
    return {}
  end
  local foremost = table.move(importance:column("input"), 1, math.min(#importance, SUSPECTS), 1, {})
  return lists.filter(foremost, function(name) return gives_away(problem, name, rows) end)
end

return findings
