-- Weka's ARFF files: a line for each attribute, and then rows with commas.
local check = require("lectern.core").check

---The layout of a text in that format, if it begins so.
---@param source string
---@param name string the file's
---@return lectern.Layout?
return function(source, name)
  local names, nominal, line, has_relation = {}, {}, 0, false
  for words, after in source:gmatch("[ \t]*([^\r\n]*)\r?\n?()") do
    line = line + 1
    local keyword, rest = words:match("^@(%a+)%s*(.*)")
    keyword = keyword and keyword:lower()
    if keyword == "relation" then
      has_relation = true
    elseif has_relation and keyword == "attribute" then
      local _, heading, kind = rest:match("^(['\"])(.-)%1%s*(.*)")
      if not heading then
        heading, kind = rest:match("^([^%s{]*)%s*(.*)")
      end
      table.insert(names, heading)
      nominal[#names] = kind:find("^{") ~= nil
    elseif names[1] and keyword == "data" then
      if source:find("^%s*{", after) then
        check.fail(name .. " is a sparse ARFF file; save it as CSV")
      end
      return {
        delimiter = ",",
        mark = ".",
        start = after,
        line = line + 1,
        width = #names,
        min_width = #names,
        single_quotes = not source:find('[,\n] *"', after - 1),
        names = names,
        nominal = nominal,
        notes = {},
      }
    elseif words:find("^[^%%]") then
      return nil
    end
  end
  return nil
end
