-- The ends of an axis, and its ticks.
local core = require("lectern.core")
local label = require("lectern.plot.label")
local lists = require("lectern.base.lists")

local axis = {}

local MINUS = "\u{2212}"
local MARGIN = 0.035 -- of the data's span, at each end

---@class lectern.Tick
---@field value number
---@field label? lectern.Line[] none for a minor tick

---@class lectern.Axis
---@field from number
---@field to number
---@field log? integer
---@field label lectern.Line[]
---@field ticks lectern.Tick[]
---@field slanted? boolean whether the tick labels must be turned to fit
---@field request lectern.AxisRequest

---The ends of an axis, or nothing if no mark uses it.
---@param request lectern.AxisRequest
---@return lectern.Axis?
function axis.new(request)
  local least, greatest = request.least, request.greatest
  if least > greatest then
    return nil
  end
  local low, high =
    request.from or math.min(least, request.to or least),
    request.to or math.max(greatest, request.from or greatest)
  if request.categories then
    low, high = math.floor(low + 0.5) - 0.6, math.floor(high + 0.5) + 0.6
  elseif request.log then
    local factor = high / low < 1 + 1e-12 and 2
      or request.tight and 1
      or math.exp(MARGIN * (math.log(high) - math.log(low)))
    low, high = math.max(low / factor / (request.zero and 1.5 or 1), 1e-307), math.min(high * factor, 1e308)
  else
    local flat = high - low <= 1e-12 * math.abs(high)
    local margin = flat and (high == 0 and 1 or math.abs(high) / 10)
      or request.tight and 0
      or MARGIN * high - MARGIN * low
    low, high = request.zero and low == 0 and 0 or low - margin, high + margin
  end
  local from, to = request.from or low, request.to or high
  if math.abs(to - from) == math.huge or to == from then
    core.check.fail("plot: the values are too large or too small to draw; give a range, or rescale them")
  end
  return { from = from, to = to, log = request.log, label = request.label, ticks = {}, request = request }
end

---Where a value lies: 0 at the start of the axis and 1 at its end.
---@param self lectern.Axis
---@param value number
---@return number
function axis.position(self, value)
  if self.log then
    return value > 0 and (math.log(value) - math.log(self.from)) / (math.log(self.to) - math.log(self.from))
      or -math.huge
  end
  return (value - self.from) / (self.to - self.from)
end

---@param value number
---@param decimals integer
---@return string
local function decimal(value, decimals)
  return (("%%.%df"):format(math.max(decimals, 0)):format(value + 0.0):gsub(",", "."):gsub("^%-", MINUS))
end

---@param factor string
---@param base integer
---@param exponent integer
---@return lectern.Line[]
local function power(factor, base, exponent)
  return { { { text = factor .. base }, { text = decimal(exponent, 0), shift = "^" } } }
end

