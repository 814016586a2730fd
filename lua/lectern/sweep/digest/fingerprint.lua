-- A digest of all that a sweep's results depend on, and a list of its parts, to say what changed.
local bytecode = require("lectern.sweep.digest.bytecode")
local core = require("lectern.core")
local files = require("lectern.base.files")
local json = require("dkjson")
local lists = require("lectern.base.lists")
local mentions = require("lectern.sweep.digest.mentions")
local public = require("lectern.base.public")
local state = require("lectern.base.state")
local text = require("lectern.base.text")
local values = require("lectern.sweep.values")

local fingerprint = {}

local MOST_PARTS, MOST_NAMED_FIELDS = 2000, 64
local MOST_DEPTH, MOST_NESTED_PAIRS = 10000, 50000
local PRIMITIVE = { ["nil"] = true, boolean = true, number = true, string = true }

---@class lectern.Walk
---@field known table<any, string> the libraries' own tables and functions, by name
---@field library table the public names
---@field seen table<any, integer>
---@field count integer of those seen
---@field parts table<string, string>
---@field part_count integer
---@field mentions lectern.Mentions
---@field effort { depth: integer, pairs: integer }

local STANDARD = { "_G", "coroutine", "debug", "io", "math", "os", "package", "string", "table", "utf8" }

---@param library table
---@return table<any, string>
local function known_values(library)
  local known = { [package] = "package" }
  for _, name in ipairs(lists.keys(package.loaded)) do
    local module = package.loaded[name]
    if tostring(name):find("^lectern%f[.\0]") then
      known[module] = name
    end
  end
  for name, class in pairs(public.classes) do
    known[class] = "the class " .. name
  end
  for _, name in ipairs(lists.join(STANDARD, { "lectern" })) do
    local module = name == "lectern" and library or package.loaded[name] or {}
    for _, field in ipairs(lists.keys(module)) do
      local value = rawget(module, field)
      if type(value) == "function" and debug.getinfo(value, "S").what == "C" and not known[value] then
        known[value] = name == "_G" and field or ("%s.%s"):format(name, field)
      end
    end
  end
  return known
end

---@param walk lectern.Walk
---@param path? string
---@param summary string
local function note(walk, path, summary)
  if path and not walk.parts[path] and walk.part_count < MOST_PARTS then
    walk.parts[path], walk.part_count = summary, walk.part_count + 1
  end
end

---@param value any
---@return string
local function encode_primitive(value)
  if value ~= value then
    return "NaN" -- whatever its bits
  end
  return values.pack(value)
end

---@param what string
local function refuse(what)
  core.check.fail(("sweep: a store cannot tell whether %s has changed; make it inside run"):format(what))
end

local visit

