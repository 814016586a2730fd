-- frame:plot. Groups the rows, averages the repeats, and hands the marks to lectern.plot.
local core = require("lectern.core")
local dates = require("lectern.plot.dates")
local frame = require("lectern.frame")
local input = require("lectern.plot.input")
local lists = require("lectern.base.lists")
local measures = require("lectern.frame.measures")
local plot = require("lectern.plot")
local statistics = require("lectern.base.statistics")
local terminal = require("lectern.base.terminal")
local text = require("lectern.base.text")

local check = core.check

local WHO = "frame:plot"
local OWN_OPTIONS = { "x", "y", "z", "by", "style", "average", "level", "low", "high" }
local STYLES =
  { "lines", "points", "linespoints", "steps", "errorbars", "box", "histogram", "heatmap", "surface" }
local FEW_POINTS = 25 -- with more, a line has no markers
local FEW_TICKS = 8 -- with no more values than this, a logarithmic x axis has its ticks at them
local MANY_GROUPS = 4 -- with more, numbered groups get the ordered palette

---The values of a column in some rows, without the missing ones.
---@param column number[]
---@param rows integer[]
---@return number[]
local function present(column, rows)
  local values = {}
  local count = 0
  for i = 1, #rows do
    if column[rows[i]] ~= nil then
      count = count + 1
      values[count] = column[rows[i]]
    end
  end
  return values
end

---The rows for each value of `x`, in rising order if those are numbers.
---@param part lectern.Frame
---@param x string
---@return integer[][]
local function by_position(part, x)
  local column = frame.values(part, x, WHO)
  local groups = lists.filter(
    frame.partition(part, { x }, WHO),
    function(rows) return column[rows[1]] ~= nil end
  )
  return lists.sorted(groups, function(rows)
    local value = column[rows[1]]
    return type(value) == "number" and value or nil -- names tie, and so keep their order
  end)
end

---A point for each row. Unless `in_any_order`, it gives nothing if the x values are not rising
---numbers, as they are in a history: there may then be repeats to average.
---@param xs unknown[]
---@param ys number[]
---@param count integer
---@param in_any_order boolean
---@return lectern.Mark?
local function unaveraged(xs, ys, count, in_any_order)
  local x, y = {}, {}
  local taken = 0
  for row = 1, count do
    if xs[row] ~= nil and ys[row] then
      if not in_any_order and (type(xs[row]) ~= "number" or (taken > 0 and xs[row] <= x[taken])) then
        return nil
      end
      taken = taken + 1
      x[taken], y[taken] = xs[row], ys[row]
    end
  end
  return { x = x, y = y }
end

---Makes a function that gives the point that stands for the rows at one x, and the ends of its band.
---@param part lectern.Frame
---@param y string
---@param options lectern.FramePlotOptions
---@return fun(values: number[], row: integer): number, number?, number?
local function estimator(part, y, options)
  local level = options.level or 0.95
  local low, high = frame.interval_of(part, y)
  low, high = options.low or low, options.high or high
  if low or high then
    local lows, highs = frame.numbers(part, low, WHO), frame.numbers(part, high, WHO)
    return function(values, row)
      if #values > 1 then
        local message = "%s: several rows have one %s, and each its own interval; name what differs in by"
        check.fail(message:format(WHO, options.x))
      end
      return values[1], lows[row], highs[row]
    end
  end
  local _, any_value = next(part._columns[y])
  return function(values)
    if #values == 1 then
      return values[1]
    elseif options.average == "median" then
      local quantile = statistics.quantiles(values)
      return quantile(0.5), quantile(0.25), quantile(0.75)
    elseif type(any_value) == "boolean" then
      return statistics.share(values, level)
    end
    local spread = statistics.spread(values, level)
    return spread.mean, spread.low, spread.high
  end
end

---A point for each value of x, and a band if any of them has an interval.
---@param part lectern.Frame
---@param y string
---@param options lectern.FramePlotOptions
---@return lectern.Mark
local function averaged(part, y, options)
  local xs, ys = frame.values(part, options.x, WHO), frame.numbers(part, y, WHO)
  local estimate = estimator(part, y, options)
  local mark = { x = {}, y = {}, low = {}, high = {} }
  local banded = false
  for _, rows in ipairs(by_position(part, options.x)) do
    local values = present(ys, rows)
    if values[1] then
      local middle, low, high = estimate(values, rows[1])
      local i = #mark.y + 1
      mark.x[i], mark.y[i] = xs[rows[1]], middle
      mark.low[i], mark.high[i] = low or middle, high or middle
      if low or high then
        banded = true
      end
    end
  end
  return banded and mark or { x = mark.x, y = mark.y }
end

