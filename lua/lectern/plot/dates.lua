-- An axis of dates, whose values are days from the start of 1970.
local core = require("lectern.core")
local lists = require("lectern.base.lists")

local dates = {}

local DAY = 86400
local SECONDS = { 1, 10, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, 12 * 3600, DAY, 2 * DAY, 7 * DAY, 14 * DAY }
local MONTHS = { 1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400, 6000, 12000, 24000 }
local MAX_TICKS = 40

---@param value any
---@return number? days if it is a date as ISO 8601 writes one
function dates.days(value)
  if type(value) ~= "string" then
    return nil
  end
  local form, days = core.parse_number(value, ".")
  return form == "date" and days or nil
end

---@param seconds integer
---@param format string
---@return lectern.Tick
local function tick_at(seconds, format)
  return { value = seconds / DAY, label = { { { text = os.date("!" .. format, seconds) } } } }
end

---@param low number in seconds
---@param high number
---@param step integer
---@return lectern.Tick[]
local function by_seconds(low, high, step)
  local format = step >= DAY and "%Y-%m-%d"
    or (high - low > DAY and "%m-%d " or "") .. (step < 60 and "%H:%M:%S" or "%H:%M")
  local found = {}
  for k = math.ceil(low / step), math.floor(high / step) do
    table.insert(found, tick_at(k * step, format))
  end
  return found
end

---@param low number in seconds
---@param high number
---@param step integer
---@return lectern.Tick[]
local function by_months(low, high, step)
  local found, year = {}, os.date("!*t", math.floor(low)).year
  for month = math.max(12 * year // step * step, 0), 12 * 9999, step do
    local seconds = math.floor(assert(dates.days(("%04d-%02d-01"):format(month // 12, month % 12 + 1))) * DAY)
    if seconds > high then
      break
    end
    table.insert(found, seconds >= low and tick_at(seconds, step < 12 and "%Y-%m" or "%Y") or nil)
  end
  return found
end

---Functions that each make a set of ticks to try, the densest first.
---@param low number
---@param high number
---@return (fun(): lectern.Tick[])[]
function dates.candidates(low, high)
  local function from(steps, unit, make)
    local sparse = lists.filter(
      steps,
      function(step) return (high - low) * DAY / (step * unit) < MAX_TICKS end
    )
    return lists.map(sparse, function(step)
      return function() return make(low * DAY, high * DAY, step) end
    end)
  end
  return lists.join(from(SECONDS, 1, by_seconds), from(MONTHS, 30 * DAY, by_months))
end

return dates
