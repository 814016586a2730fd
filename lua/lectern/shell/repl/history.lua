-- The prompt's history, in the XDG state folder. Each entry is appended as it is made, so that two
-- prompts at once lose nothing. A line that continues an entry starts with a tab.
local core = require("lectern.core")
local host = require("lectern.host")

local history = {}

local KEPT = 5000
local last_entry

---@return string? folder
local function folder()
  local state, home = os.getenv("XDG_STATE_HOME") or "", os.getenv("HOME") or ""
  return state:find("^/") and state .. "/lectern" or home ~= "" and home .. "/.local/state/lectern" or nil
end

---@param entry string
---@return string
local function encode(entry) return entry:gsub("^\t+", ""):gsub("\n", "\n\t") .. "\n" end

function history.load()
  local path = folder() and folder() .. "/history"
  local file <close> = path and io.open(path)
  local entries = {}
  for line in (file and file:read("a") or ""):gmatch("(.-)\n") do
    if line:find("^\t") and entries[1] then
      entries[#entries] = entries[#entries] .. "\n" .. line:sub(2)
    else
      entries[#entries + 1] = line
    end
  end
  local kept = {}
  for i = math.max(#entries - KEPT + 1, 1), #entries do
    host.remember(entries[i])
    kept[#kept + 1] = #entries > 2 * KEPT and encode(entries[i]) or nil
  end
  last_entry = entries[#entries]
  if kept[1] then
    pcall(core.write_file, path, table.concat(kept))
  end
end

---The prompt works on without a history file, where there can be none.
---@param entry string
function history.add(entry)
  if entry == last_entry or not entry:find("%S") then
    return
  end
  last_entry = entry
  host.remember(entry)
  local place = folder()
  local file <close> = place and pcall(core.make_folder, place, true) and io.open(place .. "/history", "a")
    or nil
  if file then
    file:write(encode(entry))
  end
end

return history
