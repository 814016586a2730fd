-- lectern.frame(path): a CSV file with a header, each value with the type that frame:write gave it.
local Table = require("lectern.data.read.table")
local core = require("lectern.core")
local files = require("lectern.base.files")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local outputs = require("lectern.base.outputs")

local check = core.check

local WORDS =
  { ["true"] = true, ["false"] = false, NaN = 0 / 0, Inf = math.huge, ["-Inf"] = -math.huge, ["-0"] = -0.0 }

---@class lectern.ReadColumn
---@field values any[]
---@field has_text? boolean
---@field maybe_missing integer[] the rows with a word such as N/A, which is missing among numbers

---@param column lectern.ReadColumn
---@param row integer
---@param field string
---@param quoted boolean
local function add_field(column, row, field, quoted)
  if not quoted then
    local value = WORDS[field] ---@type boolean|number|nil
    if value == nil and field:find("^[-+.%d]") then
      value = tonumber(field)
    end
    if value ~= nil or field == "" or field == "NA" then
      column.values[row] = value
      return
    end
  end
  column.values[row] = Table.unguarded(field)
  if column.has_text or quoted or core.parse_number(field, ".") ~= "missing" then
    column.has_text = true
  else
    table.insert(column.maybe_missing, row)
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

---@param path string
---@return lectern.Frame
return function(path)
  local names
  local columns = {}
  local rows = 0
  local function take_row(fields, quoted, count, line)
    if not names then
      names = lists.map(fields, Table.unguarded)
      columns = lists.map(names, function() return { values = {}, maybe_missing = {} } end)
      return
    elseif count ~= #names then
      check.fail(("%s: line %d has %d fields, and the header has %d"):format(path, line, count, #names))
    end
    rows = rows + 1
    for c = 1, count do
      add_field(columns[c], rows, fields[c], quoted[c])
    end
  end
  local source = Table.decode(files.read_input(check.string(path, "frame: the file name")), nil, path)
  local problem, line = core.scan(source, { delimiter = "," }, take_row)
  names = names or {}
  if problem then
    check.fail(("%s: line %d: %s"):format(path, line, problem))
  elseif #names == 1 and source:find('^[^"\n]*[;\t]') and tostring(columns[1].values[1]):find("[;\t]") then
    check.fail(path .. " is not separated by commas; lectern.read takes other tables")
  end
  local by_name = {}
  for c, name in ipairs(names) do
    if by_name[name] then
      check.fail(("%s: two columns are named %q"):format(path, name))
    end
    by_name[name] = finished_values(columns[c], rows)
  end
  outputs.note_input(path, names)
  return frame.of_columns(names, by_name, rows)
end
