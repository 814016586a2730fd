-- Values as the prompt shows them: tables opened up, with cycles and great sizes cut short.
local lists = require("lectern.base.lists")
local text = require("lectern.base.text")

local MAX_DEPTH = 4
local MAX_ITEMS_IN_TABLE = 40
local MAX_ITEMS_IN_ALL = 400
local MAX_KEYS_SORTED = 10000
local MAX_STRING_BYTES = 2000
local MAX_NESTED_STRING_BYTES = 200

---Gives the public name of a function, if it has one.
---@alias lectern.Namer fun(value: function): string?

---@class lectern.InspectOptions
---@field paint? fun(style: string, words: string): string
---@field width? integer
---@field name_of? lectern.Namer

---@class lectern.Printer
---@field paint fun(style: string, words: string): string
---@field width integer
---@field name_of? lectern.Namer
---@field open table<table, boolean> the tables that are being shown
---@field budget integer items that may still be shown

---@param line string
---@return integer
local function visible_width(line) return text.width((line:gsub("\27%[%d+m", ""))) end

---Puts braces around items: on one line if they fit, and else on several.
---@param items string[]
---@param fill boolean whether several items may share one of those lines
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

---The keys of a table that lie outside its list part.
---@param value table
---@return any[] keys sorted; of a huge table, only some
---@return integer count of them all
local function other_keys(value)
  local length = rawlen(value)
  local keys = {}
  local count = 0
  for key in next, value do
    if math.type(key) ~= "integer" or key < 1 or key > length then
      count = count + 1
      if count <= MAX_KEYS_SORTED then
        keys[count] = key
      end
    end
  end
  return lists.sorted(keys), count
end

local show

---@param printer lectern.Printer
---@param key any
---@return string
local function show_key(printer, key)
  if type(key) == "string" and key:find("^[%a_][%w_]*$") and not text.KEYWORDS[key] then
    return key
  end
  return ("[%s]"):format(show(printer, key, MAX_DEPTH))
end

---@param printer lectern.Printer
---@param value table
---@param depth integer
---@return string
local function show_table(printer, value, depth)
  local length = rawlen(value)
  local keys, key_count = other_keys(value)
  local total = length + key_count
  if total == 0 then
    return "{}"
  end
  local items = {}
  local is_flat_list = true
  for i = 1, math.min(total, MAX_ITEMS_IN_TABLE) do
    if printer.budget <= 0 then
      break
    end
    printer.budget = printer.budget - 1
    if i <= length then
      items[i] = show(printer, rawget(value, i), depth + 1)
      is_flat_list = is_flat_list and type(rawget(value, i)) ~= "table"
    else
      local key = keys[i - length]
      items[i] = show_key(printer, key) .. " = " .. show(printer, rawget(value, key), depth + 1)
      is_flat_list = false
    end
  end
  if total > #items then
    items[#items + 1] = printer.paint("faint", ("... %d more"):format(total - #items))
  end
  return enclose(items, is_flat_list, printer.width - 2 * depth)
end

---A string in quotes, unless it stands alone and is several lines of printable text.
---@param printer lectern.Printer
---@param value string
---@param depth integer
---@return string
local function show_string(printer, value, depth)
  local max_bytes = depth == 0 and MAX_STRING_BYTES or MAX_NESTED_STRING_BYTES
  local note = ""
  if #value > max_bytes then
    note = printer.paint("faint", (" ... %d bytes in all"):format(#value))
    value = value:sub(1, max_bytes):gsub("[\194-\244][\128-\191]*$", "") -- leave no half of a character
  end
  if depth == 0 and value:find("\n") and not value:find("[\0-\8\11-\31]") then
    return value .. note
  end
  return printer.paint("green", text.literal(value)) .. note
end

---@param printer lectern.Printer
---@param value any
---@param depth integer
---@return string
function show(printer, value, depth)
  local kind = type(value)
  local meta = debug.getmetatable(value)
  if kind == "number" then
    if value ~= value then
      return printer.paint("cyan", "NaN")
    end
    return printer.paint("cyan", depth == 0 and tostring(value) or text.plain(value, 6))
  elseif kind == "string" then
    return show_string(printer, value, depth)
  elseif kind == "nil" or kind == "boolean" then
    return printer.paint("yellow", tostring(value))
  elseif kind == "function" then
    local name = printer.name_of and printer.name_of(value)
    return name and "function " .. name or tostring(value)
  elseif kind ~= "table" or meta and rawget(meta, "__tostring") then
    return tostring(value)
  elseif printer.open[value] then
    return printer.paint("faint", "<cycle>")
  elseif depth >= MAX_DEPTH and next(value) ~= nil then
    return printer.paint("faint", "{...}")
  end
  printer.open[value] = true
  local shown = show_table(printer, value, depth)
  printer.open[value] = nil
  return shown
end

---@param value any
---@param options lectern.InspectOptions
---@return string
return function(value, options)
  local printer = {
    paint = options.paint or function(_, words) return words end,
    width = options.width or 80,
    name_of = options.name_of,
    open = {},
    budget = MAX_ITEMS_IN_ALL,
  }
  return show(printer, value, 0)
end
