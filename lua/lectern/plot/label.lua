-- The text on a figure: its markup, its size, and where its lines break.
local check = require("lectern.core").check
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local text = require("lectern.base.text")

local label = {}
local Markup = public.class("markup")

label.LINE_HEIGHT = 1.25 -- in font sizes
label.ALIGNMENTS = { left = 0, center = 0.5, right = 1 } -- the share of a text that lies left of its place

---@class lectern.Run a stretch of text in one style
---@field text string
---@field shift? "^"|"_"
---@field italic? boolean
---@field latex? string what a .tex file has in its place

---@alias lectern.Line lectern.Run[]

---Checks a user's text, and splits it into lines without control characters.
---@param words unknown
---@param what string
---@return string[]
local function split_lines(words, what)
  if not utf8.len(check.string(words, what)) then
    check.fail(what .. " is not valid UTF-8")
  end
  local printable = words:gsub("\t", " "):gsub("[\1-\9\11-\31\127]", "")
  local lines = {}
  for line in (printable .. "\n"):gmatch("(.-)\n") do
    table.insert(lines, line)
  end
  return lines
end

---Adds a run to a line, as part of the last one if their style is the same.
---@param line lectern.Line
---@param run lectern.Run
local function append(line, run)
  local last = line[#line]
  if last and last.shift == run.shift and last.italic == run.italic and not (last.latex or run.latex) then
    line[#line] = lists.merge(last, { text = last.text .. run.text })
  else
    table.insert(line, run)
  end
end

---@param source string
---@return lectern.Line
local function parse_line(source)
  local runs = {}
  local shift -- "^" or "_", within a superscript or a subscript
  local italic, braced, escaped = false, false, false
  for letter in source:gmatch(utf8.charpattern) do
    local command = not escaped and letter
    escaped = command == "\\"
    if command == "*" then
      italic = not italic
    elseif (command == "^" or command == "_") and not shift then
      shift = command
    elseif command == "{" and shift and not braced then
      braced = true
    elseif command == "}" and braced then
      shift = nil
      braced = false
    elseif not escaped then
      append(runs, { text = letter, shift = shift, italic = italic })
      if not braced then
        shift = nil
      end
    end
  end
  if shift or italic then
    local opening = braced and "{" or shift
    check.fail(("markup: %s leaves a %s open"):format(text.literal(source), opening or "*"))
  end
  return runs
end

---@param source string
---@return lectern.Markup
function label.markup(source)
  local lines = lists.map(split_lines(source, "markup: the text"), parse_line)
  return setmetatable({ lines = lines, source = source }, Markup)
end

---@param source string
---@param otherwise? lectern.Text
---@return lectern.Markup
function label.latex(source, otherwise)
  if split_lines(source, "latex: the text")[2] then
    check.fail("latex: the text must be on one line")
  end
  local stand_in = label.lines(otherwise or source, "latex: the text for other formats")
  local runs = lists.map(
    lists.join(table.unpack(stand_in)),
    function(run) return lists.merge(run, { latex = "" }) end
  )
  table.insert(runs, 1, { text = "", latex = source })
  return setmetatable({ lines = { runs }, source = source }, Markup)
end

---Several texts, one after the other.
---@param parts lectern.Text[]
---@param what string
---@return lectern.Markup
function label.join(parts, what)
  local lines = { {} }
  for _, part in ipairs(parts) do
    for i, line in ipairs(label.lines(part, what)) do
      if i > 1 then
        table.insert(lines, {})
      end
      for _, run in ipairs(line) do
        append(lines[#lines], run)
      end
    end
  end
  return setmetatable({ lines = lines, source = table.concat(lists.map(parts, tostring)) }, Markup)
end

---@param self { source: string }
---@return string
function Markup.__tostring(self) return self.source end

---The lines of a user's string, number or markup; none for nil, false or "".
---@param value unknown
---@param what string
---@return lectern.Line[]
function label.lines(value, what)
  if public.is(value, Markup) then
    return value.lines
  elseif value == nil or value == "" or value == false then
    return {}
  elseif type(value) == "number" then
    value = text.plain(check.number(value, what))
  end
  return lists.map(split_lines(value, what), function(line) return { { text = line } } end)
end

---The widths of letters in font sizes, a little above those of DejaVu Sans, the widest of the usual fonts.
local WIDTHS = {
  ["^[ijl.,:;'|!IJ ]"] = 0.33,
  ["^[frt()%[%]/\\-]"] = 0.41,
  ["^[A-HK-LN-VX-Z&]"] = 0.74,
  ["^[=+<>^~#]"] = 0.84,
  ["^\u{2212}"] = 0.84,
  ["^×"] = 0.84,
  ["^[mwMW%%@]"] = 0.98,
}

---@param letter string
---@return number
local function letter_width(letter)
  for pattern, width in pairs(WIDTHS) do
    if letter:find(pattern) then
      return width
    end
  end
  if text.width(letter) == 2 then -- such as Chinese
    return 1.02
  end
  return #letter > 1 and 0.7 or 0.64
end

---The width of the longest line, in font sizes.
---@param lines lectern.Line[]
---@return number
function label.width(lines)
  local widest = 0
  for _, line in ipairs(lines) do
    local width = 0
    for _, run in ipairs(line) do
      for letter in run.text:gmatch(utf8.charpattern) do
        width = width + letter_width(letter) * (run.shift and 0.8 or 1)
      end
    end
    widest = math.max(widest, width)
  end
  return widest
end

---@param lines lectern.Line[]
---@return number
function label.height(lines) return #lines * label.LINE_HEIGHT end

---Breaks lines at spaces, where they are wider than `width` font sizes.
---@param lines lectern.Line[]
---@param width number
---@return lectern.Line[]
function label.wrap(lines, width)
  local wrapped = {}
  for _, line in ipairs(lines) do
    local current = {}
    for _, run in ipairs(line) do
      for space, letters in run.text:gmatch(run.latex and "( ?)(.*)" or "( *)([^ ]*)") do
        local longer = lists.join(current)
        append(longer, lists.merge(run, { text = space .. letters }))
        if space ~= "" and not run.latex and current[1] and label.width { longer } > width then
          table.insert(wrapped, current)
          current = { lists.merge(run, { text = letters }) }
        else
          current = longer
        end
      end
    end
    table.insert(wrapped, current)
  end
  return wrapped
end

return label
