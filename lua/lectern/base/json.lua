-- States as JSON, with every digit. dkjson writes the structure and the text, and leaves a mark for each
-- number or block of numbers. C then writes those straight into the output.
local core = require("lectern.core")
local dkjson = require("dkjson")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local state = require("lectern.base.state")

local json = {}

local MARK = "\0" -- which dkjson itself never writes

---@param encode fun(): string
---@return table value that dkjson writes as `encode` says
local function custom(encode) return setmetatable({}, { __tojson = encode }) end

---@param value any
---@return boolean
local function is_string(value) return type(value) == "string" end

---A value as dkjson takes it.
---@param value any
---@param marked (number|lectern.Array)[] gains the numbers for each mark, as it is written
---@param order? string[] of the fields, for a table
---@return any
local function prepare(value, marked, order)
  if state.description_of(value) then
    value, order = state.of(value)
  elseif type(value) == "table" and type(value[1]) == "number" then
    value = core.array(value)
  end
  if type(value) == "number" or public.is(value, core.classes.array) then
    return custom(function()
      table.insert(marked, value)
      return MARK
    end)
  elseif type(value) ~= "table" then
    return value
  elseif value[1] and #lists.filter(value, is_string) == #value then
    local words = lists.map(value, function(word) return dkjson.quotestring(word) end)
    return custom(function() return "[" .. table.concat(words, ", ") .. "]" end)
  end
  local prepared = {}
  for key, field in pairs(value) do
    prepared[key] = prepare(field, marked)
  end
  return setmetatable(prepared, { __jsonorder = order or lists.keys(value) })
end

---@param output lectern.Output
---@param numbers number|lectern.Array
---@param indent string of the line on which they begin
local function write_numbers(output, numbers, indent)
  if type(numbers) == "number" then
    output:write_rows({ { core.array { numbers }, "" } }, "", true)
  elseif select(2, numbers:shape()) then
    output:write("[\n", indent, "  [")
    output:write_rows({ { numbers, "],\n" .. indent .. "  [" } }, ", ", true)
    output:write("]\n", indent, "]")
  else
    output:write("[")
    output:write_rows({ { numbers, ", " } }, "", true)
    output:write("]")
  end
end

---@param output lectern.Output
---@param value any
---@param order? string[] of the fields, for a table
function json.write(output, value, order)
  local marked = {}
  local text = dkjson.encode(prepare(value, marked, order), { indent = true }) --[[@as string]]
  text = text:gsub('(\n *"[%w_]+":)', "%1 ")
  local count = 0
  for piece in (text .. MARK):gmatch("([^\0]*)\0") do
    output:write(piece)
    count = count + 1
    if marked[count] then
      write_numbers(output, marked[count], piece:match("\n( *)[^\n]*$") or "")
    end
  end
end

local NOT_FINITE = { NaN = 0 / 0, Inf = math.huge, ["-Inf"] = -math.huge }

---Checks a list of numbers from a file, where those that are not finite are strings, and mends those.
---@param list any[]
---@param what string
function json.restore_numbers(list, what)
  for i = 1, #list do
    if type(list[i]) ~= "number" then
      list[i] = NOT_FINITE[list[i]] or core.check.number(list[i], "each number in " .. what)
    end
  end
end

return json
