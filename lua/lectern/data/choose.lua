-- The columns of a table that an option names.
local check = require("lectern.core").check
local lists = require("lectern.base.lists")
local text = require("lectern.base.text")

local choose = {}

---@param columns lectern.Column[]
---@return string
function choose.list_names(columns)
  return text.list(lists.map(columns, function(column) return column.name end))
end

---The column with a name or a number, or those in a range such as "2-10".
---@param file lectern.Table
---@param word string
---@param what string
---@return lectern.Column[]?
local function columns_for(file, word, what)
  local first, last = word:match("^(%d%d?%d?%d?%d?%d?)%-(%d%d?%d?%d?%d?%d?)$")
  first, last = tonumber(first), tonumber(last)
  if file:lookup(word) then
    return { file:lookup(word) }
  elseif first and last and first <= last then
    return lists.map(lists.range(first, last), function(c) return file:column(c, what) end)
  end
  return nil
end

---The columns in a string such as "a, b". A name may hold commas too, so parts are joined until they
---make one.
---@param file lectern.Table
---@param names string
---@param what string
---@return lectern.Column[]
local function listed_columns(file, names, what)
  local columns, pending = {}, nil
  for part in (names .. ","):gmatch("(.-),") do
    pending = pending and pending .. "," .. part or part
    local found = columns_for(file, pending:match("^%s*(.-)%s*$"), what)
    if found then
      columns, pending = lists.join(columns, found), nil
    end
  end
  if pending then
    table.insert(columns, file:column(pending:match("^%s*([^,]*)"), what))
  end
  return columns
end

---@param file lectern.Table
---@param keys? string|integer|(string|integer)[]
---@param what string
---@return lectern.Column[]?
function choose.named(file, keys, what)
  if keys == nil then
    return nil
  end
  local columns = {}
  keys = check.list(lists.of(keys), what, "a column or a list of them")
  for i = 1, #lists.keys(keys) do
    local key = keys[i] or check.expected(keys[i], what, "a list of columns without gaps")
    if type(key) == "string" and not file:lookup(key) then
      columns = lists.join(columns, listed_columns(file, key, what))
    else
      table.insert(columns, file:column(key, what))
    end
  end
  return columns
end

---The columns that a default may take.
---@param file lectern.Table
---@return lectern.Column[]
function choose.candidates(file)
  return lists.filter(file.columns, function(column) return not column.only_by_name end)
end

---@param file lectern.Table
---@param used lectern.Column[]
---@param who string
function choose.check_once(file, used, who)
  local places = lists.positions(used)
  for i, column in ipairs(used) do
    if places[column] ~= i then
      check.fail(("%s: %s is chosen twice"):format(who, file:describe(column)))
    end
  end
end

return choose
