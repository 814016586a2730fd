-- Frames to and from CSV, with every digit.
local core = require("lectern.core")

local csv = {}

local format_number = core.format_number
local WORDS = { ["true"] = true, ["false"] = false, NaN = 0 / 0, Inf = math.huge, ["-Inf"] = -math.huge }

---A spreadsheet would run text that starts with one of these, so it gets an apostrophe first.
local FORMULA = "^'* *[=+%-@\t\r]"

---@param value any
---@return string
function csv.field(value)
  if type(value) == "number" then
    return format_number(value)
  elseif value == nil or type(value) == "boolean" then
    return value == nil and "" or tostring(value)
  elseif getmetatable(value) == core.classes.network then
    value = require("lectern.storage").encode(value)
  end
  value = tostring(value)
  if value:find(FORMULA) then
    value = "'" .. value
  end
  -- Quotes also tell text from a number, a boolean or a gap that is spelt the same.
  if
    value:find('[,;"\t\r\n#]')
    or not value:find("^%S")
    or value:find(" $")
    or tonumber(value)
    or WORDS[value] ~= nil
  then
    return '"' .. value:gsub('"', '""') .. '"'
  end
  return value
end

---@param self lectern.Frame
---@return string
function csv.encode(self)
  local names, field, fields, columns = self._names, csv.field, {}, {}
  for c, name in ipairs(names) do
    fields[c], columns[c] = field(name), self._columns[name]
  end
  local lines = { table.concat(fields, ",") }
  for row = 1, #self do
    for c = 1, #columns do
      fields[c] = field(columns[c][row])
    end
    lines[row + 1] = table.concat(fields, ",")
  end
  lines[#lines + 1] = ""
  return table.concat(lines, "\n")
end

---@param self lectern.Frame
---@param path string
function csv.write(self, path)
  if core.check.string(path, "frame:write: the file name") == "-" then
    io.stdout:write(csv.encode(self))
  else
    core.write_file(path, csv.encode(self))
  end
end

return csv
