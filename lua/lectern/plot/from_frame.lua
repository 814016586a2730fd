-- frame:plot. Groups the rows, averages the repeats, and hands the marks to lectern.plot.
local check = require("lectern.core").check
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local plot = require("lectern.plot")
local statistics = require("lectern.base.statistics")
local terminal = require("lectern.base.terminal")
local text = require("lectern.base.text")

local WHO = "frame:plot"
local OWN = { "x", "y", "z", "by", "style", "average", "level", "low", "high" }
local STYLES =
  { "lines", "points", "linespoints", "steps", "errorbars", "box", "histogram", "heatmap", "surface" }
local FEW_POINTS = 25 -- with more, a line has no markers
local FEW_TICKS = 8 -- with no more values than this, a logarithmic x axis has its ticks at them
local MANY_GROUPS = 4 -- with more, numbered groups get the ordered palette

---The values of a column in some rows, without the missing ones.
---@param column any[]
---@param rows integer[]
---@return any[]
local function present(column, rows)
  local values, count = {}, 0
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
  return lists.sorted(
    groups,
    function(rows) return type(column[rows[1]]) == "number" and column[rows[1]] or nil end
  )
end

---The series for rows whose x values rise, as in a history, where there is nothing to average.
---@param xs any[]
---@param ys number[]
---@param count integer
---@param as_they_are boolean whether to take the rows in any order
---@return lectern.Mark?
local function unaveraged(xs, ys, count, as_they_are)
  local x, y, taken = {}, {}, 0
  for row = 1, count do
    if xs[row] ~= nil and ys[row] then
      if not as_they_are and (type(xs[row]) ~= "number" or taken > 0 and xs[row] <= x[taken]) then
        return nil
      end
      taken = taken + 1
      x[taken], y[taken] = xs[row], ys[row]
    end
  end
  return { x = x, y = y }
end

---The point that stands for the rows at one x, and the ends of its band.
---@param part lectern.Frame
---@param y string
---@param options lectern.FramePlotOptions
---@return fun(values: number[], row: integer): number, number?, number?
local function estimator(part, y, options)
  local level, columns = options.level or 0.95, part._columns
  local low, high = frame.interval_of(part, y)
  low, high = options.low or low, options.high or high
  if low or high then
    local lows, highs = frame.numbers(part, low, WHO), frame.numbers(part, high, WHO)
    return function(values, row)
      if #values > 1 then
        check.fail(
          ("%s: several rows have one %s, and each its own interval; name what differs in by"):format(
            WHO,
            options.x
          )
        )
      end
      return values[1], lows[row], highs[row]
    end
  end
  return function(values, row)
    if #values == 1 then
      return values[1]
    elseif options.average == "median" then
      local quantile = statistics.quantiles(values)
      return quantile(0.5), quantile(0.25), quantile(0.75)
    elseif type(columns[y][row]) == "boolean" then
      return statistics.share(values, level)
    end
    local spread = statistics.spread(values, level)
    return spread.mean, spread.low, spread.high
  end
end

