-- Turns what a user asks to see into layers.
local core = require("lectern.core")
local dates = require("lectern.plot.dates")
local input = require("lectern.plot.input")
local label = require("lectern.plot.label")
local layers = require("lectern.plot.layers")
local lists = require("lectern.base.lists")
local samples = require("lectern.plot.samples")
local text = require("lectern.base.text")

local check = core.check
local layer, spaced = layers.new, layers.spaced
local POINT, INTERVAL, RECTANGLE = layers.POINT, layers.INTERVAL, layers.RECTANGLE
local marks = {}

---@class lectern.MarkContext
---@field what string begins each message
---@field log table<string, integer?> the base of each logarithmic axis
---@field category fun(name: string): number the place of a name on the x axis
---@field use_dates fun(): boolean makes the x axis one of dates, unless it has names
---@field name_ticks fun(axis: string, names: (string|number|boolean)[]) labels the places 1, 2, … of an axis
---@field histograms number[][] the samples of all the histograms, which share their bins
---@field xspan fun(): number?, number? what the x axis covers so far

---@alias lectern.MarkBuilder fun(mark: lectern.Mark, context: lectern.MarkContext): lectern.Layer[]

local FEW_CELLS = 8 -- with more, a heat map's rows and columns do not each get a tick

---A list in a mark that must have a value for each point.
---@param mark lectern.Mark
---@param name string
---@param count integer
---@param context lectern.MarkContext
---@return table list
local function matching(mark, name, count, context)
  local list, length = input.values(mark[name], ("%s: %s"):format(context.what, name))
  if length ~= count and (length > count or list[count] == nil) then
    check.fail(("%s: there are %d points, but %s has %d"):format(context.what, count, name, length))
  end
  return list
end

---1, 2, …, `count`. Unlike lists.range, it has no limit.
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
  local errors
  if type(mark.error) == "number" then
    check.number(mark.error, context.what .. ": error")
  else
    errors = matching(mark, "error", count, context)
  end
  layers.points(context, count, y, errors or y) -- refuses anything but numbers
  local low, high = {}, {}
  for i = 1, count do
    local size = mark.error
    if errors then
      size = errors[i]
    end
    if y[i] and size then
      low[i], high[i] = y[i] - size, y[i] + size
    end
  end
  return low, high
end

---Where a series' points lie along x.
---@param mark lectern.Mark
---@param context lectern.MarkContext
---@return number[] x
---@return integer count
---@return boolean named whether x was a list of names
local function positions_of(mark, context)
  if not mark.x then
    local _, count = input.values(mark.y or mark.low, context.what .. ": y")
    return counting(count), count, false
  end
  local x, count = input.values(mark.x, context.what .. ": x")
  local first = 1 -- that is not a gap
  while first < count and x[first] == nil do
    first = first + 1
  end
  if type(x[first]) == "number" then
    return x, count, false
  end
  local what = context.what .. ": each x"
  local places, are_dates = {}, true
  for i = 1, count do
    places[i] = dates.days(x[i])
    are_dates = are_dates and (places[i] or x[i] == nil)
  end
  if are_dates and context.use_dates() then
    return places, count, false
  end
  for i = 1, count do
    if x[i] ~= nil then
      places[i] = context.category(tostring(input.name(x[i], what)))
    end
  end
  return places, count, true
end

local STYLES = { "lines", "points", "linespoints", "steps", "errorbars", "band" }
local CENTRE_STYLES = { band = "lines", errorbars = "points" } -- how y itself is drawn within an interval

---@param mark lectern.Mark
---@param context lectern.MarkContext
---@return lectern.Layer[]
local function series(mark, context)
  local x, count, named = positions_of(mark, context)
  if mark.offset ~= nil then
    local offset = check.number(mark.offset, context.what .. ": offset")
    local what = context.what .. ": each x"
    local moved = {}
    for i = 1, count do
      if x[i] ~= nil then
        moved[i] = check.number(x[i], what) + offset
      end
    end
    x = moved
  end
  local only_interval = mark.y == nil and mark.low
  local y = matching(mark, only_interval and "low" or "y", count, context)
  local low, high = interval_of(mark, y, count, context)
  local shape = "lines"
  if mark.style then
    shape = check.choice(mark.style, context.what .. ": style", STYLES)
  elseif only_interval then
    shape = "band"
  elseif mark.error or named or count == 1 then
    shape = "points"
  end
  if not low and CENTRE_STYLES[shape] then
    check.fail(("%s: the style %s needs error, or low and high"):format(context.what, shape))
  end

  local made = {}
  if low and high then
    local bars = shape == "points" or shape == "errorbars" or (mark.error and shape ~= "band")
    made[1] = layer(bars and "errorbars" or "band", INTERVAL, context, count, x, y, low, high)
    made[1].joined = not bars
  end
  if mark.y then
    shape = CENTRE_STYLES[shape] or shape
    local centre = layer(shape, POINT, context, count, x, y)
    centre.joined = shape ~= "points"
    table.insert(made, centre)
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
  from = check.number(from, context.what .. ": from", range)
  to = check.number(to, context.what .. ": to", range)
  local x = spaced(from, to, count - 1, context.log.x)
  local y = {}
  for i = 1, count do
    y[i] = mark.y(x[i])
  end
  return { lists.merge(layer("lines", POINT, context, count, x, y), { joined = true }) }
