-- help(), and the reference manual. Both are read from the annotations in lectern/api.
local annotations = require("lectern.shell.help.annotations")
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local render = require("lectern.shell.help.render")
local terminal = require("lectern.base.terminal")
local text = require("lectern.base.text")

local help = {}

---The public name of one of our functions or tables, such as "lectern.sweep" or "net:forward".
---@param value any
---@return string?
function help.name_of(value)
  for _, entry in ipairs(value ~= nil and annotations.entries() or {}) do
    if rawequal(annotations.value_of(entry), value) then
      return entry.name
    end
  end
  return nil
end

---The entries that a user may mean by a name: "lectern.trainer", "trainer", "run" or "trainer.run".
---@param name string
---@return lectern.Topic[]
local function entries_named(name)
  local wanted = name:gsub("^lectern%.", ""):gsub(":", ".")
  for _, exact in ipairs { true, false } do
    local found = lists.filter(annotations.entries(), function(entry)
      local own = entry.name:gsub("^lectern%.", ""):gsub(":", ".")
      local spelt_out = entry.class and entry.class.noun .. own:match("%..*")
      return own == wanted or spelt_out == wanted or not exact and own:match("[^.]*$") == wanted
    end)
    if found[1] then
      return found
    end
  end
  return {}
end

---@param name string
---@return lectern.Field[]?
function help.options_of(name)
  local entry = entries_named(name)[1]
  return entry and entry.options
end

---Every short name that help knows.
---@return string[]
function help.topics()
  local topics = lists.keys(annotations.nouns())
  for _, entry in ipairs(annotations.entries()) do
    topics[#topics + 1] = entry.name:match("[^.:]*$")
  end
  return lists.keys(lists.positions(topics))
end

---@param page lectern.Renderer
---@param name string
---@return string[]
local function pages_for_name(page, name)
  local pages = lists.map(entries_named(name), page.entry)
  local class = annotations.nouns()[name]
  pages[#pages + 1] = class and page.class(class)
  local in_program = package.loaded["lectern.shell.cli"] -- stock Lua has no protocols
  local listing = in_program and require("lectern.shell.protocols").listing() or ""
  local protocol = ("\n" .. listing):match("\n" .. name:gsub("%p", "%%%0") .. "  +([^\n]*)")
  pages[#pages + 1] = protocol
    and ("The protocol %s: %s.\nIn the shell, lectern %s --help lists its options."):format(
      name,
      protocol,
      name
    )

  if pages[1] then
    return pages
  end
  local mentions = lists.filter(
    annotations.entries(),
    function(entry) return #name > 2 and page.entry(entry):lower():find(name:lower(), 1, true) end
  )
  local hint = core.check.hint(name, help.topics()):gsub(" %(choose.*", "")
  local heading = ("There is no help on %s%s"):format(text.literal(name), hint ~= "" and hint or ".")
  return {
    heading,
    mentions[1] and "These mention it:\n" .. page.index(mentions) or "help() lists everything.",
  }
end

---@param page lectern.Renderer
---@param value any
---@return string[]
local function pages_for_value(page, value)
  local name, meta = help.name_of(value), debug.getmetatable(value)
  local class = meta and annotations.nouns()[rawget(meta, "__name")]
  if name or class then
    return { name and page.entry(entries_named(name)[1]) or page.class(class) }
  end
  local info = type(value) == "function" and debug.getinfo(value, "S")
  local origin = info and info.what == "Lua" and (", from %s:%d"):format(info.short_src, info.linedefined)
    or ""
  return { ("This %s%s is not part of Lectern. help() lists what is."):format(type(value), origin) }
end

---@param ... any
function help.show(...)
  local topic = ...
  local page = render.for_terminal(
    terminal.painter(terminal.OUTPUT),
    math.min(core.terminal_size(terminal.OUTPUT) or 80, 100)
  )
  local pages
  if select("#", ...) == 0 or rawequal(topic, require("lectern")) then
    pages = { page.overview() }
  else
    pages = type(topic) == "string" and pages_for_name(page, topic) or pages_for_value(page, topic)
  end
  print(table.concat(pages, "\n\n"))
end

help.reference = render.manual

return help
