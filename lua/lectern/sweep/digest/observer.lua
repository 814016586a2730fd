-- Records a cell's inputs as it reads them. src/bind/os/observe.c reports the calls of Lua's own functions.
local bytecode = require("lectern.sweep.digest.bytecode")
local core = require("lectern.core")
local inputs = require("lectern.sweep.digest.inputs")
local reads = require("lectern.base.reads")

---@class lectern.Observer
---@field library table
---@field found lectern.Inputs
---@field written table<string, boolean> files that the cell has made, and so does not depend on
---@field compiled table<string, boolean> the texts and paths whose globals are noted
---@field required table<string, boolean> the modules that are noted
---@field has_run_program? boolean
---@field module_path string package.path before the cell
local Observer = {}
Observer.__index = Observer

---Whether something says only where or when a cell runs.
---@param kind string
---@param name string
---@return any
local function is_circumstance(kind, name)
  if kind == "variable" then
    return name:find("^SLURM")
  end
  return kind == "file" and (name:find("^/proc/") or name:find("^/sys/"))
end

---@param kind string
---@param name string
---@param is_value? boolean whether it is one of the script's own values
function Observer:note(kind, name, is_value)
  local id = kind .. "\0" .. name
  local is_own = (kind == "file" or kind == "code") and self.written[name]
  if self.found[id] == nil and not is_own and not is_circumstance(kind, name) then
    self.found[id] = not is_value and inputs.digest(self.library, id)
  end
end

---Code that the cell loads can read the script's globals.
---@param source string the code, or its path
---@param compile fun(source: string): function?
function Observer:note_globals(source, compile)
  local chunk = not self.compiled[source] and compile(source)
  self.compiled[source] = true
  if not chunk then
    return
  end
  for _, chain in ipairs(bytecode.read(chunk).uses[0] or {}) do
    if chain[1] ~= bytecode.ASSIGNMENT then
      self:note("global", type(chain[1]) == "string" and tostring(chain[1]) or "_G", true)
    end
  end
end

---@param path string
function Observer:note_code(path)
  self:note("code", path)
  if core.file_kind(path) == "file" then
    self:note_globals(path, loadfile)
  end
end

---@param name string
function Observer:note_module(name)
  local has_own_path = package.path ~= self.module_path
  local full_name = has_own_path and name .. "\0" .. package.path or name
  if name:find("^lectern%f[.\0]") or self.required[name] then
    return
  end
  self.required[name] = true
  if package.loaded[name] or package.preload[name] then
    return self:note("module", name, true)
  end
  self:note("module", full_name)
  local path = package.searchpath(name, package.path)
  if path then
    self:note_globals(path, loadfile)
  end
end

---What a call of each function means, given its first two arguments.
---@type table<string, fun(self: lectern.Observer, first: string, second: any)>
local CALLS = {
  open = function(self, path, mode)
    mode = tostring(mode or "r")
    if mode:find("^r") then
      self:note("file", path)
    end
    if mode:find("^w") or mode:find("^r%+") then
      self.written[path] = true
    end
  end,
  read_appended = function(self, descriptor_path)
    local path = core.real_path(descriptor_path)
    if path then
      self:note("file", path)
      self.written[path] = true
    end
  end,
  lines = function(self, path) self:note("file", path) end,
  read = function() end, -- a method, called here on something that is no file
  rename = function(self, from, to) -- which also serves to ask whether a file exists
    self:note("file", from)
    if type(to) == "string" and to ~= from then
      self.written[to] = true
    end
  end,
  getenv = function(self, name) self:note("variable", name) end,
  execute = function(self) self.has_run_program = true end,
  dofile = Observer.note_code,
  load = function(self, source) self:note_globals(source, load) end,
  require = Observer.note_module,
  searchpath = function(self, name, path) self:note("search", name .. "\0" .. tostring(path)) end,
}
CALLS.input, CALLS.loadfile, CALLS.seek, CALLS.popen = CALLS.lines, CALLS.dofile, CALLS.read, CALLS.execute

---Starts to record. It takes the place of any earlier observer in this process.
---@param library table
---@return lectern.Observer
function Observer.start(library)
  local self = setmetatable(
    { library = library, found = {}, written = {}, compiled = {}, required = {}, module_path = package.path },
    Observer
  )
  core.observe(function(name, first, second)
    if type(first) == "string" or type(first) == "number" then
      CALLS[name](self, tostring(first), second)
    elseif name == "load" then -- code that comes in pieces cannot be read twice
      self:note("global", "_G", true)
    end
  end)
  reads.listen(function(kind, name)
    if kind == "written" then
      self.written[name] = true
    else
      self:note(kind, name)
    end
  end)
  return self
end

---Takes over the inputs of a cell of a sweep within this cell. Values are looked at anew.
---@param bytes? string
function Observer:inherit(bytes)
  for id, digest in pairs(inputs.unpack(bytes)) do
    local kind, name = id:match("^(%a+)\0(.*)$")
    if kind == "global" or (kind == "module" and package.loaded[name]) then
      digest = false
    end
    if self.found[id] == nil and not self.written[name] and kind ~= "floats" then
      self.found[id] = digest
    end
  end
end

---@return string? bytes
function Observer:finish()
  for id, digest in pairs(self.found) do
    local path = id:match("^file\0(.*)$") or id:match("^code\0(.*)$")
    if path and digest ~= "absent" and not core.file_kind(path) then
      self.found[id] = nil -- scratch that another program made for the cell
    elseif path and self.written[path] then -- a cache or a checkpoint, which may also stay as the cell left it
      self.found[id] = inputs.either(digest --[[@as string]], inputs.digest(self.library, id))
    end
  end
  return inputs.pack(self.found)
end

return Observer
