-- Finds where a table's data begins, and the header and titles above it.
local check = require("lectern.core").check
local lists = require("lectern.base.lists")
local sample = require("lectern.data.read.sample")
local text = require("lectern.base.text")

local header = {}

-- A column is numeric if the votes of its fields add up to more than 0, so numbers win a tie.
local VOTES = { number = 1, word = -0.99, missing = 0 }

---For each column, the votes of the full rows that have a number.
---@param rows lectern.SampleRow[]
---@param width integer
---@return number[]
local function column_votes(rows, width)
  local votes = {}
  for _, row in ipairs(rows) do
    if not row.comment and #row.fields == width then
      local kinds = lists.map(row.fields, sample.kind_of)
      if lists.positions(kinds)["number"] then
        for c, kind in ipairs(kinds) do
          votes[c] = (votes[c] or 0) + VOTES[kind]
        end
      end
    end
  end
  return votes
end

---Counts a row's numbers and words in the numeric columns.
---@param row lectern.SampleRow
---@param votes number[]
---@param width integer
---@return integer numbers
---@return integer words
local function count_fields(row, votes, width)
  local counts = { number = 0, word = 0, missing = 0 }
  local shift = #row.fields == width - 1 and 1 or 0 -- a header may have nothing over the row names
  for c, field in ipairs(row.fields) do
    if (votes[c + shift] or 1) > 0 then
      local kind = sample.kind_of(field)
      counts[kind] = counts[kind] + 1
    end
  end
  return counts.number, counts.word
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
  local votes = column_votes(rows, width)
  local spaced = layout.delimiter == " " -- then any title has several fields
  local above = {}
  local header_seen = false
  for i, row in ipairs(rows) do
    if has_header == nil and i == 1 and not row.comment and is_numbered_header(row, rows[2]) then
      header_seen = true
    elseif not row.comment then
      local numbers, words = count_fields(row, votes, width)
      local full = (#row.fields >= width and row.filled > 1) or (width == 1 and #row.fields == 1)
      local one_short = #row.fields == width - 1
      local is_data
      if has_header ~= nil and full then
        is_data = header_seen or not has_header
      elseif has_header and one_short and row.filled > 1 then
        is_data = header_seen
      elseif header_seen and numbers > 0 and (full or not spaced) then
        is_data = true
      else
        if words == 0 then
          is_data = full or numbers > 0
        else
          is_data = full and numbers >= words
        end
        if is_data and not header_seen and (words > 0 or is_counting(row, rows[i + 1])) then
          local message =
            "%s: line %d may be a header or a row of data; say which with header = true or false"
          check.fail(message:format(name, row.line))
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

---Whether most of a row's fields are in brackets, such as [m/s].
---@param row lectern.SampleRow
---@return boolean
local function is_units(row)
  return #lists.filter(row.fields, function(field) return field:find("^[[(].*[])]$") end) * 2 > row.filled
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
  if #fields >= min_width and row.filled >= math.min(min_width, 2) and row.filled <= layout.width then
    return fields
  elseif row.comment then
    return nil
  end
  -- R writes no heading over its row names.
  if #fields == min_width - 1 and (#fields > 1 or row.quoted[1]) and starts_with_row_names(body) then
    if not row.quoted[1] then
      local message =
        "took line %d as a header, and the first column as row names; if it is a title, give skip = %d"
      table.insert(layout.notes, message:format(row.line, row.line))
    end
    return lists.join({ "" }, fields)
  elseif row.filled > 1 and layout.delimiter ~= " " then
    local message =
      "%s: line %d has %d fields, and the rows below have %d. If it is no header, give skip = %d; if commas are decimal marks there, quote the numbers"
    check.fail(message:format(name, row.line, row.filled, min_width, row.line))
  end
  return nil
end

---Sets the layout's names from the rows above the data, and notes the lines that it passes over.
---@param layout lectern.Layout
---@param above lectern.SampleRow[]
---@param body lectern.SampleRow[] the rows of data
---@param name string the file's
function header.take_names(layout, above, body, name)
  local titles = sample.without_comments(above)
  local candidate = titles[#titles] or above[#above]
  if not candidate then
    return
  end
  local previous = titles[#titles - 1]
  if previous and is_units(candidate) and #previous.fields == #candidate.fields then
    candidate = previous
  end
  local names = names_in(layout, candidate, body, name)
  if names then
    layout.names = names
    layout.row_names = (names[1] == "" or names[1] == "#") and layout.min_width > 1
    titles = lists.filter(titles, function(row) return row ~= candidate end)
  end
  if titles[1] then
    local message = "passed over %s above the data, from line %d"
    table.insert(layout.notes, message:format(text.count(#titles, "line"), titles[1].line))
  end
end

return header
