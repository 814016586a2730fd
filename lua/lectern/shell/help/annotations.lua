-- Reads the LuaCATS files in lectern/api.
--
-- A file begins with its chapter's title. A comment block ends either in a function or in the
-- table of a class or module. Its prose comes first, with any example, and its tags last.
local core = require("lectern.core")
local lists = require("lectern.base.lists")

local annotations = {}

---@class lectern.Field an option, a parameter or a result
---@field name string
---@field type string
---@field optional boolean
---@field prose string

---@class lectern.Block
---@field name string
---@field prose string[] paragraphs
---@field summary string the first sentence
---@field example? string
---@field fields lectern.Field[]
---@field chapter string

---@class lectern.Class: lectern.Block
---@field parents string[]
---@field noun? string what its objects call themselves
---@field methods lectern.Topic[]

---@class lectern.Topic: lectern.Block
---@field parameters lectern.Field[]
---@field results lectern.Field[]
---@field options? lectern.Field[]
---@field items? lectern.Class what its table of options holds by position
---@field class? lectern.Class of which it is a method
---@field module? boolean

local CHAPTERS = {
  "networks",
  "data",
  "training",
  "overfitting",
  "sweeps",
  "frames",
  "figures",
  "fitting",
  "theory",
  "scripts",
}

---Where the objects of each class get their methods, if not from C.
local MODULES = {
  frame = { "lectern.frame", "class" },
  figure = { "lectern.plot", "class" },
  model = { "lectern.fit.model", "class" },
  scaler = { "lectern.data.scaler", "class" },
  ["live figure"] = { "lectern.plot.screen", "class" },
  ["function family"] = { "lectern.data.test_function", "class" },
  ["test function"] = { "lectern.data.test_function", "instance_class" },
}

---Splits a type from the words after it. A type may hold spaces inside brackets and after a colon.
---@param words string
---@return string type
---@return string rest
local function split_type(words)
  local depth = 0
  for at, letter in words:gmatch("()(.)") do
    depth = depth + (letter:find("[({<[]") and 1 or letter:find("[)}>%]]") and -1 or 0)
    if letter == " " and depth == 0 and not words:sub(at - 1, at - 1):find("[:,]") then
      return words:sub(1, at - 1), words:sub(at + 1)
    end
  end
  return words, ""
end

---@param block table
---@param tag string
---@param words string
local function read_tag(block, tag, words)
  if tag == "class" then
    block.name, block.parents = words:match("^[%w.]+"), {}
    for parent in words:gmatch("[:,] ([%w.]+)") do
      table.insert(block.parents, parent)
    end
  elseif tag == "field" or tag == "param" then
    local name, optional, rest = words:match("^([^ ?]+)(%??) (.*)$")
    local kind, prose = split_type(rest)
    table.insert(
      tag == "field" and block.fields or block.parameters,
      { name = name, optional = optional ~= "", type = kind, prose = prose }
    )
  elseif tag == "return" then
    local kind, rest = split_type(words)
    table.insert(block.results, { type = kind, name = rest:match("^%S*"), prose = rest:match("^%S* ?(.*)$") })
  end
end

---@param lines string[] without their leading dashes
---@return table
local function read_block(lines)
  local block, prose = { fields = {}, parameters = {}, results = {}, prose = {}, methods = {} }, {}
  for _, line in ipairs(lines) do
    local tag, words = line:match("^@(%w+) ?(.*)$")
    if tag then
      read_tag(block, tag, words)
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
  block.summary = ((block.prose[1] or "") .. " "):match("^(.-%.) ") or ""
  return block
end

local entries, classes, nouns

---@param class lectern.Class
---@return lectern.Field[] fields its own, and then its parents'
local function all_fields(class)
  return lists.join(
    class.fields,
    table.unpack(lists.map(class.parents, function(parent) return all_fields(classes[parent]) end))
  )
end

---@param source string
---@param variables table<string, lectern.Class>
local function read_file(source, variables)
  local chapter, lines = source:match("\n%-%- ([^\n]*)"), {}
  for line in (source .. "\n"):gmatch("(.-)\n") do
    if line:find("^%-%-%-") then
      lines[#lines + 1] = line:sub(4)
    elseif lines[1] then
      local block, declared =
        read_block(lines), line:match("^function ([%w_.:]+)") or line:match("^(lectern%.[%w_]+) = ")
      block.chapter, lines = chapter, {}
      local variable, noun = line:match("^local (%w+) = {} %-%- (.*)$")
      if block.name then
        classes[block.name], block.noun = block, noun
      end
      if variable then
        variables[variable], nouns[noun] = block, block
      elseif declared then
        block.name, block.module, block.class =
          declared, line:find("^lectern") ~= nil, variables[declared:match("^(%w+):")]
        entries[#entries + 1] = block
        table.insert(block.class and block.class.methods or {}, block)
      end
    end
  end
end

local function read_all()
  entries, classes, nouns = {}, {}, {}
  local folder = debug.getinfo(1, "S").source:match("^@(.*)/shell/help/") .. "/api/"
  for _, chapter in ipairs(CHAPTERS) do
    local file <close> = assert(io.open(folder .. chapter .. ".lua"))
    read_file(file:read("a"), {})
  end
  for _, entry in ipairs(entries) do
    for _, parameter in ipairs(entry.parameters) do
      local class = parameter.name == "options" and classes[parameter.type:match("^[%w.]*")]
      for _, field in ipairs(class and all_fields(class) or {}) do
        entry.options = entry.options or {}
        if field.name == "[integer]" then
          entry.items = classes[field.type:match("^[%w.]*")]
        else
          table.insert(entry.options, field)
        end
      end
    end
  end
end

---Every function and module, in the manual's order.
---@return lectern.Topic[]
function annotations.entries()
  if not entries then
    read_all()
  end
  return entries
end

---The classes of objects, by what those call themselves.
---@return table<string, lectern.Class>
function annotations.nouns()
  annotations.entries()
  return nouns
end

---The metatable of a class of objects, if it has been loaded.
---@param noun string
---@return table?
function annotations.metatable_of(noun)
  local place = MODULES[noun]
  return core.classes[noun] or (package.loaded[place[1]] or {})[place[2]]
end

---What an entry describes.
---@param entry lectern.Topic
---@return any
function annotations.value_of(entry)
  local meta = entry.class and annotations.metatable_of(entry.class.noun)
  ---@type any
  local value = entry.class and (meta and meta.methods) or require("lectern")
  for name in entry.name:gmatch("[.:]([%w_]+)") do
    value = (meta or not entry.class) and value[name] or nil
  end
  return value
end

return annotations
