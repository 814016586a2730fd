-- A fit in words, for someone who is no specialist.
local lists = require("lectern.base.lists")
local reading = require("lectern.data.read.options")
local text = require("lectern.base.text")

local report = {}
local spell = reading.spell

local WIDTH, MAX_NOTES, MAX_SHOWN_CLASSES, MAX_SHOWN_INPUTS = 100, 1000, 12, 8
local MANY_KINDS, MUCH = 12, 0.2 -- values of a column that may name subjects, and its share of the harm
local CLEARLY = 0.97 -- an error must be under this share of another to beat it

---@alias lectern.FitFacts { ordered: boolean?, folds: integer, leaks: string[], luck: boolean[] }

---@param words string
---@param ... any
---@return string
local function paragraph(words, ...) return table.concat(text.wrap(words:format(...), WIDTH), "\n") end

---@param share number
---@return string
local function percent(share) return ("%.1f%%"):format(100 * share) end

---@param rows string[][]
---@return string aligned with the first column to the left, and the others to the right
local function columns(rows)
  local widths = {}
  for _, row in ipairs(rows) do
    for c, cell in ipairs(row) do
      widths[c] = math.max(widths[c] or 0, text.width(cell))
    end
  end
  local function aligned(cell, c)
    local padding = (" "):rep(widths[c] - text.width(cell))
    return c == 1 and "  " .. cell .. padding or padding .. cell
  end
  return table.concat(
    lists.map(rows, function(row) return table.concat(lists.map(row, aligned), "   ") end),
    "\n"
  )
end

