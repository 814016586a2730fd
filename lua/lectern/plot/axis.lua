-- The ends of an axis, and where a value lies between them.
local check = require("lectern.core").check

local axis = {}

local MARGIN = 0.035 -- of the data's span, at each end

---@class lectern.Axis
---@field from number
---@field to number
---@field log? integer
---@field label lectern.Line[]
---@field ticks lectern.Tick[]
---@field slanted? boolean whether the tick labels must be turned to fit
---@field request lectern.AxisRequest

---@param request lectern.AxisRequest
---@param low number
---@param high number
---@return number low
---@return number high
local function with_log_margins(request, low, high)
  local factor = 1
  if high / low < 1 + 1e-12 then
    factor = 2
  elseif not request.tight then
    factor = math.exp(MARGIN * (math.log(high) - math.log(low)))
  end
  low = low / factor
  if request.has_bars then -- so that the shortest bar has some height
    low = low / 1.5
  end
  return math.max(low, 1e-307), math.min(high * factor, 1e308)
end

---@param request lectern.AxisRequest
---@param low number
---@param high number
---@return number low
---@return number high
local function with_linear_margins(request, low, high)
  local margin = 0
  if high - low <= 1e-12 * math.abs(high) then
    margin = high == 0 and 1 or math.abs(high) / 10
  elseif not request.tight then
    margin = MARGIN * high - MARGIN * low
  end
  if request.has_bars and low == 0 then
    return 0, high + margin
  end
  return low - margin, high + margin
end

---The ends of an axis, or nothing if no mark uses it.
---@param request lectern.AxisRequest
---@return lectern.Axis?
function axis.new(request)
  if request.min > request.max then
    return nil
  end
  local low = request.from or math.min(request.min, request.to or request.min)
  local high = request.to or math.max(request.max, request.from or request.max)
  if request.categories then
    low = math.floor(low + 0.5) - 0.6
    high = math.floor(high + 0.5) + 0.6
  elseif request.log then
    low, high = with_log_margins(request, low, high)
  else
    low, high = with_linear_margins(request, low, high)
  end
  local from, to = request.from or low, request.to or high
  if math.abs(to - from) == math.huge or to == from then
    check.fail("plot: the values are too large or too small to draw; give a range, or rescale them")
  end
  return { from = from, to = to, log = request.log, label = request.label, ticks = {}, request = request }
end

---Where a value lies: 0 at the start of the axis and 1 at its end.
---@param self lectern.Axis
---@param value number
---@return number
function axis.position(self, value)
  if not self.log then
    return (value - self.from) / (self.to - self.from)
  elseif value > 0 then
    return (math.log(value) - math.log(self.from)) / (math.log(self.to) - math.log(self.from))
  end
  return -math.huge
end

return axis
