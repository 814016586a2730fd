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

---The flags of the program, which also work after a script's name.
---@type lectern.SharedOption[]
local SHARED = {
  { "seed", nil, "the seed of all random streams (default: 0)", type = "integer", placeholder = "N" },
  {
    "workers",
    nil,
    "processes for a sweep, or threads for a run (default: one for each core)",
    type = "count",
    placeholder = "N",
  },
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
  { "format", nil, "the file's format", choices = { "table", "fann", "proben1" } },
  { "delimiter", nil, "one sign, or comma, semicolon, tab or space" },
  { "decimal", nil, "the decimal mark", choices = { ".", "," } },
  { "header", nil, "whether the table has a header", choices = { "true", "false" } },
  { "skip", nil, "lines to pass over at the top", type = "integer" },
  { "encoding", nil, "the file's, if it is not UTF-8" },
  { "missing", nil, "further words or numbers that mean missing, with commas between", list = true },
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
  elseif name == "workers" then
    settings.set_workers(value --[[@as integer]])
  elseif name == "sbatch" then
    settings.sbatch = lists.join(settings.sbatch or {}, value --[=[@as string[]]=])
  elseif name == "shard" then
    settings.shard = value --[=[@as integer[]]=]
  else
    settings[name] = value --[[@as integer]]
  end
end

---Where each shared flag that the program has applied stands, relative to the script's name.
---@type table<string, "before"|"after">
local applied = {}

---What is wrong with the shared flags taken together, if anything.
---@return string?
function options.conflict()
  if settings.shard and settings.slurm then
    return "--shard and --slurm cannot go together, as --slurm makes its own shards"
  elseif settings.sbatch and not settings.slurm then
    return "--sbatch needs --slurm"
  end
  return nil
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

---Acts on a shared flag of the command line.
---@param flag string one of `options.shared_flags()`
---@param word string
---@param place "before"|"after"
---@return string? complaint what is wrong, if anything
function options.set_shared(flag, word, place)
  local option = SHARED[lists.positions(options.shared_flags())[flag]]
  local name = option[1]
  if applied[name] and option.type ~= "words" then
    return flag .. " is given twice"
  end
  local value, complaint = convert(option, word)
  if value ~= nil then
    applied[name] = place
    apply_shared(name, value)
  end
  return complaint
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
    parser:flag("--" .. name, help):overwrite(false)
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
  if not option.positional then
    declared:overwrite(false)
  end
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

---@return string
local function command_name() return settings.command or arg and arg[0] or "script" end

---@param mistake string
local function exit_for(mistake)
  local name = command_name()
  io.stderr:write(("%s: %s\nTry '%s --help'.\n"):format(name, mistake, name))
  os.exit(2)
end

---The values that the words give, by field. On a mistake in them, the process exits.
---@param own lectern.Option[]
---@param description? string
---@param words string[]
---@return table<string, any>
local function read_words(own, description, words)
  local parser = require("argparse")(command_name(), description):help_max_width(80):usage_max_width(80)
  for _, option in ipairs(own) do
    check.options(option, "options", { "type", "list", "choices", "positional", "required" }, true)
    declare(parser, option)
  end
  for _, option in ipairs(SHARED) do
    declare(parser, option)
  end
  local parsed, result = parser:pparse(attach_negatives(words))
  if not parsed then
    exit_for((result:gsub("^option '(.-)' must be used at most 1 time$", "%1 is given twice")))
  end
  return result
end

---Applies the shared flags among a script's options, except those that the program has applied.
---@param given table<string, any>
---@param from_command_line boolean
local function apply_remaining(given, from_command_line)
  for _, option in ipairs(SHARED) do
    local name = option[1]
    local done = from_command_line and applied[name] == "after"
    if name == "seed" and given.seed ~= settings.root_seed then -- the script has since set a default
      done = false
    end
    if not done then
      for _, value in ipairs(option.type == "words" and given[name] or { given[name] }) do
        apply_shared(name, value)
      end
    end
  end
  local conflict = options.conflict()
  if conflict then
    exit_for(conflict)
  end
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
  apply_remaining(given, words == nil or words == arg)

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
    if (field == "shard" or field == "slurm") and given[field] then -- the script divides its own work
      settings.divided = true
    end
    values[field] = given[field]
    if values[field] == nil then
      values[field] = quick_defaults[option[1]] or option[2]
    end
  end
  if declaration.table then
    gather_table_options(values)
    settings.has_table_flags = true
  end
  if declaration.out then
    core.make_folder(values.out)
  end
  return values
end

return options
