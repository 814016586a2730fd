-- Frames as CSV, with every digit. src/core/text/writer.c says how a field is written.
local check = require("lectern.core").check
local lists = require("lectern.base.lists")
local outputs = require("lectern.base.outputs")
local public = require("lectern.base.public")

local csv = {}

local to_text = public.on_demand("lectern.base.saved", "to_text")

---@param output lectern.Output
---@param names string[]
function csv.write_header(output, names)
  output:write_csv(lists.map(names, function(name) return { name } end), 1, to_text)
end

---@param self lectern.Frame
---@return lectern.Content
function csv.content(self)
  return function(output)
    csv.write_header(output, self._names)
    output:write_csv(lists.map(self._names, function(name) return self._columns[name] end), #self, to_text)
  end
end

---@param self lectern.Frame
---@param path string
function csv.write(self, path)
  outputs.write(check.string(path, "frame:write: the file name"), "table", csv.content(self), self._names)
end

return csv
