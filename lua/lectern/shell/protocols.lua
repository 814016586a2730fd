-- The scripts that come with the program. Under the stock interpreter there are none.
local core = require("lectern.core")
local files = require("lectern.base.files")
local lists = require("lectern.base.lists")

local in_program, host = pcall(require, "lectern.host")

local protocols = {}

---The scripts' paths by name. examples/lessons/1-one-step.lua goes by lesson-1.
---@return table<string, string>
local function paths()
  if not in_program then
    return {}
  end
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

---What a protocol does, from the first line of its script.
---@param name string
---@return string? summary nil if there is no such protocol
function protocols.summary(name)
  local path = protocols.find(name)
  if not path then
    return nil
  end
  return files.read_input(path):match("^%-%- ([^\n]*)") or ""
end

---A line for each protocol, with its name and summary.
---@return string
function protocols.listing()
  local lines = {}
  for i, name in ipairs(protocols.names()) do
    lines[i] = ("%-20s %s\n"):format(name, protocols.summary(name))
  end
  return table.concat(lines)
end

---Copies a script to the current folder.
---@param name string
---@return string file
function protocols.copy(name)
  local copy = core.check.choice(name, "the protocol", protocols.names()) .. ".lua"
  if core.real_path(copy) then
    error(copy .. " is already here; move it away first", 0)
  end
  files.write(copy, files.read_input(protocols.find(name) --[[@as string]]))
  return copy
end

return protocols
