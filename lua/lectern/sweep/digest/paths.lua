-- Digests of what stands at a path.
local core = require("lectern.core")
local lists = require("lectern.base.lists")

local paths = {}

---@param path string
---@return string
function paths.of_file(path)
  local kind = core.file_kind(path)
  if kind ~= "file" then
    return kind or "absent" -- a device or a pipe cannot be read twice
  end
  local file <close> = io.open(path, "rb")
  return file and core.digest(file) or "unreadable"
end

---A file, or a folder with the names and contents of all that is in it.
---@param path string
---@param wanted? fun(path: string): any which files and folders count; by default all
---@param seen? table<string, boolean> the folders so far, as a link may lead back to one
---@return string
function paths.of_tree(path, wanted, seen)
  seen = seen or {}
  local folder = core.file_kind(path) == "folder" and core.real_path(path)
  if not folder or seen[folder] then
    return paths.of_file(path)
  end
  seen[folder] = true
  local pieces = {}
  for _, name in ipairs(lists.sorted(core.list_folder(path) or {})) do
    local inner = path .. "/" .. name
    if not wanted or wanted(inner) then
      table.insert(pieces, name .. "\0" .. paths.of_tree(inner, wanted, seen))
    end
  end
  return core.digest(table.concat(pieces, "\0"))
end

return paths
