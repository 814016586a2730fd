-- A frame as an aligned table.
local check = require("lectern.core").check
local lists = require("lectern.base.lists")
local tabulate = require("lectern.base.tabulate")

---@param self lectern.Frame
---@param options? lectern.FormatOptions
---@return string
return function(self, options)
  options = check.options(options or {}, "frame:format", { "rows", "digits" })
  local digits = check.count(options.digits or 4, "frame:format: digits", 1, 17)
  local max_rows = #self
  if options.rows ~= math.huge then
    max_rows = check.count(options.rows or 40, "frame:format: rows", 2)
  end
  local rows, gap = tabulate.choose(#self, max_rows)
  local lines = tabulate.lines(lists.map(self._names, function(name)
    local values = lists.map(rows, function(row) return self._columns[name][row] end)
    return tabulate.column(name, values, #rows, digits)
  end))
  if gap and lines[1] then
    tabulate.mark_gap(lines, gap + 2, #rows, #self)
  elseif #self == 0 then
    table.insert(lines, "(no rows)")
  end
  return table.concat(lines, "\n")
end