---@param part lectern.Frame
---@param y string
---@param options lectern.FramePlotOptions
---@return lectern.Mark
local function series(part, y, options)
  local xs, ys = frame.values(part, options.x, WHO), frame.numbers(part, y, WHO)
  local may_have_interval = options.low or options.high or frame.interval_of(part, y)
  local mark = (options.average == false or not may_have_interval)
    and unaveraged(xs, ys, #part, options.average == false)
  if not mark then
    mark = { x = {}, y = {}, low = {}, high = {} }
    local estimate, banded = estimator(part, y, options), false
    for _, rows in ipairs(by_position(part, options.x)) do
      local values, i = present(ys, rows), #mark.y + 1
      if values[1] then
        local middle, low, high = estimate(values, rows[1])
        mark.x[i], mark.y[i], mark.low[i], mark.high[i] = xs[rows[1]], middle, low or middle, high or middle
        banded = banded or low ~= nil or high ~= nil
      end
    end
    mark = banded and mark or { x = mark.x, y = mark.y }
  end
  local scattered = options.average == false or type(mark.x[1]) ~= "number" or #mark.x == 1
  mark.style = options.style --[[@as any]]
    or scattered and "points"
    or #mark.x <= FEW_POINTS and "linespoints"
    or "lines"
  return mark
end

---@param part lectern.Frame
---@param y string
---@param options lectern.FramePlotOptions
---@param index integer
---@param count integer of the series that stand side by side
---@return lectern.Mark[]
local function boxes(part, y, options, index, count)
  local ys, marks = frame.numbers(part, y, WHO), {}
  for _, rows in ipairs(by_position(part, options.x)) do
    local values, breadth = present(ys, rows), 0.7 / count
    local mark = { box = values, x = part._columns[options.x][rows[1]], breadth = 0.85 * breadth }
    mark.offset = (index - (count + 1) / 2) * breadth
    marks[#marks + 1] = values[1] and mark or nil
  end
  return marks
end

---@param self lectern.Frame
---@param options table
---@return lectern.Mark
local function grid(self, options)
  local mark, places, rows = {}, {}, {}
  for _, name in ipairs { "x", "y" } do
    local column = frame.values(self, options[name], WHO)
    mark[name] = lists.map(by_position(self, options[name]), function(group) return column[group[1]] end)
    places[name] = lists.positions(mark[name])
  end
  for j = 1, #mark.y do
    rows[j] = {}
  end
  local zs = frame.numbers(self, options.z, WHO)
  for _, group in ipairs(frame.partition(self, { options.x, options.y }, WHO)) do
    local i, j = places.x[self._columns[options.x][group[1]]], places.y[self._columns[options.y][group[1]]]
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
---@return boolean ordered
local function groups_of(self, by)
  local groups, first = frame.partition(self, by, WHO), self._columns[by[1]]
  local numbered = first and type(first[1]) == "number"
  if numbered then
    self = self:sort(table.unpack(by))
    groups = frame.partition(self, by, WHO)
  end
  return lists.map(groups, function(rows)
    local words = lists.map(by, function(name)
      local value = self._columns[name][rows[1]]
      return type(value) == "string" and value or ("%s = %s"):format(name, text.plain(value, 6))
    end)
    return { part = #groups == 1 and self or frame.take(self, rows), words = words }
  end),
    numbered and #by == 1 and #groups > MANY_GROUPS
end

---@param self lectern.Frame
---@param options lectern.FramePlotOptions
---@param ys string[]
---@return lectern.Mark[]
---@return boolean ordered
local function marks_for(self, options, ys)
  local groups, ordered = groups_of(self, lists.of(options.by))
  local marks, index = {}, 0
  for _, group in ipairs(groups) do
    for _, y in ipairs(ys) do
      index = index + 1
      local made
      if options.style == "box" then
        made = boxes(group.part, y, options, index, #groups * #ys)
      elseif options.style == "histogram" then
        made = { { histogram = present(frame.numbers(group.part, y, WHO), lists.range(1, #group.part)) } }
      else
        made = { series(group.part, y, options) }
        local count = #groups * #ys -- series over names stand side by side
        made[1].offset = type(made[1].x[1]) == "string"
            and (index - (count + 1) / 2) * math.min(0.15, 0.6 / count)
          or nil
      end
      for _, mark in ipairs(made) do
        local words = lists.join(#ys > 1 and { y } or {}, group.words)
        marks[#marks + 1], mark.label = mark, words[1] and table.concat(words, ", ")
      end
    end
  end
  return marks, ordered and #ys == 1
end

---Warns where a picture would hide something: diverged runs, or a parameter that is averaged over.
---@param self lectern.Frame
---@param options lectern.FramePlotOptions
local function warn_of_mixing(self, options)
  local diverged = self._columns.diverged and #self:where { diverged = true } or 0
  if diverged > 0 then
    terminal.warn(("%s: %d of these %d rows are from runs that diverged"):format(WHO, diverged, #self))
  end
  local shown = lists.positions(lists.join({ options.x }, lists.of(options.by), { options.z and options.y }))
  if options.average ~= nil or options.style == "box" or options.style == "histogram" then
    return
  end
  local kept = lists.keys(shown)
  for _, name in ipairs(self._traits.parameters or {}) do
    if
      self._columns[name]
      and not shown[name]
      and #frame.partition(self, lists.join(kept, { name }), WHO) > #frame.partition(self, kept, WHO)
    then
      terminal.warn(
        ("%s: each point averages over %s; name it in by, pick one value with where, or say average = true"):format(
          WHO,
          name
        )
      )
    end
  end
end

---@param self lectern.Frame
---@param x string
---@param by any
---@return string[] names of the numeric columns that are left to draw
local function other_columns(self, x, by)
  local skipped = lists.positions(lists.join({ x, "updates", "epoch", "run" }, lists.of(by)))
  return lists.filter(
    self._names,
    function(name) return not skipped[name] and type(select(2, next(self._columns[name]))) == "number" end
  )
end

---@param self lectern.Frame
---@param given? lectern.FramePlotOptions
---@return lectern.Figure
return function(self, given)
  local options = lists.merge(check.options(given or {}, WHO, lists.join(OWN, plot.OPTIONS), true))
  if #self == 0 then
    check.fail(WHO .. ": the frame has no rows")
  end
  local style = options.style and check.choice(options.style, WHO .. ": style", STYLES)
  check.number(options.level or 0.95, WHO .. ": level", "fraction")
  if type(options.average or false) ~= "boolean" then
    check.choice(options.average, WHO .. ": average", { "mean", "median" })
  end
  options.x = options.x or self._names[1]
  frame.values(self, options.x, WHO)
  local figure, ordered = { xlabel = options.x }, false
  local marks
  if options.z or style == "heatmap" or style == "surface" then
    marks, figure.ylabel, figure.zlabel = { grid(self, options) }, options.y, options.z
  else
    local ys = style == "histogram" and { options.x }
      or options.y and lists.of(options.y)
      or other_columns(self, options.x, options.by)
    marks, ordered = marks_for(self, options, ys)
    figure.ylabel = style == "histogram" and "count" or #ys == 1 and ys[1] or nil
  end
  warn_of_mixing(self, options)
  local values = options.xlog and not style and #self < 10000 and by_position(self, options.x) or {}
  if values[3] and #values <= FEW_TICKS and type(self._columns[options.x][values[1][1]]) == "number" then
    figure.xticks = lists.map(values, function(rows) return self._columns[options.x][rows[1]] end)
  end
  figure.palette = ordered and "ordered" or nil
  for _, name in ipairs(plot.OPTIONS) do
    if options[name] ~= nil then
      figure[name] = options[name]
    end
  end
  return plot.make(lists.merge(figure, lists.join(marks, options)), WHO)
end
