-- Turns what a user asks to see into layers: tables of points, each drawn in one way.
local core = require("lectern.core")
local label = require("lectern.plot.label")
local lists = require("lectern.lists")
local statistics = require("lectern.statistics")
local text = require("lectern.text")

local check = core.check
local marks = {}

---@class lectern.Layer
---@field shape string a key of DRAW in lectern.plot.script
---@field points string packed
---@field columns integer
---@field x integer[] the columns that lie along each axis; the first is the point itself
---@field y integer[]
---@field z? integer[]
---@field edges integer[] the columns of the left, right, low and high edges of what it covers
---@field joined? boolean
---@field tight? boolean whether the axes should end where it does
---@field block? integer points to a row of a grid
---@field along? "x"|"y" the axis on which a guide lies
---@field from? number and where
---@field to? number
---@field text? lectern.Line[]
---@field align? string
---@field pen lectern.Pen
---@field axis "y"|"y2"

---@class lectern.MarkContext
---@field what string begins each message
---@field log table<string, integer?> the base of each logarithmic axis
---@field category fun(name: string|boolean): integer its place on the x axis
---@field name_ticks fun(axis: string, names: any[]) labels the places 1, 2, … of an axis
---@field pooled any[] the samples of all the histograms, which share their bins
---@field xspan fun(): number?, number? what the x axis covers so far

local FEW_CELLS = 8 -- with more, a heat map's rows and columns do not each get a tick

local POINT = { x = { 1 }, y = { 2 }, edges = { 1, 1, 2, 2 } }
local INTERVAL = { x = { 1 }, y = { 2, 3, 4 }, edges = { 1, 1, 3, 4 } }
local RECTANGLE = { x = { 1, 2 }, y = { 4, 3 }, edges = { 1, 2, 3, 4 } }

---@param shape string
---@param form table
---@param context lectern.MarkContext
---@param count integer
---@param ... number[]
---@return lectern.Layer
local function layer(shape, form, context, count, ...)
  local fields =
    { shape = shape, points = core.pack_points(context.what, count, ...), columns = select("#", ...) }
  return lists.merge(form, fields)
end

