-- A script's command line, and the flags that every script shares with the program.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local settings = require("lectern.base.settings")
local terminal = require("lectern.base.terminal")
local text = require("lectern.base.text")

local check = core.check
local options = {}

---A number as people type it, 2^17 among them.
---@param word string
---@return number?
local function to_number(word)
  local base, exponent = word:match("^(%d+)%^(%-?%d+)$")
  local value = base and tonumber(base) ^ tonumber(exponent) or tonumber(word)
  if value and math.abs(value) < math.huge then
    return value
  end
  return nil
end

---Gives the value of a word, or else nil and what the word should have been.
---@alias lectern.Converter fun(word: string): lectern.OptionValue?, string?
---@alias lectern.OptionValue number|string|number[]|string[]

---@param kind "integer"|"float"
---@param min number
---@param expected string
---@return lectern.Converter
local function number_converter(kind, min, expected)
  return function(word)
    local value = to_number(word)
    if value then
      value = kind == "float" and value + 0.0 or math.tointeger(value)
    end
    if value and value >= min then
      return value
    end
    return nil, expected
  end
end

---@type table<string, lectern.Converter>
local TYPES = {
  count = number_converter("integer", 1, "a whole number, 1 or more"),
  integer = number_converter("integer", -math.huge, "a whole number"),
  number = number_converter("float", -math.huge, "a number"),
  positive = number_converter("float", 2.0 ^ -1074, "a number above 0"),
  nonnegative = number_converter("float", 0, "a number, 0 or more"),
  string = function(word) return word end,
  share = function(word)
    local index, count = word:match("^(%d%d?%d?%d?%d?%d?)/(%d%d?%d?%d?%d?%d?)$")
    index, count = tonumber(index), tonumber(count)
    if index and index >= 1 and index <= count then
      return { index, count }
    end
    return nil, "I/N, with I from 1 to N"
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

---@class lectern.SharedOption: lectern.Option
---@field placeholder string what stands for its value in `lectern --help`
---@field brief? string its words there, where they differ from those in a script's `--help`

---The flags of the program, which also work after a script that calls lectern.options.
---@type lectern.SharedOption[]
local SHARED = {
  { "seed", nil, "the seed of all random streams (default: 0)", type = "integer", placeholder = "N" },
  { "workers", nil, "processes for a sweep (default: one for each core)", type = "count", placeholder = "N" },
  {
    "shard",
    nil,
    "compute share I of N, given as I/N, into a file of its own",
    type = "share",
    placeholder = "I/N",
    brief = "compute one share of a sweep into a file of its own",
  },
  {
    "slurm",
    nil,
    "compute on Slurm, as this many tasks",
    type = "count",
    placeholder = "N",
    brief = "compute sweeps on Slurm, as N tasks",
  },
  {
    "sbatch",
    nil,
    'options for sbatch, as in --sbatch "--time=60 -p short"',
    type = "words",
    placeholder = "OPTIONS",
    brief = "pass these on to sbatch",
  },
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

---The type that an option declares, or else the one that its default implies.
---@param option lectern.Option
---@return string
local function type_of(option)
  if option.type then
    return check.choice(option.type, "options: type", lists.keys(TYPES))
  end
  local default = lists.of(option[2])[1]
  if math.type(default) == "integer" then
    return default >= 1 and "count" or "integer"
  end
  return math.type(default) and "number" or "string"
end

---The value of an option's word, or nil and what is wrong with it.
---@param option lectern.Option
---@param word string
---@return lectern.OptionValue? value
---@return string? complaint
local function convert(option, word)
  local function convert_one(part)
    local value, expected = TYPES[type_of(option)](part)
    if option.choices and not lists.positions(option.choices)[value] then
      return nil, ("--%s cannot be %q%s"):format(option[1], part, check.hint(part, option.choices))
    elseif value == nil then
      return nil, ("--%s must be %s, not %q"):format(option[1], expected, part)
    end
    return value
  end
  local takes_list = option.list or type(option[2]) == "table"
  if option.positional or not takes_list then -- a positional list comes as separate words
    return convert_one(word)
  end
  local values = {}
  for part in (word .. ","):gmatch(" *([^,]-) *,") do
    local value, complaint = convert_one(part)
    if value == nil then
      return nil, complaint
    end
    values[#values + 1] = value
  end
  return values
end

---@param name string
---@param value lectern.OptionValue
local function apply_shared(name, value)
  if name == "seed" then
    settings.seed(value --[[@as integer]])
  elseif name == "sbatch" then
    settings.sbatch = lists.join(settings.sbatch or {}, value --[=[@as string[]]=])
  else
    settings[name] = value --[=[@as integer|integer[]]=]
  end
end

---"--seed", "--workers" and the others.
---@return string[]
function options.shared_flags()
  return lists.map(SHARED, function(option) return "--" .. option[1] end)
end

---The lines on the shared flags in `lectern --help`.
---@return string
function options.shared_usage()
  local lines = {}
  for i, option in ipairs(SHARED) do
    local flag = ("--%s %s"):format(option[1], option.placeholder)
    lines[i] = ("  %-16s %s"):format(flag, option.brief or option[3])
  end
  return table.concat(lines, "\n")
end

---Acts on a shared flag that stands before the script's name.
---@param flag string one of `options.shared_flags()`
---@param word string
---@return string? complaint what is wrong with the word, if anything
function options.set_shared(flag, word)
  local option = SHARED[lists.positions(options.shared_flags())[flag]]
  local value, complaint = convert(option, word)
  if value ~= nil then
    apply_shared(option[1], value)
  end
  return complaint
end

---Warns of a flag that was put after a script which will never look at it.
---@param source string the script
---@param words string[] its arguments, with its name at 0
function options.warn_of_ignored_flags(source, words)
  local is_ours = lists.positions(lists.join(options.shared_flags(), { "--help", "--out" }))
  local flag = lists.filter(words, function(word) return is_ours[word:match("^[^=]*")] end)[1]
  if not flag then
    return
  end
  for _, token in ipairs(require("lectern.shell.lexer").tokens(source)) do
    if token.text == "arg" or token.text == "..." or token.text == "options" then
      return
    end
  end
  local advice = "put the flag before the script's name, or call lectern.options"
  terminal.warn(("%s never reads its arguments, so %s has no effect; %s"):format(words[0], flag, advice))
end

---A default as it would be typed on the command line.
---@param value lectern.OptionValue|boolean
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
  local name = check.string(option[1], "options: an option's name")
  local default = option[2]
  local help = option[3] or ""
  if default == false then
    parser:flag("--" .. name, help)
    return
  end
  type_of(option) -- refuses an unknown type, even if the option is never given
  if option.choices then
    help = ("%s: %s"):format(help, table.concat(option.choices, ", "))
  end
  if default ~= nil then
    help = ("%s (default: %s)"):format(help, as_typed(default))
  end
  local declared = option.positional and parser:argument(name, help) or parser:option("--" .. name, help)
  declared:target(field_of(option))
  declared:argname(name:upper())
  declared:convert(function(word) return convert(option, word) end)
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
    local is_negative_value = word:find("^%-%.?%d") and previous:find("^%-%-[^=]+$")
    if is_negative_value or previous == "--sbatch" then
      attached[#attached] = previous .. "=" .. word
    else
      attached[#attached + 1] = word
    end
  end
  return attached
end

---The options that a script lists, and those that its `quick`, `table` and `out` add.
---@param declaration lectern.OptionsDeclaration
---@return lectern.Option[]
local function own_options(declaration)
  local own = lists.join(declaration)
  if declaration.quick then
    local changes = {}
    for i, name in ipairs(lists.keys(declaration.quick)) do
      changes[i] = ("--%s %s"):format(name, as_typed(declaration.quick[name]))
    end
    own[#own + 1] = { "quick", false, "a small version: " .. table.concat(changes, " ") }
  end
  if declaration.table then
    own = lists.join(own, TABLE)
  end
  if declaration.out then
    own[#own + 1] = { "out", declaration.out, "the folder for tables and figures" }
  end
  return own
end

---The values that the words give, by field. On a mistake in them, the process exits.
---@param own lectern.Option[]
---@param description? string
---@param words string[]
---@return table<string, any>
local function read_words(own, description, words)
  local script = arg and arg[0]
  local name = settings.command or script or "script"
  local parser = require("argparse")(name, description):help_max_width(80):usage_max_width(80)
  for _, option in ipairs(own) do
    check.options(option, "options", { "type", "list", "choices", "positional", "required" }, true)
    declare(parser, option)
  end
  for _, option in ipairs(SHARED) do
    declare(parser, option)
  end
  local parsed, result = parser:pparse(attach_negatives(words))
  if not parsed then
    io.stderr:write(("%s: %s\nTry '%s --help'.\n"):format(name, result, name))
    os.exit(2)
  end
  return result
end

---Moves the options on how to read a table into a table of their own, for lectern.read.
---@param values table<string, any>
local function gather_table_options(values)
  values.table = {}
  for _, option in ipairs(TABLE) do
    local name = option[1]
    values.table[name] = values[name]
    values[name] = nil
  end
  if values.table.header then
    values.table.header = values.table.header == "true"
  end
end

---@param declaration lectern.OptionsDeclaration
---@param words? string[]
---@return table<string, any>
function options.parse(declaration, words)
  check.options(declaration, "options", { "description", "out", "quick", "table" }, true)
  local own = own_options(declaration)
  local given = read_words(own, declaration.description, words or arg or {})

  for _, option in ipairs(SHARED) do
    local name = option[1]
    if option.type == "words" then -- it may be given several times
      for _, value in ipairs(given[name]) do
        apply_shared(name, value)
      end
    elseif given[name] ~= nil then
      apply_shared(name, given[name])
    end
  end

  -- `workers` is no field, so that a sweep which captures these values is the same on any machine.
  local values = setmetatable({ seed = settings.root_seed }, {
    __index = function(_, key)
      if key == "workers" then
        return settings.workers or settings.cores()
      end
    end,
  })
  local quick_defaults = given.quick and declaration.quick or {}
  for _, option in ipairs(own) do
    local field = field_of(option)
    values[field] = given[field]
    if values[field] == nil then
      values[field] = quick_defaults[option[1]] or option[2]
    end
  end
  if declaration.table then
    gather_table_options(values)
  end
  if declaration.out then
    core.make_folder(values.out)
  end
  return values
end

return options
