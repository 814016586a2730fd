-- Values as words, for people to read.
local core = require("lectern.core")

local text = {}

---Lua's reserved words, as a set.
---@type table<string, boolean>
text.KEYWORDS = {}
for word in
  ([[and break do else elseif end false for function goto if in local nil not or
    repeat return then true until while]]):gmatch("%a+")
do
  text.KEYWORDS[word] = true
end

---"1 row", "2 rows"
---@param count integer
---@param noun string
---@param plural? string
---@return string
function text.count(count, noun, plural)
  if count ~= 1 then
    noun = plural or noun .. "s"
  end
  return ("%d %s"):format(count, noun)
end

---A value without quotes: a float to `digits` significant digits, or else to every digit.
---@param value any
---@param digits? integer
---@return string
function text.plain(value, digits)
  if type(value) ~= "number" then
    return tostring(value)
  end
  if math.abs(value) < 1e9 and value == math.floor(value) then
    digits = nil -- a whole number is not rounded
  end
  return core.format_number(value, digits)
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

---The columns that a string fills on a terminal. East Asian letters and emoji fill two, and
---combining accents none.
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

---One line of at most `max_length` characters, with no control characters.
---@param line string
---@param max_length integer
---@return string
function text.shorten(line, max_length)
  local length = utf8.len(line)
  if (length or #line) > max_length then
    local cut = length and utf8.offset(line, max_length) or max_length
    line = line:sub(1, cut - 1) .. "…"
  end
  return (line:gsub("[%z\1-\31\127]", " "))
end

---"a, b, c", cut short after `max_count` of them.
---@param words (string|number)[]
---@param max_count? integer
---@return string
function text.list(words, max_count)
  local shown = math.min(#words, max_count or 8)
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
