-- Works out from the first lines of a table how it is laid out.
local check = require("lectern.core").check
local header = require("lectern.data.read.header")
local lists = require("lectern.base.lists")
local sample = require("lectern.data.read.sample")

local layout = {}

local MAX_COLUMNS = 100000
local DELIMITERS = { "\t", ";", ",", " " } -- the first wins a tie

---@class lectern.Layout
---@field delimiter string
---@field mark string the decimal mark
---@field start integer the position of the first row of data
---@field line integer and its number
---@field comments boolean whether lines may be comments
---@field min_width integer the fields that a row must have
---@field width integer
---@field names? string[] if there is a header
---@field row_names? boolean whether the first column only names the rows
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
    elseif kind == "number" then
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

---Splits the lines by each delimiter that the options allow, and keeps the one that scores best.
---@param lines lectern.SampleLine[]
---@param options lectern.TableOptions
---@return { delimiter: string, width: integer, rows: lectern.SampleRow[], score: number }
local function best_split(lines, options)
  local candidates = options.delimiter and { options.delimiter } or DELIMITERS
  local best
  for _, delimiter in ipairs(candidates) do
    local rows = lists.map(lines, function(line) return sample.row(line, delimiter) end)
    local score, width = score_rows(rows)
    -- One column with decimal commas would pass for two.
    local splits_decimals = delimiter == options.decimal
      and not options.delimiter
      and width == 2
      and #rows[1].fields == 1
    if not splits_decimals and (not best or score > best.score + 1e-9) then
      best = { delimiter = delimiter, width = width, rows = rows, score = score }
    end
  end
  return best
end

---The mark with which more of the fields are numbers.
---@param body lectern.SampleRow[]
---@param delimiter string
---@return string
local function decimal_mark(body, delimiter)
  local points, commas = 0, 0
  local doubtful = false
  for _, row in ipairs(body) do
    for _, field in ipairs(row.fields) do
      local by_point = sample.is_number_with(field, ".")
      local by_comma = sample.is_number_with(field, ",")
      if by_point and by_comma then
        doubtful = doubtful or field:find("[,.]") ~= nil
      elseif by_point then
        points = points + 1
      elseif by_comma then
        commas = commas + 1
      end
    end
  end
  -- Semicolons are what a spreadsheet uses where the comma is the decimal mark.
  if commas == points and doubtful and delimiter == ";" then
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

---@param source string
---@param options lectern.TableOptions
---@param name string the file's
---@return lectern.Layout
function layout.of(source, options, name)
  local lines = sample.first_lines(source, options.skip or 0)
  if not lines[1] then
    check.fail(name .. ": there is nothing in it")
  end
  local split = best_split(lines, options)
  local self = { delimiter = split.delimiter, width = split.width, comments = true, notes = {} }
  local above, first = header.find_data(self, split.rows, options.header, name)
  if not first or split.score == 0 then
    return check.fail(name .. ": found no row of numbers; if there is a table, give its delimiter")
  elseif self.width > MAX_COLUMNS then
    check.fail(("%s: a table has at most %d columns"):format(name, MAX_COLUMNS))
  end
  local body = lists.filter(split.rows, function(row) return row.line >= first.line and not row.comment end)
  self.start = first.start
  self.line = first.line
  self.mark = options.decimal or decimal_mark(body, self.delimiter)
  settle_widths(self, body, above[#above])
  if options.header ~= false then
    header.take_names(self, above, body, name)
  end
  return self
end

return layout
