-- Series of points, and curves of functions, as layers.
local core = require("lectern.core")
local dates = require("lectern.plot.dates")
local input = require("lectern.plot.input")
local layers = require("lectern.plot.layers")
local lists = require("lectern.base.lists")

local check = core.check
local layer, spaced = layers.new, layers.spaced
local POINT, INTERVAL = layers.POINT, layers.INTERVAL
local series = {}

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
    return input.matching(mark, "low", count, context), input.matching(mark, "high", count, context)
  end
  local errors
  if type(mark.error) == "number" then
    check.number(mark.error, context.what .. ": error")
  else
    errors = input.matching(mark, "error", count, context)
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
    return input.counting(count), count, false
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

local STYLES = { "lines", "points", "linespoints", "steps", "errorbars", "band", "bars" }
local CENTRE_STYLES = { band = "lines", errorbars = "points" } -- how y itself is drawn within an interval

---Bars from zero. By default they nearly fill the least distance between neighbours.
---@param mark lectern.Mark
---@param x number[]
---@param y number[]
---@param count integer
---@param context lectern.MarkContext
---@return lectern.Layer
local function bars_of(mark, x, y, count, context)
  layers.points(context, count, x, y) -- refuses anything but numbers
  local least = math.huge
  for i = 2, count do
    if x[i] and x[i - 1] and x[i] ~= x[i - 1] then
      least = math.min(least, math.abs(x[i] - x[i - 1]))
    end
  end
  local usual = 0.8 * (least < math.huge and least or 1)
  local half = check.number(mark.breadth or usual, context.what .. ": breadth", "positive") / 2
  local left, right, foot = {}, {}, {}
  for i = 1, count do
    if x[i] then
      left[i], right[i], foot[i] = x[i] - half, x[i] + half, 0
    end
  end
  return layer("bars", layers.RECTANGLE, context, count, left, right, foot, y)
end

---@param mark lectern.Mark
---@param context lectern.MarkContext
---@return lectern.Layer[]
function series.points(mark, context)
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
  local y = input.matching(mark, only_interval and "low" or "y", count, context)
  local low, high = interval_of(mark, y, count, context)
  local shape = "lines"
  if mark.style then
    shape = check.choice(mark.style, context.what .. ": style", STYLES)
  elseif only_interval then
    shape = "band"
  elseif mark.error or named or count == 1 then
    shape = "points"
  end
  local spots = mark.z ~= nil and type(mark.z) ~= "number" and input.matching(mark, "z", count, context)
  if spots and mark.style and shape ~= "points" then
    check.fail(context.what .. ": a z for each point needs the style points")
  elseif mark.breadth ~= nil and shape ~= "bars" then
    check.fail(context.what .. ": breadth is for bars and boxes")
  elseif not low and CENTRE_STYLES[shape] then
    check.fail(("%s: the style %s needs error, or low and high"):format(context.what, shape))
  end

  local made = {}
  if low and high then
    local bars = spots
      or shape == "points"
      or shape == "errorbars"
      or shape == "bars"
      or (mark.error and shape ~= "band")
    made[1] = layer(bars and "errorbars" or "band", INTERVAL, context, count, x, y, low, high)
    made[1].joined = not bars
  end
  if spots then
    table.insert(made, layer("spots", lists.merge(POINT, { z = { 3 } }), context, count, x, y, spots))
  elseif shape == "bars" then
    table.insert(made, 1, bars_of(mark, x, y, count, context))
  elseif mark.y then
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
function series.curve(mark, context)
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

return series
