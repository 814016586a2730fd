-- The options on how to read a table.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local settings = require("lectern.base.settings")
local text = require("lectern.base.text")

local check = core.check
local options = {}

options.NAMES = { "format", "delimiter", "decimal", "header", "skip", "encoding", "missing" }
local DELIMITERS = { comma = ",", semicolon = ";", tab = "\t", space = " ", ["\\t"] = "\t" }

---An option as the user would give it: as a flag in a command that reads tables, and else as in Lua.
---@param name string
---@param value? string|number|boolean
---@return string
function options.spell(name, value)
  if not settings.has_table_flags then
    return value == nil and name or ("%s = %s"):format(name, text.literal(value))
  end
  local flag = "--" .. name:gsub("_", "-")
  if value == nil then
    return flag
  end
  return ("%s %s"):format(flag, tostring(value):find("^[%w_.,-]+$") and value or text.literal(value))
end

---@param value any
---@param what string
---@return string[]
local function checked_words(value, what)
  local expected = "a word or a number, or a list of them"
  if type(value) == "table" and next(value) == nil then
    return {}
  end
  local words = {}
  for i = 1, #lists.keys(check.list(lists.of(value), what, expected)) do
    local word = lists.of(value)[i]
    words[i] = type(word) == "number" and text.plain(check.number(word, what)) or check.string(word, what)
  end
  return words
end

---@param given lectern.TableOptions
---@param who string
---@return lectern.TableOptions
function options.checked(given, who)
  local function checked(name, checker, ...)
    if given[name] == nil then
      return nil
    end
    return checker(given[name], ("%s: %s"):format(who, name), ...)
  end
  local delimiter = checked("delimiter", check.string)
  delimiter = DELIMITERS[delimiter] or delimiter
  if delimiter and not delimiter:find("^[\t -!$-/:-@|]$") then
    check.expected(delimiter, who .. ": delimiter", 'one sign, or "comma", "semicolon", "tab" or "space"')
  end
  return {
    header = checked("header", check.boolean),
    format = checked("format", check.choice, { "table", "fann", "proben1" }),
    delimiter = delimiter,
    decimal = checked("decimal", check.choice, { ".", "," }),
    skip = checked("skip", check.count, 0),
    encoding = checked("encoding", check.string),
    missing = checked("missing", checked_words),
  }
end

---Those that may hold for another file from the same source. Lines to skip would lose rows there.
---@param given lectern.TableOptions
---@return lectern.TableOptions?
function options.lasting(given)
  local kept = { delimiter = given.delimiter, decimal = given.decimal, encoding = given.encoding }
  kept.missing = given.missing and lists.of(given.missing)[1] and given.missing or nil
  return next(kept) and kept or nil
end

return options