---Ticks at the multiples of digit × 10^exponent.
---@param low number
---@param high number
---@param digit integer
---@param exponent integer
---@return lectern.Tick[]
local function multiples(low, high, digit, exponent)
  local step, ticks = digit * 10.0 ^ exponent, {}
  local order = math.floor(math.log(math.max(math.abs(low), math.abs(high)), 10))
  for k = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) do
    local value, lines = k * step, nil
    if k ~= 0 and (order >= 6 or order < -3) and order - exponent < 4 then
      lines = power(decimal(value / 10.0 ^ order, order - exponent) .. "×", 10, order)
    end
    ticks[#ticks + 1] =
      { value = value, label = lines or { { { text = k == 0 and "0" or decimal(value, -exponent) } } } }
  end
  return ticks
end

---Whether the labels of a logarithmic axis are short enough to write out.
---@param low number
---@param high number
---@param base integer
---@return boolean
local function is_short(low, high, base)
  return base == 2 and low > 0.5 and high < 2000 or base == 10 and low > 0.002 and high < 20000
end

---Ticks at the powers of the base whose exponents are multiples of `stride`, times each of `digits`.
---@param low number
---@param high number
---@param base integer
---@param stride integer
---@param digits integer[]
---@return lectern.Tick[]
local function powers(low, high, base, stride, digits)
  local ticks, first, last = {}, math.floor(math.log(low, base)), math.ceil(math.log(high, base))
  local short = is_short(low, high, base)
  local labelled = lists.positions(digits)
  for exponent = first, last do
    for digit = 1, stride == 1 and last - first <= 10 and base - 1 or 1 do
      local value, lines = digit * (base + 0.0) ^ exponent, nil
      if labelled[digit] and exponent % stride == 0 then
        lines = short and { { { text = decimal(value, -exponent) } } }
          or power(digit > 1 and digit .. "×" or "", base, exponent)
      end
      local within = value >= low * (1 - 1e-9) and value <= high * (1 + 1e-9)
      ticks[#ticks + 1] = within and (lines or stride <= 10) and { value = value, label = lines } or nil
    end
  end
  return ticks
end

---@param ticks lectern.Tick[]
---@return lectern.Tick[]
function axis.labelled(ticks)
  return lists.filter(ticks, function(tick) return tick.label end)
end

---Whether neighbouring labels stay `gap` apart. Lengths are in font sizes.
---@param self lectern.Axis
---@param ticks lectern.Tick[]
---@param length number
---@param extent fun(lines: lectern.Line[]): number
---@param gap number
---@return boolean
local function fits(self, ticks, length, extent, gap)
  local labelled = axis.labelled(ticks)
  for i = 2, #labelled do
    local a, b = labelled[i - 1], labelled[i]
    local apart = math.abs(axis.position(self, b.value) - axis.position(self, a.value)) * length
    if apart < (extent(a.label) + extent(b.label)) / 2 + gap then
      return false
    end
  end
  return true
end

---Sets of ticks to try, the densest first.
---@param self lectern.Axis
---@return (fun(): lectern.Tick[])[]
local function candidates(self)
  local low, high, found = math.min(self.from, self.to), math.max(self.from, self.to), {}
  local span = self.log and math.log(high, self.log) - math.log(low, self.log)
  if span and span > (self.log == 2 and 2 or 1) then
    found[1] = self.log == 10
        and span < (is_short(low, high, 10) and 2.5 or 1.7)
        and { powers, self.log, 1, { 1, 2, 5 } }
      or nil
    for _, stride in ipairs { 1, 2, self.log == 2 and 4 or 3, 5, 10, 20, 50, 100, 200, 500 } do
      found[#found + 1] = { powers, self.log, stride, { 1 } }
    end
  else
    local first = math.floor(math.log((high - low) / 12, 10))
    for i = 0, 8 do
      found[#found + 1] = { multiples, ({ 1, 2, 5 })[i % 3 + 1], first + i // 3 }
    end
  end
  return lists.map(found, function(call)
    return function() return call[1](low, high, table.unpack(call, 2)) end
  end)
end

---Chooses the ticks for an axis of this length, in font sizes.
---@param self lectern.Axis
---@param length number
---@param horizontal boolean
function axis.choose_ticks(self, length, horizontal)
  local extent = horizontal and label.width or label.height
  if self.request.ticks then
    self.ticks = lists.filter(
      self.request.ticks,
      function(tick) return math.abs(axis.position(self, tick.value) - 0.5) < 0.5 + 1e-9 end
    )
    self.slanted = horizontal and not fits(self, self.ticks, length, extent, 0.4)
    return
  end
  self.ticks = {}
  for _, candidate in ipairs(candidates(self)) do
    local ticks = candidate()
    local count = #axis.labelled(ticks)
    if count < 2 and self.ticks[1] then
      return
    end
    self.ticks = ticks
    if count <= 9 and fits(self, ticks, length, extent, horizontal and 1.4 or 0.7) then
      return
    end
  end
end

return axis
