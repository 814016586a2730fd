-- Turns what a user asks to see into layers.
local core = require("lectern.core")
local label = require("lectern.plot.label")
local layers = require("lectern.plot.layers")
local lists = require("lectern.base.lists")
local samples = require("lectern.plot.samples")
local text = require("lectern.base.text")

local check = core.check
local layer, spaced, values_of = layers.new, layers.spaced, layers.values_of
local POINT, INTERVAL, RECTANGLE = layers.POINT, layers.INTERVAL, layers.RECTANGLE
local marks = {}

---@class lectern.MarkContext
---@field what string begins each message
---@field log table<string, integer?> the base of each logarithmic axis
---@field category fun(name: string|boolean): integer its place on the x axis
---@field name_ticks fun(axis: string, names: any[]) labels the places 1, 2, … of an axis
---@field pooled any[] the samples of all the histograms, which share their bins
---@field xspan fun(): number?, number? what the x axis covers so far

local FEW_CELLS = 8 -- with more, a heat map's rows and columns do not each get a tick

---@param mark lectern.Mark
---@param name string
---@param count integer
---@param context lectern.MarkContext
---@return any[]
local function matching(mark, name, count, context)
  local list, length = values_of(mark[name], ("%s: %s"):format(context.what, name))
  if length ~= count and (length > count or list[count] == nil) then
    check.fail(("%s: there are %d points, but %s has %d"):format(context.what, count, name, length))
  end
  return list
end

---@param count integer
---@return integer[]
local function counting(count)
  local numbers = {}
  for i = 1, count do
    numbers[i] = i
  end
  return numbers
end

---@param mark lectern.Mark
---@param y number[]
---@param count integer
---@param context lectern.MarkContext
---@return number[]? low
---@return number[]? high
local function interval_of(mark, y, count, context)
  if mark.error == nil then
    if mark.low == nil and mark.high == nil then
      return nil, nil
    end
    return matching(mark, "low", count, context), matching(mark, "high", count, context)
  end
  local errors, low, high = type(mark.error) ~= "number" and matching(mark, "error", count, context), {}, {}
  layers.points(context, count, y, errors or y) -- refuses anything but numbers
  for i = 1, count do
    local size = not errors and mark.error or errors and errors[i]
    if y[i] and size then
      low[i], high[i] = y[i] - size, y[i] + size
    end
  end
  return low, high
end

local STYLES = { "lines", "points", "linespoints", "steps", "errorbars", "band" }

