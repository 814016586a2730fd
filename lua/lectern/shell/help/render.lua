-- The annotations as pages for a terminal, and as a manual in Markdown.
local annotations = require("lectern.shell.help.annotations")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local text = require("lectern.base.text")

local render = {}

local WELCOME = [[
Lectern trains small neural networks and shows how they generalise. Try:

  teacher = lectern.teacher { layers = { 4, 3, 1 }, noise_sd = 0.2 }
  train, test = teacher:sample(30), teacher:sample(500)
  net = lectern.network { layers = { 4, 20, 1 } }
  trainer = lectern.trainer { network = net, data = train, rate = 0.05 }
  history = trainer:run { epochs = 2000, watch = { train = train, test = test } }
  history:plot { xlog = true }
]]

local TIPS = [[
help(lectern.sweep), help "sweep" and ?sweep explain a function, and help(net) an object.
?momentum and ?accuracy find an option and a value.
Tab completes names and options. _ holds the last value. Ctrl-C stops what is running.]]

---A type as the manual writes it: `lectern.Frame|string` becomes "frame | string".
---@param kind string
---@return string
local function type_words(kind) return (kind:gsub("lectern%.(%a+)", string.lower):gsub("|", " | ")) end

---"net:error(data, [measure])"
---@param entry lectern.Topic
---@return string
local function call_form(entry)
  local names = {}
  for i, parameter in ipairs(entry.parameters) do
    names[i] = parameter.optional and ("[%s]"):format(parameter.name) or parameter.name
  end
  if #names == 1 and entry.parameters[1].name == "options" then
    return entry.name .. " { options }"
  end
  return ("%s(%s)"):format(entry.name, table.concat(names, ", "))
end

---"net:error(data, [measure]) → number"
---@param entry lectern.Topic
---@return string
local function signature(entry)
  if entry.module then
    return entry.name
  elseif not entry.results[1] then
    return call_form(entry)
  end
  local results = {}
  for i, result in ipairs(entry.results) do
    results[i] = result.name ~= "" and result.name or type_words(result.type)
  end
  return call_form(entry) .. " → " .. table.concat(results, ", ")
end

