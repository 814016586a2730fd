-- Finds a model's inputs among the columns of another file.
local Table = require("lectern.data.read.table")
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local text = require("lectern.base.text")

local check = core.check
local match = {}

---@param name string
---@return string
local function folded(name) return Table.unguarded(Table.tidy(name)):lower() end

---What knows a header by the model's own names in it.
---@param origin lectern.Origin
---@return (fun(row: { fields: string[] }): boolean)?
function match.header_test(origin)
  if not origin.named then
    return nil
  end
  return function(row)
    local present = lists.positions(lists.map(row.fields, folded))
    return #lists.filter(origin.inputs, function(source) return present[folded(source.name)] end)
      == #origin.inputs
  end
end

---@param file lectern.Table
---@param name string
---@return lectern.Column
local function by_name(file, name)
  local exact = lists.filter(file.columns, function(column) return column.name == name end)
  local alike = lists.filter(file.columns, function(column) return folded(column.name) == folded(name) end)
  if exact[1] or #alike == 1 then
    return exact[1] or alike[1]
  end
  local names = lists.map(file.columns, function(column) return column.name end)
  return check.fail(
    ("predict: the model's inputs: %s has no column %s%s"):format(
      file.name,
      text.literal(name),
      check.hint(name, names)
    )
  )
end

---The number of the file's column for each input: if it has only the inputs, or the fitted file's columns, or
---those but for the targets.
---@param origin lectern.Origin
---@param file lectern.Table
---@return integer[]
local function by_place(origin, file)
  local filled = lists.filter(
    file.columns,
    function(column)
      return column.kind ~= "row names" and (column.kind ~= "empty" or column.number <= #origin.inputs)
    end
  )
  local places = lists.positions(lists.sorted(origin.inputs, function(source) return source.number end))
  local targets = origin.targets or {}
  return lists.map(origin.inputs, function(source)
    if #filled == #origin.inputs then
      return filled[places[source]].number
    elseif #file.columns == origin.columns or #filled == origin.columns then
      return source.number
    elseif #file.columns == origin.columns - #targets then
      return source.number - #lists.filter(targets, function(number) return number < source.number end)
    end
    local message = "predict: with no names to go by, %s must have the model's %s, or the %d columns that it was fitted on, "
      .. "with or without the target; it has %d"
    return check.fail(
      message:format(file.name, text.count(#origin.inputs, "input"), origin.columns, #file.columns)
    )
  end)
end

---By name where both have names, and else by place, which it reports.
---@param origin lectern.Origin
---@param file lectern.Table
---@return integer[] numbers of the file's columns
function match.columns(origin, file)
  local has_names = origin.named and file.named
  if has_names and (origin.named_by_comment or file.layout.named_by_comment) then
    has_names = assert(match.header_test(origin)) { fields = file.layout.names }
  end
  if has_names then
    return lists.map(origin.inputs, function(source) return by_name(file, source.name).number end)
  end
  local numbers = by_place(origin, file)
  local pairings = lists.map(
    numbers,
    function(number, i)
      return ("%s for %s"):format(file:describe(file:column(number, "predict")), origin.inputs[i].name)
    end
  )
  local others = lists.filter(
    numbers,
    function(number, i) return file.columns[number].name ~= origin.inputs[i].name end
  )
  if others[1] or not file.named then
    file:tell { "with no names to go by, took " .. text.list(pairings, 30) }
  end
  return numbers
end

return match
