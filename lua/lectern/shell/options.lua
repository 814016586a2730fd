-- A script's command line, and the flags that every script shares with the program.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local settings = require("lectern.base.settings")
local text = require("lectern.base.text")

local check = core.check
local options = {}

---A number as people type it, 2^17 among them.
---@param word string
---@return number?
local function to_number(word)
  local base, exponent = word:match("^(%d+)%^(%-?%d+)$")
  local value = base and tonumber(base) ^ tonumber(exponent) or tonumber(word)
  return value and math.abs(value) < math.huge and value or nil
end

---@param least number
---@param expected string
---@param whole? boolean
---@return fun(word: string): number?, string?
local function number_from(least, expected, whole)
  return function(word)
    local value = to_number(word)
    value = value and (not whole and value + 0.0 or math.tointeger(value))
    return value and value >= least and value or nil, expected
  end
end

---For each type of option, a function that gives the value of a word or nil, and what it expects.
---@type table<string, fun(word: string): any, string?>
local TYPES = {
  count = number_from(1, "a whole number, 1 or more", true),
  integer = number_from(-math.huge, "a whole number", true),
  number = number_from(-math.huge, "a number"),
  positive = number_from(2.0 ^ -1074, "a number above 0"),
  nonnegative = number_from(0, "a number, 0 or more"),
  string = function(word) return word end,
  share = function(word)
    local index, count = word:match("^(%d%d?%d?%d?%d?%d?)/(%d%d?%d?%d?%d?%d?)$")
    index, count = tonumber(index), tonumber(count)
    return index and index >= 1 and index <= count and { index, count } or nil, "I/N, with I from 1 to N"
  end,
  words = function(line) -- split at spaces, except within quotes
    local words = {}
    local hidden = line:gsub("([\"'])(.-)%1", function(_, inside) return inside:gsub(" ", "\0") end)
    for word in hidden:gmatch("%S+") do
      words[#words + 1] = word:gsub("\0", " ")
    end
    return words
  end,
}

---The flags of the program, which also work after a script that calls lectern.options.
---@type lectern.Option[]
options.SHARED = {
  { "seed", nil, "the seed of all random streams (default: 0)", type = "integer" },
  { "workers", nil, "processes for a sweep (default: one for each core)", type = "count" },
  { "shard", nil, "compute share I of N, given as I/N, into a file of its own", type = "share" },
  { "slurm", nil, "compute on Slurm, as this many tasks", type = "count" },
  { "sbatch", nil, 'options for sbatch, as in --sbatch "--time=60 -p short"', type = "words" },
}

---How to read a table, for scripts that do.
---@type lectern.Option[]
local TABLE = {
  { "format", nil, "the file's format", choices = { "table", "fann" } },
  { "delimiter", nil, "one sign, or comma, semicolon, tab or space" },
  { "decimal", nil, "the decimal mark", choices = { ".", "," } },
  { "header", nil, "whether the table has a header", choices = { "true", "false" } },
  { "skip", nil, "lines to pass over at the top", type = "integer" },
  { "encoding", nil, "the file's, if it is not UTF-8" },
}

---@param name string
---@param value any
function options.apply_shared(name, value)
  if name == "seed" then
    settings.seed(value)
  else
    settings[name] = name == "sbatch" and lists.join(settings.sbatch or {}, value) or value
  end
end

---@param option lectern.Option
---@return string
local function type_of(option)
  local sample = lists.of(option[2])[1]
  if option.type then
    return check.choice(option.type, "options: type", lists.keys(TYPES))
  elseif math.type(sample) == "integer" then
    return sample >= 1 and "count" or "integer"
  end
  return math.type(sample) and "number" or "string"
end

---The value of an option's word, or nil and what is wrong with it.
---@param option lectern.Option
---@param word string
---@return any value
---@return string? complaint
function options.convert(option, word)
  local listed, values = not option.positional and (option.list or type(option[2]) == "table"), {}
  for part in (word .. ","):gmatch(listed and " *([^,]-) *," or "(.*),") do
    local value, expected = TYPES[type_of(option)](part)
    if option.choices and not lists.positions(option.choices)[value] then
      return nil, ("--%s cannot be %q%s"):format(option[1], part, check.hint(part, option.choices))
    elseif value == nil then
      return nil, ("--%s must be %s, not %q"):format(option[1], expected, part)
    end
    values[#values + 1] = value
  end
  return listed and values or values[1]
end

---@param value any
---@return string
local function as_typed(value)
  return table.concat(lists.map(lists.of(value), function(element) return text.plain(element) end), ",")
end

---@param option lectern.Option
---@return string
local function field_of(option) return (option[1]:gsub("-", "_")) end

---@param parser table argparse's
---@param option lectern.Option
local function declare(parser, option)
  check.options(option, "options", { "type", "list", "choices", "positional", "required" }, true)
  local name, default, help = check.string(option[1], "options: an option's name"), option[2], option[3] or ""
  if default == false then
    parser:flag("--" .. name, help)
    return
  end
  type_of(option)
  if option.choices then
    help = ("%s: %s"):format(help, table.concat(option.choices, ", "))
  end
  if default ~= nil then
    help = ("%s (default: %s)"):format(help, as_typed(default))
  end
  local declared = option.positional and parser:argument(name, help) or parser:option("--" .. name, help)
  declared
    :target(field_of(option))
    :argname(name:upper())
    :convert(function(word) return options.convert(option, word) end)
  if option.type == "words" then
    declared:count("*")
  elseif option.positional and (default ~= nil or option.list) then
    declared:args(option.list and "*" or "?")
  elseif option.required then
    declared:count(1)
  end
end

---argparse takes a value that starts with a dash for an option, unless it is attached: --shift=-1.
---@param words string[]
---@return string[]
local function attach_negatives(words)
  local attached = {}
  for _, word in ipairs(words) do
    local previous = attached[#attached] or ""
    if previous == "--sbatch" or word:find("^%-%.?%d") and previous:find("^%-%-[^=]+$") then
      attached[#attached] = attached[#attached] .. "=" .. word
    else
      attached[#attached + 1] = word
    end
  end
  return attached
end

---@param declaration lectern.OptionsDeclaration
---@param words? string[]
---@return table<string, any>
function options.parse(declaration, words)
  check.options(declaration, "options", { "description", "out", "quick", "table" }, true)
  local own = lists.join(declaration)
  if declaration.quick then
    local changes = lists.map(
      lists.keys(declaration.quick),
      function(name) return ("--%s %s"):format(name, as_typed(declaration.quick[name])) end
    )
    own[#own + 1] = { "quick", false, "a small version: " .. table.concat(changes, " ") }
  end
  own = lists.join(own, declaration.table and TABLE or {})
  if declaration.out then
    own[#own + 1] = { "out", declaration.out, "the folder for tables and figures" }
  end

  local name = settings.command or arg and arg[0] or "script"
  local parser = require("argparse")(name, declaration.description):help_max_width(80):usage_max_width(80)
  for _, option in ipairs(lists.join(own, options.SHARED)) do
    declare(parser, option)
  end
  local parsed, given = parser:pparse(attach_negatives(words or arg or {}))
  if not parsed then
    io.stderr:write(("%s: %s\nTry '%s --help'.\n"):format(name, given, name))
    os.exit(2)
  end

  for _, option in ipairs(options.SHARED) do
    for _, value in ipairs(option.type == "words" and given[option[1]] or { given[option[1]] }) do
      options.apply_shared(option[1], value)
    end
  end
  -- `workers` is no field, so that a sweep which captures these values is the same on any machine.
  local values = setmetatable({ seed = settings.root_seed }, {
    __index = function(_, key) return key == "workers" and (settings.workers or settings.cores()) or nil end,
  })
  for _, option in ipairs(own) do
    local field = field_of(option)
    values[field] = given[field]
    if values[field] == nil then
      values[field] = given.quick and declaration.quick and declaration.quick[option[1]] or option[2]
    end
  end
  if declaration.table then
    values.table = {}
    for _, option in ipairs(TABLE) do
      values.table[option[1]], values[option[1]] = values[option[1]], nil
    end
    values.table.header = ({ ["true"] = true, ["false"] = false })[values.table.header]
  end
  if declaration.out then
    core.make_folder(values.out)
  end
  return values
end

return options
