-- Statistics over the groups of a frame's rows.
local bookkeeping = require("lectern.frame.bookkeeping")
local check = require("lectern.core").check
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local measures = require("lectern.frame.measures")
local statistics = require("lectern.base.statistics")
local text = require("lectern.base.text")

local summary = {}

---The columns worth summarizing when none is named: all that hold numbers or booleans.
---@param self lectern.Frame
---@param by string[]
---@return string[]
local function measured_columns(self, by)
  local skipped = lists.merge(bookkeeping.columns(self), lists.positions(lists.join(by, { "run" })))
  return lists.filter(self._names, function(name)
    local column = self._columns[name]
    local has_value = false
    for row = 1, #self do
      local kind = type(column[row])
      if kind ~= "nil" and kind ~= "number" and kind ~= "boolean" then
        return false
      end
      has_value = has_value or kind ~= "nil"
    end
    return has_value and not skipped[name]
  end)
end

---Makes one row for each group, with its values of `by` and the numbers of runs that diverged and failed.
---A row with a NaN counts as diverged. The values of a diverged run stay in, so that none is averaged away.
---@param self lectern.Frame
---@param by string[]
---@param of string[]
---@param who string
---@param describe fun(into: table, name: string, values: number[])
---@return table[] results
---@return integer[][] groups the rows behind each
local function describe_groups(self, by, of, who, describe)
  local columns = lists.map(of, function(name) return frame.numbers(self, name, who) end)
  local flags = self._columns.diverged or {}
  local groups = frame.partition(self, by, who)
  local results = lists.map(groups, function(rows)
    local result = { diverged = bookkeeping.count_flagged(self, "diverged", rows) or 0 }
    result.failed = bookkeeping.count_flagged(self, "failed", rows)
    local has_nan = {}
    for c, column in ipairs(columns) do
      local values = {}
      local count = 0
      for i = 1, #rows do
        local value = column[rows[i]]
        if value then
          count = count + 1
          values[count] = value
        end
        if value ~= value then
          has_nan[i] = true
        end
      end
      describe(result, of[c], values)
    end
    for i in pairs(has_nan) do
      if bookkeeping.flag_count(flags[rows[i]]) == 0 then
        result.diverged = result.diverged + 1
      end
    end
    result[frame.MEASURE] = frame.measure_in(self, rows) --[[@as any]]
    for _, name in ipairs(by) do
      result[name] = self._columns[name][rows[1]]
    end
    return result
  end)
  return results, groups
end

local STATISTICS = { "count", "mean", "sd", "se", "low", "high", "median", "min", "max" }

---@param self lectern.Frame
---@param options? lectern.SummarizeOptions|string
---@return lectern.Frame
function summary.summarize(self, options)
  local who = "frame:summarize"
  if type(options) == "string" then
    options = { of = options }
  end
  options = check.options(options or {}, who, { "of", "by", "level", "quantiles" })
  local by = lists.of(options.by)
  local of = options.of and lists.of(options.of) or measured_columns(self, by)
  local level = check.number(options.level or 0.95, who .. ": level", "fraction")
  local labels = lists.join(STATISTICS)
  local probabilities = { median = 0.5, min = 0, max = 1 }
  for _, probability in ipairs(lists.of(options.quantiles)) do
    if probability ~= 1 then
      check.number(probability, who .. ": a quantile", "fraction")
    end
    local label = "q" .. text.plain(100 * probability, 10)
    labels[#labels + 1] = label
    probabilities[label] = probability
  end

  local taken = lists.positions(by)
  local prefixed = #of > 1 or #lists.filter(labels, function(label) return taken[label] end) > 0
  local function column_for(name, label) return prefixed and name .. "_" .. label or label end
  local rows = describe_groups(self, by, of, who, function(into, name, values)
    local found = statistics.spread(values, level)
    local _, any_value = next(self._columns[name])
    if #values > 1 and type(any_value) == "boolean" then
      found.mean, found.low, found.high = statistics.share(values, level)
    end
    local quantile = statistics.quantiles(values)
    for _, label in ipairs(labels) do
      if probabilities[label] then
        found[label] = quantile(probabilities[label])
      end
      into[column_for(name, label)] = found[label]
    end
  end)
  if not prefixed and of[1] then -- the name "mean" alone does not say that it is of test_accuracy
    local measure, set = measures.in_name(of[1])
    for _, row in ipairs(rows) do
      if set and set ~= "" and not row[frame.MEASURE] then
        row[frame.MEASURE] = measure
      end
    end
  end
  local names = lists.join(by)
  for _, name in ipairs(of) do
    for _, label in ipairs(labels) do
      names[#names + 1] = column_for(name, label)
    end
  end
  return frame.new(rows, names)
end

---Makes a function that counts the runs which gave values in some rows. A run that failed has none, though
---its row has parameters and perhaps columns computed from them; so it is told by its flag and its gaps.
---A run also has that flag if a sweep within it had a failure, and is then told by the columns that it filled.
---@param self lectern.Frame
---@param of string[] the columns that are averaged
---@return fun(rows: integer[]): number
local function run_counter(self, of)
  local about_runs = bookkeeping.columns(self)
  local is_parameter = lists.positions(self._traits.parameters or {})
  local function columns_of(names)
    return lists.map(names, function(name) return self._columns[name] end)
  end
  local results = columns_of(lists.filter(of, function(name) return not is_parameter[name] end))
  local all = columns_of(lists.filter(self._names, function(name) return not about_runs[name] end))
  local despite_failure = self._traits.despite_failure or {}
  local filled = columns_of(lists.filter(of, function(name) return despite_failure[name] end))
  local failed = self._columns.failed or {}
  local earlier_counts = about_runs.runs and self._columns.runs

  local function has_any(columns, row)
    for c = 1, #columns do
      if columns[c][row] ~= nil then
        return true
      end
    end
    return false
  end

  local function has_values(row)
    if failed[row] == true then
      local gaps = lists.filter(all, function(column) return column[row] == nil end)
      return has_any(filled, row) or (#gaps == 0 and #results > 0)
    end
    return has_any(results, row) or #results == 0
  end

  local is_empty, first = {}, results[1] or {}
  for row = 1, #self do
    if first[row] == nil or failed[row] then -- few rows need a closer look
      is_empty[row] = not has_values(row)
    end
  end

  return function(rows)
    local count = 0
    for i = 1, #rows do
      if not is_empty[rows[i]] then
        count = count + (earlier_counts and earlier_counts[rows[i]] or 1)
      end
    end
    return count
  end
end

---@param self lectern.Frame
---@param ... string
---@return lectern.Frame
function summary.means(self, ...)
  local by = { ... }
  local of = measured_columns(self, by)
  local rows, groups = describe_groups(
    self,
    by,
    of,
    "frame:means",
    function(into, name, values) into[name] = values[1] and statistics.mean(values) end
  )
  local names = lists.join(by, of)
  if not lists.positions(names)["runs"] then -- unless the user has a column of that name
    table.insert(names, "runs")
    local count_runs = run_counter(self, of)
    for i, row in ipairs(rows) do
      row.runs = count_runs(groups[i])
    end
  end
  return frame.new(rows, names)
end

return summary