---@param mark lectern.Mark
---@param context lectern.MarkContext
---@return lectern.Layer[]
local function series(mark, context)
  local x, count =
    values_of(mark.x or mark.y or mark.low, ("%s: %s"):format(context.what, mark.x and "x" or "y"))
  local named = mark.x and type(x[1]) ~= "number"
  x = not mark.x and counting(count)
    or named and lists.map(
      lists.map(counting(count), function(i) return tostring(x[i]) end),
      context.category
    )
    or x
  if mark.offset ~= nil then
    local offset = check.number(mark.offset, context.what .. ": offset")
    x = lists.map(x, function(at) return check.number(at, context.what .. ": each x") + offset end)
  end
  local y = matching(mark, mark.y == nil and mark.low and "low" or "y", count, context)
  local low, high = interval_of(mark, y, count, context)
  local shape = mark.style
    or mark.y == nil and "band"
    or (mark.error or named or count == 1) and "points"
    or "lines"
  check.choice(shape, context.what .. ": style", STYLES)
  if not low and (shape == "band" or shape == "errorbars") then
    check.fail(("%s: the style %s needs error, or low and high"):format(context.what, shape))
  end

  local made = {}
  if low and high then
    local bars = shape == "points" or shape == "errorbars" or mark.error and shape ~= "band"
    made[1] = layer(bars and "errorbars" or "band", INTERVAL, context, count, x, y, low, high)
    made[1].joined = not bars
  end
  if mark.y then
    shape = shape == "band" and "lines" or shape == "errorbars" and "points" or shape
    made[#made + 1] = lists.merge(layer(shape, POINT, context, count, x, y), { joined = shape ~= "points" })
  end
  return made
end

---@param mark lectern.Mark
---@param context lectern.MarkContext
---@return lectern.Layer[]
local function curve(mark, context)
  local from, to = context.xspan()
  from, to = mark.from or from, mark.to or to
  if not (from and to) then
    check.fail(context.what .. ": a function needs from and to, or the figure an xrange")
  end
  local range = context.log.x and "positive" or "any"
  local count = check.count(mark.samples or 400, context.what .. ": samples", 2, 1000000)
  from, to =
    check.number(from, context.what .. ": from", range), check.number(to, context.what .. ": to", range)
  local x, y = spaced(from, to, count - 1, context.log.x), {}
  for i = 1, count do
    y[i] = mark.y(x[i])
  end
  return { lists.merge(layer("lines", POINT, context, count, x, y), { joined = true }) }
end

---The borders halfway between the centres of neighbouring cells.
---@param centres number[]
---@param logarithmic any
---@return number[]
local function borders(centres, logarithmic)
  local function beyond(near, far, share)
    return logarithmic and near * (near / far) ^ share or near + (near - far) * share
  end
  local count = #centres
  local second = centres[2] or logarithmic and 2 * centres[1] or centres[1] + 1
  local found = { beyond(centres[1], second, 0.5), beyond(centres[1], second, -0.5) }
  for i = 2, count do
    found[i + 1] = i < count and beyond(centres[i], centres[i + 1], -0.5)
      or beyond(centres[i], centres[i - 1], 0.5)
  end
  return found
end

---A heat map or a surface, of rows[y][x].
---@param mark lectern.Mark
---@param context lectern.MarkContext
---@return lectern.Layer[]
local function grid(mark, context)
  local rows, height = values_of(mark.heatmap or mark.surface, context.what .. ": the list of rows")
  local width = mark.x and #values_of(mark.x, context.what .. ": x")
    or #values_of(rows[1], context.what .. ": row 1")
  local function centres(name, count)
    local given = mark[name] and matching(mark, name, count, context)
    if given and type(given[1]) == "number" then
      return given
    elseif given or count <= FEW_CELLS then
      context.name_ticks(name, given or counting(count))
    end
    return counting(count)
  end
  local x, y = centres("x", width), centres("y", height)

  for _, centre in ipairs(lists.join(x, y)) do
    check.number(centre, context.what .. ": each of x and y")
  end
  local xs, ys = borders(x, context.log.x), borders(y, context.log.y)
  local columns, count = { {}, {}, {}, {}, {} }, 0
  for j = 1, height do
    if type(rows[j]) ~= "table" or #rows[j] > width or (#rows[j] < width and not mark.x) then
      check.expected(
        rows[j],
        ("%s: row %d"):format(context.what, j),
        "a list of " .. text.count(width, "number")
      )
    end
    for i = 1, width do
      count = count + 1
      columns[1][count], columns[2][count] = mark.surface and x[i] or xs[i], xs[i + 1]
      columns[3][count], columns[4][count], columns[5][count] =
        mark.surface and y[j] or ys[j], ys[j + 1], rows[j][i]
    end
  end
  if mark.surface then
    local form = { x = { 1 }, y = { 2 }, z = { 3 }, tight = true, block = width }
    return { layer("surface", form, context, count, columns[1], columns[3], columns[5]) }
  end
  return {
    layer(
      "cells",
      lists.merge(RECTANGLE, { z = { 5 }, tight = true }),
      context,
      count,
      table.unpack(columns)
    ),
  }
end

---A reference line or a shaded range, which spans the plot in its other direction.
---@param name string
---@param along "x"|"y"
---@return fun(mark: lectern.Mark, context: lectern.MarkContext): lectern.Layer[]
local function guide(name, along)
  return function(mark, context)
    local given, what, shaded = mark[name], ("%s: %s"):format(context.what, name), name:find("span") ~= nil
    if shaded and (type(given) ~= "table" or #given ~= 2) then
      check.expected(given, what, "a pair of numbers")
    end
    local from, to =
      check.number(shaded and given[1] or given, what), check.number(shaded and given[2] or given, what)
    local form = { x = {}, y = {}, along = along, from = from, to = to, [along] = shaded and {} or { 1 } }
    return { layer(shaded and "shade" or "rule", form, context, 1, { from }) }
  end
end

---@param mark lectern.Mark
---@param context lectern.MarkContext
---@return lectern.Layer[]
local function words(mark, context)
  local x = type(mark.x) == "string" and context.category(mark.x)
    or check.number(mark.x, context.what .. ": x")
  local note = layer("text", POINT, context, 1, { x }, { check.number(mark.y, context.what .. ": y") })
  note.text = label.lines(mark.text, context.what .. ": text")
  note.align = check.choice(mark.align or "center", context.what .. ": align", { "left", "center", "right" })
  return { note }
end

local PEN = { "label", "color", "dash", "marker", "width", "size", "axis" }

---@class lectern.MarkKind
---@field key? string the field that announces it
---@field options string[]
---@field build fun(mark: lectern.Mark, context: lectern.MarkContext): lectern.Layer[]
---@field pen? table defaults for a mark that takes no turn in the palette

local GUIDE_PEN = { color = "grey", dash = "dashed", width = 0.8 }

---@type lectern.MarkKind[]
local KINDS = {
  { key = "histogram", options = { "bins", "density" }, build = samples.histogram },
  { key = "box", options = { "x", "offset", "breadth" }, build = samples.box },
  { key = "heatmap", options = { "x", "y" }, build = grid, pen = {} },
  { key = "surface", options = { "x", "y" }, build = grid, pen = {} },
  { key = "vline", options = {}, build = guide("vline", "x"), pen = GUIDE_PEN },
  { key = "hline", options = {}, build = guide("hline", "y"), pen = GUIDE_PEN },
  { key = "xspan", options = {}, build = guide("xspan", "x"), pen = GUIDE_PEN },
  { key = "yspan", options = {}, build = guide("yspan", "y"), pen = GUIDE_PEN },
  { key = "text", options = { "x", "y", "align" }, build = words, pen = { color = "black" } },
}
marks.CURVE = { options = { "y", "from", "to", "samples" }, build = curve }
local SERIES = { options = { "x", "y", "style", "error", "low", "high", "offset" }, build = series }

---A mark with lists in place of its arrays. A matrix of one column counts as a vector, except in a grid.
---@param mark any
---@return any
function marks.with_lists(mark)
  if type(mark) ~= "table" or getmetatable(mark) then
    return mark
  end
  local plain = {}
  for name, value in pairs(mark) do
    local is_column = getmetatable(value) == core.classes.array and select(2, value:shape()) == 1
    if is_column and name ~= "heatmap" and name ~= "surface" then
      plain[name] = core.column(value, 1)
    else
      plain[name] = lists.plain(value)
    end
  end
  return plain
end

---Checks a mark's options, and says what kind of mark it is.
---@param mark any
---@param what string
---@return lectern.MarkKind
function marks.kind_of(mark, what)
  if type(mark) ~= "table" or getmetatable(mark) then
    check.expected(mark, what, "a table such as {x = xs, y = ys}, or a function")
  end
  local kind = lists.filter(KINDS, function(candidate) return mark[candidate.key] ~= nil end)[1]
    or type(mark.y) == "function" and marks.CURVE
    or SERIES
  local keys = kind == SERIES and lists.map(KINDS, function(other) return other.key end) or { kind.key }
  check.options(mark, what, lists.join(kind.options, keys, PEN))
  return kind
end

return marks
