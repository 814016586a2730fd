-- The prompt's history, in the XDG state folder. Each entry is appended as it is made, so that two
-- prompts at once lose nothing. A line that continues an entry starts with a tab.
local core = require("lectern.core")
local files = require("lectern.base.files")
local host = require("lectern.host")
local lists = require("lectern.base.lists")

local history = {}

local MAX_ENTRIES = 5000
local last_entry ---@type string?

---@return string? folder
local function folder()
  local state = os.getenv("XDG_STATE_HOME") or ""
  if state:find("^/") then
    return state .. "/lectern"
  end
  local home = os.getenv("HOME") or ""
  if home ~= "" then
    return home .. "/.local/state/lectern"
  end
  return nil
end

---@param entry string
---@return string
local function encode(entry) return entry:gsub("^\t+", ""):gsub("\n", "\n\t") .. "\n" end

---@param path string
---@return string[]
local function read_entries(path)
  local content = files.read(path) or ""
  local entries = {}
  for line in content:gmatch("(.-)\n") do
    if line:find("^\t") and entries[1] then
      entries[#entries] = entries[#entries] .. "\n" .. line:sub(2)
    else
      entries[#entries + 1] = line
    end
  end
  return entries
end

---Gives the latest entries to readline. Once the file has twice as many, it is cut down to those.
function history.load()
  local place = folder()
  if not place then
    return
  end
  local path = place .. "/history"
  local entries = read_entries(path)
  local latest = table.move(entries, math.max(#entries - MAX_ENTRIES + 1, 1), #entries, 1, {})
  for _, entry in ipairs(latest) do
    host.remember(entry)
  end
  last_entry = latest[#latest]
  if #entries > 2 * MAX_ENTRIES then
    pcall(files.write, path, table.concat(lists.map(latest, encode)))
  end
end

---Adds an entry. If the file cannot be written, the entry lasts only as long as this prompt.
---@param entry string
function history.add(entry)
  if entry == last_entry or not entry:find("%S") then
    return
  end
  last_entry = entry
  host.remember(entry)
  local place = folder()
  if not place or not pcall(core.make_folder, place, true) then
    return
  end
  local file = io.open(place .. "/history", "a")
  if file then
    file:write(encode(entry))
    file:close() -- a failure under <close> would fail the program
  end
end

return history
