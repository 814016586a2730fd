-- Decides whether a value is of a type that is written as in the annotations of lectern/api.
-- A number must be finite, a list has no gaps, and a table of options has no unknown keys.
local annotations = require("lectern.shell.help.annotations")
local helper = require("helper")
local lectern = require("lectern")
local public = require("lectern.base.public")

local types = {}

-- A type is a function of a value that says whether the value belongs to it.
local named = {}

function named.any() return true end
function named.boolean(value) return type(value) == "boolean" end
function named.string(value) return type(value) == "string" end
function named.number(value) return type(value) == "number" and math.abs(value) < math.huge end
function named.integer(value) return named.number(value) and value % 1 == 0 end
named["nil"] = function(value) return value == nil end

-- The library's objects may be tables too, but they have metamethods.
function named.table(value) return type(value) == "table" and next(getmetatable(value) or {}) == nil end

named["function"] = function(value)
  local meta = getmetatable(value)
  return type(value) == "function" or (type(meta) == "table" and meta.__call ~= nil)
end

local function either(first, second)
  return function(value) return first(value) or second(value) end
end

local function map_of(is_key, is_element)
  return function(value)
    if not named.table(value) then
      return false
    end
    for key, element in pairs(value) do
      if not (is_key(key) and is_element(element)) then
        return false
      end
    end
    return true
  end
end

local function has_no_gaps(list)
  for key in pairs(list) do
    if named.integer(key) and key ~= 1 and list[key - 1] == nil then
      return false
    end
  end
  return true
end

-- Whatever takes a list of numbers also takes an array.
local function list_of(is_element)
  local is_map = map_of(named.integer, is_element)
  return function(value)
    if public.is(value, public.classes.array) then
      value = value:totable()
    end
    return is_map(value) and has_no_gaps(value)
  end
end

-- The field "[integer]" stands for all that the table holds by position.
local function record_of(fields)
  return function(value)
    if not named.table(value) then
      return false
    end
    for key, element in pairs(value) do
      local is_element = fields[key]
      if named.integer(key) then
        is_element = fields[("[%d]"):format(key)] or fields["[integer]"]
      end
      if not (is_element and is_element(element)) then
        return false
      end
    end
    for name, is_element in pairs(fields) do
      if not name:find("^%[") and not is_element(value[name]) then
        return false
      end
    end
    return has_no_gaps(value)
  end
end

-- Each of these parsers returns a type, and the text that follows it.
local parse

local function parse_field(text)
  local name, optional, rest = text:match("^([%w_%[%]]+)(%??):? (.*)")
  local is_field, after = parse(rest)
  if optional == "?" then
    is_field = either(named["nil"], is_field)
  end
  return is_field, after, name
end

local function parse_record(text)
  local fields = {}
  while not text:find("^ ?}") do
    local is_field, after, name = parse_field(text:match("^[{,] ?(.*)"))
    fields[name] = is_field
    text = after
  end
  return record_of(fields), text:match("^ ?}(.*)")
end

local function parse_single(text)
  if text:find('^"') then
    local word, rest = text:match('^"(.-)"(.*)')
    return function(value) return value == word end, rest
  elseif text:find("^%(") then
    local inner, rest = parse(text:sub(2))
    return inner, rest:sub(2)
  elseif text:find("^{") then
    return parse_record(text)
  elseif text:find("^fun%(") then
    local rest = text:match("^fun%b()(.*)")
    if rest:find("^: ") then
      rest = select(2, parse(rest:sub(3)))
    end
    return named["function"], rest
  elseif text:find("^table<") then
    local is_key, after_key = parse(text:match("<(.*)"))
    local is_element, rest = parse(after_key:match("^, ?(.*)"))
    return map_of(is_key, is_element), rest:sub(2)
  end
  local name, rest = text:match("^([%w_.]+)(.*)")
  assert(name, "cannot read the type " .. text)
  return function(value) return assert(named[name], "unknown type " .. name)(value) end, rest
end

function parse(text)
  local admits, rest = parse_single(text)
  while rest:find("^%[%]") do
    admits = list_of(admits)
    rest = rest:sub(3)
  end
  if rest:find("^%?") then
    admits = either(named["nil"], admits)
    rest = rest:sub(2)
  end
  if rest:find("^|") then
    local other, after = parse(rest:sub(2))
    return either(admits, other), after
  end
  return admits, rest
end

-- The help keeps no aliases, and only some classes, so these come from the files.
local function read_declarations(source, classes)
  local class
  for tag, text in source:gmatch("\n%-%-%-@(%a+) ([^\n]*)") do
    if tag == "alias" or tag == "generic" then
      local name, definition = text:match("^([%w_.]+):? (.*)")
      named[name] = parse(definition)
    elseif tag == "class" then
      class = { fields = {}, parents = text:match(":.*") or "" }
      classes[text:match("^[%w_.]+")] = class
    elseif tag == "field" then
      local is_field, _, name = parse_field(text)
      class.fields[name] = is_field
    end
  end
end

local function all_fields(classes, class, fields)
  for parent in class.parents:gmatch("[%w_.]+") do
    all_fields(classes, classes[parent], fields)
  end
  for name, is_field in pairs(class.fields) do
    fields[name] = is_field
  end
  return fields
end

local function read_api()
  local folder = helper.source .. "/lua/lectern/api/"
  local classes = {}
  for _, name in ipairs(helper.files_in(folder)) do
    if name ~= "internal.lua" then
      read_declarations(helper.read(folder .. name), classes)
    end
  end
  for name, class in pairs(classes) do
    named[name] = record_of(all_fields(classes, class, {}))
  end
  for noun, class in pairs(annotations.nouns()) do
    named[class.name] = function(value)
      local meta = getmetatable(value)
      return meta ~= nil and meta == public.classes[noun]
    end
  end
  named["lectern.Markup"] = function(value) return getmetatable(value) == getmetatable(lectern.markup("")) end
end

read_api()

function types.admits(text, value) return parse(text)(value) end

-- Whether a function's annotation admits these arguments, of which a method's first is its object.
function types.admits_call(entry, arguments, count)
  local parameters = table.move(entry.parameters, 1, #entry.parameters, 1, {})
  if entry.class then
    table.insert(parameters, 1, { type = entry.class.name })
  end
  for i = 1, count do
    local parameter = parameters[math.min(i, #parameters)] -- the last may be "..."
    local omitted = arguments[i] == nil and (parameter.optional or (parameter.name == "..." and i == count))
    if not omitted and not types.admits(parameter.type, arguments[i]) then
      return false
    end
  end
  return true
end

return types
