-- The digest of a sweep: of all that its cells start from. What they go on to read is in inputs.lua.
local Walk = require("lectern.sweep.digest.walk")
local core = require("lectern.core")
local json = require("dkjson")
local lists = require("lectern.base.lists")
local paths = require("lectern.sweep.digest.paths")
local public = require("lectern.base.public")
local state = require("lectern.base.state")
local text = require("lectern.base.text")
local values = require("lectern.sweep.values")

local check = core.check
local fingerprint = {}

local LIBRARY = debug.getinfo(1, "S").source:match("^@(.*)/sweep/digest/")
local own_digest

---The digest of Lectern's sources, in C and in Lua.
---@return string
local function of_lectern()
  local function is_source(path) return path:find("%.lua$") or core.file_kind(path) == "folder" end
  own_digest = own_digest
    or core.digest(
      core.source_digest .. paths.of_file(LIBRARY .. ".lua") .. paths.of_tree(LIBRARY, is_source)
    )
  return own_digest
end

---Whether a function is one that came with Lua or with Lectern.
---@param value any
---@return boolean
local function is_built_in(value)
  local info = type(value) == "function" and debug.getinfo(value, "S")
  return info and (info.what == "C" or check.is_library(info.source))
end

---What the user has added to the methods of strings and of Lectern's objects, or put in their place. A cell
---reaches those through an object, where no walk of its code can follow.
---@return table<string, any>
local function added_methods()
  local added = {}
  local function add(prefix, functions)
    for name, value in next, functions do
      if not is_built_in(value) and type(value) == "function" then
        added[prefix .. tostring(name)] = value
      end
    end
  end
  add("string.", string)
  add("string.", getmetatable(""))
  for name, class in pairs(public.classes) do
    add(name .. ".", class)
    add(name .. ":", class.methods)
  end
  return added
end

---@param walk lectern.Walk
---@param dependency any
---@param number integer
---@return string
local function of_dependency(walk, dependency, number)
  if type(dependency) ~= "string" then
    return walk:visit(dependency, ("depends[%d]"):format(number))
  elseif not core.file_kind(dependency) then
    local message = "sweep: depends lists %s, which is no file or folder; put other text in braces of its own"
    check.fail(message:format(text.literal(dependency)))
  end
  return walk:visit({ paths.of_tree(dependency) }, dependency)
end

---@param sweep lectern.Sweep
---@param depends any[] files, folders and other values that the user declares
---@return string digest
---@return string parts as JSON
function fingerprint.of(sweep, depends)
  local walk = Walk.new(sweep.library)
  local pieces = {
    walk:visit(core.version, "the version of Lectern"),
    walk:visit({ of_lectern() }, "the code of Lectern"),
    walk:visit(table.concat(sweep.grid.names, ", "), "the names in the grid"),
    walk:visit({ values.pack((state.of(sweep.stream))) }, "the seed"),
    walk:visit(sweep.run, "run"),
    walk:visit(added_methods(), "methods"),
  }
  for number, dependency in ipairs(depends) do
    table.insert(pieces, of_dependency(walk, dependency, number))
  end
  -- On a walk of its own, so that the parts do not depend on which of them `run` has met. Machines
  -- with different kernels may share a sweep.
  local tables = Walk.new(sweep.library, walk)
  table.insert(pieces, tables:visit_fields(sweep.library, "lectern", { kernel = true }))
  local parts = lists.merge(tables.parts, walk.parts)
  return core.digest(table.concat(pieces)), json.encode(parts, { keyorder = lists.keys(parts) }) --[[@as string]]
end

---What differs between two lists of parts, in words.
---@param old_parts string as JSON
---@param new_parts string
---@return string
function fingerprint.changes(old_parts, new_parts)
  local old = json.decode(old_parts) --[[@as table<string, string>]] or {}
  local new = json.decode(new_parts) --[[@as table<string, string>]]
  if old["the code of Lectern"] ~= new["the code of Lectern"] then
    return "the code of Lectern" -- which may change any other part
  end
  local changed = lists.filter(
    lists.keys(new),
    function(name) return old[name] and old[name] ~= new[name] end
  )
  local words = {}
  for _, name in ipairs(changed) do
    -- A table has changed if one of its fields has, and the field says more.
    local fields = lists.filter(changed, function(other) return other:sub(1, #name + 1) == name .. "." end)
    if not fields[1] then
      local is_short = not (old[name]:find("^#") or new[name]:find("^#"))
      local shown = name:gsub("%._columns%.", ".") -- a frame's column, as the user knows it
      table.insert(words, is_short and ("%s (from %s to %s)"):format(shown, old[name], new[name]) or shown)
    end
  end
  return words[1] and text.list(words, 5) or "something that run uses"
end

return fingerprint
