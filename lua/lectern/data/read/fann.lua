-- FANN's training files: three counts, and then the inputs and the outputs of each pair.
local core = require("lectern.core")
local dataset = require("lectern.data.dataset")
local lists = require("lectern.base.lists")
local text = require("lectern.base.text")

local check = core.check
local fann = {}

local MAX_COLUMNS = 100000
local SAMPLE_BYTES = 4096

---The numbers of fields that the first lines have, as a set.
---@param source string
---@param start integer
---@return table<integer, boolean>
local function line_widths(source, start)
  local sample = source:sub(start, start + SAMPLE_BYTES)
  if #source > start + SAMPLE_BYTES then
    sample = sample:match("^.*[\r\n]")
  end
  local widths = {}
  core.scan(sample, { delimiter = " ", comments = true }, function(_, _, count) widths[count] = true end)
  return widths
end

---Of the fields that are not plain numbers, the first of some form.
---@param tallies lectern.Tallies
---@return lectern.Tally?
function fann.first_bad(tallies)
  local forms = lists.filter(
    lists.keys(tallies),
    function(form) return form ~= "plain" and form ~= "marked" end
  )
  return tallies[forms[1]]
end

---Reads a text in FANN's format, if it is in that.
---@param source string
---@param name string the file's
---@param certain boolean whether the user has said that it is
---@return lectern.Array? numbers a row for each pair
---@return string[]? names of the columns
---@return integer? outputs
function fann.read(source, name, certain)
  local first, second, third, start = source:match("^%s*(%d+)[ \t]+(%d+)[ \t]+(%d+)[ \t]*()[\r\n]")
  local pairs, inputs, outputs = tonumber(first) or 0, tonumber(second) or 0, tonumber(third) or 0
  if pairs == 0 or inputs == 0 or outputs == 0 or inputs + 0.0 + outputs > MAX_COLUMNS then
    if certain then
      check.fail(name .. ": FANN's format begins with three counts: pairs, inputs and outputs")
    end
    return nil
  end
  local line = 1 + select(2, source:match("^%s*"):gsub("\n", ""))
  local numbers, tallies = core.read_numbers(
    source,
    { start = start, line = line, delimiter = " ", mark = ".", comments = true },
    name
  )
  local as_promised = #numbers == pairs * (inputs + outputs + 0.0)
  if not certain then
    local widths = line_widths(source, start)
    local like_table = widths[3] and #lists.keys(widths) == 1
    local like_pairs = widths[inputs] and widths[outputs] and not like_table
    if as_promised and like_table then
      check.fail(
        name .. ': this may be FANN\'s format or a table of three columns; give format = "fann" or "table"'
      )
    elseif not (as_promised or like_pairs) then
      return nil
    end
  end
  local bad = fann.first_bad(tallies[1])
  if bad then
    local message = "%s: line %d has %s, and FANN's format has only numbers"
    check.fail(message:format(name, bad.line, text.literal(bad.first)))
  elseif not as_promised then
    local message =
      '%s: line %d promises %s pairs of %s and %s numbers, as in FANN\'s format, but %d numbers follow; if it is a table, give format = "table"'
    check.fail(message:format(name, line, first, second, third, #numbers))
  end
  local names = lists.join(dataset.default_names("x", inputs), dataset.default_names("y", outputs))
  return core.reshape(numbers, 0, pairs, #names), names, outputs
end

return fann
