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
    value = require("lectern.base.saved").encode(value)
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
    or value == "NA"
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
    lines[row + 1] = fields[1] == "" and #columns == 1 and "NA" or table.concat(fields, ",") -- not a blank line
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

---The value that `field` wrote.
---@param field string
---@param quoted boolean
---@return any
local function value_of(field, quoted)
  if not quoted then
    if field == "" or field == "NA" or WORDS[field] ~= nil then
      return WORDS[field]
    end
    local number = field:find("^[-+.%d]") and tonumber(field)
    if number then
      return field == "-0" and -0.0 or number
    end
  end
  return field:find("^'") and field:find(FORMULA) and field:sub(2) or field
end

---@param path string
---@return lectern.Frame
function csv.read(path)
  local Table = require("lectern.data.read.table")
  local names, columns, rows = {}, {}, -1
  local problem, at = core.scan(
    Table.decode(Table.bytes_of(path), nil, path),
    1,
    ",",
    function(fields, quoted, count, line)
      rows = rows + 1
      if rows > 0 and count ~= #names then
        core.check.fail(
          ("%s: line %d has %d fields, and the header has %d"):format(path, line, count, #names)
        )
      end
      for c = 1, count do
        if rows > 0 then
          columns[names[c]][rows] = value_of(fields[c], quoted[c])
        else
          names[c] = value_of(fields[c], true)
          columns[names[c]] = columns[names[c]]
              and core.check.fail(("%s: two columns are named %q"):format(path, names[c]))
            or {}
        end
      end
    end
  )
  if problem then
    core.check.fail(("%s: line %d: %s"):format(path, at, problem))
  elseif
    #names == 1
    and rows > 0
    and names[1]:find("[;\t]")
    and tostring(columns[names[1]][1]):find("[;\t]")
  then
    core.check.fail(path .. " is not separated by commas; lectern.read takes other tables")
  end
  return require("lectern.frame").of_columns(names, columns, math.max(rows, 0))
end

return csv
