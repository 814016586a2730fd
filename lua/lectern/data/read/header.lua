-- Finds where a table's data begins, and the header and titles above it.
local check = require("lectern.core").check
local lists = require("lectern.base.lists")
local options = require("lectern.data.read.options")
local sample = require("lectern.data.read.sample")
local text = require("lectern.base.text")
local units = require("lectern.data.read.units")

local header = {}

local MIN_BELOW, FAR = 5, 5 -- rows; times their range

---What each column holds in the full rows that have a value: words, or else the commonest kind of value.
---Values win a tie.
---@param rows lectern.SampleRow[]
---@param width integer
---@return string[]
local function column_kinds(rows, width)
  local votes, found = {}, {}
  for _, row in ipairs(rows) do
    if not row.comment and #row.fields == width and sample.has_value(row) then
      for c, kind in ipairs(lists.map(row.fields, sample.kind_of)) do
        votes[c] = votes[c] or { number = 0, truth = 0, date = 0, word = 0, missing = 0 }
        votes[c][kind] = votes[c][kind] + 1
      end
    end
  end
  for c, counts in ipairs(votes) do
    found[c] = "number"
    for _, kind in ipairs { "date", "truth", "word" } do
      found[c] = counts[kind] > counts[found[c]] and kind or found[c]
    end
    if counts.word == 0 and counts[found[c]] == 0 then
      found[c] = "word" -- nothing is known of it
    end
  end
  return found
end

---Counts the fields of a row that are what their columns of values hold, and those that are not.
---@param row lectern.SampleRow
---@param kinds string[]
---@param width integer
---@return integer numbers
---@return integer words
local function count_fields(row, kinds, width)
  local numbers, words = 0, 0
  local shift = #row.fields == width - 1 and 1 or 0 -- a header may have nothing over the row names
  for c, field in ipairs(row.fields) do
    local usual, kind = kinds[c + shift] or "number", sample.kind_of(field)
    if usual ~= "word" and kind == usual then
      numbers = numbers + 1
    elseif usual ~= "word" and kind ~= "missing" then
      words = words + 1
    end
  end
  return numbers, words
end

---Whether most of a row's numbers are whole, and lie far outside those below them, as years in a header do.
---@param rows lectern.SampleRow[]
---@param top integer that row's place
---@return boolean
local function stands_apart(rows, top)
  local numbers, far = 0, {}
  for c, field in ipairs(rows[top].fields) do
    local value, below = field:find("^%d+$") and tonumber(field), {}
    numbers = numbers + (sample.is_number(field) and 1 or 0)
    for i = top + 1, value and #rows or 0 do
      local with_point = (rows[i].fields[c] or ""):gsub(",", ".")
      table.insert(below, tonumber(with_point))
    end
    if value and #below >= MIN_BELOW then
      local low, high = math.min(table.unpack(below)), math.max(table.unpack(below))
      far[value] = high > low and math.max(low - value, value - high) > FAR * (high - low) or nil
    end
  end
  return 2 * #lists.keys(far) > numbers
end

---@param count integer
---@return string numbers such as "0 1 2"
local function counting_from_zero(count) return table.concat(lists.range(0, count - 1), " ") end

---Whether a row is 0, 1, 2, …, which pandas writes over columns without names, and fractions follow.
---@param row lectern.SampleRow
---@param next_row? lectern.SampleRow
---@return boolean
local function is_counting(row, next_row)
  if not (next_row and next_row.text:find("%d%.%d")) then
    return false
  end
  local numbers = table.concat(row.fields, " "):gsub("^ ", "")
  local _, count = numbers:gsub("%S+", "")
  return count > 2 and numbers == counting_from_zero(count)
end

---@param row lectern.SampleRow
---@return integer
local function count_quoted(row)
  return #lists.filter(lists.range(1, #row.fields), function(i) return row.quoted[i] end)
end

