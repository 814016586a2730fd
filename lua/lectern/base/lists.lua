-- Lists of numbers for grids and schedules, and small helpers for lists in general.
local core = require("lectern.core")

local check = core.check
local lists = {}

local MAX_ELEMENTS = 10000000

---@param first number
---@param last number
---@param step? number
---@return number[]
function lists.range(first, last, step)
  check.number(first, "range: first")
  check.number(last, "range: last")
  step = check.number(step or 1, "range: step")
  local steps = (last + 0.0 - first) / step
  if step == 0 or steps >= MAX_ELEMENTS then
    check.fail(("range: steps of %s would give over %d numbers"):format(step, MAX_ELEMENTS))
  end
  local values = {}
  local whole_first, whole_step = math.tointeger(first), math.tointeger(step)
  for i = 0, math.floor(steps + 1e-9) do
    if whole_first and whole_step then
      values[i + 1] = whole_first + i * whole_step
    else -- rounded, so that 3 * 0.1 gives the 0.3 that a user would type
      local value = first + i * step
      local is_zero = math.abs(value) < 1e-9 * math.abs(step)
      values[i + 1] = is_zero and 0.0 or tonumber(("%.14g"):format(value)) + 0.0
    end
  end
  return values
end

---@param last integer
---@return integer[]
function lists.doubling(last)
  last = check.count(last, "doubling: the last count", 0)
  local values = { 0 }
  local value = 1
  while value < last do
    values[#values + 1] = value
    value = 2 * value
  end
  if last > 0 then
    values[#values + 1] = last
  end
  return values
end

---@param first integer
---@param last integer
---@param count integer
---@return integer[]
function lists.log_range(first, last, count)
  first = check.count(first, "log_range: first", 0)
  last = check.count(last, "log_range: last", first)
  count = math.min(check.count(count, "log_range: the count", 2, MAX_ELEMENTS), last - first + 1)
  -- The numbers go up by one for as long as an even ratio over the rest would give less.
  local values = { first }
  while #values < count do
    local from = values[#values]
    if from > 0 and from * (last / from) ^ (1 / (count - #values)) >= from + 1 then
      break
    end
    table.insert(values, from + 1)
  end
  local from, steps = values[#values], count - #values
  for step = 1, steps do
    table.insert(
      values,
      math.max(math.floor(from * (last / from) ^ (step / steps) + 0.5), values[#values] + 1)
    )
  end
  values[count] = last
  return values
end

---A list in the rising order of its elements, or of what `key` gives for each: booleans, numbers,
---strings by their bytes, and then all else. Ties keep their order.
---@generic T
---@param list T[]
---@param key? fun(value: T): any
---@return T[]
function lists.sorted(list, key)
  local sorted = core.order(key and lists.map(list, key) or list, #list)
  for i = 1, #sorted do
    sorted[i] = list[sorted[i]]
  end
  return sorted
end

---Records the length of a list that ends in nils, which `#` does not count. `lists.length` reads it.
---@generic T: table
---@param list T
---@param length integer
---@return T
function lists.with_length(list, length)
  if #list < length then
    setmetatable(list, { length = length })
  end
  return list
end

---@param list table
---@return integer
function lists.length(list)
  local meta = getmetatable(list)
  return math.max(#list, meta and meta.length or 0)
end

---An array, or a list of arrays, as plain lists. Any other value stays as it is.
---@param value any
---@return any
function lists.plain(value)
  if getmetatable(value) == core.classes.array then
    return value:totable()
  elseif type(value) == "table" and getmetatable(rawget(value, 1)) == core.classes.array then
    return lists.map(value, lists.plain)
  end
  return value
end

---The keys of a table, sorted: the order of `pairs` differs between launches.
---@generic K
---@param map table<K, any>
---@return K[]
function lists.keys(map)
  local keys = {}
  for key in next, map do
    keys[#keys + 1] = key
  end
  if #keys < 2 then
    return keys
  end
  return lists.sorted(keys)
end

---@generic T, U
---@param list T[]
---@param transform fun(value: T, index: integer): U
---@return U[]
function lists.map(list, transform)
  local mapped = {}
  for i, value in ipairs(list) do
    mapped[i] = transform(value, i)
  end
  return mapped
end

---@generic T
---@param list T[]
---@param keep fun(value: T, index: integer): any
---@return T[]
function lists.filter(list, keep)
  local kept = {}
  for i, value in ipairs(list) do
    if keep(value, i) then
      kept[#kept + 1] = value
    end
  end
  return kept
end

---A new list with the elements of all the given ones.
---@param ... any[]
---@return any[]
function lists.join(...)
  local joined = {}
  for _, list in ipairs { ... } do
    table.move(list, 1, #list, #joined + 1, joined)
  end
  return joined
end

---A new table with the fields of all the given ones. Later ones override earlier ones.
---@param ... table
---@return table
function lists.merge(...)
  local merged = {}
  for _, map in ipairs { ... } do
    for key, value in pairs(map) do
      merged[key] = value
    end
  end
  return merged
end

---Maps each element to its first position.
---@generic T
---@param list T[]
---@return table<T, integer>
function lists.positions(list)
  local positions = {}
  for i = #list, 1, -1 do
    if list[i] == list[i] and list[i] ~= nil then
      positions[list[i]] = i
    end
  end
  return positions
end

---For options that take one value or a list of them. A table with named fields is one value, so that the
---check of each element meets it.
---@param value any
---@return any[]
function lists.of(value)
  if type(value) ~= "table" and type(value) ~= "userdata" then
    return { value }
  end
  value = lists.plain(value)
  if type(value) == "table" and not getmetatable(value) and not check.named_field(value) then
    return value
  end
  return { value }
end

return lists
