-- Values as an aligned table, for printing frames and arrays.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local text = require("lectern.base.text")

local tabulate = {}

local LONGEST_CELL = 48
local ARRAY_ROWS, ARRAY_COLUMNS, ARRAY_DIGITS = 20, 8, 4

---The format that shows each number of a column to at least `digits` significant digits, all with the
---same decimals, or nil if they are all whole. Zeros that every number would end in are left off.
---@param values any[] by position, with nil for a gap
---@param count integer
---@param digits integer
---@return string?
local function common_format(values, count, digits)
  local scientific = ("%%.%de"):format(digits - 1)
  local min, max = math.huge, 0
  local whole = true
  local fixed_decimals, scientific_decimals = 0, 0
  for i = 1, count do
    local size = math.type(values[i]) and math.abs(values[i] + 0.0)
    if size and size > 0 and size < math.huge then
      min, max = math.min(min, size), math.max(max, size)
      whole = whole and size % 1 == 0
      local decimals, exponent = scientific:format(size):match("^%d%D?(%d-)0*e(.*)$")
      scientific_decimals = math.max(scientific_decimals, #decimals)
      fixed_decimals = math.max(fixed_decimals, #decimals - tonumber(exponent))
    end
  end
  if whole then
    return nil
  elseif min < 1e-4 or (min < 1e-3 and max < 0.01) or max >= 1e9 then
    return ("%%.%de"):format(scientific_decimals)
  end
  return ("%%.%df"):format(fixed_decimals)
end

---@param array lectern.Array
---@return string
local function array_title(array) return "array of " .. table.concat({ array:shape() }, " × ") end

---@param value any
---@param format? string
---@param digits integer
---@return string
local function cell_text(value, format, digits)
  if value == nil then
    return ""
  elseif getmetatable(value) == core.classes.array then
    return array_title(value)
  elseif type(value) ~= "number" then
    return text.shorten(tostring(value), LONGEST_CELL)
  elseif not format or value ~= value or math.abs(value) == math.huge then
    return text.plain(value, digits)
  end
  return (format:format(value):gsub(",", "."))
end

---A column's cells, padded to one width. Numbers stand to the right, and text to the left.
---@param heading? string
---@param values any[]
---@param count integer
---@param digits integer
---@return string[]
function tabulate.column(heading, values, count, digits)
  local format = common_format(values, count, digits)
  local cells = { heading and text.shorten(heading, LONGEST_CELL) }
  local has_text = false
  for i = 1, count do
    table.insert(cells, cell_text(values[i], format, digits))
    has_text = has_text or (values[i] ~= nil and type(values[i]) ~= "number")
  end
  local width = 0
  for _, cell in ipairs(cells) do
    width = math.max(width, text.width(cell))
  end
  return lists.map(cells, function(cell)
    local padding = (" "):rep(width - text.width(cell))
    return has_text and cell .. padding or padding .. cell
  end)
end

---@param columns string[][]
---@return string[] lines
function tabulate.lines(columns)
  return lists.map(columns[1] or {}, function(_, row)
    local cells = lists.map(columns, function(column) return column[row] end)
    return (table.concat(cells, "  "):gsub(" +$", ""))
  end)
end

---Which of so many rows or columns to show: all, or the first and the last few.
---@param count integer
---@param max_count integer
---@return integer[] shown
---@return integer? gap how many of them come before the ones left out
function tabulate.choose(count, max_count)
  if count <= max_count then
    return lists.range(1, count), nil
  end
  local gap = max_count // 2
  return lists.join(lists.range(1, gap), lists.range(count - max_count + gap + 1, count)), gap
end

---@param lines string[]
---@param position integer
---@param shown integer
---@param count integer
function tabulate.mark_gap(lines, position, shown, count)
  table.insert(lines, position, ("... %d more of %d rows ..."):format(count - shown, count))
end

---A line with the shape, and then the numbers. A vector stands in one row.
---@param array lectern.Array
---@return string
function tabulate.array(array)
  local height, width = array:shape()
  local title = array_title(array)
  if not width then
    array, height, width = core.reshape(array, 0, 1, height), 1, height
  end
  local rows, row_gap = tabulate.choose(height, ARRAY_ROWS)
  local shown, column_gap = tabulate.choose(width, ARRAY_COLUMNS)
  local values = {}
  for _, c in ipairs(shown) do
    values = lists.join(values, lists.map(rows, function(row) return array[row][c] end))
  end
  local cells = tabulate.column(nil, values, #values, ARRAY_DIGITS) -- all columns look alike
  local columns = lists.map(
    shown,
    function(_, c) return table.move(cells, (c - 1) * #rows + 1, c * #rows, 1, {}) end
  )
  if column_gap then
    table.insert(columns, column_gap + 1, lists.map(rows, function() return "..." end))
  end
  local lines = tabulate.lines(columns)
  if row_gap then
    tabulate.mark_gap(lines, row_gap + 1, #rows, height)
  end
  return title .. "\n" .. table.concat(lines, "\n")
end

return tabulate
