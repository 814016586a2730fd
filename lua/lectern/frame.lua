-- Frames: tables of results, kept column by column. A frame never changes; nil is a missing value.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local state = require("lectern.base.state")
local text = require("lectern.base.text")

local check = core.check
local frame, Frame = {}, {}
local class = public.class("frame")
frame.class = class

---The column in which a history names its measure; frame/measures.lua says when. As data it survives a
---sweep, a file and a copy of the rows. It is the unit of the other columns, so it goes wherever they go.
frame.MEASURE = "error_measure"

---@class lectern.Traits what a frame knows of where it came from
---@field parameters? string[] a sweep's
---@field own? table<string, boolean> a history's columns from watched functions
---@field despite_failure? table<string, any> the columns that cells filled although a sweep within them had a failure

---@class lectern.Frame
---@field _names string[]
---@field _columns table<string, any[]>
---@field _count integer
---@field _traits lectern.Traits

---The frame keeps these tables, so the caller must not change them afterwards.
---@param names string[]
---@param columns table<string, any[]>
---@param count integer
---@param traits? lectern.Traits
---@return lectern.Frame
function frame.of_columns(names, columns, count, traits)
  return setmetatable({ _names = names, _columns = columns, _count = count, _traits = traits or {} }, class)
end

---What some rows name as their measure, or "mixed" if they differ. The row of a failed run has no say.
---@param self lectern.Frame
---@param rows integer[]
---@return string?
function frame.measure_in(self, rows)
  local column, failures = self._columns[frame.MEASURE], self._columns.failure or {}
  if not column then
    return nil
  end
  rows = lists.filter(rows, function(row) return column[row] or not failures[row] end)
  for i = 2, #rows do
    if column[rows[i]] ~= column[rows[1]] then
      return "mixed"
    end
  end
  return column[rows[1]]
end

---Whether a value is a table, and not one of the library's objects.
---@param value any
---@return boolean
local function is_plain_table(value)
  local meta = getmetatable(value)
  return type(value) == "table" and not (meta and meta.__name)
end

