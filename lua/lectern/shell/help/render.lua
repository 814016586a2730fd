-- The annotations as pages for a terminal, and as a manual in Markdown.
local annotations = require("lectern.shell.help.annotations")
local lists = require("lectern.base.lists")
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

local FAREWELL = [[
help(lectern.sweep), help "sweep" and ?sweep explain a function, and help(net) an object.
Tab completes names and options. _ holds the last value. Ctrl-C stops what is running.]]

---@param kind string
---@return string
local function type_words(kind) return (kind:gsub("lectern%.(%a+)", string.lower):gsub("|", " | ")) end

---"net:error(data, [measure]) → number"
---@param entry lectern.Topic
---@return string
local function signature(entry)
  if entry.module then
    return entry.name
  end
  local parameters = table.concat(
    lists.map(
      entry.parameters,
      function(parameter) return parameter.optional and ("[%s]"):format(parameter.name) or parameter.name end
    ),
    ", "
  )
  local results = table.concat(
    lists.map(
      entry.results,
      function(result) return result.name ~= "" and result.name or type_words(result.type) end
    ),
    ", "
  )
  local call = (parameters == "options" or parameters == "[options]") and " { options }"
    or ("(%s)"):format(parameters)
  return entry.name .. call .. (results ~= "" and " → " .. results or "")
end

---The tables of an entry: each has a heading and rows of fields.
---@param entry lectern.Topic
---@return [string, lectern.Field[]][]
local function tables_of(entry)
  local function explained(field) return field.prose ~= "" end
  return lists.filter({
    { "Arguments", lists.filter(entry.parameters, explained) },
    { "Options", entry.options or {} },
    {
      entry.items and entry.items.summary:sub(1, -2),
      entry.items and not entry.items.noun and entry.items.fields or {},
    },
    { "Results", lists.filter(entry.results, explained) },
    { "Fields", entry.fields },
  }, function(section) return section[2][1] end)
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
    return table.concat(
      lists.map(rows, function(row)
        local lines = text.wrap(row[2]:gsub("`", ""), math.max(width - indent - 1, 20))
        local gap = (" "):rep(indent - 2 - text.width(row[1]))
        return "  " .. paint("cyan", row[1]) .. gap .. table.concat(lines, "\n" .. (" "):rep(indent))
      end),
      "\n"
    )
  end

  local function field_table(heading, fields)
    return paint("bold", heading)
      .. "\n"
      .. columns(lists.map(fields, function(field)
        local choices = field.type:find('^"') and (" One of %s."):format(field.type:gsub("|", ", ")) or ""
        return { field.name, field.prose .. choices }
      end))
  end

  local function prose(block)
    return lists.map(
      block.prose,
      function(paragraph) return table.concat(text.wrap(paragraph:gsub("`", ""), width - 1), "\n") end
    )
  end

  function page.index(entries)
    return columns(lists.map(entries, function(entry) return { entry.name, entry.summary } end))
  end

  function page.entry(entry)
    local parts = lists.join({ paint("bold", signature(entry)) }, prose(entry))
    for _, section in ipairs(tables_of(entry)) do
      parts[#parts + 1] = field_table(table.unpack(section))
    end
    parts[#parts + 1] = entry.module and members(entry)[1] and page.index(members(entry)) or nil
    parts[#parts + 1] = entry.example
      and paint("bold", "Example") .. "\n  " .. entry.example:gsub("\n", "\n  ")
    return table.concat(parts, "\n\n")
  end

  function page.class(class)
    local parts = prose(class)
    parts[#parts + 1] = class.fields[1] and field_table("Fields", class.fields)
    parts[#parts + 1] = paint("bold", "Methods")
      .. "\n"
      .. columns(
        lists.map(
          class.methods,
          function(method) return { (signature(method):gsub(" →.*", "")), method.summary } end
        )
      )
    parts[#parts + 1] = ('help "%s" gives the options and an example.'):format(class.methods[1].name)
    return table.concat(parts, "\n\n")
  end

  function page.overview()
    local chapters, rows = {}, {}
    for _, entry in ipairs(annotations.entries()) do
      local name = entry.name:match("^lectern%.([%w_]+)$")
      if name and not chapters[entry.chapter] then
        chapters[entry.chapter] = { entry.chapter, name }
        rows[#rows + 1] = chapters[entry.chapter]
      elseif name then
        chapters[entry.chapter][2] = chapters[entry.chapter][2] .. ", " .. name
      end
    end
    return ("%s\n%s\n%s\n\n%s"):format(WELCOME, paint("bold", "In lectern:"), columns(rows), FAREWELL)
  end

  return page
end

---@param heading string
---@param fields lectern.Field[]
---@return string
local function markdown_table(heading, fields)
  local lines = { ("| %s | Type | Meaning |\n|---|---|---|"):format(heading) }
  for _, field in ipairs(fields) do
    local kind, prose = type_words(field.type):gsub("|", "\\|"), field.prose:gsub("|", "\\|")
    lines[#lines + 1] = ("| `%s` | `%s` | %s |"):format(field.name, kind, prose)
  end
  return table.concat(lines, "\n")
end

---@return string
function render.manual()
  local parts, chapter = { "# Lectern reference" }, nil
  for _, entry in ipairs(annotations.entries()) do
    parts[#parts + 1], chapter = entry.chapter ~= chapter and "## " .. entry.chapter or nil, entry.chapter
    local class = entry.class and entry.class.methods[1] == entry and entry.class
    if class then
      parts = lists.join(
        parts,
        { "### A " .. class.noun },
        class.prose,
        { class.fields[1] and markdown_table("Fields", class.fields) }
      )
    end
    parts = lists.join(
      parts,
      { ("%s `%s`"):format(entry.class and "####" or "###", signature(entry)) },
      entry.prose
    )
    for _, section in ipairs(tables_of(entry)) do
      parts[#parts + 1] = markdown_table(table.unpack(section))
    end
    parts[#parts + 1] = entry.example and ("```lua\n%s\n```"):format(entry.example)
  end
  return table.concat(parts, "\n\n") .. "\n"
end

return render