---@param part lectern.Frame
---@param y string
---@param options lectern.FramePlotOptions
---@param index integer
---@param count integer of the series, which stand side by side if x has names
---@return lectern.Mark
local function series(part, y, options, index, count)
  local xs, ys = frame.values(part, options.x, WHO), frame.numbers(part, y, WHO)
  local every_row = options.average == false
  local has_interval = options.low or options.high or frame.interval_of(part, y)
  local mark
  if every_row or not has_interval then
    mark = unaveraged(xs, ys, #part, every_row)
  end
  mark = mark or averaged(part, y, options)
  local has_names = type(mark.x[1]) ~= "number" and not dates.days(mark.x[1])
  if options.style then
    mark.style = options.style --[[@as "lines"|"points"|"linespoints"|"steps"|"errorbars"]]
  elseif every_row or has_names or #mark.x == 1 then
    mark.style = "points"
  else
    mark.style = #mark.x <= FEW_POINTS and "linespoints" or "lines"
  end
  if has_names and type(mark.x[1]) == "string" then
    mark.offset = (index - (count + 1) / 2) * math.min(0.15, 0.6 / count)
  end
  return mark
end

---@param part lectern.Frame
---@param y string
---@param options lectern.FramePlotOptions
---@param index integer
---@param count integer of the series that stand side by side
---@return lectern.Mark[]
local function boxes(part, y, options, index, count)
  local xs, ys = frame.values(part, options.x, WHO), frame.numbers(part, y, WHO)
  local spacing = 0.7 / count
  local offset = (index - (count + 1) / 2) * spacing
  local marks = {}
  for _, rows in ipairs(by_position(part, options.x)) do
    local values = present(ys, rows)
    if values[1] then
      local name = text.plain(input.name(xs[rows[1]], WHO .. ": each x"), 6) -- a parameter may be infinite
      table.insert(marks, { box = values, x = name, breadth = 0.85 * spacing, offset = offset })
    end
  end
  return marks
end

---The values that occur in a column, in the order of `by_position`.
---@param self lectern.Frame
---@param name string
---@return unknown[]
local function distinct(self, name)
  local column = frame.values(self, name, WHO)
  return lists.map(by_position(self, name), function(rows) return column[rows[1]] end)
end

---A heat map or a surface of the mean z at each x and y.
---@param self lectern.Frame
---@param options lectern.FramePlotOptions
---@return lectern.Mark
local function grid(self, options)
  local x = options.x --[[@as string]]
  local y = options.y --[[@as string]]
  local mark = { x = distinct(self, x), y = distinct(self, y) }
  local column_of, row_of = lists.positions(mark.x), lists.positions(mark.y)
  local rows = lists.map(mark.y, function() return {} end)
  local zs = frame.numbers(self, options.z, WHO)
  for _, group in ipairs(frame.partition(self, { x, y }, WHO)) do
    local i = column_of[self._columns[x][group[1]]]
    local j = row_of[self._columns[y][group[1]]]
    if i and j then
      rows[j][i] = statistics.mean(present(zs, group))
    end
  end
  mark[options.style == "surface" and "surface" or "heatmap"] = rows
  return mark
end

---The parts of a frame that each become a series, with their words for the legend.
---@param self lectern.Frame
---@param by string[]
---@return { part: lectern.Frame, words: string[] }[]
---@return boolean ordered whether the ordered palette suits them
local function groups_of(self, by)
  local groups = frame.partition(self, by, WHO)
  local numbered = #by > 0 and type(self._columns[by[1]][1]) == "number"
  if numbered then
    self = self:sort(table.unpack(by))
    groups = frame.partition(self, by, WHO)
  end
  local parts = lists.map(groups, function(rows)
    local words = lists.map(by, function(name)
      local value = self._columns[name][rows[1]]
      return type(value) == "string" and value or ("%s = %s"):format(name, text.plain(value, 6))
    end)
    return { part = #groups == 1 and self or frame.take(self, rows), words = words }
  end)
  return parts, numbered and #by == 1 and #groups > MANY_GROUPS
end

---@param self lectern.Frame
---@param options lectern.FramePlotOptions
---@param ys string[]
---@return lectern.Mark[]
---@return boolean ordered whether the ordered palette suits them
local function marks_for(self, options, ys)
  local groups, ordered = groups_of(self, lists.of(options.by))
  local count = #groups * #ys
  local index = 0
  local marks = {}
  for _, group in ipairs(groups) do
    for _, y in ipairs(ys) do
      index = index + 1
      local made
      if options.style == "box" then
        made = boxes(group.part, y, options, index, count)
      elseif options.style == "histogram" then
        made = { { histogram = present(frame.numbers(group.part, y, WHO), lists.range(1, #group.part)) } }
      else
        made = { series(group.part, y, options, index, count) }
      end
      local words = #ys > 1 and lists.join({ y }, group.words) or group.words
      for _, mark in ipairs(made) do
        mark.label = words[1] and table.concat(words, ", ")
        table.insert(marks, mark)
      end
    end
  end
  return marks, ordered and #ys == 1
end

---Warns where a picture would hide something: runs that diverged or failed, or a parameter that is averaged over.
---@param self lectern.Frame
---@param options lectern.FramePlotOptions
local function warn_of_mixing(self, options)
  for _, name in ipairs(frame.FLAGS) do
    local flags, flagged = self._columns[name] or {}, 0
    for _, flag in pairs(flags) do
      if flag and frame.flag_count(flag) > 0 then
        flagged = flagged + 1
      end
    end
    if flagged > 0 then
      terminal.warn(("%s: %d of these %d rows are from runs that %s"):format(WHO, flagged, #self, name))
    end
  end
  if options.average ~= nil or options.style == "box" or options.style == "histogram" then
    return
  end
  local shown = lists.join({ options.x }, lists.of(options.by))
  if options.z then
    table.insert(shown, options.y)
  end
  local is_shown = lists.positions(shown)
  for _, name in ipairs(self._traits.parameters or {}) do
    local hidden = self._columns[name] and not is_shown[name]
    if
      hidden
      and #frame.partition(self, lists.join(shown, { name }), WHO) > #frame.partition(self, shown, WHO)
    then
      local advice = "name it in by, pick one value with where, or say average = true"
      terminal.warn(("%s: each point averages over %s; %s"):format(WHO, name, advice))
    end
  end
end

---The columns to draw: those that were asked for, or else the numeric ones that have no other part.
---@param self lectern.Frame
---@param options lectern.FramePlotOptions
---@return string[]
local function columns_to_draw(self, options)
  if options.style == "histogram" then
    return { options.x }
  elseif options.y then
    return lists.of(options.y)
  end
  local skipped = lists.positions(lists.join({ options.x, "updates", "epoch", "run" }, lists.of(options.by)))
  local bookkeeping = frame.bookkeeping(self)
  return lists.filter(self._names, function(name)
    local _, value = next(self._columns[name])
    return not (skipped[name] or bookkeeping[name]) and type(value) == "number"
  end)
end

local USUAL_SETS = lists.positions { "train", "validation", "test" }

---The label for an axis with these columns. It has their measure if the frame says that they share one.
---@param self lectern.Frame
---@param ys string[]
---@return string?
local function axis_label(self, ys)
  local declared = self._columns[frame.MEASURE] and frame.measure_in(self, lists.range(1, #self))
  local labels = lists.map(ys, function(y)
    local measure, set = measures.in_name(y)
    if declared then
      measure, set = declared, USUAL_SETS[y] and y
    end
    return set and core.measures[measure] and core.measures[measure].label or false
  end)
  local label = #lists.keys(lists.positions(labels)) == 1 and labels[1] or nil
  if #ys ~= 1 then
    return label
  end
  return declared and label and ys[1] .. " " .. label or ys[1]
end

---@param self lectern.Frame
---@param given? lectern.FramePlotOptions
---@return lectern.Figure
return function(self, given)
  local options = lists.merge(check.options(given or {}, WHO, lists.join(OWN_OPTIONS, plot.OPTIONS), true))
  if #self == 0 then
    check.fail(WHO .. ": the frame has no rows")
  end
  local style = options.style and check.choice(options.style, WHO .. ": style", STYLES)
  check.number(options.level or 0.95, WHO .. ": level", "fraction")
  if type(options.average or false) ~= "boolean" then
    check.choice(options.average, WHO .. ": average", { "mean", "median" })
  end
  input.without_gaps(options, WHO .. ": mark")
  input.without_gaps(lists.of(options.y), WHO .. ": y: column")
  input.without_gaps(lists.of(options.by), WHO .. ": by: column")
  for _, name in ipairs { "low", "high" } do
    if options[name] then
      frame.numbers(self, options[name], ("%s: %s"):format(WHO, name))
    end
  end
  options.x = options.x or self._names[1]
  frame.values(self, options.x, WHO)
  local figure = { xlabel = options.x }
  local marks
  if options.z or style == "heatmap" or style == "surface" then
    marks = { grid(self, options) }
    figure.ylabel, figure.zlabel = options.y, options.z
  else
    local ys = columns_to_draw(self, options)
    local ordered
    marks, ordered = marks_for(self, options, ys)
    figure.palette = ordered and "ordered" or "distinct"
    if style == "histogram" then
      figure.ylabel = "count"
    else
      figure.ylabel = axis_label(self, ys)
    end
  end
  warn_of_mixing(self, options)
  if options.xlog and not style and #self < 10000 then
    local values = distinct(self, options.x)
    if #values >= 3 and #values <= FEW_TICKS and type(values[1]) == "number" then
      figure.xticks = values
    end
  end
  for _, name in ipairs(plot.OPTIONS) do
    if options[name] ~= nil then
      figure[name] = options[name]
    end
  end
  return plot.make(lists.merge(figure, lists.join(marks, options)), WHO)
end
