-- lectern.frame(path): a table in a file, each value with the type that frame:write gave it.
local Table = require("lectern.data.read.table")
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local sample = require("lectern.data.read.sample")

local check = core.check

local SPECIAL = { NaN = 0 / 0, Inf = math.huge, ["-Inf"] = -math.huge, ["-0"] = -0.0 }

---Whether a file begins as frame:write begins one: with names, and commas between them.
---@param row lectern.SampleRow
---@param place integer
---@param delimiter string
---@return boolean
local function is_own_header(row, place, delimiter)
  if place > 1 or delimiter ~= "," or row.comment or row.line > 1 then
    return false
  end
  for c, field in ipairs(row.fields) do
    local is_name = sample.kind_of(field) == "word" and not field:find("[;\t]")
    local needs_quotes = not is_name or not field:find("^[%a_][%w_.]*$") or field == "Inf"
    if row.quoted[c] and not needs_quotes or not (is_name or row.quoted[c] or (c == 1 and field == "")) then
      return false
    end
  end
  return row.fields[2] ~= nil or row.quoted[1] or not row.text:find("[ |]")
end

---@class lectern.ReadColumn
---@field values any[]
---@field has_text? boolean
---@field maybe_missing integer[] the rows with a word such as N/A, which is missing among numbers

---Whether a field is all digits, and more of them than its value keeps.
---@param field string
---@param value any
---@return boolean
local function is_long_identifier(field, value)
  return math.type(value) == "float" and not field:find("%D") and ("%.0f"):format(value) ~= field
end

---@param column lectern.ReadColumn
---@param row integer
---@param field string
---@param mark string
local function add_bare_field(column, row, field, mark)
  local is_numeral = field:find(mark == "." and "^[-+.%d]" or "^[-+]?%d+$") -- as Lua reads one
  local value = SPECIAL[field] or is_numeral and tonumber(field)
  if #field > 18 and is_long_identifier(field, value) then
    column.values[row] = field
    return
  elseif value or field == "" or field == "NA" then
    column.values[row] = value or nil
    return
  end
  local form, number = core.parse_number(field, mark)
  if form == "truth" then
    column.values[row] = number == 1
  elseif number == number and form ~= "date" then
    column.values[row] = form ~= "marked" and math.tointeger(number) or number
  else
    column.values[row] = Table.unguarded(field)
    column.has_text = column.has_text or form == "word" or form == "date"
    table.insert(column.maybe_missing, not column.has_text and row or nil)
  end
end

---@param column lectern.ReadColumn
---@param rows integer
---@return any[]
local function finished_values(column, rows)
  if not column.has_text and #column.maybe_missing < rows then
    for _, row in ipairs(column.maybe_missing) do
      column.values[row] = nil
    end
  end
  return column.values
end

---@param file lectern.Table
---@param quotes_are_text boolean whether a number in quotes is a string, as in our own files
---@return any[][]
local function typed_columns(file, quotes_are_text)
  local layout = file.layout
  if not layout then
    return lists.map(file.columns, function(column) return file:numbers_in(column) end)
  end
  local columns, row = lists.map(file.columns, function() return { values = {}, maybe_missing = {} } end), 0
  local is_gap = lists.positions(layout.missing or {})
  local function add_row(fields, quoted, count, _, is_row)
    row = row + (is_row and 1 or 0)
    for c = 1, is_row and math.min(count, #columns) or 0 do
      local field, column = fields[c], columns[c]
      if type(field) == "number" then
        column.values[row] = field
      elseif quoted[c] and (quotes_are_text or not sample.is_number(field)) then
        column.values[row], column.has_text = Table.unguarded(field), true
      elseif not is_gap[field] then
        add_bare_field(column, row, field, layout.mark)
      end
    end
  end
  core.scan(file.source, layout, add_row, not next(is_gap) and layout.mark or nil)
  for _, column in ipairs(quotes_are_text and {} or file.columns) do
    if column.tallies.doubtful and not column.tallies.word then
      file:require_numbers(column, "mend it")
    end
  end
  return lists.map(columns, function(column) return finished_values(column, row) end)
end

---@param path string
---@param options? lectern.TableOptions
---@return lectern.Frame
return function(path, options)
  options = check.options(options or {}, "frame", Table.OPTIONS)
  local is_own = false
  local function is_header(...)
    is_own = is_own_header(...)
    return is_own
  end
  local file = Table.read(path, options, "frame", { is_header = is_header, as_written = true })
  file:tell(file.notes)
  local names, columns = {}, {}
  for c, values in ipairs(typed_columns(file, is_own and not options.decimal)) do
    local as_written = is_own and Table.unguarded(file.layout.names[c])
    names[c] = not columns[as_written] and as_written or file.columns[c].name
    if columns[names[c]] then
      check.fail(("%s: two columns are named %q"):format(path, names[c]))
    end
    columns[names[c]] = values
  end
  return frame.of_columns(names, columns, file.rows)
end