end

---The borders of a row of cells: halfway between neighbouring centres, and as far beyond the outer ones.
---@param centres number[]
---@param log? integer
---@return number[]
local function borders(centres, log)
  local function towards(from, to, share)
    return log and from * (from / to) ^ -share or from + (to - from) * share
  end
  local count = #centres
  if count == 1 then
    local neighbour = log and 2 * centres[1] or centres[1] + 1
    return { towards(centres[1], neighbour, -0.5), towards(centres[1], neighbour, 0.5) }
  end
  local found = { towards(centres[1], centres[2], -0.5) }
  for i = 1, count - 1 do
    found[i + 1] = towards(centres[i], centres[i + 1], 0.5)
  end
  found[count + 1] = towards(centres[count], centres[count - 1], -0.5)
  return found
end

---The centres of a grid's columns or rows. Names stand at 1, 2, …
---@param mark lectern.Mark
---@param name "x"|"y"
---@param count integer
---@param context lectern.MarkContext
---@return number[]
local function centres_of(mark, name, count, context)
  if not mark[name] then
    if count <= FEW_CELLS then
      context.name_ticks(name, counting(count))
    end
    return counting(count)
  end
  local given = matching(mark, name, count, context)
  local numeric = type(given[1]) == "number"
  local check_centre = numeric and check.number or input.name
  for i = 1, count do
    check_centre(given[i], ("%s: each %s"):format(context.what, name))
  end
  if numeric then
    return given
  end
  context.name_ticks(name, given)
  return counting(count)
end

---The values of a grid, row after row.
---@param rows number[][]
---@param width integer
---@param height integer
---@param mark lectern.Mark
---@param what string
---@return number[]
local function flatten(rows, width, height, mark, what)
  local values = {}
  for j = 1, height do
    local row = rows[j]
    local is_list = input.is_table(row) and not check.named_field(row)
    if not is_list or #row > width or (#row < width and not mark.x) then -- x lets a row end in gaps
      check.expected(row, ("%s: row %d"):format(what, j), "a list of " .. text.count(width, "number"))
    end
    table.move(row, 1, width, (j - 1) * width + 1, values)
  end
  return values
end

---Every pair of an x and a y, row after row. The lists are read from the index `first`.
---@param xs number[]
---@param ys number[]
---@param first integer
---@param width integer
---@param height integer
---@return number[] x
---@return number[] y
local function mesh(xs, ys, first, width, height)
  local x, y = {}, {}
  for j = 0, height - 1 do
    for i = 0, width - 1 do
      local point = j * width + i + 1
      x[point], y[point] = xs[first + i], ys[first + j]
    end
  end
  return x, y
end

---A heat map or a surface, of rows[y][x].
---@param mark lectern.Mark
---@param context lectern.MarkContext
---@return lectern.Layer[]
local function grid(mark, context)
  local rows, height = input.values(mark.heatmap or mark.surface, context.what .. ": the list of rows")
  local width = #input.values(mark.x or rows[1], context.what .. (mark.x and ": x" or ": row 1"))
  local x, y = centres_of(mark, "x", width, context), centres_of(mark, "y", height, context)
  local values = flatten(rows, width, height, mark, context.what)
  if mark.surface then
    local form = { x = { 1 }, y = { 2 }, z = { 3 }, tight = true, grid_width = width }
    x, y = mesh(x, y, 1, width, height)
    return { layer("surface", form, context, width * height, x, y, values) }
  end
  local x_borders, y_borders = borders(x, context.log.x), borders(y, context.log.y)
  local left, low = mesh(x_borders, y_borders, 1, width, height)
  local right, high = mesh(x_borders, y_borders, 2, width, height)
  local form = lists.merge(RECTANGLE, { z = { 5 }, tight = true })
  return { layer("cells", form, context, width * height, left, right, low, high, values) }
