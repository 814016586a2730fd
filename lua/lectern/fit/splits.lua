-- Ways to hold rows out, so that the error on them says something about new rows.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local text = require("lectern.base.text")

local splits = {}

---@class lectern.FitFold
---@field train integer[] in random order
---@field test integer[]
---@field parts integer[][] places in `test`. Each part is predicted by a mixture that the others chose

local MAX_TRAINING_ROWS, MAX_TESTED_NUMBERS, PARTS = 200000, 2000000, 8
local PAIRS = 1000 -- of neighbours, to compare

---For each row, the number of the group that it must stay with, and how many there are.
---@param problem lectern.Problem
---@param folds integer
---@return integer[] groups
---@return integer count
function splits.groups(problem, folds)
  if problem.groups then
    local values = lists.positions(lists.keys(lists.positions(problem.groups)))
    return lists.map(problem.groups, function(value) return values[value] end), #lists.keys(values)
  end
  local groups, count = core.number_rows(problem.inputs)
  if count < folds then
    local message = "The inputs have only %s, so the error is that on further rows with those same inputs."
    table.insert(problem.notes, message:format(text.count(count, "combination")))
    return lists.range(1, problem.count), problem.count
  elseif count < problem.count then
    local message =
      "%s the inputs of an earlier row. Such rows are held out together, so the error is that on new inputs."
    table.insert(
      problem.notes,
      message:format(text.count(problem.count - count, "row repeats", "rows repeat"))
    )
  end
  return groups, count
end

