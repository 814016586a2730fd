-- The digest of a value and of all that it can reach. On the way it lists the parts that a user knows
-- by name, to say later what changed.
local bytecode = require("lectern.sweep.digest.bytecode")
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local paths = require("lectern.sweep.digest.paths")
local public = require("lectern.base.public")
local settings = require("lectern.base.settings")
local state = require("lectern.base.state")
local text = require("lectern.base.text")
local values = require("lectern.sweep.values")

local MAX_PARTS, MAX_NAMED_FIELDS = 2000, 64
local MAX_DEPTH, MAX_NESTED_PAIRS = 10000, 50000
local PRIMITIVE = { ["nil"] = true, boolean = true, number = true, string = true }
local STANDARD = { "coroutine", "debug", "io", "math", "os", "package", "string", "table", "utf8" }
local BASIC_FUNCTIONS =
  [[assert collectgarbage dofile error getmetatable ipairs load loadfile next pairs pcall print
  rawequal rawget rawlen rawset require select setmetatable tonumber tostring type warn xpcall]]
local USES_DEFAULT_INPUT = { [io.input] = true, [io.lines] = true, [io.read] = true }

---The flags that say where a sweep is computed, and have no part in its results.
local PLACEMENT = lists.positions { "workers", "shard", "slurm", "sbatch" }

---@class lectern.Walk
---@field parts table<string, string> by name: a short value, or # and a digest
---@field private library table the public names
---@field private known table<any, string> the libraries' own tables and functions, by name
---@field private seen table<any, integer>
---@field private count integer of those seen
---@field private effort { parts: integer, depth: integer, pairs: integer }
local Walk = {}
Walk.__index = Walk

---A function is known by all its names together, as one of them may be the script's and stand for another
---function next time.
---@param known table<any, string>
---@param prefix string
---@param functions table
local function name_c_functions(known, prefix, functions)
  for _, name in ipairs(lists.keys(functions)) do
    local value = rawget(functions, name)
    if type(value) == "function" and debug.getinfo(value, "S").what == "C" then
      known[value] = (known[value] or "") .. prefix .. tostring(name)
    end
  end
end

---The tables and functions of Lua and of Lectern, which a walk names and does not enter.
---@param library table
---@return table<any, string>
local function known_values(library)
  local known = lists.merge(public.deferred, { [package] = "package", [package.loaded] = "package.loaded" })
  for name, module in pairs(package.loaded) do
    if type(module) == "table" and tostring(name):find("^lectern%f[.\0]") then
      known[module] = name
    end
  end
  for _, value in next, library do
    known[value] = nil -- a module that is public, such as lectern.functions, is the user's to change
  end
  for name in BASIC_FUNCTIONS:gmatch("%a+") do
    name_c_functions(known, "_G.", { [name] = rawget(_G, name) })
  end
  for _, name in ipairs(STANDARD) do
    name_c_functions(known, name .. ".", package.loaded[name] or {})
  end
  name_c_functions(known, "core.", core)
  for _, name in ipairs(lists.keys(public.classes)) do
    known[public.classes[name]] = "the class " .. name
    name_c_functions(known, name .. ":", public.classes[name].methods)
  end
  return known
end

---@param library table
---@param twin? lectern.Walk one just made, which knows the libraries already
---@return lectern.Walk
function Walk.new(library, twin)
  local known = twin and twin.known or known_values(library)
  local effort = { parts = 0, depth = 0, pairs = 0 }
  return setmetatable(
    { library = library, known = known, seen = {}, count = 0, parts = {}, effort = effort },
    Walk
  )
end

---@param what string
local function refuse(what)
  core.check.fail(("sweep: a store cannot tell whether %s has changed; make it inside run"):format(what))
end

---@param value nil|boolean|number|string
---@return string
local function encode_primitive(value)
  if value ~= value then
    return "NaN" -- whatever its bits
  end
  return values.pack(value)
end

---A field of a table. If that is a standard function from before Lectern was loaded, it is replaced for
---good by the one that a cell can observe.
---@param holder table
---@param key any
---@return any
local function field_of(holder, key)
  local value = rawget(holder, key)
  if type(value) == "function" and core.replacements[value] then
    value = core.replacements[value]
    rawset(holder, key, value)
  end
  return value
end

---The script's name and arguments, which are the same wherever it runs.
---@param words table
---@return string[]
local function own_arguments(words)
  local own, at = { words[0] }, 1
  while words[at] do
    local flag, sign = tostring(words[at]):match("^%-%-(%a+)(=?)")
    if not (PLACEMENT[flag] and settings[flag]) then
      table.insert(own, words[at])
    elseif sign == "" then
      at = at + 1 -- its value
    end
    at = at + 1
  end
  return own
end

---@private
---@param path? string
---@param summary string
function Walk:note(path, summary)
  if path and not self.parts[path] and self.effort.parts < MAX_PARTS then
    self.parts[path] = summary
    self.effort.parts = self.effort.parts + 1
  end
end

---Keys that are objects have no order, so each such pair is walked as if it came first.
---@private
---@param holder table
---@param keys any[]
---@return string
function Walk:visit_unordered(holder, keys)
  local pieces = lists.map(keys, function(key)
    if getmetatable(self.seen) then
      self.effort.pairs = self.effort.pairs + 1
    end
    if self.effort.pairs > MAX_NESTED_PAIRS then
      refuse("so large a web of tables that are keys of one another")
    end
    local aside = setmetatable({ seen = setmetatable({}, { __index = self.seen }) }, { __index = self })
    return aside:visit(key) .. aside:visit(field_of(holder, key))
  end)
  return table.concat(lists.sorted(pieces))
end