end

---A reference line, which spans the plot in its other direction.
---@param name "hline"|"vline"
---@param along "x"|"y"
---@return lectern.MarkBuilder
local function rule(name, along)
  return function(mark, context)
    local at = check.number(mark[name], ("%s: %s"):format(context.what, name))
    local form = { x = {}, y = {}, along = along, from = at, to = at }
    form[along] = { 1 } -- the axis widens to show it, as it does not for a shaded range
    return { layer("rule", form, context, 1, { at }) }
  end
end

---A shaded range, which spans the plot in its other direction.
---@param name "xspan"|"yspan"
---@param along "x"|"y"
---@return lectern.MarkBuilder
local function shade(name, along)
  return function(mark, context)
    local span = mark[name]
    local what = ("%s: %s"):format(context.what, name)
    if not input.is_pair(span) or #span ~= 2 then
      check.expected(span, what, "a pair of numbers")
    end
    local from, to = check.number(span[1], what), check.number(span[2], what)
    return { layer("shade", { x = {}, y = {}, along = along, from = from, to = to }, context, 1, { from }) }
  end
end

---@param mark lectern.Mark
---@param context lectern.MarkContext
---@return lectern.Layer[]
local function note(mark, context)
  local x = mark.x
  if type(x) == "string" then
    x = context.category(x)
  end
  x = check.number(x, context.what .. ": x")
  local made = layer("text", POINT, context, 1, { x }, { check.number(mark.y, context.what .. ": y") })
  made.text = label.lines(mark.text, context.what .. ": text")
  made.align = check.choice(mark.align or "center", context.what .. ": align", { "left", "center", "right" })
  return { made }
end

local COMMON_OPTIONS = { "label", "color", "dash", "marker", "width", "size", "axis" }

---@class lectern.MarkKind
---@field key? string the field that makes a mark one of this kind
---@field options string[]
---@field build lectern.MarkBuilder
---@field pen? lectern.Mark defaults for a mark that takes no turn in the palette

local GUIDE_PEN = { color = "grey", dash = "dashed", width = 0.8 }

---@type lectern.MarkKind[]
local KINDS = {
  { key = "histogram", options = { "bins", "density" }, build = samples.histogram },
  { key = "box", options = { "x", "offset", "breadth" }, build = samples.box },
  { key = "heatmap", options = { "x", "y" }, build = grid, pen = {} },
  { key = "surface", options = { "x", "y" }, build = grid, pen = {} },
  { key = "vline", options = {}, build = rule("vline", "x"), pen = GUIDE_PEN },
  { key = "hline", options = {}, build = rule("hline", "y"), pen = GUIDE_PEN },
  { key = "xspan", options = {}, build = shade("xspan", "x"), pen = GUIDE_PEN },
  { key = "yspan", options = {}, build = shade("yspan", "y"), pen = GUIDE_PEN },
  { key = "text", options = { "x", "y", "align" }, build = note, pen = { color = "black" } },
}
marks.CURVE = { options = { "y", "from", "to", "samples" }, build = curve }
local SERIES = { options = { "x", "y", "style", "error", "low", "high", "offset" }, build = series }

---A mark with lists in place of its arrays. A matrix of one column counts as a vector, except in a grid.
---@param mark lectern.Mark
---@return lectern.Mark
local function with_lists(mark)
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

---Checks the names of a mark's options, and says what kind of mark it is.
---@param given unknown
---@param what string
---@return lectern.Mark mark with lists in place of its arrays
---@return lectern.MarkKind kind
function marks.read(given, what)
  if type(given) == "function" then
    given = { y = given }
  elseif type(given) ~= "table" or getmetatable(given) then
    check.expected(given, what, "a table such as {x = xs, y = ys}, or a function")
  end
  local mark = with_lists(given)
  local kind = lists.filter(KINDS, function(candidate) return mark[candidate.key] ~= nil end)[1]
  if not kind then
    kind = type(mark.y) == "function" and marks.CURVE or SERIES
  end
  local keys = { kind.key }
  if kind == SERIES then -- it may be another kind misspelt, which the message can then suggest
    keys = lists.map(KINDS, function(other) return other.key end)
  end
  check.options(mark, what, lists.join(kind.options, keys, COMMON_OPTIONS))
  return mark, kind
end

return marks
