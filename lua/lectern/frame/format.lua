-- A frame as an aligned table.
local check = require("lectern.core").check
local lists = require("lectern.base.lists")
local text = require("lectern.base.text")

local LONGEST_CELL = 48

---Gives the floats of a column the same number of decimals, where that suits them all.
---@param values any[] by position, with nil for a gap
---@param count integer
---@param digits integer
---@return fun(value: any): string
local function formatter(values, count, digits)
  local least, greatest, whole, decimals = math.huge, 0, true, 0
  for i = 1, count do
    local size = math.type(values[i]) and math.abs(values[i])
    if size and size > 0 and size < math.huge then
      least, greatest, whole = math.min(least, size), math.max(greatest, size), whole and size % 1 == 0
      decimals = math.max(decimals, #(text.plain(size, digits):match("%.(%d+)") or ""))
    end
  end
  return function(value)
    if value == nil then
      return ""
    elseif type(value) ~= "number" then
      return text.shorten(tostring(value), LONGEST_CELL)
    elseif whole or value * 0 ~= 0 then
      return text.plain(value, digits)
    elseif least < 1e-3 and (least < 1e-4 or greatest < 0.01) or greatest >= 1e9 then
      return (("%%.%de"):format(math.max(digits - 2, 1)):format(value):gsub(",", "."))
    end
    local needed =
      math.max(digits - 1 - math.floor(math.log(greatest, 10)), 1 - math.floor(math.log(least, 10)))
    return (("%%.%df"):format(math.max(math.min(decimals, needed), 0)):format(value):gsub(",", "."))
  end
end

---@param self lectern.Frame
---@param options? lectern.FormatOptions
---@return string
return function(self, options)
  options = check.options(options or {}, "frame:format", { "rows", "digits" })
  local digits = check.count(options.digits or 4, "frame:format: digits", 1, 17)
  local most = options.rows == math.huge and #self or check.count(options.rows or 40, "frame:format: rows", 2)
  local rows, gap = {}, #self > most and most // 2
  for i = 1, math.min(#self, most) do
    rows[i] = gap and i > gap and #self - most + i or i
  end

  local lines = {}
  for _, name in ipairs(self._names) do
    local values, textual = {}, false
    for i, row in ipairs(rows) do
      values[i] = self._columns[name][row]
      textual = textual or values[i] ~= nil and type(values[i]) ~= "number"
    end
    local format, cells, width = formatter(values, #rows, digits), { text.shorten(name, LONGEST_CELL) }, 0
    for i = 0, #rows do
      cells[i + 1] = cells[i + 1] or format(values[i])
      width = math.max(width, text.width(cells[i + 1]))
    end
    for i, cell in ipairs(cells) do
      local padding = (" "):rep(width - text.width(cell))
      lines[i] = lines[i] or {}
      table.insert(lines[i], textual and cell .. padding or padding .. cell)
    end
  end

  lines = lists.map(lines, function(cells) return (table.concat(cells, "  "):gsub(" +$", "")) end)
  if gap and lines[1] then
    table.insert(lines, gap + 2, ("... %d more of %d rows ..."):format(#self - most, #self))
  elseif #self == 0 then
    lines[#lines + 1] = "(no rows)"
  end
  return table.concat(lines, "\n")
end
