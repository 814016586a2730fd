-- frame:dataset. It shows the frame to the encoder as a table, so the rules are those of lectern.read.
local Table = require("lectern.data.read.table")
local bookkeeping = require("lectern.frame.bookkeeping")
local core = require("lectern.core")
local encode = require("lectern.data.encode")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local text = require("lectern.base.text")

local check = core.check
local from_frame = {}

local WHO = "frame:dataset"

---@param values any[]
---@param count integer
---@return "numbers"|"text"|"empty" kind
---@return integer gaps
local function classify(values, count)
  local kind = "empty"
  local gaps = 0
  for row = 1, count do
    local value = values[row]
    if value == nil or value ~= value then
      gaps = gaps + 1
    elseif type(value) ~= "number" and type(value) ~= "boolean" then
      kind = "text"
    elseif kind == "empty" then
      kind = "numbers"
    end
  end
  return kind, gaps
end

---The numbers of days, if all of a column's values are ISO dates.
---@param values any[]
---@param count integer
---@return number[]?
local function days_in(values, count)
  local days = {}
  for row = 1, count do
    local value = values[row]
    if value ~= nil and value == value then
      local form, day = core.parse_number(type(value) == "string" and value or "", ".")
      if form ~= "date" then
        return nil
      end
      days[row] = day
    end
  end
  return days
end

---@param self lectern.Frame
---@return lectern.Table
function from_frame.as_table(self)
  local file =
    setmetatable({ name = "the frame", rows = #self, named = true, notes = {}, columns = {} }, Table)
  local about_runs = bookkeeping.columns(self)
  local numbers = {}
  for c, name in ipairs(self._names) do
    local kind, gaps = classify(self._columns[name], #self)
    file.columns[c] = { number = c, name = name, kind = kind, tallies = {}, gaps = gaps }
    if kind == "numbers" and type((select(2, next(self._columns[name])))) == "boolean" then
      file.columns[c].tallies.truth = { count = #self - gaps, line = 1, first = "" }
    end
    file.columns[c].only_by_name = about_runs[name] ~= nil
    numbers[c] = kind == "numbers" and frame.numbers(self, name, WHO) or {}
    local days = kind == "text" and days_in(self._columns[name], #self)
    if days then
      file.columns[c].kind, numbers[c] = "numbers", days
      file.columns[c].tallies.date = { count = #self - gaps, line = 1, first = "" }
    elseif name == "" and c == 1 then -- as R and pandas write
      file.columns[c].kind, file.columns[c].name = "row names", "column1"
    end
  end
  file.numbers = core.stack_columns(numbers, #self, WHO .. ": row")

  function file.require_numbers(_, column)
    if column.kind == "text" then
      local message = "%s: the column %s holds more than numbers; leave it out, or name it in one_hot"
      check.fail(message:format(WHO, text.literal(column.name)))
    end
  end

  function file.texts_in(_, columns)
    return lists.map(columns, function(column)
      local texts = {}
      for row, value in pairs(self._columns[self._names[column.number]]) do
        if row <= #self and value == value then
          texts[row] = text.plain(value)
        end
      end
      return texts
    end)
  end
  return file
end

---@param self lectern.Frame
---@param options? lectern.ColumnOptions
---@return lectern.Dataset
function from_frame.dataset(self, options)
  options = check.options(options or {}, WHO, encode.OPTIONS)
  if #self == 0 or not self._names[1] then
    check.fail(WHO .. ": the frame is empty")
  end
  local file = from_frame.as_table(self)
  local data, notes = encode.dataset(file, options, WHO)
  file:tell(notes)
  return data
end

return from_frame
