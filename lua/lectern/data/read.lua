-- lectern.read: a table in a file as a dataset.
local Table = require("lectern.data.read.table")
local check = require("lectern.core").check
local encode = require("lectern.data.encode")
local lists = require("lectern.base.lists")

local OPTIONS = lists.join(encode.OPTIONS, Table.OPTIONS)

---@param path string
---@param options? lectern.ReadOptions
---@return lectern.Dataset
return function(path, options)
  options = check.options(options or {}, "read", OPTIONS)
  local file = Table.read(path, options, "read")
  local data, notes = encode.dataset(file, options, "read")
  file:tell(notes)
  return data
end
