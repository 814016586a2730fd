-- help(), and the reference manual. Both are read from the annotations in lectern/api.
local annotations = require("lectern.shell.help.annotations")
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local protocols = require("lectern.shell.protocols")
local render = require("lectern.shell.help.render")
local search = require("lectern.shell.help.search")
local terminal = require("lectern.base.terminal")
local text = require("lectern.base.text")

local help = {}

local MAX_WIDTH = 100

---The public name of one of our functions or tables, such as "lectern.sweep" or "net:forward".
---@param lectern lectern the library
---@param value any
---@return string?
function help.name_of(lectern, value)
  if value == nil then
    return nil
  end
  for _, entry in ipairs(annotations.entries()) do
    if rawequal(annotations.value_of(lectern, entry), value) then
      return entry.name
    end
  end
  return nil
end

---A name without "lectern.", and with a dot for a colon.
---@param name string
---@return string
local function normalized(name) return (name:gsub("^lectern%.", ""):gsub(":", ".")) end

---The entries that a user may mean by a name: "lectern.trainer", "trainer", "run" or "trainer.run".
---@param name string
---@return lectern.Topic[]
local function entries_named(name)
  local wanted = normalized(name)
  local exact, by_last_word = {}, {}
  for _, entry in ipairs(annotations.entries()) do
    local own = normalized(entry.name)
    local last_word = own:match("[^.]*$")
    local with_noun = entry.class and entry.class.noun .. "." .. last_word -- "network.forward"
    if wanted == own or wanted == with_noun then
      exact[#exact + 1] = entry
    elseif wanted == last_word then
      by_last_word[#by_last_word + 1] = entry
    end
  end
  return exact[1] and exact or by_last_word
end

---@param name string of a function
---@param of_items? boolean for the fields of what its options hold by position, such as a plot's marks
---@return lectern.Field[]
function help.options_of(name, of_items)
  local entry = entries_named(name)[1]
  if not entry or not of_items then
    return entry and entry.options or {}
  end
  local fields = entry.items and entry.items.fields or {}
  return lists.filter(fields, function(field) return field.name:find("^%a") end)
end

---An entry's options, and those of its arguments that are a choice among words.
---@param entry lectern.Topic
---@return lectern.Field[]
local function settings_of(entry)
  return lists.join(
    entry.options or {},
    lists.filter(entry.parameters, function(field) return field.choices[1] end)
  )
end

---Every short name that help knows.
---@return string[]
function help.topics()
  local topics = lists.keys(annotations.nouns())
  for _, entry in ipairs(annotations.entries()) do
    topics[#topics + 1] = entry.name:match("[^.:]*$")
    for _, field in ipairs(settings_of(entry)) do
      local words = lists.join({ field.name }, field.choices)
      topics = lists.join(topics, lists.filter(words, function(word) return word:find("^%a[%w_-]+$") end))
    end
  end
  return lists.keys(lists.positions(topics))
end

---@param entry lectern.Topic
---@return string
local function further_reading(entry) return ("The manual has more in %s."):format(entry.page) end

---What the functions say of their options that have this name, or that may have this value.
---@param page lectern.Renderer
---@param name string
---@return string[]
local function pages_for_setting(page, name)
  local pages, first = {}, nil
  for _, entry in ipairs(annotations.entries()) do
    local fields = lists.filter(
      settings_of(entry),
      function(field) return field.name == name or lists.positions(field.choices)[name] end
    )
    if fields[1] then
      first = first or entry
      table.insert(pages, page.fields(entry.name, fields))
    end
    for _, variant in ipairs(entry.variants or {}) do
      local own_names = lists.map(variant.fields, function(field) return field.name end)
      local is_meant = lists.positions(variant.names)[name]
        or (not pages[1] and lists.positions(own_names)[name])
      if is_meant then
        first = first or entry
        table.insert(pages, page.fields(variant.heading, variant.fields))
      end
    end
  end
  if first then
    table.insert(
      pages,
      ('help "%s" gives the rest, and an example.\n'):format(first.name) .. further_reading(first)
    )
  end
  return pages
end

---@param page lectern.Renderer
---@param name string
---@return string[]
local function pages_for_unknown_name(page, name)
  local hint = core.check.hint(name, help.topics()):gsub(" %(choose.*", "")
  local heading = ("There is no help on %s%s"):format(text.literal(name), hint ~= "" and hint or ".")
  local mentions = lists.filter(
    annotations.entries(),
    function(entry) return #name > 2 and search.mentions(page.entry(entry), name) end
  )
  if mentions[1] then
    return { heading, "These mention it:\n" .. page.index(mentions) }
  end
  return { heading, "help() lists everything." }
end

---@param page lectern.Renderer
---@param name string
---@return string[]
local function pages_for_name(page, name)
  local entries = entries_named(name)
  local pages = lists.map(entries, page.entry)
  if entries[1] then
    table.insert(pages, further_reading(entries[1]))
  end
  local class = annotations.nouns()[name]
  if class then
    pages[#pages + 1] = page.class(class)
  end
  local summary = protocols.summary(name)
  if summary then
    local template = "The protocol %s: %s.\nIn the shell, lectern %s --help lists its options."
    pages[#pages + 1] = template:format(name, summary, name)
  end
  if not pages[1] then
    pages = pages_for_setting(page, name)
  end
  local ours = not pages[1] and search.our_word(name)
  if ours then
    return lists.join({ ("In Lectern, see %s."):format(ours) }, pages_for_name(page, ours))
  end
  return pages[1] and pages or pages_for_unknown_name(page, name)
end

---@param lectern lectern the library
---@param page lectern.Renderer
---@param value any
---@return string
local function page_for_value(lectern, page, value)
  local name = help.name_of(lectern, value)
  if name then
    return table.concat(pages_for_name(page, name), "\n\n")
  end
  local meta = debug.getmetatable(value)
  local class = meta and annotations.nouns()[rawget(meta, "__name")]
  if class then
    return page.class(class)
  end
  local origin = ""
  local info = type(value) == "function" and debug.getinfo(value, "S")
  if info and info.what == "Lua" then
    origin = (", from %s:%d"):format(info.short_src, info.linedefined)
  end
  return ("This %s%s is not part of Lectern. help() lists what is."):format(type(value), origin)
end

---@param lectern lectern the library
---@param ... any the topic, if there is one; help(nil) is not the same as help()
function help.show(lectern, ...)
  local topic = ...
  local width = math.min(core.terminal_size(terminal.OUTPUT) or 80, MAX_WIDTH)
  local page = render.for_terminal(terminal.painter(terminal.OUTPUT), width)
  if select("#", ...) == 0 or rawequal(topic, lectern) then
    print(page.overview())
  elseif type(topic) == "string" then
    print(table.concat(pages_for_name(page, topic), "\n\n"))
  else
    print(page_for_value(lectern, page, topic))
  end
end

return help