---@param problem lectern.Problem
---@return string
local function what_was_read(problem)
  local inputs = lists.map(problem.origin.inputs, function(source) return source.name end)
  local target, classes = text.list(problem.target_names), problem.classes
  if classes then
    target = ("%s, which is one of %d classes (%s),"):format(target, #classes, text.list(classes))
  end
  local message = "%s has %s. The model predicts %s from %s: %s."
  local name = problem.name:gsub("^the ", "The "):gsub("^standard input$", "Standard input")
  local lines = {
    paragraph(
      message,
      name,
      text.count(problem.count, "row") .. (problem.rows and " with a target" or ""),
      target,
      text.count(#inputs, "input"),
      text.list(inputs, 20)
    ),
  }
  for i = 1, math.min(#problem.notes, MAX_NOTES) do
    lines[i + 1] = "- " .. table.concat(text.wrap(problem.notes[i], WIDTH - 2), "\n  ")
  end
  return table.concat(lines, "\n")
end

---@param fields table
---@param problem lectern.Problem
---@param facts lectern.FitFacts
---@return string
local function errors_of(fields, problem, facts)
  local rows
  local how = ("on rows that had no part in the fit, from %d folds"):format(facts.folds)
  if facts.ordered then
    how = "on the second half of the file, where each stretch is predicted from the rows before it"
  elseif problem.group_name then
    how = ("on values of %s that had no part in the fit, from %d folds"):format(
      problem.group_name,
      facts.folds
    )
  end
  if problem.classes then
    local row = fields.errors[1]
    local function line(name, wrong, loss)
      return { name, percent(1 - wrong), percent(wrong), ("%.3f"):format(loss) }
    end
    rows = {
      { "", "accuracy", "misclassified", "log loss" },
      line("network", row.network, row.log_loss),
      line("linear model", row.linear, row.linear_log_loss),
      line("commonest class", row.baseline, row.baseline_log_loss),
    }
    how = how .. ". The log loss judges the probabilities, and 0 is the best"
  else
    rows = { { "" }, { "network" }, { "linear model" }, { "always the mean" } }
    for t, row in ipairs(fields.errors) do
      for r, cell in ipairs { text.shorten(row.target, 24), row.network, row.linear, row.baseline } do
        rows[r][t + 1] = text.plain(cell, 3)
      end
    end
    how = how .. ". It is the root mean square, in the target's own units"
  end
  return paragraph("The error %s:", how) .. "\n\n" .. columns(rows)
end

---@param row table of the errors
---@param has_classes boolean
---@param may_be_luck boolean
---@return string? verdict
---@return boolean has_learned whether anything beats the baseline
local function verdict_on(row, has_classes, may_be_luck)
  local guess = has_classes and "the commonest class" or "the mean"
  local own, linear, baseline =
    row.log_loss or row.network, row.linear_log_loss or row.linear, row.baseline_log_loss or row.baseline
  if math.min(own, linear) > CLEARLY * baseline then
    local message =
      "For %s, the model is no better than always guessing %s. It has found nothing in these inputs that predicts it."
    return paragraph(message, row.target, guess), false
  elseif may_be_luck and own <= CLEARLY * baseline then
    local message =
      "For %s, the model is not clearly better than always guessing %s. On these rows its lead may be luck."
    return paragraph(message, row.target, guess), true
  elseif own > CLEARLY * linear then
    local message = "For %s, the network is no better than a linear model, which is simpler to explain.%s"
    return paragraph(message, row.target, has_classes and " The log loss decides that." or ""), true
  end
  return nil, true
end

---@param errors lectern.Frame
---@param has_classes boolean
---@return string
local function on_stretches(errors, has_classes)
  local figures = lists.map(errors, function(row)
    local function shown(error)
      return has_classes and percent(error) .. " misclassified" or text.plain(error, 3)
    end
    return ("%s for %s (%s: %s)"):format(
      shown(row.stretches),
      row.target,
      has_classes and "commonest class" or "always the mean",
      shown(row.stretches_baseline)
    )
  end)
  local message = "Neighbouring rows are much more alike than chance, as in readings of one subject or over time. "
    .. "The error above holds for new rows from among those in the file. With whole stretches held out it is %s, "
    .. "and that holds for new subjects or periods. For an exact figure, name the subject with %s, or give %s for later rows."
  return paragraph(message, text.list(figures), spell("group"), spell("ordered"))
end

---@param confusion lectern.Frame
---@return string
local function confusions(confusion)
  local names = confusion:names()
  local function short(name) return text.shorten(name, 14) end
  local rows = { lists.map(names, function(name, c) return c == 1 and "" or short(name) end) }
  for r, row in ipairs(confusion) do
    rows[r + 1] = lists.map(names, function(name) return short(tostring(row[name])) end)
  end
  return "The rows of each class, by what was predicted for them:\n\n" .. columns(rows)
end

---@param importance lectern.Frame
---@return string?
local function what_matters(importance)
  local rows = {}
  for i, row in ipairs(importance) do
    table.insert(
      rows,
      i <= MAX_SHOWN_INPUTS
          and row.share >= 0.005
          and { text.shorten(row.input, 40), ("%.0f%%"):format(100 * row.share) }
        or nil
    )
  end
  return rows[1]
    and "The inputs that matter most, by their share of the harm when each is shuffled:\n\n"
      .. columns(rows)
end

---Warns where the model leans on a column that may name subjects, whose own rows it has then seen.
---@param importance lectern.Frame
---@param problem lectern.Problem
---@return string?
local function on_subjects(importance, problem)
  for _, source in ipairs(problem.origin.inputs) do
    local has_many = source.levels and #source.levels > MANY_KINDS
    local row = has_many and importance:where({ input = source.name })[1]
    if row and row.share > MUCH then
      local message = "The model leans on %s, and the error above holds only for further rows of the same %s. "
        .. "If that names subjects or sites, and you will predict for new ones, fit again with %s."
      return paragraph(message, source.name, source.name, spell("group", source.name))
    end
  end
  return nil
end

---@param fields table a model's
---@param problem lectern.Problem
---@param facts lectern.FitFacts
---@return string
function report.of(fields, problem, facts)
  local has_classes, has_learned = problem.classes ~= nil, false
  local parts = { what_was_read(problem), errors_of(fields, problem, facts) }
  for t, row in ipairs(fields.errors) do
    local verdict, is_learned = verdict_on(row, has_classes, facts.luck[t])
    table.insert(parts, verdict)
    has_learned = has_learned or is_learned
  end
  if fields.errors[1].stretches then
    table.insert(parts, on_stretches(fields.errors, has_classes))
  end
  if has_classes and #problem.classes <= MAX_SHOWN_CLASSES then
    table.insert(parts, confusions(fields.confusion))
  end
  if has_learned and fields.importance and fields.importance[2] then
    table.insert(parts, what_matters(fields.importance))
  end
  if has_learned and fields.importance and not problem.group_name then
    table.insert(parts, on_subjects(fields.importance, problem))
  end
  if facts.leaks[1] then
    local message = "%s alone gives the target away. If it is made from the target, or is not known beforehand, "
      .. "the error above means nothing; fit again with %s."
    local named = (facts.leaks[2] and "Each of " or "") .. text.list(facts.leaks)
    table.insert(parts, paragraph(message, named, spell("ignore", table.concat(facts.leaks, ","))))
  end
  if fields.history then
    table.insert(parts, paragraph("Li and Peng's diagnosis: %s", fields.diagnosis))
  end
  return table.concat(parts, "\n\n")
end

return report