---The tables of an entry that have any rows.
---@param entry lectern.Topic
---@return { heading: string, fields: lectern.Field[] }[]
local function tables_of(entry)
  local tables = {}
  local function add(heading, fields)
    if fields and fields[1] then
      tables[#tables + 1] = { heading = heading, fields = fields }
    end
  end
  local function explained(field) return field.prose ~= "" end
  add("Arguments", lists.filter(entry.parameters, explained))
  add("Options", entry.options)
  for _, variant in ipairs(entry.variants or {}) do
    add(variant.heading, variant.fields)
  end
  if entry.items and not entry.items.noun then -- a class of objects has a page of its own
    add(entry.items.summary:sub(1, -2), entry.items.fields)
  end
  add("Results", lists.filter(entry.results, explained))
  add("Fields", entry.fields)
  return tables
end

---A field's prose, and then the strings that it may be, if its type starts with one.
---@param field lectern.Field
---@return string
local function with_choices(field)
  if not field.type:find('^"') then
    return field.prose
  end
  local quoted = lists.map(field.choices, text.literal)
  local takes_nothing_else = field.type == table.concat(quoted, "|")
  local template = takes_nothing_else and "%s One of %s." or "%s Its choices include %s."
  return template:format(field.prose, table.concat(quoted, ", "))
end

---The entries within a module, such as lectern.stop.
---@param module lectern.Topic
---@return lectern.Topic[]
local function members(module)
  return lists.filter(
    annotations.entries(),
    function(entry) return entry.name:sub(1, #module.name + 1) == module.name .. "." end
  )
end

---@class lectern.Renderer
---@field entry fun(entry: lectern.Topic): string
---@field fields fun(heading: string, fields: lectern.Field[]): string
---@field class fun(class: lectern.Class): string
---@field index fun(entries: lectern.Topic[]): string
---@field overview fun(): string

---@param paint fun(style: string, words: string): string
---@param width integer
---@return lectern.Renderer
function render.for_terminal(paint, width)
  local page = {}

  ---Two columns, the second wrapped.
  ---@param rows [string, string][]
  local function columns(rows)
    local indent = 0
    for _, row in ipairs(rows) do
      indent = math.max(indent, text.width(row[1]) + 4)
    end
    local shown = {}
    for i, row in ipairs(rows) do
      local lines = text.wrap(row[2]:gsub("`", ""), math.max(width - indent - 1, 20))
      local gap = (" "):rep(indent - 2 - text.width(row[1]))
      shown[i] = "  " .. paint("cyan", row[1]) .. gap .. table.concat(lines, "\n" .. (" "):rep(indent))
    end
    return table.concat(shown, "\n")
  end

  local function section(heading, body) return paint("bold", heading) .. "\n" .. body end

  function page.fields(heading, fields)
    local rows = lists.map(fields, function(field) return { field.name, with_choices(field) } end)
    return section(heading, columns(rows))
  end

  local function wrapped(paragraph) return table.concat(text.wrap(paragraph:gsub("`", ""), width - 1), "\n") end

  function page.index(entries)
    return columns(lists.map(entries, function(entry) return { entry.name, entry.summary } end))
  end

  function page.entry(entry)
    local parts = lists.join({ paint("bold", signature(entry)) }, lists.map(entry.prose, wrapped))
    for _, listed in ipairs(tables_of(entry)) do
      parts[#parts + 1] = page.fields(listed.heading, listed.fields)
    end
    if entry.module and members(entry)[1] then
      parts[#parts + 1] = page.index(members(entry))
    end
    if entry.example then
      parts[#parts + 1] = section("Example", "  " .. entry.example:gsub("\n", "\n  "))
    end
    return table.concat(parts, "\n\n")
  end

  function page.class(class)
    local parts = lists.map(class.prose, wrapped)
    if class.fields[1] then
      parts[#parts + 1] = page.fields("Fields", class.fields)
    end
    local rows = lists.map(class.methods, function(method) return { call_form(method), method.summary } end)
    parts[#parts + 1] = section("Methods", columns(rows))
    parts[#parts + 1] = ('help "%s" gives the options and an example.'):format(class.methods[1].name)
    return table.concat(parts, "\n\n")
  end

  function page.overview()
    local rows = {} -- for each chapter, its title and its names
    for _, entry in ipairs(annotations.entries()) do
      local name = entry.name:match("^lectern%.([%w_]+)$")
      local row = rows[#rows]
      if name and row and row[1] == entry.chapter then
        row[2] = row[2] .. ", " .. name
      elseif name then
        rows[#rows + 1] = { entry.chapter, name }
      end
    end
    return ("%s\n%s\n\n%s"):format(WELCOME, section("In lectern:", columns(rows)), TIPS)
  end

  return page
end

---@param heading string
---@param fields lectern.Field[]
---@return string
local function markdown_table(heading, fields)
  local lines = { ("| %s | Type | Meaning |\n|---|---|---|"):format(heading) }
  for _, field in ipairs(fields) do
    local kind = type_words(field.type):gsub("|", "\\|")
    local prose = field.prose:gsub("|", "\\|")
    lines[#lines + 1] = ("| `%s` | `%s` | %s |"):format(field.name, kind, prose)
  end
  return table.concat(lines, "\n")
end

---@param class lectern.Class
---@return string
local function markdown_class(class)
  local parts = lists.join({ "### " .. public.noun({ __name = class.noun }):gsub("^a", "A") }, class.prose)
  if class.fields[1] then
    parts[#parts + 1] = markdown_table("Fields", class.fields)
  end
  return table.concat(parts, "\n\n")
end

---@param entry lectern.Topic
---@return string
local function markdown_entry(entry)
  local heading = ("%s `%s`"):format(entry.class and "####" or "###", signature(entry))
  local parts = lists.join({ heading }, entry.prose)
  for _, listed in ipairs(tables_of(entry)) do
    parts[#parts + 1] = markdown_table(listed.heading, listed.fields)
  end
  if entry.example then
    parts[#parts + 1] = ("```lua\n%s\n```"):format(entry.example)
  end
  return table.concat(parts, "\n\n")
end

---The reference manual.
---@return string
function render.manual()
  local parts = { "# Lectern reference" }
  local chapter
  for _, entry in ipairs(annotations.entries()) do
    if entry.chapter ~= chapter then
      chapter = entry.chapter
      parts[#parts + 1] = "## " .. chapter
    end
    if entry.class and entry.class.methods[1] == entry then
      parts[#parts + 1] = markdown_class(entry.class)
    end
    parts[#parts + 1] = markdown_entry(entry)
  end
  return table.concat(parts, "\n\n") .. "\n"
end

return render
