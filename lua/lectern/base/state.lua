-- The state of objects. Each class describes its own once. Saving, the pipe from a cell and the digest
-- of a sweep go by that description, and so do the snapshots of src/bind/state.c.
--
-- A state is a table of fields. Each is a number, a string, a boolean, an array, another object, or a
-- table of such things.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")

local check = core.check
local state = {}

---@class lectern.Description
---@field fields string[] in the order in which to write them. An object of C adds those in its memory.
---@field get? fun(object: any): table<string, any> Default: the object's own fields of those names.
---@field new fun(fields: table<string, any>): any Makes an object. The fields may come from a damaged file.
---@field unsaved? fun(object: any): any what else a cell could see of it, which only the digest takes in
---@field file? lectern.FileFormat for a class that has a kind of file

---@class lectern.FileFormat
---@field version integer the newest
---@field version_for? fun(object: any): integer the earliest that can hold an object, which is then the one written
---@field key? string under which the fields stand

---@param class table
---@param description lectern.Description
function state.describe(class, description) class.description = description end

---@param value any
---@return lectern.Description?
function state.description_of(value)
  local class = getmetatable(value)
  return type(class) == "table" and rawget(class, "description") or nil
end

---@param object any
---@return table<string, any> fields
---@return string[] names
function state.of(object)
  local description = state.description_of(object) or { fields = {} }
  local fields, names = {}, {}
  if type(object) == "userdata" then
    fields, names = core.get_state(object)
  end
  local source = description.get and description.get(object) or object
  for _, name in ipairs(description.fields) do
    fields[name] = source[name]
  end
  return fields, lists.join(description.fields, names)
end

---An object from its fields. One that has been built already passes as it is.
---@param kind string the name of its class
---@param fields any
---@return any
function state.build(kind, fields)
  local class = assert(public.classes[kind])
  if public.is(fields, class) then
    return fields
  end
  return class.description.new(state.table_in(fields, kind))
end

-- Checks for the fields of a file.

---@param value any
---@param what string
---@param count? integer
---@return any
function state.table_in(value, what, count)
  local is_array = count and public.is(value, core.classes.array)
  if (type(value) ~= "table" and not is_array) or (count and #value ~= count) then
    check.expected(value, what, count and ("a list of %d"):format(count) or "an object")
  end
  return value
end

---@param value any
---@param what string
---@param count integer
---@param range? "positive"
---@return number[]
function state.numbers_in(value, what, count, range)
  local numbers = {}
  for i = 1, #state.table_in(value, what, count) do
    numbers[i] = check.number(value[i], "each of " .. what, range)
  end
  return numbers
end

---@param value any
---@param what string
---@param count? integer
---@return string[]
function state.strings_in(value, what, count)
  local strings = {}
  for i = 1, #state.table_in(check.list(value, what, "a list of names"), what, count) do
    strings[i] = check.string(value[i], "each of " .. what)
  end
  return strings
end

return state
