-- Statistics over the groups of a frame's rows.
local check = require("lectern.core").check
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local statistics = require("lectern.base.statistics")
local text = require("lectern.base.text")

local summary = {}

---The columns worth summarizing when none is named: all that hold numbers or booleans.
---@param self lectern.Frame
---@param by string[]
---@return string[]
local function measured_columns(self, by)
  local skipped = lists.positions(lists.join(by, { "run", "diverged" }))
  return lists.filter(self._names, function(name)
    local column, any = self._columns[name], false
    for row = 1, #self do
      local kind = type(column[row])
      if kind ~= "nil" and kind ~= "number" and kind ~= "boolean" then
        return false
      end
      any = any or kind ~= "nil"
    end
    return any and not skipped[name]
  end)
end

---Makes one row for each group, with its values of `by` and the number of runs that diverged.
---@param self lectern.Frame
---@param by string[]
---@param of string[]
---@param who string
---@param describe fun(into: table, name: string, values: number[], rows: integer)
---@return table[]
local function describe_groups(self, by, of, who, describe)
  local columns = lists.map(of, function(name) return frame.numbers(self, name, who) end)
  local flags = self._columns.diverged or {}
  return lists.map(frame.partition(self, by, who), function(rows)
    local result, diverged = { diverged = 0 }, {}
    for c, column in ipairs(columns) do
      local values, count = {}, 0
      for i = 1, #rows do
        local value = column[rows[i]]
        if value then
          count = count + 1
          values[count] = value
        end
        diverged[i] = diverged[i] or value ~= value
      end
      describe(result, of[c], values, #rows)
    end
    for i = 1, #rows do
      result.diverged = result.diverged + ((diverged[i] or flags[rows[i]] == true) and 1 or 0)
    end
    for _, name in ipairs(by) do
      result[name] = self._columns[name][rows[1]]
    end
    return result
  end)
end

local STATISTICS = { "count", "mean", "sd", "se", "low", "high", "median", "min", "max" }

---@param self lectern.Frame
---@param options? lectern.SummarizeOptions|string
---@return lectern.Frame
function summary.summarize(self, options)
  local who = "frame:summarize"
  options = type(options) == "string" and { of = options } or options or {}
  check.options(options, who, { "of", "by", "level", "quantiles" })
  local by = lists.of(options.by)
  local of = options.of and lists.of(options.of) or measured_columns(self, by)
  local level = check.number(options.level or 0.95, who .. ": level", "fraction")
  local labels, probabilities = lists.join(STATISTICS), { median = 0.5, min = 0, max = 1 }
  for _, probability in ipairs(lists.of(options.quantiles)) do
    if probability ~= 1 then
      check.number(probability, who .. ": a quantile", "fraction")
    end
    labels[#labels + 1] = "q" .. text.plain(100 * probability, 10)
    probabilities[labels[#labels]] = probability
  end

  local names, taken = lists.join(by), lists.positions(by)
  local prefixed = #of > 1 or #lists.filter(labels, function(label) return taken[label] end) > 0
  local function column_for(name, label) return prefixed and name .. "_" .. label or label end
  local rows = describe_groups(self, by, of, who, function(into, name, values)
    local spread, quantile = statistics.spread(values, level), statistics.quantiles(values)
    if values[2] and type(select(2, next(self._columns[name]))) == "boolean" then
      spread.mean, spread.low, spread.high = statistics.share(values, level)
    end

    for _, label in ipairs(labels) do
      into[column_for(name, label)] = probabilities[label] and quantile(probabilities[label]) or spread[label]
    end
  end)
  for _, name in ipairs(of) do
    for _, label in ipairs(labels) do
      names[#names + 1] = column_for(name, label)
    end
  end
  return frame.new(rows, names)
end

---@param self lectern.Frame
---@param ... string
---@return lectern.Frame
function summary.means(self, ...)
  local by = { ... }
  local of = measured_columns(self, by)
  local rows = describe_groups(self, by, of, "frame:means", function(into, name, values, count)
    into[name], into.runs = values[1] and statistics.mean(values), into.runs or count
  end)
  return frame.new(rows, lists.join(by, of, lists.positions(of)["runs"] and {} or { "runs" }))
end

return summary