---Whether a row of numbers is a header all the same: quoted over bare ones, or pandas' `,0,1`.
---@param row lectern.SampleRow
---@param next_row? lectern.SampleRow
---@return boolean
local function is_numbered_header(row, next_row)
  if not next_row or #row.fields < 2 then
    return false
  elseif count_quoted(row) == #row.fields and count_quoted(next_row) == 0 then
    return true
  end
  return #row.fields > 2
    and next_row.fields[1] == "0"
    and table.concat(row.fields, " ") == " " .. counting_from_zero(#row.fields - 1)
end

---Divides the rows into those above the data, and the first of the data.
---@param layout lectern.Layout with its delimiter and width
---@param rows lectern.SampleRow[]
---@param has_header? boolean what the user said
---@param name string the file's
---@return lectern.SampleRow[] above
---@return lectern.SampleRow? first
function header.find_data(layout, rows, has_header, name)
  local width = layout.width
  local kinds = column_kinds(rows, width)
  local spaced = layout.delimiter == " " -- then any title has several fields
  local above = {}
  local header_seen = false
  for i, row in ipairs(rows) do
    if has_header == nil and i == 1 and not row.comment and is_numbered_header(row, rows[2]) then
      header_seen = true
    elseif not row.comment then
      local numbers, words = count_fields(row, kinds, width)
      local full = (#row.fields >= width and row.filled > 1) or (width == 1 and #row.fields == 1)
      local one_short = #row.fields == width - 1
      local is_data
      if has_header ~= nil and full then
        is_data = not has_header or (header_seen and (numbers > 0 or words == 0))
      elseif has_header and one_short and row.filled > 1 then
        is_data = header_seen
      elseif
        header_seen and (numbers > 0 and (full or not spaced) or words == 0 and #row.fields >= width)
      then
        is_data = true
      else
        if words == 0 then
          is_data = full or numbers > 0
        else
          is_data = full and numbers >= words
        end
        if
          is_data
          and not header_seen
          and (words > 0 or is_counting(row, rows[i + 1]) or stands_apart(rows, i))
        then
          local message = "%s: line %d may be a header or a row of data; say which with %s or false"
          check.fail(message:format(name, row.line, options.spell("header", true)))
        end
      end
      if is_data then
        return above, row
      end
      local wide_enough = (full or one_short) and row.filled > math.min(width - 1, 1)
      if wide_enough and (numbers == 0 or has_header) then
        header_seen = true
      end
    end
    above[#above + 1] = row
  end
  return above, nil
end

---Whether the first fields all differ, and any bare numbers among them count the rows.
---@param body lectern.SampleRow[]
---@return boolean
local function starts_with_row_names(body)
  local seen = {}
  for i, row in ipairs(body) do
    local name = row.fields[1]
    local is_bare_number = sample.is_number(name) and not row.quoted[1]
    if seen[name] or (is_bare_number and tonumber(name) ~= i) then
      return false
    end
    seen[name] = true
  end
  return true
end

---The names of the columns, if this row is their header.
---@param layout lectern.Layout
---@param row lectern.SampleRow
---@param body lectern.SampleRow[]
---@param name string the file's
---@return string[]?
local function names_in(layout, row, body, name)
  local fields, min_width = row.fields, layout.min_width
  if layout.delimiter == " " and #fields > layout.width then -- the names may have single spaces in them
    local wider = sample.split(row.text:match("^[%s#]*(.-)%s*$"):gsub("%s%s+", "\t"), "\t")
    if #wider == layout.width then
      return wider
    end
  end
  if #fields >= min_width and row.filled >= math.min(min_width, 2) and row.filled <= layout.width then
    return fields
  elseif row.comment then
    return nil
  end
  -- R writes no heading over its row names.
  if #fields == min_width - 1 and (#fields > 1 or row.quoted[1]) and starts_with_row_names(body) then
    if not row.quoted[1] then
      local message = "took line %d as a header, and the first column as row names; if it is a title, give %s"
      table.insert(layout.notes, message:format(row.line, options.spell("skip", row.line)))
    end
    return lists.join({ "" }, fields)
  elseif row.filled > 1 and layout.delimiter ~= " " then
    local message =
      "%s: line %d has %d fields, and the rows below have %d. If it is no header, give %s; if commas are decimal marks there, quote the numbers"
    check.fail(message:format(name, row.line, row.filled, min_width, options.spell("skip", row.line)))
  end
  return nil
end

---@param row lectern.SampleRow
---@return boolean
local function has_repeats(row) return #lists.keys(lists.positions(row.fields)) < row.filled end

---Of the full rows of words just above the data, the one with the names. Others may hold units.
---@param layout lectern.Layout
---@param titles lectern.SampleRow[]
---@param has_header? boolean
---@param name string
---@return lectern.SampleRow?
local function choose_header(layout, titles, has_header, name)
  local last, stack = titles[#titles], {}
  for i = #titles, 1, -1 do
    local row = titles[i]
    local is_next = row == last or row.next_line == stack[1].line
    if not is_next or #row.fields ~= #last.fields or (row ~= last and row.filled < layout.min_width - 1) then
      break
    end
    table.insert(stack, 1, row)
  end
  local named = lists.filter(stack, function(row) return not (sample.has_value(row) or units.are_in(row)) end)
  if has_header or not named[2] then
    return has_header and stack[1] or named[1] or stack[1]
  elseif layout.delimiter == " " then -- where any title has several fields
    return named[#named]
  end
  local second = named[2]
  if not has_repeats(second) then
    local message = "%s: line %d or line %d may be the header; say which with %s or %s"
    local first, skip = options.spell("header", true), options.spell("skip", second.line - 1)
    check.fail(message:format(name, named[1].line, second.line, first, skip))
  elseif not lists.positions(second.fields)[""] then
    local message =
      "%s: line %d has words where the rows below have numbers; mend it, or pass over it with %s"
    check.fail(message:format(name, second.line, options.spell("header", true)))
  end
  return named[1]
end

---Sets the layout's names from the rows above the data, and notes the lines that it passes over.
---@param layout lectern.Layout
---@param above lectern.SampleRow[]
---@param body lectern.SampleRow[] the rows of data
---@param has_header? boolean what the user said
---@param name string the file's
function header.take_names(layout, above, body, has_header, name)
  local titles = sample.without_comments(above)
  local candidate = choose_header(layout, titles, has_header, name) or above[#above]
  local names = candidate and has_header ~= false and names_in(layout, candidate, body, name)
  if names then
    layout.names, layout.named_by_comment = names, candidate.comment
    layout.row_names = (names[1] == "" or names[1] == "#") and layout.min_width > 1
    titles = lists.filter(titles, function(row) return row ~= candidate end)
    if candidate.comment then
      local message = "took the names %s from the comment on line %d; if it is no header, give %s"
      table.insert(
        layout.notes,
        message:format(text.list(names), candidate.line, options.spell("header", false))
      )
    end
  end
  header.note_titles(layout, titles)
end

---@param layout lectern.Layout
---@param titles lectern.SampleRow[]
function header.note_titles(layout, titles)
  local lines = lists.map(titles, function(row) return row.line end)
  if lines[1] then
    local message = "passed over %s %s above the data"
    table.insert(layout.notes, message:format(lines[2] and "lines" or "line", text.list(lines)))
  end
end

return header
