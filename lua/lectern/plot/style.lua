-- Colours, dashes and markers.
local check = require("lectern.core").check
local lists = require("lectern.base.lists")

local style = {}

style.SHADES = ".:-=+*o#8" -- of a heat map in the terminal, from low to high

---Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
local COLORS = {
  blue = 0x0072B2,
  red = 0xD55E00,
  green = 0x009E73,
  purple = 0xCC79A7,
  orange = 0xE69F00,
  sky = 0x56B4E9,
  yellow = 0xF0E442,
  black = 0x000000,
  grey = 0x808080,
  white = 0xFFFFFF,
}
local COLOR_ORDER = { "blue", "red", "green", "purple", "orange", "sky", "black" }

---Lengths of ink and gap, in line widths.
style.DASHES = {
  dashed = { 3.5, 2.8 },
  dotted = { 0.3, 2.2 },
  dashdot = { 5, 2.4, 0.3, 2.4 },
  long = { 8, 3 },
}
local DASH_ORDER = { "solid", "dashed", "dashdot", "dotted", "long" }

---gnuplot's point types.
style.MARKERS =
  { circle = 7, square = 5, triangle = 9, diamond = 13, nabla = 11, ring = 6, plus = 1, cross = 2 }
local MARKER_ORDER = { "circle", "square", "triangle", "diamond", "nabla", "ring", "cross", "plus" }

---Stops of viridis, whose lightness rises steadily, so that its order survives greyscale.
local VIRIDIS = { 0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C, 0x28AE80, 0x5EC962, 0xADDC30, 0xFDE725 }

---The colour bars. Lines stop short of the yellow, which is faint on paper. The diverging one is Brewer's RdBu.
style.RAMPS = {
  areas = VIRIDIS,
  lines = table.move(VIRIDIS, 1, #VIRIDIS - 1, 1, {}),
  diverging = { 0x2166AC, 0x4393C3, 0x92C5DE, 0xD1E5F0, 0xF7F7F7, 0xFDDBC7, 0xF4A582, 0xD6604D, 0xB2182B },
}

---@param a integer
---@param b integer
---@param share number of b
---@return integer
function style.blend(a, b, share)
  local color = 0
  for shift = 0, 16, 8 do
    local channel = (a >> shift & 255) * (1 - share) + (b >> shift & 255) * share
    color = color | (math.floor(channel + 0.5) << shift)
  end
  return color
end

---@param ramp integer[]
---@param share number of the way along it
---@return integer
function style.color_at(ramp, share)
  local position = 1 + math.max(0, math.min(share, 1)) * (#ramp - 1)
  local stop = math.min(math.floor(position), #ramp - 1)
  return style.blend(ramp[stop], ramp[stop + 1], position - stop)
end

---A ramp for a colour bar with these ends. Of the diverging one that is the part which has white at 0.
---@param ramp integer[]
---@param from number
---@param to number
---@return integer[]
function style.ramp_between(ramp, from, to)
  if ramp ~= style.RAMPS.diverging or from == -to then
    return ramp
  end
  local reach, part, steps = math.max(math.abs(from), math.abs(to)), {}, 128
  for step = 0, steps do
    local value = from + (to - from) * (step / steps)
    part[step + 1] = style.color_at(ramp, 0.5 + 0.5 * value / reach)
  end
  return part
end

---@param index integer
---@param count integer
---@return integer
local function ordered_color(index, count)
  return style.color_at(style.RAMPS.lines, (index - 1) / math.max(count - 1, 1) * 6.9 / 7)
end

---@class lectern.Pen
---@field color integer
---@field dash string
---@field marker string
---@field width number times the usual
---@field size number of markers, times the usual
---@field number integer its turn in the palette, which is all that a terminal can show

---@param color unknown
---@param what string
---@return integer
local function checked_color(color, what)
  local digits = type(color) == "string" and color:match("^#(%x%x%x%x%x%x)$")
  if digits then
    return tonumber(digits, 16)
  end
  return COLORS[check.choice(color, what, lists.keys(COLORS))]
end

---@generic T
---@param list T[]
---@param index integer
---@return T
local function cycle(list, index) return list[(index - 1) % #list + 1] end

---The pen for the `index`th of `count` series, with what the mark itself asks for.
---@param mark lectern.Mark
---@param index integer
---@param count integer
---@param ordered boolean
---@param what string
---@return lectern.Pen
function style.pen(mark, index, count, ordered, what)
  local color = ordered and ordered_color(index, count) or COLORS[cycle(COLOR_ORDER, index)]
  return {
    number = index,
    color = mark.color and checked_color(mark.color, what .. ": color") or color,
    dash = check.choice(mark.dash or cycle(DASH_ORDER, ordered and 1 or index), what .. ": dash", DASH_ORDER),
    marker = check.choice(mark.marker or cycle(MARKER_ORDER, index), what .. ": marker", MARKER_ORDER),
    width = check.number(mark.width or 1, what .. ": width", "positive"),
    size = check.number(mark.size or 1, what .. ": size", "positive"),
  }
end

return style
