-- The lines among and under a table's data that are not rows: comments, totals and remarks.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local sample = require("lectern.data.read.sample")
local text = require("lectern.base.text")

local remarks = {}

local FOOTER_BYTES = 2000
local MAX_SUMMARIES, MIN_SUMMED, SHORT_TABLE = 6, 5, 2000 -- rows

---The labels of rows that sum up a table. A "sure" one needs no check, a "sum" must lie outside the rows above or
---match them, and a "word" may as well be a name, and so must match.
local LABELS = {}
for kind, labels in pairs {
  sure = "average,avg,mean,mittelwert,std dev,std,stdev,st dev,standard deviation,median",
  sum = "total,totals,grand total,sum,summe,gesamt",
  word = "sd,min,minimum,max,maximum,count",
} do
  for label in labels:gmatch("[^,]+") do
    LABELS[label] = kind
  end
end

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

---The last lines that are neither blank nor comments.
---@param layout lectern.Layout
---@param source string
---@return lectern.SampleRow[]
local function last_rows(layout, source)
  local rows, bytes = {}, FOOTER_BYTES + 200 * layout.width
  for start, line in source:gmatch("[\r\n]()([^\r\n]+)", math.max(#source - bytes, layout.start)) do
    if line:find("[^%s,;]") then
      table.insert(
        rows,
        sample.row({
          start = start --[[@as integer]],
          text = line,
        }, layout.delimiter)
      )
    end
  end
  return sample.without_comments(rows)
end

---@param layout lectern.Layout
---@param row lectern.SampleRow
---@param what string
local function note_passed(layout, row, what)
  local message = "passed over the %s under the data that begins %s"
  table.insert(layout.notes, message:format(what, text.literal(text.shorten(row.text, 24))))
end

---Cuts off the remarks under a table.
---@param layout lectern.Layout
---@param source string
---@return string
function remarks.without_remarks(layout, source)
  local rows = layout.min_width > 1 and last_rows(layout, source) or {} -- else a remark would look like a row
  local stop
  while rows[1] and rows[#rows].filled == 1 and rows[#rows].fields[1]:find("^%a.*[ :]") do
    if #rows[#rows].fields == layout.width and layout.keeps_empty then
      break
    end
    stop = rows[#rows].start - 1
    note_passed(layout, table.remove(rows), "line")
  end
  return stop and source:sub(1, stop) or source
end

---The kind of a row's label, if that is a word such as Total which the rows above do not use.
---@param row lectern.SampleRow
---@param layout lectern.Layout
---@param source string
---@return string?
local function label_of(row, layout, source)
  local first = row.fields[1] or ""
  local kind = LABELS[first:lower():gsub("[.:]", ""):match("^%s*(.-)%s*$")]
  return kind and (source:find(first, layout.start, true) or 0) >= row.start and kind or nil
end

---How a row's numbers compare with a statistic of their columns, as far as their digits go.
---@param row lectern.SampleRow
---@param values number[]
---@param columns lectern.ColumnFacts[]
---@param statistic fun(column: lectern.ColumnFacts): number
---@return integer agreeing
---@return number chance that an ordinary row would agree so well; infinite if any number differs
local function agreement(row, values, columns, statistic)
  local agreeing, chance = 0, 1
  for c, column in ipairs(columns) do
    if values[c] == values[c] and column.sd > 0 then
      local decimals = #((row.fields[c] or ""):match("[.,](%d*)$") or "")
      local slack = 0.51 * 10.0 ^ -decimals + 1e-9 * math.abs(values[c])
      if math.abs(values[c] - statistic(column)) <= slack then
        agreeing = agreeing + 1
        local is_outside = values[c] > column.max + 3 * column.sd
        chance = chance * (is_outside and 0.01 or math.min(slack / column.sd, 1))
      else
        chance = math.huge
      end
    end
  end
  return agreeing, chance
end

---@type (fun(column: lectern.ColumnFacts): number)[]
local STATISTICS = {
  function(column) return column.mean * column.count end,
  function(column) return column.mean end,
  function(column) return column.sd * math.sqrt(column.count / math.max(column.count - 1, 1)) end,
  function(column) return column.min end,
  function(column) return column.max end,
  function(column) return column.count end,
}

---Whether a row sums up some columns. Without a label, it must be their sum or mean beyond doubt.
---@param row lectern.SampleRow
---@param values number[]
---@param columns lectern.ColumnFacts[]
---@param label? string its kind
---@return boolean
local function is_summary(row, values, columns, label)
  for i, statistic in ipairs(STATISTICS) do
    local agreeing, chance = agreement(row, values, columns, statistic)
    if
      (label and agreeing > 0 and (i == 1 or (label == "word" and chance < math.huge)))
      or (i <= 2 and chance < 2e-4)
    then
      return true
    end
  end
  local outside = lists.filter(
    columns,
    function(column, c) return column.count > 0 and (values[c] > column.max or values[c] < column.min) end
  )
  return label == "sure" or (label == "sum" and outside[1] ~= nil)
end

---The facts of a table's first rows.
---@param numbers lectern.Array
---@param count integer
---@return lectern.ColumnFacts[]
local function survey_first(numbers, count)
  return core.survey(core.reshape(numbers, 0, count, (select(2, numbers:shape()))))
end

---Whether a row of a long table may be a sum. To check each would take a pass over the table.
---@param numbers lectern.Array
---@param place integer
---@return boolean
local function is_outsize(numbers, place)
  local values = numbers[place]
  return lists.filter(
    survey_first(numbers, SHORT_TABLE),
    function(column, c) return math.abs(values[c]) > 5 * math.max(column.max, -column.min) end
  )[1] ~= nil
end

---Cuts off the rows of totals or means under a table. The first must sum up the rows above it, and each further
---one must too, or have a label.
---@param layout lectern.Layout
---@param source string
---@param numbers lectern.Array the table's, with those rows
---@return string? shorter
function remarks.without_summaries(layout, source, numbers)
  local rows = last_rows(layout, source)
  local skipped, labels = #numbers - #rows, {} -- the rows before these
  for i, row in ipairs(rows) do
    labels[i] = i > #rows - MAX_SUMMARIES and label_of(row, layout, source) or nil
  end
  for top = math.max(#rows - MAX_SUMMARIES + 1, 3 - skipped, 1), #rows do
    local above = skipped + top - 1
    if labels[top] or (above >= MIN_SUMMED and (above <= SHORT_TABLE or is_outsize(numbers, above + 1))) then
      local columns = survey_first(numbers, above)
      local footer = table.move(rows, top, #rows, 1, {})
      local function belongs(row, i)
        return (i > 1 and labels[top + i - 1])
          or is_summary(row, numbers[above + i]:totable(), columns, labels[top + i - 1])
      end
      if #lists.filter(footer, belongs) == #footer then
        for _, row in ipairs(footer) do
          note_passed(layout, row, "summary")
        end
        return source:sub(1, rows[top].start - 1)
      end
    end
  end
  if labels[#rows] then
    local message = "kept the row named %s, as its numbers do not sum up those above it"
    table.insert(layout.notes, message:format(text.literal(rows[#rows].fields[1])))
  end
  return nil
end

return remarks
