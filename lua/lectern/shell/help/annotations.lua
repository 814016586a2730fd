-- Reads the LuaCATS files in lectern/api.
--
-- A file begins with its chapter's title, and the manual's page on it. A comment block ends either in a function or in the
-- table of a class or module. Its prose comes first, with any example, and its tags last.
local files = require("lectern.base.files")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")

local annotations = {}

---@class lectern.Field an option, a parameter or a result
---@field name string
---@field type string with aliases for lists of choices spelt out
---@field choices string[] the strings that the type names
---@field optional boolean
---@field prose string

---@class lectern.Block what one comment block says
---@field name string
---@field chapter string
---@field page string such as doc/sweeps.md
---@field prose string[] paragraphs
---@field summary string the first sentence
---@field example? string
---@field parents string[]
---@field fields lectern.Field[]
---@field parameters lectern.Field[]
---@field results lectern.Field[]

---@class lectern.Class: lectern.Block
---@field noun? string the `__name` of its objects, such as "network"
---@field methods lectern.Topic[]

---@class lectern.Topic: lectern.Block a function, a method or a module
---@field options? lectern.Field[]
---@field variants? lectern.Variant[]
---@field items? lectern.Class what its table of options holds by position
---@field class? lectern.Class of which it is a method
---@field module boolean

---@class lectern.Variant a value for an option that is a name with settings, such as {"adam", beta1 = 0.8}
---@field heading string
---@field names string[]
---@field fields lectern.Field[]

---@class lectern.Api
---@field entries lectern.Topic[] in the manual's order
---@field classes table<string, lectern.Class> by name
---@field nouns table<string, lectern.Class> by noun
---@field aliases table<string, string> the type for which each stands

---The files of lectern/api that make up the manual, in its order.
local CHAPTERS = {
  "networks",
  "data",
  "arrays",
  "training",
  "overfitting",
  "sweeps",
  "frames",
  "figures",
  "fitting",
  "theory",
  "scripts",
}

local BRACKET_DEPTH =
  { ["("] = 1, ["["] = 1, ["{"] = 1, ["<"] = 1, [")"] = -1, ["]"] = -1, ["}"] = -1, [">"] = -1 }

---Splits a type from the words after it. A type may hold spaces inside brackets, and after a colon
---or a comma.
---@param words string
---@return string type
---@return string rest
local function split_type(words)
  local depth = 0
  for at, letter in words:gmatch("()([][(){}<> ])") do
    depth = depth + (BRACKET_DEPTH[letter] or 0)
    if letter == " " and depth == 0 and not words:sub(at - 1, at - 1):find("[:,]") then
      return words:sub(1, at - 1), words:sub(at + 1)
    end
  end
  return words, ""
end

---Spells out the aliases in a type that stand for choices, such as `"rms"|"mse"`. Others keep their names.
---@param kind string
---@param aliases table<string, string>
---@return string
local function expand_choices(kind, aliases)
  local expanded = kind:gsub("(lectern%.[%w_]+)(%[?)", function(name, bracket)
    if not aliases[name] then
      return nil
    end
    local others = lists.merge(aliases)
    others[name] = nil -- an alias may mention itself
    local choices = expand_choices(aliases[name], others)
    if not choices:find('^"') then
      return nil
    end
    return bracket == "" and choices or ("(%s)["):format(choices)
  end)
  return expanded
end

