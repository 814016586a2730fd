-- Turns what a user asks to see into layers.
local core = require("lectern.core")
local grid = require("lectern.plot.grids")
local input = require("lectern.plot.input")
local label = require("lectern.plot.label")
local layers = require("lectern.plot.layers")
local lists = require("lectern.base.lists")
local samples = require("lectern.plot.samples")
local series = require("lectern.plot.series")

local check = core.check
local layer, POINT = layers.new, layers.POINT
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

local COMMON_OPTIONS = { "label", "color", "dash", "marker", "width", "size", "axis", "follows", "z" }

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
  {
    key = "contours",
    options = { "x", "y", "levels" },
    build = grid,
    pen = { color = "black", dash = "solid", width = 0.8 },
  },
  { key = "vline", options = {}, build = rule("vline", "x"), pen = GUIDE_PEN },
  { key = "hline", options = {}, build = rule("hline", "y"), pen = GUIDE_PEN },
  { key = "xspan", options = {}, build = shade("xspan", "x"), pen = GUIDE_PEN },
  { key = "yspan", options = {}, build = shade("yspan", "y"), pen = GUIDE_PEN },
  { key = "text", options = { "x", "y", "align" }, build = note, pen = { color = "black" } },
}
marks.CURVE = { options = { "y", "from", "to", "samples" }, build = series.curve }
local SERIES =
  { options = { "x", "y", "style", "error", "low", "high", "offset", "breadth" }, build = series.points }

---A mark with lists in place of its arrays. A matrix of one column counts as a vector, except in a grid.
---@param mark lectern.Mark
---@return lectern.Mark
local function with_lists(mark)
  local plain = {}
  for name, value in pairs(mark) do
    local is_column = getmetatable(value) == core.classes.array and select(2, value:shape()) == 1
    if is_column and name ~= "heatmap" and name ~= "surface" and name ~= "contours" then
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
  if mark.z ~= nil and kind ~= SERIES and (kind ~= marks.CURVE or type(mark.z) ~= "number") then
    check.fail(what .. ": z is for a series, or as one number for a function")
  end
  return mark, kind
end

return marks
