-- The cells of a sweep, numbered from 1: parameters sorted by name, the first varying slowest and
-- the repeat fastest.
local check = require("lectern.core").check
local lists = require("lectern.base.lists")
local packed = require("lectern.sweep.values")
local text = require("lectern.base.text")

local MAX_CELLS = 10000000
local RESERVED = lists.positions { "run", "diverged", "failure" }

---@class lectern.Grid
---@field names string[]
---@field values any[][] for each name
---@field repeats integer
---@field count integer
---@field private has_whole_floats? boolean
local Grid = {}
Grid.__index = Grid

---@param name string
---@param given any
---@return any[]
local function checked_values(name, given)
  local what, seen = "sweep: grid." .. name, {}
  local values = check.list(lists.of(given), what, "a value or a list of values")
  for i = 1, #values do
    local value, kind = values[i], type(values[i])
    if kind ~= "number" and kind ~= "string" and kind ~= "boolean" or value ~= value then
      local expected = "a number, a string or a boolean (to vary anything else, list names and look them up)"
      check.expected(value, ("%s[%d]"):format(what, i), expected)
    elseif seen[value] then
      check.fail(("%s lists %s twice; use repeats for that"):format(what, text.literal(value)))
    end
    seen[value] = true
  end
  return lists.join(values)
end

---@param value any
---@return boolean
local function is_whole_float(value) return math.type(value) == "float" and value % 1 == 0 end

---@param parameters any
---@param repeats any
---@return lectern.Grid
function Grid.new(parameters, repeats)
  if
    type(parameters) ~= "table"
    or getmetatable(parameters) and getmetatable(parameters).__name
    or parameters[1] ~= nil
  then
    check.expected(parameters, "sweep: grid", "a table of named lists, such as {n = {10, 20}}")
  end
  local self = { names = lists.keys(parameters), values = {} }
  self.repeats = check.count(repeats, "sweep: repeats")
  local count = self.repeats + 0.0
  for i, name in ipairs(self.names) do
    if RESERVED[check.string(name, "sweep: a name in grid")] then
      check.fail(("sweep: the results have a column %q of their own; rename that parameter"):format(name))
    end
    self.values[i] = checked_values(name, parameters[name])
    count = count * #self.values[i]
    if lists.filter(self.values[i], is_whole_float)[1] then
      self.has_whole_floats = true
    end
  end
  if count > MAX_CELLS then
    check.fail(("sweep: %.0f cells are too many; a sweep has at most %d"):format(count, MAX_CELLS))
  end
  self.count = math.tointeger(count)
  return setmetatable(self, Grid)
end

---The parameters of a cell, and `run`.
---@param index integer
---@param cell? table to fill, in place of a new one
---@return table<string, any>
function Grid:cell(index, cell)
  local rest = (index - 1) // self.repeats
  cell = cell or {}
  cell.run = (index - 1) % self.repeats + 1
  for i = #self.names, 1, -1 do
    local values = self.values[i]
    cell[self.names[i]], rest = values[rest % #values + 1], rest // #values
  end
  return cell
end

---"k = 3, n = 20, run 7"
---@param index integer
---@return string
function Grid:describe(index)
  local cell = self:cell(index)
  local words = lists.map(
    self.names,
    function(name) return ("%s = %s"):format(name, text.literal(cell[name])) end
  )
  words[#words + 1] = "run " .. cell.run
  return table.concat(words, ", ")
end

---The stream of a cell, which depends on its values and not on its place in the grid.
---@param index integer
---@param stream lectern.Rng the sweep's
---@return lectern.Rng
function Grid:stream(index, stream)
  local cell = self:cell(index)
  for _, name in ipairs(self.names) do
    stream = stream:split(name, cell[name])
  end
  return stream:split(cell.run)
end

---A parameter's value as bytes. 1 and 1.0 are the same value.
---@param value any
---@return string
local function pack_parameter(value)
  return packed.pack(type(value) == "number" and math.tointeger(value) or value)
end

---The names of a cell's parameters that are floats with whole values. With integers there it would have the
---same key and draws, but Lua would compute and print otherwise.
---@param index integer
---@return string
function Grid:whole_floats(index)
  if not self.has_whole_floats then
    return ""
  end
  local cell = self:cell(index)
  return table.concat(lists.filter(self.names, function(name) return is_whole_float(cell[name]) end), ", ")
end

---For each cell, its values and its repeat as bytes: its name in a store.
---@return string[]
function Grid:keys()
  local keys = { "" }
  for _, values in ipairs(lists.join(self.values, { lists.range(1, self.repeats) })) do
    local longer, endings = {}, lists.map(values, pack_parameter)
    for i, key in ipairs(keys) do
      for j = 1, #endings do
        longer[(i - 1) * #endings + j] = key .. endings[j]
      end
    end
    keys = longer
  end
  return keys
end

---The repeats, and then each list of values after its length.
---@return string
function Grid:pack()
  return packed.pack(self.repeats)
    .. table.concat(
      lists.map(
        self.values,
        function(values) return packed.pack(#values) .. table.concat(lists.map(values, pack_parameter)) end
      )
    )
end

---The lists of values in what `pack` made, and last that of the repeats' numbers.
---@param bytes string
---@return any[][]
function Grid.unpack(bytes)
  local all = {}
  local repeats, at = packed.unpack(bytes, 1, 1)
  while at <= #bytes do
    local length, first = packed.unpack(bytes, at, 1)
    all[#all + 1], at = packed.unpack(bytes, first, length[1])
  end
  table.insert(all, lists.range(1, repeats[1]))
  return all
end

---The number of cells in a packed grid, and of any of these cells that lie outside it.
---@param bytes string
---@param cells { key: string }[]
---@return integer
function Grid.count_with(bytes, cells)
  local all = Grid.unpack(bytes)
  local count, listed = 1, lists.map(all, function(values) return lists.positions(values) end)
  for _, values in ipairs(all) do
    count = count * #values
  end
  for _, cell in ipairs(cells) do
    for c, value in ipairs((packed.unpack(cell.key, 1, #all))) do
      if not listed[c][value] then
        count = count + 1
        break
      end
    end
  end
  return count
end

---@param a integer
---@param b integer
---@return integer
local function common_divisor(a, b) return b == 0 and a or common_divisor(b, a % b) end

---All the cells, in steps of the golden section. Any stretch of this order is a fair sample of the
---grid, so that the time left is well estimated and shares of it cost about the same.
---@return integer[]
function Grid:scattered()
  local count, order = self.count, {}
  local step = math.ceil(count * 0.381966)
  while common_divisor(step, count) > 1 do
    step = step + 1
  end
  for i = 1, count do
    order[i] = (i - 1) * step % count + 1
  end
  return order
end

return Grid
