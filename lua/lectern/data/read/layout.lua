-- Works out from the first lines of a table how it is laid out.
local check = require("lectern.core").check
local header = require("lectern.data.read.header")
local lists = require("lectern.base.lists")
local options = require("lectern.data.read.options")
local sample = require("lectern.data.read.sample")
local units = require("lectern.data.read.units")

local layout = {}

local MAX_COLUMNS = 100000
local DELIMITERS = { "\t", ";", ",", "|", " " } -- the first wins a tie

---@class lectern.Layout
---@field delimiter string
---@field mark string the decimal mark
---@field start integer the position of the first row of data
---@field line integer and its number
---@field comments? boolean whether lines may be comments
---@field min_width integer the fields that a row must have
---@field width integer
---@field names? string[] if there is a header
---@field row_names? boolean whether the first column only names the rows
---@field named_by_comment? boolean
---@field nominal? boolean[] whether the file declares a column's values to be names
---@field single_quotes? boolean
---@field missing? string[] further words for a gap
---@field keeps_empty? boolean whether a row with nothing in it counts
---@field is_as_written? boolean whether every line is a row
---@field goes_on? boolean whether the text is only a piece of the file
---@field notes string[]

---The share of numbers among a row's numbers and words.
---@param row lectern.SampleRow
---@return number? share none if it has no number
local function numeric_share(row)
  local numbers, words = 0, 0
  for _, field in ipairs(row.fields) do
    local kind = sample.kind_of(field)
    if kind == "word" then
      words = words + 1
    elseif kind == "number" and field:find("%d %d") then -- that space may be the true delimiter
      numbers = numbers + 0.5
      words = words + 0.5
    elseif kind ~= "missing" then
      numbers = numbers + 1
    end
  end
  return numbers > 0 and numbers / (numbers + words) or nil
end

---How much like a table of numbers the rows look, and the width that most of those with numbers have.
---@param rows lectern.SampleRow[]
---@return number score
---@return integer width
local function score_rows(rows)
  local weights = {} -- by width
  local usual_width = 1
  local numeric_rows = 0
  for _, row in ipairs(sample.without_comments(rows)) do
    local share = numeric_share(row)
    if share then
      local width = #row.fields
      numeric_rows = numeric_rows + 1
      weights[width] = (weights[width] or 0) + share
      if weights[width] > (weights[usual_width] or 0) then
        usual_width = width
      end
    end
  end
  -- Rows of other widths count for a little, so that a ragged table is still told by its delimiter.
  local score = weights[usual_width] or 0
  for _, width in ipairs(lists.keys(weights)) do
    if width ~= usual_width and width > 1 then
      score = score + 0.75 * weights[width]
    end
  end
  if usual_width == 1 then -- a delimiter that splits nothing is the last resort
    score = score / (numeric_rows + 1)
  end
  return score, usual_width
end