---A list that may have gaps, and its length.
---@param list any
---@param what string
---@return any[]
---@return integer
local function values_of(list, what)
  if type(list) ~= "table" or getmetatable(list) and getmetatable(list).__name then
    check.expected(list, what, "a list of numbers")
  elseif next(list) == nil then
    check.fail(what .. " is empty")
  end
  return list, math.max(lists.lengths[list] or 0, #list)
end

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
  core.pack_points(context.what, count, y, errors or y) -- refuses anything but numbers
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

  local layers = {}
  if low and high then
    local bars = shape == "points" or shape == "errorbars" or mark.error and shape ~= "band"
    layers[1] = layer(bars and "errorbars" or "band", INTERVAL, context, count, x, y, low, high)
    layers[1].joined = not bars
  end
  if mark.y then
    shape = shape == "band" and "lines" or shape == "errorbars" and "points" or shape
    layers[#layers + 1] =
      lists.merge(layer(shape, POINT, context, count, x, y), { joined = shape ~= "points" })
  end
  return layers
end

---`count` + 1 numbers from `from` to `to`, evenly spaced as an axis shows them.
---@param from number
---@param to number
---@param count integer
---@param logarithmic any
---@return number[]
local function spaced(from, to, count, logarithmic)
  local values = {}
  for i = 0, count - 1 do
    values[i + 1] = logarithmic and from * (to / from) ^ (i / count) or from + (to - from) * (i / count)
  end
  values[count + 1] = to
  return values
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
  local samples = check.count(mark.samples or 400, context.what .. ": samples", 2, 1000000)
  from, to =
    check.number(from, context.what .. ": from", range), check.number(to, context.what .. ": to", range)
  local x, y = spaced(from, to, samples - 1, context.log.x), {}
  for i = 1, samples do
    y[i] = mark.y(x[i])
  end
  return { lists.merge(layer("lines", POINT, context, samples, x, y), { joined = true }) }
end

---The values that an axis can show, and a layer that only accounts for them all.
---@param list any
---@param logarithmic any
---@param along "x"|"y"
---@param context lectern.MarkContext
---@return number[]
---@return lectern.Layer
local function sample_of(list, logarithmic, along, context)
  local values, count = values_of(list, context.what)
  local tally = layer("nothing", { x = {}, y = {}, [along] = { 1 } }, context, count, values)
  local shown = {}
  for i = 1, count do
    local value = values[i] or math.huge
    shown[#shown + 1] = math.abs(value) < math.huge and (value > 0 or not logarithmic) and value or nil
  end
  return shown, tally
end

---Edges by Freedman and Diaconis's rule, unless the mark says otherwise. Bins of whole numbers each
---take in equally many of them.
---@param mark lectern.Mark
---@param context lectern.MarkContext
---@return number[]
local function bin_edges(mark, context)
  if type(mark.bins) == "table" then
    for i = 1, math.max(#mark.bins, 2) do
      local edge = check.number(mark.bins[i], context.what .. ": an edge in bins")
      if i > 1 and edge <= mark.bins[i - 1] then
        check.fail(context.what .. ": the edges in bins must rise")
      end
    end
    return mark.bins --[[@as number[] ]]
  end
  local values = {}
  for _, sample in ipairs(context.pooled) do
    local shown = sample_of(sample, context.log.x, "x", context)
    table.move(shown, 1, #shown, #values + 1, values)
  end
  local quantile, warp = statistics.quantiles(values), context.log.x and math.log or tonumber
  local least, greatest = quantile(0), quantile(1)
  if least == greatest then
    return context.log.x and { least / 2, least * 2 } or { least - 0.5, least + 0.5 }
  end
  local width = 2 * (warp(quantile(0.75)) - warp(quantile(0.25))) / (#values) ^ (1 / 3)
  local count = mark.bins or math.max(math.ceil(math.min((warp(greatest) - warp(least)) / width, 60)), 5)
  local fractions = lists.filter(values, function(value) return value % 1 ~= 0 or math.abs(value) > 1e15 end)
  if not (mark.bins or context.log.x or fractions[1]) then
    width = greatest - least < 20 and 1 or math.ceil((greatest - least + 1) / count)
    count = math.ceil((greatest - least + 1) / width)
    least, greatest = least - 0.5, least - 0.5 + count * width
  end
  return spaced(least, greatest, check.count(count, context.what .. ": bins", 1, 100000), context.log.x)
end

---@param mark lectern.Mark
---@param context lectern.MarkContext
---@return lectern.Layer[]
local function histogram(mark, context)
  local values, tally = sample_of(mark.histogram, context.log.x, "x", context)
  if not values[1] then
    return { tally }
  end
  local edges, counts = bin_edges(mark, context), {}
  for _, value in ipairs(values) do
    local bin, beyond = 1, #edges
    while beyond - bin > 1 do
      local middle = (bin + beyond) // 2
      bin, beyond = value < edges[middle] and bin or middle, value < edges[middle] and middle or beyond
    end
    counts[bin] = value >= edges[1] and value <= edges[#edges] and (counts[bin] or 0) + 1 or counts[bin]
  end
  local left, right, bottom, top = {}, {}, {}, {}
  for i, bin in ipairs(lists.keys(counts)) do
    left[i], right[i], bottom[i] = edges[bin], edges[bin + 1], 0
    top[i] = mark.density and counts[bin] / #values / (right[i] - left[i]) or counts[bin]
  end
  return { tally, layer("bars", RECTANGLE, context, #left, left, right, bottom, top) }
end

---Tukey's box: the quartiles, whiskers to the last values within 1.5 boxes, and the rest as points.
---@param mark lectern.Mark
---@param context lectern.MarkContext
---@return lectern.Layer[]
local function box(mark, context)
  local logarithmic = context.log[mark.axis or "y"]
  local values, tally = sample_of(mark.box, logarithmic, "y", context)
  local at = context.category(mark.x == nil and tostring(mark.label or "") or text.plain(mark.x, 6))
    + check.number(mark.offset or 0, context.what .. ": offset")
  if not values[1] then
    return { tally }
  end
  local quantile, half =
    statistics.quantiles(values),
    check.number(mark.breadth or 0.6, context.what .. ": breadth", "positive") / 2
  local low, median, high = quantile(0.25), quantile(0.5), quantile(0.75)
  local floor = logarithmic and low / (high / low) ^ 1.5 or low - 1.5 * (high - low)
  local ceiling = logarithmic and high * (high / low) ^ 1.5 or high + 1.5 * (high - low)
  local least, greatest, places, outliers = low, high, {}, {}
  for _, value in ipairs(values) do
    if value < floor or value > ceiling then
      places[#places + 1], outliers[#outliers + 1] = at, value
    else
      least, greatest = math.min(least, value), math.max(greatest, value)
    end
  end
  local left, right = at - half, at + half
  return {
    tally,
    layer("box", RECTANGLE, context, 1, { left }, { right }, { low }, { high }),
    layer(
      "strokes",
      RECTANGLE,
      context,
      3,
      { at, at, left },
      { at, at, right },
      { least, high, median },
      { low, greatest, median }
    ),
    outliers[1] and layer("outliers", POINT, context, #outliers, places, outliers),
  }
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
  { key = "histogram", options = { "bins", "density" }, build = histogram },
  { key = "box", options = { "x", "offset", "breadth" }, build = box },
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