---@param rows table<string, any>[]|lectern.Frame
---@param leading? string|string[] columns to put first
---@return lectern.Frame
function frame.new(rows, leading)
  if type(rows) ~= "table" or (rows[1] == nil and next(rows) ~= nil) then
    check.expected(rows, "frame: the argument", "a list of rows or the name of a CSV file")
  end
  local columns = {}
  for i = 1, #rows do
    local row = rows[i]
    if type(row) ~= "table" or getmetatable(row) then
      if not is_plain_table(row) then
        check.expected(row, ("frame: row %d"):format(i), "a table of named values")
      end
      row = lists.merge(row) -- through its __pairs, if it has one
    end
    for name, value in next, row do
      local column = columns[name]
      if not column then
        if type(name) ~= "string" then
          check.string(name, ("frame: a key of row %d"):format(i))
        end
        column = {}
        columns[name] = column
      end
      column[i] = value
    end
  end
  local names = lists.map(
    lists.of(leading),
    function(name) return check.string(name, "frame: a column's name") end
  )
  local placed = lists.positions(names)
  for _, name in ipairs(lists.keys(columns)) do
    if not placed[name] then
      names[#names + 1] = name
    end
  end
  for _, name in ipairs(names) do
    columns[name] = columns[name] or {}
  end
  return frame.of_columns(names, columns, #rows)
end

---The frame's own list for a column, which the caller must not change.
---@param self lectern.Frame
---@param name any as the user gave it
---@param who string
---@return any[]
function frame.values(self, name, who)
  local column = self._columns[name]
  if not column then
    check.string(name, who .. ": the column")
    check.fail(("%s: there is no column %s%s"):format(who, text.literal(name), check.hint(name, self._names)))
  end
  return column
end

---As `values`, for a column that must hold numbers. Booleans count as 0 and 1.
---@param self lectern.Frame
---@param name any as the user gave it
---@param who string
---@return number[]
function frame.numbers(self, name, who)
  local column = frame.values(self, name, who)
  local copy -- made at the first boolean
  for i = 1, self._count do
    local kind = type(column[i])
    if kind == "boolean" then
      copy = copy or table.move(column, 1, self._count, 1, {})
      copy[i] = column[i] and 1 or 0
    elseif kind ~= "number" and kind ~= "nil" then
      check.expected(column[i], ("%s: %s in row %d"):format(who, name, i), "a number")
    end
  end
  return copy or column
end

---@param self lectern.Frame
---@param rows integer[]
---@return lectern.Frame
function frame.take(self, rows)
  local columns = {}
  for name, column in pairs(self._columns) do
    columns[name] = core.take(column, rows)
  end
  return frame.of_columns(self._names, columns, #rows, self._traits)
end

---The columns with the ends of a column's confidence interval, if it has one. Frames know them by the
---names that `summarize` and `transition` give, which also survive a CSV file.
---@param self lectern.Frame
---@param name string
---@return string? low
---@return string? high
function frame.interval_of(self, name)
  local stem = name == "critical" and "" or name:match("^(.*)mean$")
  if stem and self._columns[stem .. "low"] and self._columns[stem .. "high"] then
    return stem .. "low", stem .. "high"
  end
  return nil, nil
end

-- These stand in for nil and NaN, which cannot be keys.
local MISSING, NOT_A_NUMBER = {}, {}

---The row numbers for each combination of values in some columns, in order of first appearance.
---@param self lectern.Frame
---@param names string[]
---@param who string
---@return integer[][]
function frame.partition(self, names, who)
  local columns = lists.map(names, function(name) return frame.values(self, name, who) end)
  local depth = #columns
  local groups = {}
  local tree = {} -- a level for each column, and the groups as leaves
  for row = 1, self._count do
    local node = tree
    for c = 1, depth do
      local key = columns[c][row]
      if key == nil then
        key = MISSING
      elseif key ~= key then
        key = NOT_A_NUMBER
      end
      local child = node[key]
      if not child then
        child = {}
        node[key] = child
      end
      node = child
    end
    if not node[1] then
      groups[#groups + 1] = node
    end
    node[#node + 1] = row
  end
  return groups
end

---@param self lectern.Frame
---@param index integer
---@return table<string, any>
local function row_at(self, index) return core.row(self._names, self._columns, index) end

---@param self lectern.Frame
---@param key string|number
---@return function|table|nil method_or_row
function class.__index(self, key)
  if type(key) ~= "number" then
    return class.methods[key]
  elseif key >= 1 and key <= self._count and key % 1 == 0 then
    return row_at(self, key)
  end
  return nil
end

function class.__newindex() check.fail("a frame cannot be changed; frame:with makes one with a new column") end

---@param self lectern.Frame
---@return integer
function class.__len(self) return self._count end

---@param self lectern.Frame
---@return function, lectern.Frame, integer
function class.__pairs(self) return ipairs(self) end

---@param self lectern.Frame
---@return string[]
function Frame.names(self) return lists.join(self._names) end

---@param self lectern.Frame
---@param name string
---@return any[]
function Frame.column(self, name)
  local column = table.move(frame.values(self, name, "frame:column"), 1, self._count, 1, {})
  return lists.with_length(column, self._count)
end

---The values that `where` accepts in one column. There is at least one.
---@param name string
---@param value any
---@return any[]
local function choices_in(name, value)
  local what, expected = "frame:where: " .. name, "a value or a list of them"
  if type(value) == "function" then
    check.fail(("%s must be %s; for a test, give where one function of the row"):format(what, expected))
  elseif getmetatable(value) == core.classes.array then -- which is a list, and may also be a value
    return lists.join({ value }, value:totable())
  elseif type(value) == "table" and not getmetatable(value) then
    return check.list(value, what, expected)
  end
  return { value }
end

---@param self lectern.Frame
---@param values table<string, any>
---@return integer[]
local function rows_with(self, values)
  local rows ---@type integer[]?
  for _, name in ipairs(lists.keys(values)) do
    local column, choices = frame.values(self, name, "frame:where"), choices_in(name, values[name])
    local kept, first, count = {}, choices[1], #choices
    for i = 1, rows and #rows or self._count do
      local row = rows and rows[i] or i
      local is_wanted = column[row] == first
      if count > 1 then
        for c = 2, count do
          is_wanted = is_wanted or column[row] == choices[c]
        end
      end
      if is_wanted then
        kept[#kept + 1] = row
      end
    end
    rows = kept
  end
  return rows or lists.range(1, self._count)
end

---@param self lectern.Frame
---@param condition table<string, any>|fun(row: table): any
---@return lectern.Frame
function Frame.where(self, condition)
  if type(condition) == "table" then
    return frame.take(self, rows_with(self, condition))
  elseif type(condition) ~= "function" then
    check.expected(condition, "frame:where: the condition", "a table of values or a function")
  end
  local rows = {}
  for row = 1, self._count do
    if condition(row_at(self, row)) then
      rows[#rows + 1] = row
    end
  end
  return frame.take(self, rows)
end

---@param who string
---@param sign integer 1 for the minimum, -1 for the maximum
---@return fun(self: lectern.Frame, name: string): table?
local function extreme(who, sign)
  return function(self, name)
    local column = frame.numbers(self, name, who)
    local best
    for row = 1, self._count do
      local value = column[row]
      if value and value == value and (not best or sign * value < sign * column[best]) then
        best = row
      end
    end
    return best and row_at(self, best)
  end
end

Frame.lowest = extreme("frame:lowest", 1)
Frame.highest = extreme("frame:highest", -1)

---A loop up to this count meets a nil if the list has a gap, where `ipairs` would just stop.
---@param list table
---@return integer
local function count_entries(list) return #lists.keys(list) end

---@param self lectern.Frame
---@param ... string|string[]
---@return lectern.Frame
function Frame.select(self, ...)
  local names, columns = {}, {}
  local function add(name)
    local column = frame.values(self, name, "frame:select")
    if not columns[name] then
      names[#names + 1] = name
      columns[name] = column
    end
  end
  local arguments = { ... }
  for i = 1, math.max(count_entries(arguments), 1) do
    local argument = arguments[i]
    if is_plain_table(argument) then
      ---@cast argument string[]
      for j = 1, count_entries(argument) do
        add(argument[j])
      end
    else
      add(argument)
    end
  end
  if self._columns[frame.MEASURE] then
    add(frame.MEASURE)
  end
  return frame.of_columns(names, columns, self._count, self._traits)
end

---@param self lectern.Frame
---@param name string
---@param compute fun(row: table): any
---@return lectern.Frame
function Frame.with(self, name, compute)
  check.string(name, "frame:with: the column's name")
  if type(compute) ~= "function" then
    check.expected(compute, "frame:with: the second argument", "a function of a row")
  end
  local names, columns, column, make_row = self._names, self._columns, {}, core.row
  for row = 1, self._count do
    column[row] = compute(make_row(names, columns, row))
  end
  if not columns[name] then
    names = lists.join(names, { name })
  end
  return frame.of_columns(names, lists.merge(columns, { [name] = column }), self._count, self._traits)
end

---@param self lectern.Frame
---@param ... string
---@return lectern.Frame
function Frame.sort(self, ...)
  for i = select("#", ...), 1, -1 do -- the sort is stable, so the first column goes last
    self = frame.take(self, core.order(frame.values(self, (select(i, ...)), "frame:sort"), self._count))
  end
  return self
end

---@param self lectern.Frame
---@param ... string
---@return fun(): lectern.Frame?, ...
function Frame.groups(self, ...)
  local names = { ... }
  local groups = frame.partition(self, names, "frame:groups")
  local done = 0
  return function()
    done = done + 1
    if not groups[done] then
      return nil
    end
    local values = {}
    for c, name in ipairs(names) do
      values[c] = self._columns[name][groups[done][1]]
    end
    return frame.take(self, groups[done]), table.unpack(values, 1, #names)
  end
end

state.describe(class, {
  fields = { "_names", "_columns", "_count", "_traits" },
  new = function(fields) return setmetatable(fields, class) end,
})
public.methods(class, Frame)

return frame