---@param holder table
---@param path? string
---@param skipped? table<any, boolean> keys
---@return string
function Walk:visit_fields(holder, path, skipped)
  local pieces, length = {}, 0
  while rawget(holder, length + 1) ~= nil do
    length = length + 1
    local element = rawget(holder, length)
    pieces[length] = type(element) == "number" and encode_primitive(element)
      or self:visit(field_of(holder, length))
  end
  local keys, object_keys = {}, {}
  for key in next, holder do
    local in_list = math.type(key) == "integer" and key >= 1 and key <= length
    if not in_list and not (skipped and skipped[key]) then
      table.insert(PRIMITIVE[type(key)] and keys or object_keys, key)
    end
  end
  if #keys > MAX_NAMED_FIELDS then
    path = nil
  end
  for _, key in ipairs(lists.sorted(keys)) do
    local digest = self:visit(field_of(holder, key), path and ("%s.%s"):format(path, key))
    table.insert(pieces, "k" .. encode_primitive(key) .. digest)
  end
  return table.concat(pieces)
    .. self:visit_unordered(holder, object_keys)
    .. self:visit(debug.getmetatable(holder))
end

---What a chain of fields leads to, as far as it runs through plain tables.
---@private
---@param reached any
---@param chain lectern.Chain
---@param words (string|integer)[] gains the fields that are followed
---@return any
function Walk:follow(reached, chain, words)
  for _, field in ipairs(chain) do
    local is_open = reached == self.library or reached == package or reached == package.loaded
    if type(reached) ~= "table" or (self.known[reached] and not is_open) then
      break
    end
    local found, meta = field_of(reached, field), debug.getmetatable(reached)
    if found == nil and meta and reached ~= _G then
      break
    elseif found == nil and meta and type(meta.__index) == "table" then
      found = meta.__index[field]
    elseif found == nil and meta then
      found = meta.__index
    end
    reached = found
    table.insert(words, field)
  end
  return reached
end

---@param name string
---@return string
function Walk:visit_global(name) return self:visit(self:follow(_G, { name }, {})) end

---@private
---@param value function
---@param path? string
---@return string
function Walk:visit_function(value, path)
  local info = debug.getinfo(value, "Su")
  local prototype = info.what ~= "C" and bytecode.read(value)
  local pieces = { prototype and core.digest(prototype.code) or "C" }
  if not prototype or core.check.is_library(info.source) then
    path = nil -- what those capture has no names that a user knows
  end
  self:note(path, "#" .. pieces[1]) -- what it captures is listed under other names
  for index = 1, info.nups do
    local name, captured = debug.getupvalue(value, index)
    if type(captured) == "function" and core.replacements[captured] then
      captured = core.replacements[captured]
      debug.setupvalue(value, index, captured)
    end
    local chains = { {} }
    if prototype then
      chains = prototype.uses[index - 1] or {}
    end
    for _, chain in ipairs(chains) do
      local words = name == "_ENV" and {} or { name }
      local reached = self:follow(captured, chain, words)
      local is_named = path and chain[1] ~= bytecode.ASSIGNMENT
      table.insert(pieces, self:visit(reached, is_named and table.concat(words, ".") or nil))
    end
  end
  return table.concat(pieces)
end

---@private
---@param value any a userdata
---@return string
function Walk:visit_object(value)
  local class = debug.getmetatable(value) or {}
  local name = tostring(rawget(class, "__name"))
  local path, position = core.input_file_of(value)
  if path then
    return name .. paths.of_file(path) .. position
  elseif class == core.classes.array then
    return ("%s %s %s"):format(name, table.concat({ value:shape() }, " "), core.digest(value))
  elseif class == core.classes[name] then
    local description = state.description_of(value)
    local unsaved = description and description.unsaved and description.unsaved(value)
    return name .. self:visit((state.of(value))) .. self:visit(unsaved)
  end
  return name
end

---@private
---@param value any
---@param path? string
---@return string
function Walk:visit_inside(value, path)
  if type(value) == "function" then
    return self:visit_function(value, path)
  elseif type(value) == "userdata" then
    return self:visit_object(value)
  elseif rawequal(value, rawget(_G, "arg")) then
    return self:visit_fields(own_arguments(value))
  elseif rawequal(value, _G) then
    return self:visit_fields(value, path, { _ = true }) -- the prompt's last value
  end
  return self:visit_fields(value, path)
end

---@param value nil|boolean|number|string
---@return string
local function summary_of(value)
  if type(value) == "string" and (#value > 40 or not utf8.len(value)) then
    return "#" .. core.digest(value)
  elseif math.type(value) == "float" and value % 1 == 0 then
    return tostring(value)
  end
  return text.literal(value)
end

---@param value any
---@param path? string how the user knows it, if it is to be listed
---@return string
function Walk:visit(value, path)
  if PRIMITIVE[type(value)] then
    self:note(path, path and summary_of(value) or "")
    return encode_primitive(value)
  elseif USES_DEFAULT_INPUT[value] then
    return ("<%s>"):format(self.known[value]) .. self:visit_object(io.input())
  elseif self.known[value] or self.seen[value] then
    return ("<%s>"):format(self.known[value] or self.seen[value])
  elseif type(value) == "thread" then
    refuse("a coroutine")
  elseif self.effort.depth > MAX_DEPTH then
    refuse(("data that is over %d tables deep"):format(MAX_DEPTH))
  end
  self.count = self.count + 1
  self.seen[value] = self.count
  self.effort.depth = self.effort.depth + 1
  local digest = core.digest(type(value) .. self:visit_inside(value, path))
  self.effort.depth = self.effort.depth - 1
  self:note(path, "#" .. digest)
  return digest
end

return Walk
