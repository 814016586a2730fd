-- Checks of the lists and names that a user gives to a figure.
local check = require("lectern.core").check
local lists = require("lectern.base.lists")
local text = require("lectern.base.text")

local input = {}

---Whether a value is a table, and not an object such as a frame.
---@param value unknown
---@return boolean
function input.is_table(value)
  local meta = getmetatable(value)
  return type(value) == "table" and not (meta and meta.__name)
end

---Whether a value is a table with no keys but 1 and 2.
---@param value unknown
---@return boolean
function input.is_pair(value)
  if not input.is_table(value) then
    return false
  end
  return #lists.filter(lists.keys(value), function(key) return key ~= 1 and key ~= 2 end) == 0
end

---A list that may have gaps, and its length.
---@param list unknown
---@param what string
---@return table list whose elements are not yet checked
---@return integer length
function input.values(list, what)
  if not input.is_table(list) or check.named_field(list) then
    check.expected(list, what, "a list of numbers")
  elseif next(list) == nil then
    check.fail(what .. " is empty")
  end
  return list, lists.length(list)
end

---Refuses a list with a gap, as all that follows the gap would be lost. It may also have named fields.
---@generic T: table
---@param list T
---@param what string names an element, when its number is added
---@return T
function input.without_gaps(list, what)
  local count = 0
  while list[count + 1] ~= nil do
    count = count + 1
  end
  for _, key in ipairs(lists.keys(list)) do
    if type(key) == "number" and (key > count or key < 1 or key % 1 ~= 0) then
      check.fail(("%s %d is missing, though there is a number %s"):format(what, count + 1, text.plain(key)))
    end
  end
  return list
end

---Refuses what cannot name a place on an axis.
---@param value unknown
---@param what string
---@return string|number|boolean
function input.name(value, what)
  local kind = type(value)
  if kind ~= "string" and kind ~= "number" and kind ~= "boolean" then
    check.expected(value, what, "a number or a name")
  end
  return value
end

---A list in a mark that must have a value for each point.
---@param mark lectern.Mark
---@param name string
---@param count integer
---@param context lectern.MarkContext
---@return table list
function input.matching(mark, name, count, context)
  local list, length = input.values(mark[name], ("%s: %s"):format(context.what, name))
  if length ~= count and (length > count or list[count] == nil) then
    check.fail(("%s: there are %d points, but %s has %d"):format(context.what, count, name, length))
  end
  return list
end

---1, 2, …, `count`. Unlike lists.range, it has no limit.
---@param count integer
---@return integer[]
function input.counting(count)
  local numbers = {}
  for i = 1, count do
    numbers[i] = i
  end
  return numbers
end

return input