---The same for a table without numbers, where all that shows is that the rows have one width.
---@param rows lectern.SampleRow[]
---@return number score
---@return integer width
local function score_words(rows)
  rows = sample.without_comments(rows)
  local width = rows[1] and #rows[#rows].fields or 1
  local even = lists.filter(rows, function(row) return #row.fields == width end)
  return width > 1 and #even or 0, width
end

---Delimiters that no line has all split alike, so only the first of those is worth trying.
---@param lines lectern.SampleLine[]
---@return string[]
local function delimiters_to_try(lines)
  local all, found, has_absent =
    table.concat(lists.map(lines, function(line) return line.text end)), {}, false
  for _, delimiter in ipairs(DELIMITERS) do
    local is_absent = not all:find(delimiter == " " and "%s" or delimiter)
    if not (is_absent and has_absent) then
      table.insert(found, delimiter)
    end
    has_absent = has_absent or is_absent
  end
  return found
end

---Whether there are several rows, which all have the same several fields.
---@param rows lectern.SampleRow[]
---@return boolean
local function are_even(rows)
  rows = sample.without_comments(rows)
  local even = lists.filter(rows, function(row) return #row.fields == #rows[1].fields end)
  return #rows > 1 and #even == #rows and rows[1].filled > 1
end

---Whether a line has a comma that cannot be a decimal mark.
---@param line lectern.SampleLine
---@return boolean
local function has_other_comma(line)
  return (line.text:find("%D,") or line.text:find(",%D") or line.text:find("[.,]%d%d?,")) ~= nil
end

---Whether a delimiter only finds more numbers by cutting up fields such as "3,59 kg" or "Plot 1", where tabs or
---semicolons split every line alike.
---@param best { delimiter: string, rows: lectern.SampleRow[] }
---@param rows lectern.SampleRow[]
---@param delimiter string
---@return boolean
local function cuts_up_fields(best, rows, delimiter)
  if not (best.delimiter:find("[\t;]") and are_even(best.rows)) then
    return false
  elseif not are_even(rows) then
    return true
  elseif delimiter == " " then
    local leaves_words = lists.positions(lists.map(rows[#rows].fields, sample.kind_of))["word"] ~= nil
    return leaves_words and sample.has_value(best.rows[#rows])
  end
  return delimiter == "," and not lists.filter(rows, has_other_comma)[1]
end

---Splits the lines by each delimiter that the options allow, and keeps the one that scores best.
---@param lines lectern.SampleLine[]
---@param given lectern.TableOptions
---@param score_of fun(rows: lectern.SampleRow[]): number, integer
---@return { delimiter: string, width: integer, rows: lectern.SampleRow[], score: number }
local function best_split(lines, given, score_of)
  local candidates = given.delimiter and { given.delimiter } or delimiters_to_try(lines)
  local best
  for _, delimiter in ipairs(candidates) do
    local rows = lists.map(lines, function(line) return sample.row(line, delimiter) end)
    local score, width = score_of(rows)
    -- One column with decimal commas would pass for two.
    local splits_decimals = delimiter == given.decimal
      and not given.delimiter
      and width == 2
      and #rows[1].fields == 1
    local is_ruled_out = splits_decimals or (best and cuts_up_fields(best, rows, delimiter))
    if not is_ruled_out and (not best or score > best.score + 1e-9) then
      best = { delimiter = delimiter, width = width, rows = rows, score = score }
    end
  end
  return best
end

---Whether rows that were split at commas could as well be one number each, under one name.
---@param self lectern.Layout
---@param top? lectern.SampleRow the row above them
---@param body lectern.SampleRow[]
---@return boolean
local function may_be_one_column(self, top, body)
  if not top or top.comment or top.fields[2] or self.delimiter ~= "," or self.width ~= 2 then
    return false
  end
  return not lists.filter(body, function(row) return not row.text:find("^[-+]?%d+,?%d*%s*$") end)[1]
end

---The mark with which more of the fields are numbers.
---@param body lectern.SampleRow[]
---@param delimiter string
---@return string
local function decimal_mark(body, delimiter)
  local points, commas = 0, 0
  local doubtful, has_point, has_whole = false, {}, {}
  for _, row in ipairs(body) do
    for c, field in ipairs(row.fields) do
      local by_point = sample.is_number_with(field, ".")
      local by_comma = sample.is_number_with(field, ",")
      if by_point and by_comma then
        has_point[c] = has_point[c] or field:find(".", 1, true)
        has_whole[c] = has_whole[c] or not field:find("[,.]")
        -- Semicolons are what a spreadsheet uses where the comma is the decimal mark. With tabs, the sign
        -- of that is 338.800 beside 950.
        doubtful = doubtful
          or (delimiter == ";" and field:find("[,.]") ~= nil)
          or (delimiter == "\t" and has_point[c] and has_whole[c])
      elseif by_point then
        points = points + 1
      elseif by_comma then
        commas = commas + 1
      end
    end
  end
  if commas == points and doubtful then
    return ","
  end
  return commas > points and "," or "."
end

---Settles how many fields a row may have, and how many it must.
---@param self lectern.Layout
---@param body lectern.SampleRow[]
---@param top? lectern.SampleRow the line above the data
local function settle_widths(self, body, top)
  local first = body[1]
  local agrees = top and not top.comment and #top.fields == #first.fields and top.filled == first.filled
  if agrees and first.filled > 1 and #first.fields ~= self.width then
    -- The first row agrees with the line above it, so it is the later rows that are ragged.
    self.width = #first.fields
    self.min_width = first.filled
    return
  end
  self.min_width = 1
  for _, row in ipairs(body) do
    if #row.fields == self.width then
      self.min_width = math.max(self.min_width, row.filled)
    end
  end
end

---In a table of words, the first row is a header unless its words come again below it.
---@param self lectern.Layout
---@param rows lectern.SampleRow[]
---@param has_header? boolean
---@return lectern.SampleRow[] above
---@return lectern.SampleRow? first
local function find_words(self, rows, has_header)
  rows = sample.without_comments(rows)
  local top = 1
  while #rows[top].fields ~= self.width do
    top = top + 1
  end
  if has_header == nil then
    local recurring = {}
    for i = top + 1, #rows do
      for c, field in ipairs(rows[i].fields) do
        recurring[c] = field == rows[top].fields[c] or recurring[c]
      end
    end
    has_header = 2 * #lists.keys(recurring) < self.width
    local message = "has no numbers; took line %d as %s. If it is not, give %s"
    local other = options.spell("header", not has_header)
    table.insert(
      self.notes,
      message:format(rows[top].line, has_header and "the header" or "a row of data", other)
    )
  end
  top = has_header and top + 1 or top
  return table.move(rows, 1, top - 1, 1, {}), rows[top]
end

---Whether a row has words in most places where another has values, and no value of its own.
---@param row lectern.SampleRow
---@param data lectern.SampleRow
---@return boolean
local function stands_over(row, data)
  local values = lists.filter(
    lists.range(1, #data.fields),
    function(c) return sample.is_number(data.fields[c]) end
  )
  local words = lists.filter(values, function(c) return sample.kind_of(row.fields[c] or "") == "word" end)
  return not sample.has_value(row) and 2 * #words > #values
end

---The layout of a table whose header is known. Only a row of units may stand between that and the data.
---@param rows lectern.SampleRow[]
---@param top integer the header's place
---@param delimiter string
---@param given lectern.TableOptions
---@return lectern.Layout
local function under_header(rows, top, delimiter, given)
  local names, last = rows[top].fields, rows[top]
  local titles = sample.without_comments(table.move(rows, 1, top - 1, 1, {}))
  local body = sample.without_comments(table.move(rows, top + 1, #rows, 1, {}))
  while body[2] and stands_over(body[1], body[#body]) and (units.are_in(body[1]) or last ~= rows[top]) do
    last = table.remove(body, 1)
    table.insert(titles, last)
  end
  local self =
    { delimiter = delimiter, comments = true, notes = {}, start = last.after, line = last.next_line }
  self.names, self.width, self.min_width = names, #names, rows[top].filled
  self.row_names = names[1] == ""
  self.mark = given.decimal or decimal_mark(body, delimiter)
  header.note_titles(self, titles)
  return self
end

---Looks for a header of several fields that `is_header` knows, over rows that are no wider.
---@param lines lectern.SampleLine[]
---@param given lectern.TableOptions
---@param aim lectern.ReadingAim
---@return lectern.Layout?
local function by_known_header(lines, given, aim)
  for _, delimiter in ipairs(given.delimiter and { given.delimiter } or DELIMITERS) do
    local rows = lists.map(lines, function(line) return sample.row(line, delimiter) end)
    for top, row in ipairs(rows) do
      local below = rows[top + 1] or row
      local is_title = aim.as_written
        and #below.fields == 1
        and below.text:find("[;\t]")
        and not below.quoted[1]
      if below.filled <= #row.fields and not is_title and aim.is_header(row, top, delimiter) then
        return under_header(rows, top, delimiter, given)
      end
    end
  end
  return nil
end

---@param source string
---@param given lectern.TableOptions
---@param name string the file's
---@param aim lectern.ReadingAim
---@return lectern.Layout
function layout.of(source, given, name, aim)
  local declared = source:match('^"?sep=([^\r\n])"?[\r\n]') -- which Excel writes and follows
  if declared then
    given = lists.merge({ delimiter = declared, skip = 1 }, given)
  end
  local lines = sample.first_lines(source, given.skip or 0)
  if not lines[1] then
    check.fail(name .. ": there is nothing in it")
  end
  local known = aim.is_header and given.header ~= false and by_known_header(lines, given, aim)
  if known and aim.as_written then
    return lists.merge(
      known,
      { is_as_written = true, comments = false, mark = given.decimal or ".", min_width = known.width }
    )
  elseif known then
    return known
  end
  local split = best_split(lines, given, score_rows)
  local self = { delimiter = split.delimiter, width = split.width, comments = true, notes = {} }
  local above, first
  if split.score > 0 then
    above, first = header.find_data(self, split.rows, given.header, name)
  else
    split = best_split(lines, given, score_words)
    self.delimiter, self.width = split.delimiter, split.width
    if split.score > 1 and (split.delimiter ~= " " or 2 * split.score > #lines) then
      above, first = find_words(self, split.rows, given.header)
    end
  end
  if not first then
    return check.fail(
      ("%s: found no rows of data; if there is a table, give its %s"):format(name, options.spell("delimiter"))
    )
  elseif self.width > MAX_COLUMNS then
    check.fail(("%s: a table has at most %d columns"):format(name, MAX_COLUMNS))
  end
  local body = lists.filter(split.rows, function(row) return row.line >= first.line and not row.comment end)
  if not (given.delimiter or given.decimal) and may_be_one_column(self, above[#above], body) then
    local message = "%s: this may be one column with decimal commas, or two under a title; give %s or %s"
    check.fail(message:format(name, options.spell("decimal", ","), options.spell("delimiter", ",")))
  end
  self.start = first.start
  self.line = first.line
  self.mark = given.decimal or decimal_mark(body, self.delimiter)
  settle_widths(self, body, above[#above])
  header.take_names(self, above, body, given.header, name)
  local top = above[#above]
  if aim.every_row and self.names and top then -- rows with nothing in them may come first
    self.start, self.line = top.after, top.next_line
  end
  return self
end

return layout
