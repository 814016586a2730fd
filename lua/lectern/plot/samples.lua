-- The marks that show a sample: histograms and boxes.
local check = require("lectern.core").check
local layers = require("lectern.plot.layers")
local lists = require("lectern.base.lists")
local statistics = require("lectern.base.statistics")
local text = require("lectern.base.text")

local layer, spaced, values_of = layers.new, layers.spaced, layers.values_of
local POINT, RECTANGLE = layers.POINT, layers.RECTANGLE
local samples = {}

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
function samples.histogram(mark, context)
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
function samples.box(mark, context)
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

return samples