---@param name string with a question mark if it is optional
---@param kind string
---@param prose string
---@param aliases table<string, string>
---@return lectern.Field
local function new_field(name, kind, prose, aliases)
  kind = expand_choices(kind, aliases)
  local choices = {}
  for choice in kind:gmatch('"(.-)"') do
    if not lists.positions(choices)[choice] then
      choices[#choices + 1] = choice
    end
  end
  local bare_name, mark = name:match("^(.-)(%??)$")
  return { name = bare_name, type = kind, choices = choices, optional = mark == "?", prose = prose }
end

---@param block lectern.Block
---@param tag string
---@param words string
---@param aliases table<string, string>
local function read_tag(block, tag, words, aliases)
  if tag == "class" then
    block.name = words:match("^[%w.]+")
    for parent in words:gmatch("[:,] ([%w.]+)") do
      table.insert(block.parents, parent)
    end
  elseif tag == "field" or tag == "param" then
    local name, rest = words:match("^(%S+) (.*)$")
    local kind, prose = split_type(rest)
    local list = tag == "field" and block.fields or block.parameters
    table.insert(list, new_field(name, kind, prose, aliases))
  elseif tag == "return" then
    local kind, rest = split_type(words)
    local name, prose = rest:match("^(%S*) ?(.*)$")
    table.insert(block.results, new_field(name, kind, prose, aliases))
  end
end

---@param lines string[] without their leading dashes
---@param chapter string
---@param aliases table<string, string>
---@return lectern.Block
local function read_block(lines, chapter, aliases)
  local block = { chapter = chapter, prose = {}, parents = {}, fields = {}, parameters = {}, results = {} }
  local prose = {}
  for _, line in ipairs(lines) do
    local tag, words = line:match("^@(%w+) ?(.*)$")
    if tag then
      read_tag(block, tag, words, aliases)
    else
      prose[#prose + 1] = line
    end
  end
  local words = table.concat(prose, "\n"):gsub("```lua\n(.-)\n```", function(code)
    block.example = code
    return ""
  end)
  for paragraph in (words .. "\n\n"):gmatch("%s*(%S.-)\n\n") do
    table.insert(block.prose, (paragraph:gsub("\n", " ")))
  end
  local first_paragraph = block.prose[1] or ""
  block.summary = (first_paragraph .. " "):match("^(.-%.) ") or ""
  return block
end

---Files a block under what the line after it declares.
---@param api lectern.Api
---@param block lectern.Block
---@param line string
---@param variables table<string, lectern.Class> the file's classes so far, by the variable that holds their methods
local function add_block(api, block, line, variables)
  if block.name then
    local class = block --[[@as lectern.Class]]
    class.methods = {}
    api.classes[class.name] = class
    local variable, noun = line:match("^local (%w+) = {} %-%- (.*)$")
    if variable then
      class.noun = noun
      variables[variable] = class
      api.nouns[noun] = class
    end
  end
  local module_name = line:match("^(lectern%.[%w_]+) = ")
  local name = module_name or line:match("^function ([%w_.:]+)")
  if name then
    local entry = block --[[@as lectern.Topic]]
    entry.name = name
    entry.module = module_name ~= nil
    entry.class = variables[name:match("^(%w+):")]
    table.insert(api.entries, entry)
    if entry.class then
      table.insert(entry.class.methods, entry)
    end
  end
end

---@param api lectern.Api
---@param source string
local function read_chapter(api, source)
  local chapter, page = source:match("\n%-%- ([^\n]*)"), source:match("\n%-%- See ([^\n]*)")
  local variables = {}
  local comment = {}
  for line in (source .. "\n"):gmatch("(.-)\n") do
    if line:find("^%-%-%-") then
      comment[#comment + 1] = line:sub(4)
    elseif comment[1] then
      local block = read_block(comment, chapter, api.aliases)
      block.page = page
      add_block(api, block, line, variables)
      comment = {}
    end
  end
end

---@param api lectern.Api
---@param class lectern.Class
---@return lectern.Field[] fields its own, and then its parents'
local function all_fields(api, class)
  local fields = class.fields
  for _, parent in ipairs(class.parents) do
    fields = lists.join(fields, all_fields(api, api.classes[parent]))
  end
  return fields
end

---@param api lectern.Api
---@param option lectern.Field
---@return lectern.Variant[]
local function variants_of(api, option)
  local variants = {}
  for name in (api.aliases[option.type] or option.type):gmatch("lectern%.%w+") do
    local fields = api.classes[name] and api.classes[name].fields or {}
    if fields[1] and fields[1].name == "[1]" and fields[1].choices[1] then
      table.insert(variants, {
        heading = ("Settings of the %s %s"):format(option.name, (fields[1].type:gsub("|", " or "))),
        names = fields[1].choices,
        fields = table.move(fields, 2, #fields, 1, {}),
      })
    end
  end
  return variants
end

---If an entry has a parameter named `options`, gives the entry the fields of that parameter's class.
---@param api lectern.Api
---@param entry lectern.Topic
local function attach_options(api, entry)
  local function class_of(field) return api.classes[field.type:match("^[%w.]*")] end
  local parameter = lists.filter(entry.parameters, function(field) return field.name == "options" end)[1]
  local class = parameter and class_of(parameter)
  if not class then
    return
  end
  entry.options, entry.variants = {}, {}
  for _, field in ipairs(all_fields(api, class)) do
    if field.name == "[integer]" then
      entry.items = class_of(field)
    else
      table.insert(entry.options, field)
      entry.variants = lists.join(entry.variants, variants_of(api, field))
    end
  end
end

---@param chapters string[] the text of each file
---@param internal? string the text of a file that is no chapter, and lends only its aliases
---@return lectern.Api
function annotations.parse(chapters, internal)
  local api = { entries = {}, classes = {}, nouns = {}, aliases = {} }
  for _, source in ipairs(lists.join(chapters, { internal })) do
    for name, words in source:gmatch("\n%-%-%-@alias (%S+) ([^\n]*)") do
      api.aliases[name] = split_type(words)
    end
  end
  for _, source in ipairs(chapters) do
    read_chapter(api, source)
  end
  for _, entry in ipairs(api.entries) do
    attach_options(api, entry)
  end
  return api
end

---@param name string of a file in lectern/api
---@return string
local function read_api_file(name)
  local library = debug.getinfo(1, "S").source:match("^@(.*)/shell/help/")
  return files.read_input(("%s/api/%s.lua"):format(library, name))
end

local cached_api ---@type lectern.Api?

---@return lectern.Api
local function library_api()
  cached_api = cached_api or annotations.parse(lists.map(CHAPTERS, read_api_file), read_api_file("internal"))
  return cached_api
end

---Every function and module, in the manual's order.
---@return lectern.Topic[]
function annotations.entries() return library_api().entries end

---The classes of objects, by their `__name`.
---@return table<string, lectern.Class>
function annotations.nouns() return library_api().nouns end

---The function or module that an entry describes.
---@param lectern lectern the library
---@param entry lectern.Topic
---@return function|table|nil value nil for a method of a class that is not loaded yet
function annotations.value_of(lectern, entry)
  if entry.class then
    local class = public.classes[entry.class.noun]
    return class and class.methods[entry.name:match("[^:]*$")]
  end
  local value = lectern ---@type table
  for name in entry.name:gmatch("%.([%w_]+)") do
    value = value and value[name]
  end
  return value
end

return annotations
