-- The scripts that come with the program.
local core = require("lectern.core")
local host = require("lectern.host")
local lists = require("lectern.lists")

local protocols = {}

---@return string[]
function protocols.names()
  local names = {}
  for _, file in ipairs(core.list_folder(host.examples) or {}) do
    names[#names + 1] = file:match("^(.*)%.lua$")
  end
  table.sort(names)
  return names
end

---@param name string
---@return string? path
function protocols.find(name)
  if not lists.positions(protocols.names())[name] then
    return nil
  end
  return core.real_path(("%s/%s.lua"):format(host.examples, name))
end

---Each name with the first line of its script.
---@return string
function protocols.listing()
  return table.concat(lists.map(protocols.names(), function(name)
    local file <close> = assert(io.open(protocols.find(name) --[[@as string]]))
    return ("%-20s %s\n"):format(name, file:read("l"):match("^%-%- (.*)") or "")
  end))
end

---Copies a script to the current folder.
---@param name string
---@return string file
function protocols.copy(name)
  local copy = core.check.choice(name, "the protocol", protocols.names()) .. ".lua"
  if core.real_path(copy) then
    error(copy .. " is already here; move it away first", 0)
  end
  local file <close> = assert(io.open(protocols.find(name) --[[@as string]]))
  core.write_file(copy, file:read("a"))
  return copy
end

return protocols