---@param problem lectern.Problem
---@param count integer folds
---@param groups integer[]
---@param role fun(row: integer, fold: integer): "train"|"test"|nil
---@param rng lectern.Rng
---@return lectern.FitFold[]
local function folds_by(problem, count, groups, role, rng)
  local order, folds = rng:permutation(problem.count), {}
  local max_test = MAX_TESTED_NUMBERS
    // count
    // (problem.classes and #problem.classes or #problem.target_names)
  for f = 1, count do
    local train, test, parts, part_of, seen = {}, {}, {}, {}, 0
    for i = 1, #order do -- each fold starts elsewhere, as it may take only its first rows
      local row = order[(i + f * #order // count) % #order + 1]
      local own = role(row, f)
      if own == "train" and #train < MAX_TRAINING_ROWS then
        train[#train + 1] = row
      elseif own == "test" and #test < max_test then
        test[#test + 1] = row
        if not part_of[groups[row]] then
          parts[seen % PARTS + 1] = parts[seen % PARTS + 1] or {}
          part_of[groups[row]], seen = parts[seen % PARTS + 1], seen + 1
        end
        table.insert(part_of[groups[row]], #test)
      end
    end
    folds[#folds + 1] = train[1] and test[1] and { train = train, test = test, parts = parts } or nil
  end
  return folds
end

---Folds of whole groups, which are dealt in random order, each to the fold that has fewest rows.
---@param problem lectern.Problem
---@param count integer
---@param groups integer[]
---@param rng lectern.Rng
---@return lectern.FitFold[]
function splits.at_random(problem, count, groups, rng)
  local sizes, loads, fold_of = {}, {}, {}
  for _, group in ipairs(groups) do
    sizes[group] = (sizes[group] or 0) + 1
  end
  for _, group in ipairs(rng:permutation(#sizes)) do
    local lightest = 1
    for f = 2, count do
      lightest = (loads[f] or 0) < (loads[lightest] or 0) and f or lightest
    end
    fold_of[group], loads[lightest] = lightest, (loads[lightest] or 0) + sizes[group]
  end
  return folds_by(
    problem,
    count,
    groups,
    function(row, f) return fold_of[groups[row]] == f and "test" or "train" end,
    rng
  )
end

---A fold that holds no rows out.
---@param problem lectern.Problem
---@param rng lectern.Rng
---@return lectern.FitFold
function splits.whole(problem, rng)
  local order = rng:permutation(problem.count)
  return { train = table.move(order, 1, math.min(#order, MAX_TRAINING_ROWS), 1, {}), test = {}, parts = {} }
end

---For each group, the number of rows before its first.
---@param groups integer[]
---@return integer[]
local function starts_of(groups)
  local starts = {}
  for row, group in ipairs(groups) do
    starts[group] = starts[group] or row - 1
  end
  return starts
end

---Folds of neighbouring rows. Each has `pieces` stretches, spread over the file.
---@param problem lectern.Problem
---@param count integer
---@param groups integer[]
---@param pieces integer
---@param rng lectern.Rng
---@return lectern.FitFold[]
function splits.in_stretches(problem, count, groups, pieces, rng)
  local starts = starts_of(groups)
  local function role(row, f)
    return starts[groups[row]] * count * pieces // problem.count % count + 1 == f and "test" or "train"
  end
  return folds_by(problem, count, groups, role, rng)
end

---The second half of the file in stretches, each predicted from the rows before it.
---@param problem lectern.Problem
---@param count integer
---@param groups integer[]
---@param rng lectern.Rng
---@return lectern.FitFold[]
function splits.forward(problem, count, groups, rng)
  local starts = starts_of(groups)
  local function stretch_at(before) return (2 * before - problem.count) * count // problem.count + 1 end
  local function role(row, f)
    local own = stretch_at(row - 1)
    return own < f and "train" or own == f and stretch_at(starts[groups[row]]) == f and "test" or nil
  end
  return folds_by(problem, count, groups, role, rng)
end

---For each column, the mean square difference of some rows from those `lag` later, over twice its variance.
---That is about 1 by chance.
---@param values lectern.Array
---@param lag integer
---@param rng lectern.Rng
---@return number mean over the columns
local function unlikeness(values, lag, rng)
  local count = #values - lag
  local rows = lists.map(
    lists.range(1, math.min(count, PAIRS)),
    function(i) return count > PAIRS and rng:integer(count) or i end
  )
  local first = core.take_rows(values, rows)
  local second = core.take_rows(values, lists.map(rows, function(row) return row + lag end))
  local spreads, sum, columns = core.survey(first), 0, 0
  for c, step in ipairs(core.survey(first - second)) do
    if spreads[c].sd > 0 and step.count > 0 then
      sum = sum + ((step.sd / spreads[c].sd) ^ 2 + (step.mean / spreads[c].sd) ^ 2) / 2
      columns = columns + 1
    end
  end
  return columns > 0 and sum / columns or 1
end

---Whether the first target never turns back, or has each class in one stretch.
---@param problem lectern.Problem
---@return boolean is_sorted
---@return integer changes from row to row
local function is_sorted(problem)
  local values, rises, falls = core.column(problem.targets, 1), 0, 0
  for row = 2, #values do
    rises = rises + (values[row] > values[row - 1] and 1 or 0)
    falls = falls + (values[row] < values[row - 1] and 1 or 0)
  end
  return rises == 0 or falls == 0 or (problem.classes ~= nil and rises + falls < #problem.classes),
    rises + falls
end

---If neighbouring rows are much more alike than chance, into how many stretches a fold should be cut.
---@param problem lectern.Problem
---@param rng lectern.Rng
---@return integer? pieces
function splits.stretches_needed(problem, rng)
  local bar = math.min(0.7, 1 - 3.5 / math.sqrt(problem.count))
  local sorted, changes = is_sorted(problem)
  if sorted then -- rows a little further apart have nearly the same target too
    local lag = math.max(problem.count // 20, 2)
    return unlikeness(problem.inputs, 1, rng) < bar * unlikeness(problem.inputs, lag, rng) and 4 or nil
  elseif not problem.classes then
    return unlikeness(problem.targets, 1, rng) < bar and 1 or nil
  end
  local sizes, by_chance = {}, problem.count
  for _, class in ipairs(core.column(problem.targets, 1)) do
    sizes[class] = (sizes[class] or 0) + 1
  end
  for _, class in ipairs(lists.keys(sizes)) do
    by_chance = by_chance - sizes[class] ^ 2 / problem.count
  end
  return changes < bar * by_chance and 4 or nil
end

return splits
