-- How the library tells a sweep's cell what it reads and writes for the user.
local reads = {}

---@type fun(kind: string, name: string)?
local listener

---@param new_listener fun(kind: string, name: string)
function reads.listen(new_listener) listener = new_listener end

---@param kind "file"|"results"|"written"
---@param name string
function reads.note(kind, name)
  if listener then
    listener(kind, name)
  end
end

return reads
