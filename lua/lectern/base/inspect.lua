-- Values as the prompt shows them: tables opened up, with cycles and great sizes cut short.
local lexer = require("lectern.shell.lexer")
local lists = require("lectern.base.lists")
local text = require("lectern.base.text")

local MOST_ITEMS, MOST_DEPTH, MOST_IN_ALL, LONGEST_STRING = 40, 4, 400, 2000
local IS_KEYWORD = lists.positions(lexer.KEYWORDS)

---@class lectern.Printer
---@field paint fun(style: string, words: string): string
---@field width integer
---@field open table<table, boolean> the tables that are being shown
---@field budget integer items that may still be shown

---@param line string
---@return integer
local function visible_width(line) return text.width((line:gsub("\27%[%d+m", ""))) end

---Sets items on one line if they fit, and else fills or stacks them.
---@param items string[]
---@param fill boolean
---@param width integer
---@return string
local function enclose(items, fill, width)
  local line = "{ " .. table.concat(items, ", ") .. " }"
  if not line:find("\n") and visible_width(line) <= width then
    return line
  end
  local lines = {}
  for _, item in ipairs(items) do
    if fill and lines[1] and visible_width(lines[#lines] .. item) + 4 <= width then
      lines[#lines] = ("%s %s,"):format(lines[#lines], item)
    else
      lines[#lines + 1] = item .. ","
    end
  end
  return "{\n  " .. table.concat(lines, "\n"):gsub("\n", "\n  ") .. "\n}"
end

local show

---@param printer lectern.Printer
---@param value table
---@param depth integer
---@return string
local function show_table(printer, value, depth)
  local length, named, count, items, flat = rawlen(value), {}, 0, {}, true
  for key in next, value do
    if math.type(key) ~= "integer" or key < 1 or key > length then
      count = count + 1
      named[key] = count <= 10000 or nil
    end
  end
  local keys, total = lists.keys(named), length + count
  for i = 1, math.min(total, MOST_ITEMS) do
    if printer.budget <= 0 then
      break
    end
    printer.budget = printer.budget - 1
    local key = i <= length and i or keys[i - length]
    local prefix = i <= length and ""
      or type(key) == "string" and key:find("^[%a_][%w_]*$") and not IS_KEYWORD[key] and key .. " = "
      or ("[%s] = "):format(show(printer, key, MOST_DEPTH))
    items[i] = prefix .. show(printer, rawget(value, key), depth + 1)
    flat = flat and i <= length and type(rawget(value, key)) ~= "table"
  end
  items[#items + 1] = total > #items and printer.paint("faint", ("... %d more"):format(total - #items)) or nil
  return total == 0 and "{}" or enclose(items, flat, printer.width - 2 * depth)
end

---@param printer lectern.Printer
---@param value any
---@param depth integer
---@return string
function show(printer, value, depth)
  local kind, meta = type(value), debug.getmetatable(value)
  if kind == "number" then
    local words = depth == 0 and tostring(value) or text.plain(value, 6)
    return printer.paint("cyan", value == value and words or "NaN")
  elseif kind == "string" then
    local most = depth == 0 and LONGEST_STRING or 200
    local whole = #value <= most and value or value:sub(1, most):gsub("[\194-\244][\128-\191]*$", "")
    local rest = #value > most and printer.paint("faint", (" ... %d bytes in all"):format(#value)) or ""
    local lines = depth == 0 and whole:find("\n") and not whole:find("[\0-\8\11-\31]")
    return (lines and whole or printer.paint("green", text.literal(whole))) .. rest
  elseif kind == "function" then
    local name = require("lectern.shell.help").name_of(value)
    return name and "function " .. name or tostring(value)
  elseif kind ~= "table" or meta and rawget(meta, "__tostring") then
    return (kind == "nil" or kind == "boolean") and printer.paint("yellow", tostring(value))
      or tostring(value)
  elseif printer.open[value] or depth >= MOST_DEPTH and next(value) ~= nil then
    return printer.paint("faint", printer.open[value] and "<cycle>" or "{...}")
  end
  printer.open[value] = true
  local shown = show_table(printer, value, depth)
  printer.open[value] = nil
  return shown
end

---@param value any
---@param paint? fun(style: string, words: string): string
---@param width? integer
---@return string
return function(value, paint, width)
  paint = paint or function(_, words) return words end
  return show({ paint = paint, width = width or 80, open = {}, budget = MOST_IN_ALL }, value, 0)
end
