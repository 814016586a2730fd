-- frame:plot. Groups the rows, averages the repeats, and hands the marks to lectern.plot.
local bookkeeping = require("lectern.frame.bookkeeping")
local checked_options = require("lectern.plot.frame_options")
local core = require("lectern.core")
local estimates = require("lectern.plot.estimates")
local frame = require("lectern.frame")
local label = require("lectern.plot.label")
local lists = require("lectern.base.lists")
local measures = require("lectern.frame.measures")
local plot = require("lectern.plot")
local statistics = require("lectern.base.statistics")
local terminal = require("lectern.base.terminal")
local text = require("lectern.base.text")

local check = core.check
local present, by_position = estimates.present, estimates.by_position

local WHO = "frame:plot"
local GRID_STYLES = lists.positions { "heatmap", "contours", "surface" }
local FEW_TICKS = 8 -- with no more values than this, a logarithmic axis has its ticks at them
local MANY_GROUPS = 4 -- with more, numbered groups get the ordered palette
local MAX_ENTRIES = 10 -- with more, they get a colour bar and no legend
local MAX_SPARSENESS = 4 -- cells of a grid for each that has a value; with more, the points are scattered

---The values that occur in a column, in the order of `by_position`.
---@param self lectern.Frame
---@param name string
---@return unknown[]
local function distinct(self, name)
  local column = frame.values(self, name, WHO)
  return lists.map(by_position(self, name), function(rows) return column[rows[1]] end)
end

---A grid of the mean or median z at each x and y, or coloured points if the rows lie on no grid.
---@param self lectern.Frame
---@param options lectern.FramePlotOptions
---@return lectern.Mark
local function grid(self, options)
  local x = options.x --[[@as string]]
  local y = options.y --[[@as string]]
  local mark = { x = distinct(self, x), y = distinct(self, y) }
  local groups, zs = frame.partition(self, { x, y }, WHO), frame.numbers(self, options.z, WHO)
  local is_scattered = #mark.x * #mark.y > math.max(MAX_SPARSENESS * #groups, 100)
  if options.style == "points" or (is_scattered and not options.style) then
    return { x = frame.values(self, x, WHO), y = frame.numbers(self, y, WHO), z = zs }
  elseif is_scattered and #mark.x * #mark.y > 1e5 then
    check.fail(("%s: the rows lie on no grid of %s and %s; give the style points"):format(WHO, x, y))
  end
  local column_of, row_of = lists.positions(mark.x), lists.positions(mark.y)
  local rows = lists.map(mark.y, function() return {} end)
  for _, group in ipairs(groups) do
    local i = column_of[self._columns[x][group[1]]]
    local j = row_of[self._columns[y][group[1]]]
    if i and j then
      local values = present(zs, group)
      if options.average == "median" and values[1] then
        rows[j][i] = statistics.quantiles(values)(0.5)
      else
        rows[j][i] = statistics.mean(values)
      end
    end
  end
  mark.x, mark.y = estimates.of_one_kind(mark.x), estimates.of_one_kind(mark.y)
  mark[GRID_STYLES[options.style] and options.style or "heatmap"] = rows
  return mark
end

---@param map? lectern.Mark
---@param levels true|number[]
---@return lectern.Mark
local function contours_over(map, levels)
  if not (map and map.heatmap) then
    check.fail(WHO .. ": contours need a heat map, from x, y and z on a grid")
  end
  ---@cast map lectern.Mark
  return { contours = map.heatmap, x = map.x, y = map.y, levels = levels ~= true and levels or nil }
end

---The numbers in a column, if they are so few that each can have a tick.
---@param self lectern.Frame
---@param name string
---@return number[]?
local function few_values(self, name)
  local values = #self < 10000 and distinct(self, name) or {}
  return #values >= 3 and #values <= FEW_TICKS and type(values[1]) == "number" and values or nil
end

---What to call a column, or a value of text.
---@param options lectern.FramePlotOptions
---@param name? string
---@return lectern.Text?
local function label_for(options, name) return (options.labels or {})[name] or name end

