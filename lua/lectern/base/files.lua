-- Reading and writing whole files.
local core = require("lectern.core")

local check = core.check
local files = {}

---The real paths of the tables that this process has read.
---@type table<string, boolean>
local tables_read = {}

---@param path string
---@return string? bytes
---@return string? problem such as "No such file or directory"
function files.read(path)
  local file <close>, problem = io.open(path, "rb")
  local bytes
  if file then
    bytes, problem = file:read("a")
  end
  return bytes, problem and problem:match("[^:]*$"):match("^ ?(.*)")
end

---The whole of a file that the user has named, or of standard input for "-". Fails if it cannot be read.
---@param path string
---@return string
function files.read_input(path)
  local bytes, problem
  if path == "-" then
    bytes, problem = io.stdin:read("a")
  else
    bytes, problem = files.read(path)
  end
  if not bytes then
    check.fail(("cannot read %s: %s"):format(path, problem))
  end
  return bytes --[[@as string]]
end

---@alias lectern.Content string|fun(output: lectern.Output)

---@param destination string|true|nil
---@param content lectern.Content
---@return string?
local function send(destination, content)
  local output <close> = core.open_output(destination)
  if type(content) == "string" then
    output:write(content)
  else
    content(output)
  end
  return output:finish()
end

---Writes a file whole or not at all.
---@param path string
---@param content lectern.Content
function files.write(path, content) send(path, content) end

---The same, but "-" is standard output.
---@param path string
---@param content lectern.Content
function files.write_output(path, content) send(path == "-" or path, content) end

---@param content lectern.Content
---@return string
function files.to_string(content)
  return send(nil, content) --[[@as string]]
end

---Notes that a file holds a user's table, over which nothing may be saved.
---@param path string
function files.protect(path) tables_read[core.real_path(path) or path] = true end

---@param path any
---@param who string
function files.check_may_save(path, who)
  local real_path = core.real_path(check.string(path, who .. ": the file name"))
  if real_path and tables_read[real_path] then
    check.fail(("%s: %s is a table that this script has read; choose another name"):format(who, path))
  end
end

return files
