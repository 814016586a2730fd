-- Values as words, for people to read.
local core = require("lectern.core")

local text = {}

---"1 row", "2 rows"
---@param count integer
---@param noun string
---@param plural? string
---@return string
function text.count(count, noun, plural)
  return ("%d %s"):format(count, count == 1 and noun or plural or noun .. "s")
end

---A value without quotes: a float to `digits` significant digits, or else to every digit.
---@param value any
---@param digits? integer
---@return string
function text.plain(value, digits)
  if type(value) ~= "number" then
    return tostring(value)
  end
  local whole = math.abs(value) < 1e9 and value == math.floor(value)
  return core.format_number(value, not whole and digits or nil)
end

---A string, number or boolean as it would be typed.
---@param value any
---@return string
function text.literal(value)
  if type(value) == "string" then
    return (("%q"):format(value):gsub("\\\n", "\\n"))
  end
  return text.plain(value)
end

---@param seconds number
---@return string
function text.duration(seconds)
  local whole = math.floor(seconds + 0.5)
  if seconds < 9.95 then
    return ("%.1f s"):format(seconds)
  elseif whole < 60 then
    return ("%d s"):format(whole)
  elseif whole < 3600 then
    return ("%d min %02d s"):format(whole // 60, whole % 60)
  end
  return ("%d h %02d min"):format(whole // 3600, whole % 3600 // 60)
end

---The columns that a string fills on a terminal. East Asian letters fill two.
---@param line string
---@return integer
function text.width(line)
  local width = utf8.len(line)
  if not width or width == #line then
    return #line
  end
  for _, code in utf8.codes(line) do
    if code >= 0x2E80 and code <= 0xD7A3 or code >= 0xFF01 and code <= 0xFF60 or code >= 0x1F300 then
      width = width + 1
    elseif code >= 0x300 and code <= 0x36F then
      width = width - 1
    end
  end
  return width
end

---One line of at most `most` characters, with no control characters.
---@param line string
---@param most integer
---@return string
function text.shorten(line, most)
  local cut = utf8.len(line) and utf8.offset(line, most + 1) or most + 1
  if cut <= #line then
    line = line:sub(1, (utf8.len(line) and utf8.offset(line, most) or most) - 1) .. "…"
  end
  return (line:gsub("[%z\1-\31\127]", " "))
end

---"a, b, c", cut short after `most` of them.
---@param words any[]
---@param most? integer
---@return string
function text.list(words, most)
  local shown = math.min(#words, most or 8)
  local rest = #words > shown and (" and %d more"):format(#words - shown) or ""
  return table.concat(words, ", ", 1, shown) .. rest
end

---Breaks a paragraph into lines.
---@param paragraph string
---@param width integer
---@return string[]
function text.wrap(paragraph, width)
  local lines = {}
  for word in paragraph:gmatch("[^ \n]+") do
    if lines[1] and text.width(lines[#lines]) + 1 + text.width(word) <= width then
      lines[#lines] = lines[#lines] .. " " .. word
    else
      lines[#lines + 1] = word
    end
  end
  return lines
end

return text
