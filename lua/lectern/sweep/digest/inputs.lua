-- What a cell read while it ran. Its result may be used again only while each of those is as it was.
--
-- An input's id is its kind and its name, with a zero byte between. Some names have further parts.
local Walk = require("lectern.sweep.digest.walk")
local bytecode = require("lectern.sweep.digest.bytecode")
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local paths = require("lectern.sweep.digest.paths")
local results = require("lectern.sweep.store.results")
local text = require("lectern.base.text")
local traceback = require("lectern.base.traceback")
local values = require("lectern.sweep.values")

local inputs = {}

---Each input's digest by its id. It is false for a value of the script's own, which only the process that
---runs the sweep can see as it was before the cell.
---@alias lectern.Inputs table<string, string|false>

local UNKNOWN = "unknown" -- the digest that matches nothing

---A file of code counts by what it does, so its comments may change.
---@param path string
---@return string
local function of_code(path)
  local chunk = core.file_kind(path) == "file" and loadfile(path)
  return chunk and core.digest(bytecode.read(chunk).code) or paths.of_file(path)
end

---@class lectern.InputKind
---@field words string a format for its name, in a message
---@field digest fun(library: table, name: string, ...: string): string

---@type table<string, lectern.InputKind>
local KINDS = {
  file = { words = "%s", digest = function(_, path) return paths.of_file(path) end },
  code = { words = "%s", digest = function(_, path) return of_code(path) end },
  variable = {
    words = "the environment variable %s",
    digest = function(_, name) return core.digest(values.pack(os.getenv(name))) end,
  },
  global = {
    words = "%s",
    digest = function(library, name) return core.digest(Walk.new(library):visit_global(name)) end,
  },
  floats = { words = "%s", digest = function() return "whole" end }, -- see inputs.whole_floats
  search = {
    words = "the place of %s",
    digest = function(_, name, path) return package.searchpath(name, path) or "absent" end,
  },
  module = {
    words = "the module %s",
    digest = function(library, name, path)
      local loaded = package.loaded[name] or package.preload[name]
      if loaded then
        return core.digest(Walk.new(library):visit(loaded))
      end
      local file = package.searchpath(name, path or package.path)
      return file and of_code(file) or paths.of_file(package.searchpath(name, package.cpath) or "")
    end,
  },
  results = {
    words = "the results in %s",
    digest = function(_, path, options)
      local choice = require("dkjson").decode(options) --[[@as table]]
      return core.digest(values.pack((results.read(path, choice))))
    end,
  },
}

---@param id string
---@return lectern.InputKind kind
---@return string ... the parts of the name
local function split(id)
  local parts = {}
  for part in (id .. "\0"):gmatch("([^\0]*)\0") do
    table.insert(parts, part)
  end
  return KINDS[parts[1]], table.unpack(parts, 2)
end

---The digest of an input as it is now.
---@param library table
---@param id string
---@return string
function inputs.digest(library, id)
  local succeeded, digest = pcall(split(id).digest, library, select(2, split(id)))
  if not succeeded and traceback.is_interrupt(digest) then
    error(digest, 0)
  end
  return succeeded and digest or UNKNOWN
end

---What is recorded for a file that a cell read and then wrote. Each of the two digests matches it.
---@param before string
---@param after string
---@return string
function inputs.either(before, after) return before == after and after or before .. "\0" .. after end

---@param recorded string
---@param digest string
---@return boolean
local function matches(recorded, digest)
  return digest ~= UNKNOWN and ("\0" .. recorded .. "\0"):find("\0" .. digest .. "\0", 1, true) ~= nil
end

---@param ids table<string, boolean>
---@return string words that name those inputs
function inputs.describe(ids)
  local names = {}
  for id in pairs(ids) do
    local kind, name = split(id)
    names[kind.words:format(name)] = true
  end
  return text.list(lists.keys(names), 5)
end

---@param found lectern.Inputs
---@return string? bytes none if there are no inputs
function inputs.pack(found) return next(found) and values.pack(found) end

---@param bytes? string
---@return lectern.Inputs
function inputs.unpack(bytes) return bytes and values.unpack(bytes, 1, 1)[1] or {} end

---What Grid:whole_floats gave for the cell that had these inputs. Only the grid can say if that has changed.
---@param bytes? string
---@return string
function inputs.whole_floats(bytes)
  if not bytes then
    return ""
  end
  for id in pairs(inputs.unpack(bytes)) do
    if id:find("^floats\0") then
      return id:sub(#"floats\0" + 1)
    end
  end
  return ""
end

---@class lectern.Present the inputs as they are now. Many cells share them, so each is looked at once.
---@field private library table
---@field private digests table<string, string>
---@field private changes table<string, string[]> by packed inputs
local Present = {}
Present.__index = Present

---@param library table
---@return lectern.Present
function inputs.present(library)
  return setmetatable({ library = library, digests = {}, changes = {} }, Present)
end

---@private
---@param id string
---@return string
function Present:digest(id)
  self.digests[id] = self.digests[id] or inputs.digest(self.library, id)
  return self.digests[id]
end

---Fills in the digests that a cell has left open.
---@param bytes? string
---@return string?
function Present:complete(bytes)
  local found = inputs.unpack(bytes)
  for id, digest in pairs(found) do
    found[id] = digest or self:digest(id)
  end
  return inputs.pack(found)
end

---@param bytes? string a stored cell's inputs
---@return string[] ids of those that have changed
function Present:changed(bytes)
  local key = bytes or ""
  if not self.changes[key] then
    local found = inputs.unpack(bytes)
    self.changes[key] = lists.filter(
      lists.keys(found),
      function(id) return not matches(tostring(found[id]), self:digest(id)) end
    )
  end
  return self.changes[key]
end

return inputs