---The parts of a frame that each become a series.
---@param self lectern.Frame
---@param by string[]
---@return { part: lectern.Frame, values: table<string, unknown> }[]
---@return boolean numbered whether they differ in one number
local function groups_of(self, by)
  local groups = frame.partition(self, by, WHO)
  local numbered = #by > 0 and type(self._columns[by[1]][1]) == "number"
  if numbered then
    self = self:sort(table.unpack(by))
    groups = frame.partition(self, by, WHO)
  end
  local parts = lists.map(groups, function(rows)
    local values = {}
    for _, name in ipairs(by) do
      values[name] = self._columns[name][rows[1]]
    end
    return { part = #groups == 1 and self or frame.take(self, rows), values = values }
  end)
  return parts, numbered and #by == 1
end

---A series' entry in the legend.
---@param options lectern.FramePlotOptions
---@param values table<string, unknown> those of its group
---@param y? string its column, if there are several
---@return lectern.Text?
local function entry_for(options, values, y)
  local parts = { label_for(options, y) }
  for _, name in ipairs(lists.of(options.by)) do
    local value = values[name]
    local own = type(value) == "string" and { label_for(options, value) }
      or { label_for(options, name), " = " .. text.plain(value, 6) }
    parts = lists.join(parts, parts[1] and { ", " } or {}, own)
  end
  return parts[1] and label.join(parts, WHO .. ": a label") or nil
end

---The options for a colour bar, if the groups are too many for a legend and each has a finite number.
---@param groups { values: table<string, unknown> }[]
---@param options lectern.FramePlotOptions
---@return lectern.PlotOptions?
local function color_bar_for(groups, options)
  local name = lists.of(options.by)[1]
  local levels = lists.map(groups, function(group) return group.values[name] or math.huge end)
  local odd = lists.filter(levels, function(level) return type(level) ~= "number" or level - level ~= 0 end)
  if #groups <= MAX_ENTRIES or odd[1] or options.style == "box" or options.style == "histogram" then
    return nil
  end
  local low, middle, high = levels[1], levels[#levels // 2 + 1], levels[#levels]
  return { zlabel = label_for(options, name), zlog = low > 0 and middle - low < (high - low) / 5 }
end

---@param options lectern.FramePlotOptions
---@param group table<string, unknown>
---@param y string
---@return fun(x: number): number?
local function theory_for(options, group, y)
  return function(x)
    local value = options.theory(x, group, y)
    if value ~= nil and type(value) ~= "number" then
      check.expected(value, WHO .. ": what theory returns", "a number")
    end
    return value
  end
end

---@param self lectern.Frame
---@param options lectern.FramePlotOptions
---@param ys string[]
---@return lectern.Mark[]
---@return lectern.PlotOptions colors the palette or colour bar that suits them
local function marks_for(self, options, ys)
  local by = lists.of(options.by)
  local groups, numbered = groups_of(self, by)
  local ordered = numbered and #ys == 1 and #groups > MANY_GROUPS
  local bar = ordered and color_bar_for(groups, options)
  local count = #groups * #ys
  local index = 0
  local marks = {}
  for _, group in ipairs(groups) do
    for _, y in ipairs(ys) do
      index = index + 1
      local made
      if options.style == "box" then
        made = estimates.boxes(group.part, y, options, index, count)
      elseif options.style == "histogram" then
        made = { { histogram = present(frame.numbers(group.part, y, WHO), lists.range(1, #group.part)) } }
      else
        made = { estimates.series(group.part, y, options, index, count) }
      end
      for _, mark in ipairs(made) do
        if bar then
          mark.z = group.values[by[1]]
        else
          mark.label = entry_for(options, group.values, #ys > 1 and y or nil)
        end
        table.insert(marks, mark)
      end
      if options.theory then
        table.insert(marks, { y = theory_for(options, group.values, y), follows = true })
      end
    end
  end
  return marks, bar or { palette = ordered and "ordered" or "distinct" }
end

---Warns where a picture would hide something: runs that diverged or failed, or a parameter that is averaged over.
---@param self lectern.Frame
---@param options lectern.FramePlotOptions
local function warn_of_mixing(self, options)
  for _, name in ipairs(bookkeeping.FLAGS) do
    local flags, flagged = self._columns[name] or {}, 0
    for _, flag in pairs(flags) do
      if flag and bookkeeping.flag_count(flag) > 0 then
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
      local advice = "pick one value with where, or say average = true"
      if not options.z then
        advice = "name it in by, " .. advice
      end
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
  local about_runs = bookkeeping.columns(self)
  return lists.filter(self._names, function(name)
    local _, value = next(self._columns[name])
    return not (skipped[name] or about_runs[name]) and type(value) == "number"
  end)
end

local USUAL_SETS = lists.positions { "train", "validation", "test" }

---The label for an axis with these columns. It has their measure if the frame says that they share one.
---@param self lectern.Frame
---@param ys string[]
---@param options lectern.FramePlotOptions
---@return lectern.Text?
local function axis_label(self, ys, options)
  if #ys == 1 and label_for(options, ys[1]) ~= ys[1] then
    return label_for(options, ys[1])
  end
  local declared = self._columns[frame.MEASURE] and frame.measure_in(self, lists.range(1, #self))
  local labels = lists.map(ys, function(y)
    local measure, set = measures.in_name(y)
    if declared then
      measure, set = declared, USUAL_SETS[y] and y
    end
    return set and core.measures[measure] and core.measures[measure].label or false
  end)
  local shared = #lists.keys(lists.positions(labels)) == 1 and labels[1] or nil
  if #ys ~= 1 then
    return shared
  end
  return declared and shared and ys[1] .. " " .. shared or ys[1]
end

---@param self lectern.Frame
---@param given? lectern.FramePlotOptions
---@return lectern.Figure
return function(self, given)
  local options = checked_options(self, given)
  local style = options.style
  local figure = { xlabel = label_for(options, options.x) } ---@type table<string, any>
  local marks
  if options.z or GRID_STYLES[style] then
    marks = { grid(self, options) }
    figure.ylabel, figure.zlabel =
      label_for(options, options.y --[[@as string]]), label_for(options, options.z)
  else
    local ys = columns_to_draw(self, options)
    local colors
    marks, colors = marks_for(self, options, ys)
    figure = lists.merge(figure, colors)
    if style == "histogram" then
      figure.ylabel = "count"
    else
      figure.ylabel = axis_label(self, ys, options)
    end
  end
  if options.contours then
    table.insert(marks, contours_over(marks[1], options.contours))
  end
  warn_of_mixing(self, options)
  if options.xlog and not style then
    figure.xticks = few_values(self, options.x)
  end
  if options.ylog and options.z and marks[1].heatmap then
    figure.yticks = few_values(self, options.y --[[@as string]])
  end
  for _, name in ipairs(plot.OPTIONS) do
    if options[name] ~= nil then
      figure[name] = options[name]
    end
  end
  return plot.make(lists.merge(figure, lists.join(marks, options)), WHO)
end
