-- Reading and writing whole files.
local core = require("lectern.core")
local reads = require("lectern.base.reads")

local check = core.check
local files = {}

---@param path string
---@param max_bytes? integer
---@return string? bytes
---@return string? problem such as "No such file or directory"
function files.read(path, max_bytes)
  local file <close>, problem = io.open(path, "rb")
  local bytes
  if file then
    bytes, problem = file:read(max_bytes or "a")
    if not (bytes or problem) then -- an empty file
      bytes = ""
    end
  end
  return bytes, problem and problem:match("[^:]*$"):match("^ ?(.*)")
end

---The whole of a file that the user has named, or of standard input for "-". Fails if it cannot be read.
---@param path string
---@param max_bytes? integer to read only the start of a file
---@return string
function files.read_input(path, max_bytes)
  local bytes, problem
  if path == "-" then
    bytes, problem = io.stdin:read("a")
  else
    reads.note("file", path)
    bytes, problem = files.read(path, max_bytes)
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
  if type(destination) == "string" then
    reads.note("written", destination)
  end
  if type(content) == "string" then
    output:write(content)
  else
    content(output)
  end
  return output:finish()
end

---Writes a file whole or not at all, over whatever is there. Files that the user names go through outputs.write.
---@param path string
---@param content lectern.Content
function files.write(path, content) send(path, content) end

---Writes to standard output.
---@param content lectern.Content
function files.print(content) send(true, content) end

---@param content lectern.Content
---@return string
function files.to_string(content)
  return send(nil, content) --[[@as string]]
end

return files
