-- The scripts that come with the program.
local core = require("lectern.core")
local host = require("lectern.host")
local lists = require("lectern.base.lists")

local protocols = {}

---The scripts' paths by name. examples/lessons/1-one-step.lua goes by lesson-1.
---@return table<string, string>
local function paths()
  local found = {}
  for _, folder in ipairs { host.examples, host.examples .. "/lessons" } do
    for _, file in ipairs(core.list_folder(folder) or {}) do
      local name = file:gsub("^(%d+)%-.*%.", "lesson-%1."):match("^(.*)%.lua$")
      if name then
        found[name] = core.real_path(folder .. "/" .. file)
      end
    end
  end
  return found
end

---@return string[]
function protocols.names() return lists.keys(paths()) end

---@param name string
---@return string? path
function protocols.find(name) return paths()[name] end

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
