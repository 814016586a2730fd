-- Works out from the first lines of a table how it is laid out.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local text = require("lectern.base.text")

local check = core.check
local layout = {}

local SAMPLE_LINES, SAMPLE_BYTES = 200, 1 << 20
local MOST_COLUMNS = 100000
local DELIMITERS = { "\t", ";", ",", " " } -- the first wins a tie
local NUMBER = { plain = true, marked = true, grouped = true, doubtful = true }

---@class lectern.Layout
---@field delimiter string
---@field mark string
---@field start integer the position of the first row of data
---@field line integer and its number
---@field comments boolean whether lines may be comments
---@field min_width integer the fields that a row must have
---@field width integer
---@field names? string[] if there is a header
---@field row_names? boolean whether the first column only names the rows
---@field notes string[]

---@class lectern.SampleRow
---@field text string
---@field start integer
---@field line integer
---@field fields string[]
---@field quoted boolean[]
---@field filled integer up to the last field that is not empty
---@field comment boolean

---The first lines that are not blank. A quoted field may carry one over several lines.
---@param source string
---@param skip integer
---@return { text: string, start: integer, line: integer }[]
local function first_lines(source, skip)
  local lines, at, number, counted, bytes = {}, 1, 1, 0, 0
  local function line_end(from)
    local stop = source:find("[\r\n]", from) or #source + 1
    return stop, stop + (source:sub(stop, stop + 1) == "\r\n" and 2 or 1)
  end
  while at <= #source and counted < SAMPLE_LINES and (bytes < SAMPLE_BYTES or counted < 4) do
    local stop, after = line_end(at)
    local line, extra = source:sub(at, stop - 1), 0
    local opens = number > skip and not line:find("^%s*#[%s#]") and select(2, line:gsub('"', "")) % 2 == 1
    local close = opens and (";" .. line):find('[,;\t] *"[^"]*$') and source:find('"', stop, true)
    if close and close - stop < 4096 and source:find('^["\r\n,;\t ]', close + 1) then
      extra = select(2, source:sub(stop, close):gsub("\r\n", "\n"):gsub("[\r\n]", ""))
      stop, after = line_end(close)
      line = source:sub(at, stop - 1)
    end
    if number > skip and line:find("[^%s,;]") then
      lines[#lines + 1] = { text = line, start = at, line = number }
      counted, bytes = counted + (line:find("^%s*#") and 0 or 1), bytes + #line
    end
    at, number = after, number + 1 + extra
  end
  return lines
end

---@param line string
---@param delimiter string
---@return string[] fields the whole line as one, if its quotes make no sense
---@return boolean[] quoted
local function split(line, delimiter)
  local fields, quoted = { line }, {}
  core.scan(line, { delimiter = delimiter }, function(found, were_quoted)
    fields, quoted = found, were_quoted
  end)
  return fields, quoted
end

---@param lines table[]
---@param delimiter string
---@return lectern.SampleRow[]
local function sample(lines, delimiter)
  return lists.map(lines, function(line)
    local row = lists.merge(line, { comment = core.is_comment(line.text, delimiter), filled = 0 })
    row.fields, row.quoted = split(row.comment and line.text:gsub("^[%s#]+", "") or line.text, delimiter)
    for i, field in ipairs(row.fields) do
      row.filled = field:find("%S") and i or row.filled
    end
    return row
  end)
end

---@param field string
---@param mark? string either, if not given
---@return boolean
local function is_number(field, mark)
  return NUMBER[core.parse_number(field, mark or ".")] or not mark and is_number(field, ",")
end

---How much like a table of numbers the rows look, and the width that most of those with numbers have.
---@param rows lectern.SampleRow[]
---@return number score
---@return integer width
local function judge(rows)
  local weights, best, total = {}, 1, 0
  for _, row in ipairs(rows) do
    local numbers, words, width = 0, 0, #row.fields
    for _, field in ipairs(row.comment and {} or row.fields) do
      if is_number(field) then
        local doubt = field:find("%d %d") and 0.5 or 0 -- that space may be the true delimiter
        numbers, words = numbers + 1 - doubt, words + doubt
      elseif core.parse_number(field, ".") == "word" then
        words = words + 1
      end
    end
    if numbers > 0 then
      weights[width] = (weights[width] or 0) + numbers / (numbers + words)
      best, total = weights[width] > (weights[best] or 0) and width or best, total + 1
    end
  end
  -- Rows of other widths count for a little, so that a ragged table is still told by its delimiter.
  local score = weights[best] or 0
  for _, width in ipairs(lists.keys(weights)) do
    score = score + (width ~= best and width > 1 and 0.75 * weights[width] or 0)
  end
  return best > 1 and score or score / (total + 1), best
end

---@param rows lectern.SampleRow[]
---@param delimiter string
---@return string
local function decimal_mark(rows, delimiter)
  local lead, doubtful = 0, false
  for _, row in ipairs(rows) do
    for _, field in ipairs(row.comment and {} or row.fields) do
      local by_point, by_comma = is_number(field, "."), is_number(field, ",")
      lead = lead + (by_comma and 1 or 0) - (by_point and 1 or 0)
      doubtful = doubtful or by_point and by_comma and field:find("[,.]") ~= nil
    end
  end
  -- Semicolons are what a spreadsheet uses where the comma is the decimal mark.
  return (lead > 0 or lead == 0 and doubtful and delimiter == ";") and "," or "."
end

---Counts a row's numbers and words in the columns that mostly hold numbers.
---@param rows lectern.SampleRow[]
---@param width integer
---@return fun(row: lectern.SampleRow): integer, integer
local function counter(rows, width)
  local lead = {}
  for _, row in ipairs(rows) do
    local is_data = not row.comment and #row.fields == width and lists.filter(row.fields, is_number)[1]
    for c, field in ipairs(is_data and row.fields or {}) do
      lead[c] = (lead[c] or 0)
        + (is_number(field) and 1 or core.parse_number(field, ".") == "word" and -0.99 or 0)
    end
  end
  return function(row)
    local numbers, words, shift = 0, 0, #row.fields == width - 1 and 1 or 0
    for c, field in ipairs(row.fields) do
      if (lead[c + shift] or 1) > 0 then
        numbers, words =
          numbers + (is_number(field) and 1 or 0),
          words + (not is_number(field) and core.parse_number(field, ".") == "word" and 1 or 0)
      end
    end
    return numbers, words
  end
end

---@param row lectern.SampleRow
---@return boolean
local function is_units(row)
  return #lists.filter(row.fields, function(field) return field:find("^[[(].*[])]$") end) * 2 > row.filled
end

---Whether a row is 0, 1, 2, …, which pandas writes over columns without names.
---@param row lectern.SampleRow
---@param next_row? lectern.SampleRow
---@return boolean
local function is_counting(row, next_row)
  local numbers = table.concat(row.fields, " "):gsub("^ ", "")
  local count = select(2, numbers:gsub("%S+", ""))
  return count > 2
    and numbers == table.concat(lists.range(0, count - 1), " ")
    and next_row ~= nil
    and next_row.text:find("%d%.%d") ~= nil
end

---Whether a row of numbers is a header all the same: quoted over bare ones, or pandas' `,0,1`.
---@param row lectern.SampleRow
---@param next_row? lectern.SampleRow
---@return boolean
local function is_numbered_header(row, next_row)
  local function count_quoted(of)
    return #lists.filter(lists.range(1, #of.fields), function(i) return of.quoted[i] end)
  end
  if not next_row or #row.fields < 2 then
    return false
  end
  return count_quoted(row) == #row.fields and count_quoted(next_row) == 0
    or table.concat(row.fields, " ") == " " .. table.concat(lists.range(0, #row.fields - 2), " ")
      and #row.fields > 2
      and next_row.fields[1] == "0"
end

---Divides the rows into those above the data, and the first of the data.
---@param rows lectern.SampleRow[]
---@param width integer
---@param header? boolean
---@param spaced boolean whether spaces are the delimiter, so that any title has several fields
---@param name string the file's
---@return lectern.SampleRow[] above
---@return lectern.SampleRow? first
local function find_data(rows, width, header, spaced, name)
  local count, above, headed = counter(rows, width), {}, false
  for i, row in ipairs(rows) do
    local numbers, words = count(row)
    local full = #row.fields >= width and row.filled > 1 or width == 1 and #row.fields == 1
    if header == nil and i == 1 and not row.comment and is_numbered_header(row, rows[2]) then
      headed = true
    elseif not row.comment then
      local is_data = words == 0 and (full or numbers > 0)
        or full and numbers >= words and numbers > 0
        or headed and numbers > 0 and (full or not spaced)
      if header ~= nil and (full or header and #row.fields == width - 1 and row.filled > 1) then
        is_data = header == false or headed
      elseif is_data and not headed and (words > 0 or is_counting(row, rows[i + 1])) then
        check.fail(
          ("%s: line %d may be a header or a row of data; say which with header = true or false"):format(
            name,
            row.line
          )
        )
      end
      if is_data then
        return above, row
      end
      headed = headed
        or (full or #row.fields == width - 1)
          and row.filled > math.min(width - 1, 1)
          and (numbers == 0 or header == true)
    end
    above[#above + 1] = row
  end
  return above, nil
end

---R writes no heading over its row names.
---@param rows lectern.SampleRow[]
---@param first lectern.SampleRow
---@return boolean
local function starts_with_row_names(rows, first)
  local seen, count = {}, 0
  for _, row in ipairs(rows) do
    if row.line >= first.line and not row.comment then
      local name = row.fields[1]
      count = count + 1
      if seen[name] or is_number(name) and not row.quoted[1] and tonumber(name) ~= count then
        return false
      end
      seen[name] = true
    end
  end
  return true
end

---Sets the names from the row above the data, if that is a header.
---@param self lectern.Layout
---@param above lectern.SampleRow[]
---@param rows lectern.SampleRow[]
---@param first lectern.SampleRow
---@param name string
local function take_header(self, above, rows, first, name)
  local written = lists.filter(above, function(row) return not row.comment end)
  local header = written[#written] or above[#above]
  if #written > 1 and is_units(header) and #written[#written - 1].fields == #header.fields then
    header = written[#written - 1]
  end
  local fields = header and header.fields or {}
  if
    #fields >= self.min_width
    and header.filled <= self.width
    and header.filled >= math.min(self.min_width, 2)
    and header.filled > 0
  then
    self.names = fields
  elseif
    #fields == self.min_width - 1
    and (#fields > 1 or header and header.quoted[1])
    and not header.comment
    and starts_with_row_names(rows, first)
  then
    self.names = lists.join({ "" }, fields)
    if not header.quoted[1] then
      local message =
        "took line %d as a header, and the first column as row names; if it is a title, give skip = %d"
      self.notes[1] = message:format(header.line, header.line)
    end
  elseif header and not header.comment and header.filled > 1 and self.delimiter ~= " " then
    local message =
      "%s: line %d has %d fields, and the rows below have %d. If it is no header, give skip = %d; if commas are decimal marks there, quote the numbers"
    check.fail(message:format(name, header.line, header.filled, self.min_width, header.line))
  end
  self.row_names = self.names and (self.names[1] == "" or self.names[1] == "#") and self.min_width > 1
  local titles = lists.filter(written, function(row) return not (self.names and row == header) end)
  if titles[1] then
    self.notes[#self.notes + 1] = ("passed over %s above the data, from line %d"):format(
      text.count(#titles, "line"),
      titles[1].line
    )
  end
end

---@param source string
---@param options lectern.TableOptions
---@param name string the file's
---@return lectern.Layout
function layout.of(source, options, name)
  local lines, self, rows, best =
    first_lines(source, options.skip or 0), { notes = {}, comments = true }, {}, -1
  for _, delimiter in ipairs(options.delimiter and { options.delimiter } or DELIMITERS) do
    local split_rows = sample(lines, delimiter)
    local score, width = judge(split_rows)
    local splits_decimals = delimiter == options.decimal
      and not options.delimiter
      and width == 2
      and #split_rows[1].fields == 1
    if score > best + 1e-9 and not splits_decimals then
      self.delimiter, self.width, rows, best = delimiter, width, split_rows, score
    end
  end
  local above, first = find_data(rows, self.width, options.header, self.delimiter == " ", name)
  if not first or best == 0 then
    check.fail(
      ("%s: %s"):format(
        name,
        lines[1] and "found no row of numbers; if there is a table, give its delimiter"
          or "there is nothing in it"
      )
    )
  elseif self.width > MOST_COLUMNS then
    check.fail(("%s: a table has at most %d columns"):format(name, MOST_COLUMNS))
  end
  assert(first)
  local body = lists.filter(rows, function(row) return row.line >= first.line and not row.comment end)
  self.start, self.line, self.min_width = first.start, first.line, 1
  self.mark = options.decimal or decimal_mark(body, self.delimiter)
  for _, row in ipairs(body) do
    self.min_width = #row.fields == self.width and math.max(self.min_width, row.filled) or self.min_width
  end
  -- Where the first row agrees with the line above it, it is the later rows that are ragged.
  local top = above[#above]
  if
    top
    and not top.comment
    and #top.fields == #first.fields
    and first.filled == top.filled
    and first.filled > 1
    and #first.fields ~= self.width
  then
    self.width, self.min_width = #first.fields, first.filled
  end
  if options.header ~= false then
    take_header(self, above, rows, first, name)
  end
  return self
end

---Notes a comment among the data that may be a row whose label begins with #.
---@param self lectern.Layout
---@param source string
function layout.note_comments(self, source)
  local at = source:find("\n#", self.start, true)
  while at do
    local line = source:match("^[^\r\n]*", at + 1)
    local fields = split(line, self.delimiter)
    if core.is_comment(line, self.delimiter) and #fields == self.width and is_number(fields[#fields]) then
      self.notes[#self.notes + 1] = ("took %s as a comment; if it is a row, quote its first field"):format(
        text.literal(line)
      )
      return
    end
    at = source:find("\n#", at + 1, true)
  end
end

local TOTALS = lists.positions { "total", "totals", "grand total", "sum", "summe", "gesamt" }

---Cuts off the lines that spreadsheets have under a table: a row of totals, and remarks.
---@param self lectern.Layout
---@param source string
---@return string
function layout.without_footer(self, source)
  local tail = math.max(#source - 2000, self.start)
  local lines = {}
  for start, line in source:gmatch("[\r\n]()([^\r\n]+)", tail) do
    lines[#lines + 1] = line:find("[^%s,;]") and { start = start, text = line } or nil
  end
  local stop = #source
  for i = self.min_width > 1 and #lines or 0, 1, -1 do
    local row = sample({ lines[i] }, self.delimiter)[1]
    local first = row.fields[1] or ""
    local is_remark = row.filled == 1 and first:find("^%a.*[ :]")
    local is_total = TOTALS[first:lower():match("^%s*(.-)[%s:]*$")]
      and source:find(first, self.start, true) >= row.start
    if is_remark or is_total then
      stop = row.start - 1
      self.notes[#self.notes + 1] = ("passed over the line under the data that begins %s"):format(
        text.literal(first)
      )
    elseif not row.comment then
      break
    end
  end
  return stop < #source and source:sub(1, stop) or source
end

return layout
