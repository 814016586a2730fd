-- The marks that show a sample: histograms and boxes.
local check = require("lectern.core").check
local input = require("lectern.plot.input")
local layers = require("lectern.plot.layers")
local lists = require("lectern.base.lists")
local statistics = require("lectern.base.statistics")
local text = require("lectern.base.text")

local layer, spaced = layers.new, layers.spaced
local POINT, RECTANGLE = layers.POINT, layers.RECTANGLE
local samples = {}

---The values that an axis can show, and an invisible layer of them all, which widens the axis and has
---its gaps counted.
---@param list unknown
---@param log? integer
---@param along "x"|"y"
---@param context lectern.MarkContext
---@return number[]
---@return lectern.Layer
local function sample_of(list, log, along, context)
  local values, count = input.values(list, context.what)
  local invisible = layer("nothing", { x = {}, y = {}, [along] = { 1 } }, context, count, values)
  local shown = {}
  for i = 1, count do
    local value = values[i]
    if value and math.abs(value) < math.huge and (value > 0 or not log) then
      shown[#shown + 1] = value
    end
  end
  return shown, invisible
end

---@param values number[]
---@return boolean
local function are_whole(values)
  for _, value in ipairs(values) do
    if value % 1 ~= 0 or math.abs(value) > 1e15 then
      return false
    end
  end
  return true
end

---Edges by Freedman and Diaconis's rule, unless the mark says otherwise. For a sample of whole numbers
---the bins have a whole width, so that each spans equally many possible values.
---@param mark lectern.Mark
---@param context lectern.MarkContext
---@return number[]
local function bin_edges(mark, context)
  local bins = mark.bins
  if type(bins) == "table" then
    input.without_gaps(bins, context.what .. ": in bins, edge")
    for i = 1, math.max(#bins, 2) do
      local edge = check.number(bins[i], context.what .. ": an edge in bins")
      if i > 1 and edge <= bins[i - 1] then
        check.fail(context.what .. ": the edges in bins must rise")
      end
    end
    return bins
  end
  local log = context.log.x
  local values = {}
  for _, sample in ipairs(context.histograms) do
    local shown = sample_of(sample, log, "x", context)
    table.move(shown, 1, #shown, #values + 1, values)
  end
  local quantile = statistics.quantiles(values)
  local min, max = quantile(0), quantile(1)
  if min == max then
    return log and { min / 2, min * 2 } or { min - 0.5, min + 0.5 }
  end
  local function distance(from, to) return log and math.log(to) - math.log(from) or to - from end
  local width = 2 * distance(quantile(0.25), quantile(0.75)) / (#values) ^ (1 / 3)
  local count = bins or math.max(math.ceil(math.min(distance(min, max) / width, 60)), 5)
  if not bins and not log and are_whole(values) then
    width = max - min < 20 and 1 or math.ceil((max - min + 1) / count)
    count = math.ceil((max - min + 1) / width)
    min = min - 0.5
    max = min + count * width
  end
  return spaced(min, max, check.count(count, context.what .. ": bins", 1, 100000), log)
end

---How many values fall in each bin that is not empty. The last bin includes its upper edge.
---@param values number[]
---@param edges number[]
---@return table<integer, integer>
local function count_in_bins(values, edges)
  local counts = {}
  for _, value in ipairs(values) do
    if value >= edges[1] and value <= edges[#edges] then
      local bin, beyond = 1, #edges
      while beyond - bin > 1 do
        local middle = (bin + beyond) // 2
        if value < edges[middle] then
          beyond = middle
        else
          bin = middle
        end
      end
      counts[bin] = (counts[bin] or 0) + 1
    end
  end
  return counts
end

---@param mark lectern.Mark
---@param context lectern.MarkContext
---@return lectern.Layer[]
function samples.histogram(mark, context)
  local density = check.boolean(mark.density or false, context.what .. ": density")
  local values, invisible = sample_of(mark.histogram, context.log.x, "x", context)
  if not values[1] then
    return { invisible }
  end
  local edges = bin_edges(mark, context)
  local counts = count_in_bins(values, edges)
  local left, right, bottom, top = {}, {}, {}, {}
  for i, bin in ipairs(lists.keys(counts)) do
    left[i], right[i] = edges[bin], edges[bin + 1]
    bottom[i] = 0
    top[i] = density and counts[bin] / #values / (right[i] - left[i]) or counts[bin]
  end
  return { invisible, layer("bars", RECTANGLE, context, #left, left, right, bottom, top) }
end

---Tukey's box: the quartiles, whiskers to the last values within 1.5 boxes, and the rest as points.
---@param mark lectern.Mark
---@param context lectern.MarkContext
---@return lectern.Layer[]
function samples.box(mark, context)
  local log = context.log[mark.axis or "y"]
  local values, invisible = sample_of(mark.box, log, "y", context)
  local name = tostring(mark.label or "")
  if type(mark.x) == "number" then
    name = text.plain(check.number(mark.x, context.what .. ": x"), 6)
  elseif mark.x ~= nil then
    name = tostring(input.name(mark.x, context.what .. ": x"))
  end
  local at = context.category(name) + check.number(mark.offset or 0, context.what .. ": offset")
  if not values[1] then
    return { invisible }
  end
  local half = check.number(mark.breadth or 0.6, context.what .. ": breadth", "positive") / 2
  local quantile = statistics.quantiles(values)
  local low, median, high = quantile(0.25), quantile(0.5), quantile(0.75)
  local low_fence = log and low / (high / low) ^ 1.5 or low - 1.5 * (high - low)
  local high_fence = log and high * (high / low) ^ 1.5 or high + 1.5 * (high - low)
  local min, max = low, high -- the ends of the whiskers
  local outliers = {}
  for _, value in ipairs(values) do
    if value < low_fence or value > high_fence then
      outliers[#outliers + 1] = value
    else
      min, max = math.min(min, value), math.max(max, value)
    end
  end
  local left, right = at - half, at + half
  local box = layer("box", RECTANGLE, context, 1, { left }, { right }, { low }, { high })
  -- Three strokes: the lower whisker, the upper one and the median.
  local from_x, to_x = { at, at, left }, { at, at, right }
  local from_y, to_y = { min, high, median }, { low, max, median }
  local made = { invisible, box, layer("strokes", RECTANGLE, context, 3, from_x, to_x, from_y, to_y) }
  if outliers[1] then
    local places = lists.map(outliers, function() return at end)
    table.insert(made, layer("outliers", POINT, context, #outliers, places, outliers))
  end
  return made
end

return samples
