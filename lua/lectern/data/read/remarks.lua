-- The lines among and under a table's data that are not rows: comments, totals and remarks.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local sample = require("lectern.data.read.sample")
local text = require("lectern.base.text")

local remarks = {}

local FOOTER_BYTES = 2000
local TOTALS = lists.positions { "total", "totals", "grand total", "sum", "summe", "gesamt" }

---Notes a comment among the data that may be a row whose label begins with #.
---@param layout lectern.Layout
---@param source string
function remarks.note_comments(layout, source)
  local at = source:find("\n#", layout.start, true)
  while at do
    local line = source:match("^[^\r\n]*", at + 1)
    local fields = sample.split(line, layout.delimiter)
    local like_row = #fields == layout.width and sample.is_number(fields[#fields])
    if like_row and core.is_comment(line, layout.delimiter) then
      local message = "took %s as a comment; if it is a row, quote its first field"
      table.insert(layout.notes, message:format(text.literal(line)))
      return
    end
    at = source:find("\n#", at + 1, true)
  end
end

---Cuts off the lines that spreadsheets have under a table: a row of totals, and remarks.
---@param layout lectern.Layout
---@param source string
---@return string
function remarks.without_footer(layout, source)
  if layout.min_width == 1 then
    return source -- a remark would look like a row
  end
  local lines = {}
  for start, line in source:gmatch("[\r\n]()([^\r\n]+)", math.max(#source - FOOTER_BYTES, layout.start)) do
    if line:find("[^%s,;]") then
      lines[#lines + 1] = { start = start, text = line }
    end
  end
  local stop = #source
  for i = #lines, 1, -1 do
    local row = sample.row(lines[i], layout.delimiter)
    local first = row.fields[1] or ""
    local is_remark = row.filled == 1 and first:find("^%a.*[ :]")
    -- A label that the data has used before is no total.
    local is_total = TOTALS[first:lower():match("^%s*(.-)[%s:]*$")]
      and source:find(first, layout.start, true) >= row.start
    if is_remark or is_total then
      stop = row.start - 1
      table.insert(layout.notes, "passed over the line under the data that begins " .. text.literal(first))
    elseif not row.comment then
      break
    end
  end
  return stop < #source and source:sub(1, stop) or source
end

return remarks