---@param walk lectern.Walk
---@param value table
---@param path? string
---@return string
local function visit_table(walk, value, path)
  local length, keys, others, pieces = rawlen(value), {}, {}, {}
  while length > 0 and rawget(value, length) == nil do
    length = length - 1
  end
  for i = 1, length do
    local element = rawget(value, i)
    if element == nil then -- a border may lie on either side of a gap
      length = i - 1
      break
    end
    pieces[i] = type(element) == "number" and encode_primitive(element) or visit(walk, element, nil)
  end
  for key in next, value do
    if
      not (math.type(key) == "integer" and key >= 1 and key <= length)
      and not (value == _G and (key == "arg" or key == "_"))
    then
      table.insert(PRIMITIVE[type(key)] and keys or others, key)
    end
  end
  for _, key in ipairs(lists.sorted(keys)) do
    local name = path and #keys <= MOST_NAMED_FIELDS and ("%s.%s"):format(path, key) or nil
    local follows = key == length + 1
    length = follows and key or length
    pieces[#pieces + 1] = (follows and "" or "k" .. encode_primitive(key))
      .. visit(walk, rawget(value, key), name)
  end
  -- Keys that are objects have no order, so each pair is walked as if it came first.
  others = lists.map(others, function(key)
    walk.effort.pairs = walk.effort.pairs + (getmetatable(walk.seen) and 1 or 0)
    if walk.effort.pairs > MOST_NESTED_PAIRS then
      refuse("so large a web of tables that are keys of one another")
    end
    local aside = lists.merge(walk, { seen = setmetatable({}, { __index = walk.seen }) })
    return visit(aside, key, nil) .. visit(aside, rawget(value, key), nil)
  end)
  return table.concat(pieces)
    .. table.concat(lists.sorted(others))
    .. visit(walk, debug.getmetatable(value), nil)
end

---@param path string
---@return string
local function file_digest(path) return core.digest(files.read(path) or "\0absent") end

---What a chain of fields leads to, as far as it runs through plain tables.
---@param walk lectern.Walk
---@param reached any
---@param chain string[]
---@param words string[] gains the fields that are followed
---@return any
local function follow(walk, reached, chain, words)
  for _, field in ipairs(chain) do
    if type(reached) ~= "table" or walk.known[reached] and reached ~= walk.library then
      break
    end
    local found, meta = rawget(reached, field), debug.getmetatable(reached)
    if found == nil and meta and reached ~= _G then
      break
    elseif found == nil and meta and type(meta.__index) == "table" then
      found = meta.__index[field]
    end
    reached, words[#words + 1] = found, field
  end
  return reached
end

---@param walk lectern.Walk
---@param value function
---@param path? string
---@return string
local function visit_function(walk, value, path)
  local info = debug.getinfo(value, "Su")
  local prototype = info.what ~= "C" and bytecode.read(value)
  local pieces = { prototype and core.digest(prototype.code) or "C" }
  local users = prototype and not core.check.is_library(info.source)
  note(walk, users and path or nil, "#" .. pieces[1]) -- what it captures is listed under other names
  for index = 1, info.nups do
    local name, captured = debug.getupvalue(value, index)
    for _, chain in ipairs(prototype and (prototype.uses[index - 1] or {}) or { {} }) do
      local words = { name ~= "_ENV" and name or nil }
      local reached = follow(walk, captured, chain, words)
      if users and walk.known[reached] then
        walk.mentions.loaders[walk.known[reached]] = true
      end
      pieces[#pieces + 1] =
        visit(walk, reached, users and path and chain[1] ~= "\0" and table.concat(words, ".") or nil)
    end
  end
  for _, constant in ipairs(users and prototype and prototype.strings or {}) do
    mentions.add(walk.mentions, constant)
  end
  return table.concat(pieces)
end

---@param walk lectern.Walk
---@param value userdata
---@return string
local function visit_object(walk, value)
  local class = debug.getmetatable(value) or {}
  local name = tostring(rawget(class, "__name"))
  if class == core.classes.array then
    return ("%s %s %s"):format(
      name,
      table.concat({
        (value --[[@as lectern.Array]]):shape(),
      }, " "),
      core.digest(value)
    )
  elseif class == core.classes[name] then
    return name .. visit(walk, (state.of(value)), nil)
  end
  return name
end

---@param walk lectern.Walk
---@param value any
---@param path? string how the user knows it, if it is to be listed
---@return string
function visit(walk, value, path)
  local kind = type(value)
  if PRIMITIVE[kind] then
    mentions.add(walk.mentions, value)
    local short = kind ~= "string" or #value <= 40 and utf8.len(value)
    note(
      walk,
      path,
      short and (math.type(value) == "float" and value % 1 == 0 and tostring(value) or text.literal(value))
        or "#" .. core.digest(value)
    )
    return encode_primitive(value)
  elseif walk.known[value] or walk.seen[value] then
    return ("<%s>"):format(walk.known[value] or walk.seen[value])
  end
  if kind == "thread" or walk.effort.depth > MOST_DEPTH then
    refuse(kind == "thread" and "a coroutine" or ("data that is over %d tables deep"):format(MOST_DEPTH))
  end
  walk.count, walk.effort.depth = walk.count + 1, walk.effort.depth + 1

  walk.seen[value] = walk.count
  local inner = kind == "table" and visit_table or kind == "function" and visit_function or visit_object
  local digest = core.digest(kind .. inner(walk, value, path))
  walk.effort.depth = walk.effort.depth - 1
  note(walk, path, "#" .. digest)

  return digest
end

---@class lectern.Fingerprint
---@field digest string
---@field parts table<string, string> by name: a short value, or # and a digest

---@param sweep lectern.Sweep
---@param depends any[] files and other values that the user declares
---@return lectern.Fingerprint
function fingerprint.of(sweep, depends)
  local walk = {
    library = sweep.library,
    known = known_values(sweep.library),
    seen = {},
    count = 0,
    parts = {},
    part_count = 0,
  }
  walk.mentions, walk.effort = mentions.new(), { depth = 0, pairs = 0 }

  local pieces = {
    visit(walk, core.version, "the version of Lectern"),
    visit(walk, table.concat(sweep.grid.names, ", "), "the names in the grid"),
    visit(walk, core.digest(values.pack((state.of(sweep.stream)))) .. "\255", "the seed"),
    visit(walk, sweep.run, "run"),
  }
  for i, dependency in ipairs(depends) do
    if type(dependency) == "string" and not core.real_path(dependency) then
      core.check.fail(
        ("sweep: depends lists %s, which is no file; put other text in braces of its own"):format(
          text.literal(dependency)
        )
      )
    end
    local is_file = type(dependency) == "string"
    pieces[#pieces + 1] = visit(
      walk,
      is_file and file_digest(dependency) .. "\255" or dependency,
      is_file and dependency or ("depends[%d]"):format(i)
    )
  end
  -- The library calls the user's own test functions by name, where no walk could follow.
  for _, family in ipairs(require("lectern.data.test_families")) do
    local own = type(family.value) ~= "function"
      or not core.check.is_library(debug.getinfo(family.value, "S").source)
    pieces[#pieces + 1] = own and visit(walk, family, "the family " .. tostring(family.name)) or nil
  end
  mentions.resolve(
    walk.mentions,
    function(name, code, is_binary)
      pieces[#pieces + 1] = visit(walk, is_binary and file_digest(code) or code, name)
    end
  )
  return { digest = core.digest(table.concat(pieces)), parts = walk.parts }
end

---What differs between two lists of parts, in words.
---@param old_parts string as JSON
---@param new_parts string
---@return string
function fingerprint.changes(old_parts, new_parts)
  local old = json.decode(old_parts) --[[@as table<string, string>]] or {}
  local new = json.decode(new_parts) --[[@as table<string, string>]]
  local changed = lists.filter(
    lists.keys(new),
    function(name) return old[name] and old[name] ~= new[name] end
  )
  -- A table has changed if one of its fields has, and the field says more.
  local words = lists.map(
    lists.filter(changed, function(name)
      return #lists.filter(changed, function(other) return other:sub(1, #name + 1) == name .. "." end) == 0
    end),
    function(name)
      local shown = not (old[name]:find("^#") or new[name]:find("^#"))
      return shown and ("%s (from %s to %s)"):format(name, old[name], new[name]) or name
    end
  )
  return words[1] and text.list(words, 5) or "something that run uses"
end

return fingerprint
